"""HERMIT (Vanzo, Bastianelli and Lemon, arXiv 1910.00912).

Three stacked taggers give each token a dialogue act, a frame and an argument. Each is a BiLSTM
with a CRF; it reads the tokens again beside the self-attended output of the level below. Unlike the
paper, the tokens are sums of feature embeddings, attention adds to its input, a frame's mean scores
are also trained as a classifier, and the argument tags depend on the frame.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from dunnock.nlu.model import EntityKind
from dunnock.nlu.models.hermit import EDGES
from dunnock_training.blocks import MASKED, Dense, LayerNorm, dropout, variable
from dunnock_training.nlu.networks import tagging
from dunnock_training.nlu.networks.bilstm import BiLstm
from dunnock_training.nlu.recipe import Recipe
from dunnock_training.quiet import tf

RECIPE = Recipe(epochs=18, min_steps=400, learning_rate=0.008, dropout=0.25)
"""Chosen on folds 1 and 2 of the NLU benchmark and of HuRIC."""
_TAGGER_WEIGHT = 0.5
"""What the act and frame CRFs weigh in the loss, beside the arguments' CRF."""


class SelfAttention(tf.Module):
    """One bilinear head over the whole sentence."""

    def __init__(self, width: int, random: np.random.Generator) -> None:
        self.query = Dense(width, width, random)

    def __call__(self, x: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
        scores = tf.matmul(self.query(x), x, transpose_b=True) * x.shape[-1] ** -0.25
        return x + tf.nn.softmax(scores + tf.expand_dims(1 - present, -2) * MASKED) @ x


class HermitNetwork(tf.Module):
    """The network. Its last label stands for talk that is not meant for the assistant."""

    def __init__(
        self,
        features: int,
        vector_width: int,
        acts: int,
        labels: Sequence[str],
        kinds: Sequence[EntityKind],
        units: int,
        random: np.random.Generator,
        *,
        tags_frames: bool,
    ) -> None:
        table_width, width = RECIPE.table_width, 2 * units
        self.input_width = table_width + vector_width
        self.table = variable(random.normal(0, RECIPE.table_scale, (features, table_width)))
        self.input_norm = LayerNorm(table_width)
        self._tags_frames = tags_frames
        # There are few acts, so their level is half as wide.
        sizes = [-(-units // 2), units, units]
        self.lstms = [
            BiLstm(self.input_width + 2 * below, size, random)
            for below, size in pairwise([0, *sizes])
        ]
        self.attentions = [SelfAttention(2 * size, random) for size in sizes[:2]]
        self.norms = [LayerNorm(2 * size) for size in sizes]
        self.acts = Dense(2 * sizes[0], 2 * acts + 1, random)
        self.labels = tagging.Composed(tagging.label_parts(labels), width, 0.05, random)
        self.edges = Dense(width, EDGES, random)
        self.tags = tagging.Composed(tagging.tag_parts(kinds), width, 0.05, random)
        self.intent_tags = variable(np.zeros((len(labels) + 1, 2 * len(kinds) + 1)))
        self.transitions = {
            level: tagging.starting_transitions(2 * count + 1)
            for level, count in (("act", acts), ("frame", len(labels)), ("argument", len(kinds)))
        }
        self.unmask = Dense(width, table_width, random)

    def encode(
        self,
        inputs: tf.Tensor,
        present: tf.Tensor,
        run: Callable[[BiLstm, tf.Tensor], tf.Tensor],
        drop: float = 0.0,
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """The top level's rows [tokens, width], and the runtime's `Levels` with as many rows."""
        tokens = dropout(tagging.normalized(inputs, self.input_norm), drop)
        levels: list[tf.Tensor] = []
        for level, lstm in enumerate(self.lstms):
            x = run(lstm, tf.concat([tokens, levels[-1]], -1) if levels else tokens)
            if level < len(self.attentions):
                x = self.attentions[level](x, present)
            levels.append(dropout(self.norms[level](x), drop))
        acts, frames, arguments = (tf.reshape(x, [-1, x.shape[-1]]) for x in levels)
        return arguments, [
            tf.matmul(frames, self.labels(), transpose_b=True),
            self.edges(frames),
            self.acts(acts),
            tf.matmul(arguments, self.tags(), transpose_b=True),
        ]

    def predict(self, inputs: tf.Tensor, positions: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
        """The exported graph: a row of scores for each token of one sentence."""
        present = tf.cast(positions < count, tf.float32)
        _, scores = self.encode(inputs, present, lambda lstm, x: lstm.looped(x, positions, count))
        return tf.concat(scores, 1)

    def loss(self, *batch: tf.Tensor) -> tf.Tensor:
        """The sum of all losses on one of `FrameBatches`."""
        *features, present, _, tags, masked_places, masked_words = batch[:-4]
        act_tags, frame_tags, token_frames, frame_labels = batch[-4:]
        inputs = tagging.token_inputs(self.table, *features)
        inputs = tf.ensure_shape(inputs, [None, None, self.input_width])
        lengths = tf.cast(tf.reduce_sum(present, 1), tf.int32)
        encoded, (labels, edges, acts, arguments) = self.encode(
            inputs, present, lambda lstm, x: lstm(x, lengths), RECIPE.dropout
        )

        def crf(level: str, rows: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
            transitions = self.transitions[level]
            emissions = tf.reshape(rows, [*tf.unstack(tf.shape(present)), transitions.shape[0]])
            return tagging.crf_loss(emissions, transitions, truth, present)

        total = _TAGGER_WEIGHT * crf("act", acts, act_tags)
        # Where every frame is a whole sentence, its CRF has nothing to add to the classifier.
        if self._tags_frames:
            inside = tf.stack([labels[:, :-1] + edges[:, edge, None] for edge in (1, 2)], -1)
            frames = tf.concat([edges[:, :1], tf.reshape(inside, [tf.shape(edges)[0], -1])], 1)
            total += _TAGGER_WEIGHT * crf("frame", frames, frame_tags)

        means = tf.math.unsorted_segment_mean(
            labels, tf.reshape(token_frames, [-1]), tf.size(frame_labels)
        )
        total += tagging.label_loss(means, frame_labels, RECIPE.label_smoothing)
        # The frame is sometimes withheld, since on the robot it is sometimes wrong.
        is_told = tf.random.uniform([tf.shape(present)[0], 1]) > RECIPE.intent_noise
        told = tf.reshape(tf.cast(is_told & (token_frames >= 0), tf.float32), [-1, 1])
        token_labels = tf.gather(frame_labels, tf.reshape(tf.maximum(token_frames, 0), [-1]))
        total += crf("argument", arguments + told * tf.gather(self.intent_tags, token_labels), tags)
        guesses = self.unmask(tf.gather(encoded, masked_places))
        return total + tagging.masked_loss(guesses, masked_words, self.table, RECIPE.mask_weight)
