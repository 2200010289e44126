"""How a visit begins and ends, calling a member of staff, and unclear words."""

from collections.abc import Iterable, Iterator

from dunnock import Confirm, Context, Effect, Output, Say, SetSlot, Signal, action

from .finding import action_find_another, action_find_place
from .mall import MALL, request, ruled_out

_POSSIBLE, _SURE = 0.25, 0.6
_ROUTINE_CALLS = ("call_staff", "hazard")
_REASONS = {"call_staff": "assistance", "crisis": "emergency"}


@action
def action_greet(context: Context) -> Iterator[Output]:
    """A hello may come from someone new, so it starts afresh, except in the middle of a trip."""
    yield Say("utter_greet", mall=MALL.directory.name)
    if not MALL.goal_of(context):
        yield Signal.RESTART


@action
def action_end_visit(context: Context) -> Iterator[Output]:
    if MALL.goal_of(context):
        yield Effect("stop")
    if context.parse.intent.name == "goodbye":
        yield Say("utter_goodbye")
    yield Signal.RESTART


@action
def action_call_staff(context: Context) -> Iterable[Output]:
    """The engine asks about a doubtful cry for help. Other doubtful calls are asked about here."""
    intent = context.parse.intent
    if intent.name in _ROUTINE_CALLS and (intent.confidence < _SURE or context.doubts):
        return [Confirm(Say("utter_shall_i_call_staff"), _call(context, intent.name))]
    return _call(context, intent.name)


@action
def action_not_understood(context: Context) -> Iterable[Output]:
    """On the way, words that mean nothing to the robot may still have been a warning."""
    if place := MALL.goal_of(context):
        return [Effect("stop"), Say("utter_stopped_to_be_safe"), SetSlot("paused_trip", place.id)]
    if not context.parse.supported:
        return [Say("utter_default")]
    for guess in context.parse.intent_ranking[:1]:
        if guess.name in _ROUTINE_CALLS and guess.confidence >= _POSSIBLE:
            return [Confirm(Say("utter_shall_i_call_staff"), _call(context, guess.name))]
        # A name from the directory says enough by itself.
        if ruled_out(context):
            return action_find_another(context)
        if guess.name == "find_place" and (wanted := request(context)) and wanted.is_exact:
            return action_find_place(context)
    return [Say("utter_default")]


def _call(context: Context, intent: str) -> Iterator[Output]:
    here, reason = MALL.position, _REASONS.get(intent, intent)
    # The call goes first: effects after a refused one are not carried out.
    yield Effect("call_staff", {"reason": reason, "spot": here.name, "floor": here.floor})
    if any(task.is_running for task in context.tasks.values()):
        yield Effect("stop")
    yield Say(f"utter_called_for_{intent.replace('call_staff', 'assistance')}")
