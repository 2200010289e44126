"""English days, weeks, months and years: "next friday", "the third of may", "last month"."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from dunnock.language.numbers import MONTH_NAMES
from dunnock.language.quantities.sentence import Scanner
from dunnock.language.quantities.units import COUNTED
from dunnock.language.tokens import words

_WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAYS = {
    form: number
    for number, name in enumerate(_WEEKDAY_NAMES)
    for form in (name, f"{name}s", name[:3])
} | {"tues": 1, "thur": 3, "thurs": 3}
_MONTHS = {form: number for number, name in enumerate(MONTH_NAMES, 1) for form in (name, name[:3])}
_MONTHS["sept"] = 9
# Also ordinary words or names, so they need "next", "in", a day's number or the like.
_DOUBTFUL = words("mon wed sat sun march april june august") | {name[:3] for name in MONTH_NAMES}
_NEAR_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1}
_NEAR_DAYS |= {f"{name}s": days for name, days in _NEAR_DAYS.items()}  # "tomorrow's"
STEPS = {"this": 0, "current": 0, "next": 1, "following": 1, "coming": 1}
STEPS |= {"last": -1, "past": -1, "previous": -1}
_PERIODS = {name + s: name for name in ("week", "weekend", "month", "year") for s in ("", "s")}
_HOLIDAYS = {
    "christmas": (12, 25),
    "xmas": (12, 25),
    "christmas day": (12, 25),
    "christmas eve": (12, 24),
    "boxing day": (12, 26),
    "new years eve": (12, 31),
    "new years day": (1, 1),
    "valentines day": (2, 14),
    "halloween": (10, 31),
}
_HOLIDAY_OPENERS = frozenset(name.split()[0] for name in _HOLIDAYS)
_BEFORE_A_DAY = words("on for by until till from to before after since and") | frozenset(_WEEKDAYS)
_AFTER_A_DAY = words("at in from to until till and or please for between around is so then")
_AFTER_A_DAY |= {"fall", "falls", ""}
_DOTTED = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})")

TRIGGERS = frozenset((*_WEEKDAYS, *_MONTHS, *_NEAR_DAYS, *_PERIODS, *_HOLIDAY_OPENERS)) - {"new"}
"""Every date without a number holds one of these."""
OPENERS = TRIGGERS | frozenset(STEPS) | words("the day new every")


class Days(NamedTuple):
    """A day or a longer period, and the index after its last token."""

    end: int
    first: date
    grain: str = "day"
    """day, week, month, year, or weekend, whose `first` is the Saturday."""
    repeats: str = ""
    """week, month or year, if the words fit another day as well, as "friday" does."""


def add(day: date, count: int, grain: str) -> date:
    """Move by days, weeks, months or years. A month after 31 January is February's last day."""
    if grain in ("day", "week"):
        return day + timedelta(count * (7 if grain == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if grain == "year" else 1), 12)
    following = date(year + (month == 11), (month + 1) % 12 + 1, 1)
    return date(year, month + 1, min(day.day, (following - timedelta(1)).day))


def start_of(day: date, grain: str) -> date:
    """The first day of the period that holds a day. Weeks start on Monday."""
    if grain == "week":
        return day - timedelta(day.weekday())
    return day if grain == "day" else date(day.year, day.month if grain == "month" else 1, 1)


