"""Scores a bundle on test stories: does it understand each text, and choose each action?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge

from dunnock.assistant import Assistant
from dunnock.dialogue.compiling.expansion import Path, expand, implied_slots
from dunnock.dialogue.events import LISTEN, ActionRun, Event, UserSaid
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.dialogue.tracking.tracker import Tracker
from dunnock.errors import Source
from dunnock.evaluation.story_meaning import mismatches
from dunnock.schema.stories import Story

_TURNS_SHOWN = 4


@dataclass(frozen=True, slots=True)
class StoryTurn:
    """A user's step, and the actions that followed it."""

    number: int
    """From 1. Actions that come before the user's first step are turn 0."""
    intent: str | None
    text: str
    entities: tuple[str, ...]
    actions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class StoryMistake:
    """A step of a story at which the assistant chose another action, intent or value."""

    story: str
    source: Source
    expected: str
    predicted: str
    policy: str | None = None
    confidence: float | None = None
    turn: int = 0
    lead_up: tuple[StoryTurn, ...] = ()
    """The last few turns, up to the step that went wrong."""

    @property
    def fault(self) -> str:
        """What went wrong, and at which turn."""
        chooser = self.policy or "no policy"
        said = "".join(f" ({last.text or last.intent})" for last in self.lead_up[-1:] if self.turn)
        return (
            f"at turn {self.turn}{said}, expected {self.expected}, "
            f"but {chooser} chose {self.predicted}"
        )

    def __str__(self) -> str:
        return f"{self.source}: in '{self.story}', {self.fault}."


@dataclass(frozen=True, slots=True)
class StoryRun:
    """One way through a story."""

    story: str
    source: Source
    passed: bool


@dataclass(frozen=True, slots=True)
class StoryScore:
    """A story counts once for each way through its checkpoints and `or` steps."""

    passed: int
    total: int
    action_accuracy: float | None
    failures: tuple[StoryMistake, ...]
    """The first mistake of each failed story."""
    misunderstood: tuple[StoryMistake, ...]
    """Every step whose text the NLU gives another intent, other commands or other values."""
    runs: tuple[StoryRun, ...]

    @property
    def accuracy(self) -> float | None:
        return self.passed / self.total if self.total else None

    def verdicts(self) -> list[tuple[StoryRun, StoryMistake | None]]:
        """Each run with its first mistake."""
        failures = iter(self.failures)
        return [(run, None if run.passed else next(failures)) for run in self.runs]


def score_stories(assistant: Assistant, stories: Sequence[Story]) -> StoryScore:
    """Feed each story's true events to the policies. No action runs, so none need be installed."""
    runs, failures, steps = [], [], []
    misunderstood: dict[Source, StoryMistake] = {}
    for path in expand(stories, assistant.domain):
        steps += (played := list(play(assistant, path)))
        wrong_texts = list(_misunderstood(assistant, path))
        for mistake in wrong_texts:
            misunderstood.setdefault(mistake.source, mistake)
        if mistakes := [*wrong_texts, *filter(None, played)]:
            failures.append(min(mistakes, key=lambda mistake: mistake.turn))
        runs.append(StoryRun(path.name, path.source, passed=not mistakes))
    return StoryScore(
        passed=len(runs) - len(failures),
        total=len(runs),
        action_accuracy=steps.count(None) / len(steps) if steps else None,
        failures=tuple(failures),
        misunderstood=tuple(misunderstood.values()),
        runs=tuple(runs),
    )


def play(
    assistant: Assistant, path: Path, watch: Callable[[Tracker], None] | None = None
) -> Iterator[StoryMistake | None]:
    """For each action of a story, the mistake made in its place, or None.

    `watch` is shown the tracker before each choice.
    """
    policies = assistant.policies
    tracker = policies.new_tracker()
    turns = [StoryTurn(0, None, "", (), ())]
    for line, written in path.lines:
        events = None
        if isinstance(written, ActionRun) and tracker.previous is not None:
            if watch:
                watch(tracker)
            run = policies.predict_in_story(tracker, written.name)
            if run.name == written.name:
                events = [run]
                yield None
            else:
                choice = written.name, run.name, run.policy, run.confidence
                lead_up = tuple(t for t in turns[-_TURNS_SHOWN:] if t.number or t.actions)
                yield StoryMistake(path.name, line, *choice, turns[-1].number, lead_up)
        for event in events or _understood(assistant, tracker, written):
            tracker.apply(event)
        if isinstance(written, UserSaid):
            turns.append(_turn(len(turns), written))
        elif isinstance(written, ActionRun) and written.name != LISTEN:
            turns[-1] = replace(turns[-1], actions=(*turns[-1].actions, written.name))


def _turn(number: int, said: UserSaid) -> StoryTurn:
    name, entities = said.parse.intent.name, tuple(e.entity for e in said.parse.entities)
    return StoryTurn(number, None if is_text_intent(name) else name, said.text, entities, ())


def _understood(assistant: Assistant, tracker: Tracker, event: Event) -> list[Event]:
    """A step that gives only text means what it would in a conversation."""
    if not isinstance(event, UserSaid) or not is_text_intent(event.parse.intent.name):
        return [event]
    message = UserSaid(assistant.parse(event.parse.text))
    parse = (assistant.policies.by_text(tracker, message) or message).parse
    if event.parse.entities:
        return [UserSaid(replace(parse, entities=event.parse.entities))]
    return [UserSaid(parse), *implied_slots(assistant.domain, parse.entities)]


def _misunderstood(assistant: Assistant, path: Path) -> Iterator[StoryMistake]:
    lines = merge(path.lines, path.asides, key=lambda line: line[0].line)
    messages = [(line, event) for line, event in lines if isinstance(event, UserSaid)]
    for turn, (line, message) in enumerate(messages, 1):
        if message.text and (wrong := next(mismatches(assistant, message.parse), None)):
            choice = wrong.expected, wrong.predicted, "the NLU", wrong.confidence
            yield StoryMistake(path.name, line, *choice, turn, (_turn(turn, message),))
