"""REDP, the recurrent embedding dialogue policy (Vlasov, Drissner-Schmid and Nichol, 1811.11707).

An LSTM reads the user's input, together with what attention finds in a memory of earlier inputs.
A second attention reads a memory of the robot's earlier actions, and its result is added to the
LSTM's output. So the policy can return to a question by copying it, even one never interrupted.

The paper rewinds the cells and both memories when the policy copies an action. Here the runtime's
`rewinding` module cuts the digression out of the input instead.
Both attentions stay outside the recurrence too, which lets the LSTM train as one fused kernel: the
user query has the last action where the paper has the last output. The loss is TED's. One thing
is added: an entity's name can be copied too, so `price` points to `utter_correct_price`.
"""

from typing import NamedTuple

import numpy as np

from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.policies.encoding import name_features
from dunnock_training.blocks import MASKED, Dense, dropout
from dunnock_training.dialogue.lstm import UNITS, Recurrence
from dunnock_training.dialogue.policy_network import EMBEDDING, InputLayout, PolicyNetwork, ages
from dunnock_training.quiet import tf

_KEY = 16
_COPY_GAIN = 5.0


class _Embedded(NamedTuple):
    """Computed before the LSTM runs. All but `has_acted` are [batch, steps, ...]."""

    inputs: tf.Tensor
    actions: tf.Tensor
    """The last action in each state."""
    has_acted: tf.Tensor
    """[batch, 1, steps]: which of them enter the system memory. Listening does not."""
    named: tf.Tensor
    """The message's entities, embedded as words of an action's name."""
    recalled: tf.Tensor
    """The same for what was read from the user memory."""


class MemoryAttention(tf.Module):
    """Attention over the steps that have an entry, by content and by how many entries ago."""

    def __init__(self, queries: int, entries: int, random: np.random.Generator) -> None:
        self.query, self.key = Dense(queries, _KEY + 2, random), Dense(entries, _KEY, random)

    def __call__(
        self, queries: tf.Tensor, entries: tf.Tensor, has_entry: tf.Tensor, age: tf.Tensor
    ) -> tf.Tensor:
        """Weights [batch, query, key]. `has_entry` is [batch, 1, key] and `age` [query, key]."""
        query, fading, shift = tf.split(self.query(queries), [_KEY, 1, 1], -1)
        is_open = has_entry * tf.cast(age >= 0, tf.float32)
        # How many entries came after each key, up to the query.
        newer = tf.reduce_sum(is_open, -1, keepdims=True) - tf.cumsum(has_entry, -1)
        scores = tf.matmul(query, self.key(entries), transpose_b=True) * _KEY**-0.5
        scores += shift * tf.clip_by_value(newer, 0.0, 1.0) - tf.sigmoid(fading) * newer
        return tf.nn.softmax(scores + (1 - is_open) * MASKED) * is_open


class Redp(PolicyNetwork):
    """An LSTM between a user memory and a system memory."""

    def __init__(self, layout: InputLayout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        self.user_columns = layout.columns("intent", "entity", "word")
        self.action_columns = layout.columns("action")
        self.same_words = _same_words(layout.features)
        self.listen_column = layout.features.index(f"action={LISTEN}")
        self.embed_user, self.embed_slots = (
            Dense(len(layout.features), EMBEDDING, random) for _ in range(2)
        )
        for dense in (self.embed_user, self.embed_slots):
            dense.weight.assign(random.normal(0, 0.3, dense.weight.shape))  # sparse inputs
        self.user_memory = MemoryAttention(2 * EMBEDDING, EMBEDDING, random)
        self.recurrence = Recurrence(4 * EMBEDDING, layout.history, random)
        self.system_memory = MemoryAttention(UNITS, EMBEDDING, random)
        self.output = Dense(UNITS, EMBEDDING + 3, random)

    def every_step(self, rows: tf.Tensor, drop: float) -> tf.Tensor:
        embedded = self._read_user(rows, drop)
        outputs = dropout(self.recurrence.every_step(embedded.inputs), drop)
        return self._read_system(outputs, embedded, ages(rows))[0]

    def newest_step(self, window: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        embedded = self._read_user(window[None], 0.0)
        output = self.recurrence.newest_step(embedded.inputs[0], window[:, :1])[None]
        newest = embedded._replace(named=embedded.named[:, -1:], recalled=embedded.recalled[:, -1:])
        dialogue, attention = self._read_system(output, newest, ages(window[None])[-1:])
        return dialogue[0], attention[0]

    def _read_user(self, rows: tf.Tensor, drop: float) -> _Embedded:
        user = self.embed_user(rows * self.user_columns)  # [batch, steps, embedding]
        slots = self.embed_slots(rows * (1 - self.user_columns - self.action_columns))
        actions = self.embed_action(rows * self.action_columns)  # as the candidates are
        named = rows @ (self.same_words @ self.embed_action.weight)
        present, has_heard = (
            tf.transpose(rows[..., column : column + 1], [0, 2, 1])  # [batch, 1, steps]
            for column in (0, self.listen_column)
        )
        attention = self.user_memory(tf.concat([user, actions], -1), user, has_heard, ages(rows))
        inputs = dropout(tf.concat([user, attention @ user, slots, actions], -1), drop)
        return _Embedded(inputs, actions, present - has_heard, named, attention @ named)

    def _read_system(
        self, outputs: tf.Tensor, embedded: _Embedded, age: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        attention = self.system_memory(outputs, embedded.actions, embedded.has_acted, age)
        own, copying, naming, recalling = tf.split(self.output(outputs), [EMBEDDING, 1, 1, 1], -1)
        copied = tf.sigmoid(copying) * (attention @ embedded.actions)
        # These gates may be negative: a robot explains the entity just named, but asks for others.
        named = naming * embedded.named + recalling * embedded.recalled
        return own + _COPY_GAIN * (copied + named), attention


def _same_words(features: tuple[str, ...]) -> np.ndarray:
    """[features, features]: 1 from an entity to each word of its name, among the actions' words."""
    columns = {name: column for column, name in enumerate(features)}
    matrix = np.zeros((len(features), len(features)), np.float32)
    for name, row in columns.items():
        if name.startswith("entity="):
            words = name_features("action", name.removeprefix("entity="))[1:]
            matrix[row, [columns[word] for word in words if word in columns]] = 1
    return matrix
