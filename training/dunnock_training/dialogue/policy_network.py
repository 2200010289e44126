"""What TED, REDP and the LSTM policy have in common."""

from typing import NamedTuple

import numpy as np

from dunnock_training.blocks import Dense
from dunnock_training.quiet import tf

EMBEDDING = 32


class InputLayout(NamedTuple):
    """The input features and candidate actions of a network."""

    features: tuple[str, ...]
    """The columns of a state's row. The first is 1 in every state, and 0 in padding."""
    action_words: np.ndarray
    """[actions, features]: each action's features, as they appear in the state after it."""
    history: int

    def columns(self, *kinds: str) -> np.ndarray:
        """[features]: 1 for each feature whose name begins with one of `kinds`."""
        return np.array([name.startswith(kinds) for name in self.features], np.float32)


class PolicyNetwork(tf.Module):
    """Embeds dialogues and actions. The action with the highest dot product wins."""

    learning_rate = 0.01

    def __init__(self, layout: InputLayout, random: np.random.Generator) -> None:
        self.history = layout.history
        self.action_words = layout.action_words
        self.embed_action = Dense(len(layout.features), EMBEDDING, random)
        self.embed_action.weight.assign(random.normal(0, 0.1, self.embed_action.weight.shape))

    def piece_shape(self) -> tuple[int, int]:
        """The most steps to train on at once, and how many of those are context with no loss.

        A recurrent network runs from the start of the window, so no piece may be longer than that.
        """
        return self.history, self.history - max(self.history // 4, 1)

    def actions(self) -> tf.Tensor:
        """[actions, embedding]"""
        return self.embed_action(tf.constant(self.action_words))

    def every_step(self, rows: tf.Tensor, drop: float) -> tf.Tensor:
        """For training: [batch, steps, features], padded after, to [batch, steps, embedding]."""
        raise NotImplementedError

    def newest_step(self, window: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor | None]:
        """For export: from [history, features], padded before, to [1, embedding].

        With it comes the attention [1, history] that this step paid, if the network has any.
        """
        raise NotImplementedError


def ages(rows: tf.Tensor) -> tf.Tensor:
    """[query, key]: how many steps before each step of [batch, steps, ...] each other step is."""
    steps = tf.range(tf.shape(rows)[1])
    return steps[:, None] - steps[None, :]
