"""A sentence as the grammars see it. Each rule takes a token index and returns where it ended."""

from typing import Any

from dunnock.language.numbers import ORDINAL_MARK, is_ordinal
from dunnock.language.tokens import Token

Number = int | float
Found = tuple[int, dict[str, Any]]
"""The index after a quantity's last token, and what Duckling would give as its `value`."""

DASHES = ("-", "–", "—")
_PADDING = 8


def tidy(number: Number) -> Number:
    """An integer if it is whole, and without the noise of binary fractions."""
    number = round(number, 9)
    return int(number) if number == int(number) else number


class Scanner:
    """A sentence's keys and numbers by index. A little past either end they are "" and None."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens, self.length = text, tokens, len(tokens)
        self.keys = [token.key for token in tokens] + [""] * _PADDING
        self.numbers = [None if is_ordinal(token) else token.number for token in tokens]
        self.numbers += [None] * _PADDING

    def gap(self, index: int) -> str:
        """The spaces and punctuation before a token."""
        if not 0 < index < self.length:
            return "\n"
        return self.text[self.tokens[index - 1].end : self.tokens[index].start]

    def written(self, index: int) -> str:
        """A token as it stands in the text."""
        return self.text[self.tokens[index].start : self.tokens[index].end]

    def joined(self, index: int) -> bool:
        """Whether a token carries on the phrase before it, with no comma or full stop between."""
        return self.gap(index).strip(" \t\u00a0\u202f") in ("", "-", "'", "’")

    def whole(self, index: int, low: int, high: int) -> int | None:
        """The token's value if it is a whole number from `low` to `high`."""
        number = self.numbers[index]
        return number if isinstance(number, int) and low <= number <= high else None

    def rank(self, index: int) -> int | None:
        """The token's value if it is an ordinal."""
        key = self.keys[index]
        return int(key[1:]) if key[:1] == ORDINAL_MARK else None

    def amount(self, index: int) -> tuple[Number, int] | None:
        """A number, with a written fraction such as "1/2" or "1 1/2", and the index after it."""
        number = self.numbers[index]
        if number is None:
            return None
        if fraction := self._fraction(index):
            return fraction, index + 2
        if number > 0 and self.gap(index + 1) == " " and (fraction := self._fraction(index + 1)):
            return number + fraction, index + 3
        return number, index + 1

    def _fraction(self, index: int) -> float | None:
        above, below = self.whole(index, 1, 9), self.whole(index + 1, 2, 10)
        if not (above and below and above < below):
            return None
        slashes = [self.gap(index + step) == "/" for step in range(3)]  # "1/2/2030" is a date
        return above / below if slashes == [False, True, False] else None
