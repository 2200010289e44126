"""Timers. Each is a reminder that fires `timer_done`, and an entry in the slot `timers`."""

import math
from collections.abc import Iterator
from typing import Any

from dunnock import CancelReminders, Context, Effect, Output, Remind, Say, SetSlot, action

from .listening import ANSWER_SECONDS, last_said, listed

LONGEST_SECONDS = 24 * 3600
MOST_TIMERS = 10


@action
def validate_timer_form(context: Context) -> Iterator[Output]:
    if "seconds" in context.candidates:
        lengths = _named_lengths(context)
        is_usable = len(lengths) == 1 and 1 <= lengths[0] <= LONGEST_SECONDS
        if not is_usable:
            yield Say("utter_bad_duration")
        yield SetSlot("seconds", lengths[0] if is_usable else None)


@action
def action_start_timer(context: Context) -> Iterator[Output]:
    seconds, timers = context.slots["seconds"], _running(context)
    if len(timers) >= MOST_TIMERS:
        yield Say("utter_too_many_timers", most=MOST_TIMERS)
        return
    number = max((timer["number"] for timer in timers), default=0) + 1
    yield Effect("start_timer", {"seconds": seconds})
    yield Remind("timer_done", seconds, {"number": number}, name=f"timer {number}")
    timer = {"number": number, "seconds": seconds, "due": context.now + seconds}
    yield SetSlot("timers", [*timers, timer])
    yield Say("utter_timer_started", length=_spoken(seconds))


@action
def action_timer_done(context: Context) -> Iterator[Output]:
    timers = _running(context)
    for timer in timers:
        if timer["number"] == context.entity("number"):
            yield SetSlot("timers", [other for other in timers if other is not timer])
            yield Say("utter_timer_done", length=_spoken(timer["seconds"]))


@action
def action_cancel_timer(context: Context) -> Iterator[Output]:
    timers, lengths = _running(context), _named_lengths(context)
    chosen = [timer for timer in timers if not lengths or timer["seconds"] in lengths]
    running = list(dict.fromkeys(_spoken(timer["seconds"]) for timer in timers))
    is_vague = not lengths and not context.entity("every")
    if context.entity("device"):
        yield Say("utter_other_device")
    elif is_vague and last_said(context, ANSWER_SECONDS)[0] == "action_timer_done":
        yield Say("utter_okay")  # this is about the timer that rang, not one that still runs
    elif not timers:
        yield Say("utter_no_timers")
    elif not chosen or (is_vague and len(chosen) > 1):
        yield Say("utter_which_timer", lengths=listed(running), example=running[0])
    else:
        if not context.entity("every"):
            # Of several timers of one length, the newest goes.
            chosen = list({timer["seconds"]: timer for timer in chosen}.values())
        for timer in chosen:
            timers = [other for other in timers if other is not timer]
            yield Effect("cancel_timer", {"seconds": timer["seconds"]})
            yield CancelReminders(f"timer {timer['number']}")
            yield SetSlot("timers", timers)
            yield Say("utter_timer_cancelled", length=_spoken(timer["seconds"]))


@action
def action_report_timers(context: Context) -> Iterator[Output]:
    if not _running(context):
        yield Say("utter_no_timers")
    for timer in _running(context):
        left = min(max(math.ceil(timer["due"] - context.now), 1), timer["seconds"])
        yield Say("utter_timer_left", length=_spoken(timer["seconds"]), left=_spoken(left))


def _running(context: Context) -> list[dict[str, Any]]:
    return context.slots["timers"] or []


def _named_lengths(context: Context) -> list[int]:
    """In seconds. The entity's own value is in the unit that was said."""
    return [
        round(entity.additional_info["normalized"]["value"])
        for entity in context.parse.entities
        if entity.entity == "duration" and entity.additional_info
    ]


def _spoken(seconds: int) -> str:
    parts = {"hour": seconds // 3600, "minute": seconds // 60 % 60, "second": seconds % 60}
    return listed([f"{n} {unit}{'s' * (n > 1)}" for unit, n in parts.items() if n])
