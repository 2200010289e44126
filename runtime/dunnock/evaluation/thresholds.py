"""The limits that decide whether a run of the tests passes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dunnock.evaluation.results import Results

_NO_SENTENCES = "there are no held-out sentences"
_NO_ENTITIES = "no held-out sentence marks an entity"
_ROUNDING = 1e-9


class Measure(NamedTuple):
    """Something that a threshold can be set on."""

    description: str
    read: Callable[[Results], float | None]
    when_missing: str


def _of_sentences(field: str) -> Callable[[Results], float | None]:
    return lambda results: getattr(results.nlu, field, None)


def _of_entities(field: str) -> Callable[[Results], float | None]:
    return lambda r: getattr(r.nlu, field) if r.nlu and r.nlu.entities else None


def _worst_intent(results: Results) -> float | None:
    return min(s.f1 for s in results.nlu.per_intent if s.expected) if results.nlu else None


def _stories(results: Results) -> float | None:
    stories = results.stories
    return stories.passed / stories.total if stories and stories.total else None


def _broken(results: Results) -> float | None:
    changes = results.against
    return len(changes.broken) / changes.total if changes and changes.total else None


MEASURES = {
    "min-intent-accuracy": Measure(
        "intent accuracy", _of_sentences("intent_accuracy"), _NO_SENTENCES
    ),
    "min-intent-f1": Measure("the worst intent's F1", _worst_intent, _NO_SENTENCES),
    "min-entity-f1": Measure("exact entity F1", _of_entities("entity_f1"), _NO_ENTITIES),
    "min-entity-f1-overlap": Measure(
        "entity F1 by overlap", _of_entities("entity_f1_overlap"), _NO_ENTITIES
    ),
    "max-rejected": Measure("the share rejected", _of_sentences("rejected"), _NO_SENTENCES),
    "max-calibration-error": Measure(
        "calibration error",
        _of_sentences("calibration_error"),
        "no held-out sentence got an intent",
    ),
    "min-stories": Measure("the share of stories passed", _stories, "no test story was run"),
    "max-broken": Measure(
        "the share of tests that got worse",
        _broken,
        "that takes --against BUNDLE, and sentences or stories",
    ),
    "min-spoken": Measure(
        "the share of spoken sentences understood as typed",
        lambda results: results.spoken.accuracy if results.spoken else None,
        "no sentence was spoken; add --spoken",
    ),
    "min-recordings": Measure(
        "the share of recordings passed",
        lambda results: results.recordings.accuracy if results.recordings else None,
        "no recording was heard",
    ),
}


@dataclass(frozen=True, slots=True)
class Check:
    """A threshold and how it fared. One on something that was not measured fails."""

    name: str
    limit: float
    value: float | None
    passed: bool

    @property
    def is_default(self) -> bool:
        """That every story must pass, and no test get worse, goes without saying."""
        return (self.name, self.limit) in (("min-stories", 1), ("max-broken", 0))

    def __str__(self) -> str:
        measure = MEASURES[self.name]
        subject = measure.description[0].upper() + measure.description[1:]
        wanted = f"at {'least' if self.name.startswith('min') else 'most'} {100 * self.limit:g}%"
        if self.value is None:
            return f"{subject} must be {wanted}, but was not measured: {measure.when_missing}."
        return f"{subject} must be {wanted}, and is {100 * self.value:.4g}%."


def check_thresholds(results: Results, limits: Mapping[str, float]) -> tuple[Check, ...]:
    """`limits` has keys of MEASURES. By default every story must pass, and no test get worse."""
    if results.stories:
        limits = {"min-stories": 1.0, **limits}
    if results.against:
        limits = {"max-broken": 0.0, **limits}
    checks = []
    for name in (name for name in MEASURES if name in limits):
        value, limit = MEASURES[name].read(results), limits[name]
        checks.append(Check(name, limit, value, value is not None and meets(name, value, limit)))
    return tuple(checks)


def meets(name: str, value: float, limit: float) -> bool:
    """Whether a value is on the right side of a threshold."""
    return value >= limit - _ROUNDING if name.startswith("min") else value <= limit + _ROUNDING
