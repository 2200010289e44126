"""The NLU's lookup tables in each precision. They make up most of a bundle.

A bundle is compressed, so a table's size depends on how many distinct values it has, not on its
dtype. Rows of rare features are therefore rounded more coarsely than those of common ones.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from dunnock.bundle.archive import Bundle, Parts
from dunnock.bundle.tables import name_table, names_of, packed


class _Grid(NamedTuple):
    """Chosen on folds 1 and 2 of the NLU benchmark."""

    levels: int
    """The largest stored number."""
    embedding_step: float
    """The rounding step for a word seen once, in standard deviations of the table."""
    linear_weights: int
    """How many of the linear model's weights are kept. The smaller ones are pruned."""


_GRIDS = {"int8": _Grid(127, 0.1, 400_000), "int4": _Grid(7, 1.6, 150_000)}
_PART_OF_WORD = 2
"""An n-gram is one of many in its word, so its steps can be this much larger."""


def quantized_tables(trained: Bundle, precision: str) -> Parts:
    """The parts to replace in a float32 bundle, for `float16`, `int8` or `int4` tables."""
    if "nlu/weights.npy" not in trained:  # a project of stories alone
        return {}
    embeddings, weights = trained.array("nlu/embeddings.npy"), trained.array("nlu/weights.npy")
    if precision == "float16":
        return {
            "nlu/embeddings.npy": embeddings.astype(np.float16),
            "nlu/weights.npy": weights.astype(np.float16),
        }
    grid, names = _GRIDS[precision], names_of(trained.array("nlu/features.npy"))
    idf = trained.array("nlu/rarity.npy")
    is_gram = np.array([name[1:2] != ":" for name in names] + [False])  # others have a prefix
    steps = grid.embedding_step * _coarseness(embeddings, idf.astype(np.float32), is_gram)
    embeddings, embedding_scales = quantize_rows(embeddings, grid.levels, steps)
    step = 2 * _smallest_kept(weights, grid.linear_weights)
    weights, weight_scales = quantize_rows(weights, grid.levels, step)
    parts: Parts = {
        "nlu/embeddings.npy": embeddings,
        "nlu/embedding_scales.npy": embedding_scales,
        "nlu/weights.npy": weights,
        "nlu/weight_scales.npy": weight_scales,
    }
    if precision == "int8":
        return parts

    if (vectors := trained.array("nlu/vectors.npy")).dtype == np.int8:  # a user's, not yet packed
        scales = trained.array("nlu/vector_scales.npy").astype(np.float32)
        vectors, scales = quantize_rows(vectors * scales[:, None], grid.levels)
        parts |= {"nlu/vectors.npy": packed(vectors), "nlu/vector_scales.npy": scales}
    # An n-gram that has no embedding and no weight left is not worth its name.
    kept = ~is_gram | weights.any(axis=1) | (np.arange(len(weights)) < len(embeddings))
    return parts | {
        "nlu/embeddings.npy": packed(embeddings),
        "nlu/features.npy": name_table(list(compress(names, kept))),
        "nlu/rarity.npy": idf[kept],
        "nlu/weights.npy": packed(weights[kept]),
        "nlu/weight_scales.npy": weight_scales[kept],
    }


def quantize_rows(
    table: np.ndarray, levels: int = 127, steps: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """A table [rows, width] as int8 within `levels`, and a scale per row, at least `steps`."""
    finest = np.abs(table).max(axis=1, initial=1e-4 * levels) / (levels + 0.49)
    # Three scales to an octave are plenty, and compress to a few bits each.
    scales = np.exp2(np.ceil(3 * np.log2(np.maximum(finest, steps))) / 3).astype(np.float16)
    return np.rint(table / scales[:, None]).clip(-levels, levels).astype(np.int8), scales


def _coarseness(embeddings: np.ndarray, idf: np.ndarray, is_gram: np.ndarray) -> np.ndarray:
    """Relative rounding steps [rows]. The higher a feature's IDF, the larger its step."""
    rows = len(embeddings)
    counts = np.exp(idf[-1] - idf[:rows])  # of sentences, plus one
    is_counted = counts > 1.5  # the unknown word and the patterns are not, and stay fine
    spread = embeddings.std() if rows else 0.0
    return spread * counts**-0.25 * np.where(is_gram[:rows], _PART_OF_WORD, 1) * is_counted


def _smallest_kept(table: np.ndarray, kept: int) -> float:
    return float(np.partition(np.abs(table), -kept, None)[-kept]) if table.size > kept else 0.0
