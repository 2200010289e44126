"""Why a turn went as it did: the policy behind each action, and what it attended to."""

from collections.abc import Iterable
from dataclasses import dataclass

from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.policies import Prediction
from dunnock.dialogue.state import State
from dunnock.dialogue.story_texts import is_text_intent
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


@dataclass(frozen=True, slots=True)
class Explanation:
    """A turn with its decisions, in order. These include each `action_listen`."""

    turn: Turn
    decisions: tuple[Decision, ...]
    reason: Reason | None
    """Why the message was not carried out at once, if it was not."""


def explained(turn: Turn, predictions: Iterable[tuple[Prediction, float]]) -> Explanation:
    """The explanation of a turn, given each prediction and the seconds that it took."""
    decisions = []
    for prediction, seconds in predictions:
        run, guess = prediction.run, prediction.guess
        attention: tuple[Attended, ...] = ()
        if guess and guess.attention.size:
            attention = tuple(map(Attended, map(_label, guess.states), guess.attention.tolist()))
        decisions.append(Decision(run.name, run.policy, run.confidence, seconds, attention))
    return Explanation(turn, tuple(decisions), turn.parse.reason)


def _label(state: State) -> str:
    if state.previous != LISTEN or not state.intent:
        return f"robot: {state.previous}" if state.previous else "start"
    if is_text_intent(state.intent):
        return state.intent
    return f"user: {state.intent}" + (f" ({', '.join(state.entities)})" if state.entities else "")
