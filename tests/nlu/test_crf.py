from itertools import pairwise, product

import numpy as np
import pytest

from dunnock.bundle.archive import Bundle
from dunnock.language.numbers import NumberReader
from dunnock.nlu.model import MODEL_PART, NluModel
from dunnock.nlu.models.classifier import Classifier
from dunnock.nlu.models.crf import Crf, spans_of, tags_of


@pytest.mark.parametrize(("tags", "length"), [(3, 6), (5, 4), (19, 2), (7, 1)])
@pytest.mark.parametrize("certainty", [0.1, 3, 30])
def test_decoding_finds_the_best_of_all_paths(tags, length, certainty):
    random = np.random.default_rng(tags)
    for _ in range(10):
        transitions = random.normal(size=(tags, tags))
        emissions = random.normal(0, certainty, (length, tags))
        scores = {
            path: emissions[range(length), path].sum()
            + sum(transitions[move] for move in pairwise([0, *path, 0]))
            for path in product(range(tags), repeat=length)
        }
        assert Crf(transitions).decode(emissions) == list(max(scores, key=scores.get))


def test_neighbouring_entities_stay_apart_and_stray_tags_are_kept():
    tags = [*tags_of(1, 2), *tags_of(1, 1), 0, tags_of(0, 2)[1]]
    assert spans_of(tags) == [(1, range(2)), (1, range(2, 3)), (0, range(4, 5))]


def test_a_continuation_extends_only_an_adjacent_entity_of_its_kind():
    (begins, continues), (_, continues_another) = tags_of(0, 2), tags_of(1, 2)
    assert spans_of([begins, continues_another]) == [(0, range(1)), (1, range(1, 2))]
    assert spans_of([begins, 0, continues]) == [(0, range(1)), (0, range(2, 3))]


def test_tags_are_decoded_given_the_intent_of_the_sentence(checkout):
    bundle, text = Bundle.open(checkout / "models/home/assistant.bundle"), "living room lights on"
    model, tokens = bundle.record(MODEL_PART, NluModel), NumberReader("en").tokens(text)

    def tagged_when_forbidden_for(labels):
        scores = bundle.array("nlu/intent_tags.npy").copy()
        scores[labels, 1:] = -1000
        changed = bundle.changed({"nlu/intent_tags.npy": scores}, bundle.manifest.quantization)
        mentions = Classifier(changed, model).read(text, tokens).mentions
        return [text[mention.start : mention.end] for mention in mentions]

    is_own = np.arange(len(model.labels) + 1) == Classifier(bundle, model).read(text, tokens).label
    assert tagged_when_forbidden_for(~is_own) == ["living room"]
    assert tagged_when_forbidden_for(is_own) == []
