"""Compares two bundles on the same tests: what did the later one fix, and what did it break?"""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dunnock.assistant import Assistant
from dunnock.evaluation.held_out import split_held_out
from dunnock.evaluation.outcomes import observe
from dunnock.evaluation.stories import score_stories
from dunnock.schema.labelled import LabelledData


class Answer(NamedTuple):
    """How a bundle did on one sentence, or on one way through a story."""

    source: str
    test: str
    fault: str | None
    has_right_intent: bool = False
    is_trained_on: bool = False

    @property
    def grade(self) -> tuple[bool, bool]:
        """A sentence that already missed an entity still gets worse by losing its intent."""
        return self.fault is None, self.has_right_intent


@dataclass(frozen=True, slots=True)
class Change:
    """A test that fares better or worse. A fault of None means that it passes."""

    source: str
    test: str
    fault_before: str | None
    fault_now: str | None
    is_trained_on: bool

    def __str__(self) -> str:
        now = f"Now: {self.fault_now}." if self.fault_now else ""
        before = f"Before: {self.fault_before}." if self.fault_before else ""
        note = "It is also a training sentence." if self.is_trained_on else ""
        return " ".join(filter(None, (f"{self.source}: {self.test}.", now, before, note)))


@dataclass(frozen=True, slots=True)
class Changes:
    """Of `total` sentences and stories, those that differ."""

    total: int
    fixed: tuple[Change, ...]
    broken: tuple[Change, ...]

    @property
    def share_broken(self) -> float | None:
        return len(self.broken) / self.total if self.total else None


def answers_of(assistant: Assistant, tests: LabelledData) -> dict[Hashable, Answer]:
    """Keyed so that another bundle's answer to the same test has the same key."""
    answers: dict[Hashable, Answer] = {}
    trained = set(split_held_out(assistant.bundle, tests.examples)[1])
    outcomes = observe(assistant.parse, tests.examples)
    for place, (example, outcome) in enumerate(zip(tests.examples, outcomes, strict=True)):
        test, fault = (outcome.source, f'"{example.text}"'), "; ".join(outcome.faults) or None
        answers[place] = Answer(*test, fault, outcome.is_understood, example in trained)
    ways = Counter[Hashable]()
    for run, mistake in score_stories(assistant, tests.stories).verdicts():
        ways[story := (run.source, run.story)] += 1
        fault = mistake.fault if mistake else None
        answers[story, ways[story]] = Answer(str(run.source), f"the story '{run.story}'", fault)
    return answers


def changes_between(before: Mapping[Hashable, Answer], now: Mapping[Hashable, Answer]) -> Changes:
    """Fixes and breaks are listed apart, since one does not make up for the other."""
    pairs = [(before[key], answer) for key, answer in now.items() if key in before]
    fixed: list[Change] = []
    broken: list[Change] = []
    for old, new in pairs:
        if old.grade != new.grade:
            change = Change(new.source, new.test, old.fault, new.fault, new.is_trained_on)
            (fixed if new.grade > old.grade else broken).append(change)
    return Changes(len(pairs), tuple(fixed), tuple(broken))
