"""Stories, rules and test stories as written, before checkpoints and `or` are expanded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from dunnock.errors import Source


@dataclass(frozen=True, slots=True)
class StoryEntity:
    """An entity that a user step names."""

    entity: str
    value: Any = None
    role: str | None = None
    group: str | None = None


@dataclass(frozen=True, slots=True)
class UserStep:
    """The user speaks. `text` is without markup; the entities marked in it are in `entities`."""

    source: Source
    intent: str | None
    entities: tuple[StoryEntity, ...] = ()
    text: str | None = None
    retrieval_intent: str | None = None
    """The full name, where the step gives `faq/hours`. Its `intent` is then `faq`."""
    is_aside: bool = False
    """Whether the policies are not to see it. A test checks only what its text means."""
    exactly: tuple[str, ...] = ()
    """If any, the intent of each command in the text, which then holds only the marked values."""


@dataclass(frozen=True, slots=True)
class ActionStep:
    """The assistant acts."""

    source: Source
    action: str


@dataclass(frozen=True, slots=True)
class SlotStep:
    """`slot_was_set`. A bare slot name already has the stand-in value that its type implies."""

    source: Source
    slots: tuple[tuple[str, Any], ...]


@dataclass(frozen=True, slots=True)
class LoopStep:
    """`active_loop`: a form starts or, with None, ends."""

    source: Source
    form: str | None


@dataclass(frozen=True, slots=True)
class OrStep:
    """Any one of several steps."""

    source: Source
    options: tuple[UserStep | SlotStep, ...]


@dataclass(frozen=True, slots=True)
class CheckpointStep:
    """An entry if it comes before every other kind of step, otherwise an exit."""

    source: Source
    name: str
    slots: tuple[tuple[str, Any], ...] = ()


Step = UserStep | ActionStep | SlotStep | LoopStep | OrStep | CheckpointStep


@dataclass(frozen=True, slots=True)
class Story:
    """An example conversation."""

    source: Source
    name: str
    steps: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Rule:
    """A piece of conversation that always goes the same way."""

    source: Source
    name: str
    steps: tuple[Step, ...]
    conditions: tuple[SlotStep | LoopStep, ...] = ()
    conversation_start: bool = False
    wait_for_user_input: bool = True


def all_steps(stories: Iterable[Story | Rule]) -> Iterator[Step]:
    """Every condition, step and alternative."""
    for story in stories:
        for step in (*story.conditions, *story.steps) if isinstance(story, Rule) else story.steps:
            yield from step.options if isinstance(step, OrStep) else (step,)
