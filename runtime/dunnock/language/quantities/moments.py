"""Turns a day, a part of it and a time of day into instants, and writes them in Duckling's form."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

from dunnock.language.quantities.clock import DAY, HOUR, PARTS_OF_DAY, TimeOfDay
from dunnock.language.quantities.dates import Days, add, start_of
from dunnock.language.quantities.durations import SECONDS, Duration, whole_units
from dunnock.language.quantities.zone import Zone

_NIGHT_ENDS = 4  # o'clock: until then, "tonight" is the night that began yesterday
# Duckling gives "in two hours" to the minute, "in two days" to the hour, and so on.
_SHIFT_GRAINS = {"hour": "minute", "day": "hour", "week": "day", "month": "day", "year": "month"}


@dataclass(slots=True)
class When:
    """What a phrase says about a time, and the index after its last token."""

    end: int
    days: Days | None = None
    part: str | None = None
    clock: TimeOfDay | None = None
    shift: tuple[Duration, int] | None = None
    """A duration and its direction from now, for "in two days" and "an hour ago"."""


class TimeSpan(NamedTuple):
    """An instant to the precision of its grain, or an interval if it has `until`."""

    instant: float
    grain: str
    until: float | None = None


class Calendar:
    """Resolves phrases against one present moment.

    "Tomorrow at three" is in the afternoon, unless the sentence is about `waking` up.
    """

    def __init__(self, zone: Zone, now: float, *, waking: bool) -> None:
        self._zone, self.now, self._waking = zone, now // 1, waking
        self._wall = zone.wall(self.now)
        self.today = self._wall.date()

    def resolve(self, when: When, not_before: float | None = None) -> list[TimeSpan]:
        """What a phrase may mean, likeliest first: the soonest that has not passed."""
        days, part, clock = when.days, when.part, when.clock
        if not_before is None:
            not_before = self.now
        if clock is not None:
            return self._at_clock(days, part, clock, not_before)
        if part is not None:
            return [self._in_part(days, part)]
        if when.shift is not None:
            return [self.shifted(*when.shift)]
        assert days is not None
        if days.grain == "weekend":
            friday_evening = self._zone.instant(days.first, -6 * HOUR)
            return [TimeSpan(friday_evening, "hour", self._zone.instant(days.first, 2 * DAY))]
        first = days.first
        if days.repeats == "week" and first == self.today:
            first = add(first, 1, "week")
        return [TimeSpan(self._zone.instant(first, 0), days.grain)]

    def _at_clock(
        self, days: Days | None, part: str | None, clock: TimeOfDay, not_before: float
    ) -> list[TimeSpan]:
        # "At seven" still means this hour until a minute past.
        earliest = not_before - (0 if clock.grain == "second" else 59)
        seconds = clock.seconds(part)
        if days is None:
            day = self.day_of(not_before)
            seconds = sorted(second % DAY for second in seconds)
            offsets = [second + DAY * count for count in range(4) for second in seconds]
        else:
            if clock.hour <= 6 and not self._waking:
                seconds.reverse()
            day, offsets = days.first, seconds
            if part == "night" and day == self.today and self._wall.hour < _NIGHT_ENDS:
                offsets = [second - DAY for second in seconds if second >= DAY] + seconds
            elif days.repeats == "week":
                offsets = seconds + [second + 7 * DAY for second in seconds]
        upcoming: list[TimeSpan] = []
        for offset in offsets:
            instant = self._zone.instant(day, offset, earliest)
            if instant >= earliest:
                upcoming.append(TimeSpan(instant, clock.grain))
                if len(upcoming) == 3:
                    break
        passed = (TimeSpan(self._zone.instant(day, second), clock.grain) for second in seconds)
        return upcoming or list(passed)

    def _in_part(self, days: Days | None, part: str) -> TimeSpan:
        begins, ends = PARTS_OF_DAY[part]
        day = self.today if days is None else days.first
        if day == self.today and self._wall.hour >= ends:
            day = add(day, 1 if days is None else 7 * (days.repeats == "week"), "day")
        instant = self._zone.instant
        return TimeSpan(instant(day, begins * HOUR), "hour", instant(day, ends * HOUR))

    def latest(self, when: When) -> TimeSpan:
        """The last time that a phrase was true, as "since monday" means it."""
        if when.days is None and when.clock is not None:
            options = self.resolve(when, self.now - DAY + 60)
            return max((past for past in options if past.instant <= self.now), default=options[0])
        if when.days is not None and when.days.repeats:
            first = when.days.first
            first = add(first, -(first > self.today), when.days.repeats)
            when = replace(when, days=Days(when.end, first))
        return self.resolve(when)[0]

    def between(self, first: When, last: When) -> TimeSpan | None:
        """The interval from one phrase to another, which ends where the last one's grain ends."""
        if first.clock is None or last.clock is None:
            begin = self.resolve(first)[0]
            if (days := last.days) and days.repeats:  # "from friday to monday"
                start = self.day_of(begin.instant)
                options = (add(days.first, count, days.repeats) for count in (-1, 0, 1))
                following = next((day for day in options if day > start), days.first)
                last = replace(last, days=Days(last.end, following))
            end = self.resolve(last)[0]
        else:
            begin, end = self._between_clocks(first, last)
        if end.instant < begin.instant:
            return None
        grain = min(begin.grain, end.grain, key=SECONDS.__getitem__)
        return TimeSpan(begin.instant, grain, self.end_of(end))

    def _between_clocks(self, first: When, last: When) -> tuple[TimeSpan, TimeSpan]:
        assert first.clock is not None and last.clock is not None
        if first.days and last.days:
            begin = self.resolve(first)[0]
            return begin, self.resolve(last, begin.instant)[0]
        begins = first.clock.seconds(first.part)
        ends = last.clock.seconds(last.part)
        # "From nine to five pm" starts at the nine that makes it shorter.
        length, start = min(((end - begin) % DAY or DAY, begin) for begin in begins for end in ends)
        if len(begins) == 1 or len(ends) == 1:
            fixed = first.clock._replace(hour=0, offset=start, either_half=False)
            first = When(first.end, first.days, None, fixed)
        begin = self.resolve(replace(first, days=first.days or last.days))[0]
        wall = self._zone.wall(begin.instant)
        seconds = wall.hour * HOUR + wall.minute * 60 + wall.second + length
        return begin, TimeSpan(self._zone.instant(wall.date(), seconds), last.clock.grain)

    def shifted(self, duration: Duration, direction: int, origin: float | None = None) -> TimeSpan:
        """Hours and less are elapsed time. Days and more keep the time on the wall clock."""
        instant = self.now if origin is None else origin
        grain = "second"
        for part in duration.parts:
            count, grain = whole_units(*part)
            instant = self.step(instant, direction * round(count), grain)
        grain = _SHIFT_GRAINS.get(grain, "second")
        return TimeSpan(self.floor(instant, grain) if origin is None else instant, grain)

    def step(self, instant: float, count: int, grain: str) -> float:
        """An instant moved by whole grains."""
        if SECONDS[grain] < DAY:
            return instant + count * SECONDS[grain]
        wall = self._zone.wall(instant)
        seconds = wall.hour * HOUR + wall.minute * 60 + wall.second
        return self._zone.instant(add(wall.date(), count, grain), seconds)

    def floor(self, instant: float, grain: str) -> float:
        """The start of the grain that holds an instant."""
        if grain == "second":
            return instant
        wall = self._zone.wall(instant)
        if SECONDS[grain] < DAY:
            return instant - wall.second - (wall.minute * 60 if grain == "hour" else 0)
        return self._zone.instant(start_of(wall.date(), grain), 0)

    def end_of(self, moment: TimeSpan) -> float:
        """The first instant after a moment's interval or grain."""
        return self.step(moment.instant, 1, moment.grain) if moment.until is None else moment.until

    def day_of(self, instant: float) -> date:
        """The date on the wall calendar at an instant."""
        return self.today if instant == self.now else self._zone.wall(instant).date()

    def info(self, moments: list[TimeSpan]) -> dict[str, Any]:
        """Duckling's form: the first reading, and all of them under `values`."""
        values = [
            {"value": self._zone.write(instant), "grain": grain, "type": "value"}
            if until is None
            else self._interval(instant, until, grain)
            for instant, grain, until in moments
        ]
        return {"values": values, **values[0]}

    def open_interval(self, since: float | None, until: float | None, grain: str) -> dict[str, Any]:
        """Duckling's form for "after six" and "until friday"."""
        interval = self._interval(since, until, grain)
        return {"values": [interval], **interval}

    def _interval(self, since: float | None, until: float | None, grain: str) -> dict[str, Any]:
        interval: dict[str, Any] = {"type": "interval"}
        for side, instant in (("from", since), ("to", until)):
            if instant is not None:
                interval[side] = {"value": self._zone.write(instant), "grain": grain}
        return interval
