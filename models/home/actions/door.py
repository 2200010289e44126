"""The front door's lock."""

from collections.abc import Iterator

from dunnock import Context, Effect, Output, Say, action

from .house import HOUSE
from .listening import doubt, drop_form, objection

DOOR = {"device": "front door"}


@action
def action_lock(context: Context) -> list[Output]:
    if reason := _objection(context):
        return [reason]
    return [Effect("lock", dict(DOOR)), Say("utter_lock_is", state="locked")]


@action
def action_confirm_unlock(context: Context) -> Iterator[Output]:
    yield from drop_form()
    is_new_command = context.parse.intent.name == "unlock"
    yield (is_new_command and _objection(context)) or Say("utter_ask_unlock")


@action
def action_unlock(context: Context) -> list[Output]:
    unlocked: list[Output] = [Effect("unlock", dict(DOOR)), Say("utter_lock_is", state="unlocked")]
    return doubt(context, "action_confirm_unlock") or unlocked


@action
def action_report_lock(context: Context) -> Say:
    if context.entity("device") or context.entity("room"):
        return Say("utter_other_device")
    return Say("utter_lock_is", state="locked" if HOUSE.is_locked else "unlocked")


def _objection(context: Context) -> Say | None:
    """No room has a lock of its own."""
    return Say("utter_other_device") if context.entity("room") else objection(context)
