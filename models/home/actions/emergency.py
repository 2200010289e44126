"""A cry for help. The robot calls out, and the effect lets its own code do more."""

from dunnock import Confirm, Context, Effect, Output, Say, action

from .home import HOUSE_SECONDS
from .names import room_here

_SURE = 0.7
"""An urgent intent is accepted on little evidence. Below this, the robot asks."""


@action(seconds=HOUSE_SECONDS)
def action_call_for_help(context: Context) -> list[Output]:
    room, intent = room_here(context), context.parse.intent
    call: list[Output] = [
        Effect("call_for_help", {"room": room} if room else {}),
        Say("utter_calling_for_help", where=f"in the {room}" if room else "here"),
    ]
    is_talk = context.says(
        r"(don'?t|do not|never) (call|ring|phone|dial|get)|^(what|how|when|why|is there a)"
    )
    if intent.name == "call_for_help" and intent.confidence >= _SURE and not is_talk:
        return call
    return [Confirm(Say("utter_shall_i_call_for_help"), call)]
