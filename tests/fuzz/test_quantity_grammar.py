"""Any words give quantities that lie in the text, in order, with values that JSON can hold."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

from dunnock.language import quantities
from dunnock.language.numbers import NumberReader
from dunnock.language.quantities import DIMENSIONS, QuantityReader

PHRASES = (
    "wake me tomorrow at half past seven in the morning",
    "from the 31st of february 2028 at 11:59 pm until next monday noon",
    "in two and a half hours and ten minutes from now",
    "three weeks ago on 12/31/1999 between 5 and 7 o'clock",
    "minus twenty one point five degrees celsius or 70 %",
    "$ 1,000.50 and a couple of dozen euros and five cents",
    "the day after tomorrow at quarter to midnight , last weekend",
    "jo dot smith at example dot com 1 1/2 million",
    "zwei stunden dreißig komma fünf vingt et un heures dos horas y media",
)
EXTREMES = (
    *("0", "00", "-0", "13", "24", "25:61", "0:00", "60", "9999", "10000", "0th", "999th", "1/0"),
    *("9" * 23, "9" * 400, "1e999", "0.0000000001", "trillion", "hundred", "zero", "²", "٣", "½"),
    *("0001-01-01", "9999-12-31", "2027-02-30", "-", ".", ":", "/", "@", "'", "°", "€"),
)
# The end of a year, of a leap February, the hour that summer time skips, and an unset clock.
MOMENTS = (1_798_761_599.0, 1_835_481_599.0, 1_806_195_600.0, 0.0)


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "zh"])
def test_scrambled_phrases(language, chance, scramble, effort):
    source = "".join(
        path.read_text("utf-8") for path in Path(quantities.__file__).parent.glob("*.py")
    )
    strings = " ".join(re.findall(r'"([^"\n]+)"', source))
    extras = [*sorted(set(strings.split())), *EXTREMES * 20]
    numbers, found = NumberReader(language), 0
    readers = [
        QuantityReader(language, dimensions, zone)
        for dimensions in (DIMENSIONS, ["time"], ["duration", "number"])
        for zone in ("Europe/London", "Pacific/Apia")
    ]
    for _ in range((1500 if language == "en" else 150) * effort):
        words = scramble(scramble(chance.choice(PHRASES).split(), extras), extras)
        text = "".join(word + chance.choice([" "] * 12 + ["", "-"]) for word in words)
        try:
            tokens = numbers.tokens(text)
            entities = chance.choice(readers).read(text, tokens, chance.choice(MOMENTS))
            edges = [0, *(edge for e in entities for edge in (e.start, e.end)), len(text)]
            assert all(before <= after for before, after in pairwise(edges))
            json.dumps([(e.value, e.additional_info) for e in entities], allow_nan=False)
        except Exception as error:
            error.add_note(repr(text))
            raise
        found += len(entities)
    assert found
