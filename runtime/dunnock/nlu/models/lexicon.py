"""Looks a sentence's features up in the bundle's tables."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.bundle.tables import names_of, row_reader, width_of
from dunnock.language.numbers import is_number
from dunnock.nlu.models.features import PAIR_WEIGHT, UNKNOWN_WORD, pair_features, word_features
from dunnock.nlu.models.word_table import WordTable

_CACHED_WORDS = 4096
_MAX_INPUT_WIDTH = 8192
_MAX_RARITY = 50.0
_SHORTEST_SLIP = 4


class Lexicon:
    """Turns each word into one row: DIET's input, then the word's share of the linear scores.

    Everything in a row adds up over features, so a word is looked up once and then cached.
    """

    def __init__(self, bundle: Bundle, labels: int, is_pretrained: bool) -> None:
        self._is_pretrained = is_pretrained
        self._index = dict(zip(names_of(bundle.array("nlu/features.npy")), count()))
        features = len(self._index) + 1  # the last row is for any unknown feature
        self._bias = bundle.array("nlu/bias.npy", (labels,))
        # The first rows of the feature list are the ones that DIET has embeddings for.
        embeddings = bundle.array("nlu/embeddings.npy", (None, None))
        if len(embeddings) and not self._index[UNKNOWN_WORD] < len(embeddings) < features:
            raise ValueError("the embeddings are of other features")
        self.has_embeddings = len(embeddings) > 0
        self._sparse_width = width_of(embeddings)
        self._embeddings = row_reader(embeddings, self._sparse_width)
        self._embedding_scales = _floats(bundle, "nlu/embedding_scales.npy", len(embeddings))
        self._weights = row_reader(bundle.array("nlu/weights.npy", (features, None)), labels)
        self._rarity = _floats(bundle, "nlu/rarity.npy", features)
        self._weight_scales = self._rarity * bundle.array("nlu/weight_scales.npy")
        self._pair_scales = PAIR_WEIGHT * self._weight_scales
        self._vector_weights = bundle.array("nlu/vector_weights.npy", (None, labels))
        self._words = WordTable(
            bundle.array("nlu/vector_words.npy"),
            bundle.array("nlu/vectors.npy", (None, None)),
            bundle.array("nlu/vector_scales.npy", (None,)),
            len(self._vector_weights),
        )
        self.input_width = self._sparse_width + len(self._vector_weights)
        if self._weight_scales.shape != (features,) or self.input_width > _MAX_INPUT_WIDTH:
            raise ValueError("the tables are of other features")
        if not 0 < self._rarity.min() <= self._rarity.max() < _MAX_RARITY:
            raise ValueError("the rarities are out of range")
        self.blank = np.zeros(self.input_width + len(self._bias) + 1, np.float32)
        self.row = lru_cache(_CACHED_WORDS)(self._row)

    def __contains__(self, key: object) -> bool:
        """Whether training saw this word."""
        return f"{UNKNOWN_WORD}{key}" in self._index

    def count(self, feature: str) -> int:
        """About how many training sentences have a feature."""
        rarity = self._rarity.item(self._index.get(feature, -1))
        return round(math.exp(self._rarity.item(-1) - rarity)) - 1

    def is_gibberish(self, keys: Sequence[str]) -> bool:
        """Whether there is no number here, and no word from training or with a vector."""
        find = self._words.find
        return not any(key in self or is_number(key) or find(key) is not None for key in keys)

    def vector(self, key: str) -> np.ndarray:
        """A word's pre-trained vector."""
        return self.row(key)[self._sparse_width : self.input_width]

    def _row(self, key: str, patterns: tuple[str, ...] = ()) -> np.ndarray:
        """[DIET's input | linear scores | squared length]."""
        find, unknown = self._index.get, len(self._index)
        names, weights = word_features(key)
        found = [find(name, unknown) for name in names]
        row = self.blank.copy()

        embedded = len(self._embedding_scales)
        if embedded:
            used = [index for index in found[1:] if index < embedded]
            scale = (len(used) + 1) ** -0.5
            whole = [found[0] if found[0] < embedded else self._index[UNKNOWN_WORD]]
            whole += [self._index[name] for name in patterns if name in self._index]
            chosen = np.array(used + whole)
            scales = self._embedding_scales.take(chosen)
            scales[: len(used)] *= scale
            row[: self._sparse_width] = scales @ self._embeddings(chosen)

        indices = np.array(found)
        lengths = self._rarity.take(indices) * weights
        scores = (self._weight_scales.take(indices) * weights) @ self._weights(indices)
        row[-1] = lengths @ lengths
        if self._words.width:
            vector = self._words.vector(self._respelt(key) if self._is_pretrained else key)
            row[self._sparse_width : self.input_width] = vector
            scores += self._rarity[found[0]] * (vector @ self._vector_weights)
        row[self.input_width : -1] = scores
        return row

    def _respelt(self, key: str) -> str:
        """The project's word for one with a letter too many or two swapped, if it is no word."""
        if len(key) < _SHORTEST_SLIP or key in self or self._words.find(key) is not None:
            return key
        cuts = [(key[:place], key[place:]) for place in range(len(key))] if key.isalpha() else []
        shorter = (head + tail[1:] for head, tail in cuts)
        swapped = (head + tail[1::-1] + tail[2:] for head, tail in cuts)
        return next(filter(self.__contains__, chain(shorter, swapped)), key)

    def linear_scores(self, keys: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """Each label's margin. Unknown features lengthen the sentence, and so lower them all."""
        find, unknown = self._index.get, len(self._index)
        pairs = np.array([find(name, unknown) for name in pair_features(keys)])
        rarity = self._rarity.take(pairs)
        words = np.add.reduce(rows[:, self.input_width :])
        length = (words.item(-1) + PAIR_WEIGHT**2 * float(rarity.dot(rarity))) ** 0.5
        paired = self._pair_scales.take(pairs).dot(self._weights(pairs))
        return (words[:-1] + paired) / length + self._bias


def _floats(bundle: Bundle, name: str, length: int) -> np.ndarray:
    return bundle.array(name, (length,)).astype(np.float32, copy=False)
