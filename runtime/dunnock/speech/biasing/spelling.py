"""English text as biasing compares it: lower-case words, with all numbers alike."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

from dunnock.language.tokens import words
from dunnock.language.words import keys_of, words_of

NUMBER = "#"
"""Stands for any number, so that biasing can never prefer one number to another."""

NUMBER_WORDS = words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "hundred thousand million first second third fourth fifth sixth seventh eighth ninth tenth "
    "eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth "
    "twentieth thirtieth"
)
NEGATIONS = words_of("en").negations
_REVERSING_PREFIXES = ("un", "dis", "de")
_SIGNS = str.maketrans({"%": " percent ", "°": " degrees ", "&": " and ", "'": "", "’": ""})
_ACCENTS = re.compile("[\u0300-\u036f]")
_GAPS = re.compile(r"[\W_]+|(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)")


def fold(text: str) -> str:
    """Text without case, accents or apostrophes, and with one space for any other mark."""
    text = text.translate(_SIGNS).lower()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _GAPS.sub(" ", text)


def is_number(word: str) -> bool:
    return word in NUMBER_WORDS or word.isdecimal()


def spelled_out(text: str, language: str) -> str:
    """With numbers in words, where the language has them: "r2" becomes "r two"."""

    def in_words(digits: re.Match[str]) -> str:
        from num2words import num2words

        with suppress(NotImplementedError, OverflowError):
            return " {} ".format(re.sub("[-,]", " ", num2words(int(digits[0]), lang=language)))
        return digits[0]

    return " ".join(re.sub(r"\d+", in_words, text).split())


def symbols(text: str) -> list[str]:
    """The words of a text, with each run of numbers as one NUMBER."""
    found: list[str] = []
    for word in fold(text).split():
        if not is_number(word):
            found.append(word)
        elif found[-1:] != [NUMBER]:
            found.append(NUMBER)
    return found


@lru_cache(4096)
def word_length(word: str) -> int:
    """Letters, as a measure of how long a word takes to say. Every number counts the same."""
    return 4 if word == NUMBER or is_number(word) else min(len(word), 20)


def spoken_length(text: str) -> int:
    return sum(map(word_length, symbols(text)))


def reverses(heard: str, biased: str, language: str = "en", *, is_negated: bool = True) -> bool:
    """Whether biasing dropped a negation, or swapped a word for its opposite.

    With `is_negated` false, dropping a negation is harmless, as in "isn't there a bank?".
    """
    lists, before, after = words_of(language), set(keys_of(heard)), set(keys_of(biased))
    if is_negated and before & lists.negations and not after & lists.negations:
        return True
    return any(
        (old, new) in lists.opposites
        or (language == "en" and any(old == p + new or new == p + old for p in _REVERSING_PREFIXES))
        for old in before - after
        for new in after - before
    )
