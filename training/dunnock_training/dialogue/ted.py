"""TED: a causal transformer over dialogue states (Vlasov, Mosig and Nichol, arXiv 1910.00486).

It has one layer, as in the paper. So each step's output depends only on the `history` states that
it attends to, and training can take every step of a dialogue at once, whatever its length.
"""

import numpy as np

from dunnock_training.blocks import (
    MASKED,
    MAX_DISTANCE,
    Dense,
    LayerNorm,
    TransformerBlock,
    variable,
)
from dunnock_training.dialogue.policy_network import EMBEDDING, InputLayout, PolicyNetwork, ages
from dunnock_training.quiet import tf

WIDTH = 64
HEADS = 4
_MOST_STRETCH = 3.0
_SCORE_NOISE = 1.0
_SLOPES = (1.0, 0.3, 0.1, 0.0)
"""Each head's initial penalty per step of age, as in ALiBi. It orders states at any distance."""


class Ted(PolicyNetwork):
    """One transformer block, with relative positions on keys and values (Shaw et al., 2018)."""

    learning_rate = 0.005  # any faster, and it learns the stories' interruptions by heart

    def __init__(self, layout: InputLayout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        self.embed = Dense(len(layout.features), WIDTH, random)
        self.embed.weight.assign(random.normal(0, 0.2, self.embed.weight.shape))  # sparse inputs
        self.block = TransformerBlock(WIDTH, HEADS, 4 * WIDTH, random)
        self.norm, self.output = LayerNorm(WIDTH), Dense(WIDTH, EMBEDDING, random)
        self.position = variable(np.zeros((HEADS, MAX_DISTANCE + 1, WIDTH // HEADS)))
        self.slopes = variable(np.array(_SLOPES))

    def piece_shape(self) -> tuple[int, int]:
        return self.history + 24, self.history - 1

    def every_step(self, rows: tf.Tensor, drop: float) -> tf.Tensor:
        age = ages(rows)
        mask = tf.cast((age < 0) | (age >= self.history), tf.float32) * MASKED
        # Stories show few of the ways in which an interruption can push earlier states back. So
        # half of the queries get no position embeddings, and their ages are stretched.
        shape = tf.shape(rows[:, None, :, :1])  # [batch, 1, query, 1]
        is_blurred = tf.cast(tf.random.uniform(shape) < 0.5, tf.float32)
        stretch = 1 + is_blurred * tf.random.uniform(shape, 0, _MOST_STRETCH)
        # An interruption also repeats some states, which is the same as raising their scores.
        mask += _SCORE_NOISE * tf.random.normal(tf.gather(shape, [0, 1, 3, 2]))
        return self._encode(self.embed(rows), age, mask, 1 - is_blurred, stretch, drop)[0]

    def newest_step(self, window: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        age = tf.range(self.history - 1, -1, -1)[None]
        mask = tf.reshape(1 - window[:, :1], [1, -1]) * MASKED
        output, attention = self._encode(self.embed(window)[None], age, mask, last_only=True)
        return output[0], tf.reduce_mean(attention[0], 0)

    def _encode(
        self,
        states: tf.Tensor,  # [batch, key, width]
        age: tf.Tensor,  # [query, key]
        mask: tf.Tensor,
        has_positions: tf.Tensor | float = 1.0,
        stretch: tf.Tensor | float = 1.0,
        drop: float = 0.0,
        *,
        last_only: bool = False,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Embeddings [batch, query, embedding], and the attention [batch, heads, query, key]."""
        distance = tf.one_hot(tf.minimum(age, MAX_DISTANCE), MAX_DISTANCE + 1)  # [query, key, d]

        def rescore(scores: tf.Tensor, queries: tf.Tensor) -> tf.Tensor:
            to_positions = tf.matmul(queries, self.position[None], transpose_b=True)
            scores += _by_query(to_positions * has_positions, tf.transpose(distance, [0, 2, 1]))
            slopes = tf.reshape(self.slopes, [HEADS, 1, 1]) * stretch
            return scores - slopes * tf.cast(age, tf.float32) + mask

        def position_values(attention: tf.Tensor) -> tf.Tensor:
            return (_by_query(attention, distance) * has_positions) @ self.position[None]

        x, attention = self.block(
            states, rescore, drop, position_values=position_values, last_only=last_only
        )
        return self.output(self.norm(x)), attention


def _by_query(values: tf.Tensor, matrices: tf.Tensor) -> tf.Tensor:
    """[batch, heads, query, m] times each query's own matrix [query, m, n]."""
    batch, _, queries, columns = tf.unstack(tf.shape(values))
    flat = tf.transpose(tf.reshape(values, [batch * HEADS, queries, columns]), [1, 0, 2])
    return tf.reshape(tf.transpose(flat @ matrices, [1, 0, 2]), [batch, HEADS, queries, -1])
