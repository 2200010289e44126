"""The values that a project knows, and how it writes them."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from dunnock.language.grammar import NUMBER, masked
from dunnock.language.numbers import is_number
from dunnock.language.tokens import Token, phrase_key
from dunnock.nlu.entities.catalogs import Catalogs
from dunnock.nlu.model import NluModel
from dunnock.nlu.models.features import Patterns
from dunnock.nlu.stance.usage import Usages

_MANY_VALUES = 20
_CODE = re.compile(r"[^\W\d]{0,3}\d+[^\W\d]?")
_SPOKEN_DIGITS = {"oh": "0", "o": "0", "double": "", "triple": ""}


class Target(NamedTuple):
    """`tokens[start:stop]` are a value of an entity."""

    start: int
    stop: int
    entity: str
    group: str | None = None


class KnownValues:
    """The values of the examples, lookup tables, synonyms and catalogs."""

    def __init__(self, model: NluModel, catalogs: Catalogs, usages: Usages) -> None:
        self._model, self._catalogs, self._usages = model, catalogs, usages
        self._grammar = usages.grammar

    def find(self, tokens: list[Token]) -> list[Target]:
        """The words that spell a value. One number is like another: "lamp 2" teaches "lamp 3"."""
        listed = [Target(m.start, m.end, m.entity) for m in self._catalogs.find(tokens)]
        return self.taught(masked(tokens)) + listed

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
        is_spelt = all(k.isdecimal() or k in _SPOKEN_DIGITS or len(k) == 1 for k in keys)
        if entity in self.codes and is_spelt and len(keys) > 1 and " " in said:
            times = [{"double": 2, "triple": 3}.get(key, 1) for key in ["", *keys]]
            return "".join(_SPOKEN_DIGITS.get(k, k.upper()) * n for k, n in zip(keys, times))  # noqa: B905
        whole = Target(0, len(keys), entity)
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
            or self._catalogs.resolve(entity, words) is not None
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
        return [entity for entity in self.codes if f" {key} <{entity}>" in self._usages.text]

    def code_runs(self, text: str, tokens: list[Token]) -> Iterator[range]:
        """As `number_runs`, but "4, 8, 2, 1" is one if the examples have codes that long."""
        for run in number_runs(text, tokens, " -,"):
            words = tokens[run.start : run.stop]
            if is_spelt_out(words) and self.as_long_as(tokens, run):
                yield run
            else:
                parts = number_runs(text, words)
                yield from (range(run.start + part.start, run.start + part.stop) for part in parts)

    def as_long_as(self, tokens: list[Token], run: range) -> list[str]:
        """The `codes` that have a value with as many digits as a run of numbers."""
        digits = sum(len(_SPOKEN_DIGITS.get(tokens[i].key, tokens[i].key)) or 1 for i in run)
        return [entity for entity in self.codes if digits in map(len, self.spellings(entity))]

    def taught(self, keys: list[str]) -> list[Target]:
        """The values of the project itself, among keys that are `masked`."""
        return [Target(at.start, at.stop, name) for name, at in self._patterns.lookups(keys)]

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
    def named_codes(self) -> set[str]:
        """The `codes` that some noun introduces."""
        nouns = {word for word, after in pairwise(self._usages.text.split()) if after[0] == "<"}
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


def number_runs(text: str, tokens: list[Token], joiners: str = " -") -> Iterator[range]:
    """Each number, or row of digits such as "four oh two". Only `joiners` may part them."""

    def is_digits(index: int) -> bool:
        return tokens[index].number is not None or tokens[index].key in _SPOKEN_DIGITS

    for is_run, group in groupby(range(len(tokens)), is_digits):
        row = list(group)
        gaps = [i for i in row[1:] if text[tokens[i - 1].end : tokens[i].start].strip(joiners)]
        for start, stop in pairwise([row[0], *gaps, row[-1] + 1]) if is_run else ():
            if any(token.number is not None for token in tokens[start:stop]):
                yield range(start, stop)


def is_spelt_out(words: list[Token]) -> bool:
    """Whether a run of numbers is three or more single digits."""
    return len(words) > 2 and all(
        len(word.key) == 1 or word.key in _SPOKEN_DIGITS for word in words
    )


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
