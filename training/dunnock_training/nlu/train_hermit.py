"""Fits HERMIT and lays it out as parts of a bundle."""

from collections.abc import Sequence

import numpy as np

from dunnock.bundle.archive import Parts
from dunnock.nlu.models.hermit import GRAPH_PART
from dunnock.schema.config import HermitConfig
from dunnock_training.graphs import graph_parts
from dunnock_training.nlu.data.corpus import Corpus, TaggedSentence
from dunnock_training.nlu.data.frame_batches import FrameBatches
from dunnock_training.nlu.data.vocabulary import FeatureVocabulary
from dunnock_training.nlu.networks.hermit import RECIPE, HermitNetwork
from dunnock_training.nlu.vectors import WordVectors
from dunnock_training.quiet import tf
from dunnock_training.run import Run


def train_hermit(
    corpus: Corpus,
    background: Sequence[TaggedSentence],
    vocabulary: FeatureVocabulary,
    vectors: WordVectors,
    config: HermitConfig,
    run: Run,
    random: np.random.Generator,
) -> tuple[Parts, np.ndarray]:
    """The parts that `dunnock.nlu.models.hermit.Hermit` reads, and the feature table."""
    network = HermitNetwork(
        vocabulary.embedded,
        vectors.dimensions,
        len(corpus.acts),
        corpus.labels,
        corpus.kinds,
        config.rnn_size,
        random,
        tags_frames=bool(corpus.gaps),
    )
    batches = FrameBatches(corpus, background, vocabulary, vectors, RECIPE, random)
    RECIPE.fit(network, batches, config.epochs, run, "HERMIT")
    inputs = [
        tf.TensorSpec([None, network.input_width]),
        tf.TensorSpec([None], tf.int32),
        tf.TensorSpec([1], tf.int32),
    ]
    parts = graph_parts(GRAPH_PART, network.predict, inputs)
    parts["nlu/intent_tags.npy"] = network.intent_tags.numpy().astype(np.float16)
    for level, transitions in network.transitions.items():
        parts[f"nlu/{level}_transitions.npy"] = transitions.numpy().astype(np.float16)
    return parts, network.table.numpy()
