"""A bidirectional LSTM: TensorFlow's fused kernel for training, and a plain loop for export."""

import numpy as np

from dunnock_training.blocks import fused_lstm, variable
from dunnock_training.quiet import tf


class BiLstm(tf.Module):
    """Each direction has a matrix from [input, last output] to its gates: in, new, forget, out."""

    def __init__(self, inputs: int, units: int, random: np.random.Generator) -> None:
        self.units = units
        shape = inputs + units, 4 * units
        self.weights = [variable(random.normal(0, shape[0] ** -0.5, shape)) for _ in range(2)]
        self.biases = [variable(np.repeat([0, 0, 1, 0], units)) for _ in range(2)]

    def __call__(self, x: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """From x [batch, length, inputs] to [batch, length, 2 * units]."""
        steps = tf.transpose(x, [1, 0, 2])

        def run(direction: int, sequence: tf.Tensor) -> tf.Tensor:
            return fused_lstm(sequence, self.weights[direction], self.biases[direction])

        def backwards(sequence: tf.Tensor) -> tf.Tensor:
            return tf.reverse_sequence(sequence, lengths, seq_axis=0, batch_axis=1)

        both = tf.concat([run(0, steps), backwards(run(1, backwards(steps)))], -1)
        return tf.ensure_shape(tf.transpose(both, [1, 0, 2]), [None, None, 2 * self.units])

    def looped(self, x: tf.Tensor, positions: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
        """The same for the first `count` [1] rows of x [length, inputs], in built-in operators.

        TFLite's own LSTM operator would carry its state from one sentence to the next.
        """
        units = self.units
        with tf.init_scope():  # as constants, so that the converter can quantize their slices
            weights, biases = ([v.numpy() for v in group] for group in (self.weights, self.biases))
        # Indices that reverse the tokens. Padding maps to row 0, and its output is never used.
        mirrored = tf.maximum(count - 1 - positions, 0)
        ahead, behind = (
            tf.nn.bias_add(rows @ weight[:-units], bias)
            for rows, weight, bias in zip((x, tf.gather(x, mirrored)), weights, biases, strict=True)
        )
        # Both directions take their steps together. Columns: [gate, direction, unit].
        order = np.arange(8 * units).reshape(2, 4, units).transpose(1, 0, 2).ravel()
        given = tf.gather(tf.concat([ahead, behind], 1), order.astype(np.int32), axis=1)
        recurrent = np.zeros((2 * units, 8 * units), np.float32)
        recurrent[:units, : 4 * units] = weights[0][-units:]
        recurrent[units:, 4 * units :] = weights[1][-units:]

        def step(
            place: tf.Tensor, cell: tf.Tensor, last: tf.Tensor, outputs: tf.Tensor
        ) -> tuple[tf.Tensor, ...]:
            gates = tf.gather(given, place) + last @ recurrent[:, order]  # [1, 8 * units]
            entering, new, keeping, leaving = tf.split(gates, 4, axis=1)
            cell = tf.sigmoid(keeping) * cell + tf.sigmoid(entering) * tf.tanh(new)
            last = tf.sigmoid(leaving) * tf.tanh(cell)
            is_here = tf.cast(tf.equal(tf.reshape(positions, [-1, 1]), place), tf.float32)
            return place + 1, cell, last, outputs * (1 - is_here) + last * is_here

        # Only its shape matters: zeros of a computed shape would make the graph dynamic.
        unwritten = tf.split(given, 4, axis=1)[0]
        start = tf.zeros([1, 2 * units])
        *_, outputs = tf.while_loop(
            lambda place, *_: tf.reshape(place < count, []),
            step,
            (tf.zeros([1], tf.int32), start, start, unwritten),
        )
        ahead, behind = tf.split(outputs, 2, axis=1)
        return tf.concat([ahead, tf.gather(behind, mirrored)], 1)
