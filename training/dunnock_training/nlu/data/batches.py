"""DIET's training batches, varied so that it learns from context and not only from words."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from dunnock.nlu.models.crf import spans_of
from dunnock.nlu.models.features import UNKNOWN_WORD, word_features
from dunnock_training.fitting import Batch, similar_length_batches
from dunnock_training.nlu.data.corpus import Corpus, TaggedSentence
from dunnock_training.nlu.data.other_values import OtherValues
from dunnock_training.nlu.data.vocabulary import FeatureVocabulary, count_matrix
from dunnock_training.nlu.recipe import Recipe
from dunnock_training.nlu.vectors import WordVectors


class Batches:
    """An endless stream of the arguments of `DietNetwork.loss`.

    Those of `token_inputs` come first. Then: which places hold a token [batch, length], the labels
    [batch], the tags [batch, length], the places of hidden words, and those words' identities.
    """

    def __init__(
        self,
        corpus: Corpus,
        background: Sequence[TaggedSentence],
        vocabulary: FeatureVocabulary,
        vectors: WordVectors,
        recipe: Recipe,
        random: np.random.Generator,
    ) -> None:
        self._sentences, self._background = corpus.sentences, background
        self._recipe, self._random = recipe, random
        self._values = OtherValues(corpus, vectors, recipe, random)
        self._spans = [spans_of(list(sentence.tags)) for sentence in corpus.sentences]
        self._unknown = vocabulary.index[UNKNOWN_WORD]

        # A word is a key together with the patterns that cover it.
        values = self._values.every()
        seen = Counter(
            key for sentence in [*corpus.sentences, *background] for key in sentence.keys
        )
        words = dict.fromkeys(
            word
            for sentence in [*corpus.sentences, *background, *values]
            for word in zip(sentence.keys, sentence.patterns, strict=True)
        )
        self._words = {word: row for row, word in enumerate(words)}
        embedded = vocabulary.names[: vocabulary.embedded]
        self._grams = count_matrix((word_features(key)[0][1:] for key, _ in words), embedded)
        self._patterns = count_matrix((patterns for _, patterns in words), embedded)
        identities = np.array(
            [vocabulary.index.get(UNKNOWN_WORD + key, len(embedded)) for key, _ in words]
        )
        self._identities = np.where(identities < len(embedded), identities, self._unknown)
        self._counts = np.array([seen[key] for key, _ in words])
        self._vectors = vectors.of([key for key, _ in words])
        self._background_share = min(len(background), max(8, len(corpus.sentences) // 4))

    @property
    def per_epoch(self) -> int:
        """How many batches cover the examples once."""
        return -(-(len(self._sentences) + self._background_share) // self._recipe.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        while True:
            epoch = list(map(self._values.swapped, self._sentences, self._spans))
            chosen = self._random.permutation(len(self._background))[: self._background_share]
            epoch += [self._background[index] for index in chosen]
            lengths = [len(sentence.keys) for sentence in epoch]
            for batch in similar_length_batches(lengths, self._recipe.batch_size, self._random):
                yield self._encode([epoch[index] for index in batch])

    def _encode(self, sentences: list[TaggedSentence]) -> Batch:
        recipe, chance = self._recipe, self._random.random
        lengths = np.array([len(sentence.keys) for sentence in sentences])
        present = np.arange(lengths.max()) < lengths[:, None]  # [batch, length]
        places = np.flatnonzero(present)  # of each token in the flattened batch
        words = np.array(
            [self._words[word] for s in sentences for word in zip(s.keys, s.patterns, strict=True)]
        )
        masked = chance(len(words)) < recipe.word_dropout
        # Rare words often lose their identity, which is how DIET learns to treat unknown ones.
        forgetting = recipe.identity_dropout / (
            recipe.identity_dropout + self._counts[words] + 1e-9
        )
        identities = np.where(
            chance(len(words)) < forgetting, self._unknown, self._identities[words]
        )
        identities[masked] = self._unknown

        grams, patterns = self._grams[words].tocoo(), self._patterns[words].tocoo()
        kept = (chance(grams.nnz) >= recipe.feature_dropout) & ~masked[grams.row]
        gram_counts = np.bincount(grams.row[kept], minlength=len(words))
        scales = np.zeros(present.size, np.float32)
        scales[places] = ((gram_counts / (1 - recipe.feature_dropout) + 1) ** -0.5) / (
            1 - recipe.feature_dropout
        )
        matched = chance(patterns.nnz) >= recipe.pattern_dropout
        whole_places = np.concatenate([places, places[patterns.row[matched]]])
        order = np.argsort(whole_places, kind="stable")

        vectors = np.zeros((*present.shape, self._vectors.shape[1]), np.float32)
        vectors[present] = self._vectors[words] * ~masked[:, None]
        tags = np.zeros(present.shape, np.int32)
        tags[present] = [tag for sentence in sentences for tag in sentence.tags]
        return (
            grams.col[kept].astype(np.int32),
            places[grams.row[kept]].astype(np.int32),
            scales,
            np.concatenate([identities, patterns.col[matched]])[order].astype(np.int32),
            whole_places[order].astype(np.int32),
            vectors,
            present.astype(np.float32),
            np.array([sentence.label for sentence in sentences], np.int32),
            tags,
            places[masked].astype(np.int32),
            self._identities[words[masked]].astype(np.int32),
        )
