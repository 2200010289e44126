"""A project's regexes, which must not be able to hang the robot.

They run on the `regex` package, which has the syntax of `re` and, unlike it, a time limit.
"""

import logging
import math
import re
from functools import lru_cache

_log = logging.getLogger(__name__)
_SECONDS = 0.1
_MAX_REPEATS = 20_000
_COUNT = re.compile(r"(\)?)\s*\{(\d+)")
_GLOBAL_FLAGS = re.compile(r"(?<!\\)\(\?[aimsux]+\)")


class Regex:
    """A pattern that ignores case. Raises ValueError, with the cause, if it cannot be used."""

    def __init__(self, pattern: str) -> None:
        import regex  # most projects have no pattern, and it costs 13 ms

        # The Pythons that Rasa runs on apply flags such as (?s) to the whole, wherever they are.
        flags_first = "".join(_GLOBAL_FLAGS.findall(pattern)) + _GLOBAL_FLAGS.sub("", pattern)
        # Compiling writes each counted repetition out. This is as if every group held the next.
        counts = [(is_group, max(int(count), 1)) for is_group, count in _COUNT.findall(pattern)]
        longest = max((count for is_group, count in counts if not is_group), default=1)
        if longest * math.prod(count for is_group, count in counts if is_group) > _MAX_REPEATS:
            raise ValueError(f"its counts multiply to more than {_MAX_REPEATS:,}")
        try:
            self._compiled = regex.compile(flags_first, regex.IGNORECASE, cache_pattern=False)
        except (regex.error, OverflowError, RecursionError) as error:
            raise ValueError(str(error)) from error
        # A sentence of several commands is searched once for each of its pieces.
        self.spans = lru_cache(maxsize=1)(self._spans)

    def _spans(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each match that is not empty. None, if the search takes too long."""
        try:
            found = [match.span() for match in self._compiled.finditer(text, timeout=_SECONDS)]
        except (TimeoutError, MemoryError):
            _log.warning("Gave up on the regex %r. Make it backtrack less.", self._compiled.pattern)
            return []
        return [(start, end) for start, end in found if start < end]
