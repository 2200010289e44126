"""Recognizes the usual kind of regex that one sentence can keep busy for hours.

`re` has no time limit and holds the interpreter's lock, so such a pattern would freeze the robot.
"""

from re import _parser  # type: ignore[attr-defined]
from typing import Any

_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
_MANY = 16


def backtracks_without_end(pattern: str) -> bool:
    r"""Whether a valid pattern repeats a repetition before something required, as `(\w+ ?)+$`."""
    return _has_nested_repeat(list(_parser.parse(pattern)), is_followed=False)


def _has_nested_repeat(items: list[Any], is_followed: bool) -> bool:
    for place, (kind, value) in enumerate(items):
        # With nothing after it that can fail, the first way to match is the only one tried.
        can_fail = is_followed or not all(map(_is_optional, items[place + 1 :]))
        if can_fail and kind in _REPEATS and value[1] > _MANY and _is_a_run(list(value[2])):
            return True
        if any(_has_nested_repeat(inner, can_fail) for inner in _sequences(kind, value)):
            return True
    return False


def _is_a_run(items: list[Any]) -> bool:
    """Whether one repetition alone can match a sequence, so that a run splits in many ways."""
    required = [item for item in items if not _is_optional(item)]
    return len(required) < 2 and any(
        (kind in _REPEATS and value[1] > _MANY) or any(map(_is_a_run, _sequences(kind, value)))
        for kind, value in required or items
    )


def _is_optional(item: Any) -> bool:
    kind, value = item
    return kind in _REPEATS and value[0] == 0


def _sequences(kind: Any, value: Any) -> list[list[Any]]:
    if kind is _parser.BRANCH:
        return [list(branch) for branch in value[1]]
    return [list(value[-1])] if kind is _parser.SUBPATTERN or kind in _REPEATS else []
