"""Setting, moving and snoozing alarms and reminders. One form asks for the time of any."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from dunnock import Context, Output, Say, SetSlot, action
from dunnock.records import Entity
from dunnock.spoken import bare_hours, listed, named_lengths, named_times

from .home import Objection, asks_with, named
from .pending import WEEK, Timer, named_days, running, start
from .picking import pick
from .timing import lengths_of, moments_of

_SNOOZE_SECONDS = 9 * 60
_INTENTS = ("set_alarm", "move_alarm", "set_reminder")
_ASKS_FOR_ONE = r"alarms?|wak\w+|woken|awake|(me|us|be|get|getting|m) up|bed"
_ASKS_FOR_ONE += r"|remind\w*|forget|alert\w*|timer|ring"
_DAILY = r"(every|each) ?(single )?(day|morning|afternoon|evening|night)|daily|days a week"
_WEEKLY = r"every|each|\w+days|weekends|\w+day (to|through|thru|till|until) \w+day"
_OTHER_REPEATS = r"(every|each) (other|second|\w+ (days|weeks)|(\w+ )?(minute|hour|month|year)s?)"
_NAMES_A_DAY = r"\w+day|tomorrow|tonight|\d+(st|nd|rd|th)"


@action
def validate_alarm_form(context: Context) -> Iterator[Output]:
    """The slot `draft` keeps what has been said so far. `alarm_time` is a time or a delay."""
    intent, is_first = context.parse.intent.name, not context.slots["requested_slot"]
    draft: dict[str, Any] = {} if is_first else context.slots["draft"] or {}
    if is_first and intent != "move_alarm" and not asks_with(context, _ASKS_FOR_ONE):
        raise Objection("utter_default")  # a time alone asks for no alarm
    if not (intent in _INTENTS or "alarm_time" in context.candidates):
        return
    if context.says(_OTHER_REPEATS):
        raise Objection("utter_only_weekly")
    times = [e for e in context.parse.entities if e.entity in ("time", "duration", "number")]
    if is_first and intent == "move_alarm":
        draft, times = _alarm_to_move(context, times)
    draft |= {field: value for field, value in _details(context, times).items() if value}
    yield SetSlot("draft", draft)

    lengths = lengths_of(context, *times)
    is_delay = len(lengths) == 1 and lengths[0] > 0 and not _clock_times(context, times)
    if is_delay and draft.get("is_reminder") and not draft.get("days"):
        yield SetSlot("alarm_time", lengths[0])
        return
    if not context.local_time:
        raise Objection("utter_clock_unset")
    moment = _moment(context, draft, times)
    if not moment and (_clock_times(context, times) or not is_first):
        yield Say("utter_bad_alarm_time")
    yield SetSlot("alarm_time", moment and moment.isoformat())


@action
def action_set_alarm(context: Context) -> list[Output]:
    draft, when = context.slots["draft"], context.slots["alarm_time"]
    timer = Timer(**{field: draft.get(field) for field in ("label", "days", "message")})
    if not isinstance(when, str):
        return start(context, timer._replace(duration=when), when)
    seconds = datetime.fromisoformat(when).timestamp() - context.now
    for _, key, old in running(context, "alarm", "reminder"):
        if (key, old.time) == (draft.get("key"), draft.get("time")):
            new = start(context, timer._replace(time=when), seconds, key)
            return [old.effect("cancel_alarm"), *new]
    return start(context, timer._replace(time=when), seconds)


@action
def action_snooze(context: Context) -> list[Output]:
    if not (rang := context.focus.get("rang")):
        return [Say("utter_nothing_rang")]
    seconds = next(iter(named_lengths(context)), _SNOOZE_SECONDS)
    if not 1 <= seconds <= 24 * 3600:
        return [Say("utter_bad_duration")]
    timer = Timer(rang["label"], duration=seconds, message=rang["message"])
    if rang["kind"] == "alarm":
        time = datetime.fromtimestamp(round(context.now + seconds)).astimezone().isoformat()
        timer = Timer(rang["label"], time=time)
    return start(context, timer, seconds)


def next_time(context: Context, timer: Timer, after: float) -> tuple[Timer, float]:
    """A repeating alarm as it next comes round, and the seconds until then."""
    moment = _next_on(timer.days or [], datetime.fromisoformat(timer.time or ""), after + 1)
    return timer._replace(time=moment.isoformat()), moment.timestamp() - context.now


def _next_on(days: list[str], clock: datetime, after: float) -> datetime:
    """It goes by the wall clock, so it holds when the clocks change."""
    today = date.fromtimestamp(after)
    moments = (_on(today + timedelta(days=later), clock) for later in range(9))
    return next(m for m in moments if m.timestamp() > after and WEEK[m.weekday()] in days)


def _on(day: date, clock: datetime) -> datetime:
    return datetime.combine(day, clock.time()).astimezone()


def _alarm_to_move(context: Context, times: list[Entity]) -> tuple[dict[str, Any], list[Entity]]:
    """Its draft, and those of the message's times that say where it goes."""
    text = context.parse.text.lower()
    split = max((word.start() for word in re.finditer(r"\b(to|for|by|at)\b", text)), default=0)
    old = [e for e in times if e.end <= split or re.match(r" alarm", text[e.end :])]
    entries = [e for e in running(context, "alarm", "reminder") if e.timer.time]
    kind = "reminder" if context.says("reminder") else "alarm"
    if not (entries := [entry for entry in entries if entry.timer.kind == kind]):
        raise Objection("utter_none_set", kind=kind)
    chosen = pick(context._replace(text=text[:split] or text), entries, old)
    if spans := [e.value["from"] for e in times if _is_from_to(context, e)]:  # "from 6 to 7"
        was = datetime.fromisoformat(spans[0])
        clocks = {entry.key: datetime.fromisoformat(entry.timer.time or "") for entry in chosen}
        chosen = [e for e in chosen if f"{clocks[e.key]:%I%M}" == f"{was:%I%M}"]
    if len(chosen) != 1:
        names = listed(f"the {entry.timer.name}" for entry in entries)
        raise Objection("utter_name_the_alarm" if chosen else "utter_no_such_timer", names=names)
    return {**chosen[0].timer._asdict(), "key": chosen[0].key}, [e for e in times if e not in old]


