"""The NLU's lookup tables in each precision. They make up most of a bundle."""

import numpy as np

from dunnock.bundle.archive import Bundle, Parts

_MAX_WEIGHTS = 300_000
"""The smallest linear weights beyond this many become zeros, which compress to almost nothing."""
_EMBEDDING_LEVELS = 31
"""6 bits are as accurate as 8 here, and compress a quarter smaller."""


def quantize_rows(table: np.ndarray, levels: int = 127) -> tuple[np.ndarray, np.ndarray]:
    """A table [rows, width] as int8 from -levels to levels, and one float32 scale per row."""
    scales = (np.abs(table).max(axis=1, initial=1e-9) / levels).astype(np.float32)
    return np.rint(table / scales[:, None]).astype(np.int8), scales


def quantized_tables(trained: Bundle, precision: str) -> Parts:
    """The parts to replace in a float32 bundle, for `float16`, `int8` or `int4` tables."""
    embeddings, weights = trained.array("nlu/embeddings.npy"), trained.array("nlu/weights.npy")
    if precision == "float16":
        return {
            "nlu/embeddings.npy": embeddings.astype(np.float16),
            "nlu/weights.npy": weights.astype(np.float16),
        }
    stored, scales = quantize_rows(embeddings, _EMBEDDING_LEVELS)
    weights = _pruned(weights, _MAX_WEIGHTS)
    step = np.abs(weights).max(initial=1e-9) / np.float32(127)
    return {
        "nlu/embeddings.npy": stored,
        "nlu/embedding_scales.npy": scales,
        "nlu/weights.npy": np.rint(weights / step).astype(np.int8),
        "nlu/weight_scales.npy": np.float32(step),
    }


def _pruned(table: np.ndarray, kept: int) -> np.ndarray:
    if table.size <= kept:
        return table
    sizes = np.abs(table)
    return np.where(sizes < np.partition(sizes, -kept, None)[-kept], np.float32(0), table)
