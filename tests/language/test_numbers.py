import random
from itertools import pairwise

import pytest

from dunnock.language.numbers import NumberReader, is_ordinal
from dunnock.language.tokens import tokenize


def merged(text, language="en"):
    return NumberReader(language).tokens(text)


def keys(text, language="en"):
    return " ".join(token.key for token in merged(text, language))


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            "set 25",
            ["set twenty five", "Set Twenty-Five", "set 25", "set 25.0", "set ２５", "set ٢٥"],
        ),
        ("21.5", ["twenty one point five", "21.50", "21 point 5", "twenty one and a half"]),
        ("1.25", ["one point two five", "one point twenty five"]),
        ("2.05", ["two point oh five", "two point zero five"]),
        ("to 0.5", ["to point five", "to .5", "to nought point five"]),
        ("to -5", ["to minus five", "to -5", "to −5", "to negative 5"]),
        ("105", ["a hundred and five", "one hundred five"]),
        ("-100", ["minus a hundred"]),
        ("1500000", ["1,500,000", "1.5 million", "one point five million", "15,00,000"]),
        ("12000", ["12\u202f000", "twelve thousand", "12 thousand"]),
        ("the #3 floor", ["the third floor", "the 3rd floor"]),
        ("may #22", ["may twenty second", "May 22nd"]),
        ("the #2 one", ["the second one", "the 2nd one"]),
        ("7 30", ["seven thirty", "7:30", "7 30"]),
        ("7 05", ["seven oh five", "7:05"]),
        ("9 8 7", ["nine eight seven"]),
        ("0 0 7", ["zero zero seven"]),
        ("20 5", ["twenty, five", "20-5", "20 - 5"]),
        ("10 minus 5", ["ten minus five"]),
        ("100 and 200", ["one hundred and two hundred"]),
        ("a 30 second timer", ["a thirty second timer", "a 30 second timer", "a 30-second timer"]),
        ("the 30 second timer", ["the thirty second timer"]),
        ("1 second", ["one second"]),
        ("the 1 hour timer", ["the one hour timer"]),
        ("set the volume to 1", ["set the volume to one"]),
        ("1", ["one"]),
        ("meeting point 5", ["meeting point five"]),
    ],
)
def test_spellings_of_a_number_share_their_keys(expected, spellings):
    assert [keys(text) for text in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(
    "text",
    ["that one", "the red one", "is there another one", "wait a second", "hundreds of ones", "o"],
)
def test_pronouns_and_units_are_not_numbers(text):
    assert merged(text) == tokenize(text)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "einundzwanzig komma fünf grad", "21.5 grad"),
        ("de", "21,5 und 1.000 und 21.5", "21.5 und 1000 und 21.5"),
        ("de", "ein licht am 3. Mai, das dritte", "ein licht am #3 mai das #3"),
        ("fr", "une lampe à quatre-vingt-dix-neuf", "une lampe à 99"),
        ("fr", "vingt et un ou 12 000 au 1er", "21 ou 12000 au #1"),
        ("es", "treinta y cinco", "35"),
        ("it", "un secondo", "un secondo"),
        ("pt-BR", "vinte e cinco", "25"),
        ("nl", "tweeëntwintig", "22"),
        ("da", "enogtyve", "21"),
        ("ru", "пять 2,5", "пять 2.5"),
        ("zh", "调到25度", "调 到 25 度"),
    ],
)
def test_other_languages(language, text, expected):
    assert keys(text, language) == expected


def test_a_number_has_its_value_and_its_place():
    text = "to minus twenty one point five on the third"
    _, number, _, _, rank = merged(text)
    assert (number.number, text[number.start : number.end]) == (-21.5, text[3:30])
    assert (rank.number, is_ordinal(rank), is_ordinal(number)) == (3, True, False)


SMALL = "- one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
SMALL += " fifteen sixteen seventeen eighteen nineteen"
TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety"


def say(number, joiner):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = number % size
            tail = f"{joiner if rest < 100 else ' '}{say(rest, joiner)}" if rest else ""
            return f"{say(number // size, joiner)} {name}{tail}"
    if number < 20:
        return SMALL.split()[number]
    return TENS.split()[number // 10] + (f" {say(number % 10, joiner)}" if number % 10 else "")


def test_any_whole_number_reads_the_same_in_words_and_digits():
    chance = random.Random(1)
    for _ in range(1000):
        number = chance.randrange(1, 10 ** chance.randint(1, 9))
        spoken = say(number, chance.choice([" ", " and "]))
        assert keys(f"add {spoken} now") == keys(f"add {number:,} now") == f"add {number} now"


@pytest.mark.parametrize("language", ["en", "de", "fr", "it", "xx"])
def test_any_text_gives_ordered_tokens_that_cover_every_word(language):
    pieces = "one second twenty hundred million and a half point oh minus the zero third un et"
    pieces += " komma ein secondo 0 7 30 000 1,000 2.5 7:30 1.2.3 rd ² ½ ٣ ´ " + "9" * 5000
    chance, reader = random.Random(2), NumberReader(language)
    for _ in range(1500):
        text = "".join(
            chance.choice(pieces.split())
            + chance.choice([" ", " ", " ", "-", ", ", "", " -", " ."])
            for _ in range(chance.randint(1, 7))
        )
        tokens = reader.tokens(text)
        assert all(left.end <= right.start for left, right in pairwise(tokens)), text
        for word in tokenize(text):
            assert any(token.start <= word.start < token.end for token in tokens), text
