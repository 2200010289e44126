"""Finds the places where one command may end and the next begin."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from dunnock.language.numbers import ORDINAL_MARK
from dunnock.language.tokens import Token
from dunnock.language.words import words_of

MAX_CONNECTORS = 16
"""With more, punctuation no longer cuts. With more even so, the message is rejected."""
_PUNCTUATION = re.compile("[,;.!?，；。！？、،؛؟।\n]")


class Link(IntEnum):
    """How a connector joins. In a run such as ", and then", the highest one counts."""

    PUNCTUATION = 0
    PLAIN = 1
    ADDITION = 2
    SEQUENCE = 3
    CONTRAST = 4
    REVERSAL = 5


class Connector(NamedTuple):
    """It is `tokens[start:stop]`, which is empty for punctuation. Words lie on both sides."""

    link: Link
    start: int
    stop: int


class Connectors:
    """The connectors of one language. One that is not listed has only punctuation."""

    def __init__(self, language: str) -> None:
        words = words_of(language)
        self.articles = frozenset(words.phrases("articles", "connectors"))
        self._phrases = {
            tuple(phrase.split()): link
            for link in Link
            for phrase in words.phrases(link.name.lower(), "connectors")
        }
        # The number reader may have turned the "first" of "but first" into an ordinal.
        for keys, link in list(self._phrases.items()):
            if keys[-1] == "first":
                self._phrases[(*keys[:-1], ORDINAL_MARK + "1")] = link
        self._openers = frozenset(keys[0] for keys in self._phrases)
        self._longest = max(map(len, self._phrases), default=0)

    def find(self, text: str, tokens: Sequence[Token]) -> list[Connector]:
        """The connectors among some tokens of a text, in order."""
        keys = [token.key for token in tokens]
        is_punctuated = _PUNCTUATION.search(text, tokens[0].end, tokens[-1].start)
        if not is_punctuated and self._openers.isdisjoint(keys):
            return []
        found, start = [], 0
        while start < len(keys):
            link, stop = Link.PUNCTUATION, start
            while phrase := self._phrase_at(keys, stop):
                link, stop = max(link, self._phrases[phrase]), stop + len(phrase)
            if (
                start
                and stop < len(keys)
                and (link or _is_break(text, *tokens[start - 1 : stop + 1]))
            ):
                found.append(Connector(link, start, stop))
            start = stop + 1
        return found

    def _phrase_at(self, keys: list[str], start: int) -> tuple[str, ...]:
        if start < len(keys) and keys[start] in self._openers:
            for stop in range(start + self._longest, start, -1):
                if (phrase := tuple(keys[start:stop])) in self._phrases:
                    return phrase
        return ()


def _is_break(text: str, before: Token, after: Token) -> bool:
    """Whether punctuation parts two words. That of "J. K." and "example.com" does not."""
    gap = text[before.end : after.start]
    if gap == "." or (gap == ". " and len(before.key) == 1):
        return False
    return bool(_PUNCTUATION.search(gap))
