"""The sentences to distil on: those of a folder, and endless altered ones."""

import lzma
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from dunnock.errors import DunnockError
from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import words
from dunnock.nlu.models.word_table import general_name

LONGEST = 16
"""In words. Commands are short, and the cost grows with the length."""
_WELL_KNOWN_PAIR = 2
_ADDRESSING = words("i me my you your please what whats how when where is can")
_FRAME_WORDS = 80
"""So many of the commonest words count as function words, and are seldom replaced."""


class Text:
    """Sentences as indices of `spellings`, which the teacher reads. The student reads `names`."""

    def __init__(self, folder: Path, more_words: Sequence[str]) -> None:
        """`more_words` are taught even where the text lacks them."""
        reader = NumberReader("en")
        names: dict[str, str] = {}
        pairs: Counter[tuple[str, str]] = Counter()
        sentences = []
        for line in _lines(folder):
            tokens = reader.tokens(line)[:LONGEST]
            spelled = [line[token.start : token.end] for token in tokens]
            named = [general_name(token.key) for token in tokens]
            own_pairs = list(pairwise(["", *named]))
            # Dialogue corpora repeat themselves. A sentence stays if it has something new.
            if any(pairs[pair] < _WELL_KNOWN_PAIR for pair in own_pairs):
                pairs.update(own_pairs)
                names.update(zip(spelled, named, strict=True))
                sentences.append(spelled)
        if not sentences:
            raise DunnockError(f"{folder}: found no sentences in .txt or .txt.xz files.")
        counts = Counter(word for sentence in sentences for word in sentence)
        counts.update(more_words)
        self.spellings = [word for word, _ in counts.most_common()]
        self.names = [names.get(word, word) for word in self.spellings]
        self.counts = np.array([counts[word] for word in self.spellings])
        index = {word: place for place, word in enumerate(self.spellings)}
        self.sentences = [[index[word] for word in sentence] for sentence in sentences]
        is_addressed = [any(self.names[w] in _ADDRESSING for w in s) for s in self.sentences]
        self._appeal = np.where(is_addressed, 4.0, 1.0)  # sampling weights, favouring requests

    def altered(self, count: int, random: np.random.Generator) -> Iterator[list[int]]:
        """Parts of sentences, alone or joined, with other words in them to teach the rare ones."""
        sources = random.choice(len(self.sentences), (count, 2), p=_shares(self._appeal))
        others = random.choice(len(self.counts), (count, 2), p=_shares(self.counts**0.5))
        for (first, second), new_words in zip(sources, others.tolist(), strict=True):
            head, tail = self.sentences[first], self.sentences[second]
            if random.random() < 0.5:
                start = random.integers(len(head)) if random.random() < 0.5 else 0
                sentence = head[start : start + random.integers(2, 9)]
            else:
                sentence = head[: random.integers(1, 6)] + tail[-random.integers(1, 6) :]
            is_content = np.array(sentence) >= _FRAME_WORDS
            places = np.argsort(-random.random(len(sentence)) - 0.6 * is_content)
            for place, word in zip(places[: random.integers(1, 3)], new_words, strict=False):
                sentence[place] = word
            yield sentence

    def talk(self, count: int, random: np.random.Generator) -> Iterator[list[int]]:
        """The start of one request or remark with the end of another, to teach everyday wording."""
        sources = random.choice(len(self.sentences), (count, 2), p=_shares(self._appeal**3))
        for first, second in sources:
            head, tail = self.sentences[first], self.sentences[second]
            yield head[: random.integers(2, 6)] + tail[-random.integers(1, 5) :]


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()


def _lines(folder: Path) -> Iterator[str]:
    for path in sorted([*folder.glob("*.txt"), *folder.glob("*.txt.xz")]):
        content = path.read_bytes()
        text = lzma.decompress(content) if path.suffix == ".xz" else content
        yield from text.decode().lower().splitlines()
