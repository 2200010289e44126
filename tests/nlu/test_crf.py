from itertools import pairwise, product

import numpy as np
import pytest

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
