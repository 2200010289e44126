"""Opening hours: as staff write them, and as the robot says them."""

import re
from datetime import datetime
from itertools import groupby

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY = 24 * 60
_EXAMPLE = "Write hours like 'Mon-Sat 9:00-20:00; Sun 11am-5pm'."
_TIME = r"\d\d?(?:[:.]\d\d)? ?(?:[ap]m)?"
_PERIOD = re.compile(rf"([a-z ,&-]*?)[ :]*(?:(closed)|({_TIME}) ?- ?({_TIME}))[ ,;|.]*")
_WORDINGS = {
    r"24 ?[/x] ?7|24 ?(hours?|hrs?|h)( a day)?|all day|always( open)?": "0:00-24:00",
    r"week ?days?": "mon-fri",
    r"week ?ends?": "sat-sun",
    r"every ?day|7 days( a week)?": "daily",
    r"(12 ?)?(noon|midday)": "12pm",
    r"(12 ?)?midnight": "12am",
}

Period = tuple[int, int]
"""Opening and closing, in minutes after midnight. Closing may be on the next day."""
Week = tuple[tuple[Period, ...], ...]
"""The periods of each day, from Monday. A day with none is closed."""


def read_week(cell: str) -> Week:
    """Raises ValueError for anything that could be read in two ways."""
    text = re.sub(r"[–—−]| to ", "-", " ".join(cell.lower().split()))
    text = re.sub(r"([ap])\.m\b\.?", r"\1m", re.sub(r"\b(open|from) ", "", text))
    for pattern, meaning in _WORDINGS.items():
        text = re.sub(rf"\b(?:{pattern})(?!\w)", meaning, text)
    week: list[list[Period]] = [[] for _ in DAYS]
    days, position = list(range(7)), 0
    while position < len(text):
        if len(text) > 500 or not (match := _PERIOD.match(text, position)):
            raise ValueError(f"cannot read the hours {cell!r:.60}. {_EXAMPLE}")
        named, closed, opens, closes = match.groups()
        if named.strip():
            days = _days(named)
        for day in days:
            # Naming a day again replaces its hours: "Daily 9:00-20:00; Sun closed".
            earlier = [] if named.strip() else week[day]
            week[day] = [] if closed else [*earlier, _period(opens, closes)]
            if earlier and not closed and week[day][-1][0] < earlier[-1][1]:
                raise ValueError(
                    f"'{opens}-{closes}' starts before the hours ahead of it end. Add am or pm."
                )
        position = match.end()
    return tuple(map(tuple, week))


def _days(text: str) -> list[int]:
    if text.strip() == "daily":
        return list(range(7))
    days = []
    for part in re.split(r",|&| and ", text):
        first, last = _day(part.split("-", 1)[0]), _day(part.split("-", 1)[-1])
        days += [(first + offset) % 7 for offset in range((last - first) % 7 + 1)]
    return days


def _day(word: str) -> int:
    word = word.strip()
    for index, name in enumerate(DAYS):
        if len(word) > 1 and f"{name.lower()}s".startswith(word):
            return index
    raise ValueError(f"{word!r:.30} is not a day. {_EXAMPLE}")


def _period(opens: str, closes: str) -> Period:
    start, end = _minutes(opens), _minutes(closes)
    if re.fullmatch(r"[1-5][:.]\d\d ?", opens):
        raise ValueError(f"'{opens}-{closes}' may be by day or by night. Add am or pm.")
    if end > start:
        return start, end
    if start < _DAY and ("am" in closes or re.match("0[0-3]?[:.]", closes)):
        return start, end + _DAY
    raise ValueError(f"'{opens}-{closes}' closes before it opens. Add am or pm.")


def _minutes(time: str) -> int:
    hour, minute = [*map(int, re.findall(r"\d+", time)), 0][:2]
    if time.endswith("m") and 1 <= hour <= 12 and minute < 60:
        return (hour % 12 + 12 * time.endswith("pm")) * 60 + minute
    if re.fullmatch(r"\d+[:.]\d\d ?", time) and minute < 60 and hour * 60 + minute <= _DAY:
        return hour * 60 + minute
    raise ValueError(f"'{time.strip()}' is not a clear time. {_EXAMPLE}")


def is_open(week: Week, now: datetime) -> bool:
    day, minute = now.weekday(), now.hour * 60 + now.minute
    since_yesterday = any(minute + _DAY < end for _, end in week[day - 1])
    return since_yesterday or any(start <= minute < end for start, end in week[day])


def say_time(minutes: int) -> str:
    hour, minute = divmod(minutes % _DAY, 60)
    clock = f"{hour % 12 or 12}:{minute:02}".removesuffix(":00")
    return f"{clock} {'AM' if hour < 12 else 'PM'}" if hour or minute else "midnight"


def say_day(periods: tuple[Period, ...]) -> str:
    """As in "open from 9 AM to 8 PM"."""
    if periods == ((0, _DAY),):
        return "open all day"
    spans = " and ".join(f"from {say_time(start)} to {say_time(end)}" for start, end in periods)
    return f"open {spans}" if periods else "closed"


def say_week(week: Week) -> str:
    """As in "open from 9 AM to 8 PM Monday to Saturday, and closed on Sunday"."""
    parts = []
    for periods, run in groupby(range(7), key=week.__getitem__):
        first, *others = (DAYS[day] for day in run)
        days = f"{first} to {others[-1]}" if others else f"on {first}"
        parts.append(f"{say_day(periods)} {days}")
    return ", and ".join(parts)
