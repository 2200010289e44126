"""Pre-trained vectors for tens of thousands of words, which a project need not have used."""

import re
from bisect import bisect_right
from collections.abc import Callable

import numpy as np

from dunnock.bundle.tables import row_reader
from dunnock.language.numbers import ORDINAL_MARK, is_number

CONTINUES = "##"
"""Starts the name of a piece from inside a word."""
_LONGEST_WORD = 24
_MOST_WORDS = 1_000_000
_PAGE = 32
_LINES_OF_A_PAGE = re.compile(rb"(?m)^(?:.*\n){1,%d}" % _PAGE)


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
    """Finds words in their sorted `name_table`, by pages: a dict would outweigh the vectors."""

    def __init__(
        self, names: np.ndarray, vectors: np.ndarray, scales: np.ndarray, width: int
    ) -> None:
        if not np.count_nonzero(names == ord("\n")) == len(vectors) == len(scales) <= _MOST_WORDS:
            raise ValueError("the word vectors are of other words")
        self._pages = [b"\n" + page for page in _LINES_OF_A_PAGE.findall(names.data)]
        self._vectors, self._scales = row_reader(vectors, width), scales.astype(np.float32)
        self.width = width

    def find(self, name: str) -> int | None:
        """The row of a whole word or a piece."""
        line = f"\n{name}\n".encode()
        # No UTF-8 has the byte 255, so a page that begins with this very line sorts before it.
        page = bisect_right(self._pages, line + b"\xff") - 1
        if page < 0 or (at := self._pages[page].find(line)) < 0:
            return None
        return page * _PAGE + self._pages[page].count(b"\n", 0, at)

    def vector(self, key: str) -> np.ndarray:
        """float32 [width], of length 1, or zeros for a word that cannot be spelled."""
        if not (rows := pieces_of(key, self.find)):
            return np.zeros(self.width, np.float32)
        indices = np.array(rows)
        vector = self._scales.take(indices).dot(self._vectors(indices))
        return vector * (float(vector.dot(vector)) + 1e-9) ** -0.5