def _details(context: Context, times: list[Entity]) -> dict[str, Any]:
    # The sentence may have been cut in two at the "and" of "on Mondays and Fridays".
    more = re.match(r"(,? (and )?(on )?\w+days?\b)*", context.parse.text[context.span[1] :])
    days = named_days(context.text + (more[0] if more else "")) if context.says(_WEEKLY) else []
    vague = [e.value for e in times if e.entity == "time" and not moments_of(context, e)]
    day = next((value["from"] if isinstance(value, dict) else value for value in vague), None)
    is_reminder = context.parse.intent.name == "set_reminder"
    return {
        "label": None if is_reminder else next(iter(named(context, "label")), None),
        "days": days or (list(WEEK) if context.says(_DAILY) else None),
        "day": day if context.says(_NAMES_A_DAY) else None,
        "is_morning": context.says("morning|wake|woken|awake|(me|us|be|get) up"),
        "is_evening": context.says("afternoon|evening|night|tonight"),
        "is_reminder": is_reminder,
        "message": is_reminder and _message(context, times),
    }


def _message(context: Context, times: list[Entity]) -> str:
    """The words of a reminder, without its time."""
    (first, last), text = context.span, context.parse.text
    for entity in reversed(times):
        if entity.entity == "time" or re.search(r"\b(in|after) $", text[: entity.start]):
            text = text[: entity.start] + "|" * (entity.end - entity.start) + text[entity.end :]
    text = re.sub(
        rf"\b({_DAILY}|every|each|weekdays?|weekends?)\b(?! [a-z])", "|", text[first:last]
    )
    text = re.sub(r"(\b(at|on|in|for|by|after|and|every|each) )*\|+", " ", text)
    found = re.search(r"(?:remind|forget)\w*.*?\b(?:to|that|about|of)\s+(.*\w)", text, re.I)
    words = found[1].removesuffix(" please").split() if found else []
    return " ".join({"my": "your", "our": "your"}.get(word, word) for word in words)[:200]


