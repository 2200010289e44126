"""The linear model over a whole sentence's features.

It learns from ten examples what a transformer needs a hundred for, and because each intent is
fitted against all the rest, a low margin means that no intent fits.
"""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from dunnock.bundle.archive import Parts
from dunnock.nlu.models.features import UNKNOWN_WORD
from dunnock.nlu.models.sentence_encoder import (
    SAMPLE,
    SAMPLE_PART,
    WEIGHTS_PART,
    SentenceEncoder,
    encoder_folder,
)
from dunnock.schema.config import NluConfig
from dunnock_training.nlu.data.corpus import TaggedSentence
from dunnock_training.nlu.data.vocabulary import FeatureVocabulary, count_matrix
from dunnock_training.nlu.vectors import WordVectors
from dunnock_training.run import Run

_VECTOR_WEIGHT = 1.5
_SENTENCE_WEIGHT = 2.0
_CENTRE_WEIGHT = 2.0
_USUAL_COSINE = 0.55
"""Between a new sentence and its label's centroid. Subtracting it keeps margins centred."""
_C = 1.5


def train_linear(
    sentences: Sequence[TaggedSentence],
    labels: int,
    vocabulary: FeatureVocabulary,
    vectors: WordVectors,
    config: NluConfig,
    run: Run,
) -> Parts:
    """Fit a support vector machine, or a logistic regression, for each label."""
    rows, lengths = vocabulary.weighted(sentences)
    unknown = len(vocabulary.names)
    keys = sorted({key for sentence in sentences for key in sentence.keys})
    idf = vocabulary.idf[[vocabulary.index.get(UNKNOWN_WORD + key, unknown) for key in keys]]
    meanings = count_matrix((s.keys for s in sentences), keys) @ (vectors.of(keys) * idf[:, None])
    blocks = [rows[:, :-1], _VECTOR_WEIGHT * meanings / lengths[:, None]]
    parts: Parts = {}
    if config.sentence_encoder:
        encoder = SentenceEncoder(encoder_folder(config.sentence_encoder))
        parts[SAMPLE_PART] = encoder(SAMPLE)
        texts = run.progress((" ".join(s.keys) for s in sentences), "Encoder", len(sentences))
        dense = np.array(list(map(encoder, texts)))  # [sentences, width]
        blocks.append(_SENTENCE_WEIGHT * dense)
    inputs, logistic = sparse.hstack(blocks, "csr"), config.classifier == "logistic"
    truth = np.array([sentence.label for sentence in sentences])

    weights = np.zeros((inputs.shape[1], labels), np.float32)
    bias = np.zeros(labels, np.float32)
    for label in run.progress(range(labels), "Linear model", labels):
        model = (
            LogisticRegression(C=20 * _C, solver="liblinear", dual=True, tol=0.1)
            if logistic
            else LinearSVC(C=_C, dual=True, tol=0.1)
        )
        with warnings.catch_warnings(action="ignore"):
            model.set_params(random_state=run.seed).fit(inputs, truth == label)
        weights[:, label], bias[label] = model.coef_[0], model.intercept_[0]
    if logistic:
        # Confidence is calibrated on margins, which log-odds follow closely along this line.
        weights, bias = 0.22 * weights, 0.22 * bias + 0.17

    of_words, of_sentence = np.split(weights[unknown:], [vectors.dimensions])
    if config.sentence_encoder:
        # With few examples, the cosine with a label's centroid is more reliable than the weights.
        centres = normalize([dense[truth == label].mean(axis=0) for label in range(labels)])
        of_sentence = _SENTENCE_WEIGHT * of_sentence + _CENTRE_WEIGHT * centres.T
        parts[WEIGHTS_PART] = of_sentence.astype(np.float32)
        bias -= _CENTRE_WEIGHT * _USUAL_COSINE
    return parts | {
        "nlu/weights.npy": np.vstack([weights[:unknown], np.zeros((1, labels), np.float32)]),
        "nlu/weight_scales.npy": np.float32(1),
        "nlu/bias.npy": bias,
        "nlu/vector_weights.npy": _VECTOR_WEIGHT * of_words,
    }
