from dataclasses import replace
from random import Random

import numpy as np
import pytest

from dunnock.errors import DunnockError
from dunnock.evaluation.nlu import score_nlu
from dunnock.records import Entity, Frame, Intent, Parse
from dunnock.schema.nlu_data import Annotation, Example, FrameMark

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
    assert [mistake.faults for mistake in scores.mistakes] == [
        ("rejected, although dim came first",),
        ("expected lock, got dim",),
    ]


def test_rejecting_what_is_out_of_scope_is_no_mistake():
    parse = answer("out_of_scope", "nlu_fallback")
    assert not score_nlu(parse, [Example(TEXT, "out_of_scope")]).mistakes


def test_a_sentence_labelled_as_fallback_is_right_only_when_rejected():
    examples = [Example(TEXT, "nlu_fallback")]
    assert score_nlu(answer(chosen="nlu_fallback"), examples).intent_accuracy == 1
    assert score_nlu(answer(), examples).intent_accuracy == 0


def test_a_retrieval_intent_needs_its_full_name():
    examples = [Example(TEXT, "faq/hours"), Example(TEXT, "faq/prices")]
    scores = score_nlu(answer("faq", retrieval="faq/hours"), examples)
    assert scores.intent_accuracy == scores.rejection_curve[0].accepted_accuracy == 0.5


@pytest.mark.parametrize(
    ("entities", "exact", "overlap"),
    [
        ([found(8, 19), found(29, 33)], 1, 1),
        ([found(8, 20), found(28, 33)], 1, 1),
        ([found(15, 19), found(29, 33)], 0.5, 1),
        ([found(8, 14), found(15, 19), found(29, 33)], 0.4, 0.8),
        ([found(8, 19, "place"), found(29, 33)], 0.5, 0.5),
        ([found(8, 19), found(29, 33, extractor="DucklingEntityExtractor")], 2 / 3, 2 / 3),
        ([found(8, 19), found(29, 33, extractor="RegexEntityExtractor")], 1, 1),
        ([found(8, 19), found(29, 33), found(0, 3, extractor="Catalog")], 0.8, 0.8),
        ([found(8, 19), found(29, 33), found(0, 0, "act", "HermitClassifier")], 1, 1),
        ([], 0, 0),
    ],
    ids=[
        "same",
        "loose edges",
        "part",
        "split",
        "other type",
        "quantity",
        "regex",
        "catalog",
        "act",
        "none",
    ],
)
def test_entity_f1(entities, exact, overlap):
    example = Example(TEXT, "dim", (Annotation("room", 8, 19), Annotation("room", 29, 33)))
    scores = score_nlu(answer(entities=entities), [example])
    assert (scores.entity_f1, scores.entity_f1_overlap) == pytest.approx((exact, overlap))
    assert bool(scores.mistakes) == (exact < 1)


def test_no_sentences_give_no_score():
    with pytest.raises(DunnockError, match="no labelled sentences"):
        score_nlu(answer(), [])


def score_table(rows):
    """Each row is the expected intent, the best one and its confidence."""
    parses = {
        str(place): Parse(
            str(place), Intent(best if sure >= 0.5 else "nlu_fallback", sure), (Intent(best, sure),)
        )
        for place, (_, best, sure) in enumerate(rows)
    }
    return score_nlu(parses.get, [Example(str(place), row[0]) for place, row in enumerate(rows)])


def test_scores_of_each_intent_agree_with_scikit_learn():
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    random, names = Random(0), list("abcde")
    rows = [(random.choice(names), random.choice(names), 0.9) for _ in range(300)]
    expected, predicted, _ = zip(*rows, strict=True)
    scores = score_table(rows)
    ours = [(s.precision, s.recall, s.f1, s.expected) for s in sorted(scores.per_intent, key=str)]
    theirs = precision_recall_fscore_support(expected, predicted)
    assert np.allclose(ours, np.transpose(theirs))
    assert scores.intent_macro_f1 == pytest.approx(theirs[2].mean())
    counts = confusion_matrix(expected, predicted)
    np.fill_diagonal(counts, 0)
    top = scores.confusions[0]
    assert (
        top.count == counts.max() == counts[names.index(top.expected), names.index(top.predicted)]
    )
    assert sum(confusion.count for confusion in scores.confusions) == counts.sum()


def test_calibration_and_the_rejection_trade():
    scores = score_table([("a", "a", 1.0), ("a", "b", 0.9), ("a", "a", 0.25), ("a", "b", 0.25)])
    assert scores.calibration_error == pytest.approx((0.9 + 0.5) / 4)
    assert [(b.start, b.right, b.wrong) for b in scores.confidence_bands if b.confidence] == [
        (0.2, 1, 1),
        (0.9, 1, 1),
    ]
    trades = {t.threshold: (t.rejected, t.accepted_accuracy) for t in scores.rejection_curve}
    assert (trades[0], trades[0.25], trades[0.3], trades[0.95]) == (
        (0, 0.5),
        (0, 0.5),
        (0.5, 0.5),
        (0.75, 1),
    )
    assert (scores.rejected, scores.accepted_accuracy) == (0.5, 0.5)


def test_each_entity_is_scored_and_a_wrong_role_is_a_mistake():
    marks = Annotation("room", 8, 19, role="from"), Annotation("place", 29, 33)
    parse = answer(entities=[replace(found(8, 19), role="to"), found(29, 33)])
    scores = score_nlu(parse, [Example(TEXT, "dim", marks)])
    assert [(s.name, s.precision, s.recall) for s in scores.per_entity] == [
        ("place", None, 0),
        ("room", 0.5, 1),
    ]
    assert scores.role_accuracy == 0
    assert scores.mistakes[0].faults == (
        "missed [hall](place)",
        "added [hall](room)",
        "took [living room](room:from) for room:to",
    )


def test_a_lost_second_command_is_a_mistake():
    example = Example(TEXT, "dim", frames=(FrameMark("dim", 0, 19), FrameMark("dim", 25, 33)))
    parse = replace(answer()(TEXT), frames=(Frame("dim", False, 0, 33, ()),))
    scores = score_nlu(lambda _: parse, [example])
    assert (scores.intent_accuracy, scores.frame_accuracy) == (1, 0)
    assert scores.mistakes[0].faults == ("expected dim + dim, got dim",)


def test_a_quantity_is_scored_only_where_it_is_marked():
    parse = answer(entities=[found(0, 3, "number", "DucklingEntityExtractor")])
    examples = [Example(TEXT, "dim"), Example(TEXT, "dim", (Annotation("number", 0, 3),))]
    scores = score_nlu(parse, examples)
    assert (scores.entities, scores.entity_f1, scores.mistakes) == (1, 1, ())


@pytest.mark.parametrize(
    ("second", "faults"), [("dim", []), ("lock", ["expected dim, got dim + lock"])]
)
def test_an_added_command_of_another_intent_is_a_mistake(second, faults):
    frames = Frame("dim", False, 0, 19, ()), Frame(second, False, 25, 33, ())
    parse = replace(answer()(TEXT), frames=frames)
    mistakes = score_nlu(lambda _: parse, [Example(TEXT, "dim")]).mistakes
    assert [fault for mistake in mistakes for fault in mistake.faults] == faults
