"""A Kneser-Ney trigram model, and word lists that know the probability of any prefix."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

History = tuple[str, ...]
"""The last two symbols, or fewer."""

_DISCOUNT = 0.8


class PrefixTable:
    """Strings with probabilities. Sorted, they serve as a prefix tree."""

    def __init__(self, probabilities: Mapping[str, float]) -> None:
        self.probabilities = probabilities
        self._sorted = sorted(probabilities)
        self._sums = [0.0, *accumulate(map(probabilities.__getitem__, self._sorted))]

    def starting_with(self, prefix: str) -> float:
        """The total probability of the strings that start with `prefix`."""
        first = bisect_left(self._sorted, prefix)
        if first == len(self._sorted) or not self._sorted[first].startswith(prefix):
            return 0.0
        return self._sums[bisect_left(self._sorted, prefix + "\U0010ffff")] - self._sums[first]


class NextWords(NamedTuple):
    """What follows a history: a weighted sum of prefix tables, and a share for words never seen."""

    levels: tuple[tuple[float, PrefixTable], ...]
    unseen: float

    def probability(self, symbol: str) -> float:
        return sum(weight * level.probabilities.get(symbol, 0.0) for weight, level in self.levels)

    def starting_with(self, prefix: str) -> float:
        return sum([weight * level.starting_with(prefix) for weight, level in self.levels])


class Trigrams:
    """Counts of sentences. The first symbol of each is given rather than predicted."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self._counts: dict[History, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for index in range(1, len(sentence)):
                self._count(tuple(sentence[max(0, index - 2) : index]), sentence[index])
        self.vocabulary = frozenset(self._counts[()])
        self._predictions: dict[History, NextWords] = {}

    def _count(self, history: History, symbol: str) -> None:
        self._counts[history][symbol] += 1
        # A shorter history counts the different contexts of a symbol, not its occurrences.
        if history and self._counts[history][symbol] == 1:
            self._count(history[1:], symbol)

    def after(self, history: History, symbol: str) -> History:
        """The longest end of `history + symbol` that the model has seen."""
        history = (*history[-1:], symbol)
        while history and history not in self._counts:
            history = history[1:]
        return history

    def predict(self, history: History) -> NextWords:
        """`history` must come from `after`."""
        if history not in self._predictions:
            counts = self._counts[history]
            total = counts.total()
            own = PrefixTable({symbol: (n - _DISCOUNT) / total for symbol, n in counts.items()})
            rest = _DISCOUNT * len(counts) / total
            shorter = NextWords((), 1.0)
            if history:
                shorter = self.predict(self.after((), history[1]) if history[1:] else ())
            levels = ((1.0, own), *((rest * weight, level) for weight, level in shorter.levels))
            self._predictions[history] = NextWords(levels, rest * shorter.unseen)
        return self._predictions[history]
