"""Hearing and saying times of day and lengths of time."""

import math
from datetime import datetime, timedelta

from dunnock import Context

from .listening import listed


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
    """The readings of an answer such as "eight", soonest first."""
    hours = context.entities("number")
    if len(hours) != 1 or hours[0] not in range(1, 13):
        return []
    day = datetime.fromtimestamp(context.now).replace(hour=0, minute=0, second=0, microsecond=0)
    return [
        (day + timedelta(hours=hours[0] % 12 + later)).astimezone() for later in (0, 12, 24, 36)
    ]


def spoken_moment(context: Context, time: str) -> str:
    moment = datetime.fromisoformat(time)
    days = (moment.date() - datetime.fromtimestamp(context.now).date()).days
    day = {0: "today", 1: "tomorrow"}.get(days, f"on {moment:%A}, {moment:%B} {moment.day}")
    return f"{spoken_time(moment)} {day}"


def spoken_length(seconds: int) -> str:
    parts = {"hour": seconds // 3600, "minute": seconds // 60 % 60, "second": seconds % 60}
    return listed([f"{n} {unit}{'s' * (n > 1)}" for unit, n in parts.items() if n])


def spoken_time(moment: datetime) -> str:
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'AM' if moment.hour < 12 else 'PM'}"
