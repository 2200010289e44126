"""English times: puts days, times of day and durations together into instants and intervals."""

from dataclasses import replace

from dunnock.language.numbers import ORDINAL_MARK
from dunnock.language.quantities import clock, dates
from dunnock.language.quantities.clock import PARTS_OF_DAY, TimeOfDay, read_clock
from dunnock.language.quantities.dates import STEPS, DateGrammar, Days, add
from dunnock.language.quantities.durations import SECONDS, Duration, duration_grammar, whole_units
from dunnock.language.quantities.moments import Calendar, TimeSpan, When
from dunnock.language.quantities.sentence import DASHES, Found, Scanner
from dunnock.language.quantities.zone import Zone
from dunnock.language.tokens import words

_LINKS = words("at @ on in for of around about during")
_BEFORE_AN_HOUR = words("at @ until till til before after since")
_ABOUT_ALARMS = words("alarm alarms wake reminder remind")
_ABOUT_WAKING = words("alarm alarms wake")
_SETTINGS = words("volume brightness level speed temperature")
_ROUGHLY = words("about around approximately roughly exactly")
_UNTIL = words("to until till til through thru")
_OPEN_ENDED = {"after": "from", "since": "from", "before": "to"}
_OPEN_ENDED |= dict.fromkeys(("until", "till", "til"), "to")
_FROM_NOW = {"ago": -1, "later": 1, "hence": 1}
_TONIGHT = ("tonight", "tonights", "tonite")
_DURATIONS = duration_grammar("en")

TRIGGERS = clock.TRIGGERS | dates.TRIGGERS | {"now", *_TONIGHT}
_OPENERS = TRIGGERS.union(clock.OPENERS, dates.OPENERS, _DURATIONS.openers, _OPEN_ENDED)
_OPENERS |= words("from between by within right") | (_LINKS - {"for", "of"})
# Without a trigger, a duration or a single number needs one of these to be a time.
_DURATION_CUES = words("in within after before from") | frozenset(_FROM_NOW) | frozenset(STEPS)
_NUMBER_CUES = _BEFORE_AN_HOUR | _ABOUT_ALARMS
_NUMBER_CUES |= words("in during am pm m oclock clock half quarter")


class TimeFinder:
    """Finds times. With `eager`, a number said alone is an hour, since nothing else reports it."""

    def __init__(self, language: str, timezone: str | None, *, eager: bool) -> None:
        self._zone, self._eager = Zone(timezone), eager
        self._month_first = language.lower().replace("_", "-") in ("en", "en-us")

    def find(self, sentence: Scanner, now: float) -> dict[int, Found]:
        """Each time in a sentence, by the index of its first token."""
        keys = sentence.keys
        if not _may_have_a_time(sentence):
            return {}
        calendar = Calendar(self._zone, now, waking=not _ABOUT_WAKING.isdisjoint(keys))
        days = DateGrammar(sentence, calendar.today, self._month_first)
        grammar = _TimeGrammar(sentence, calendar, days, self._eager)
        found: dict[int, Found] = {}
        end = 0
        for start, key in enumerate(keys[: sentence.length]):
            if start >= end and (key in _OPENERS or key < ":"):
                try:
                    if reading := grammar.read(start):
                        found[start], end = reading, reading[0]
                except (ValueError, OverflowError, OSError, RecursionError):
                    # No such date, or none that this system can count. A part of it, such as the
                    # "february" of "february 30th", would be a wrong answer.
                    return {}
        return found


def _may_have_a_time(sentence: Scanner) -> bool:
    """A quick test that spares most sentences the grammar."""
    keys = set(sentence.keys)
    if not keys.isdisjoint(TRIGGERS):
        return True
    if not (keys.isdisjoint(_DURATIONS.triggers) or keys.isdisjoint(_DURATION_CUES)):
        return True
    numeric = [key for key in sentence.keys if "" < key < ":"]
    if len(numeric) != 1:
        return bool(numeric)
    is_date = numeric[0][0] == ORDINAL_MARK or numeric[0].count(".") == 2
    return is_date or sentence.length == 1 or not keys.isdisjoint(_NUMBER_CUES)


