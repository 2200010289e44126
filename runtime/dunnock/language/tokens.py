"""Words with their places in the original text, in any script."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

MAX_CHARACTERS = 4000
MAX_TOKENS = 256
"""A longer message is rejected unread."""
_START, _END = attrgetter("start"), attrgetter("end")


class Token(NamedTuple):
    """A word, a number, a symbol, or one character of a script that has no spaces."""

    key: str
    """The spelling without case, width or apostrophes: equal keys are the same word."""
    start: int
    end: int
    number: int | float | None = None
    """Set by the number reader, which also joins "twenty five" into one token with key "25"."""


_UNSPACED_SCRIPTS = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "HALFWIDTH KATAKANA",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
)
_APOSTROPHES = "'’‘ʼ´`′＇"
# Stand-ins for kinds of character that `re` has no class for.
_MARK, _UNSPACED, _SYMBOL = "\x81", "\x82", "\x83"


class _Shapes(dict[int, str]):
    """Maps each character to one that stands for its kind, so offsets stay as they are."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        plain = unicodedata.normalize("NFKC", character)
        if character in _APOSTROPHES:
            shape = "'"
        elif category[0] == "M" or character in "\u200c\u200d\u00ad\uff9e\uff9f":
            shape = _MARK
        elif category == "Nd":
            shape = "0"
        elif category in ("Sc", "So") or plain in ("%", "&", "+", "@"):
            shape = _SYMBOL
        elif len(plain) == 1 and plain.isascii():
            shape = plain.lower()
        elif category[0] in "LN":
            unspaced = unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
            shape = _UNSPACED if unspaced else "x"
        else:
            shape = " "
        if code < 0x10000:  # bounds the table
            self[code] = shape
        return shape


_SHAPES = _Shapes()
_TOKEN = re.compile(
    # An English contraction is one word, typed with its apostrophe or not. Other apostrophes,
    # as in "l'hôtel", separate words.
    rf"[a-z][a-z{_MARK}]*(?:'(?:s|t|d|m|ll|re|ve)(?![a-z{_MARK}]))?"
    r"|0+(?:[.,:]0+)*"
    rf"|[{_UNSPACED}{_SYMBOL}]{_MARK}*"
)
_LONGEST_KEY = 256
_INVISIBLE = dict.fromkeys(map(ord, _APOSTROPHES + "\u200c\u200d\u00ad\ufe0f"))


def tokenize(text: str) -> list[Token]:
    """Split text into tokens. Punctuation is dropped, except inside numbers such as 21.5."""
    spans = map(re.Match.span, _TOKEN.finditer(text.translate(_SHAPES)))
    if text.isascii():
        lowered = text.lower().replace("`", "'")
        return [Token(lowered[start:end].replace("'", ""), start, end) for start, end in spans]
    return [Token(_key(text[start:end]), start, end) for start, end in spans]


def _key(word: str) -> str:
    # Normalizing sorts a run of accents, in a time that grows with the square of its length.
    folded = unicodedata.normalize("NFKC", word[:_LONGEST_KEY].translate(_INVISIBLE)).casefold()
    # Turkish İ folds to i and a combining dot.
    return folded.replace("i\u0307", "i")


def covering(text: str, tokens: list[Token], start: int, end: int) -> range | None:
    """The indices of the tokens that a character span marks, or None if it cuts a word.

    Spaces and punctuation at the edges do not matter, and a span may stop before a possessive.
    """
    span = touching(tokens, start, end)
    if not span or tokens[span[0]].start < start:
        return None
    return span if without_possessive(text, tokens[span[-1]].end) <= end else None


def touching(tokens: Sequence[Token], start: int, end: int) -> range:
    """The indices of the tokens that share a character with a span."""
    first = bisect_right(tokens, start, key=_END)
    return range(first, bisect_left(tokens, end, first, key=_START)) or range(0)


def tokens_in(tokens: list[Token], start: int, end: int) -> list[Token]:
    """The tokens that share a character with a span."""
    span = touching(tokens, start, end)
    return tokens[span.start : span.stop]


def words(spaced: str) -> frozenset[str]:
    """A set of token keys, written as one string."""
    return frozenset(spaced.split())


def phrase_key(tokens: Sequence[Token]) -> str:
    """Token keys joined by spaces: what all spellings of a phrase have in common."""
    return " ".join([token.key for token in tokens])


def without_possessive(text: str, end: int) -> int:
    """Where the word that ends at `end` ends without its "'s"."""
    return end - 2 if end > 2 and text[end - 2] in _APOSTROPHES and text[end - 1] in "sS" else end
