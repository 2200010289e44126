"""Finds listed phrases among the token keys of a sentence."""

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class PhraseIndex(Generic[T]):
    """Phrases, each written as its token keys joined by spaces, with what they mean."""

    def __init__(self, meanings: Mapping[str, T]) -> None:
        self._meanings = meanings
        self._most_words: dict[str, int] = {}
        for phrase in meanings:
            first, length = phrase.partition(" ")[0], phrase.count(" ") + 1
            self._most_words[first] = max(self._most_words.get(first, 0), length)
        self.first_words = self._most_words.keys()

    def longest(self, keys: Sequence[str], start: int) -> tuple[T, int] | None:
        """The meaning of the longest phrase that begins at `start`, and the index after it."""
        if start < len(keys) and (most := self._most_words.get(keys[start])):
            for stop in range(min(start + most, len(keys)), start, -1):
                if (phrase := " ".join(keys[start:stop])) in self._meanings:
                    return self._meanings[phrase], stop
        return None
