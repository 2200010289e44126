"""How every learned policy is trained and exported."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle

import numpy as np

from dunnock.bundle.archive import Parts
from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.policies.encoding import (
    StateEncoder,
    feature_names,
    name_features,
    name_words,
)
from dunnock.dialogue.policies.model import GRAPH_PART, Vocabulary
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.schema.config import LearnedPolicyConfig
from dunnock.schema.domain import Domain
from dunnock_training.dialogue.lstm import Lstm
from dunnock_training.dialogue.policy_network import InputLayout
from dunnock_training.dialogue.redp import Redp
from dunnock_training.dialogue.story_examples import Examples, Piece, cut
from dunnock_training.dialogue.ted import Ted
from dunnock_training.fitting import Batch, fit, similar_length_batches
from dunnock_training.graphs import graph_parts
from dunnock_training.quiet import tf
from dunnock_training.run import Run

NETWORKS = {"TEDPolicy": Ted, "REDPPolicy": Redp, "LSTMPolicy": Lstm}
_DROPOUT = 0.1
_WORD_DROPOUT = 0.2
_BATCH_STATES = 256
_EPOCHS = 100
_FEWEST_STEPS, _MOST_STEPS = 400, 1_200
_DECAY = 0.1


def train_policy(
    config: LearnedPolicyConfig, domain: Domain, examples: Examples, unseen: Iterable[str], run: Run
) -> tuple[Vocabulary, Parts]:
    """Train the network that `config` names. `unseen` actions are ranked, but not trained on."""
    actions = (*examples.actions, *unseen)
    after_actions = [DialogueState(None, (), action, None, frozenset()) for action in actions]
    features = _features(domain, examples.states + after_actions, actions)
    encoder = StateEncoder(domain, features)
    # [states, features], with a last row of padding
    table = np.stack([*map(encoder.row, examples.states), np.zeros(len(features), np.float32)])
    layout = InputLayout(
        features, np.stack(list(map(encoder.row, after_actions))), examples.history
    )
    random = np.random.default_rng(run.seed)
    network = NETWORKS[config.name](layout, random)
    words = layout.columns("word")

    def loss(rows: tf.Tensor, targets: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        rows = tf.ensure_shape(rows, [None, None, len(features)])
        if words.any():
            rows *= 1 - words * tf.cast(
                tf.random.uniform(tf.shape(rows)) < _WORD_DROPOUT, tf.float32
            )
        candidates = network.actions()[: len(examples.actions)]
        scores = tf.matmul(network.every_step(rows, _DROPOUT), candidates, transpose_b=True)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(targets, scores)
        return tf.reduce_sum(losses * weights) / tf.reduce_sum(weights)

    written, glued = (
        list(cut(pieces, *network.piece_shape())) for pieces in (examples.written, examples.glued)
    )
    written_states = sum(len(piece.states) for piece in written)
    steps = min(max(_EPOCHS * written_states // _BATCH_STATES, _FEWEST_STEPS), _MOST_STEPS)
    # Half of the batches come from the stories as written, however many glued ones there are.
    sources = [_batches(pieces, table, random) for pieces in (written, glued) if pieces]
    steps *= len(sources)
    if config.epochs:
        # As in Rasa, an epoch is a pass over the glued stories too, a few examples at a time.
        taught = sum(int(np.count_nonzero(piece.weights)) for piece in written + glued)
        steps = min(steps, config.epochs * -(-taught // 16))
    batches = map(next, cycle(sources))
    name = config.name.removesuffix("Policy")
    fit(
        network,
        loss,
        batches,
        steps=steps,
        learning_rate=network.learning_rate,
        weight_decay=_DECAY,
        run=run,
        name=name,
    )

    embeddings = network.actions().numpy().T

    def predict(window: tf.Tensor) -> tf.Tensor:  # [1, actions], then [1, history] if it attends
        dialogue, attention = network.newest_step(window)
        probabilities = tf.nn.softmax(dialogue @ embeddings)
        return probabilities if attention is None else tf.concat([probabilities, attention], 1)

    spec = tf.TensorSpec([examples.history, len(features)])
    return Vocabulary(features, actions, examples.history), graph_parts(GRAPH_PART, predict, [spec])


def _features(
    domain: Domain, states: list[DialogueState], actions: tuple[str, ...]
) -> tuple[str, ...]:
    """An action's features are the words of its name, plus the name if those are ambiguous."""
    bags = Counter(frozenset(name_words(action)) for action in actions)
    needless = {
        name_features("action", action)[0]
        for action in actions
        if action != LISTEN and bags[frozenset(name_words(action))] == 1
    }
    return tuple(name for name in feature_names(domain, states) if name not in needless)


def _batches(
    pieces: list[Piece], table: np.ndarray, random: np.random.Generator
) -> Iterator[Batch]:
    """Rows [batch, steps, features], then actions and weights [batch, steps], for ever."""
    lengths = [len(piece.states) for piece in pieces]
    size = -(-_BATCH_STATES * len(pieces) // sum(lengths))
    states, actions = np.full((2, len(pieces), max(lengths)), [[[-1]], [[0]]], np.int32)
    weights = np.zeros(states.shape, np.float32)
    for row, (piece, length) in enumerate(zip(pieces, lengths, strict=True)):
        states[row, :length], actions[row, :length], weights[row, :length] = piece
    while True:
        for chosen in similar_length_batches(lengths, size, random):
            span = np.s_[chosen, : max(lengths[index] for index in chosen)]
            yield table[states[span]], actions[span], weights[span]
