"""Trains everything that understanding needs, and lays it out as parts of a bundle."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dunnock.bundle.archive import Parts
from dunnock.bundle.tables import name_table
from dunnock.nlu.diet import GRAPH_PART
from dunnock.nlu.model import MODEL_PART
from dunnock.project.config import DietConfig
from dunnock.project.project import Project
from dunnock_training.graphs import graph_parts
from dunnock_training.nlu.background import background_sentences
from dunnock_training.nlu.batches import Batches
from dunnock_training.nlu.corpus import Corpus, Sentence
from dunnock_training.nlu.diet import Diet
from dunnock_training.nlu.linear import train_linear
from dunnock_training.nlu.recipe import Recipe
from dunnock_training.nlu.train_hermit import train_hermit
from dunnock_training.nlu.vectors import WordVectors
from dunnock_training.nlu.vocabulary import Vocabulary
from dunnock_training.nlu.word_lists import describe
from dunnock_training.quiet import tf
from dunnock_training.run import Run


def train_nlu(project: Project, corpus: Corpus, run: Run) -> Parts:
    """The parts that `dunnock.nlu.understanding.Understanding` reads."""
    config, random = project.config.nlu, np.random.default_rng(run.seed)
    parts: Parts = {MODEL_PART: describe(corpus, project)}
    if not corpus.sentences:
        return parts
    background = background_sentences(corpus, random)
    # An intent's name, such as `set_alarm`, is one more example for the linear model.
    names = [corpus.sentence(label, index) for index, label in enumerate(corpus.labels)]
    sentences = corpus.sentences + background + [name for name in names if name.keys]
    is_hermit = config.classifier == "hermit"
    # Only HERMIT reads the words between frames. A sample of them names the common ones.
    heard = sentences + [gap for gap in corpus.gaps[:200] if gap.keys and is_hermit]
    vocabulary = Vocabulary(heard)
    vectors = WordVectors(project, (key for s in heard for key in s.keys))
    parts |= vectors.parts()
    parts["nlu/features.npy"] = name_table(vocabulary.names)
    parts["nlu/rarity.npy"] = vocabulary.rarity
    logistic = config.classifier == "logistic"
    parts |= train_linear(
        sentences, len(corpus.labels), vocabulary, vectors, run, logistic=logistic
    )

    diet = replace(
        config.diet,
        intent_classification=config.diet.intent_classification and config.classifier == "diet",
        entity_recognition=config.diet.entity_recognition and bool(corpus.kinds),
    )
    table = np.zeros((0, 0), np.float32)
    if is_hermit:
        more, table = train_hermit(
            corpus, background, vocabulary, vectors, config.hermit, run, random
        )
        parts |= more
    elif diet.intent_classification or diet.entity_recognition:
        network = _fit_diet(corpus, background, vocabulary, vectors, diet, run, random)
        parts |= _diet_parts(network)
        table = network.table.numpy()
    scales = np.ones(len(table), np.float32)
    return parts | {"nlu/embeddings.npy": table, "nlu/embedding_scales.npy": scales}


def _fit_diet(
    corpus: Corpus,
    background: Sequence[Sentence],
    vocabulary: Vocabulary,
    vectors: WordVectors,
    config: DietConfig,
    run: Run,
    random: np.random.Generator,
) -> Diet:
    recipe = Recipe()
    if not config.use_sparse_input_dropout:
        recipe = replace(recipe, feature_dropout=0.0)
    kinds = corpus.kinds if config.entity_recognition else []
    network = Diet(
        vocabulary.embedded, vectors.dimensions, corpus.labels, kinds, config, recipe, random
    )
    batches = Batches(corpus, background, vocabulary, vectors, recipe, random)
    recipe.fit(network, batches, config.epochs, run, "DIET")
    return network


def _diet_parts(network: Diet) -> Parts:
    inputs = [
        tf.TensorSpec([None, network.input_width]),
        tf.TensorSpec([None]),
        tf.TensorSpec([None], tf.int32),
    ]
    return graph_parts(GRAPH_PART, network.predict, inputs) | {
        "nlu/intent_tags.npy": network.intent_tags.numpy().astype(np.float16),
        "nlu/transitions.npy": network.transitions.numpy().astype(np.float16),
    }
