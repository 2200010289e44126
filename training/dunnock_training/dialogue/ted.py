"""TED: a causal transformer over dialogue states (Vlasov, Mosig and Nichol, arXiv 1910.00486).

It has one layer, as in the paper. So each step's output depends only on the `history` states that
it attends to, and training can take every step of a dialogue at once, whatever its length.
"""

import numpy as np

from dunnock_training.blocks import Dense, LayerNorm, dropout, variable
from dunnock_training.dialogue.policy_network import EMBEDDING, HIDDEN, Layout, PolicyNetwork, ages
from dunnock_training.quiet import tf

WIDTH = 64
HEADS = 4
MAX_DISTANCE = 5
"""States further back than this share a position, and differ only by a steady fading."""
_HEAD_WIDTH = WIDTH // HEADS
_MOST_STRETCH = 3.0
_REPETITION = 1.0
_FADINGS = (1.0, 0.3, 0.1, 0.0)
"""How fast each head begins by losing sight of the past."""


class Ted(PolicyNetwork):
    """Self-attention with relative positions on keys and values, then a feed-forward layer."""

    learning_rate = 0.005  # any faster, and it learns the stories' interruptions by heart

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        self.embed = Dense(len(layout.features), WIDTH, random)
        self.embed.weight.assign(random.normal(0, 0.2, self.embed.weight.shape))  # few are on
        self.attention_norm, self.feed_norm, self.norm = (LayerNorm(WIDTH) for _ in range(3))
        self.query, self.key, self.value, self.merge = (
            Dense(WIDTH, WIDTH, random) for _ in range(4)
        )
        self.widen, self.narrow = Dense(WIDTH, 4 * WIDTH, random), Dense(4 * WIDTH, WIDTH, random)
        self.output = Dense(WIDTH, EMBEDDING, random)
        self.position = variable(np.zeros((HEADS, MAX_DISTANCE + 1, _HEAD_WIDTH)))
        self.fading = variable(np.array(_FADINGS))

    def piece_shape(self) -> tuple[int, int]:
        return self.history + 24, self.history - 1

    def every_step(self, rows: tf.Tensor, drop: float) -> tf.Tensor:
        age = ages(rows)
        hidden = tf.cast((age < 0) | (age >= self.history), tf.float32) * HIDDEN
        # Stories show few of the ways in which an interruption can push the past back. So half
        # of the steps lose their exact positions and are stretched in time.
        shape = tf.shape(rows[:, None, :, :1])  # [batch, 1, query, 1]
        is_blurred = tf.cast(tf.random.uniform(shape) < 0.5, tf.float32)
        stretch = 1 + is_blurred * tf.random.uniform(shape, 0, _MOST_STRETCH)
        # An interruption also repeats some states, which is the same as raising their scores.
        hidden += _REPETITION * tf.random.normal(tf.gather(shape, [0, 1, 3, 2]))
        states = self.embed(rows)
        return self._layer(states, states, age, hidden, 1 - is_blurred, stretch, drop)[0]

    def newest_step(self, window: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        age = tf.range(self.history - 1, -1, -1)[None]
        hidden = tf.reshape(1 - window[:, :1], [1, -1]) * HIDDEN
        states = self.embed(window)[None]
        output, attention = self._layer(states[:, -1:], states, age, hidden, 1.0, 1.0, 0.0)
        return output[0], tf.reduce_mean(attention[0], 0)

    def _layer(
        self,
        x: tf.Tensor,  # [batch, query, width]
        states: tf.Tensor,  # [batch, key, width]
        age: tf.Tensor,  # [query, key]
        hidden: tf.Tensor,
        is_placed: tf.Tensor | float,
        stretch: tf.Tensor | float,
        drop: float,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        batch = tf.shape(x)[0]

        def by_head(rows: tf.Tensor) -> tf.Tensor:  # [batch, heads, steps, head width]
            return tf.transpose(tf.reshape(rows, [batch, -1, HEADS, _HEAD_WIDTH]), [0, 2, 1, 3])

        def by_query(values: tf.Tensor, matrices: tf.Tensor) -> tf.Tensor:
            """[batch, heads, query, m] times each query's own matrix [query, m, n]."""
            flat = tf.reshape(values, [batch * HEADS, *tf.unstack(tf.shape(values))[2:]])
            product = tf.transpose(tf.transpose(flat, [1, 0, 2]) @ matrices, [1, 0, 2])
            return tf.reshape(product, [batch, HEADS, *tf.unstack(tf.shape(product))[1:]])

        normed = self.attention_norm(states)
        query = by_head(self.query(normed if x is states else self.attention_norm(x)))
        query *= _HEAD_WIDTH**-0.5
        distance = tf.one_hot(tf.minimum(age, MAX_DISTANCE), MAX_DISTANCE + 1)  # [query, key, d]
        to_positions = tf.matmul(query, self.position[None], transpose_b=True) * is_placed
        scores = tf.matmul(query, by_head(self.key(normed)), transpose_b=True)
        scores += by_query(to_positions, tf.transpose(distance, [0, 2, 1]))
        fading = tf.reshape(self.fading, [HEADS, 1, 1]) * stretch
        attention = tf.nn.softmax(scores - fading * tf.cast(age, tf.float32) + hidden)
        mixed = attention @ by_head(self.value(normed))  # [batch, heads, query, head width]
        mixed += (by_query(attention, distance) * is_placed) @ self.position[None]
        mixed = tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [batch, -1, WIDTH])
        x += dropout(self.merge(mixed), drop)
        x += dropout(self.narrow(tf.nn.relu(self.widen(self.feed_norm(x)))), drop)
        return self.output(self.norm(x)), attention
