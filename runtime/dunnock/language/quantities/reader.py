"""Finds the quantities in a sentence, from left to right, keeping the longest at each place."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from dunnock.language.number_words import SPOKEN, base_language
from dunnock.language.quantities import amounts
from dunnock.language.quantities.durations import DurationGrammar
from dunnock.language.quantities.emails import find_emails
from dunnock.language.quantities.sentence import Reading, Sentence, tidy
from dunnock.language.quantities.units import MONEY, PERCENTAGE, TEMPERATURE, duration_words
from dunnock.language.tokens import Token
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
    # Reading only the "7:30" of "morgen um 7:30" would give the wrong day, so no time is read.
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
        self._durations: DurationGrammar | None = None
        self._times: TimeFinder | None = None
        # A sentence with neither a number nor a trigger has no quantity, and most are such.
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
        if wanted & {"duration", "time"} and (
            vocabulary := duration_words(base_language(language))
        ):
            self._durations = DurationGrammar(vocabulary)
            self._triggers |= self._durations.triggers
            self._openers |= self._durations.openers
            if "time" in wanted:
                from dunnock.language.quantities import times

                eager = "number" not in wanted
                self._times = times.TimeFinder(language, timezone, self._durations, eager=eager)
                self._triggers |= times.TRIGGERS

    def read(self, text: str, tokens: list[Token], now: float) -> list[Entity]:
        """The quantities among tokens that `NumberReader` has merged. `now` is a Unix time.

        As in Duckling, one inside another is left out: "in ten minutes" is a time if times are
        read, else a duration, else a number.
        """
        triggers = self._triggers
        for token in tokens:
            if token.key in triggers or token.key < ":":  # digits, signs and ordinals sort first
                return self._read(Sentence(text, tokens), now) if self._wanted else []
        if " at " in text and "." in text[:-1] and "email" in self._wanted:  # "jo at example.com"
            return self._read(Sentence(text, tokens), now)
        return []

    def _read(self, sentence: Sentence, now: float) -> list[Entity]:
        emails = find_emails(sentence, self._english) if "email" in self._wanted else {}
        times = self._times.find(sentence, now) if self._times else {}
        openers = self._openers
        entities = []
        end = 0
        for start, token in enumerate(sentence.tokens):
            if start < end:
                continue
            if start in emails:
                end, address = emails[start]
                entities.append(_entity(sentence, start, "email", (end, {"value": address})))
            elif start in times:
                end = times[start][0]
                entities.append(_entity(sentence, start, "time", times[start]))
            elif (token.key in openers or token.key < ":") and (
                found := self._without_time(sentence, start)
            ):
                end = found[1][0]
                entities.append(_entity(sentence, start, *found))
        return entities

    def _without_time(self, sentence: Sentence, start: int) -> tuple[str, Reading] | None:
        wanted = self._wanted
        durations = self._durations if "duration" in wanted else None
        if durations and (duration := durations.read(sentence, start)):
            return "duration", (duration.end, duration.info())
        if (
            self._amounts
            and (amount := amounts.read_amount(sentence, start))
            and amount[0] in wanted
        ):
            return amount
        if (rank := sentence.rank(start)) is not None:
            info = {"value": rank, "type": "value"}
            return ("ordinal", (start + 1, info)) if "ordinal" in wanted else None
        if "number" in wanted and (number := self._number(sentence, start)):
            return "number", (number[1], {"value": tidy(number[0]), "type": "value"})
        return None

    def _number(self, sentence: Sentence, start: int) -> tuple[float, int] | None:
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


def _entity(sentence: Sentence, start: int, dimension: str, reading: Reading) -> Entity:
    end, info = reading
    value: Any = info.get("value")
    if value is None:
        value = {side: info[side]["value"] if side in info else None for side in ("to", "from")}
    first, last = sentence.tokens[start], sentence.tokens[end - 1]
    return Entity(dimension, first.start, last.end, value, EXTRACTOR, additional_info=info)
