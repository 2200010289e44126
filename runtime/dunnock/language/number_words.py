"""Reads whole numbers that are spelt out in words, with text2num."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

from dunnock.language.tokens import words

SPOKEN = words("en da de es fr it nl pt")
"""The languages whose number words are read."""
SCALES = (100, 1000, 10**6, 10**9, 10**12)
_ZEROS = words("zero nought nul null cero zéro")


class _Word:
    """A token as text2num wants it."""

    def __init__(self, key: str) -> None:
        self._key = key

    def text(self) -> str:
        return self._key

    def nt_separated(self, previous: Any) -> bool:
        return self._key in _ZEROS or previous.text() in _ZEROS  # else "zero five" is one number

    def not_a_number_part(self) -> bool:
        return False


@lru_cache(maxsize=256)
def is_number_word(key: str, language: str) -> bool:
    """Whether a word is a number by itself, as "twenty" and "third" are."""
    if language not in SPOKEN or len(key) > 80:
        return False
    # text2num also takes "o", "ones" and "hundreds" for numbers.
    if language == "en" and (key == "o" or key.endswith("s")):
        return False
    from text_to_num import alpha2digit

    digits = alpha2digit(key, language, 0)
    return digits[:1].isdecimal() and "/" not in digits


@lru_cache(maxsize=1024)
def whole_numbers(keys: tuple[str, ...], language: str) -> tuple[tuple[int, int, int, bool], ...]:
    """The whole numbers in a run of number words: first word, end, value, and if it is a rank."""
    from text_to_num import find_numbers

    found = [
        (number.start, number.end, int(number.value), number.is_ordinal)
        for number in find_numbers([_Word(key) for key in keys], language, 0)
    ]
    # text2num is greedy: it reads "one hundred and two hundred" as 102 and 100.
    for (start, end, value, _), (next_start, next_end, scale, _) in pairwise(found):
        if next_start == end and next_end - end == 1 and scale in SCALES and value > scale:
            cut = max(
                (i + 1 for i in range(start, end - 1) if _is_scale(keys[i], language)), default=0
            )
            if cut:
                rest = whole_numbers(keys[cut:], language)
                shifted = tuple((a + cut, b + cut, number, rank) for a, b, number, rank in rest)
                return whole_numbers(keys[:cut], language) + shifted
    return tuple(found)


def _is_scale(key: str, language: str) -> bool:
    return any(value in SCALES for _, _, value, _ in whole_numbers((key,), language))
