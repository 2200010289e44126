"""DIET's encoder and a table of words, learning to give the teacher's vectors."""

import numpy as np

from dunnock.schema.config import DietConfig
from dunnock_training.blocks import Dense, variable
from dunnock_training.nlu.networks.encoder import Encoder, Meaning, unit
from dunnock_training.pretraining.teacher import TOKEN_WIDTH, WIDTH
from dunnock_training.quiet import tf

_TOKEN_WEIGHT = 0.25
"""Matching the teacher word by word keeps in each output what an entity tagger needs."""
_TABLE_RATE, _MATRIX_RATE, _OTHER_RATE = 0.02, 0.016, 0.004
_MOMENTUM = 0.9
_WEIGHT_DECAY = 0.02


class Student(tf.Module):
    """The network, and the state of its optimizers."""

    def __init__(self, vectors: np.ndarray, random: np.random.Generator) -> None:
        config = DietConfig()
        self.encoder = Encoder(WIDTH, config, random)
        self.meaning = Meaning(config.transformer_size, WIDTH, random)
        self.tokens = Dense(config.transformer_size, TOKEN_WIDTH, random)
        for start_small in (self.meaning.weigh.weight, self.meaning.amend.weight):
            start_small.assign(0.1 * start_small)
        weights = self.trainable_variables
        self.weights = list(weights)
        self.means = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        self.squares = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        self.table = variable(vectors)  # [names, width]
        self.row_squares = variable(np.zeros((len(vectors), 1)))

    def learn(
        self,
        rate: tf.Tensor,  # from 0 to 1
        rows: tf.Tensor,  # the distinct rows of the table that this batch uses
        pieces: tf.Tensor,  # indices of `rows`
        places: tf.Tensor,  # the token of each piece, in the flattened [batch, length]
        meanings: tf.Tensor,  # the teacher's: [batch, width]
        tokens: tf.Tensor,  # [batch, length, token width]
    ) -> tf.Tensor:
        """Take one step. Gives the mean cosines with the teacher, of sentences and of tokens."""
        batch, length, _ = tf.unstack(tf.shape(tokens))
        used = tf.gather(self.table, rows)
        vectors = unit(tf.sparse.segment_sum(used, pieces, places))
        vectors, present = tf.reshape(vectors, [batch, length, WIDTH]), tf.ones([batch, length])
        encoded = self.encoder(vectors * WIDTH**0.5, present, tf.range(length))
        of_sentences = _cosines(self.meaning(vectors, encoded, present), meanings)
        of_tokens = _cosines(unit(self.tokens(encoded)), tokens)
        # Batches hold equally many tokens, so a long sentence counts for more than a short one.
        loss = -of_sentences - _TOKEN_WEIGHT * of_tokens
        *gradients, of_rows = tf.gradients(loss, [*self.weights, used])
        with tf.control_dependencies([g for g in gradients if isinstance(g, tf.Tensor)]):
            self._move_rows(rate, rows, tf.convert_to_tensor(of_rows))
            for state in zip(self.weights, gradients, self.means, self.squares, strict=True):
                _move(rate, *state)
        return tf.stack([of_sentences, of_tokens])

    def _move_rows(self, rate: tf.Tensor, rows: tf.Tensor, gradient: tf.Tensor) -> None:
        """Adagrad by the row: only the rows in use are touched, and rare words move the most."""
        squares = tf.gather(self.row_squares, rows) + tf.reduce_mean(gradient**2, 1, keepdims=True)
        self.row_squares.scatter_update(tf.IndexedSlices(squares, rows))
        step = gradient * (rate * _TABLE_RATE * tf.math.rsqrt(squares + 1e-10))
        self.table.scatter_sub(tf.IndexedSlices(step, rows))


def _cosines(guesses: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.reduce_sum(guesses * unit(tf.cast(targets, tf.float32)), -1))


def _move(
    rate: tf.Tensor,
    weight: tf.Variable,
    gradient: tf.Tensor,
    mean: tf.Variable,
    square: tf.Variable,
) -> None:
    """Muon for a large matrix, which learns more from each batch than Adam. Adam for the rest."""
    gradient = tf.convert_to_tensor(gradient)
    smooth = mean.assign(_MOMENTUM * mean + (1 - _MOMENTUM) * gradient)
    if weight.shape.rank == 2 and min(weight.shape) >= TOKEN_WIDTH:
        step = _orthogonal(_MOMENTUM * smooth + (1 - _MOMENTUM) * gradient)
        weight.assign_sub(rate * _MATRIX_RATE * (step + _WEIGHT_DECAY * weight))
    else:
        spread = square.assign(0.98 * square + 0.02 * gradient**2)
        weight.assign_sub(rate * _OTHER_RATE * smooth * tf.math.rsqrt(spread + 1e-14))


def _orthogonal(matrix: tf.Tensor) -> tf.Tensor:
    """The matrix with all singular values near 1, by Newton-Schulz steps."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    x = tf.transpose(matrix) if is_tall else matrix
    x *= tf.math.rsqrt(tf.reduce_sum(x * x) + 1e-20)
    for _ in range(4):
        gram = tf.matmul(x, x, transpose_b=True)
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return tf.transpose(x) if is_tall else x