class _TimeGrammar:
    """Reads the times of one sentence."""

    def __init__(
        self, sentence: Scanner, calendar: Calendar, days: DateGrammar, eager: bool
    ) -> None:
        self._sentence, self._keys = sentence, sentence.keys
        self._calendar, self._dates, self._eager = calendar, days, eager

    def read(self, start: int) -> Found | None:
        """The time that begins at `start`. A date that cannot exist is a ValueError."""
        keys, calendar = self._keys, self._calendar
        key = keys[start]
        if key == "now" or (key == "right" and keys[start + 1] == "now"):
            return start + 1 + (key == "right"), calendar.info([TimeSpan(calendar.now, "second")])
        if key in ("from", "between"):
            first = self._when(start + 1, in_range=True)
            return self._range(first or self._bare_day(start + 1), introduced=True)
        if key in _OPEN_ENDED or key in ("by", "within"):
            return self._bounded(start)
        if (key in STEPS or key == "the") and (recent := self._recent(start + (key == "the"))):
            return recent
        when = self._when(start)
        if when is None:
            return None
        if between := self._range(when, introduced=False) or self._range_within(when):
            return between
        if not self._is_certain(when, start):
            return None
        return when.end, calendar.info(calendar.resolve(when))

    def _when(self, start: int, *, in_range: bool = False) -> When | None:
        """A day, a part of the day and a time of day, each at most once and in any order."""
        keys = self._keys
        when = When(start)
        while keys[when.end]:
            at = when.end + (keys[when.end] in _LINKS)
            at += at > when.end and keys[at] in _ROUGHLY
            if when.end > start and self._sentence.gap(when.end).strip(" ,-") not in ("", "."):
                break
            if not (
                (when.part is None and self._take_part(when, at))
                or (when.days is None and self._take_days(when, at))
                or (when.clock is None and self._take_clock(when, at, in_range))
            ):
                break
            if when.days is None and when.shift is not None:
                break
            if when.days is not None and when.days.grain != "day":
                self._narrow_week(when)
                if when.days.grain != "day":
                    break
        return when if when.end > start else None

    def _narrow_week(self, when: When) -> None:
        """Read the weekday of "next week on friday"."""
        assert when.days is not None
        at = when.end + (self._keys[when.end] == "on")
        if when.days.grain == "week" and (day := self._dates.read(at)) and day.repeats == "week":
            when.days = Days(day.end, add(when.days.first, day.first.weekday(), "day"))
            when.end = day.end

    def _take_part(self, when: When, at: int) -> bool:
        keys, today = self._keys, self._calendar.today
        key = keys[at]
        is_last_night = key == "last" and keys[at + 1] in ("night", "nights")
        if when.days is None and (key in _TONIGHT or is_last_night):
            when.end = at + 1 + is_last_night
            when.days, when.part = Days(when.end, add(today, -is_last_night, "day")), "night"
            return True
        name_at = at + (key in ("this", "the", "every"))
        name = keys[name_at].removesuffix("s")
        if name not in PARTS_OF_DAY or keys[at - 1] == "good":
            return False
        # "The morning news" and "night mode" are not times.
        introduced = key in ("this", "every") or keys[at - 1] in ("in", "at", "during")
        attached = when.days is not None or (
            keys[name_at + 1] == "of" and self._dates.read(name_at + 2)
        )
        if not (introduced or attached) or (name == "lunch" and keys[at - 1] != "at"):
            return False
        when.end, when.part = name_at + 1, name
        if key == "this" and when.days is None:
            when.days = Days(when.end, today)
        return True

    def _take_days(self, when: When, at: int) -> bool:
        if self._take_shift(when, at):
            return True
        days = self._dates.read(at)
        if days is None or (days.grain != "day" and (when.clock or when.part)):
            return False
        when.end, when.days = days.end, days
        return True

    def _take_shift(self, when: When, at: int) -> bool:
        """Read "in ten minutes", "two days ago" or "a week from friday"."""
        keys, calendar = self._keys, self._calendar
        duration = _DURATIONS.read(self._sentence, at)
        if duration is None:
            return False
        end, direction, origin = duration.end, 1, None
        if keys[end] in _FROM_NOW:
            end, direction = end + 1, _FROM_NOW[keys[end]]
        elif keys[end : end + 2] == ["from", "now"]:
            end += 2
        elif keys[at - 1] == "for" and keys[end - 1] == "days" and keys[end + 1] != "today":
            return False  # "for two days from monday" is a length and a start
        elif keys[end] in ("after", "before") and (base := read_clock(self._sentence, end + 1)):
            seconds = round(duration.info()["normalized"]["value"])
            if when.clock or seconds >= clock.DAY:
                return False
            offset = base.offset + (seconds if keys[end] == "after" else -seconds)
            when.end = base.end
            when.clock = base._replace(offset=offset, grain="minute", certain=True)
            return True
        elif keys[end] in ("from", "after", "before") and (origin := self._dates.read(end + 1)):
            end, direction = origin.end, -1 if keys[end] == "before" else 1
        elif keys[at - 1 - (keys[at - 1] in _ROUGHLY)] == "in":
            end += keys[end] == "time"
        else:
            return False
        days = origin.first if origin else calendar.today
        parts = [whole_units(*part) for part in duration.parts]
        if SECONDS[parts[-1][1]] >= SECONDS["day"]:
            for count, grain in parts:
                days = add(days, direction * int(count), grain)
            when.days = Days(end, days)
        elif origin or when.clock or when.part:
            return False
        when.end, when.shift = end, None if origin else (duration, direction)
        return True

    def _take_clock(self, when: When, at: int, in_range: bool) -> bool:
        found = read_clock(self._sentence, at, in_range=in_range)
        if found is None:
            return False
        if (when.days or when.part) and not found.certain:  # not "tomorrow for two"
            after = self._keys[found.end + (self._keys[found.end] in ("in", "at"))]
            is_placed = after in ("the", "this", "night")
            is_placed |= self._keys[at - 1] in ("around", "about")
            if not (self._is_introduced(found, at) or is_placed or found.grain != "hour"):
                return False
        when.end, when.clock = found.end, found
        return True

    def _is_introduced(self, found: TimeOfDay, at: int) -> bool:
        """Whether the words before a bare "seven" or "seven thirty" make it a time."""
        keys = self._keys
        before = keys[at - 1 - (keys[at - 1] in _ROUGHLY)]
        if found.grain == "hour" and not 1 <= found.hour <= 12:
            return False  # "keep it at 20"
        if keys[at - 2] in _SETTINGS:
            return False  # "set the alarm volume to 7"
        if before in _BEFORE_AN_HOUR:
            return True
        if before not in ("for", "to", "by") and keys[at - 1] not in _ROUGHLY:
            return False
        two_numbers = found.end > at + 1
        return two_numbers or not _ABOUT_ALARMS.isdisjoint(keys[max(0, at - 8) : at])

    def _is_certain(self, when: When, start: int) -> bool:
        found, keys = when.clock, self._keys
        if found is None or found.certain:
            return True
        at = start + (keys[start] in _LINKS)
        at += keys[at] in _ROUGHLY
        if self._sentence.numbers[at] is None or self._is_introduced(found, at):
            return True  # a day came first, and `_take_clock` has judged the hour
        two_numbers = found.end > at + 1
        if when.days or when.part:  # "eight tonight", but not "a table for two tonight"
            opens = keys[at - 1] in ("", "is", "its", "say", "it")
            has_half = bool(when.part) and keys[found.end] in ("in", "at")  # "8 in the morning"
            return found.grain != "hour" or (found.hour <= 12 and (opens or has_half))
        is_all_that_was_said = start == 0 and found.end == self._sentence.length
        return is_all_that_was_said and (two_numbers or self._eager)

    def _bare_day(self, at: int) -> When | None:
        """The start of "from 13 to 15 july", as an hour: `_range` then gives it its month."""
        day = self._sentence.whole(at, 1, 31)
        return When(at + 1, clock=TimeOfDay(at + 1, day, 0, "hour", True, False)) if day else None

    def _range_within(self, when: When) -> Found | None:
        """Read "friday from two to four" and "tomorrow after six"."""
        key = self._keys[when.end]
        if when.days is None or when.days.grain != "day" or when.clock is not None:
            return None
        if key in _OPEN_ENDED:
            return self._bounded(when.end, when)
        if key in ("from", "between") and (first := self._when(when.end + 1, in_range=True)):
            first = replace(first, days=first.days or when.days, part=first.part or when.part)
            return self._range(first, introduced=True)
        return None

    def _range(self, first: When | None, *, introduced: bool) -> Found | None:
        if first is None:
            return None
        keys, sentence = self._keys, self._sentence
        at = first.end
        if keys[at] in _UNTIL or (introduced and keys[at] == "and"):
            # Without "from", "move 3 pm to 5 pm" and "friday to monday" may be two times.
            opens = not first.clock.certain if first.clock else sentence.numbers[at + 1] is not None
            if keys[at] == "to" and not (introduced or opens):
                return None
            at += 1
        elif sentence.gap(at).strip() not in DASHES:
            return None
        last = self._when(at)
        day = sentence.rank(at) or sentence.whole(at, 1, 31)
        if first.days and not first.clock and day and not (last and last.days):  # "july 13 to 15"
            if first.days.repeats != "year" or (last and last.clock and last.clock.certain):
                return None
            last = When(at + 1, Days(at + 1, first.days.first.replace(day=day)))
        if last is None:
            return None
        if first.clock and not first.clock.certain and last.days and not last.clock:
            if last.days.repeats != "year" or first.clock.grain != "hour":
                return None
            opening_day = last.days.first.replace(day=first.clock.hour)  # "13 to 15 july"
            first = When(first.end, last.days._replace(first=opening_day))
        if (first.clock is None) != (last.clock is None):
            return None
        if first.clock and last.clock:
            placed = first.days or last.days or last.part or (introduced and self._eager)
            has_minutes = first.clock.grain != "hour" and introduced
            if not (first.clock.certain or last.clock.certain or placed or has_minutes):
                return None
        moment = self._calendar.between(first, last)
        return (last.end, self._calendar.info([moment])) if moment else None

    def _bounded(self, start: int, within: When | None = None) -> Found | None:
        """Read "after six", "until friday", "by noon" or "within an hour"."""
        calendar, key = self._calendar, self._keys[start]
        if key in ("within", "after") and (duration := _DURATIONS.read(self._sentence, start + 1)):
            later = calendar.shifted(duration, 1)
            if key == "after":
                return duration.end, calendar.open_interval(later.instant, None, later.grain)
            return duration.end, calendar.info([TimeSpan(calendar.now, "second", later.instant)])
        when = self._when(start + 1)
        if when is None or key == "within" or not self._is_certain(when, start + 1):
            return None
        if within is not None:
            if when.clock is None or when.days is not None:
                return None
            when = replace(when, days=within.days, part=when.part or within.part)
        moment = calendar.latest(when) if key == "since" else calendar.resolve(when)[0]
        if key == "by":
            until = moment.until or moment.instant
            return when.end, calendar.info([TimeSpan(calendar.now, "second", until)])
        if _OPEN_ENDED[key] == "to":
            return when.end, calendar.open_interval(None, moment.instant, moment.grain)
        since = moment.until if key == "after" and moment.until else moment.instant
        return when.end, calendar.open_interval(since, None, moment.grain)

    def _recent(self, start: int) -> Found | None:
        """Read "the last two days", "the next three hours" or "the past hour"."""
        keys, calendar = self._keys, self._calendar
        step = STEPS.get(keys[start])
        if step == 0 and keys[start + 1] == "hour":
            return start + 2, calendar.info(
                [TimeSpan(calendar.floor(calendar.now, "hour"), "hour")]
            )
        if not step:
            return None
        duration = _DURATIONS.read(self._sentence, start + 1)
        if keys[start + 1] == "hour":
            duration = Duration(start + 2, ((1, "hour"),))
        if duration is None:
            return None
        info = duration.info()
        count, grain = round(info["value"]), info["unit"]
        if SECONDS[grain] < SECONDS["day"]:
            since, until = sorted((calendar.now, calendar.step(calendar.now, step * count, grain)))
            return duration.end, calendar.info([TimeSpan(since, "second", until)])
        since = calendar.step(calendar.floor(calendar.now, grain), 1 if step > 0 else -count, grain)
        until = calendar.step(since, count, grain)
        return duration.end, calendar.info([TimeSpan(since, grain, until)])
