"""Scores a bundle on test stories: does it understand each text, and choose each action?"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge

from dunnock.assistant import Assistant
from dunnock.dialogue.compiling.expansion import Path, expand, implied_slots
from dunnock.dialogue.events import LISTEN, ActionRun, Event, UserSaid
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.dialogue.tracking.tracker import Tracker
from dunnock.errors import Source
from dunnock.evaluation.story_meaning import differences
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


def score_stories(assistant: Assistant, stories: Sequence[Story]) -> StoryScore:
    """Feed each story's true events to the policies. No action runs, so none need be installed."""
    paths = expand(stories, assistant.domain)
    failures: list[StoryMistake] = []
    misunderstood: dict[Source, StoryMistake] = {}
    runs = []
    right = steps = 0
    for path in paths:
        outcomes = list(play(assistant, path))
        mistakes = [mistake for mistake in outcomes if mistake]
        steps += len(outcomes)
        right += len(outcomes) - len(mistakes)
        wrong_texts = list(_misunderstood(assistant, path))
        for mistake in wrong_texts:
            misunderstood.setdefault(mistake.source, mistake)
        first = sorted(wrong_texts + mistakes, key=lambda mistake: mistake.turn)[:1]
        failures += first
        runs.append(StoryRun(path.name, path.source, not first))
    return StoryScore(
        len(paths) - len(failures),
        len(paths),
        right / steps if steps else None,
        tuple(failures),
        tuple(misunderstood.values()),
        tuple(runs),
    )


def play(
    assistant: Assistant, path: Path, watch: Callable[[Tracker], None] | None = None
) -> Iterator[StoryMistake | None]:
    """For each action of a story, the mistake made in its place, or None.

    `watch` is shown the tracker before each choice.
    """
    policies = assistant.policies
    tracker = policies.new_tracker()
    recent: deque[tuple[int, UserSaid | None, list[str]]] = deque([(0, None, [])], _TURNS_SHOWN)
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
                yield StoryMistake(path.name, line, *choice, recent[-1][0], _turns(recent))
        for event in events or _understood(assistant, tracker, written):
            tracker.apply(event)
        if isinstance(written, UserSaid):
            recent.append((recent[-1][0] + 1, written, []))
        elif isinstance(written, ActionRun) and written.name != LISTEN:
            recent[-1][2].append(written.name)


def _turns(recent: Iterable[tuple[int, UserSaid | None, list[str]]]) -> tuple[StoryTurn, ...]:
    turns = []
    for number, said, actions in recent:
        if said:
            name, entities = said.parse.intent.name, tuple(e.entity for e in said.parse.entities)
            intent = None if is_text_intent(name) else name
            turns.append(StoryTurn(number, intent, said.text, entities, tuple(actions)))
        elif actions:
            turns.append(StoryTurn(number, None, "", (), tuple(actions)))
    return tuple(turns)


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
        if message.text and (wrong := next(differences(assistant, message.parse), None)):
            choice = wrong.expected, wrong.predicted, "the NLU", wrong.confidence
            yield StoryMistake(path.name, line, *choice, turn, _turns([(turn, message, [])]))
