"""What DIET and HERMIT share: token inputs, composed embeddings, and three losses."""

import re
from collections.abc import Sequence

import numpy as np

from dunnock.nlu.model import EntityKind
from dunnock.nlu.models.crf import OUTSIDE
from dunnock_training.blocks import LayerNorm, variable
from dunnock_training.quiet import tf


class Composed(tf.Module):
    """Embeddings that are sums of shared parts, so `alarm_set` learns from `alarm_query`."""

    def __init__(
        self, parts: Sequence[Sequence[str]], width: int, scale: float, random: np.random.Generator
    ) -> None:
        names = sorted({name for row in parts for name in row})
        self.incidence = np.array([[name in row for name in names] for row in parts], np.float32)
        self.incidence /= np.sqrt(self.incidence.sum(axis=1, keepdims=True))
        self.parts = variable(random.normal(0, scale, (len(names), width)))

    def __call__(self) -> tf.Tensor:  # [rows, width]
        return tf.matmul(self.incidence, self.parts)


def label_parts(labels: Sequence[str]) -> list[list[str]]:
    """The parts of each label, and of one more for talk that is not meant for the assistant."""
    return [*([f"={label}", *re.split(r"[_+/.]", label)] for label in labels), ["="]]


def tag_parts(kinds: Sequence[EntityKind]) -> list[list[str]]:
    """The parts of each entity tag."""
    return [["outside"]] + [
        [f"{edge} {kind}", edge, f"entity {kind.entity}", *filter(None, [kind.role, kind.group])]
        for kind in kinds
        for edge in ("begins", "continues")
    ]


def token_inputs(
    table: tf.Tensor,  # [features, table width]
    grams: tf.Tensor,  # feature rows of character n-grams
    gram_places: tf.Tensor,  # the token of each, in the flattened [batch, length]
    gram_scales: tf.Tensor,  # [batch * length]
    wholes: tf.Tensor,  # feature rows of word identities and patterns
    whole_places: tf.Tensor,
    vectors: tf.Tensor,  # [batch, length, word vector width]
) -> tf.Tensor:
    """The rows that `Lexicon` gives on the robot: [batch, length, input width]."""
    batch, length, _ = tf.unstack(tf.shape(vectors))
    size = batch * length
    rows, each = tf.unique(tf.concat([grams, wholes], 0))
    used = tf.gather(table, rows)
    split = tf.size(grams)
    summed = tf.sparse.segment_sum(used, each[:split], gram_places, num_segments=size)
    summed *= gram_scales[:, None]
    summed += tf.sparse.segment_sum(used, each[split:], whole_places, num_segments=size)
    return tf.concat([tf.reshape(summed, [batch, length, table.shape[1]]), vectors], -1)


def normalized(inputs: tf.Tensor, norm: LayerNorm) -> tf.Tensor:
    """Inputs whose entries are about 1 in size. `norm` is for those from the feature table."""
    width = norm.gain.shape[0]
    if inputs.shape[-1] == width:
        return norm(inputs)
    sparse = norm(inputs[..., :width])
    dense = inputs[..., width:]  # word vectors, of length 1
    return tf.concat([sparse, dense * dense.shape[-1] ** 0.5], -1)


def label_loss(scores: tf.Tensor, labels: tf.Tensor, smoothing: float) -> tf.Tensor:
    """The mean cross-entropy of scores [rows, labels + 1]."""
    count = scores.shape[1]
    target = tf.one_hot(labels, count) * (1 - smoothing)
    target += smoothing / count
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(target, scores))


def masked_loss(
    guesses: tf.Tensor, masked_words: tf.Tensor, table: tf.Tensor, weight: float
) -> tf.Tensor:
    """How badly guesses [hidden words, table width] tell the batch's hidden words apart."""
    words, truth = tf.unique(masked_words)
    scores = tf.matmul(guesses, tf.gather(table, words), transpose_b=True)
    losses = -tf.gather(tf.nn.log_softmax(scores), truth, batch_dims=1)
    return weight * tf.reduce_sum(losses) / (tf.cast(tf.size(truth), tf.float32) + 1)


def crf_loss(
    emissions: tf.Tensor, transitions: tf.Tensor, tags: tf.Tensor, present: tf.Tensor
) -> tf.Tensor:
    """The mean negative log-likelihood of tags [batch, length]."""
    count = emissions.shape[-1]
    outside = tf.one_hot(OUTSIDE, count)
    # Padding, and one more place at the end, can only be OUTSIDE. It adds the same score to
    # every path, so no sentence needs a length of its own.
    real = tf.pad(present, [[0, 0], [0, 1]])[..., None]
    tags = tf.pad(tags, [[0, 0], [0, 1]])
    truth = tf.one_hot(tags, count)
    emissions = (
        tf.pad(emissions, [[0, 0], [0, 1], [0, 0]]) * real + (1 - real) * (outside - 1) * 1e4
    )
    previous = tf.pad(tags[:, :-1], [[0, 0], [1, 0]])
    moves = tf.gather(tf.reshape(transitions, [-1]), previous * count + tags)
    gold = tf.reduce_sum(emissions * truth, [1, 2]) + tf.reduce_sum(moves, 1)

    # The forward algorithm, on probabilities that are rescaled at each step.
    peaks = tf.stop_gradient(tf.reduce_max(emissions, -1, keepdims=True))
    likelihoods = tf.transpose(tf.exp(emissions - peaks), [1, 0, 2])  # [length + 1, batch, tags]
    moving = tf.exp(transitions)

    def step(
        state: tuple[tf.Tensor, tf.Tensor], likelihood: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        reached = (state[0] @ moving) * likelihood
        mass = tf.reduce_sum(reached, -1, keepdims=True)
        return reached / mass, state[1] + tf.math.log(mass)

    logged = tf.reduce_sum(peaks, 1)  # [batch, 1]
    _, logged = tf.foldl(step, likelihoods, (outside + tf.zeros_like(logged), logged))
    return tf.reduce_mean(logged[:, 0] - gold)


def starting_transitions(count: int) -> tf.Variable:
    """A continuation starts out likely after its own kind, and unlikely anywhere else."""
    transitions = np.zeros((count, count))
    transitions[:, 2::2] = -3
    for continues in range(2, count, 2):
        transitions[continues - 1 : continues + 1, continues] = 1
    return variable(transitions)
