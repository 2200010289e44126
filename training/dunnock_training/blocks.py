"""The layers that the networks share.

Each takes any leading axes: [batch, length, width] in training, and [length, width] for export,
where leaving the batch out keeps shape arithmetic out of the graph. None divides, because
quantized division is unreliable in TFLite.
"""

from collections.abc import Callable

import numpy as np

from dunnock_training.quiet import tf

MAX_DISTANCE = 5
"""Attention tells relative positions apart up to this distance."""
MASKED = -1e4
"""Added to an attention score to mask its key."""


def variable(values: np.ndarray) -> tf.Variable:
    """A trainable float32 variable."""
    return tf.Variable(values.astype(np.float32))


def dropout(x: tf.Tensor, rate: float) -> tf.Tensor:
    """Dropout that adds nothing to the graph at rate 0."""
    if not rate:
        return x
    # Drawing a number per activation is slow, so each row takes one of many ready-made masks.
    width = x.shape[-1]
    masks = (np.random.default_rng(width).random((1024, width)) >= rate) / (1 - rate)
    chosen = tf.random.uniform(tf.shape(x)[:-1], maxval=len(masks), dtype=tf.int32)
    return x * tf.gather(masks.astype(np.float32), chosen)


def fused_lstm(x: tf.Tensor, weight: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """An LSTM over [steps, batch, inputs] as one kernel, for training only: TFLite lacks it."""
    units = bias.shape[0] // 4
    start, no_peephole = tf.zeros([tf.shape(x)[1], units]), tf.zeros([units])
    return tf.raw_ops.BlockLSTM(
        seq_len_max=tf.shape(x, tf.int64)[0],
        x=x,
        cs_prev=start,
        h_prev=start,
        w=weight,
        wci=no_peephole,
        wcf=no_peephole,
        wco=no_peephole,
        b=bias,
        forget_bias=0.0,
        cell_clip=-1.0,
    ).h


class Dense(tf.Module):
    """A linear map. With `density` below 1, a fixed random share of its weights stays zero."""

    def __init__(
        self, inputs: int, outputs: int, random: np.random.Generator, density: float = 1.0
    ) -> None:
        self.mask = None
        if density < 1:
            self.mask = (random.random((inputs, outputs)) < density).astype(np.float32)
            # Every input and every output keeps at least one connection.
            diagonal = np.arange(max(inputs, outputs))
            self.mask[diagonal % inputs, diagonal % outputs] = 1
        self.weight = variable(random.normal(0, (3 * inputs * density) ** -0.5, (inputs, outputs)))
        self.bias = variable(np.zeros(outputs))

    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        weight = self.weight if self.mask is None else self.weight * self.mask
        if x.shape.rank == 2:
            return tf.nn.bias_add(x @ weight, self.bias)
        rows = tf.nn.bias_add(tf.reshape(x, [-1, x.shape[-1]]) @ weight, self.bias)
        return tf.reshape(rows, [*leading_sizes(x, 1), weight.shape[1]])


class LayerNorm(tf.Module):
    """Scales each vector to a root mean square of 1, then by a learned gain."""

    def __init__(self, width: int) -> None:
        self.gain = variable(np.ones(width))

    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        return x * tf.math.rsqrt(tf.reduce_mean(x * x, -1, keepdims=True) + 1e-5) * self.gain


class TransformerBlock(tf.Module):
    """Pre-norm self-attention, then a feed-forward layer. The caller adds positions and masks."""

    def __init__(
        self,
        width: int,
        heads: int,
        feed_width: int,
        random: np.random.Generator,
        density: float = 1.0,
    ) -> None:
        self.heads = heads
        self.attention_norm, self.feed_norm = LayerNorm(width), LayerNorm(width)
        self.query, self.key, self.value, self.merge = (
            Dense(width, width, random, density) for _ in range(4)
        )
        self.widen = Dense(width, feed_width, random, density)
        self.narrow = Dense(feed_width, width, random, density)

    def __call__(
        self,
        x: tf.Tensor,
        rescore: Callable[[tf.Tensor, tf.Tensor], tf.Tensor],
        drop: float,
        *,
        position_values: Callable[[tf.Tensor], tf.Tensor] | None = None,
        last_only: bool = False,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """From x [..., length, width]: the output, and the attention [..., heads, query, key].

        `rescore(scores, queries)` adds positions and masks to the scores before the softmax.
        `position_values(attention)` is added to each head's output [..., heads, query, size].
        With `last_only`, the last position is the only query, and so the only output.
        """
        batch, width = leading_sizes(x, 2), x.shape[-1]
        swap = [*range(len(batch)), len(batch) + 1, len(batch), len(batch) + 2]

        def by_head(rows: tf.Tensor) -> tf.Tensor:  # [..., heads, length, size]
            return tf.transpose(
                tf.reshape(rows, [*batch, -1, self.heads, width // self.heads]), swap
            )

        asking = normed = self.attention_norm(x)
        if last_only:
            x, asking = x[..., -1:, :], normed[..., -1:, :]
        queries = by_head(self.query(asking) * (width // self.heads) ** -0.5)
        scores = tf.matmul(queries, by_head(self.key(normed)), transpose_b=True)
        attention = tf.nn.softmax(rescore(scores, queries))
        mixed = attention @ by_head(self.value(normed))
        if position_values:
            mixed += position_values(attention)
        x += dropout(self.merge(tf.reshape(tf.transpose(mixed, swap), [*batch, -1, width])), drop)
        x += dropout(self.narrow(tf.nn.relu(self.widen(self.feed_norm(x)))), drop)
        return x, attention


def leading_sizes(x: tf.Tensor, trailing: int) -> list[tf.Tensor]:
    """The sizes of all axes but the last `trailing`."""
    return [tf.shape(x)[axis] for axis in range(x.shape.rank - trailing)]
