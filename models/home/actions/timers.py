"""The time, timers and alarms. Each of those is a reminder that triggers `ring`."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from dunnock import (
    CancelReminders,
    Context,
    Effect,
    Focus,
    FollowUp,
    Output,
    Remind,
    Say,
    SetLoop,
    SetSlot,
    action,
)
from dunnock.spoken import (
    bare_hours,
    listed,
    named_lengths,
    named_times,
    spoken_length,
    spoken_moment,
    spoken_time,
)

from .home import ANSWER_SECONDS, named

LONGEST_SECONDS = 24 * 3600
MOST = 20
_REPEATING = r"every|each|daily|weekdays|weekends|\w+days"


class Timer(NamedTuple):
    """A timer has a `duration` in seconds, and an alarm has a `time` in ISO 8601."""

    label: str | None = None
    duration: int | None = None
    time: str | None = None

    @property
    def kind(self) -> str:
        return "alarm" if self.time else "timer"

    @property
    def title(self) -> str:
        """As in "pasta timer"."""
        return f"{self.label or ''} {self.kind}".strip()

    @property
    def name(self) -> str:
        """Enough to tell it from others."""
        if self.time:
            return f"{self.title} for {spoken_time(datetime.fromisoformat(self.time))}"
        return self.title if self.label else f"timer for {spoken_length(self.duration or 0)}"

    def effect(self, name: str) -> Effect:
        data: dict[str, Any] = {"time": self.time} if self.time else {"seconds": self.duration}
        return Effect(name, {**data, "name": self.label} if self.label else data)


@action
def validate_timer_form(context: Context) -> Iterator[Output]:
    yield from _note_label(context, "start_timer")
    lengths = named_lengths(context)
    if lengths or "seconds" in context.candidates:
        is_usable = len(lengths) == 1 and 1 <= lengths[0] <= LONGEST_SECONDS
        if not is_usable:
            yield Say("utter_bad_duration")
        yield SetSlot("seconds", lengths[0] if is_usable else None)


@action
def validate_alarm_form(context: Context) -> Iterator[Output]:
    if not context.local_time or context.says(_REPEATING):
        yield Say("utter_no_repeats" if context.local_time else "utter_clock_unset")
        yield from (SetSlot("alarm_time", None), SetLoop(None), FollowUp("action_listen"))
        return
    yield from _note_label(context, "set_alarm")
    if "alarm_time" in context.candidates:
        times = named_times(context) or bare_hours(context)
        times = [t for t in times if t.timestamp() > context.now]
        if context.says("wake|woken|up") and not context.says("in"):
            times = [t for t in times if t.hour < 12] or times  # "wake me at seven" is not 7 PM
        is_usable = times and len(context.entities("time")) <= 1
        if not is_usable:
            yield Say("utter_bad_alarm_time")
        yield SetSlot("alarm_time", times[0].isoformat() if is_usable else None)


@action
def action_start_timer(context: Context) -> list[Output]:
    timer = Timer(context.slots["label"], duration=context.slots["seconds"])
    length = spoken_length(context.slots["seconds"])
    reply = Say("utter_timer_started", timer=timer.title.capitalize(), length=length)
    return _start(context, timer, "start_timer", context.slots["seconds"], reply)


@action
def action_set_alarm(context: Context) -> list[Output]:
    alarm = Timer(context.slots["label"], time=context.slots["alarm_time"])
    seconds = datetime.fromisoformat(context.slots["alarm_time"]).timestamp() - context.now
    reply = Say(
        "utter_alarm_set",
        alarm=alarm.title.capitalize(),
        when=spoken_moment(context, context.slots["alarm_time"]),
    )
    return _start(context, alarm, "set_alarm", seconds, reply)


@action
def action_ring(context: Context) -> list[Output]:
    timer = Timer(*map(context.entity, Timer._fields))
    reply = Say("utter_alarm_done" if timer.time else "utter_timer_done", name=timer.name)
    return [reply, Focus({"rang": True}, ANSWER_SECONDS)]


@action
def action_report_timers(context: Context) -> Iterator[Output]:
    kind = context.parse.intent.name.removeprefix("ask_")
    running = _running(context, kind)
    if not running:
        yield Say("utter_none_set", kind=kind)
    for left, _, timer in [r for r in running if _is_named(context, r[2])] or running:
        if timer.time:
            yield Say("utter_alarm_is", alarm=timer.title, when=spoken_moment(context, timer.time))
        else:
            yield Say("utter_timer_left", name=timer.name, left=spoken_length(math.ceil(left) or 1))


@action
def action_cancel(context: Context) -> Iterator[Output]:
    return _cancel(context, context.parse.intent.name.removeprefix("cancel_"))


@action
def action_answer_which(context: Context) -> Iterator[Output]:
    if kind := context.focus.get("cancelling"):
        yield from _cancel(context, kind)
    else:
        yield Say("utter_default")


@action
def action_tell_time(context: Context) -> Say:
    now = context.local_time
    return Say("utter_time", time=spoken_time(now)) if now else Say("utter_clock_unset")


@action
def action_tell_date(context: Context) -> Say:
    if (now := context.local_time) is None:
        return Say("utter_clock_unset")
    return Say("utter_date", date=f"{now:%A}, {now:%B} {now.day}, {now.year}")


def _start(context: Context, timer: Timer, effect: str, seconds: float, reply: Say) -> list[Output]:
    taken = {reminder.name for _, reminder in context.reminders}
    if len(taken) >= MOST:
        return [Say("utter_too_many", most=MOST)]
    key = next(key for number in range(MOST) if (key := f"timer {number}") not in taken)
    details = {field: value for field, value in timer._asdict().items() if value}
    # The reminder is on the disk before the reply counts.
    reminder = Remind("ring", seconds, details, key, keep=True, by_clock=timer.kind == "alarm")
    return [timer.effect(effect), reminder, reply]


def _cancel(context: Context, kind: str) -> Iterator[Output]:
    running, is_every = _running(context, kind), context.says("all|every|both|timers|alarms")
    names = list(dict.fromkeys(timer.name for _, _, timer in running))
    chosen = [entry for entry in running if _is_named(context, entry[2])]
    is_vague = not any(map(context.entity, Timer._fields))
    if is_vague and not chosen:
        if not is_every and "rang" in context.focus:
            yield Say("utter_okay")  # this is about the one that rang, not one that is still set
            return
        chosen = running
    if not running:
        yield Say("utter_none_set", kind=kind)
    elif not chosen:
        yield Say("utter_no_such_timer", names=listed(f"the {name}" for name in names))
    elif not is_every and len({timer for _, _, timer in chosen}) > 1:
        yield Say("utter_which_device", names=listed((f"the {c[2].name}" for c in chosen), "or"))
        yield Focus({"cancelling": kind}, ANSWER_SECONDS)
    else:
        for _, key, timer in chosen if is_every else chosen[-1:]:  # of equal ones, the newest
            yield timer.effect(f"cancel_{kind}")
            yield CancelReminders(key)
            yield Say("utter_cancelled", name=timer.name)


def _running(context: Context, kind: str = "") -> list[tuple[float, str | None, Timer]]:
    """For each, soonest first: the seconds left, its reminder's name, and the timer."""
    rings = [(left, r) for left, r in context.reminders if r.intent == "ring"]
    found = [(left, r.name, Timer(**r.entities or {})) for left, r in rings]
    return [entry for entry in found if kind in ("", entry[2].kind)]


def _is_named(context: Context, timer: Timer) -> bool:
    """Whether the message picks this one out, by its label, its length or its time."""
    words = f" {context.parse.text.lower().strip('.?!')} "
    labels = [label.removesuffix("s") for label in named(context, "label")]
    if timer.label and (f" {timer.label} " in words or timer.label.removesuffix("s") in labels):
        return True
    if labels or not timer.time:
        return not labels and timer.duration in named_lengths(context)
    alarm = datetime.fromisoformat(timer.time)
    if times := named_times(context):
        names_day = context.says(r"\w+day|tomorrow|tonight")
        return any(alarm == t if names_day else alarm.time() == t.time() for t in times)
    return any(str(day)[:10] == timer.time[:10] for day in context.entities("time"))


def _note_label(context: Context, intent: str) -> Iterator[Output]:
    if context.parse.intent.name == intent and (
        context.entity("label") or not context.slots["requested_slot"]
    ):
        yield SetSlot("label", next(iter(named(context, "label")), None))
