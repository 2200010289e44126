"""HERMIT's training batches: DIET's, with whole sentences of several frames and two more levels."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from dunnock.nlu.models.crf import tags_of
from dunnock_training.fitting import Batch, similar_length_batches
from dunnock_training.nlu.data.batches import Batches
from dunnock_training.nlu.data.corpus import Corpus, TaggedSentence
from dunnock_training.nlu.data.vocabulary import FeatureVocabulary
from dunnock_training.nlu.recipe import Recipe
from dunnock_training.nlu.vectors import WordVectors

_Piece = tuple[TaggedSentence, int | None]
"""A frame and its act; or, with no act, words between frames or talk that is out of scope."""
_JOINED_SHARE = 0.5
_MOST_JOINED = 500


class FrameBatches(Batches):
    """An endless stream of the arguments of `HermitNetwork.loss`.

    Where some examples have several frames, more are made by joining others in the same ways.
    """

    def __init__(
        self,
        corpus: Corpus,
        background: Sequence[TaggedSentence],
        vocabulary: FeatureVocabulary,
        vectors: WordVectors,
        recipe: Recipe,
        random: np.random.Generator,
    ) -> None:
        super().__init__(corpus, [*background, *corpus.gaps], vocabulary, vectors, recipe, random)
        self._background = background
        self._background_share = min(self._background_share, len(background))
        self._passages, self._gaps = corpus.passages, corpus.gaps
        self._acts = [corpus.acts.index(example.act) for example in corpus.examples]
        self._joined = min(_MOST_JOINED, int(_JOINED_SHARE * len(self._sentences)))
        self._joined *= bool(corpus.gaps)
        # Where examples are made by recombining the same commands, an epoch takes only some.
        repeats = sum(len(passage[::2]) for passage in self._passages) // len(self._sentences)
        self._taken = len(self._passages) // repeats

    @property
    def per_epoch(self) -> int:
        """How many batches cover the examples once."""
        count = self._taken + self._joined + self._background_share
        return -(-count // self._recipe.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        random = self._random
        while True:
            passages = list(self._passages)
            if self._taken < len(passages):
                passages = [passages[i] for i in random.permutation(len(passages))[: self._taken]]
            for first, second in random.integers(len(self._sentences), size=(self._joined, 2)):
                passages.append((first, self._gaps[random.integers(len(self._gaps))], second))
            epoch = [list(map(self._piece, passage)) for passage in passages]
            chosen = random.permutation(len(self._background))[: self._background_share]
            epoch += [[(self._background[index], None)] for index in chosen]
            lengths = [sum(len(sentence.keys) for sentence, _ in pieces) for pieces in epoch]
            for batch in similar_length_batches(lengths, self._recipe.batch_size, random):
                yield self._encode_levels([epoch[index] for index in batch])

    def _piece(self, part: int | TaggedSentence) -> _Piece:
        if isinstance(part, TaggedSentence):
            return part, None
        return self._values.swapped(self._sentences[part], self._spans[part]), self._acts[part]

    def _encode_levels(self, passages: list[list[_Piece]]) -> Batch:
        sentences = [_whole([sentence for sentence, _ in pieces]) for pieces in passages]
        shape = len(sentences), max(len(sentence.keys) for sentence in sentences)
        acts, frames = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
        token_frames = np.full(shape, -1, np.int32)  # indices into frame_labels
        frame_labels: list[int] = []
        for row, pieces in enumerate(passages):
            start = 0
            for sentence, act in pieces:
                length = len(sentence.keys)
                place, start = (row, slice(start, start + length)), start + length
                if act is not None:
                    acts[place], frames[place] = (
                        tags_of(act, length),
                        tags_of(sentence.label, length),
                    )
                if act is not None or len(pieces) == 1:
                    token_frames[place] = len(frame_labels)
                    frame_labels.append(sentence.label)
        return (
            *self._encode(sentences),
            acts,
            frames,
            token_frames,
            np.array(frame_labels, np.int32),
        )


def _whole(pieces: list[TaggedSentence]) -> TaggedSentence:
    if len(pieces) == 1:
        return pieces[0]
    return TaggedSentence(
        pieces[0].label,
        tuple(chain.from_iterable(piece.keys for piece in pieces)),
        tuple(chain.from_iterable(piece.patterns for piece in pieces)),
        tuple(chain.from_iterable(piece.tags for piece in pieces)),
    )
