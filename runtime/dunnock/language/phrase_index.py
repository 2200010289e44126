"""Finds listed phrases among the token keys of a sentence."""

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class PhraseIndex(Generic[T]):
    """Phrases, each written as its token keys joined by spaces, with what they mean."""

    def __init__(self, meanings: Mapping[str, T]) -> None:
        self._meanings = meanings
        self.first_words = frozenset(phrase.partition(" ")[0] for phrase in meanings)
        self._beginnings: set[str] = set()
        for phrase in meanings:
            while phrase := phrase.rpartition(" ")[0]:
                self._beginnings.add(phrase)

    def longest(self, keys: Sequence[str], start: int) -> tuple[T, int] | None:
        """The meaning of the longest phrase that begins at `start`, and the index after it."""
        found, phrase = None, ""
        for index in range(start, len(keys)):
            phrase += keys[index]
            if phrase in self._meanings:
                found = self._meanings[phrase], index + 1
            if phrase not in self._beginnings:
                break
            phrase += " "
        return found
