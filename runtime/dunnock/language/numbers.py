"""Joins spoken and written numbers into single tokens, so "twenty five" and "25" parse alike."""

import re

from dunnock.language.number_words import SCALES, is_number_word, whole_numbers
from dunnock.language.tokens import Token, tokenize, words
from dunnock.language.words import WordSets, base_language

ORDINAL_MARK = "#"
"""Starts the key of an ordinal: "third" and "3rd" are both "#3". No word's key starts with it."""
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)

_DECIMAL_COMMA = words(
    "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no "
    "pl pt ro ru sk sl sq sr sv tr uk uz vi"
)
_MAX_DIGITS = 24
_MAX_NUMBER_WORDS = 32
_MAX_REMEMBERED_WORDS = 8192
_HYPHENS = "-‐‑"
_GROUPED = {
    # Groups of two are the Indian way: 1,00,000.
    ",": re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ".": re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}
_DECIMAL = re.compile(r"\d+\.\d+")
_DIGITS = re.compile(r"\d+")
_GROUP_GAPS = "\u00a0\u202f\u2009"
_THREE_DIGITS = re.compile(r"\d{3}(?:[.,]\d+)?")
_SCALE_WORDS = ("hundred", "thousand", "million", "billion")
_HOURS = words("heure heures midi minuit una uma")  # "huit heures moins cinq"


def is_number(key: str) -> bool:
    """Whether a token's key is a number in digits."""
    return key[0].isdecimal() or key[0] in ("-", ORDINAL_MARK)


def is_ordinal(token: Token) -> bool:
    """Whether a merged token is a rank, such as "third", rather than an amount."""
    return token.key[0] == ORDINAL_MARK


