"""DIET with sparse features (Bunk, Varshneya, Vlasov and Nichol, arXiv 2004.09936).

A token is a sum of feature embeddings. A transformer encodes the tokens; the intent is the label
whose embedding is most similar to the sentence's, and a CRF tags the entities. Unlike the paper,
a convolution comes first, pooling replaces the summary token, and the tags depend on the intent.
"""

import re
from collections.abc import Sequence

import numpy as np

from dunnock.nlu.crf import OUTSIDE
from dunnock.nlu.model import EntityKind
from dunnock.project.config import DietConfig
from dunnock_training.blocks import Dense, LayerNorm, Transformer, dropout, variable
from dunnock_training.nlu.recipe import Recipe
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


class Diet(tf.Module):
    """The network. Its last label stands for talk that is not meant for the assistant."""

    def __init__(
        self,
        features: int,
        vector_width: int,
        labels: Sequence[str],
        kinds: Sequence[EntityKind],
        config: DietConfig,
        recipe: Recipe,
        random: np.random.Generator,
    ) -> None:
        self.config, self.recipe = config, recipe
        width, self.input_width = config.transformer_size, recipe.table_width + vector_width
        self.table = variable(random.normal(0, recipe.table_scale, (features, recipe.table_width)))
        self.input_norm = LayerNorm(recipe.table_width)
        self.own = Dense(self.input_width, width, random)
        self.window = Dense(3 * self.input_width, width, random)
        self.encoder = Transformer(
            width,
            config.number_of_transformer_layers,
            config.number_of_attention_heads,
            random,
            density=config.connection_density,
        )
        self.summary = Dense(2 * width, recipe.label_width, random)
        label_parts = [[f"={label}", *re.split(r"[_+/.]", label)] for label in labels]
        self.labels = Composed([*label_parts, ["="]], recipe.label_width, 0.1, random)
        tag_parts = [["outside"]] + [
            [
                f"{edge} {kind}",
                edge,
                f"entity {kind.entity}",
                *filter(None, [kind.role, kind.group]),
            ]
            for kind in kinds
            for edge in ("begins", "continues")
        ]
        self.tags = Composed(tag_parts, width, 0.05, random)
        self.intent_tags = variable(np.zeros((len(labels) + 1, len(tag_parts))))
        self.transitions = variable(_starting_transitions(len(tag_parts)))
        self.unmask = Dense(width, recipe.table_width, random)

    def encode(
        self, inputs: tf.Tensor, present: tf.Tensor, positions: tf.Tensor, drop: float = 0.0
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """From inputs [..., length, input width]: the tokens, their emissions, the similarities."""
        if self.input_width == self.recipe.table_width:
            sparse = self.input_norm(inputs)
        else:
            sparse = self.input_norm(inputs[..., : self.recipe.table_width])
            # Word vectors have length 1; this gives their entries the size of the others.
            dense = inputs[..., self.recipe.table_width :]
            sparse = tf.concat([sparse, dense * dense.shape[-1] ** 0.5], -1)
        x = dropout(sparse, drop)
        x = self.own(x) + tf.nn.relu(self.window(_with_neighbours(x)))
        x = dropout(self.encoder(x, present, positions, drop), drop)  # [..., length, width]

        real = tf.expand_dims(present, -1)
        inverse_root = tf.math.rsqrt(tf.reduce_sum(real, -2, keepdims=True))
        mean = tf.reduce_sum(x * real, -2, keepdims=True) * inverse_root * inverse_root
        peak = tf.reduce_max(x + (real - 1) * 100, -2, keepdims=True)
        summary = self.summary(tf.reshape(tf.concat([mean, peak], -1), [-1, 2 * x.shape[-1]]))
        similarities = tf.matmul(summary, self.labels(), transpose_b=True)  # [batch, labels + 1]
        rows = tf.reshape(x, [-1, x.shape[-1]])
        return rows, tf.matmul(rows, self.tags(), transpose_b=True), similarities

    def predict(self, inputs: tf.Tensor, present: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        """The exported graph: one sentence's similarities, then its emissions, in one vector."""
        _, emissions, similarities = self.encode(inputs, present, positions)
        return tf.concat([tf.reshape(similarities, [-1]), tf.reshape(emissions, [-1])], 0)

    def loss(
        self,
        grams: tf.Tensor,  # feature rows of character n-grams
        gram_places: tf.Tensor,  # the token of each, in the flattened [batch, length]
        gram_scales: tf.Tensor,  # [batch * length]
        wholes: tf.Tensor,  # feature rows of word identities and patterns
        whole_places: tf.Tensor,
        vectors: tf.Tensor,  # [batch, length, word vector width]
        present: tf.Tensor,  # [batch, length]
        labels: tf.Tensor,  # [batch]
        tags: tf.Tensor,  # [batch, length]
        masked_places: tf.Tensor,
        masked_words: tf.Tensor,  # the identities that were hidden there
    ) -> tf.Tensor:
        """The intent, entity and masked-token losses, added."""
        recipe, (batch, length) = self.recipe, tf.unstack(tf.shape(present))
        size = batch * length
        rows, each = tf.unique(tf.concat([grams, wholes], 0))
        used = tf.gather(self.table, rows)
        split = tf.size(grams)
        summed = tf.sparse.segment_sum(used, each[:split], gram_places, num_segments=size)
        summed *= gram_scales[:, None]
        summed += tf.sparse.segment_sum(used, each[split:], whole_places, num_segments=size)
        inputs = tf.concat([tf.reshape(summed, [batch, length, recipe.table_width]), vectors], -1)
        inputs = tf.ensure_shape(inputs, [None, None, self.input_width])
        encoded, emissions, similarities = self.encode(
            inputs, present, tf.range(length), recipe.dropout
        )

        total = tf.zeros([])
        if self.config.intent_classification:
            count = similarities.shape[1]
            target = tf.one_hot(labels, count) * (1 - recipe.label_smoothing)
            target += recipe.label_smoothing / count
            total += tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(target, similarities))
        if self.transitions.shape[0] > 1:
            # The intent is sometimes withheld, since on the robot it is sometimes wrong.
            told = tf.cast(tf.random.uniform([batch, 1, 1]) > recipe.intent_noise, tf.float32)
            emissions = tf.reshape(emissions, [batch, length, self.transitions.shape[0]])
            emissions += told * tf.gather(self.intent_tags, labels)[:, None]
            total += tf.reduce_mean(self._crf_loss(emissions, tags, present))
        if self.config.use_masked_language_model:
            guesses = self.unmask(tf.gather(encoded, masked_places))
            words, truth = tf.unique(masked_words)
            scores = tf.matmul(guesses, tf.gather(self.table, words), transpose_b=True)
            losses = -tf.gather(tf.nn.log_softmax(scores), truth, batch_dims=1)
            total += (
                recipe.mask_weight
                * tf.reduce_sum(losses)
                / (tf.cast(tf.size(truth), tf.float32) + 1)
            )
        return total

    def _crf_loss(self, emissions: tf.Tensor, tags: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
        """The negative log-likelihood of each sentence's tags: [batch]."""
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
        moves = tf.gather(tf.reshape(self.transitions, [-1]), previous * count + tags)
        gold = tf.reduce_sum(emissions * truth, [1, 2]) + tf.reduce_sum(moves, 1)

        # The forward algorithm, on probabilities that are rescaled at each step.
        peaks = tf.stop_gradient(tf.reduce_max(emissions, -1, keepdims=True))
        likelihoods = tf.transpose(
            tf.exp(emissions - peaks), [1, 0, 2]
        )  # [length + 1, batch, tags]
        moving = tf.exp(self.transitions)

        def step(
            state: tuple[tf.Tensor, tf.Tensor], likelihood: tf.Tensor
        ) -> tuple[tf.Tensor, tf.Tensor]:
            reached = (state[0] @ moving) * likelihood
            mass = tf.reduce_sum(reached, -1, keepdims=True)
            return reached / mass, state[1] + tf.math.log(mass)

        logged = tf.reduce_sum(peaks, 1)  # [batch, 1]
        _, logged = tf.foldl(step, likelihoods, (outside + tf.zeros_like(logged), logged))
        return logged[:, 0] - gold


def _with_neighbours(x: tf.Tensor) -> tf.Tensor:
    """Each token joined with the two beside it: [..., length, 3 * width]."""
    padded = tf.pad(x, [[0, 0]] * (x.shape.rank - 2) + [[1, 1], [0, 0]])
    return tf.concat([padded[..., :-2, :], x, padded[..., 2:, :]], -1)


def _starting_transitions(count: int) -> np.ndarray:
    """A continuation starts out likely after its own entity, and unlikely anywhere else."""
    transitions = np.zeros((count, count))
    transitions[:, 2::2] = -3
    for continues in range(2, count, 2):
        transitions[continues - 1 : continues + 1, continues] = 1
    return transitions
