"""A user's file of word vectors, as a small table by token key."""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from dunnock.errors import DunnockError, Source
from dunnock.language.numbers import ORDINAL_MARK
from dunnock.language.tokens import tokenize

_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_MAX_LINE = 2**17
_FORMAT = "Use the text form of GloVe or fastText vectors (.txt, .vec or .vec.gz)."


def load_word_vectors(
    source: str,
    folder: Path,
    words: Iterable[str],
    *,
    dimensions: int = 64,
    general_words: int = 30_000,
) -> tuple[list[str], np.ndarray]:
    """Token keys and their vectors, float32 [keys, at most `dimensions`], centred and reduced.

    `source` is a GloVe or fastText text file, relative to `folder`. The keys are its first
    `general_words` words, which are its commonest, and those of the project's `words` that it has.
    """
    path, words = Path(folder) / source, set(words)
    if not path.is_file():
        raise DunnockError(
            f"{path}: no such file of word vectors. Give a path from the project folder."
        )
    keys, vectors = _read_file(path, words, general_words)
    return keys, _reduce(vectors, np.array([key in words for key in keys]), dimensions)


def _reduce(vectors: np.ndarray, is_used: np.ndarray, dimensions: int) -> np.ndarray:
    # PCA, weighted towards the project's words: a general vocabulary varies mostly in rare names.
    weights = np.where(is_used, 1, min(1, 100 / len(vectors))).astype(np.float32)
    centred = vectors - np.average(vectors, axis=0, weights=weights)  # [keys, width]
    _, axes = np.linalg.eigh(((centred.T * weights) @ centred).astype(np.float64))
    axes = axes[:, ::-1][:, :dimensions]  # [width, dimensions], most variance first
    # An axis's sign is arbitrary; fixing it gives the same table with any linear algebra library.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return centred @ axes.astype(np.float32)


def _key(word: str) -> str | None:
    """The key that a word has in a parse, or None if it is not exactly one token there."""
    if ordinal := _ORDINAL.fullmatch(word):
        return ORDINAL_MARK + ordinal[1]
    tokens = tokenize(word)
    if len(tokens) == 1 and tokens[0].end - tokens[0].start == len(word):
        return tokens[0].key
    return None


def _read_file(path: Path, wanted: set[str], general_words: int) -> tuple[list[str], np.ndarray]:
    rows: dict[str, np.ndarray] = {}
    width = 0
    for number, line in _lines(path):
        word, *rest = line.split(maxsplit=1)
        if not width:
            fields = line.split()
            if len(fields) == 2 and all(map(str.isdecimal, fields)):  # fastText's "count width"
                width = int(fields[1])
                continue
            width = len(fields) - 1
        key = _key(word)
        # Of "the" and "The", the commoner comes first and is kept.
        if key is None or key in rows or (len(rows) >= general_words and key not in wanted):
            continue
        values = rest[0].split() if rest else []
        if len(values) > width and not _is_number(values[0]):
            continue  # an entry of several words, such as GloVe's "at name@domain.com"
        rows[key] = _vector(values, width, Source(str(path), number))
    if len(rows) < 2:
        raise DunnockError(f"{path}: found no word vectors. {_FORMAT}")
    return list(rows), np.stack(list(rows.values()))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines that are not blank, streamed because these files run to gigabytes."""
    number = 0
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            while raw := file.readline(_MAX_LINE):
                number += 1
                if len(raw) == _MAX_LINE:
                    raise DunnockError(f"{path}:{number}: the line is too long. {_FORMAT}")
                if line := raw.decode("utf-8-sig" if number == 1 else "utf-8").strip():
                    yield number, line
    except UnicodeDecodeError:
        raise DunnockError(f"{path}:{number}: this is not UTF-8 text. {_FORMAT}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise DunnockError(f"{path}: cannot be read: {error}") from None


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[-+.\deE]*\d", text) is not None


def _vector(values: list[str], width: int, place: Source) -> np.ndarray:
    if len(values) != width or not width:
        raise DunnockError(
            f"{place}: expected a word and {width or 'its'} numbers, found {len(values)}. {_FORMAT}"
        )
    try:
        vector = np.array(values, np.float64)
    except ValueError as error:
        raise DunnockError(f"{place}: {error!s:.80}. {_FORMAT}") from None
    if not (np.abs(vector) < 1e9).all():
        raise DunnockError(f"{place}: a value is infinite, huge or not a number.")
    return vector.astype(np.float32)
