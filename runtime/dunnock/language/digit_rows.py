"""Codes and room numbers that are said digit by digit: "four oh two", "A B double seven"."""

from collections.abc import Sequence

from dunnock.language.tokens import Token

_ZEROS = ("oh", "o")
_REPEATS = {"double": 2, "triple": 3}
_DIGIT_WORDS = frozenset((*_ZEROS, *_REPEATS))


def number_runs(text: str, tokens: Sequence[Token], joiners: str = " -") -> list[range]:
    """Each number, or row of digits such as "four oh two". Only `joiners` may part them."""
    runs: list[range] = []
    for index, token in enumerate(tokens):
        if token.number is None and token.key not in _DIGIT_WORDS:
            continue
        is_next = runs and runs[-1].stop == index
        goes_on = is_next and not text[tokens[index - 1].end : token.start].strip(joiners)
        runs.append(range(runs.pop().start if goes_on else index, index + 1))
    return [run for run in runs if any(tokens[index].number is not None for index in run)]


def is_spelt_out(words: Sequence[Token]) -> bool:
    """Whether a run of numbers is three or more single digits."""
    return len(words) > 2 and all(len(word.key) == 1 or word.key in _DIGIT_WORDS for word in words)


def digit_count(words: Sequence[Token]) -> int:
    """How many digits a run of numbers has. The "double" of "double seven" adds one."""
    return sum(1 if word.key in _DIGIT_WORDS else len(word.key) for word in words)


def spelt_code(keys: Sequence[str]) -> str | None:
    """AB770 for "a b double 7 oh". None if any word is neither digits nor a letter."""
    code, times = "", 1
    for key in keys:
        if not (key.isdecimal() or key in _DIGIT_WORDS or len(key) == 1):
            return None
        if key not in _REPEATS:
            code += ("0" if key in _ZEROS else key.upper()) * times
        times = _REPEATS.get(key, 1)
    return code
