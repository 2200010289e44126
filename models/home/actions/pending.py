"""Timers, alarms, reminders and commands for later. Each is a `Remind` that triggers `ring`."""

import math
import re
from datetime import datetime
from typing import Any, NamedTuple

from dunnock import CancelReminders, Context, Effect, Focus, Output, Remind, Say
from dunnock.spoken import listed, spoken_length, spoken_moment, spoken_time

from .home import Objection

MOST = 20
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Timer(NamedTuple):
    """It has a `duration` in seconds, or a `time` in ISO 8601. The fields are stored by name."""

    label: str | None = None
    duration: int | None = None
    time: str | None = None
    days: list[str] | None = None
    """The days on which it repeats."""
    message: str | None = None
    """What a reminder says, or what a command does."""
    paused: int | None = None
    """The seconds that were left."""
    effects: list[Any] | None = None
    """A command's, each as its name and its data."""
    due: float | None = None
    """When a command should run, in seconds since 1970."""
    ends: bool = False
    """Whether a command ends one that was given for a while."""

    @property
    def kind(self) -> str:
        if self.message:
            return "command" if self.effects else "reminder"
        return "alarm" if self.time else "timer"

    @property
    def title(self) -> str:
        """As in "pasta timer"."""
        return f"{self.label or ''} {self.kind}".strip()

    @property
    def name(self) -> str:
        """Enough to tell it from others."""
        if self.message:
            return f"{self.kind} {'to ' * bool(self.effects)}{self.message}"
        if self.time:
            return f"{self.title} for {spoken_time(datetime.fromisoformat(self.time))}"
        return self.title if self.label else f"timer for {spoken_length(self.duration or 0)}"

    @property
    def changes(self) -> list[Effect]:
        return [Effect(name, data) for name, data in self.effects or ()]

    def effect(self, name: str, **more: Any) -> Effect:
        data = {"time": self.time} if self.time else {"seconds": self.duration}
        given = {"name": self.label, "days": self.days, "message": self.message}
        return Effect(name, {**data, **{key: given[key] for key in given if given[key]}, **more})

    def reminder(self, key: str, seconds: float) -> Remind:
        """It is on the disk before the reply counts."""
        details = {field: value for field, value in self._asdict().items() if value}
        return Remind("ring", seconds, details, key, keep=True, by_clock=bool(self.time))


class Entry(NamedTuple):
    left: float
    key: str
    timer: Timer


def running(context: Context, *kinds: str) -> list[Entry]:
    """Soonest first."""
    rings = [(left, r) for left, r in context.reminders if r.intent == "ring"]
    found = [(left, str(r.name), Timer(**r.entities or {})) for left, r in rings]
    return [Entry(t.paused or left, key, t) for left, key, t in found if t.kind in kinds]


def free_keys(context: Context, count: int) -> list[str]:
    taken = {reminder.name for _, reminder in context.reminders}
    if count and len(taken) + count > MOST:
        raise Objection("utter_too_many", most=MOST)
    return [key for number in range(MOST) if (key := f"timer {number}") not in taken][:count]


def start(context: Context, timer: Timer, seconds: float, key: str = "") -> list[Output]:
    """Set a timer, an alarm or a reminder. With a `key`, it takes the place of that one."""
    is_new, key = not key, key or free_keys(context, 1)[0]
    focus = {"timer": key, "seconds": seconds}
    title, when = timer.title.capitalize(), spoken_when(context, timer, seconds)
    if timer.message:
        reply = Say("utter_reminder_set", when=when, message=timer.message)
    elif timer.time:
        reply = Say("utter_alarm_set", alarm=title, when=when.removeprefix("at "))
    else:
        reply = Say("utter_timer_started", timer=title, length=spoken_length(round(seconds)))
    return [
        timer.effect("set_alarm" if timer.time else "start_timer"),
        timer.reminder(key, seconds),
        reply,
        Focus({**focus, "undo": cancel(Entry(seconds, key, timer))} if is_new else focus),
    ]


def cancel(entry: Entry) -> list[Output]:
    _, key, timer = entry
    effects = (
        [] if timer.effects else [timer.effect(f"cancel_{'alarm' if timer.time else 'timer'}")]
    )
    return [*effects, CancelReminders(key), Say("utter_cancelled", name=timer.name)]


def spoken_when(context: Context, timer: Timer, seconds: float) -> str:
    """As in "in 5 minutes", "at 7:00 AM tomorrow" and "at 7:00 AM on weekdays"."""
    if not timer.time:
        return f"in {spoken_length(math.ceil(round(seconds, 2)) or 1)}"
    if not timer.days:
        return f"at {spoken_moment(context, timer.time)}"
    usual = {WEEK: "every day", WEEK[:5]: "on weekdays", WEEK[5:]: "at weekends"}
    days = usual.get(tuple(timer.days)) or f"on {listed(f'{d.title()}s' for d in timer.days)}"
    return f"at {spoken_time(datetime.fromisoformat(timer.time))} {days}"


def named_days(text: str) -> list[str]:
    """The days of the week in some words, such as "weekends" and "Monday to Thursday"."""
    text, day = text.lower(), f"({'|'.join(WEEK)})s?"
    days = set(re.findall(day, text))
    for first, last in re.findall(f"{day} (?:to|through|thru|till|until) {day}", text):
        at = WEEK.index(first)
        days |= set((WEEK * 2)[at : at + (WEEK.index(last) - at) % 7])
    days |= set(WEEK[:5] if re.search(r"\b(week|work|working|school) ?days?\b", text) else ())
    days |= set(WEEK[5:] if "weekend" in text else ())
    return [name for name in WEEK if name in days]
