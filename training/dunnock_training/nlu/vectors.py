"""Optional pre-trained word vectors, as the table that the robot looks rows up in."""

from collections.abc import Iterable, Sequence

import numpy as np

from dunnock.bundle.archive import Parts
from dunnock.bundle.tables import name_table
from dunnock.project.project import Project
from dunnock_training.nlu.tables import quantize_rows


class WordVectors:
    """Unit vectors by token key. A project that asks for none has zero dimensions."""

    def __init__(self, project: Project, words: Iterable[str]) -> None:
        self._keys: list[str] = []
        table = np.zeros((0, 0), np.float32)
        if source := project.config.nlu.word_vectors:
            from dunnock_training.word_vectors import load_word_vectors

            self._keys, table = load_word_vectors(source, project.folder, sorted(set(words)))
            table = table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-9)
        # 8 bits from the start, so that the networks learn the very values that the robot reads.
        self._stored, self._scales = quantize_rows(table)
        self._index = {key: row for row, key in enumerate(self._keys)}
        self.dimensions = table.shape[1]

    def of(self, keys: Sequence[str]) -> np.ndarray:
        """[keys, dimensions], as the robot will read them; zeros for a word without a vector."""
        vectors = np.zeros((len(keys), self.dimensions), np.float32)
        for place, key in enumerate(keys):
            if (row := self._index.get(key)) is not None:
                vectors[place] = self._stored[row] * np.float32(self._scales[row])
        return vectors

    def parts(self) -> Parts:
        """The table, for the bundle."""
        return {
            "nlu/vector_words.npy": name_table(self._keys),
            "nlu/vectors.npy": self._stored,
            "nlu/vector_scales.npy": self._scales,
        }
