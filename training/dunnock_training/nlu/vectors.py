"""Pre-trained word vectors, as the table that the robot looks rows up in."""

from collections.abc import Iterable, Sequence

import numpy as np

from dunnock.bundle.tables import names_of, sorted_word_parts, width_of
from dunnock.nlu.models.word_table import WordTable
from dunnock.schema.project import Project
from dunnock_training.nlu.pretrained import pretrained
from dunnock_training.nlu.tables import quantize_rows
from dunnock_training.word_vectors import load_word_vectors

_COMMON_WORDS = slice(100, 12_000)
"""By frequency rank. The first hundred are function words."""
_NEIGHBOURS = 10


class WordVectors:
    """The project's own vectors, or DIET's pre-trained ones, or else an empty table.

    They are quantized from the start, so that training sees the very values that the robot reads.
    """

    def __init__(self, project: Project, words: Iterable[str], *, is_pretrained: bool) -> None:
        self.is_pretrained = is_pretrained
        self._keys: list[str] = []  # the commonest first
        if is_pretrained:
            names, stored, scales, _ = pretrained()
            self._keys = names_of(names)
        else:
            table = np.zeros((0, 0), np.float32)
            if source := project.config.nlu.word_vectors:
                self._keys, table = load_word_vectors(source, project.folder, sorted(set(words)))
            table = table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-9)
            stored, scales = quantize_rows(table)
        self.dimensions = width_of(stored)
        self.parts = sorted_word_parts(self._keys, stored, scales)
        names, stored, scales = self.parts.values()
        self._table = WordTable(names, stored, scales, self.dimensions)

    def of(self, keys: Sequence[str]) -> np.ndarray:
        """[keys, dimensions]; zeros for a word without a vector."""
        rows = {key: self._table.vector(key) for key in set(keys)}
        return np.array([rows[key] for key in keys], np.float32).reshape(len(keys), self.dimensions)

    def neighbours(self, keys: Sequence[str]) -> dict[str, list[str]]:
        """For each word, the common words that are nearest in meaning."""
        common = [name for name in self._keys[_COMMON_WORDS] if name.isalpha()]
        if not keys or not common:
            return {}
        nearest = np.argsort(-self.of(keys) @ self.of(common).T)[:, : _NEIGHBOURS + 1]
        return {key: [common[i] for i in row] for key, row in zip(keys, nearest, strict=True)}
