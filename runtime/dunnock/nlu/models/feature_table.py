"""Looks a sentence's features up in the bundle's tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count, repeat

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.bundle.tables import names_of, row_reader, width_of
from dunnock.language.numbers import is_number
from dunnock.language.tokens import Token
from dunnock.nlu.models.features import PAIR_WEIGHT, UNKNOWN_WORD, pair_features, word_features
from dunnock.nlu.models.word_table import WordTable

_CACHED_WORDS = 4096
_MAX_INPUT_WIDTH = 8192
_MAX_IDF = 50.0
_SHORTEST_TYPO = 4


class FeatureTable:
    """Turns each word into one row: DIET's input, then the word's share of the linear scores.

    Everything in a row adds up over features, so a word is looked up once and then cached.
    The linear model reads TF-IDF vectors of unit length; the bundle calls the IDF "rarity".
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
        self._idf = _floats(bundle, "nlu/rarity.npy", features)
        self._weight_scales = self._idf * bundle.array("nlu/weight_scales.npy")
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
        if not 0 < self._idf.min() <= self._idf.max() < _MAX_IDF:
            raise ValueError("the IDFs are out of range")
        self._width = self.input_width + labels + 1
        self._blank = np.zeros(self._width, np.float32).tobytes()
        self._row = lru_cache(_CACHED_WORDS)(self._new_row)

    def __contains__(self, key: object) -> bool:
        """Whether training saw this word."""
        return f"{UNKNOWN_WORD}{key}" in self._index

    def is_everyday(self, token: Token) -> bool:
        """Whether a token is a number or a word that training saw."""
        return token.number is not None or token.key in self

    def count(self, feature: str) -> int:
        """About how many training sentences have a feature."""
        idf = self._idf.item(self._index.get(feature, -1))
        return round(math.exp(self._idf.item(-1) - idf)) - 1

    def is_gibberish(self, keys: Sequence[str]) -> bool:
        """Whether there is no number here, and no word from training or with a vector."""
        find = self._words.find
        return not any(key in self or is_number(key) or find(key) is not None for key in keys)

    def vector(self, key: str) -> np.ndarray:
        """A word's pre-trained vector."""
        return np.frombuffer(self._row(key), np.float32)[self._sparse_width : self.input_width]

    def rows(
        self, keys: Sequence[str], patterns: Mapping[int, tuple[str, ...]], length: int
    ) -> np.ndarray:
        """[length, row width], padded with zeros. `patterns` are more features, by token index."""
        rows = list(map(self._row, keys))
        for index, names in patterns.items():
            rows[index] = self._row(keys[index], names)
        rows.append(self._blank * (length - len(keys)))
        # Joining bytes is several times faster than stacking arrays.
        return np.ndarray((length, self._width), np.float32, b"".join(rows))

    def linear_scores(self, keys: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """Each label's margin. Unknown features lengthen the sentence, and so lower them all."""
        pairs = np.array(self._indices(pair_features(keys)))
        idf = self._idf.take(pairs)
        words = np.add.reduce(rows[:, self.input_width :])
        length = (words.item(-1) + PAIR_WEIGHT**2 * float(idf.dot(idf))) ** 0.5
        paired = self._pair_scales.take(pairs).dot(self._weights(pairs))
        return (words[:-1] + paired) / length + self._bias

    def _indices(self, features: list[str]) -> list[int]:
        return list(map(self._index.get, features, repeat(len(self._index))))

    def _new_row(self, key: str, patterns: tuple[str, ...] = ()) -> bytes:
        """float32 [DIET's input | linear scores | squared length]."""
        names, weights = word_features(key)
        found = self._indices(names)
        indices, row = np.array(found), np.zeros(self._width, np.float32)
        if self.has_embeddings:
            row[: self._sparse_width] = self._embedding(found[0], found[1:], patterns)
        lengths = self._idf.take(indices) * weights
        scores = (self._weight_scales.take(indices) * weights).dot(self._weights(indices))
        if self._words.width:
            vector = self._words.vector(self._without_typo(key))
            row[self._sparse_width : self.input_width] = vector
            scores += vector.dot(self._vector_weights) * self._idf.item(found[0])
        row[self.input_width : -1], row[-1] = scores, lengths.dot(lengths)
        return row.tobytes()

    def _embedding(self, word: int, ngrams: list[int], patterns: tuple[str, ...]) -> np.ndarray:
        """The sum over a word's features, in which its n-grams share about one feature's weight."""
        embedded = len(self._embedding_scales)
        ngrams = [index for index in ngrams if index < embedded]
        whole = [word if word < embedded else self._index[UNKNOWN_WORD]]
        whole += [self._index[name] for name in patterns if name in self._index]
        chosen = np.array(ngrams + whole)
        scales = self._embedding_scales.take(chosen)
        scales[: len(ngrams)] *= (len(ngrams) + 1) ** -0.5
        return scales.dot(self._embeddings(chosen))

    def _without_typo(self, key: str) -> str:
        """The word whose pre-trained vector to use: "kitchen" for "kitcchen" and "kitchne".

        The vectors of a typo's word pieces would mean something else altogether.
        """
        may_be_typo = self._is_pretrained and len(key) >= _SHORTEST_TYPO and key.isalpha()
        if not may_be_typo or key in self or self._words.find(key) is not None:
            return key
        return next(filter(self.__contains__, _respellings(key)), key)


def _respellings(word: str) -> Iterator[str]:
    """The word with each letter left out, and then with each two neighbours swapped."""
    for at in range(len(word)):
        yield word[:at] + word[at + 1 :]
    for at in range(len(word) - 1):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _floats(bundle: Bundle, name: str, length: int) -> np.ndarray:
    return bundle.array(name, (length,)).astype(np.float32, copy=False)
