"""Pre-trained vectors for tens of thousands of words, which a project need not have used."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from dunnock.bundle.tables import row_reader
from dunnock.language.numbers import ORDINAL_MARK, is_number

CONTINUES = "##"
"""Starts the name of a piece from inside a word."""
_LONGEST_WORD = 24
_MOST_WORDS = 1_000_000


def general_name(key: str) -> str:
    """A word's own key. Numbers share a name by their length, and all ordinals share one."""
    if not is_number(key):
        return key
    return "n:" + (ORDINAL_MARK if key[0] == ORDINAL_MARK else "0" * min(len(key), 4))


def pieces_of(key: str, find: Callable[[str], int | None]) -> list[int]:
    """A word's row, or else those of the longest pieces that spell it, or else none."""
    if (row := find(key)) is not None or (row := find(general_name(key))) is not None:
        return [row]
    rows: list[int] = []
    rest = key if len(key) <= _LONGEST_WORD else ""
    while rest:
        for end in range(len(rest), 0, -1):
            if (row := find((CONTINUES if rows else "") + rest[:end])) is not None:
                break
        else:
            return []
        rows.append(row)
        rest = rest[end:]
    return rows


class WordTable:
    """Finds words by bisection in their sorted `name_table`: a dict would outweigh the vectors."""

    def __init__(
        self, names: np.ndarray, vectors: np.ndarray, scales: np.ndarray, width: int
    ) -> None:
        if not np.count_nonzero(names == ord("\n")) == len(vectors) == len(scales) <= _MOST_WORDS:
            raise ValueError("the word vectors are of other words")
        self._names = names.tobytes()
        self._starts = np.append(0, np.flatnonzero(names == ord("\n")) + 1).data
        self._vectors, self._scales = row_reader(vectors, width), scales.astype(np.float32)
        self.width = width

    def find(self, name: str) -> int | None:
        """The row of a whole word or a piece."""
        wanted, rows = name.encode(), range(len(self._scales))
        row = bisect_left(rows, wanted, key=self._name)
        return row if row in rows and self._name(row) == wanted else None

    def _name(self, row: int) -> bytes:
        return self._names[self._starts[row] : self._starts[row + 1] - 1]

    def vector(self, key: str) -> np.ndarray:
        """float32 [width], of length 1, or zeros for a word that cannot be spelled."""
        if not (rows := pieces_of(key, self.find)):
            return np.zeros(self.width, np.float32)
        vector = self._scales.take(rows) @ self._vectors(np.array(rows))
        return vector * (float(vector @ vector) + 1e-9) ** -0.5