class NumberReader:
    """Reads digits in any language, and number words in the languages of text2num."""

    def __init__(self, language: str) -> None:
        self._language = base_language(language)
        self._words = WordSets(self._language, "numbers")
        self._english = self._language == "en"
        self._thousands = "." if self._language in _DECIMAL_COMMA else ","
        self._ordinary: set[str] = set()
        """Words that text2num has already found to be no numbers."""

    def tokens(self, text: str) -> list[Token]:
        """The tokens of a text, with each number as one that has `number` set and digits for a key.

        A clock time such as "7:30" becomes two numbers, as "seven thirty" does.
        """
        for token in (tokens := tokenize(text)):
            if token.key not in self._ordinary and self._is_numeric(token.key):
                return self._join(text, self._read_parts(text, tokens))
        return tokens

    def _is_numeric(self, key: str) -> bool:
        if key in self._ordinary:
            return False
        if key[:1].isdecimal() or is_number_word(key, self._language):
            return True
        if len(self._ordinary) >= _MAX_REMEMBERED_WORDS:
            self._ordinary.clear()
        if len(key) <= 40:
            self._ordinary.add(key)
        return False

    def _read_parts(self, text: str, tokens: list[Token]) -> list[Token]:
        """Read whole numbers in words and anything in digits, but no signs or spoken decimals."""
        parts: list[Token] = []
        end = 0
        for index, token in enumerate(tokens):
            if index < end:
                continue
            if not self._is_numeric(token.key):
                parts.append(token)
            elif token.key[0].isdecimal():
                parts += self._read_digits(token)
            else:
                end = self._end_of_words(text, tokens, index)
                parts += self._read_words(tokens, index, end)
        return parts

    def _read_digits(self, token: Token) -> list[Token]:
        key, start, end, _ = token
        if len(key) > _MAX_DIGITS:
            return [token]
        if not key.isascii():
            key = _DIGITS.sub(lambda run: str(int(run[0])).zfill(len(run[0])), key)
        if key.isdecimal():
            return [Token(key, start, end, int(key))]  # "007" keeps its zeros
        if ":" in key:
            return [
                Token(run[0], start + run.start(), start + run.end(), int(run[0]))
                for run in _DIGITS.finditer(key)
            ]
        plain = (
            key.replace(self._thousands, "") if _GROUPED[self._thousands].fullmatch(key) else key
        )
        if self._thousands == ".":
            plain = plain.replace(",", ".")
        if plain.isdecimal() or _DECIMAL.fullmatch(plain):
            return [_number(float(plain), start, end)]
        return [Token(key, start, end)]  # a date, a version or a list

    def _end_of_words(self, text: str, tokens: list[Token], first: int) -> int:
        end = first + 1
        for index in range(end, min(len(tokens), first + _MAX_NUMBER_WORDS)):
            key = tokens[index].key
            if key[:1].isdecimal() or not _follows(text, tokens[index - 1], tokens[index]):
                break
            if self._is_numeric(key):
                end = index + 1
            elif key not in self._words.joiners or index > end:
                break
        return end

    def _read_words(self, tokens: list[Token], first: int, end: int) -> list[Token]:
        last = tokens[end - 1]
        if self._is_not_a_number(tokens, first, end):
            return [*self._read_words(tokens, first, end - 1), last] if end - first > 1 else [last]
        run = tokens[first:end]
        parts: list[Token] = []
        keys, done = tuple(token.key for token in run), 0
        for start, stop, value, ordinal in whole_numbers(keys, self._language):
            parts += run[done:start]
            key = f"{ORDINAL_MARK}{value}" if ordinal else str(value)
            parts.append(Token(key, run[start].start, run[stop - 1].end, value))
            done = stop
        return parts + run[done:]

    def _is_not_a_number(self, tokens: list[Token], first: int, end: int) -> bool:
        """Whether the last of a run of number words is an article, a pronoun or a unit."""
        key, alone, lists = tokens[end - 1].key, end - first == 1, self._words
        before = tokens[first - 1].key if first else ""
        after = tokens[end].key if end < len(tokens) else ""
        if not self._english:
            if key in ("secondo", "segundo"):
                return before[:1].isdecimal() or tokens[end - 2].key in self._words.articles
            return alone and key in lists.articles and after not in lists.points
        if key == "second":
            if alone:
                return before in lists.before_the_unit or before[:1].isdecimal()
            is_rank = before in lists.before_the_rank or after in lists.after_the_rank
            is_date = before in MONTH_NAMES or after in MONTH_NAMES
            return not (is_rank or is_date) or after in lists.after_the_unit
        if key != "one" or after in lists.after_a_count or after[:1].isdecimal():
            return False
        if not alone:  # "the third one"
            return any(rank for *_, rank in whole_numbers((tokens[end - 2].key,), "en"))
        if before in lists.determiners or before in lists.choosers:
            return True
        if first < 2:
            return False
        is_described = tokens[first - 2].key in lists.determiners  # "the red one"
        is_described &= before not in lists.before_a_count
        return is_described or before in lists.ordinal_suffixes  # "the 3rd one"

    def _join(self, text: str, parts: list[Token]) -> list[Token]:
        """Give each number the parts that belong to it on its right, then those on its left."""
        merged: list[Token] = []
        end = 0
        for index, token in enumerate(parts):
            if index < end:
                continue
            if token.number is not None and token.key[0] != ORDINAL_MARK:
                end = index + 1
                while end < len(parts) and (longer := self._extend(text, token, parts, end)):
                    token, end = longer
                if token.key[0] != ORDINAL_MARK:
                    token = self._take_prefixes(text, token, merged)
            merged.append(token)
        return merged

    def _extend(
        self, text: str, token: Token, parts: list[Token], index: int
    ) -> tuple[Token, int] | None:
        """The number joined with what follows from `index`, and the index after that."""
        value, following = token.number, parts[index]
        if value is None or token.key[0] == ORDINAL_MARK or value >= SCALES[-1]:
            return None
        gap = text[token.end : following.start]
        whole = isinstance(value, int)
        if whole and self._marks_ordinal(gap, token, parts, index):
            end = token.end if gap else following.end
            return Token(f"{ORDINAL_MARK}{value}", token.start, end, value), index + (not gap)
        if following.number is not None:
            if self._is_group(text, gap, token, following):
                value = value * 1000 + following.number
                return _number(value, token.start, following.end), index + 1
            if (
                following.number in SCALES
                and 0 < value < following.number
                and gap == " "
                and (not whole or text[token.start].isdecimal())
                and text[following.start : following.end].isalpha()  # not "one million"
            ):
                return _number(value * following.number, token.start, following.end), index + 1
        elif whole and following.key in self._words.points and gap.isspace():
            digits, scale, end = self._decimals(text, parts, index + 1)
            if digits:
                value = float(f"{value}.{digits}") * scale
                return _number(value, token.start, parts[end - 1].end), end
        elif whole and self._english and following.key == "and":
            rest = [part.key for part in parts[index + 1 : index + 3]]
            if rest == ["a", "half"]:
                return _number(value + 0.5, token.start, parts[index + 2].end), index + 3
        return None

    def _marks_ordinal(self, gap: str, token: Token, parts: list[Token], index: int) -> bool:
        if not gap:
            return parts[index].key in self._words.ordinal_suffixes
        is_dotted = gap == ". " and index > 1
        return is_dotted and parts[index - 2].key in self._words.dotted_ordinal_after

    def _is_group(self, text: str, gap: str, token: Token, following: Token) -> bool:
        """Whether `following` is the next three digits of a number written as "12 000"."""
        if len(gap) != 1 or not (gap in _GROUP_GAPS or (gap == " " and self._language == "fr")):
            return False
        return (
            isinstance(token.number, int)
            and token.key[0] != "0"
            and text[token.start].isdecimal()
            and _THREE_DIGITS.fullmatch(text, following.start, following.end) is not None
        )

    def _decimals(self, text: str, parts: list[Token], first: int) -> tuple[str, int, int]:
        """The digits said after "point", any scale said after them, and the next index."""
        digits, end = "", first
        for part in parts[first : first + 8]:
            key = "0" if self._english and part.key == "oh" else part.key
            if not (key.isdecimal() and len(key) <= _MAX_DIGITS):
                break
            if not _follows(text, parts[end - 1], part):
                break
            for scale in SCALES[:0:-1]:  # "five million" in "one point five million"
                if int(key) >= scale and int(key) % scale == 0 and text[part.start].isalpha():
                    return digits + str(int(key) // scale), scale, end + 1
            if len(key) > 1 and digits.strip("0"):
                break
            digits, end = digits + key, end + 1
            if len(key) > 1:
                break
        return digits, 1, end

    def _take_prefixes(self, text: str, token: Token, merged: list[Token]) -> Token:
        """Move an article, a point or a sign from the end of `merged` into the number."""
        _, start, end, value = token
        assert value is not None
        if merged and merged[-1].number is None and _follows(text, merged[-1], token):
            word = merged[-1].key
            earlier = merged[-2] if len(merged) > 1 else None
            after_number = earlier is not None and earlier.number is not None
            opens_amount = earlier is None or earlier.key in self._words.before_a_bare_point
            if self._english and word == "a" and text[start:end].lower().startswith(_SCALE_WORDS):
                start = merged.pop().start
            elif self._english and word == "oh" and after_number and value < 10:
                return Token(f"0{token.key}", merged.pop().start, end, value)  # "seven oh five"
            elif word == "point" and self._english and token.key.isdecimal() and opens_amount:
                start, value = merged.pop().start, float(f"0.{token.key}")
        if text[start - 1 : start] == "." and token.key.isdecimal() and _opens(text, start - 1):
            start, value = start - 1, float(f"0.{token.key}")
        # After another number, a dash is a range and "minus" is a subtraction.
        if start and text[start - 1] in "-−" and _opens(text, start - 1):
            if not merged or merged[-1].number is None:
                start, value = start - 1, -value
        elif merged and merged[-1].key in self._words.minus and text[merged[-1].end : start] == " ":
            earlier = merged[-2] if len(merged) > 1 else None
            if earlier is None or (earlier.number is None and earlier.key not in _HOURS):
                start, value = merged.pop().start, -value
        return token if start == token.start else _number(value, start, end)


def _number(value: float, start: int, end: int) -> Token:
    value = round(value, 9)
    if value == int(value):
        return Token(str(int(value)), start, end, int(value))
    return Token(f"{value:.9f}".rstrip("0") if abs(value) < 1e-4 else str(value), start, end, value)


def _follows(text: str, left: Token, right: Token) -> bool:
    """Whether only spaces or a hyphen part two tokens. A comma makes "twenty, five" two numbers."""
    gap = text[left.end : right.start]
    return gap == " " or gap.isspace() or (len(gap) == 1 and gap in _HYPHENS)


def _opens(text: str, index: int) -> bool:
    """Whether the character at `index` starts a word."""
    return index == 0 or text[index - 1].isspace() or text[index - 1] in "(=-−$€£"
