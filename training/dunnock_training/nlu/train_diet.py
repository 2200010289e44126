"""Fits DIET and lays it out as parts of a bundle."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dunnock.bundle.archive import Parts
from dunnock.nlu.models.diet import GRAPH_PART
from dunnock.schema.config import DietConfig
from dunnock_training.graphs import graph_parts
from dunnock_training.nlu.data.batches import Batches
from dunnock_training.nlu.data.corpus import Corpus, TaggedSentence
from dunnock_training.nlu.data.vocabulary import FeatureVocabulary
from dunnock_training.nlu.networks.diet import DietNetwork
from dunnock_training.nlu.networks.pretrained_diet import PretrainedDiet
from dunnock_training.nlu.recipe import Recipe, fine_tuning
from dunnock_training.nlu.vectors import WordVectors
from dunnock_training.quiet import tf
from dunnock_training.run import Run


def train_diet(
    corpus: Corpus,
    background: Sequence[TaggedSentence],
    vocabulary: FeatureVocabulary,
    vectors: WordVectors,
    names: Sequence[TaggedSentence],
    config: DietConfig,
    run: Run,
    random: np.random.Generator,
) -> tuple[Parts, np.ndarray]:
    """The parts that `dunnock.nlu.models.diet.Diet` reads, and the feature table.

    `names` are the labels' names, as sentences.
    """
    plenty = len(corpus.sentences) / len(corpus.labels)
    recipe = fine_tuning(plenty) if vectors.is_pretrained else Recipe()
    if not config.use_sparse_input_dropout:
        recipe = replace(recipe, feature_dropout=0.0)
    kinds = corpus.kinds if config.entity_recognition else []
    network = (PretrainedDiet if vectors.is_pretrained else DietNetwork)(
        vocabulary.embedded, vectors.dimensions, corpus.labels, kinds, config, recipe, random
    )
    if isinstance(network, PretrainedDiet):
        network.centre_labels([*corpus.sentences, *background, *names], vectors)
    batches = Batches(corpus, background, vocabulary, vectors, recipe, random)
    recipe.fit(network, batches, config.epochs, run, "DIET", network.pretrained_weights())
    inputs = [
        tf.TensorSpec([None, network.input_width]),
        tf.TensorSpec([None]),
        tf.TensorSpec([None], tf.int32),
    ]
    parts = graph_parts(GRAPH_PART, network.predict, inputs)
    parts["nlu/intent_tags.npy"] = network.intent_tags.numpy().astype(np.float16)
    parts["nlu/transitions.npy"] = network.transitions.numpy().astype(np.float16)
    return parts, network.table.numpy()
