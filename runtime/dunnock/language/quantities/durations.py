"""Lengths of time: "ninety seconds", "an hour and a half", "three quarters of an hour"."""

from functools import cache
from typing import Any, NamedTuple

from dunnock.language.quantities.sentence import Number, Scanner, tidy
from dunnock.language.tokens import words
from dunnock.language.words import WordSets

SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86_400,
    "week": 7 * 86_400,
    "month": 30 * 86_400,
    "year": 365 * 86_400,
}
_FINER = {
    "minute": (60, "second"),
    "hour": (60, "minute"),
    "day": (24, "hour"),
    "week": (7, "day"),
    "month": (30, "day"),
    "year": (12, "month"),
}
# Words that are a whole duration, or its amount, in any of the languages.
_WHOLE_DURATIONS = {
    **dict.fromkeys(("fortnight", "fortnights"), (14, "day")),
    **dict.fromkeys(("viertelstunde", "kwartier", "kvarter"), (15, "minute")),
    "dreiviertelstunde": (45, "minute"),
}
_AMOUNT_WORDS = {"couple": 2, "few": 3, "1⁄2": 0.5, "1⁄4": 0.25, "3⁄4": 0.75}
_AMOUNT_WORDS |= dict.fromkeys(words("anderthalb eineinhalb anderhalf anderhalve halvanden"), 1.5)
_LETTERS = {"m": "minute", "s": "second"}  # only after a larger unit: "1h 30m", but not "the 80s"
_EXTRA = words("more extra further")
_RATES = words("once twice times")
_AFTER_A_SECOND = words("please ago from later and or longer more") | {""}
_AFTER_BARE_MINUTES = words("timer please from ago later") | {""}


class Duration(NamedTuple):
    """Amounts by grain, largest grain first, and the index after the last token."""

    end: int
    parts: tuple[tuple[Number, str], ...]

    def info(self) -> dict[str, Any]:
        """Duckling's form, in the smallest unit that was said or that makes the value whole."""
        grain = self.parts[-1][1]
        if grain == "month":
            value = tidy(sum(n * (12 if unit == "year" else 1) for n, unit in self.parts))
        else:
            value = tidy(sum(n * SECONDS[unit] for n, unit in self.parts) / SECONDS[grain])
        value, grain = whole_units(value, grain)
        amount = {"value": value, grain: value, "type": "value", "unit": grain}
        return amount | {"normalized": {"value": value * SECONDS[grain], "unit": "second"}}


def whole_units(value: Number, grain: str) -> tuple[Number, str]:
    """1.5 hours as 90 minutes."""
    while not isinstance(value, int) and grain in _FINER:
        factor, grain = _FINER[grain]
        value = tidy(value * factor)
    return value, grain


class DurationGrammar:
    """Reads one language's durations."""

    def __init__(self, language: str) -> None:
        self._words = lists = WordSets(language, "durations")
        self.grains = {word: grain for grain in SECONDS for word in getattr(lists, grain)}
        self.triggers = frozenset((*self.grains, *_WHOLE_DURATIONS))
        """Every duration holds one of these."""
        self.openers = lists.one.union(lists.half, lists.quarter, _AMOUNT_WORDS, _WHOLE_DURATIONS)
        """Every duration begins with a number or one of these."""

    def read(self, sentence: Scanner, start: int) -> Duration | None:
        """The duration that begins at `start`."""
        keys = sentence.keys
        if self.triggers.isdisjoint(keys[start : start + 6]):
            return None
        first = self._part(sentence, start, self.grains)
        if first is None:
            return None
        value, grain, end = first
        before = keys[start - 1]
        is_rate = before in _RATES and keys[start] in ("a", "an")
        if is_rate or (grain == "hour" and before in self._words.oclock):
            return None
        parts = [(value, grain)]
        while keys[end]:
            at = end + (keys[end] in self._words.plus)
            part = self._part(sentence, at, self.grains) or self._part(sentence, at, _LETTERS)
            if part is None or SECONDS[part[1]] >= SECONDS[grain]:
                break
            value, grain, end = part
            parts.append((value, grain))
        rest = sentence.whole(end, 1, 59)
        if rest and grain in ("hour", "minute") and sentence.joined(end):  # "two minutes thirty"
            closed = not sentence.gap(end) or keys[end + 1] in _AFTER_BARE_MINUTES
            if closed and len(keys[end]) == 2:
                parts.append((rest, _FINER[grain][1]))
                end += 1
        return Duration(end, tuple(parts))

    def _part(
        self, sentence: Scanner, start: int, grains: dict[str, str]
    ) -> tuple[Number, str, int] | None:
        """One amount with its unit, and the index after them."""
        keys = sentence.keys
        value, end = self._amount(sentence, start)
        end += keys[end] in _EXTRA
        if keys[end] in _WHOLE_DURATIONS:
            size, whole_grain = _WHOLE_DURATIONS[keys[end]]
            return tidy((value or 1) * size), whole_grain, end + 1
        grain = grains.get(keys[end])
        if grain is None or value is None or value < 0 or not sentence.joined(end):
            return None
        if keys[end - 1 : end + 1] == ["a", "second"] and keys[end + 1] not in _AFTER_A_SECOND:
            return None  # "a second alarm"
        extra, after = self._and_a_fraction(sentence, end + 1)
        if keys[after] in grains or keys[after + 1] in grains:  # "a day and half an hour"
            extra, after = 0, end + 1
        return tidy(value + extra), grain, after

    def _amount(self, sentence: Scanner, start: int) -> tuple[Number | None, int]:
        keys, vocabulary = sentence.keys, self._words
        value: Number | None = None
        end = start
        if found := sentence.amount(start):
            value, end = found
            extra, end = self._and_a_fraction(sentence, end)
            value += extra
        elif keys[start] in vocabulary.one:
            value, end = 1, start + 1
        key = keys[end]
        if key in vocabulary.half or key in vocabulary.quarter:
            value = (value or 1) * (0.5 if key in vocabulary.half else 0.25)
        elif key in _AMOUNT_WORDS:
            counted = sentence.numbers[start] or 0  # the 1 of "1½"
            value = _AMOUNT_WORDS[key] + (counted if _AMOUNT_WORDS[key] < 1 else 0)
        elif value is not None and value < 1:  # "1/2 an hour"
            end -= 1
        else:
            return value, end
        end += 1 + (keys[end + 1] in vocabulary.of)
        return value, end + (keys[end] in vocabulary.one)

    def _and_a_fraction(self, sentence: Scanner, start: int) -> tuple[float, int]:
        keys, vocabulary = sentence.keys, self._words
        if keys[start] in vocabulary.plus:
            quarters = 3 if keys[start + 1] == "3" else 1
            at = start + 1 + (quarters == 3 or keys[start + 1] in vocabulary.one)
            if keys[at] in vocabulary.half:
                return 0.5, at + 1
            if keys[at] in vocabulary.quarter:
                return quarters / 4, at + 1
        return 0, start


@cache
def duration_grammar(language: str) -> DurationGrammar:
    """The grammar of a language, such as `en`."""
    return DurationGrammar(language)
