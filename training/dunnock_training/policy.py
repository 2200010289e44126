"""What learned policies share: state vectors, ranking actions by similarity, fitting, export."""

from collections.abc import Iterator

import numpy as np

from dunnock.dialogue.encoding import StateEncoder, feature_names, name_features
from dunnock.dialogue.model import Vocabulary
from dunnock.project.domain import Domain
from dunnock_training.blocks import Dense
from dunnock_training.export import export_graph
from dunnock_training.fitting import Batch, fit
from dunnock_training.quiet import tf
from dunnock_training.run import Run
from dunnock_training.story_examples import Examples

_EMBEDDING = 32
_DROPOUT = 0.1
_BATCH = 64
_EPOCHS = 40
_FEWEST_STEPS, _MOST_STEPS = 800, 12_000


class _Ranker(tf.Module):
    """Scores each action by its embedding's product with the dialogue's."""

    def __init__(
        self, encoder: tf.Module, actions: tuple[str, ...], random: np.random.Generator
    ) -> None:
        named = [name_features("action", action) for action in actions]
        columns = {word: i for i, word in enumerate(sorted({w for words in named for w in words}))}
        self.words = np.zeros((len(actions), len(columns)), np.float32)  # [actions, words]
        for row, words in zip(self.words, named, strict=True):
            row[[columns[word] for word in words]] = 1
        self.encoder = encoder
        self.dialogue = Dense(encoder.width, _EMBEDDING, random)
        self.action = Dense(len(columns), _EMBEDDING, random)

    def action_embeddings(self) -> tf.Tensor:  # [actions, embedding]
        return self.action(tf.constant(self.words))

    def loss(self, table: tf.Tensor, windows: tf.Tensor, actions: tf.Tensor) -> tf.Tensor:
        dialogue = self.dialogue(self.encoder(table, windows, _DROPOUT))
        scores = tf.matmul(dialogue, self.action_embeddings(), transpose_b=True)
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(actions, scores))


def train_policy(
    network: type[tf.Module], domain: Domain, examples: Examples, epochs: int | None, run: Run
) -> tuple[Vocabulary, bytes]:
    """Train a network that is built and called as `Ted` is. `epochs` is an upper limit."""
    everything = examples.written + examples.glued
    states = dict.fromkeys(state for window, _ in everything for state in window)
    actions = tuple(sorted({action for _, action in everything}))
    vocabulary = Vocabulary(feature_names(domain, states), actions, examples.history)
    encoder = StateEncoder(domain, vocabulary.features)
    padding = np.zeros(len(vocabulary.features), np.float32)
    table = np.stack([padding, *map(encoder.row, states)])  # [states, features]
    rows = {state: row for row, state in enumerate(states, start=1)}
    windows = np.zeros((len(everything), examples.history), np.int32)
    for padded, (window, _) in zip(windows, everything, strict=True):
        padded[-len(window) :] = [rows[state] for state in window]
    numbers = {action: number for number, action in enumerate(actions)}
    targets = np.array([numbers[action] for _, action in everything], np.int32)

    random = np.random.default_rng(run.seed)
    ranker = _Ranker(network(len(padding), examples.history, random), actions, random)
    written = len(examples.written)
    steps = min(max(_EPOCHS * 2 * written // _BATCH, _FEWEST_STEPS), _MOST_STEPS)
    if epochs:
        # As in Rasa, an epoch is a pass over the glued stories too.
        steps = min(steps, epochs * -(-len(everything) // (_BATCH // 4)))

    def batches() -> Iterator[Batch]:
        while True:
            # Half of each batch is as written, however many more the glued examples are.
            halves = [random.integers(limit, size=_BATCH // 2) for limit in (written, len(windows))]
            chosen = np.concatenate(halves)
            used, renumbered = np.unique(windows[chosen], return_inverse=True)
            yield table[used], renumbered.reshape(_BATCH, -1).astype(np.int32), targets[chosen]

    fit(
        ranker,
        ranker.loss,
        batches(),
        steps=steps,
        learning_rate=0.005,
        weight_decay=0.1,
        run=run,
        name=network.__name__.upper(),
    )
    embeddings = ranker.action_embeddings().numpy().T

    def probabilities(window: tf.Tensor) -> tf.Tensor:  # [1, actions]
        return tf.nn.softmax(ranker.dialogue(ranker.encoder(window, None, 0.0)) @ embeddings)

    spec = tf.TensorSpec([examples.history, len(padding)])
    return vocabulary, export_graph(ranker, probabilities, [spec], run.quantization)
