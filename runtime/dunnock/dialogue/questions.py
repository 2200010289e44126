"""The question that the robot has put and that is still open. A conversation has one at most."""

from collections.abc import Iterable
from enum import Enum
from typing import Any, NamedTuple

from dunnock.dialogue.actions.api import Output
from dunnock.dialogue.commands import Command, Role
from dunnock.dialogue.messages import is_stated
from dunnock.dialogue.tracking.tracker import Snapshot
from dunnock.records import FALLBACK_INTENT, Entity, Parse, Reply


class Topic(Enum):
    """What a question is about. The project asks the first two, and the engine the others."""

    STORY = "whatever a response or an action asked"
    SLOT = "a form's slot"
    HELD_OUTPUTS = "whether to carry out the outputs that wait for a yes"
    DOUBT = "whether a doubted command is wanted now"
    GUESS = "whether a rejected message meant its likeliest intent"
    REPHRASE = "other words for a rejected message"
    CHOICE = "which of an entity's candidates was meant"


class Question(NamedTuple):
    topic: Topic
    command: Command
    """The command that led to it."""
    reply: Reply | None
    """How it was put. None if it was not worded as a question, though a story takes a yes next."""
    lapses_at: float
    slots: dict[str, Any]
    """The slots that it may have named. It lapses when they change."""
    about: str
    """The intent that it is about: after a form, the one that started the form."""
    before: Snapshot | None = None
    """The tracker ahead of `command`, for a correction to go back to."""
    asked_by: str | None = None
    """The action that ended the turn."""
    follows_effect: bool = False
    held: tuple[Output, ...] = ()
    resume: Snapshot | None = None
    """The tracker when the turn broke off, if more actions are to follow a yes."""
    repeats: int = 0

    @property
    def is_from_project(self) -> bool:
        """Whether the project asked it, as opposed to the engine."""
        return self.topic in (Topic.STORY, Topic.SLOT)

    @property
    def takes_yes(self) -> bool:
        return self.topic not in (Topic.REPHRASE, Topic.CHOICE)

    @property
    def is_fallback_stage(self) -> bool:
        return self.topic in (Topic.GUESS, Topic.REPHRASE)

    def is_settled_by(self, command: Command) -> bool:
        """Whether the engine asked this, and a command answers it. No policy sees that answer."""
        return not self.is_from_project and (
            command.role is Role.NO
            or (command.is_yes and self.takes_yes)
            or (self.is_fallback_stage and command.intent == FALLBACK_INTENT)
        )

    def entity(self) -> Entity | None:
        """The entity whose candidates are on offer."""
        return ambiguous_entity(self.command.parse) if self.topic is Topic.CHOICE else None


def ambiguous_entity(parse: Parse) -> Entity | None:
    """The first entity that could be any of several values."""
    return next((entity for entity in parse.entities if entity.candidates), None)


def spoken_values(parse: Parse) -> list[tuple[str, Any]]:
    """Each entity with its value. A time is in the speaker's words, not in ISO 8601."""
    text = "" if is_stated(parse) else parse.text
    return [
        (e.entity, (e.entity in ("time", "duration") and text[e.start : e.end]) or e.value)
        for e in parse.entities
    ]


def in_words(name: str, values: Iterable[Any] = ()) -> str:
    """An intent or effect with its values, as in "turn on, heater, kitchen"."""
    spoken = " ".join(name.replace("+", " and ").replace("/", "_").split("_"))
    items = (item for v in values for item in (v if isinstance(v, list | tuple) else [v]))
    return ", ".join(dict.fromkeys([spoken, *(str(item) for item in items if item is not None)]))
