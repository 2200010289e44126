"""What happens in a conversation. The tracker's state follows from these alone."""

from enum import Enum
from typing import Any, NamedTuple

from dunnock.records import Parse, Reply

LISTEN = "action_listen"
RESTART = "action_restart"
SESSION_START = "action_session_start"
BACK = "action_back"
DEFAULT_FALLBACK = "action_default_fallback"
DEACTIVATE_LOOP = "action_deactivate_loop"
REPEAT = "action_repeat"
NEGATED = "action_negated"
TWO_STAGE_FALLBACK = "action_two_stage_fallback"
ASK_AFFIRMATION = "action_default_ask_affirmation"
ASK_REPHRASE = "action_default_ask_rephrase"
EXTRACT_SLOTS = "action_extract_slots"


class UserSaid(NamedTuple):
    """A message or, if `external`, something that the robot's code or a reminder reported."""

    parse: Parse
    external: bool = False
    own_text: str | None = None
    """Its part of the text, if it is one of a sentence's several commands."""
    channel: str | None = None
    metadata: dict[str, Any] | None = None
    """What came with it. This and `channel` are filled in when it is logged."""

    @property
    def text(self) -> str:
        """The words of this command."""
        return self.parse.text if self.own_text is None else self.own_text


class ActionRun(NamedTuple):
    """An action ran. A `hidden` one came from a rule that the story policies know nothing of."""

    name: str
    policy: str | None = None
    confidence: float = 1.0
    hidden: bool = False


class Rejection(NamedTuple):
    """An action declined to run, as a form does when a message answers none of its questions."""

    action: str


class SetSlot(NamedTuple):
    """Give a slot a value, or with None take it away."""

    name: str
    value: Any


class SetLoop(NamedTuple):
    """Make a form the active one, or with None end it."""

    form: str | None


class FollowUp(NamedTuple):
    """Run this action next, whatever the policies say."""

    action: str


class Remind(NamedTuple):
    """Trigger an intent later. A reminder replaces the conversation's last one of its name."""

    intent: str
    seconds: float
    entities: dict[str, Any] | None = None
    name: str | None = None
    cancel_on_message: bool = False
    keep: bool = False
    """Whether it survives a restart, where the assistant has a state folder."""
    by_clock: bool = False
    """Whether it stands for a time of day, and so moves when the clock is set."""


class CancelReminders(NamedTuple):
    """Cancel the conversation's reminders that match every field given."""

    name: str | None = None
    intent: str | None = None
    entities: dict[str, Any] | None = None


class Signal(Enum):
    """Events that carry no data. The values are Rasa's names for them."""

    RESTART = "restart"
    SESSION_STARTED = "session_started"
    REWIND = "rewind"
    """Forget the last message and all that followed it."""
    UNDO = "undo"
    """Forget the last action and all that followed it."""
    RESET_SLOTS = "reset_slots"
    PAUSE = "pause"
    RESUME = "resume"
    REJECT = "action_execution_rejected"
    """From an action: it declines to run, and the policies must choose another."""


Event = (
    UserSaid
    | ActionRun
    | Rejection
    | SetSlot
    | SetLoop
    | FollowUp
    | Remind
    | CancelReminders
    | Signal
    | Reply
)
