"""Why a turn went as it did: the policy behind each action, and what it attended to."""

from dataclasses import dataclass
from operator import itemgetter

from dunnock.dialogue.events import LISTEN, Event
from dunnock.dialogue.open_turn import TurnLog
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.records import Reason, Turn


@dataclass(frozen=True, slots=True)
class Attended:
    """A step of the conversation, and its share of a policy's attention."""

    label: str
    """Such as `user: inform (room)` or `robot: utter_ask_room`."""
    weight: float


@dataclass(frozen=True, slots=True)
class Decision:
    """An action that was chosen and ran."""

    action: str
    policy: str | None
    """None for a follow-up, and for listening when no policy has an answer."""
    confidence: float
    seconds: float
    """The time taken to choose it."""
    attention: tuple[Attended, ...]
    """Oldest first. TED's mean over its heads, or REDP's over its earlier actions; else empty."""
    runner_up: tuple[str, float] | None = None
    """A learned policy's second choice, and its confidence."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """A turn with its decisions, in order. These include each `action_listen`."""

    turn: Turn
    decisions: tuple[Decision, ...]
    reason: Reason | None
    """Why the message was not carried out at once, if it was not."""
    events: tuple[Event, ...] = ()
    """All that the turn logged. The tracker keeps only its latest."""


def explained(turn: Turn, log: TurnLog) -> Explanation:
    """The explanation of a turn, from what was collected during it."""
    decisions = []
    for prediction, seconds in log.predictions:
        run, guess = prediction.run, prediction.guess
        attention: tuple[Attended, ...] = ()
        if guess and guess.attention.size:
            attention = tuple(map(Attended, map(_label, guess.states), guess.attention.tolist()))
        ranked = zip(guess.actions, guess.probabilities.tolist(), strict=True) if guess else ()
        second = max((one for one in ranked if one[0] != run.name), key=itemgetter(1), default=None)
        decisions.append(Decision(run.name, run.policy, run.confidence, seconds, attention, second))
    return Explanation(turn, tuple(decisions), turn.parse.reason, tuple(log.events))


def _label(state: DialogueState) -> str:
    if state.previous != LISTEN or not state.intent:
        return f"robot: {state.previous}" if state.previous else "start"
    if is_text_intent(state.intent):
        return state.intent
    return f"user: {state.intent}" + (f" ({', '.join(state.entities)})" if state.entities else "")
