"""Scores understanding on labelled sentences, the way the DIET and HERMIT papers do."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from dunnock.errors import DunnockError
from dunnock.evaluation.calibration import (
    Band,
    Trade,
    calibration_error,
    confidence_bands,
    rejection_curve,
)
from dunnock.evaluation.outcomes import Outcome, Span, observe
from dunnock.records import Parse
from dunnock.schema.nlu_data import Example


@dataclass(frozen=True, slots=True)
class Mistake:
    """A sentence that was rejected, or whose intent, entities or commands came out wrong."""

    source: str
    text: str
    expected_intent: str
    predicted_intent: str
    confidence: float | None
    rejected: bool
    marked: tuple[Span, ...]
    found: tuple[Span, ...]
    faults: tuple[str, ...]
    """Each thing that is wrong, in words."""
    overridden_by: str | None = None

    def __str__(self) -> str:
        return f'{self.source}: "{self.text}": {"; ".join(self.faults)}.'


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
    per_intent: tuple[LabelScore, ...]
    per_entity: tuple[LabelScore, ...]
    """Both worst first."""
    confusions: tuple[Confusion, ...]
    """Commonest first."""
    confidence_bands: tuple[Band, ...]
    rejection_curve: tuple[Trade, ...]
    mistakes: tuple[Mistake, ...]


def score_nlu(parse: Callable[[str], Parse], examples: Iterable[Example]) -> NluScores:
    """Parse every example and compare."""
    return summarize(observe(parse, examples))


def summarize(outcomes: Sequence[Outcome]) -> NluScores:
    """Entity counts are pooled over all sentences."""
    if not outcomes:
        raise DunnockError("There are no labelled sentences to score.")
    per_intent = _label_scores(
        (outcome.example.intent for outcome in outcomes),
        (outcome.predicted for outcome in outcomes),
        (outcome.predicted for outcome in outcomes if outcome.is_right),
    )
    marked = [span for outcome in outcomes for span in outcome.marked]
    found = [span for outcome in outcomes for span in outcome.found]
    hits = [span.entity for span in marked if span.is_hit]
    spans = len(marked) + len(found)
    confused = Counter((o.example.intent, o.predicted) for o in outcomes if not o.is_right)
    tested = [score.f1 for score in per_intent if score.expected]
    bands = confidence_bands(outcomes)
    return NluScores(
        examples=len(outcomes),
        intent_accuracy=sum(outcome.is_right for outcome in outcomes) / len(outcomes),
        intent_macro_f1=sum(tested) / len(tested),
        rejected=sum(outcome.is_rejected for outcome in outcomes) / len(outcomes),
        accepted_accuracy=share([o.is_right for o in outcomes if not o.is_rejected]),
        entities=len(marked),
        entity_f1=2 * len(hits) / spans if spans else 1.0,
        entity_f1_overlap=2 * sum(o.overlapping for o in outcomes) / spans if spans else 1.0,
        role_accuracy=share([ours == theirs for o in outcomes for ours, theirs in o.roles()]),
        frame_accuracy=share([o.has_right_commands for o in outcomes if o.marked_commands()]),
        calibration_error=calibration_error(bands),
        per_intent=per_intent,
        per_entity=_label_scores((s.entity for s in marked), (s.entity for s in found), hits),
        confusions=tuple(Confusion(*pair, count) for pair, count in confused.most_common()),
        confidence_bands=bands,
        rejection_curve=rejection_curve(outcomes),
        mistakes=list_mistakes(outcomes),
    )


def share(truths: Sequence[bool]) -> float | None:
    """The fraction that is true, or None of nothing."""
    return sum(truths) / len(truths) if truths else None


def list_mistakes(outcomes: Iterable[Outcome]) -> tuple[Mistake, ...]:
    """The outcomes that have a fault, in order."""
    return tuple(
        Mistake(
            str(outcome.example.source),
            outcome.example.text,
            outcome.example.intent,
            outcome.predicted,
            outcome.confidence,
            outcome.is_rejected,
            outcome.marked,
            outcome.found,
            tuple(faults),
            outcome.overridden_by,
        )
        for outcome in outcomes
        if (faults := faults_of(outcome))
    )


def faults_of(outcome: Outcome) -> list[str]:
    """Each thing that is wrong, in words."""

    def markup(span: Span) -> str:
        return f"[{outcome.example.text[span.start : span.end]}]({span.label})"

    faults = []
    if not outcome.is_right:
        faults.append(f"expected {outcome.example.intent}, got {outcome.predicted}")
    elif not outcome.is_understood:
        faults.append(f"rejected, although {outcome.predicted} came first")
    elif not outcome.has_right_commands:
        wanted = " + ".join(outcome.marked_commands()) or outcome.example.intent
        faults.append(f"expected {wanted}, got {' + '.join(outcome.commands) or 'no command'}")
    faults += [f"missed {markup(span)}" for span in outcome.marked if not span.is_hit]
    faults += [f"added {markup(span)}" for span in outcome.found if not span.is_hit]
    faults += [f"took {markup(a)} for {b.label}" for a, b in outcome.roles() if a != b]
    return faults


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
