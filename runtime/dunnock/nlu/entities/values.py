"""The values that a project knows, and how it writes them."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from dunnock.language.digit_rows import digit_count, is_spelt_out, number_runs, spelt_code
from dunnock.language.grammar import NUMBER, masked
from dunnock.language.numbers import is_number
from dunnock.language.tokens import Token, phrase_key
from dunnock.nlu.entities.catalogs import Catalogs
from dunnock.nlu.models.features import Patterns
from dunnock.nlu.stance.usage import Usages

_MANY_VALUES = 20
_CODE = re.compile(r"[^\W\d]{0,3}\d+[^\W\d]?")


class ValueSpan(NamedTuple):
    """`tokens[start:stop]` are a value of an entity."""

    start: int
    stop: int
    entity: str
    group: str | None = None

    @property
    def span(self) -> range:
        """The indices of its tokens."""
        return range(self.start, self.stop)


class KnownValues:
    """The values of the examples, lookup tables, synonyms and catalogs."""

    def __init__(self, usages: Usages, catalogs: Catalogs) -> None:
        self.usages, self.catalogs = usages, catalogs
        self._model, self._grammar = usages.model, usages.grammar

    def find(self, tokens: list[Token]) -> list[ValueSpan]:
        """The words that spell a value. One number is like another: "lamp 2" teaches "lamp 3"."""
        return self.taught(masked(tokens)) + self.listed(tokens)

    def listed(self, tokens: list[Token]) -> list[ValueSpan]:
        """The exact spellings of the catalogs' values."""
        return [ValueSpan(m.start, m.end, m.entity) for m in self.catalogs.find(tokens)]

    def canonical(self, entity: str, key: str) -> str | None:
        """The value that a phrase key stands for. Another entity's synonym does not count."""
        habits, meant = self._model.habits.get(entity), self._model.synonyms.get(key)
        if meant and entity in self._owners.get(meant, (entity,)):
            return meant
        if habits is None:
            return None
        forms = [key] if key in habits.values or self.is_open(entity) else _forms(key)
        return next(filter(None, map(habits.values.get, forms)), None)

    def written(self, entity: str, text: str, start: int, end: int, tokens: list[Token]) -> str:
        """A new value, with digits where the examples have them: 418 for "four eighteen"."""
        keys, habits = [token.key for token in tokens], self._model.habits.get(entity)
        said = text[start:end]
        if entity in self.codes and len(keys) > 1 and " " in said and (code := spelt_code(keys)):
            return code
        whole = ValueSpan(0, len(keys), entity)
        if habits and (habits.is_numeric or whole in self.taught(masked(tokens))):
            for token in reversed(tokens):
                first, last = token.start - start, token.end - start
                if token.key == str(token.number) and not said[first:last].isdecimal():
                    said = said[:first] + token.key + said[last:]
        return said

    def is_known(self, entity: str, words: list[Token]) -> bool:
        """Whether words are a number, or a value from the project or a catalog."""
        habits = self._model.habits.get(entity)
        return (
            habits is None
            or self.canonical(entity, phrase_key(words)) is not None
            or (habits.is_numeric and any(word.number is not None for word in words))
            or self.catalogs.resolve(entity, words) is not None
        )

    def is_open(self, entity: str) -> bool:
        """Whether the examples have so many values that any other may be one too."""
        return len(self.spellings(entity)) >= _MANY_VALUES

    def spellings(self, entity: str) -> Collection[str]:
        """The phrase keys of the values in the examples and the lookup table."""
        return habits.values if (habits := self._model.habits.get(entity)) else ()

    def introduced_by(self, key: str) -> list[str]:
        """The entities whose numbers follow a noun in the examples: `room` for "room 12"."""
        if not key or key in self._grammar.small_words or key in self._grammar.verbs:
            return []
        return [entity for entity in self.codes if f" {key} <{entity}>" in self.usages.text]

    def code_runs(self, text: str, tokens: list[Token]) -> Iterator[range]:
        """As `number_runs`, but "4, 8, 2, 1" is one if the examples have codes that long."""
        for run in number_runs(text, tokens, " -,"):
            words = tokens[run.start : run.stop]
            if is_spelt_out(words) and self.as_long_as(words):
                yield run
            else:
                parts = number_runs(text, words)
                yield from (range(run.start + part.start, run.start + part.stop) for part in parts)

    def as_long_as(self, words: list[Token]) -> list[str]:
        """The `codes` that have a value with as many digits as a run of numbers."""
        digits = digit_count(words)
        return [entity for entity in self.codes if digits in map(len, self.spellings(entity))]

    def taught(self, keys: list[str]) -> list[ValueSpan]:
        """The values of the project itself, among keys that are `masked`."""
        return [ValueSpan(at.start, at.stop, name) for name, at in self._patterns.lookups(keys)]

    @cached_property
    def _patterns(self) -> Patterns:
        habits = self._model.habits
        values = {entity: list(own.values) for entity, own in habits.items()}
        for said, meant in self._model.synonyms.items():
            for entity in self._owners.get(meant, ()):
                values[entity].append(said)
        for entity, keys in values.items():
            if not self.is_open(entity):
                keys = [form for key in keys for form in _forms(key)]
            shapes = dict.fromkeys(key if key.isalpha() else _shape(key) for key in keys)
            values[entity] = [key for key in shapes if key != NUMBER or habits[entity].is_numeric]
        return Patterns(values, {})

    @cached_property
    def _owners(self) -> dict[str, list[str]]:
        """The entities that have each synonym's canonical value."""
        meant = set(self._model.synonyms.values())
        owners: dict[str, list[str]] = {}
        for entity, habits in self._model.habits.items():
            for value in meant.intersection(habits.values.values()):
                owners.setdefault(value, []).append(entity)
        return owners

    @cached_property
    def inner_words(self) -> dict[str, set[str]]:
        """For each entity, the words inside its values: "and" is one for titles of songs."""
        return {
            entity: {word for value in habits.values for word in value.split()[1:-1]}
            for entity, habits in self._model.habits.items()
        }

    @cached_property
    def named_codes(self) -> set[str]:
        """The `codes` that some noun introduces."""
        nouns = {word for word, after in pairwise(self.usages.text.split()) if after[0] == "<"}
        return {entity for noun in nouns if noun[0] != "<" for entity in self.introduced_by(noun)}

    @cached_property
    def codes(self) -> list[str]:
        """The entities whose values are all like 418 or AB1234."""
        return [
            entity
            for entity, habits in self._model.habits.items()
            if habits.is_numeric
            and all(key.isdecimal() or _CODE.fullmatch(v) for key, v in habits.values.items())
        ]


def tiled(span: range, stops: dict[int, int]) -> list[range]:
    """The values that a span consists of, given where each one stops. Empty if it holds more."""
    tiles, start = [], span.start
    while start in stops and stops[start] <= span.stop:
        tiles.append(range(start, stops[start]))
        start = stops[start]
    return tiles if start == span.stop else []


def _forms(key: str) -> list[str]:
    """A phrase key, and the same in the singular or the plural."""
    if len(key) < 4 or not key[-2:].isalpha():
        return [key]
    return [key, key[:-1], key.removesuffix("es")] if key[-1] == "s" else [key, key + "s"]


def _shape(key: str) -> str:
    return " ".join([NUMBER if is_number(word) else word for word in key.split()])
