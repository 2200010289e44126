"""Sentences that belong to no intent, so that a project needs no out-of-scope examples."""

from collections import Counter
from importlib.resources import files

import numpy as np

from dunnock_training.nlu.corpus import Corpus, Sentence
from dunnock_training.nlu.vocabulary import Vocabulary

_TOO_SIMILAR = 0.35
"""The cosine with some example from which a sentence may well be in scope."""


def background_sentences(corpus: Corpus, random: np.random.Generator) -> list[Sentence]:
    """Overheard talk where we have some for the language, and gibberish and bare numbers."""
    texts = _overheard(corpus.language) + _nonsense(corpus, random)
    candidates = [corpus.sentence(text, corpus.no_intent) for text in dict.fromkeys(texts)]
    candidates = [sentence for sentence in candidates if sentence.keys]
    everything = candidates + corpus.sentences
    rows, _ = Vocabulary(everything).weighted(everything)
    rows = rows[:, :-1]
    nearest = (rows[: len(candidates)] @ rows[len(candidates) :].T).max(axis=1).toarray().ravel()
    return [s for s, cosine in zip(candidates, nearest, strict=True) if cosine < _TOO_SIMILAR]


def _overheard(language: str) -> list[str]:
    file = files(__package__) / f"background_{language}.txt"
    lines = file.read_text("utf-8").splitlines() if file.is_file() else []
    return [line for line in lines if not line.startswith("#")]


def _nonsense(corpus: Corpus, random: np.random.Generator) -> list[str]:
    """Numbers, and made-up words in the project's script, alone or among its commonest words."""
    words = Counter(key for sentence in corpus.sentences for key in sentence.keys)
    letters = [letter for word in words if not word.isascii() or word.isalpha() for letter in word]
    letters = letters or list("abcdefghijklmnopqrstuvwxyz")
    common = [word for word, _ in words.most_common(12)]

    def made_up() -> str:
        return "".join(
            letters[i] for i in random.integers(len(letters), size=random.integers(3, 8))
        )

    texts = []
    for _ in range(20):
        texts.append(
            " ".join(
                map(str, random.integers(10 ** random.integers(1, 4), size=random.integers(1, 5)))
            )
        )
        texts.append(" ".join(made_up() for _ in range(random.integers(1, 5))))
    for _ in range(40):
        length = random.integers(3, 9)
        mixed = [
            made_up() if random.random() < 0.65 else random.choice(common) for _ in range(length)
        ]
        texts.append(" ".join(mixed))
    return texts
