"""The weights that English projects start from, as `dunnock_training.pretraining` writes them."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dunnock.bundle.tables import name_table, packed
from dunnock_training.nlu.tables import quantize_rows

SHIPPED = Path(__file__).with_name("pretrained_en.npz")
_LEVELS = 7


class Pretrained(NamedTuple):
    """The arrays of a `WordTable`, and the weights of an `Encoder` and then of a `Meaning`."""

    names: np.ndarray
    vectors: np.ndarray
    scales: np.ndarray
    weights: list[np.ndarray]


@cache
def pretrained() -> Pretrained:
    """The shipped weights."""
    with np.load(SHIPPED) as file:
        weights = [file[name].astype(np.float32) for name in file if name.startswith("weight-")]
        return Pretrained(file["names"], file["vectors"], file["scales"], weights)


def write_pretrained(
    path: Path, names: Sequence[str], table: np.ndarray, weights: Sequence[np.ndarray]
) -> None:
    """The table is 4-bit from here on, so a project learns from the values that the robot reads."""
    vectors, scales = quantize_rows(table, _LEVELS)
    arrays = {"names": name_table(names), "vectors": packed(vectors), "scales": scales}
    arrays |= {f"weight-{i}": weight.astype(np.float16) for i, weight in enumerate(weights)}
    np.savez_compressed(path, allow_pickle=False, **arrays)
