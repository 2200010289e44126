import pytest

from dunnock.errors import DunnockError
from dunnock.evaluation.nlu import score_nlu
from dunnock.project.nlu_data import Annotation, Example
from dunnock.records import Entity, Intent, Parse

TEXT = "dim the living room, and the hall"


def found(start, end, entity="room", extractor="DIETClassifier"):
    return Entity(entity, start, end, TEXT[start:end], extractor)


def answer(best="dim", chosen=None, entities=(), retrieval=None):
    ranking = (Intent(best, 0.4), Intent("other", 0.1))
    parse = Parse(TEXT, Intent(chosen or best, 0.4), ranking, tuple(entities), (), retrieval)
    return lambda _: parse


def test_a_rejected_sentence_is_scored_by_its_best_learned_intent():
    scores = score_nlu(answer(chosen="nlu_fallback"), [Example(TEXT, "dim"), Example(TEXT, "lock")])
    assert (scores.intent_accuracy, scores.rejected) == (0.5, 1.0)
    assert [mistake.expected_intent for mistake in scores.mistakes] == ["lock"]


def test_a_sentence_labelled_as_fallback_is_right_only_when_rejected():
    examples = [Example(TEXT, "nlu_fallback")]
    assert score_nlu(answer(chosen="nlu_fallback"), examples).intent_accuracy == 1
    assert score_nlu(answer(), examples).intent_accuracy == 0


def test_a_retrieval_intent_needs_its_full_name():
    examples = [Example(TEXT, "faq/hours"), Example(TEXT, "faq/prices")]
    assert score_nlu(answer("faq", retrieval="faq/hours"), examples).intent_accuracy == 0.5


@pytest.mark.parametrize(
    ("entities", "exact", "overlap"),
    [
        ([found(8, 19), found(29, 33)], 1, 1),
        ([found(8, 20), found(28, 33)], 1, 1),
        ([found(15, 19), found(29, 33)], 0.5, 1),
        ([found(8, 14), found(15, 19), found(29, 33)], 0.4, 0.8),
        ([found(8, 19, "place"), found(29, 33)], 0.5, 0.5),
        ([found(8, 19), found(29, 33, extractor="DucklingEntityExtractor")], 2 / 3, 2 / 3),
        ([], 0, 0),
    ],
    ids=["same", "loose edges", "part", "split", "other type", "not learned", "none"],
)
def test_entity_f1(entities, exact, overlap):
    example = Example(TEXT, "dim", (Annotation("room", 8, 19), Annotation("room", 29, 33)))
    scores = score_nlu(answer(entities=entities), [example])
    assert (scores.entity_f1, scores.entity_f1_overlap) == pytest.approx((exact, overlap))
    assert bool(scores.mistakes) == (exact < 1)


def test_no_sentences_give_no_score():
    with pytest.raises(DunnockError, match="no labelled sentences"):
        score_nlu(answer(), [])
