"""The limits that decide whether a run of the tests passes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

_ROUNDING = 1e-9
_WHY_MISSING = {
    "nlu": "there are no held-out sentences",
    "entity_f1": "no held-out sentence marks an entity",
    "entity_f1_overlap": "no held-out sentence marks an entity",
    "calibration_error": "no held-out sentence got an intent",
    "stories": "no test story was run",
    "against": "that takes --against BUNDLE, and sentences or stories",
    "spoken": "no sentence was spoken; add --spoken",
    "recordings": "no recording was heard",
}
"""By a score's field or, failing that, its section."""
_DEFAULTS = {"min-stories": 1.0, "max-broken": 0.0}


class Score(NamedTuple):
    """A figure that a threshold can be set on: a field of a section of `Results`."""

    description: str
    section: str
    field: str


SCORES = {
    "min-intent-accuracy": Score("intent accuracy", "nlu", "intent_accuracy"),
    "min-intent-f1": Score("the worst intent's F1", "nlu", "worst_intent_f1"),
    "min-entity-f1": Score("exact entity F1", "nlu", "entity_f1"),
    "min-entity-f1-overlap": Score("entity F1 by overlap", "nlu", "entity_f1_overlap"),
    "max-rejected": Score("the share rejected", "nlu", "rejected"),
    "max-calibration-error": Score("calibration error", "nlu", "calibration_error"),
    "min-stories": Score("the share of stories passed", "stories", "accuracy"),
    "max-broken": Score("the share of tests that got worse", "against", "share_broken"),
    "min-spoken": Score("the share of spoken sentences understood as typed", "spoken", "accuracy"),
    "min-recordings": Score("the share of recordings passed", "recordings", "accuracy"),
}


@dataclass(frozen=True, slots=True)
class Threshold:
    """A limit and how it fared. One on something that was not measured fails."""

    name: str
    limit: float
    value: float | None
    passed: bool

    @property
    def goes_without_saying(self) -> bool:
        """Whether this is a default that was met."""
        return self.passed and self.limit == _DEFAULTS.get(self.name)

    def __str__(self) -> str:
        description, section, field = SCORES[self.name]
        subject = description[0].upper() + description[1:]
        wanted = f"at {'least' if self.name.startswith('min') else 'most'} {100 * self.limit:g}%"
        if self.value is None:
            why = _WHY_MISSING.get(field) or _WHY_MISSING[section]
            return f"{subject} must be {wanted}, but was not measured: {why}."
        return f"{subject} must be {wanted}, and is {100 * self.value:.4g}%."


def apply_thresholds(
    sections: Mapping[str, Any], limits: Mapping[str, float | None]
) -> Iterator[Threshold]:
    """`limits` has the keys of SCORES. By default every story must pass, and no test get worse."""
    for name, (_, section, field) in SCORES.items():
        scores, limit = sections[section], limits[name]
        if limit is None and scores:
            limit = _DEFAULTS.get(name)
        if limit is not None:
            # Where no entity is marked, the record's entity scores are 1 and mean nothing.
            is_measured = scores and (not field.startswith("entity_f1") or scores.entities)
            value = getattr(scores, field) if is_measured else None
            yield Threshold(name, limit, value, value is not None and meets(name, value, limit))


def meets(name: str, value: float, limit: float) -> bool:
    """Whether a value is on the right side of a threshold."""
    return value >= limit - _ROUNDING if name.startswith("min") else value <= limit + _ROUNDING
