"""Scores understanding on labelled sentences, the way the DIET and HERMIT papers do."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dunnock.errors import DunnockError
from dunnock.evaluation.outcomes import Outcome, observe
from dunnock.records import Parse
from dunnock.schema.nlu_data import Example

_BANDS = 10
_THRESHOLD_STEPS = 20


@dataclass(frozen=True, slots=True)
class LabelScore:
    """The scores of one intent or entity."""

    name: str
    expected: int
    predicted: int
    right: int
    precision: float | None
    """None if it was never predicted."""
    recall: float | None
    """None if the tests never expect it."""
    f1: float


@dataclass(frozen=True, slots=True)
class Confusion:
    """How often one intent was taken for another."""

    expected: str
    predicted: str
    count: int


@dataclass(frozen=True, slots=True)
class Band:
    """The sentences whose confidence is from `start` up to `end`."""

    start: float
    end: float
    right: int
    wrong: int
    confidence: float | None
    """Their mean."""


@dataclass(frozen=True, slots=True)
class Trade:
    """What would happen if only confidence under `threshold` rejected a sentence."""

    threshold: float
    rejected: float
    accepted_accuracy: float | None


@dataclass(frozen=True, slots=True)
class NluScores:
    """Fractions from 0 to 1. With no entity marked and none found, the entity scores are 1."""

    examples: int
    intent_accuracy: float
    """By the intent that a component chose, or else the best learned one, even if rejected."""
    intent_macro_f1: float
    """The mean over the intents that the tests expect."""
    rejected: float
    accepted_accuracy: float | None
    """Of the sentences that were not rejected."""
    entities: int
    """How many are marked."""
    entity_f1: float
    """A hit has the same type and the same words, in the same place."""
    entity_f1_overlap: float
    """A hit has the same type and any word in common."""
    role_accuracy: float | None
    """Of the exact hits that have a role or group."""
    frame_accuracy: float | None
    """Of the sentences that mark several commands: those with every intent right, in order."""
    calibration_error: float | None
    """The gap between confidence and accuracy in each band, averaged over the sentences (ECE)."""
    per_intent: tuple[LabelScore, ...]
    per_entity: tuple[LabelScore, ...]
    """Both worst first."""
    confusions: tuple[Confusion, ...]
    """Commonest first."""
    confidence_bands: tuple[Band, ...]
    rejection_curve: tuple[Trade, ...]
    mistakes: tuple[Outcome, ...]

    @property
    def worst_intent_f1(self) -> float:
        return self.per_intent[0].f1


def score_nlu(parse: Callable[[str], Parse], examples: Iterable[Example]) -> NluScores:
    """Parse every example and compare."""
    return summarize(observe(parse, examples))


def summarize(outcomes: Sequence[Outcome]) -> NluScores:
    """Entity counts are pooled over all sentences."""
    if not outcomes:
        raise DunnockError("There are no labelled sentences to score.")
    per_intent = _label_scores(
        (outcome.expected_intent for outcome in outcomes),
        (outcome.predicted_intent for outcome in outcomes),
        (outcome.predicted_intent for outcome in outcomes if outcome.is_right),
    )
    marked = [span for outcome in outcomes for span in outcome.marked]
    found = [span for outcome in outcomes for span in outcome.found]
    hits = [span.entity for span in marked if span.is_hit]
    spans = len(marked) + len(found)
    confused = Counter((o.expected_intent, o.predicted_intent) for o in outcomes if not o.is_right)
    tested = [score.f1 for score in per_intent if score.expected]
    bands = _confidence_bands(outcomes)
    gaps = [abs((b.confidence or 0) * (b.right + b.wrong) - b.right) for b in bands]
    with_confidence = sum(band.right + band.wrong for band in bands)
    return NluScores(
        examples=len(outcomes),
        intent_accuracy=sum(outcome.is_right for outcome in outcomes) / len(outcomes),
        intent_macro_f1=sum(tested) / len(tested),
        rejected=sum(outcome.rejected for outcome in outcomes) / len(outcomes),
        accepted_accuracy=share([o.is_right for o in outcomes if not o.rejected]),
        entities=len(marked),
        entity_f1=2 * len(hits) / spans if spans else 1.0,
        entity_f1_overlap=2 * sum(o.overlapping for o in outcomes) / spans if spans else 1.0,
        role_accuracy=share([ours == theirs for o in outcomes for ours, theirs in o.roles()]),
        frame_accuracy=share([o.has_right_commands for o in outcomes if o.marked_commands]),
        calibration_error=sum(gaps) / with_confidence if with_confidence else None,
        per_intent=per_intent,
        per_entity=_label_scores((s.entity for s in marked), (s.entity for s in found), hits),
        confusions=tuple(Confusion(*pair, count) for pair, count in confused.most_common()),
        confidence_bands=bands,
        rejection_curve=_rejection_curve(outcomes),
        mistakes=tuple(outcome for outcome in outcomes if outcome.faults),
    )


def share(truths: Sequence[bool]) -> float | None:
    """The fraction that is true. None if there are none to count."""
    return sum(truths) / len(truths) if truths else None


def _confidence_bands(outcomes: Sequence[Outcome]) -> tuple[Band, ...]:
    """Ten bands of equal width. A sentence with no best intent is in none."""
    banded = [(o, min(int(o.confidence * _BANDS), _BANDS - 1)) for o in outcomes if o.confidence]
    bands = []
    for band in range(_BANDS):
        inside = [outcome for outcome, its_band in banded if its_band == band]
        hits = sum(outcome.is_best_right for outcome in inside)
        mean = float(np.mean([outcome.confidence or 0 for outcome in inside])) if inside else None
        bands.append(Band(band / _BANDS, (band + 1) / _BANDS, hits, len(inside) - hits, mean))
    return tuple(bands)


def _rejection_curve(outcomes: Sequence[Outcome]) -> tuple[Trade, ...]:
    """A trade for each threshold from 0 to 0.95."""
    trades = []
    for threshold in (step / _THRESHOLD_STEPS for step in range(_THRESHOLD_STEPS)):
        accepted = [o for o in outcomes if o.confidence and o.confidence >= threshold]
        # The confidence is that of `faq`, but the answer must be the right `faq/hours` too.
        accuracy = share([outcome.is_best_right and outcome.is_right for outcome in accepted])
        trades.append(Trade(threshold, 1 - len(accepted) / len(outcomes), accuracy))
    return tuple(trades)


def _label_scores(
    expected: Iterable[str], predicted: Iterable[str], right: Iterable[str]
) -> tuple[LabelScore, ...]:
    wanted, given, hits = Counter(expected), Counter(predicted), Counter(right)
    scores = [
        LabelScore(
            name,
            wanted[name],
            given[name],
            hits[name],
            hits[name] / given[name] if given[name] else None,
            hits[name] / wanted[name] if wanted[name] else None,
            2 * hits[name] / (wanted[name] + given[name]),
        )
        for name in wanted | given
    ]
    return tuple(sorted(scores, key=lambda score: (not score.expected, score.f1, score.name)))
