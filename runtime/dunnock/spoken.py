"""For actions, in English: the times and lengths that a message names, and words to say them in."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta

from dunnock.dialogue.actions.api import Context


def named_lengths(context: Context) -> list[int]:
    """In seconds. "In ten minutes" is read as a time, and counts too."""
    lengths = []
    for entity in context.parse.entities:
        details = entity.additional_info or {}
        if entity.entity == "duration" and details:
            lengths.append(round(details["normalized"]["value"]))
        elif entity.entity == "time" and details.get("grain") in ("second", "minute"):
            said = context.parse.text[entity.start : entity.end].lower()
            if said.startswith(("in ", "after ")) or said.endswith("from now"):
                left = datetime.fromisoformat(entity.value).timestamp() - context.now
                unit = 1 if "sec" in said else 30 if details["grain"] == "second" else 60
                lengths.append(math.ceil(left / unit) * unit)  # the time was cut to its grain
    return lengths


def named_times(context: Context) -> list[datetime]:
    """The readings of a time of day, likeliest first. A day or a span of time has none."""
    return [
        datetime.fromisoformat(reading["value"])
        for entity in context.parse.entities
        if entity.entity == "time" and entity.additional_info
        for reading in entity.additional_info.get("values", ())
        if reading.get("grain") in ("hour", "minute", "second")
    ]


def bare_hours(context: Context) -> list[datetime]:
    """The readings of an answer such as "eight", today and tomorrow, soonest first."""
    hours = context.entities("number")
    if len(hours) != 1 or hours[0] not in range(1, 13):
        return []
    day = datetime.fromtimestamp(context.now).replace(hour=0, minute=0, second=0, microsecond=0)
    return [
        (day + timedelta(hours=hours[0] % 12 + later)).astimezone() for later in (0, 12, 24, 36)
    ]


def listed(words: Iterable[str], joint: str = "and") -> str:
    """As in "kitchen, office and hall"."""
    *others, last = [*words] or [""]
    return f"{', '.join(others)} {joint} {last}" if others else last


def spoken_length(seconds: int) -> str:
    """As in "1 hour and 30 minutes"."""
    parts = {"hour": seconds // 3600, "minute": seconds // 60 % 60, "second": seconds % 60}
    return listed(f"{n} {unit}{'s' * (n > 1)}" for unit, n in parts.items() if n) or "0 seconds"


def spoken_time(moment: datetime) -> str:
    """As in "7:00 AM"."""
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'AM' if moment.hour < 12 else 'PM'}"


def spoken_moment(context: Context, time: str) -> str:
    """A time in ISO 8601, as in "7:00 AM tomorrow"."""
    moment = datetime.fromisoformat(time)
    days = (moment.date() - datetime.fromtimestamp(context.now).date()).days
    day = {0: "today", 1: "tomorrow"}.get(days, f"on {moment:%A}, {moment:%B} {moment.day}")
    return f"{spoken_time(moment)} {day}"
