"""The plain LSTM policy, the baseline of the REDP and TED papers."""

import numpy as np

from dunnock_training.blocks import Dense, dropout, fused_lstm, variable
from dunnock_training.dialogue.policy_network import EMBEDDING, InputLayout, PolicyNetwork
from dunnock_training.quiet import tf

UNITS = 64


class Recurrence(tf.Module):
    """An LSTM layer. One matrix maps [input, last output] to the gates: in, new, forget, out."""

    def __init__(self, inputs: int, history: int, random: np.random.Generator) -> None:
        self.weight = variable(random.normal(0, UNITS**-0.5, (inputs + UNITS, 4 * UNITS)))
        # Chrono initialization: the forget gates start with time scales up to the history's length.
        keeping = random.uniform(-1, np.log(max(history - 1, 1)), UNITS)
        self.bias = variable(np.concatenate([-keeping, 0 * keeping, keeping, 0 * keeping]))

    def every_step(self, x: tf.Tensor) -> tf.Tensor:
        """From [batch, steps, inputs] to [batch, steps, units], by TensorFlow's fused kernel."""
        outputs = fused_lstm(tf.transpose(x, [1, 0, 2]), self.weight, self.bias)
        return tf.ensure_shape(tf.transpose(outputs, [1, 0, 2]), [None, None, UNITS])

    def newest_step(self, x: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
        """From [history, inputs] to [1, units], in built-in operators. The padding is skipped."""
        with tf.init_scope():  # as a constant, so that the converter can quantize its slices
            weight = self.weight.numpy()
        given = tf.nn.bias_add(x @ weight[:-UNITS], self.bias)

        def step(place: tf.Tensor, cell: tf.Tensor, last: tf.Tensor) -> tuple[tf.Tensor, ...]:
            gates = tf.gather(given, place) + last @ weight[-UNITS:]
            entering, new, keeping, leaving = tf.split(gates, 4, axis=1)
            cell = tf.sigmoid(keeping) * cell + tf.sigmoid(entering) * tf.tanh(new)
            return place + 1, cell, tf.sigmoid(leaving) * tf.tanh(cell)

        first = tf.cast(tf.reshape(tf.reduce_sum(1 - present), [1]), tf.int32)
        start = first, tf.zeros([1, UNITS]), tf.zeros([1, UNITS])
        return tf.while_loop(lambda place, *_: tf.reshape(place < x.shape[0], []), step, start)[2]


class Lstm(PolicyNetwork):
    """Reads the states in order. All that it knows of the past is in its cells."""

    def __init__(self, layout: InputLayout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        self.embed = Dense(len(layout.features), UNITS, random)
        self.embed.weight.assign(random.normal(0, 0.3, self.embed.weight.shape))  # sparse inputs
        self.recurrence = Recurrence(UNITS, layout.history, random)
        self.output = Dense(UNITS, EMBEDDING, random)

    def every_step(self, rows: tf.Tensor, drop: float) -> tf.Tensor:
        outputs = self.recurrence.every_step(dropout(self.embed(rows), drop))
        return self.output(dropout(outputs, drop))

    def newest_step(self, window: tf.Tensor) -> tuple[tf.Tensor, None]:
        return self.output(self.recurrence.newest_step(self.embed(window), window[:, :1])), None
