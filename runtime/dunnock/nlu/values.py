"""The values that a project knows, found where the tagger missed or mangled them.

From five examples a tagger learns where values stand, but not every place where they can.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from dunnock.language.grammar import NUMBER, masked, word_at
from dunnock.language.numbers import is_number
from dunnock.language.tokens import Token, phrase_key
from dunnock.language.words import Kind
from dunnock.nlu.catalogs import Catalogs
from dunnock.nlu.features import Patterns
from dunnock.nlu.model import NluModel
from dunnock.nlu.usage import Usages

MANY_VALUES = 20
"""An entity with this many values in its examples is open to any other."""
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
        return self._taught(masked(tokens)) + listed

    def canonical(self, entity: str, key: str) -> str | None:
        """The value that a phrase key stands for. Another entity's synonym does not count."""
        habits, meant = self._model.habits.get(entity), self._model.synonyms.get(key)
        if meant and entity in self._owners.get(meant, (entity,)):
            return meant
        if habits is None:
            return None
        forms = _forms(key) if len(habits.values) < MANY_VALUES else [key]
        return next(filter(None, map(habits.values.get, forms)), None)

    def written(self, entity: str, text: str, start: int, end: int, tokens: list[Token]) -> str:
        """A new value, with digits where the examples have them: 418 for "four eighteen"."""
        keys, habits = [token.key for token in tokens], self._model.habits.get(entity)
        said = text[start:end]
        is_spelt = all(k.isdecimal() or k in _SPOKEN_DIGITS or len(k) == 1 for k in keys)
        if entity in self._codes and is_spelt and len(keys) > 1 and " " in said:
            times = [{"double": 2, "triple": 3}.get(key, 1) for key in ["", *keys]]
            return "".join(_SPOKEN_DIGITS.get(k, k.upper()) * n for k, n in zip(keys, times))  # noqa: B905
        whole = Target(0, len(keys), entity)
        if habits and (habits.is_numeric or whole in self._taught(masked(tokens))):
            for token in reversed(tokens):
                first, last = token.start - start, token.end - start
                if token.key == str(token.number) and not said[first:last].isdecimal():
                    said = said[:first] + token.key + said[last:]
        return said

    def missed(self, text: str, tokens: list[Token], label: str) -> Iterator[Target]:
        """The values that can hardly be anything else, in a sentence read as this label."""
        keys, usage = masked(tokens), self._usages[label]
        for target in self._taught(keys):
            said = keys[target.start : target.stop]
            is_wanted = f"<{target.entity}>" in usage.words or self._is_bare(keys, target)
            if is_wanted and not self._usages.vocabulary.issuperset(set(said) - {NUMBER}):
                yield target
        if NUMBER in keys and self._codes:
            for run in number_runs(text, tokens):
                before = word_at(keys, run.start - 1)
                for entity in self._codes:
                    target = Target(run.start, run.stop, entity)
                    is_placed = (before, f"<{entity}>") in usage.pairs
                    is_only = len(self._codes) == 1 and self._is_bare(keys, target)
                    if is_placed or is_only or entity in self.introduced_by(before):
                        yield target

    def are_stray(self, more: list[Token], entity: str) -> bool:
        """Whether words that were tagged along with a known value are no part of a new one."""
        grammar, habits = self._grammar, self._model.habits.get(entity)
        if habits and len(habits.values) >= MANY_VALUES:
            return False
        return all(
            key in grammar.small_words
            or key in grammar.descriptions
            or key in self._usages.vocabulary
            or grammar.marks([key])
            for key in masked(more)
        )

    def introduced_by(self, key: str) -> list[str]:
        """The entities whose numbers follow a noun in the examples: `room` for "room 12"."""
        if not key or key in self._grammar.small_words or key in self._grammar.verbs:
            return []
        return [entity for entity in self._codes if f" {key} <{entity}>" in self._usages.text]

    def items(self, text: str, tokens: list[Token], target: Target) -> list[range]:
        """The items in words that were tagged as one, each with its amount: "a bag of rice"."""
        keys, values = [token.key for token in tokens], self._model.habits[target.entity].values
        span = range(target.start, target.stop)
        if phrase_key(tokens[span.start : span.stop]) in values:
            parts = [span]
        else:
            commas = [i for i in span[1:] if "," in text[tokens[i - 1].end : tokens[i].start]]
            parts = [range(*ends) for ends in pairwise([span.start, *commas, span.stop])]
            # Speech has no commas: "milk eggs and bread".
            if not commas and word_at(keys, span.stop) == "and":
                parts = self._known_items(tokens, target) or parts
        start = parts[0].start
        is_measured = start > 1 and keys[start - 1] == "of" and any(" of " in v for v in values)
        if is_measured and f" {keys[start - 2]} of " not in self._usages.text:  # not "out of rice"
            start -= 2
            start -= word_at(keys, start - 1) in ("a", "an")
        if start and tokens[start - 1].number is not None:
            start -= any(map(is_number, filter(None, values)))
        return [range(start, parts[0].stop), *parts[1:]]

    def _known_items(self, tokens: list[Token], target: Target) -> list[range]:
        found = self.find(tokens[target.start : target.stop])
        stops = {target.start + t.start: target.start + t.stop for t in found if t[2] == target[2]}
        parts = tiled(range(target.start, target.stop), stops)
        # "Chocolate milk" is one item, where other values begin and end with those words.
        names = [name.split() for name in self._model.habits[target.entity].values if " " in name]
        firsts, lasts = {name[0] for name in names}, {name[-1] for name in names}
        is_one = len(parts) == 2 and tokens[target.start].key in firsts
        return [] if is_one and tokens[target.stop - 1].key in lasts else parts

    def _is_bare(self, keys: list[str], target: Target) -> bool:
        """Whether a sentence only names it, as "no, the pharmacy please" does."""
        rest = [*keys[: target.start], *keys[target.stop :]]
        words = self._grammar.words
        rest = [k for k in rest if k not in self._grammar.small_words and k not in words.correcting]
        return not words.kinds(rest) & ~(Kind.YES | Kind.NO)

    def _taught(self, keys: list[str]) -> list[Target]:
        return [Target(at.start, at.stop, name) for name, at in self._patterns.lookups(keys)]

    @cached_property
    def _patterns(self) -> Patterns:
        habits = self._model.habits
        values = {entity: list(own.values) for entity, own in habits.items()}
        for said, meant in self._model.synonyms.items():
            for entity in self._owners.get(meant, ()):
                values[entity].append(said)
        for entity, keys in values.items():
            if len(habits[entity].values) < MANY_VALUES:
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
    def _codes(self) -> list[str]:
        """The entities whose values are all like 418 or AB1234."""
        return [
            entity
            for entity, habits in self._model.habits.items()
            if habits.is_numeric
            and all(key.isdecimal() or _CODE.fullmatch(v) for key, v in habits.values.items())
        ]


def number_runs(text: str, tokens: list[Token]) -> Iterator[range]:
    """Each number, or row of digits such as "four oh two". A comma or colon ends one."""

    def is_digits(index: int) -> bool:
        return tokens[index].number is not None or tokens[index].key in _SPOKEN_DIGITS

    for is_run, group in groupby(range(len(tokens)), is_digits):
        row = list(group)
        gaps = [i for i in row[1:] if text[tokens[i - 1].end : tokens[i].start].strip(" -")]
        for start, stop in pairwise([row[0], *gaps, row[-1] + 1]) if is_run else ():
            if any(token.number is not None for token in tokens[start:stop]):
                yield range(start, stop)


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
