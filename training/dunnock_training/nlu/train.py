"""Trains everything that understanding needs, and lays it out as parts of a bundle."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dunnock.bundle.archive import Parts
from dunnock.nlu.diet import GRAPH_PART
from dunnock.nlu.lexicon import name_table
from dunnock.nlu.model import MODEL_PART
from dunnock.project.config import DietConfig
from dunnock.project.project import Project
from dunnock_training.export import export_graph, quantize_rows
from dunnock_training.fitting import fit
from dunnock_training.nlu.background import background_sentences
from dunnock_training.nlu.batches import Batches
from dunnock_training.nlu.corpus import Corpus, Sentence
from dunnock_training.nlu.diet import Diet
from dunnock_training.nlu.linear import train_linear
from dunnock_training.nlu.recipe import Recipe
from dunnock_training.nlu.vectors import WordVectors
from dunnock_training.nlu.vocabulary import Vocabulary
from dunnock_training.nlu.word_lists import describe
from dunnock_training.quiet import tf
from dunnock_training.run import Run


def train_nlu(project: Project, run: Run) -> Parts:
    """The parts that `dunnock.nlu.understanding.Understanding` reads."""
    config, random = project.config.nlu, np.random.default_rng(run.seed)
    corpus = Corpus(project.nlu, project.config.language)
    parts: Parts = {MODEL_PART: describe(corpus, project)}
    if not corpus.sentences:
        return parts
    background = background_sentences(corpus, random)
    sentences = corpus.sentences + background
    vocabulary = Vocabulary(sentences)
    vectors = WordVectors(project, (key for s in sentences for key in s.keys), run.quantization)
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
    table = np.zeros((0, 0))
    if diet.intent_classification or diet.entity_recognition:
        network = _fit_diet(corpus, background, vocabulary, vectors, diet, run, random)
        parts |= _export_diet(network, run)
        table = network.table.numpy()
    # 6 bits are as accurate as 8 here, and compress a quarter smaller.
    stored, scales = quantize_rows(table, run.quantization, levels=31)
    return parts | {"nlu/embeddings.npy": stored, "nlu/embedding_scales.npy": scales}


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
    steps = max(recipe.min_steps, recipe.epochs * batches.per_epoch)
    if config.epochs:
        steps = min(steps, config.epochs * batches.per_epoch)
    fit(
        network,
        network.loss,
        batches,
        steps=steps,
        learning_rate=recipe.learning_rate,
        weight_decay=recipe.weight_decay,
        run=run,
        name="DIET",
    )
    return network


def _export_diet(network: Diet, run: Run) -> Parts:
    inputs = [
        tf.TensorSpec([None, network.input_width]),
        tf.TensorSpec([None]),
        tf.TensorSpec([None], tf.int32),
    ]
    return {
        GRAPH_PART: export_graph(network, network.predict, inputs, run.quantization),
        "nlu/intent_tags.npy": network.intent_tags.numpy().astype(np.float16),
        "nlu/transitions.npy": network.transitions.numpy().astype(np.float16),
    }
