"""Chooses the features that a bundle keeps, and counts them in sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from dunnock.nlu.models.features import PAIR_WEIGHT, UNKNOWN_WORD, pair_features, word_features
from dunnock_training.nlu.data.corpus import TaggedSentence

MAX_EMBEDDED = 12_000
MAX_FEATURES = 50_000
"""The rarest features give way, so these two bound a bundle's size."""


class FeatureVocabulary:
    """Feature names in table order. The first `embedded` are the ones that DIET reads."""

    def __init__(self, sentences: Sequence[TaggedSentence]) -> None:
        features = {key: word_features(key)[0] for s in sentences for key in s.keys}
        in_words: Counter[str] = Counter()
        in_pairs: Counter[str] = Counter()
        for sentence in sentences:
            in_words.update({name for key in sentence.keys for name in features[key]})
            in_pairs.update(set(pair_features(sentence.keys)))
        spread = Counter(name for names in features.values() for name in names)

        def worth(name: str) -> float:
            # An n-gram of a single word says little that the word does not.
            return in_words[name] * (4 if name.startswith(UNKNOWN_WORD) else min(spread[name], 4))

        patterns = {name for s in sentences for names in s.patterns for name in names}
        embedded = [UNKNOWN_WORD, *sorted(patterns)]
        embedded += sorted(sorted(sorted(in_words), key=worth, reverse=True)[:MAX_EMBEDDED])
        counts = in_words + in_pairs
        others = sorted(sorted(counts.keys() - embedded), key=counts.__getitem__, reverse=True)
        self.embedded = len(embedded)
        self.names = embedded + sorted(others[: MAX_FEATURES - len(embedded)])
        self.index = {name: index for index, name in enumerate(self.names)}
        seen = np.array([*(counts[name] for name in self.names), 0])
        # Inverse document frequency; the last entry is for unknown features.
        self.idf = (np.log((1 + len(sentences)) / (1 + seen)) + 1).astype(np.float16)

    def weighted(self, sentences: Sequence[TaggedSentence]) -> tuple[sparse.csr_matrix, np.ndarray]:
        """TF-IDF rows [sentences, features + 1], and the lengths that they were divided by.

        This is the matrix whose product with the weights `Lexicon.linear_scores` computes.
        """
        keys = sorted({key for sentence in sentences for key in sentence.keys})
        pairs = sorted({pair for sentence in sentences for pair in pair_features(sentence.keys)})
        pieces = [*map(word_features, keys), *(([pair], [PAIR_WEIGHT]) for pair in pairs)]
        unknown = len(self.names)
        columns = [self.index.get(name, unknown) for names, _ in pieces for name in names]
        values = np.concatenate([weights for _, weights in pieces]) * self.idf[columns]
        starts = np.cumsum([0, *(len(names) for names, _ in pieces)])
        piece_rows = sparse.csr_matrix((values, columns, starts), (len(pieces), unknown + 1))
        counts = count_matrix(
            ([*s.keys, *pair_features(s.keys)] for s in sentences), [*keys, *pairs]
        )
        lengths = np.sqrt(counts @ np.add.reduceat(values**2, starts[:-1]))
        return sparse.csr_matrix(sparse.diags(1 / lengths) @ counts @ piece_rows), lengths


def count_matrix(rows: Iterable[Iterable[str]], names: Sequence[str]) -> sparse.csr_matrix:
    """How often each of `names` occurs in each row: [rows, names]. Other items are skipped."""
    index = {name: column for column, name in enumerate(names)}
    found = [[index[item] for item in row if item in index] for row in rows]
    columns = [column for row in found for column in row]
    starts = np.cumsum([0, *map(len, found)])
    return sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(found), len(names)))
