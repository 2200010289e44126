"""Sentences that belong to no intent, so that a project needs no out-of-scope examples."""

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice

import numpy as np

from dunnock.language.numbers import is_number
from dunnock_training.nlu.data.corpus import Corpus, TaggedSentence
from dunnock_training.nlu.data.vocabulary import FeatureVocabulary

_TOO_SIMILAR = 0.35
"""A sentence whose TF-IDF cosine with some example reaches this may be in scope."""


def background_sentences(corpus: Corpus, random: np.random.Generator) -> list[TaggedSentence]:
    """Overheard talk where we have some for the language, and gibberish and bare numbers."""
    texts = _overheard(corpus.language) + _nonsense(corpus, random)
    candidates = [corpus.sentence(text, corpus.no_intent) for text in dict.fromkeys(texts)]
    candidates = [sentence for sentence in candidates if sentence.keys]
    everything = candidates + corpus.sentences
    rows, _ = FeatureVocabulary(everything).weighted(everything)
    rows = rows[:, :-1]
    nearest = (rows[: len(candidates)] @ rows[len(candidates) :].T).max(axis=1).toarray().ravel()
    return [s for s, cosine in zip(candidates, nearest, strict=True) if cosine < _TOO_SIMILAR]


def _overheard(language: str) -> list[str]:
    file = files(__package__) / f"background_{language}.txt"
    lines = file.read_text("utf-8").splitlines() if file.is_file() else []
    return [line for line in lines if not line.startswith("#")]


def _nonsense(corpus: Corpus, random: np.random.Generator) -> list[str]:
    """Numbers, and made-up words, alone or among the project's commonest words."""
    words = Counter(key for sentence in corpus.sentences for key in sentence.keys)
    common = [word for word, _ in words.most_common(12)]
    made_up = made_up_words(corpus, random)
    texts = []
    for _ in range(20):
        numbers = random.integers(10 ** random.integers(1, 4), size=random.integers(1, 5))
        texts.append(" ".join(map(str, numbers)))
        texts.append(" ".join(islice(made_up, int(random.integers(1, 5)))))
    for _ in range(40):
        unknown = random.random(random.integers(3, 9)) < 0.65
        texts.append(" ".join(next(made_up) if new else random.choice(common) for new in unknown))
    return texts


def made_up_words(corpus: Corpus, random: np.random.Generator) -> Iterator[str]:
    """Endless words in the project's script, pieced together from its own."""
    words = sorted({key for s in corpus.sentences for key in s.keys if not is_number(key)})
    pairs = [word[i : i + 2] for word in words for i in range(len(word))] or ["ba", "ko", "zu"]
    while True:
        yield "".join(pairs[i] for i in random.integers(len(pairs), size=random.integers(2, 5)))
