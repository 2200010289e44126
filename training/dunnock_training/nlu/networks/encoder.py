"""The part of DIET that pre-training and a project's training share."""

import numpy as np

from dunnock.schema.config import DietConfig
from dunnock_training.blocks import Dense, Transformer, dropout
from dunnock_training.quiet import tf


class Encoder(tf.Module):
    """A convolution over each token and its neighbours, then a transformer."""

    def __init__(self, input_width: int, config: DietConfig, random: np.random.Generator) -> None:
        self.own = Dense(input_width, config.transformer_size, random)
        self.window = Dense(3 * input_width, config.transformer_size, random)
        self.transformer = Transformer(
            config.transformer_size,
            config.number_of_transformer_layers,
            config.number_of_attention_heads,
            random,
            density=config.connection_density,
        )

    def __call__(
        self, x: tf.Tensor, present: tf.Tensor, positions: tf.Tensor, drop: float = 0.0
    ) -> tf.Tensor:
        """From [..., length, input width] to [..., length, width]."""
        x = dropout(x, drop)
        x = self.own(x) + tf.nn.relu(self.window(_with_neighbours(x)))
        return dropout(self.transformer(x, present, positions, drop), drop)


class Meaning(tf.Module):
    """A sentence's vector among the teacher's: its words' vectors, weighed and amended in context.

    The words' own vectors go around the encoder, which is too narrow to carry all that they say.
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
