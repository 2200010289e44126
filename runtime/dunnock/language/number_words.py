"""How each language says numbers: text2num's number words, and the small words around them."""

from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from dunnock.language.tokens import words


def base_language(language: str) -> str:
    """The language without its region: "pt" for "pt-BR"."""
    return language.lower().replace("_", "-").partition("-")[0]


class NumberWords(NamedTuple):
    """The small words around a language's numbers, as token keys."""

    joiners: frozenset[str] = frozenset()
    points: frozenset[str] = frozenset()
    minus: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    """Words that mean "one" inside a longer number, but are usually "a" by themselves."""
    ordinal_suffixes: frozenset[str] = frozenset()
    dotted_ordinal_after: frozenset[str] = frozenset()
    """Words after which "3." is an ordinal and not the end of a sentence."""


def _language(*spaced: str) -> NumberWords:
    return NumberWords(*map(words, spaced))


SPOKEN = {
    "en": _language("and", "point", "minus negative", "", "st nd rd th"),
    "da": _language("og", "komma", "minus", "en et", "", "den d på"),
    "de": _language("und", "komma", "minus", "ein", "", "am im zum vom der die das den dem"),
    "es": _language("y", "coma punto", "menos", "un una", "o a er"),
    "fr": _language("et", "virgule", "moins", "un une", "er re ère e ème eme"),
    "it": _language("e", "virgola", "meno", "un una", "o a"),
    "nl": _language("en", "komma", "min", "een", "e ste de"),
    "pt": _language("e", "vírgula virgula", "menos", "um uma", "o a"),
}

DECIMAL_COMMA = words(
    "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no "
    "pl pt ro ru sk sl sq sr sv tr uk uz vi"
)

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)

# English "one" is a pronoun in "that one" and "the red one", but not in "the number one" or
# "the one hour timer".
DETERMINERS = words(
    "a an the that this which what another other each every any no some my your his her our their"
)
CHOOSERS = words("next last same previous different new nearest closest wrong right")
BEFORE_A_COUNT = words(
    "to at by for in on of from than until till and or is was be about around plus minus times "
    "number level floor room channel platform gate zone volume speed brightness chapter episode "
    "season track line page table unit aisle door option scene rating book novel series up down"
)
AFTER_A_COUNT = words(
    "second minute min hour day week month year degree percent % dollar euro pound cent "
    "am pm p o oclock oh point more star"
)

# English "second" is a unit in "wait a second" and "a thirty second timer", but not in
# "the second floor" or "may twenty second".
BEFORE_THE_UNIT = words("a per every each split another half few quick this")
AFTER_THE_UNIT = words("timer timers countdown alarm delay pause break clip interval one")
BEFORE_THE_RANK = words("the my your his her our their") | frozenset(MONTH_NAMES)
AFTER_THE_RANK = words("of floor street avenue century birthday") | frozenset(MONTH_NAMES)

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
