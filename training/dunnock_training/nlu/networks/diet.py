"""DIET with sparse features (Bunk, Varshneya, Vlasov and Nichol, arXiv 2004.09936).

A token is a sum of feature embeddings. A transformer encodes the tokens; the intent is the label
whose embedding is most similar to the sentence's, and a CRF tags the entities. Unlike the paper,
a convolution comes first, pooling replaces the summary token, and the tags depend on the intent.
"""

from collections.abc import Sequence

import numpy as np

from dunnock.nlu.model import EntityKind
from dunnock.schema.config import DietConfig
from dunnock_training.blocks import Dense, LayerNorm, variable
from dunnock_training.nlu.networks import tagging
from dunnock_training.nlu.networks.encoder import Encoder
from dunnock_training.nlu.recipe import Recipe
from dunnock_training.quiet import tf


class DietNetwork(tf.Module):
    """The network. Its last label stands for talk that is not meant for the assistant."""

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
        self.config, self.recipe = config, recipe
        width, self.input_width = config.transformer_size, recipe.table_width + vector_width
        self.table = variable(random.normal(0, recipe.table_scale, (features, recipe.table_width)))
        self.input_norm = LayerNorm(recipe.table_width)
        self.encoder = Encoder(self.input_width, config, random)
        self.summary = Dense(2 * width, recipe.label_width, random)
        self.labels = tagging.Composed(tagging.label_parts(labels), recipe.label_width, 0.1, random)
        self.tags = tagging.Composed(tagging.tag_parts(kinds), width, 0.05, random)
        self.intent_tags = variable(np.zeros((len(labels) + 1, 2 * len(kinds) + 1)))
        self.transitions = tagging.starting_transitions(2 * len(kinds) + 1)
        self.unmask = Dense(width, recipe.table_width, random)

    def pretrained_weights(self) -> list[tf.Variable]:
        """The weights that are fine-tuned at a lower learning rate."""
        return []

    def encode(
        self, inputs: tf.Tensor, present: tf.Tensor, positions: tf.Tensor, drop: float = 0.0
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """From inputs [..., length, input width]: the tokens, their emissions, the similarities."""
        x = self.encoder(tagging.normalized(inputs, self.input_norm), present, positions, drop)
        return self.heads(x, present)

    def heads(self, x: tf.Tensor, present: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """What `encode` gives, from the encoder's output."""
        real = tf.expand_dims(present, -1)
        inverse_root = tf.math.rsqrt(tf.reduce_sum(real, -2, keepdims=True))
        mean = tf.reduce_sum(x * real, -2, keepdims=True) * inverse_root * inverse_root
        peak = tf.reduce_max(x + (real - 1) * 100, -2, keepdims=True)
        summary = self.summary(tf.reshape(tf.concat([mean, peak], -1), [-1, 2 * x.shape[-1]]))
        similarities = tf.matmul(summary, self.labels(), transpose_b=True)  # [batch, labels + 1]
        rows = tf.reshape(x, [-1, x.shape[-1]])
        return rows, tf.matmul(rows, self.tags(), transpose_b=True), similarities

    def predict(self, inputs: tf.Tensor, present: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        """The exported graph: one sentence's similarities, then its emissions, in one vector."""
        _, emissions, similarities = self.encode(inputs, present, positions)
        return tf.concat([tf.reshape(similarities, [-1]), tf.reshape(emissions, [-1])], 0)

    def loss(self, *arrays: tf.Tensor) -> tf.Tensor:
        """The intent, entity and masked-token losses on one of `Batches`, added."""
        *features, present, labels, tags, masked_places, masked_words = arrays
        recipe, (batch, length) = self.recipe, tf.unstack(tf.shape(present))
        inputs = tagging.token_inputs(self.table, *features)
        inputs = tf.ensure_shape(inputs, [None, None, self.input_width])
        encoded, emissions, similarities = self.encode(
            inputs, present, tf.range(length), recipe.dropout
        )

        total = tf.zeros([])
        if self.config.intent_classification:
            total += tagging.label_loss(similarities, labels, recipe.label_smoothing)
        if self.transitions.shape[0] > 1:
            # The intent is sometimes withheld, since on the robot it is sometimes wrong.
            told = tf.cast(tf.random.uniform([batch, 1, 1]) > recipe.intent_noise, tf.float32)
            emissions = tf.reshape(emissions, [batch, length, self.transitions.shape[0]])
            emissions += told * tf.gather(self.intent_tags, labels)[:, None]
            total += tagging.crf_loss(emissions, self.transitions, tags, present)
        if self.config.use_masked_language_model:
            guesses = self.unmask(tf.gather(encoded, masked_places))
            total += tagging.masked_loss(guesses, masked_words, self.table, recipe.mask_weight)
        return total
