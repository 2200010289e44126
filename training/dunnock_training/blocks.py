"""The layers that DIET and TED share.

Each takes any leading axes: [batch, length, width] in training, and [length, width] for export,
where leaving the batch out keeps shape arithmetic out of the graph. None divides, because
quantized division is unreliable in TFLite.
"""

import numpy as np

from dunnock_training.quiet import tf

MAX_DISTANCE = 5
"""Attention tells relative positions apart up to this distance."""
_HIDDEN = -1e4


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
        return tf.reshape(rows, [*_leading(x, 1), weight.shape[1]])


class LayerNorm(tf.Module):
    """Scales each vector to a root mean square of 1, then by a learned gain."""

    def __init__(self, width: int) -> None:
        self.gain = variable(np.ones(width))

    def __call__(self, x: tf.Tensor) -> tf.Tensor:
        return x * tf.math.rsqrt(tf.reduce_mean(x * x, -1, keepdims=True) + 1e-5) * self.gain


class TransformerLayer(tf.Module):
    """Pre-norm self-attention with a learned bias per head and distance, then feed-forward."""

    def __init__(self, width: int, heads: int, random: np.random.Generator, density: float) -> None:
        self.heads = heads
        self.attention_norm, self.feed_norm = LayerNorm(width), LayerNorm(width)
        self.query, self.key, self.value, self.merge = (
            Dense(width, width, random, density) for _ in range(4)
        )
        self.widen = Dense(width, 2 * width, random, density)
        self.narrow = Dense(2 * width, width, random, density)
        # Each head starts with a liking for one neighbour, which small data sets cannot teach.
        distances = np.arange(-MAX_DISTANCE, MAX_DISTANCE + 1)[:, None]
        favourites = np.resize([-1, 1, -2, 0], heads)
        self.distance_bias = variable(  # [distance, heads]
            np.where(favourites == 0, 0, -0.5 * np.abs(distances - favourites))
        )

    def __call__(
        self, x: tf.Tensor, distances: tf.Tensor, hidden: tf.Tensor, drop: float
    ) -> tf.Tensor:
        batch, width = _leading(x, 2), x.shape[-1]
        swap = [*range(len(batch)), len(batch) + 1, len(batch), len(batch) + 2]

        def by_head(rows: tf.Tensor) -> tf.Tensor:  # [..., heads, length, width / heads]
            return tf.transpose(
                tf.reshape(rows, [*batch, -1, self.heads, width // self.heads]), swap
            )

        normed = self.attention_norm(x)
        query = by_head(self.query(normed) * (width // self.heads) ** -0.5)
        scores = tf.matmul(query, by_head(self.key(normed)), transpose_b=True)
        bias = tf.transpose(tf.gather(self.distance_bias, distances), [2, 0, 1])
        attention = tf.nn.softmax(scores + bias + hidden)  # [..., heads, length, length]
        mixed = tf.transpose(attention @ by_head(self.value(normed)), swap)
        x += dropout(self.merge(tf.reshape(mixed, [*batch, -1, width])), drop)
        return x + dropout(self.narrow(tf.nn.relu(self.widen(self.feed_norm(x)))), drop)


class Transformer(tf.Module):
    """An encoder with relative positions. A causal one lets no position see a later one."""

    def __init__(
        self,
        width: int,
        layers: int,
        heads: int,
        random: np.random.Generator,
        *,
        causal: bool = False,
        density: float = 1.0,
    ) -> None:
        self.causal = causal
        self.layers = [TransformerLayer(width, heads, random, density) for _ in range(layers)]
        self.norm = LayerNorm(width)

    def __call__(
        self, x: tf.Tensor, present: tf.Tensor, positions: tf.Tensor, drop: float = 0.0
    ) -> tf.Tensor:
        """Encode x [..., length, width]; `present` [..., length] is 0.0 on padding, else 1.0.

        `positions` is int32 0, 1, 2, ... [length]. It is an argument because a graph that derives
        it from a shape has dynamic tensors, which keep the interpreter off its fast kernels.
        """
        ahead = tf.reshape(positions, [1, -1]) - tf.reshape(positions, [-1, 1])  # [query, key]
        distances = tf.clip_by_value(ahead, -MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        hidden = tf.reshape((1 - present) * _HIDDEN, [*_leading(present, 1), 1, 1, -1])
        if self.causal:
            hidden += tf.cast(ahead > 0, tf.float32) * _HIDDEN
        for layer in self.layers:
            x = layer(x, distances, hidden, drop)
        return self.norm(x)


def _leading(x: tf.Tensor, trailing: int) -> list[tf.Tensor]:
    """The sizes of all axes but the last `trailing`."""
    return [tf.shape(x)[axis] for axis in range(x.shape.rank - trailing)]
