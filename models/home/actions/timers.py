"""Starting a timer, and changing, listing and cancelling whatever is pending."""

import math
import re
from collections.abc import Iterator

from dunnock import Context, Focus, Output, Say, SetSlot, action
from dunnock.records import Entity
from dunnock.spoken import listed, named_lengths, spoken_length

from .alarms import action_snooze, next_time
from .home import ANSWER_SECONDS, Objection, asks_with, named
from .pending import Entry, Timer, cancel, running, spoken_when, start
from .picking import pick
from .timing import lengths_of

LONGEST_SECONDS = 24 * 3600
_PAUSE_SECONDS = 7 * 24 * 3600
_ASKS_FOR_ONE = (
    r"tim(e|er|ers|ing)|count\w*|remind|alert|alarm|know|tell|shout|ping|buzz|wait|ring|clock"
)
_CHANGES = ("extend_timer", "shorten_timer", "change_timer")
# What else a word may mean, when there is nothing of its own kind.
_OR_ELSE = {"timer": ("command",), "alarm": ("reminder",), "reminder": ("timer", "alarm")}


@action
def validate_timer_form(context: Context) -> Iterator[Output]:
    is_first = not context.slots["requested_slot"]
    if is_first and not (asks_with(context, _ASKS_FOR_ONE) or context.says("^put|please")):
        raise Objection("utter_default")  # a length alone asks for no timer
    if is_first or context.entity("label"):
        yield SetSlot("label", next(iter(named(context, "label")), None))
    lengths = named_lengths(context)
    if lengths or "seconds" in context.candidates:
        is_usable = len(lengths) == 1 and 1 <= lengths[0] <= LONGEST_SECONDS
        if not is_usable:
            yield Say("utter_bad_duration")
        yield SetSlot("seconds", lengths[0] if is_usable else None)


@action
def action_start_timer(context: Context) -> list[Output]:
    seconds = context.slots["seconds"]
    return start(context, Timer(context.slots["label"], duration=seconds), seconds)


@action
def action_report_timers(context: Context) -> Iterator[Output]:
    kind = context.parse.intent.name.removeprefix("ask_")
    if not (entries := _of_kind(context, kind)):
        yield Say("utter_none_set", kind=kind)
    for left, _, timer in pick(context, entries, _times(context)) or entries:
        when, length = spoken_when(context, timer, left), spoken_length(math.ceil(left) or 1)
        if timer.effects:
            yield Say("utter_will", what=timer.message, when=when)
        elif timer.message:
            yield Say("utter_reminder_set", message=timer.message, when=when)
        elif timer.time:
            yield Say("utter_alarm_is", alarm=timer.title, when=when.removeprefix("at "))
        else:
            response = "utter_timer_paused" if timer.paused else "utter_timer_left"
            yield Say(response, name=timer.name, left=length)


@action
def action_manage(context: Context) -> list[Output]:
    return manage(context, context.parse.intent.name)


def manage(context: Context, deed: str, seconds: int = 0, key: str = "") -> list[Output]:
    """`deed` is an intent such as `pause_timer`. The rest is known from before a question."""
    kind, times = deed.partition("_")[2], _times(context)
    if deed in _CHANGES and not seconds:
        # In "add 5 minutes to the 10 minute timer", one length is the change and one the name.
        text = context.parse.text
        amounts = [e for e in times if not re.match(r"\W*(timer|one)\b", text[e.end :])][-1:]
        seconds = next(iter(lengths_of(context, *amounts)), 0)
        times = [entity for entity in times if entity not in amounts]
    is_every = context.says("all|every|everything|both|timers|alarms|reminders|commands")
    is_vague = not (times or is_every or context.entity("label"))
    rang = context.focus.get("rang", {})
    if is_vague and rang.get("kind") == kind and context.now - rang["at"] <= ANSWER_SECONDS:
        # This is about the one that rang, not one that is still set.
        return action_snooze(context) if deed == "extend_timer" else [Say("utter_okay")]

    entries = _of_kind(context, kind)
    if not deed.startswith("cancel"):
        entries = [entry for entry in entries if entry.timer.kind == kind]
    if not entries:
        return [Say("utter_none_set", kind=kind)]
    chosen = [entry for entry in entries if entry.key == key] or pick(context, entries, times)
    if deed in ("pause_timer", "resume_timer"):
        chosen = [e for e in chosen if bool(e.timer.paused) == (deed == "resume_timer")] or chosen
    if not chosen:
        return [Say("utter_no_such_timer", names=_names(entries, "and"))]
    if not is_every and any(entry.timer != chosen[0].timer for entry in chosen):
        asked = Focus({"asked": {"deed": deed, "seconds": seconds}}, ANSWER_SECONDS)
        return [Say("utter_which_device", names=_names(chosen, "or")), asked]
    chosen = chosen if is_every else chosen[-1:]  # of equal ones, the newest
    if deed in _CHANGES and not seconds and not context.says("restart|reset|again|over"):
        asked = Focus({"asked": {"deed": deed, "key": chosen[0].key}}, ANSWER_SECONDS)
        return [Say("utter_ask_seconds"), asked]
    outputs = [output for entry in chosen for output in _do(context, deed, entry, seconds)]
    return [*outputs, Focus({"timer": chosen[-1].key})]


def _do(context: Context, deed: str, entry: Entry, seconds: int) -> list[Output]:
    left, key, timer = math.ceil(entry.left) or 1, entry.key, entry.timer
    if deed.startswith("cancel"):
        if timer.days and context.says("skip|today|tonight|tomorrow|next"):  # only this once
            after, wait = next_time(context, timer, context.now + entry.left)
            skipped = Say("utter_skipped", name=timer.name)
            return [timer.effect("cancel_alarm"), *start(context, after, wait, key)[:2], skipped]
        return cancel(entry)
    if deed == "change_timer" and timer.paused and not seconds:  # to restart it is to go on
        deed = "resume_timer"
    if deed in _CHANGES:
        whole = timer.duration or 0
        changes = {"extend_timer": seconds, "shorten_timer": -seconds}
        change = changes.get(deed, (seconds or whole) - left)
        if not 1 <= (left := left + change) <= LONGEST_SECONDS:
            raise Objection("utter_bad_change", left=spoken_length(left - change))
        whole = whole + change if deed in changes else left
        timer = timer._replace(duration=whole, paused=timer.paused and left)
        effects = [timer.effect("change_timer", change=change, left=left)]
    else:
        is_done = bool(timer.paused) == (deed == "pause_timer")
        timer = timer._replace(paused=left if deed == "pause_timer" else None)
        effects = [] if is_done else [timer.effect(deed, left=left)]
    response = "utter_timer_paused" if timer.paused else "utter_timer_left"
    reply = Say(response, name=timer.name, left=spoken_length(left))
    return [*effects, timer.reminder(key, _PAUSE_SECONDS if timer.paused else left), reply]


def _of_kind(context: Context, kind: str) -> list[Entry]:
    return running(context, kind) or running(context, *_OR_ELSE.get(kind, ()))


def _times(context: Context) -> list[Entity]:
    return [e for e in context.parse.entities if e.entity in ("time", "duration")]


def _names(entries: list[Entry], joint: str) -> str:
    return listed(dict.fromkeys(f"the {entry.timer.name}" for entry in entries), joint)
