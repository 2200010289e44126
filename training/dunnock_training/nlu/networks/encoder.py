"""The part of DIET that pre-training and a project's training share."""

import numpy as np

from dunnock.schema.config import DietConfig
from dunnock_training.blocks import (
    MASKED,
    MAX_DISTANCE,
    Dense,
    LayerNorm,
    TransformerBlock,
    dropout,
    leading_sizes,
    variable,
)
from dunnock_training.quiet import tf


class _BiasedBlock(tf.Module):
    """A transformer block with a learned attention bias for each head and relative position."""

    def __init__(self, config: DietConfig, random: np.random.Generator) -> None:
        width, heads = config.transformer_size, config.number_of_attention_heads
        self.block = TransformerBlock(width, heads, 2 * width, random, config.connection_density)
        # Most heads start out biased towards one neighbour, which small data sets cannot teach.
        distances = np.arange(-MAX_DISTANCE, MAX_DISTANCE + 1)[:, None]
        favourites = np.resize([-1, 1, -2, 0], heads)
        self.distance_bias = variable(  # [distance, heads]
            np.where(favourites == 0, 0, -0.5 * np.abs(distances - favourites))
        )

    def __call__(
        self, x: tf.Tensor, distances: tf.Tensor, mask: tf.Tensor, drop: float
    ) -> tf.Tensor:
        bias = tf.transpose(tf.gather(self.distance_bias, distances), [2, 0, 1])
        return self.block(x, lambda scores, _: scores + bias + mask, drop)[0]


class _Transformer(tf.Module):
    def __init__(self, config: DietConfig, random: np.random.Generator) -> None:
        count = config.number_of_transformer_layers
        self.layers = [_BiasedBlock(config, random) for _ in range(count)]
        self.norm = LayerNorm(config.transformer_size)

    def __call__(
        self, x: tf.Tensor, present: tf.Tensor, positions: tf.Tensor, drop: float
    ) -> tf.Tensor:
        ahead = tf.reshape(positions, [1, -1]) - tf.reshape(positions, [-1, 1])  # [query, key]
        distances = tf.clip_by_value(ahead, -MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        mask = tf.reshape((1 - present) * MASKED, [*leading_sizes(present, 1), 1, 1, -1])
        for layer in self.layers:
            x = layer(x, distances, mask, drop)
        return self.norm(x)


class Encoder(tf.Module):
    """A convolution over each token and its neighbours, then a transformer.

    The pre-trained weights are stored in the order of `variables`, which follows the names of the
    attributes here and in the layers. Renaming one can put weights in the wrong place.
    """

    def __init__(self, input_width: int, config: DietConfig, random: np.random.Generator) -> None:
        self.own = Dense(input_width, config.transformer_size, random)
        self.window = Dense(3 * input_width, config.transformer_size, random)
        self.transformer = _Transformer(config, random)

    def __call__(
        self, x: tf.Tensor, present: tf.Tensor, positions: tf.Tensor, drop: float = 0.0
    ) -> tf.Tensor:
        """From [..., length, input width] to [..., length, width].

        `present` [..., length] is 0.0 on padding, else 1.0. `positions` is int32 0, 1, 2, ...
        [length]. It is an argument because a graph that derives it from a shape has dynamic
        tensors, which keep the interpreter off its fast kernels.
        """
        x = dropout(x, drop)
        x = self.own(x) + tf.nn.relu(self.window(_with_neighbours(x)))
        return dropout(self.transformer(x, present, positions, drop), drop)


class Meaning(tf.Module):
    """A sentence embedding in the teacher's space: a weighted sum of word vectors, plus context.

    The word vectors bypass the encoder, which is too narrow to carry all their information.
    """

    def __init__(self, width: int, vector_width: int, random: np.random.Generator) -> None:
        self.weigh = Dense(width, 1, random)
        self.amend = Dense(width, vector_width, random)

    def __call__(self, vectors: tf.Tensor, encoded: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
        """From unit vectors [..., length, vector width]: a unit vector [batch, vector width]."""
        width, real = vectors.shape[-1], tf.expand_dims(present, -1)
        words = tf.reduce_sum(vectors * (1 + self.weigh(encoded)) * width**0.5, -2)
        context = tf.reshape(tf.reduce_sum(encoded * real, -2), [-1, encoded.shape[-1]])
        return unit(tf.reshape(words, [-1, width]) + self.amend(context))


def unit(x: tf.Tensor) -> tf.Tensor:
    """Each row at length 1."""
    return x * tf.math.rsqrt(tf.reduce_sum(x * x, -1, keepdims=True) + 1e-9)


def _with_neighbours(x: tf.Tensor) -> tf.Tensor:
    """Each token joined with the two beside it: [..., length, 3 * width]."""
    padded = tf.pad(x, [[0, 0]] * (x.shape.rank - 2) + [[1, 1], [0, 0]])
    return tf.concat([padded[..., :-2, :], x, padded[..., 2:, :]], -1)
