"""DIET that starts from the pre-trained encoder, and from a table of general words."""

from collections.abc import Sequence

import numpy as np

from dunnock.nlu.model import EntityKind
from dunnock.schema.config import DietConfig
from dunnock_training.blocks import Dense, dropout, variable
from dunnock_training.nlu.data.corpus import TaggedSentence
from dunnock_training.nlu.networks.diet import DietNetwork
from dunnock_training.nlu.networks.encoder import Encoder, Meaning, unit
from dunnock_training.nlu.pretrained import pretrained
from dunnock_training.nlu.recipe import Recipe
from dunnock_training.nlu.vectors import WordVectors
from dunnock_training.quiet import tf

_COSINE_SCALE = 11.0
_SUMMARY_WEIGHT = 0.3
"""DIET's own similarities separate words that the teacher conflates, such as "on" and "off"."""
_MOST_PER_LABEL = 30
_BATCH = 256


class PretrainedDiet(DietNetwork):
    """A token is its general vector, which stays fixed, plus what the project's features add."""

    def __init__(
        self,
        features: int,
        vector_width: int,
        labels: Sequence[str],
        kinds: Sequence[EntityKind],
        config: DietConfig,
        recipe: Recipe,
        random: np.random.Generator,
    ) -> None:
        super().__init__(features, vector_width, labels, kinds, config, recipe, random)
        self.encoder = Encoder(vector_width, config, random)
        self.meaning = Meaning(config.transformer_size, vector_width, random)
        shipped = [*self.encoder.variables, *self.meaning.variables]
        for weight, values in zip(shipped, pretrained().weights, strict=True):
            weight.assign(values)
        self.adapt = Dense(recipe.table_width, vector_width, random)
        for silent_at_first in (self.adapt.weight, self.summary.weight):
            silent_at_first.assign(tf.zeros_like(silent_at_first))
        self.centres = variable(np.zeros((len(labels) + 1, vector_width)))

    def pretrained_weights(self) -> list[tf.Variable]:
        return [*self.encoder.variables, *self.meaning.variables, *self.adapt.variables]

    def centre_labels(self, sentences: Sequence[TaggedSentence], vectors: WordVectors) -> None:
        """Initialize each label's centroid with the mean embedding of its sentences."""
        labels, width = self.centres.shape
        by_label: list[list[TaggedSentence]] = [[] for _ in range(labels)]
        for sentence in sentences:
            by_label[sentence.label].append(sentence)
        # Spread over the label's sentences, and always with the last, which is its name.
        chosen = [s for own in by_label for s in own[:: -max(1, len(own) // _MOST_PER_LABEL)]]
        chosen.sort(key=lambda sentence: len(sentence.keys))
        sums = np.zeros((labels, width), np.float32)
        for start in range(0, len(chosen), _BATCH):
            batch = chosen[start : start + _BATCH]
            present = np.arange(len(batch[-1].keys)) < np.array([[len(s.keys)] for s in batch])
            rows = np.zeros((*present.shape, width), np.float32)
            rows[present] = vectors.of([key for sentence in batch for key in sentence.keys])
            real, positions = tf.constant(present, tf.float32), tf.range(present.shape[1])
            encoded = self.encoder(tf.constant(rows * width**0.5), real, positions)
            meanings = self.meaning(tf.constant(rows), encoded, real).numpy()
            np.add.at(sums, [sentence.label for sentence in batch], meanings)
        self.centres.assign(unit(tf.constant(sums)) * width**0.5)

    def encode(
        self, inputs: tf.Tensor, present: tf.Tensor, positions: tf.Tensor, drop: float = 0.0
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        split, root = self.recipe.table_width, self.centres.shape[1] ** 0.5
        own = self.adapt(self.input_norm(inputs[..., :split])) * tf.expand_dims(present, -1)
        vectors = inputs[..., split:] + own * (1 / root)  # [..., length, vector width]
        x = self.encoder(vectors * root, present, positions, drop)
        rows, emissions, similarities = self.heads(x, present)
        meaning = self.meaning(dropout(vectors, drop), x, present)
        cosines = tf.matmul(meaning, unit(self.centres) * _COSINE_SCALE, transpose_b=True)
        return rows, emissions, cosines + _SUMMARY_WEIGHT * similarities
