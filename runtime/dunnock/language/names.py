"""How names are spelt, and roughly how they sound in English."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

HEARD_FOR_AND = ("", "n", "an", "in", "en")
_AND = ("and", "und", "et", "y", "e", "en", "og")
_ACCENTS = re.compile("[\u0300-\u036f]")  # not the vowel signs of other scripts
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Whether "one" and "second" are numbers depends on the words around them, which a name lacks.
_SAME_WORD = {"&": "and", "one": "1", "second": "#2", "®": "", "©": "", "™": ""}

# English spelling, roughly. Capitals are long vowels, and the consonants of "chin", "shin", "thin".
_CONSONANT_RULES = (
    (r"(?m)^(?:kn|gn)", "n"),
    (r"(?m)^wr", "r"),
    (r"wh", "w"),
    (r"ph", "f"),
    (r"igh", "I"),
    (r"ght", "t"),
    (r"sch(?=oo)", "sk"),
    (r"chr", "kr"),
    (r"s[c]?h", "S"),
    (r"t?ch", "C"),
    (r"th", "T"),
    (r"c(?=[eiy])|z", "s"),
    (r"qu", "kw"),
    (r"[cq]", "k"),
    (r"x", "ks"),
    (r"dg", "j"),
    (r"ng(?![aeiouy])", "n"),
    (r"(?<=[aeiou])h(?![aeiouy])", ""),
)
_VOWEL_RULES = (
    (r"ee|ea|ie|(?<=..)e?y$", "E"),
    (r"[ae][iy]|a(?=[^aeiou]es?$)", "A"),
    (r"[iy](?=[^aeiou]es?$)", "I"),
    (r"o[awe]|o(?=[^aeiou]es?$)", "O"),
    (r"oo|ew|ue|ou|u(?=[^aeiou]es?$)", "U"),
    (r"(?<=..[^aeiou])e(?=s?$)", ""),
    (r"(?<=.)y", "i"),
    (r"(?<=..)i$", "E"),
    (r"(.)\1+", r"\1"),
)
# What these rules can make of the start of a word, with all vowels as one.
_FIRST_SOUNDS = {"kn": "n", "gn": "n", "wr": "r", "ph": "f", "dg": "j"}
_FIRST_SOUNDS |= dict.fromkeys(("ce", "ci", "cy", "z"), "s") | dict.fromkeys("eiouy", "a")
_FIRST_SOUNDS |= dict.fromkeys(("c", "q", "x", "tc"), "k")
_FIRST_SYLLABLE = re.compile(r"[^aeiouAEIOU]*[aeiouAEIOU]*")
_INNER_VOWELS = re.compile(r"[aeiouAEIOU]+(?=[^aeiouAEIOU])")


def fold(key: str) -> str:
    """A token key without accents, and with one spelling for "&" and "and"."""
    if not key.isascii():
        key = _ACCENTS.sub("", unicodedata.normalize("NFD", key)).translate(_PLAIN_LETTERS)
    return _SAME_WORD.get(key, key)


def variants(words: list[str], spelling: str) -> Iterator[list[str]]:
    """Other ways to say a name: "Body Shop" for "The Body Shop", and "&" in any language."""
    if words[0] == "the" and len(words) > 2:
        yield words[1:]
    for index in range(1, len(words) - 1):
        if words[index] in _AND:
            for word in _AND if "&" in spelling else ("and",):
                yield [*words[:index], word, *words[index + 1 :]]


def without_article(words: list[str]) -> list[str]:
    """A name's words without a leading "the"."""
    return words[1:] if len(words) > 1 and words[0] == "the" else words


def initials(word: str) -> set[str]:
    """A word's first letter and its first sound. Words that sound alike share one of them."""
    return {word[0], _FIRST_SOUNDS.get(word[:2]) or _FIRST_SOUNDS.get(word[0], word[0])}


def consonants(lines: str) -> str:
    """The consonant sounds of each line. Spellings that sound alike mostly share them."""
    bare = re.sub(r"[aeiouyIw]+", "", _rewrite(lines, _CONSONANT_RULES))
    return re.sub(r"(.)(?=\1)", "", bare)


@lru_cache(maxsize=2048)
def sound(word: str) -> str:
    """A rough pronunciation. Vowels after the first are blurred, unless they end the word."""
    sound = _rewrite(_rewrite(word, _CONSONANT_RULES), _VOWEL_RULES)
    first = _FIRST_SYLLABLE.match(sound)
    assert first is not None
    return first[0] + _INNER_VOWELS.sub("a", sound[first.end() :])


def _rewrite(text: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in _compiled(rules):
        text = pattern.sub(replacement, text)
    return text


@cache
def _compiled(rules: tuple[tuple[str, str], ...]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]
