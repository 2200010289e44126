"""Gives a sentence's entities other values, so that a tagger learns from their context."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice

import numpy as np

from dunnock.language.numbers import is_number
from dunnock.language.tokens import MAX_TOKENS
from dunnock.nlu.models.crf import OUTSIDE, spans_of, tags_of
from dunnock_training.nlu.data.background import made_up_words
from dunnock_training.nlu.data.corpus import Corpus, TaggedSentence
from dunnock_training.nlu.recipe import Recipe
from dunnock_training.nlu.vectors import WordVectors

_MAX_LOOKUP_VALUES = 2000
_FEW_VALUES = 10
"""With more known values than this, made-up ones are used proportionally less often."""


class OtherValues:
    """Values from the examples and lookup tables, values like those, and made-up names."""

    def __init__(
        self, corpus: Corpus, vectors: WordVectors, recipe: Recipe, random: np.random.Generator
    ) -> None:
        self._recipe, self._random = recipe, random
        self._pools = _entity_values(corpus, random)
        names = made_up_words(corpus, random)
        self._new_names = [
            corpus.sentence(" ".join(islice(names, 1 + count % 2)), 0) for count in range(400)
        ]
        small = [pool for pool in self._pools.values() if len(pool) <= 3 * _FEW_VALUES]
        values = dict.fromkeys(value for pool in small for value in pool if recipe.similar_names)
        near = vectors.neighbours(sorted({k for v in values for k in v.keys if k.isalpha()}))
        self._similar = {
            value: [
                replace(value, keys=(*value.keys[:place], word, *value.keys[place + 1 :]))
                for place, key in enumerate(value.keys)
                for word in near.get(key, ())
            ]
            for value in values
        }

    def every(self) -> list[TaggedSentence]:
        """Each value that `swapped` may put into a sentence."""
        groups = [*self._pools.values(), self._new_names, *self._similar.values()]
        return [value for group in groups for value in group]

    def swapped(self, sentence: TaggedSentence, spans: list[tuple[int, range]]) -> TaggedSentence:
        """The sentence with other values at some of its `spans`."""
        for kind, span in reversed(spans):
            if self._random.random() >= self._recipe.value_swap:
                continue
            value = self._value(self._pools[sentence.label, kind])
            if not 0 < len(value.keys) <= MAX_TOKENS - len(sentence.keys):
                continue
            before, after = slice(span.start), slice(span.stop, None)
            sentence = TaggedSentence(
                sentence.label,
                sentence.keys[before] + value.keys + sentence.keys[after],
                sentence.patterns[before] + value.patterns + sentence.patterns[after],
                (*sentence.tags[before], *tags_of(kind, len(value.keys)), *sentence.tags[after]),
            )
        return sentence

    def _value(self, pool: list[TaggedSentence]) -> TaggedSentence:
        recipe, need = self._recipe, min(1, _FEW_VALUES / len(pool))
        value, chance = self._any(pool), self._random.random()
        if chance < need * recipe.new_names:
            return value if any(map(is_number, value.keys)) else self._any(self._new_names)
        if chance < need * (recipe.new_names + recipe.similar_names):
            return self._any(self._similar.get(value) or [value])
        return value

    def _any(self, values: list[TaggedSentence]) -> TaggedSentence:
        return values[int(self._random.random() * len(values))]


def _entity_values(
    corpus: Corpus, random: np.random.Generator
) -> dict[tuple[int, int], list[TaggedSentence]]:
    """For each intent and entity kind, the values that could stand in its place."""
    pools: dict[tuple[int, int], dict[TaggedSentence, None]] = defaultdict(dict)
    for sentence in corpus.sentences:
        for kind, span in spans_of(list(sentence.tags)):
            part = slice(span.start, span.stop)
            value = TaggedSentence(
                0, sentence.keys[part], sentence.patterns[part], (OUTSIDE,) * len(span)
            )
            pools[sentence.label, kind][value] = None
    for kind, described in enumerate(corpus.kinds):
        listed = corpus.data.lookups.get(described.entity, ())
        chosen = random.permutation(len(listed))[:_MAX_LOOKUP_VALUES]
        values = [corpus.sentence(listed[index], 0) for index in chosen]
        for (_, pool_kind), pool in pools.items():
            if pool_kind == kind:
                pool.update(dict.fromkeys(values))
    return {key: list(pool) for key, pool in pools.items()}
