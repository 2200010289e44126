"""TED: a causal transformer over dialogue states (Vlasov, Mosig and Nichol, arXiv 1910.00486).

It has one layer, as in the paper. So the output at the newest state, which is the only one that a
prediction reads, needs just that state's query: it attends to itself and the states before it.
"""

import numpy as np

from dunnock_training.blocks import Dense, LayerNorm, dropout, variable
from dunnock_training.quiet import tf

WIDTH = 64
HEADS = 4
MAX_DISTANCE = 5
"""States further back than this share a position, and differ only by a steady fading."""
_MOST_STRETCH = 3.0
_PADDING = -1e4


class Ted(tf.Module):
    """Maps a window of states to one vector for the dialogue so far."""

    width = WIDTH

    def __init__(self, features: int, history: int, random: np.random.Generator) -> None:
        self.embed = Dense(features, WIDTH, random)
        self.embed.weight.assign(random.normal(0, 0.2, (features, WIDTH)))  # few inputs are on
        self.attention_norm, self.feed_norm, self.norm = (LayerNorm(WIDTH) for _ in range(3))
        self.query, self.key, self.value, self.merge = (
            Dense(WIDTH, WIDTH, random) for _ in range(4)
        )
        self.widen, self.narrow = Dense(WIDTH, 4 * WIDTH, random), Dense(4 * WIDTH, WIDTH, random)
        self.ages = np.arange(history - 1, -1, -1)  # [history], 0 for the newest state
        self.position = variable(np.zeros((MAX_DISTANCE + 1, WIDTH)))
        self.fading = variable(np.geomspace(1, 0.125, HEADS))

    def __call__(self, table: tf.Tensor, windows: tf.Tensor | None, drop: float) -> tf.Tensor:
        """`table` is [states, features] and `windows` its row numbers [batch, history].

        Rows of zeros are padding. Without `windows`, the table is itself the only window.
        """
        history, head_width = len(self.ages), WIDTH // HEADS

        def windowed(rows: tf.Tensor) -> tf.Tensor:  # [batch, history, ...]
            return rows[None] if windows is None else tf.gather(rows, windows)

        def by_head(rows: tf.Tensor) -> tf.Tensor:  # [batch, history, heads, head_width]
            return tf.reshape(rows, [-1, history, HEADS, head_width])

        states = self.embed(table)  # [states, width]
        normed = self.attention_norm(states)
        x = states[-1:] if windows is None else tf.gather(states, windows[:, -1])  # [batch, width]
        query = self.query(self.attention_norm(x)) * head_width**-0.5
        position = tf.gather(self.position, np.minimum(self.ages, MAX_DISTANCE))  # [history, width]
        ages = self.ages[:, None].astype(np.float32)  # [history, 1]
        if drop:
            # Stories show few of the ways in which an interruption can push the past back. So half
            # of the examples lose their exact positions and are stretched in time.
            is_blurred = tf.cast(tf.random.uniform([tf.shape(x)[0], 1, 1]) < 0.5, tf.float32)
            position *= 1 - is_blurred  # [batch, history, width]
            ages = (
                1 + is_blurred * tf.random.uniform(tf.shape(is_blurred), 0, _MOST_STRETCH)
            ) * ages
        keys = by_head(windowed(self.key(normed)) + position)
        scores = tf.reduce_sum(keys * tf.reshape(query, [-1, 1, HEADS, head_width]), -1)
        scores -= ages * self.fading  # [batch, history, heads]
        scores += (1 - windowed(table[:, :1])) * _PADDING
        attention = tf.transpose(tf.nn.softmax(tf.transpose(scores, [0, 2, 1])), [0, 2, 1])
        values = by_head(windowed(self.value(normed)) + position)
        mixed = tf.reshape(tf.reduce_sum(values * attention[..., None], 1), [-1, WIDTH])
        x += dropout(self.merge(mixed), drop)
        x += dropout(self.narrow(tf.nn.relu(self.widen(self.feed_norm(x)))), drop)
        return self.norm(x)  # [batch, width]