class DateGrammar:
    """Reads the dates of one sentence. An impossible date, such as 30 February, is a ValueError."""

    def __init__(self, sentence: Scanner, today: date, month_first: bool) -> None:
        self._sentence, self._keys = sentence, sentence.keys
        self._today, self._month_first = today, month_first

    def read(self, start: int) -> Days | None:
        """The day or period that begins at `start`."""
        keys = self._keys
        at = start + (keys[start] == "the")
        key = keys[at]
        if key in _NEAR_DAYS:
            return Days(at + 1, add(self._today, _NEAR_DAYS[key], "day")) if at == start else None
        if key and key < ":":
            return self._in_digits(at) or self._nth_in_month(at) or self._day_first(start, at)
        if key == "day" and keys[at + 1] in ("after", "before") and keys[at + 2] in _NEAR_DAYS:
            days = _NEAR_DAYS[keys[at + 2]] + (1 if keys[at + 1] == "after" else -1)
            return Days(at + 3, add(self._today, days, "day"))
        if key == "last" and (nth := self._nth_in_month(at)):
            return nth
        step = STEPS.get(key)
        if step is not None or key == "every":
            at += 1
            if key == "this" and keys[at] in ("coming", "past"):
                step, at = STEPS[keys[at]], at + 1
        return self._named(start, at, step)

    def _named(self, start: int, at: int, step: int | None) -> Days | None:
        keys = self._keys
        key = keys[at]
        if key in _PERIODS:
            return self._period(at, step)
        if key in _WEEKDAYS:
            introduced = step is not None or keys[at - 1] in ("on", "every")
            return self._weekday(at, step, introduced or key not in _DOUBTFUL)
        if key in _MONTHS:
            return self._month_name_first(at, step)
        if key in _HOLIDAY_OPENERS:
            for end in (at + 3, at + 2, at + 1):
                if holiday := _HOLIDAYS.get(" ".join(keys[at:end])):
                    return self._dated(end, *holiday, step) if keys[start] != "the" else None
        return None

    def _period(self, at: int, step: int | None) -> Days | None:
        keys, name = self._keys, _PERIODS[self._keys[at]]
        end = at + 1
        if keys[end : end + 2] in (["after", "next"], ["before", "last"]):
            step, end = (2 if keys[end] == "after" else -2), end + 2
        if name == "weekend":
            steps = 0 if keys[at - 1] == "coming" else step or 0
            return Days(end, add(start_of(self._today, "week"), 5 + 7 * steps, "day"), name)
        if step is None or keys[end] == "of":
            return None
        return Days(end, add(start_of(self._today, name), step, name), name)

    def _weekday(self, at: int, step: int | None, certain: bool) -> Days | None:
        keys, today = self._keys, self._today
        weekday, end = _WEEKDAYS[keys[at]], at + 1
        rest = end + (keys[end] == "of")
        if keys[rest] not in _WEEKDAYS and (following := self.read(rest)):
            if following.grain == "week":
                return Days(following.end, add(following.first, weekday, "day"))
            if following.grain == "day" and keys[rest] not in _NEAR_DAYS:
                return self._on_weekday(following, weekday)
        if not certain:
            return None
        ahead = (weekday - today.weekday()) % 7
        if keys[end : end + 2] == ["after", "next"]:
            return Days(end + 2, add(today, (ahead or 7) + 7, "day"))
        if step == 1 and keys[at - 1] != "coming":
            return Days(end, add(start_of(today, "week"), 7 + weekday, "day"))
        if step is None:
            return Days(end, add(today, ahead, "day"), repeats="week")
        return Days(end, add(today, {-1: ahead - 7, 0: ahead, 1: ahead or 7}[step], "day"))

    def _on_weekday(self, days: Days, weekday: int) -> Days:
        """A date with no year may be the one just past, if that is the one on the weekday said."""
        if days.repeats and days.first.weekday() != weekday:
            for count in (-1, 1):
                other = add(days.first, count, days.repeats)
                if other.weekday() == weekday and abs((other - self._today).days) < 62:
                    return Days(days.end, other)
        return days

    def _month_name_first(self, at: int, step: int | None) -> Days | None:
        keys, sentence, today = self._keys, self._sentence, self._today
        month = _MONTHS[keys[at]]
        day_at = at + 1 + (keys[at + 1] == "the")
        day = sentence.rank(day_at) or sentence.whole(day_at, 1, 31)
        year, end = self._year(at + 1)
        # "May twenty twenty" is a year, but "may twenty twenty twenty" is a day and a year.
        is_day = year is None or self._year(day_at + 1)[0] is not None
        if day and is_day and day <= 31 and self._counts_nothing(day_at + 1):
            return self._dated(day_at + 1, month, day, step)
        if year is None:
            introduced = keys[at - 1] in ("in", "of", "during", "until", "since", "next", "last")
            if keys[at] in _DOUBTFUL and not introduced:
                return None
            year = today.year + (month < today.month or (step == 1 and month == today.month))
            year -= step == -1
        return Days(end, date(year, month, 1), "month")

    def _counts_nothing(self, after: int) -> bool:
        key = self._keys[after]
        is_hour = key in ("am", "pm", "oclock") or self._sentence.gap(after) == ":"
        return not is_hour and (key not in COUNTED or not self._sentence.joined(after))

    def _day_first(self, start: int, at: int) -> Days | None:
        keys, sentence = self._keys, self._sentence
        rank = sentence.rank(at)
        day = rank or sentence.whole(at, 1, 31)
        if keys[at - 1] in ("in", "year", "since", "during"):
            year, end = self._year(at)
            if year:
                return Days(end, date(year, 1, 1), "year")
        if not day or day > 31:
            return None
        rest = at + 1 + (keys[at + 1] == "of")
        if keys[rest] in _MONTHS and sentence.joined(rest):
            is_verb = keys[rest + 1] in ("be", "have", "not") and keys[rest] == "may"
            has_own_day = rest == at + 1 and sentence.rank(rest + 1) is not None
            is_date = not (is_verb or has_own_day)
            return self._dated(rest + 1, _MONTHS[keys[rest]], day) if is_date else None
        if rank is None:
            return None
        if rest > at + 1 and (month := self.read(rest)) and month.grain == "month":
            return Days(month.end, month.first.replace(day=day))
        # "On the third" is a date; "on the third floor" and "take the third" are not.
        introduced = keys[start - 1] in _BEFORE_A_DAY or (day > 12 and start < at)
        if not introduced or (keys[at + 1] not in _AFTER_A_DAY and sentence.joined(at + 1)):
            return None
        first = start_of(self._today, "month")
        candidates = (add(first, months, "month") + timedelta(day - 1) for months in range(3))
        upcoming = next(other for other in candidates if other.day == day and other >= self._today)
        return Days(at + 1, upcoming, repeats="month")

    def _nth_in_month(self, at: int) -> Days | None:
        """A day such as "the first monday in june" or "the last day of next month"."""
        keys = self._keys
        nth = -1 if keys[at] == "last" else self._sentence.rank(at)
        name = keys[at + 1]
        if not nth or keys[at + 2] not in ("of", "in"):
            return None
        if name not in _WEEKDAYS and name not in ("day", "week", "weekend"):
            return None
        if keys[at + 3 : at + 5] == ["the", "month"]:
            month: Days | None = Days(at + 5, start_of(self._today, "month"), "month")
        else:
            month = self.read(at + 3)
        if month is None or month.grain != "month":
            return None
        weekday = _WEEKDAYS.get(name, 5 if name == "weekend" else 0)
        days = [month.first + timedelta(count) for count in range(31)]
        days = [day for day in days if day.month == month.first.month]
        days = [day for day in days if name == "day" or day.weekday() == weekday]
        if nth > len(days):
            raise ValueError("the month has no such day")
        return Days(month.end, days[nth - (nth > 0)], name if name in _PERIODS else "day")

    def _in_digits(self, at: int) -> Days | None:
        sentence = self._sentence
        end, gap = at + 1, sentence.gap(at + 1)
        if dotted := _DOTTED.fullmatch(self._keys[at]):
            parts = list(dotted.groups())
        elif gap in ("/", "-") and sentence.gap(at) != gap:
            while end < at + 4 and sentence.gap(end) == gap:
                end += 1
            parts = [sentence.written(index) for index in range(at, end)]
        else:
            return None
        if len(parts) > 3 or not all(part.isdecimal() and len(part) <= 4 for part in parts):
            return None
        numbers = list(map(int, parts))
        if len(parts) == 3 and len(parts[0]) == 4:
            return Days(end, date(numbers[0], numbers[1], numbers[2]))
        month, day = numbers[:2] if self._month_first else numbers[1::-1]
        if month > 12:
            month, day = day, month
        if not (1 <= month <= 12 and 1 <= day <= 31):
            return None
        if len(parts) == 2:  # "3/4" is usually a fraction
            is_date = gap == "/" and self._keys[at - 1] in ("on", *_WEEKDAYS)
            return self._dated(end, month, day) if is_date else None
        year = numbers[2]
        if len(parts[2]) == 2:
            year += 2000 if year < 50 else 1900
        return Days(end, date(year, month, day)) if year >= 1000 else None

    def _dated(self, end: int, month: int, day: int, step: int | None = None) -> Days:
        """A day of a month in the year said at `end`, or else the next time that it comes."""
        year, after = self._year(end)
        if year is not None:
            return Days(after, date(year, month, day))
        today = self._today
        year = today.year + ((month, day) < (today.month, today.day)) - (step == -1)
        if (month, day) == (2, 29):
            year += -year % 4
        return Days(end, date(year, month, day), repeats="year" if step is None else "")

    def _year(self, start: int) -> tuple[int | None, int]:
        """A year such as "2031", "twenty thirty one" or "next year", and the index after it."""
        keys, sentence = self._keys, self._sentence
        at = start + (keys[start] == "of")
        if keys[at] in STEPS and keys[at + 1] == "year":
            return self._today.year + STEPS[keys[at]], at + 2
        year, end = sentence.whole(at, 1900, 2100), at + 1
        if keys[at] in ("19", "20") and len(keys[at + 1]) == 2 and sentence.gap(at + 1) in " -":
            rest = sentence.whole(at + 1, 0, 99)
            year, end = None if rest is None else int(keys[at]) * 100 + rest, at + 2
        return (year, end) if year and self._counts_nothing(end) else (None, start)
