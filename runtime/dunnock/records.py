"""The records that pass between understanding, dialogue, speech and the robot's own code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

FALLBACK_INTENT = "nlu_fallback"
ANSWER_INTENT = "sheet_answer"
REQUESTED_SLOT = "requested_slot"
SESSION_METADATA_SLOT = "session_started_metadata"
SPEED_SLOT = "speech_speed"
STOP_EFFECT = "stop"
FAINT_ALARM = 0.1
"""The summed confidence in urgent intents from which a message may be a cry for help."""


class Reason(StrEnum):
    """Why a message was not carried out at once. The manual's "Acting" page explains each."""

    # From hearing.
    UNHEARD = auto()
    MISHEARD = auto()
    OVERHEARD = auto()
    # From understanding: no command was found.
    TOO_LONG = auto()
    UNSURE = auto()
    # From understanding: a command was found, but may not be wanted.
    NEGATED = auto()
    OPPOSITE = auto()
    CANCELLING = auto()
    STOP_WORD = auto()
    FRAGMENT = auto()
    REPORTED = auto()
    STATEMENT = auto()
    QUESTION = auto()
    CONDITION = auto()
    LATER = auto()
    EXCEPTION = auto()
    UNKNOWN_NAME = auto()
    # From the dialogue.
    AMBIGUOUS = auto()
    MAYBE_URGENT = auto()
    NEEDS_YES = auto()
    NOT_PLAIN = auto()
    NOTHING_ASKED = auto()
    WITHDRAWN = auto()
    # From the action, or the robot's code.
    REFUSED = auto()
    NO_RECEIVER = auto()


@dataclass(frozen=True, slots=True)
class Intent:
    """An intent and the probability that it is what the speaker meant."""

    name: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Entity:
    """A value found in the text. Offsets count characters of the original text, end exclusive."""

    entity: str
    start: int
    end: int
    value: Any
    extractor: str
    role: str | None = None
    group: str | None = None
    candidates: tuple[str, ...] = ()
    """Catalog values that fit about equally well. If any, `value` is only what was said."""
    additional_info: dict[str, Any] | None = None
    """A quantity's unit, grain and normalized value, shaped as Rasa reports Duckling's."""


@dataclass(frozen=True, slots=True)
class Doubt:
    """Words that a command does not account for, such as "when I get home"."""

    reason: Reason
    start: int
    end: int
    text: str
    entities: tuple[Entity, ...] = ()
    """The values in these words, such as a later time or what is to be left out."""


@dataclass(frozen=True, slots=True)
class Frame:
    """One command in a sentence. A negated command must not be carried out."""

    intent: str
    negated: bool
    start: int
    end: int
    entities: tuple[Entity, ...]
    confidence: float = 1.0
    retrieval_intent: str | None = None
    """The full name, such as `faq/hours`, when `intent` is a retrieval intent."""
    act: str | None = None
    """The dialogue act, where HERMIT learned acts from the examples."""
    doubts: tuple[Doubt, ...] = ()
    """Only the frames in `Parse.doubted` have any."""


@dataclass(frozen=True, slots=True)
class Parse:
    """What a message means. With no command to carry out, its intent is `nlu_fallback`."""

    text: str
    intent: Intent
    intent_ranking: tuple[Intent, ...] = ()
    """The likeliest learned intents, best first, whether or not the message was rejected."""
    entities: tuple[Entity, ...] = ()
    frames: tuple[Frame, ...] = ()
    """The commands to carry out, and the negated ones."""
    retrieval_intent: str | None = None
    """The full name, such as `faq/hours`, when the best learned intent is a retrieval intent."""
    supported: bool = True
    """False for a transcript that the sound does not support. Its words answer no question."""
    doubted: tuple[Frame, ...] = ()
    """Commands that the sentence names, but may not be asking for."""
    reason: Reason | None = None
    """Why the message, or the first part of it that was held back, is not carried out."""
    response_ranking: tuple[Intent, ...] = ()
    """Full names such as `faq/hours`, best first, each with its share of its retrieval intent."""
    overridden_by: str | None = None
    """The last component, if any, that put another intent in the place of the classifier's."""


@dataclass(frozen=True, slots=True)
class Reply:
    """Something to say or show."""

    text: str = ""
    buttons: tuple[dict[str, Any], ...] = ()
    image: str | None = None
    attachment: Any = None
    custom: Any = None
    elements: tuple[dict[str, Any], ...] = ()
    quick_replies: tuple[dict[str, Any], ...] = ()
    metadata: dict[str, Any] | None = field(default=None, compare=False)
    """As in Rasa's `bot` event: `utter_action` names the response that this is a variation of."""


@dataclass(frozen=True, slots=True)
class Effect:
    """A change to the world, such as switching a light, for the robot's code to carry out."""

    name: str
    data: dict[str, Any] = field(default_factory=dict)


EffectHandler = Callable[[Effect], bool | None]
"""Carries an effect out. To refuse it, return False or raise Refused."""


class TaskState(StrEnum):
    STARTED = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


@dataclass(frozen=True, slots=True)
class Task:
    """An effect that takes time, such as a drive."""

    name: str
    data: dict[str, Any]
    owner: str
    """The sender whose turn started it."""
    intent: str
    """The intent that asked for it."""
    state: TaskState = TaskState.STARTED

    @property
    def is_running(self) -> bool:
        return self.state is TaskState.STARTED


@dataclass(frozen=True, slots=True)
class Turn:
    """Everything that one message caused."""

    parse: Parse
    actions: tuple[str, ...]
    replies: tuple[Reply, ...]
    effects: tuple[Effect, ...]
    slots: dict[str, Any]
