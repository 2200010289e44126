"""How lists of names and tables of 4-bit numbers are stored as arrays."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

_MAX_NAMES = 1_000_000
_MAX_NAME_BYTES = 16 * 2**20


def name_table(names: Sequence[str]) -> np.ndarray:
    """Names as one array of UTF-8 lines, which loads much faster than JSON."""
    return np.frombuffer("".join(name + "\n" for name in names).encode(), np.uint8)


def names_of(table: np.ndarray) -> list[str]:
    """The names in a `name_table`."""
    if table.nbytes > _MAX_NAME_BYTES or np.count_nonzero(table == ord("\n")) > _MAX_NAMES:
        raise ValueError(f"a table has more than {_MAX_NAMES:,} names or 16 MiB")
    return table.tobytes().decode().split("\n")[:-1]


def sorted_word_parts(
    names: Sequence[str], vectors: np.ndarray, scales: np.ndarray
) -> dict[str, np.ndarray]:
    """Word vectors as parts of a bundle, in the order that they are searched in."""
    order = sorted(range(len(names)), key=names.__getitem__)
    return {
        "nlu/vector_words.npy": name_table([names[row] for row in order]),
        "nlu/vectors.npy": vectors[order],
        "nlu/vector_scales.npy": scales[order],
    }


def packed(table: np.ndarray) -> np.ndarray:
    """int8 [rows, width] from -8 to 7 as uint8 [rows, width / 2]: low bits, then high bits."""
    nibbles = np.pad(table, [(0, 0), (0, table.shape[1] % 2)]).view(np.uint8) & 15
    return nibbles[:, ::2] | nibbles[:, 1::2] << 4


def row_reader(table: np.ndarray, width: int) -> Callable[[np.ndarray], np.ndarray]:
    """A function from indices [n] to rows [n, width]. A `packed` table stays packed in memory."""
    if table.shape[1] != (width if table.dtype != np.uint8 else (width + 1) // 2):
        raise ValueError(f"a table of the shape {table.shape} has no rows of {width}")
    if table.dtype != np.uint8:
        return partial(table.take, axis=0)
    byte = np.arange(256)
    pairs = ((np.stack([byte & 15, byte >> 4], axis=1) ^ 8) - 8).astype(np.float32)
    return lambda rows: pairs.take(table.take(rows, 0), 0).reshape(len(rows), -1)[:, :width]


def width_of(table: np.ndarray) -> int:
    """The columns of a table, whose number must be even if it is `packed`."""
    return table.shape[1] * (2 if table.dtype == np.uint8 else 1)
