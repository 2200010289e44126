"""English times of day: "7.30 p.m.", "half past seven", "ten to six", "in the evening"."""

import re
from typing import NamedTuple

from dunnock.language.quantities.sentence import Scanner
from dunnock.language.quantities.units import COUNTED
from dunnock.language.tokens import words

HOUR = 3600
DAY = 24 * HOUR
PARTS_OF_DAY = {
    "morning": (4, 12),
    "lunch": (12, 14),
    "lunchtime": (12, 14),
    "afternoon": (12, 19),
    "evening": (18, 24),
    "night": (18, 24),
}
_NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 24}
_DIRECTIONS = {"past": 1, "after": 1, "to": -1, "till": -1, "til": -1, "before": -1}
_COUNTED_BUT_HOURS = COUNTED - {"hours", "hrs"}
_DOTTED = re.compile(r"(\d\d?)\.(\d\d)")

TRIGGERS = frozenset(_NAMED_HOURS) | frozenset(PARTS_OF_DAY)
OPENERS = frozenset(_NAMED_HOURS) | words("a half quarter")


class TimeOfDay(NamedTuple):
    """A time of day as it was said, and the index after its last token."""

    end: int
    hour: int
    """0 to 24."""
    offset: int
    """Seconds from the hour: negative for "ten to"."""
    grain: str
    either_half: bool
    """Nothing says whether it is before or after noon."""
    certain: bool
    """It can only be a time. "Seven" and "seven thirty" need a word such as "at"."""

    def seconds(self, part: str | None) -> list[int]:
        """What it may mean, in seconds from the day's start. A night runs on into the next day."""
        hours = [self.hour]
        if self.either_half:
            early = self.hour % 12
            if part is None:
                hours = [early, early + 12] if early else [12, 24]
            elif part in ("night", "evening"):
                hours = [early + (24 if early < (5 if part == "night" else 1) else 12)]
            else:
                before_noon = part == "morning" or (part.startswith("lunch") and early == 11)
                hours = [early if before_noon else early + 12]
        elif part == "night" and self.hour < 12:
            hours = [self.hour + 24]
        return [hour * HOUR + self.offset for hour in hours]


def read_clock(sentence: Scanner, start: int, *, in_range: bool = False) -> TimeOfDay | None:
    """The time of day at `start`. In a range, "ten to six" is two times and not one."""
    return _from_the_hour(sentence, start, in_range) or _hour_first(sentence, start)


def _from_the_hour(sentence: Scanner, start: int, in_range: bool) -> TimeOfDay | None:
    keys = sentence.keys
    at = start + (keys[start] == "a")
    minutes = {"quarter": 15, "half": 30}.get(keys[at]) or sentence.whole(start, 1, 59)
    if minutes is None:
        return None
    plain = sentence.numbers[start] is not None
    if keys[at + 1] in ("minute", "minutes", "min", "mins"):
        at, plain = at + 1, False
    direction = _DIRECTIONS.get(keys[at + 1])
    if direction is None:
        if keys[start] != "half":
            return None
        direction, at = 1, at - 1  # "half seven" is half past
    elif plain and keys[at + 1] != "past":
        is_range = in_range or keys[start - 1] in ("from", "between")
        if is_range or minutes not in (5, 10, 15, 20, 25):
            return None
    hour = _hour_first(sentence, at + 2)
    if hour is None or hour.grain != "hour" or (hour.hour > 12 and not hour.certain):
        return None
    certain = hour.certain or not plain or keys[at + 1] == "past"  # not "set light 5 to 10"
    return hour._replace(offset=direction * minutes * 60, grain="minute", certain=certain)


def _hour_first(sentence: Scanner, start: int) -> TimeOfDay | None:
    keys = sentence.keys
    if keys[start] in _NAMED_HOURS:
        return TimeOfDay(start + 1, _NAMED_HOURS[keys[start]], 0, "hour", False, True)
    found = _digits(sentence, start)
    if found is None:
        return None
    end, hour, offset, grain = found
    certain = sentence.gap(start + 1) == ":" and end > start + 1
    either_half = 1 <= hour <= 12 and sentence.written(start)[0] != "0"
    if keys[end] == "oclock" or keys[end : end + 2] == ["o", "clock"]:
        end, certain = end + 1 + (keys[end] == "o"), True
    end += keys[end] == "ish"
    half, after = _half_of_day(sentence, end)
    if half and (hour <= 12 or half == "pm"):
        hour = hour % 12 + (12 if half == "pm" else 0)
        return TimeOfDay(after, hour, offset, grain, False, True)
    if hour == 12 and keys[end] in _NAMED_HOURS:
        hour = _NAMED_HOURS[keys[end]]
        return TimeOfDay(end + 1, hour, offset, grain, False, True)
    if keys[end] in COUNTED and sentence.joined(end):
        if keys[end] in ("hours", "hrs") and grain == "minute" and keys[start - 1] == "at":
            return TimeOfDay(end + 1, hour, offset, grain, False, True)
        if not certain or keys[end].startswith(("min", "hour", "sec")):
            return None
    if hour == 24 and offset:
        return None
    return TimeOfDay(end, hour, offset, grain, either_half, certain)


def _digits(sentence: Scanner, start: int) -> tuple[int, int, int, str] | None:
    """The index after an hour with any minutes and seconds, the hour, the offset and the grain."""
    number = sentence.numbers[start]
    if number is None or sentence.gap(start) in (":", "/"):
        return None
    keys = sentence.keys
    if dotted := _DOTTED.fullmatch(sentence.written(start)):
        hour, minute = int(dotted[1]), int(dotted[2])
        return (start + 1, hour, minute * 60, "minute") if hour <= 24 and minute < 60 else None
    if not isinstance(number, int) or number < 0:
        return None
    if number > 24 or len(keys[start]) > 2:  # "730 pm", "eighteen hundred hours"
        hour, minute = divmod(number, 100)
        marked = keys[start + 1] in ("hours", "hrs") or _half_of_day(sentence, start + 1)[0]
        likely = keys[start - 1] == "at" and minute in (15, 30, 45)
        if len(keys[start]) > 2 and hour < 24 and minute < 60 and (marked or likely):
            return start + 1, hour, minute * 60, "minute"
        return None
    gap, minutes = sentence.gap(start + 1), sentence.whole(start + 1, 0, 59)
    if keys[start + 1] in ("0", "o") and gap == " " and (late := sentence.whole(start + 2, 1, 9)):
        return start + 3, number, late * 60, "minute"  # "seven o five"
    spoken = gap == " " or (gap == "-" and not sentence.written(start).isdecimal())
    if minutes is None or len(keys[start + 1]) != 2 or not (gap == ":" or spoken):
        return None if gap in (":", "/") else (start + 1, number, 0, "hour")
    if spoken and keys[start + 2] in _COUNTED_BUT_HOURS:  # "at seven twenty degrees"
        return start + 1, number, 0, "hour"
    seconds = sentence.whole(start + 2, 0, 59)
    if seconds is not None and sentence.gap(start + 2) == ":":
        return start + 3, number, minutes * 60 + seconds, "second"
    return start + 2, number, minutes * 60, "minute"


def _half_of_day(sentence: Scanner, start: int) -> tuple[str, int]:
    key = sentence.keys[start]
    if key in ("am", "pm") and sentence.joined(start):
        return key, start + 1
    if key in ("a", "p") and sentence.keys[start + 1] == "m":
        return f"{key}m", start + 2
    return "", start
