"""Labelled samples of the training data, on which an export is calibrated and checked."""

import re
from collections.abc import Sequence
from random import Random
from typing import TypeVar

from dunnock.dialogue.policies.model import StateTable
from dunnock.evaluation.references import HistoryAnswer, References, SentenceAnswer
from dunnock.schema.nlu_data import Example
from dunnock_training.dialogue.story_examples import MAX_HISTORY, Dialogue

T = TypeVar("T")
_MOST = 300
_INNER_LETTERS = re.compile(r"(?<=[^\W\d_])[^\W\d_]{2}")


def probes(examples: Sequence[Example], dialogues: Sequence[Dialogue], seed: int) -> References:
    """Sentences and histories, in random order.

    Every other sentence is misspelt: a model knows its own examples too well to show harm on them.
    """
    random, table = Random(seed), StateTable()
    sentences = tuple(
        SentenceAnswer(
            _misspelt(example.text, random) if place % 2 else example.text,
            example.intent,
            tuple(sorted(((m.entity, m.start, m.end) for m in example.entities), key=_start)),
        )
        for place, example in enumerate(_sample(examples, random))
    )
    steps = [(dialogue, step) for dialogue in dialogues for step in range(1, len(dialogue))]
    histories = tuple(
        HistoryAnswer(
            table.indices(tuple(state for state, _ in dialogue[: step + 1][-MAX_HISTORY:])),
            dialogue[step][1],
        )
        for dialogue, step in _sample(steps, random)
    )
    return References(sentences, histories, table.stored())


def _sample(items: Sequence[T], random: Random) -> list[T]:
    return random.sample(items, min(len(items), _MOST))


def _start(entity: tuple[str, int, int]) -> int:
    return entity[1]


def _misspelt(text: str, random: Random) -> str:
    """Swap two neighbouring letters, which keeps the entities' offsets."""
    if not (pairs := list(_INNER_LETTERS.finditer(text))):
        return text
    pair = random.choice(pairs)
    return text[: pair.start()] + pair[0][::-1] + text[pair.end() :]
