"""Money, temperatures and percentages: a number with a unit, or a range of them."""

from typing import Any, NamedTuple

from dunnock.language.quantities.sentence import DASHES, Found, Number, Scanner, tidy
from dunnock.language.quantities.units import COUNTED, MONEY, PERCENTAGE, TEMPERATURE, UNITS
from dunnock.language.tokens import words

# "Up to" is missing on purpose: "turn it up to 50 percent" is no range.
_BOUNDS = {
    **dict.fromkeys(("under", "below", "less than", "lower than", "cheaper than"), "to"),
    **dict.fromkeys(("at most", "no more than", "not more than"), "to"),
    **dict.fromkeys(("over", "above", "more than", "higher than", "at least"), "from"),
    **dict.fromkeys(("no less than", "not less than"), "from"),
}
_BOUND_OPENERS = frozenset(phrase.split()[0] for phrase in _BOUNDS)
_RANGES = {"between": "and", "from": "to"}
_PER, _HUNDRED = words("per pour por"), words("cent 100 cento ciento")
_SCALE_LETTERS = {"c": "celsius", "f": "fahrenheit"}
_CURRENCIES_BEFORE = words("$ £ € ¥ ₹ ₩ ₽ eur usd gbp aud cad chf dkk brl cny jpy inr")

_AMOUNTS_IN_WORDS = ((["a"], 1), (["half", "a"], 0.5), (["a", "couple", "of"], 2))

TRIGGERS = words("dollar dollars euro euros pound pounds buck bucks degree degrees")
"""The units that can make an amount with no number, as in "a dollar"."""
OPENERS = _BOUND_OPENERS | frozenset(_RANGES) | _CURRENCIES_BEFORE | {"a", "half"}


class _Amount(NamedTuple):
    end: int
    value: Number
    dimension: str = ""
    unit: str = ""


def read_amount(sentence: Scanner, start: int) -> tuple[str, Found] | None:
    """The dimension and reading of an amount, or a range of amounts, that begins at `start`."""
    key = sentence.keys[start]
    if key in _BOUND_OPENERS:
        return _bounded(sentence, start)
    first = _single(sentence, start + (key in _RANGES))
    if first is None:
        return None
    second = None
    if sentence.keys[first.end] == _RANGES.get(key):
        second = _single(sentence, first.end + 1)
    elif sentence.gap(first.end).strip() in DASHES:
        second = _single(sentence, first.end)
    if second and (span := _range(first, second)):
        return span
    if key in _RANGES or not first.unit:
        return None
    return first.dimension, (first.end, {"value": first.value, "type": "value", "unit": first.unit})


def _range(low: _Amount, high: _Amount) -> tuple[str, Found] | None:
    named = high if high.unit else low
    if not named.unit or low.value >= high.value or low.unit not in ("", "degree", named.unit):
        return None
    info = {
        "type": "interval",
        "from": {"value": low.value, "unit": named.unit},
        "to": {"value": high.value, "unit": named.unit},
    }
    return named.dimension, (high.end, info)


def _bounded(sentence: Scanner, start: int) -> tuple[str, Found] | None:
    for end in (start + 1, start + 2, start + 3):
        side = _BOUNDS.get(" ".join(sentence.keys[start:end]))
        if side and (amount := _single(sentence, end)) and amount.unit:
            bound = {"value": amount.value, "unit": amount.unit}
            info: dict[str, Any] = {"type": "interval", side: bound}
            return amount.dimension, (amount.end, info)
    return None


def _single(sentence: Scanner, start: int) -> _Amount | None:
    """A number with its unit, which is "" if it has none."""
    keys = sentence.keys
    if keys[start] in _CURRENCIES_BEFORE and (value := sentence.numbers[start + 1]) is not None:
        if keys[start + 2] == "k" and not sentence.gap(start + 2):
            return _Amount(start + 3, tidy(value * 1000), *UNITS[keys[start]])
        return _Amount(start + 2, value, *UNITS[keys[start]])
    found = sentence.amount(start) or _amount_in_words(keys, start)
    if found is None:
        return None
    value, end = found
    key = keys[end]
    if key in _PER and keys[end + 1] in _HUNDRED:
        return _Amount(end + 2, value, PERCENTAGE, "percent")
    if key in _SCALE_LETTERS and (not sentence.gap(end) or not keys[end + 1]) and abs(value) > 9:
        return _temperature(sentence, _Amount(end + 1, value, TEMPERATURE, _SCALE_LETTERS[key]))
    if key not in UNITS or not sentence.joined(end):
        return _Amount(end, value)
    amount = _Amount(end + 1, value, *UNITS[key])
    if amount.dimension == MONEY:
        return _money(sentence, amount)
    return _temperature(sentence, amount) if amount.dimension == TEMPERATURE else amount


def _amount_in_words(keys: list[str], start: int) -> tuple[Number, int] | None:
    for phrase, value in _AMOUNTS_IN_WORDS:
        end = start + len(phrase)
        if keys[start:end] == phrase and keys[end] in TRIGGERS:
            return None if keys[end + 1] in ("in", "store", "shop") else (value, end)
    return None


def _temperature(sentence: Scanner, amount: _Amount) -> _Amount:
    end, value, _, unit = amount
    keys = sentence.keys
    if keys[end : end + 3] == ["and", "a", "half"]:
        end, value = end + 3, value + (0.5 if value >= 0 else -0.5)
    dimension, scale = UNITS.get(keys[end], (TEMPERATURE, _SCALE_LETTERS.get(keys[end], "")))
    if unit == "degree" and dimension == TEMPERATURE and scale:
        end, unit = end + 1, scale
    if keys[end] == "below" and keys[end + 1] in ("0", ""):
        end, value = end + 1 + bool(keys[end + 1]), -abs(value)
    return _Amount(end, value, TEMPERATURE, unit)


def _money(sentence: Scanner, amount: _Amount) -> _Amount:
    end, value, _, unit = amount
    keys = sentence.keys
    is_weight = keys[end - 1].startswith("pound") and keys[end] == "of"
    is_prefix = not sentence.gap(end) and sentence.numbers[end] is not None  # "table 2 $30"
    if is_weight or (is_prefix and sentence.gap(end - 1)):
        return _Amount(end - 1, value)
    at = end + (keys[end] == "and")
    cents = sentence.whole(at, 1, 99)
    if cents and unit != "cent" and isinstance(value, int) and value >= 0 and sentence.joined(at):
        if UNITS.get(keys[at + 1]) == (MONEY, "cent"):
            return _Amount(at + 2, tidy(value + cents / 100), MONEY, unit)
        if at == end and cents >= 10 and keys[at + 1] not in COUNTED:  # "five pounds fifty"
            return _Amount(at + 1, tidy(value + cents / 100), MONEY, unit)
    return amount
