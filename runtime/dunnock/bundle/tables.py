"""How lists of names and tables of 4-bit numbers are stored as arrays."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np


def name_table(names: Sequence[str]) -> np.ndarray:
    """Names as one array of UTF-8 lines, which loads much faster than JSON."""
    return np.frombuffer("".join(name + "\n" for name in names).encode(), np.uint8)


def names_of(table: np.ndarray) -> list[str]:
    """The names in a `name_table`."""
    return table.tobytes().decode().split("\n")[:-1]


def packed(table: np.ndarray) -> np.ndarray:
    """int8 [rows, width] from -8 to 7 as uint8 [rows, width / 2], the even column in the low bits."""
    nibbles = np.pad(table, [(0, 0), (0, table.shape[1] % 2)]).view(np.uint8) & 15
    return nibbles[:, ::2] | nibbles[:, 1::2] << 4


def row_reader(table: np.ndarray, width: int) -> Callable[[np.ndarray], np.ndarray]:
    """A function from indices [n] to rows [n, width]. A `packed` table stays packed in memory."""
    if table.dtype != np.uint8:
        return partial(table.take, axis=0)
    byte = np.arange(256)
    pairs = ((np.stack([byte & 15, byte >> 4], axis=1) ^ 8) - 8).astype(np.float32)
    return lambda rows: pairs.take(table.take(rows, 0), 0).reshape(len(rows), -1)[:, :width]


def width_of(table: np.ndarray) -> int:
    """The columns of a table, whose number must be even if it is `packed`."""
    return table.shape[1] * (2 if table.dtype == np.uint8 else 1)