def _is_from_to(context: Context, entity: Entity) -> bool:
    said = context.parse.text[entity.start : entity.end]
    return isinstance(entity.value, dict) and all(entity.value.values()) and " to " in said


def _clock_times(context: Context, times: list[Entity]) -> list[Entity]:
    return [e for e in times if moments_of(context, e) and not lengths_of(context, e)]


def _moment(context: Context, draft: dict[str, Any], times: list[Entity]) -> datetime | None:
    old = datetime.fromisoformat(draft["time"]) if draft.get("time") else None
    clocks, lengths = _clock_times(context, times), lengths_of(context, *times)
    if len(clocks) + len(lengths) > 1:
        return None
    if lengths:
        is_shift = old and not context.says("in|from now")
        seconds = -lengths[0] if is_shift and context.says("earlier|sooner|forward") else lengths[0]
        base = old.timestamp() if old and is_shift else context.now
        if not is_shift and context.says("before|after|earlier|later than|ago"):
            return None  # "an hour before the match"
        readings = [] if is_shift else named_times(context)
        readings = readings or [datetime.fromtimestamp(round(base + seconds)).astimezone()]
    else:
        readings = moments_of(context, *clocks) or _loose_readings(context, draft, times)
        if old and not readings and (draft.get("day") or context.says(_WEEKLY)):
            readings = [old]  # only the day changes
        if draft.get("days"):
            readings = [_next_on(draft["days"], clock, context.now) for clock in readings]
        elif (day := draft.get("day") or draft.get("time")) and not _names_its_day(context, clocks):
            on_that_day = [_on(date.fromisoformat(day[:10]), clock) for clock in readings]
            is_possible = any(moment.timestamp() > context.now for moment in on_that_day)
            readings = on_that_day if is_possible or draft.get("day") else readings
        if old:  # "to seven" stays in the same half of the day
            readings.sort(key=lambda moment: abs(moment.hour - old.hour))
        elif draft.get("is_evening"):
            readings.sort(key=lambda moment: moment.hour < 12)
        elif draft.get("is_morning") or (draft.get("days") and not draft.get("is_reminder")):
            readings.sort(key=lambda moment: moment.hour >= 12)  # "wake me at seven" is not 7 PM
    return next((moment for moment in readings if moment.timestamp() > context.now), None)


def _names_its_day(context: Context, clocks: list[Entity]) -> bool:
    said = (context.parse.text[entity.start : entity.end].lower() for entity in clocks)
    return any(re.search(_NAMES_A_DAY, words) for words in said)


def _loose_readings(context: Context, draft: dict[str, Any], times: list[Entity]) -> list[datetime]:
    """Times that are not read as such: "by six", "715", a bare "eight", "from six to seven"."""
    for entity in times:
        if draft.get("time") and _is_from_to(context, entity):
            # A range ends where its last hour or minute ends.
            grain = (entity.additional_info or {})["to"]["grain"]
            end = datetime.fromisoformat(entity.value["to"]) - timedelta(**{f"{grain}s": 1})
            return [end] if context.says(r"[ap]\.?m\.?$") else [end, end + timedelta(hours=12)]
        said = context.parse.text[entity.start : entity.end].lower()
        if isinstance(entity.value, dict) and said.startswith("by "):
            end = datetime.fromisoformat(entity.value["to"])
            return [end] if said.endswith("m") else [end, end + timedelta(hours=12)]
        if entity.entity == "number" and re.fullmatch(r"(1[0-2]|[1-9])[0-5]\d", said):
            hour, minute = divmod(entity.value, 100)
            parse = replace(context.parse, entities=(replace(entity, value=hour),))
            return [on.replace(minute=minute) for on in bare_hours(context._replace(parse=parse))]
    is_expected = draft.get("time") or context.slots["requested_slot"]
    return bare_hours(context) if is_expected else []
