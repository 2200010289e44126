"""Trains everything that understanding needs, and lays it out as parts of a bundle."""

from dataclasses import replace

import numpy as np

from dunnock.bundle.archive import Parts
from dunnock.bundle.tables import name_table
from dunnock.nlu.model import MODEL_PART
from dunnock.schema.project import Project
from dunnock_training.nlu.data.background import background_sentences
from dunnock_training.nlu.data.corpus import Corpus
from dunnock_training.nlu.data.vocabulary import FeatureVocabulary
from dunnock_training.nlu.linear import train_linear
from dunnock_training.nlu.vectors import WordVectors
from dunnock_training.nlu.word_lists import describe
from dunnock_training.run import Run


def train_nlu(project: Project, corpus: Corpus, run: Run) -> Parts:
    """The parts that `dunnock.nlu.understanding.Understanding` reads."""
    config, random = project.config.nlu, np.random.default_rng(run.seed)
    diet = replace(
        config.diet,
        intent_classification=config.diet.intent_classification and config.classifier == "diet",
        entity_recognition=config.diet.entity_recognition and bool(corpus.kinds),
    )
    is_hermit = config.classifier == "hermit"
    has_diet = not is_hermit and (diet.intent_classification or diet.entity_recognition)
    is_pretrained = has_diet and project.config.starts_pretrained
    parts: Parts = {MODEL_PART: replace(describe(corpus, project), is_pretrained=is_pretrained)}
    if not corpus.sentences:
        return parts
    background = background_sentences(corpus, random)
    # An intent's name, such as `set_alarm`, is one more example for the linear model.
    names = [corpus.sentence(label, index) for index, label in enumerate(corpus.labels)]
    names = [name for name in names if name.keys]
    sentences = corpus.sentences + background + names
    # Only HERMIT reads the words between frames. A sample adds them to the vocabulary.
    heard = sentences + [gap for gap in corpus.gaps[:200] if gap.keys and is_hermit]
    vocabulary = FeatureVocabulary(heard)
    vectors = WordVectors(
        project, (key for s in heard for key in s.keys), is_pretrained=is_pretrained
    )
    parts |= vectors.parts
    parts["nlu/features.npy"] = name_table(vocabulary.names)
    parts["nlu/rarity.npy"] = vocabulary.idf
    parts |= train_linear(sentences, len(corpus.labels), vocabulary, vectors, config, run)

    network: Parts = {}
    table = np.zeros((0, 0), np.float32)
    inputs = corpus, background, vocabulary, vectors
    # TensorFlow takes seconds to load, so a project with no network does without it.
    if is_hermit:
        from dunnock_training.nlu.train_hermit import train_hermit

        network, table = train_hermit(*inputs, config.hermit, run, random)
    elif has_diet:
        from dunnock_training.nlu.train_diet import train_diet

        network, table = train_diet(*inputs, names, diet, run, random)
    scales = np.ones(len(table), np.float32)
    return parts | network | {"nlu/embeddings.npy": table, "nlu/embedding_scales.npy": scales}
