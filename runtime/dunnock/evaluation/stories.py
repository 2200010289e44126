"""Scores a bundle on test stories: does it choose each action that they name?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dunnock.assistant import Assistant
from dunnock.dialogue.events import ActionRun, Event, Rejection, UserSaid
from dunnock.dialogue.expansion import Path, expand, implied_slots
from dunnock.dialogue.story_texts import is_text_intent
from dunnock.dialogue.tracker import Tracker
from dunnock.errors import Source
from dunnock.project.stories import Story


@dataclass(frozen=True, slots=True)
class StoryMistake:
    """A step of a story at which the assistant chose another action, or another intent."""

    story: str
    source: Source
    expected: str
    predicted: str
    policy: str | None = None

    def __str__(self) -> str:
        chooser = self.policy or "no policy"
        return (
            f"{self.source}: in '{self.story}', expected {self.expected}, "
            f"but {chooser} chose {self.predicted}."
        )


@dataclass(frozen=True, slots=True)
class StoryScore:
    """A story counts once for each way through its checkpoints and `or` steps."""

    passed: int
    total: int
    action_accuracy: float | None
    failures: tuple[StoryMistake, ...]
    """The first wrong action of each failed story."""
    misunderstood: tuple[StoryMistake, ...]
    """Steps whose text the NLU gives another intent. These fail no story."""


def score_stories(assistant: Assistant, stories: Sequence[Story]) -> StoryScore:
    """Feed each story's true events to the policies. No action runs, so none need be installed."""
    paths = expand(stories, assistant.domain)
    failures: list[StoryMistake] = []
    misunderstood: dict[Source, StoryMistake] = {}
    right = steps = 0
    for path in paths:
        outcomes = list(play(assistant, path))
        steps += len(outcomes)
        right += outcomes.count(None)
        failures += [mistake for mistake in outcomes if mistake][:1]
        for mistake in _misunderstood(assistant, path):
            misunderstood.setdefault(mistake.source, mistake)
    accuracy = right / steps if steps else None
    passed = len(paths) - len(failures)
    return StoryScore(passed, len(paths), accuracy, tuple(failures), tuple(misunderstood.values()))


def play(assistant: Assistant, path: Path) -> Iterator[StoryMistake | None]:
    """For each action of a story, the mistake made in its place, or None."""
    policies = assistant.policies
    tracker = policies.new_tracker()
    for line, written in path.lines:
        if isinstance(written, ActionRun) and tracker.previous is not None:
            run = policies.predict(tracker).run
            if tracker.form and written.name != run.name == tracker.form.name:
                # A story does not show that a form found no answer in a message.
                tracker.apply(Rejection(run.name))
                run = policies.predict(tracker).run
            if run.name == written.name:
                tracker.apply(run)
                yield None
                continue
            yield StoryMistake(path.name, line, written.name, run.name, run.policy)
        for event in _understood(assistant, tracker, written):
            tracker.apply(event)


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
    for line, event in path.lines:
        if (
            isinstance(event, UserSaid)
            and event.parse.text
            and not is_text_intent(event.parse.intent.name)
        ):
            heard = assistant.parse(event.parse.text).intent.name
            if heard != event.parse.intent.name:
                yield StoryMistake(path.name, line, event.parse.intent.name, heard, "the NLU")
