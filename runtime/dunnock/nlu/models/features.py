"""The sparse features of words, word pairs, lookup tables and regexes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from dunnock.language.numbers import is_number
from dunnock.language.phrase_index import PhraseIndex
from dunnock.language.regexes import Regex
from dunnock.language.tokens import Token, touching

UNKNOWN_WORD = "w:"
"""Stands in for the identity of a word that training never saw."""
PAIR_WEIGHT = 0.7
"""What a word pair weighs in a sentence, beside a whole word."""
_CHARACTER_WEIGHT = 1.1
# Which number it is says little, and must not pick the intent.
_NUMBER_WEIGHTS = np.array([0.3, 1.0, 0.7], np.float32)
_LONGEST_WORD = 40
_DIGIT = re.compile(r"\d")


def word_features(key: str) -> tuple[list[str], np.ndarray]:
    """A word's identity, then its character n-grams or a number's shape; and their weights."""
    if is_number(key):
        return [UNKNOWN_WORD + key, "n:", "n:" + _DIGIT.sub("0", key)], _NUMBER_WEIGHTS
    padded = f" {key[:_LONGEST_WORD]} "
    grams = [padded[i : i + size] for size in (2, 3, 4, 5) for i in range(len(padded) - size + 1)]
    names = [UNKNOWN_WORD + key, *dict.fromkeys(grams)]
    return names, _word_weights(len(names))


@cache
def _word_weights(count: int) -> np.ndarray:
    # The root keeps a long word from outweighing the rest of its sentence.
    return np.array([1.0] + [_CHARACTER_WEIGHT * (count - 1) ** -0.25] * (count - 1), np.float32)


def pair_features(keys: Sequence[str]) -> list[str]:
    """Each two neighbouring words, and the first and last word as such."""
    words = ["", *["0" if is_number(key) else key for key in keys], ""]
    return [f"p:{first} {second}" for first, second in pairwise(words)]


class Patterns:
    """Finds a project's lookup values and regexes in a sentence."""

    def __init__(
        self, lookups: Mapping[str, Sequence[str]], regexes: Mapping[str, Sequence[str]]
    ) -> None:
        """`lookups` holds each value as its token keys joined by spaces."""
        tables: dict[str, list[str]] = {}
        for name, values in lookups.items():
            for value in values:
                tables.setdefault(value, []).append(name)
        self._tables = PhraseIndex(tables)
        self._regexes = [
            (name, Regex(pattern)) for name, patterns in regexes.items() for pattern in patterns
        ]

    def lookups(self, keys: Sequence[str]) -> Iterator[tuple[str, range]]:
        """The table name and token range of each lookup value, the longest at each place."""
        covered = 0
        for first, key in enumerate(keys):
            found = key in self._tables.first_words and self._tables.longest(keys, first)
            if found and found[1] > covered:
                names, covered = found
                yield from ((name, range(first, covered)) for name in names)

    def regexes(self, text: str) -> Iterator[tuple[str, int, int]]:
        """The name, start and end of each regex match."""
        for name, regex in self._regexes:
            for start, end in regex.spans(text):
                yield name, start, end

    def features(self, text: str, tokens: Sequence[Token]) -> dict[int, tuple[str, ...]]:
        """The features that tokens gain by being part of a pattern, by token index."""
        gained: dict[int, tuple[str, ...]] = {}
        if self._tables.first_words:
            for name, span in self.lookups([token.key for token in tokens]):
                for index in span:
                    prefix = "l:" if index == span.start else "m:"
                    gained[index] = (*gained.get(index, ()), prefix + name)
        if self._regexes:
            for name, start, end in self.regexes(text):
                for index in touching(tokens, start, end):
                    if "r:" + name not in gained.get(index, ()):
                        gained[index] = (*gained.get(index, ()), "r:" + name)
        return gained
