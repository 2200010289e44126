"""Finds the quantities in a sentence, from left to right, keeping the longest at each place."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from dunnock.language.number_words import SPOKEN
from dunnock.language.quantities import amounts
from dunnock.language.quantities.durations import duration_grammar
from dunnock.language.quantities.emails import find_emails
from dunnock.language.quantities.sentence import Found, Scanner, tidy
from dunnock.language.quantities.units import MONEY, PERCENTAGE, TEMPERATURE
from dunnock.language.tokens import Token
from dunnock.language.words import base_language
from dunnock.records import Entity

if TYPE_CHECKING:
    from dunnock.language.quantities.times import TimeFinder

DIMENSIONS = ("number", "ordinal", "duration", "time", PERCENTAGE, TEMPERATURE, MONEY, "email")
EXTRACTOR = "DucklingEntityExtractor"

_AMOUNTS = frozenset((PERCENTAGE, TEMPERATURE, MONEY))
_GROUPS = {"dozen": 12, "couple": 2}


def supported_dimensions(language: str) -> tuple[str, ...]:
    """The dimensions that are read in a language."""
    language = base_language(language)
    if language == "en":
        return DIMENSIONS
    # Found only the "7:30" of "morgen um 7:30" would give the wrong day, so no time is read.
    missing = ("time",) if language in SPOKEN else ("time", "duration", "ordinal")
    return tuple(name for name in DIMENSIONS if name not in missing)


class QuantityReader:
    """Reads those of `dimensions` that `supported_dimensions` lists. Threads may share one.

    `timezone` is a name such as "Europe/Berlin"; without it, times are in the system's zone.
    """

    def __init__(
        self, language: str, dimensions: Iterable[str], timezone: str | None = None
    ) -> None:
        wanted = self._wanted = frozenset(dimensions) & frozenset(supported_dimensions(language))
        self._english = base_language(language) == "en"
        self._amounts = not wanted.isdisjoint(_AMOUNTS)
        self._durations = duration_grammar(base_language(language))
        self._times: TimeFinder | None = None
        # For speed: a quantity holds a number or a trigger, and begins with a number or an opener.
        self._triggers: set[str] = set()
        self._openers: set[str] = set()
        if self._amounts:
            self._triggers |= amounts.TRIGGERS
            self._openers |= amounts.OPENERS
        if "number" in wanted and self._english:
            self._triggers |= _GROUPS.keys()
            self._openers |= {"a", "half", "dozen"}
        if "email" in wanted:
            self._triggers |= {"@", "dot"}
        if wanted & {"duration", "time"}:
            self._triggers |= self._durations.triggers
            self._openers |= self._durations.openers
        if "time" in wanted:
            from dunnock.language.quantities import times

            self._times = times.TimeFinder(language, timezone, eager="number" not in wanted)
            self._triggers |= times.TRIGGERS

    def read(self, text: str, tokens: list[Token], now: float) -> list[Entity]:
        """The quantities among tokens that `NumberReader` has merged. `now` is a Unix time.

        As in Duckling, one inside another is left out: "in ten minutes" is a time if times are
        read, else a duration, else a number.
        """
        for token in tokens if self._wanted else ():
            if token.key in self._triggers or token.key < ":":  # digits, signs and "#" sort first
                return self._read(Scanner(text, tokens), now)
        if " at " in text and "." in text[:-1] and "email" in self._wanted:  # "jo at example.com"
            return self._read(Scanner(text, tokens), now)
        return []

    def _read(self, sentence: Scanner, now: float) -> list[Entity]:
        emails = find_emails(sentence, self._english) if "email" in self._wanted else {}
        times = self._times.find(sentence, now) if self._times else {}
        found = {start: ("time", time) for start, time in times.items()}
        found |= {start: ("email", (end, {"value": to})) for start, (end, to) in emails.items()}
        entities, end = [], 0
        for start, token in enumerate(sentence.tokens):
            if start < end:
                continue
            may_open = token.key in self._openers or token.key < ":"
            if quantity := found.get(start) or (may_open and self._without_time(sentence, start)):
                dimension, (end, info) = quantity
                last = sentence.tokens[end - 1]
                entities.append(_entity(dimension, token.start, last.end, info))
        return entities

    def _without_time(self, sentence: Scanner, start: int) -> tuple[str, Found] | None:
        wanted = self._wanted
        if "duration" in wanted and (duration := self._durations.read(sentence, start)):
            return "duration", (duration.end, duration.info())
        amount = amounts.read_amount(sentence, start) if self._amounts else None
        if amount and amount[0] in wanted:
            return amount
        if (rank := sentence.rank(start)) is not None:
            info = {"value": rank, "type": "value"}
            return ("ordinal", (start + 1, info)) if "ordinal" in wanted else None
        if "number" in wanted and (number := self._number(sentence, start)):
            return "number", (number[1], {"value": tidy(number[0]), "type": "value"})
        return None

    def _number(self, sentence: Scanner, start: int) -> tuple[float, int] | None:
        keys = sentence.keys
        found = sentence.amount(start)
        if not self._english:
            return found
        if keys[start] == "half":
            found = 0.5, start + 1 + (keys[start + 1] == "a")
        count, end = found or (1, start + (keys[start] == "a"))
        if keys[end] == "dozen" or keys[start : start + 2] == ["a", "couple"]:
            return count * _GROUPS[keys[end]], end + 1
        return None if keys[start] == "half" else found


def _entity(dimension: str, start: int, end: int, info: dict[str, Any]) -> Entity:
    value = info.get("value")
    if value is None:  # an interval
        value = {side: info[side]["value"] if side in info else None for side in ("to", "from")}
    return Entity(dimension, start, end, value, EXTRACTOR, additional_info=info)
