"""Calling a member of staff."""

from collections.abc import Iterator

from dunnock import Context, Effect, Output, Say, action

from .finding import NO_QUESTION
from .mall import MALL

REASONS = {"lost_child": "lost_child", "emergency": "emergency", "call_staff": "assistance"}


@action
def action_call_staff(context: Context) -> Iterator[Output]:
    if (reason := REASONS.get(context.parse.intent.name)) is None:
        yield Say("utter_default")
        return
    here = MALL.position
    # The call goes first: effects after a refused one are not carried out.
    yield Effect("call_staff", {"reason": reason, "spot": here.name, "floor": here.floor})
    if MALL.trip:
        yield Effect("stop")
    yield Say(f"utter_called_for_{reason}")
    yield NO_QUESTION
