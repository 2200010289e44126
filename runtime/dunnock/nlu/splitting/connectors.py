"""Finds the places where one command may end and the next begin."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from dunnock.language.grammar import Grammar
from dunnock.language.numbers import ORDINAL_MARK
from dunnock.language.phrase_index import PhraseIndex
from dunnock.language.tokens import Token

MAX_CONNECTORS = 16
"""With more, punctuation no longer cuts. With more even so, the message is rejected."""
_PUNCTUATION = re.compile("[,;.!?，；。！？、،؛؟।\n]")


class Join(IntEnum):
    """How a connector joins. In a run such as ", and then", the highest one counts."""

    PUNCTUATION = 0
    PLAIN = 1
    ADDITION = 2
    SEQUENCE = 3
    CONTRAST = 4
    REVERSAL = 5


class Connector(NamedTuple):
    """It is `tokens[start:stop]`, which is empty for punctuation. Words lie on both sides."""

    join: Join
    start: int
    stop: int


def connectors_in(text: str, tokens: Sequence[Token], grammar: Grammar) -> list[Connector]:
    """The connectors among some tokens, in order. An unlisted language has only punctuation."""
    keys, phrases = [token.key for token in tokens], _phrases(grammar)
    is_punctuated = _PUNCTUATION.search(text, tokens[0].end, tokens[-1].start)
    if not is_punctuated and phrases.first_words.isdisjoint(keys):
        return []
    found, start = [], 0
    while start < len(keys):
        join, stop = Join.PUNCTUATION, start
        while phrase := phrases.longest(keys, stop):
            join, stop = max(join, phrase[0]), phrase[1]
        if (
            start
            and stop < len(keys)
            and (join or _is_break(text, tokens[start - 1], tokens[stop]))
        ):
            found.append(Connector(join, start, stop))
        start = stop + 1
    return found


@cache
def _phrases(grammar: Grammar) -> PhraseIndex[Join]:
    joins = {
        p: join for join in Join for p in grammar.words.phrases(join.name.lower(), "connectors")
    }
    # The number reader turns the "first" of "but first" into an ordinal.
    numbered = {p.replace(" first", f" {ORDINAL_MARK}1"): join for p, join in joins.items()}
    return PhraseIndex(joins | numbered)


def _is_break(text: str, before: Token, after: Token) -> bool:
    """Whether punctuation parts two words. That of "J. K." and "example.com" does not."""
    gap = text[before.end : after.start]
    if gap == "." or (gap == ". " and len(before.key) == 1):
        return False
    return bool(_PUNCTUATION.search(gap))
