"""Reads some words as a single command: its intent, its entities, and whether to believe it."""

from typing import NamedTuple

import numpy as np

from dunnock.language.tokens import Token, touching
from dunnock.nlu.classifier import Reading
from dunnock.nlu.confidence import DEFAULT_THRESHOLD
from dunnock.nlu.entities import EntityReader
from dunnock.nlu.model import NluModel
from dunnock.nlu.negation import Negation, Negations, Role
from dunnock.nlu.negation_reach import reaches_command
from dunnock.nlu.wording import ENDING, Misfits
from dunnock.records import FALLBACK_INTENT, Entity, Intent

_MAX_WEIGHED_NEGATIONS = 3
_FRAGMENT_MARGIN = -0.25
"""A lone word from training that scores less is only a scrap of some examples."""


class Command(NamedTuple):
    """What some words mean, if they are one command."""

    tokens: list[Token]
    """What was read, with any words that it shares with a neighbour."""
    start: int
    end: int
    """Its own characters."""
    reading: Reading
    entities: list[Entity]
    ranking: tuple[Intent, ...]
    label: str
    """The best intent, or its full name if it is a retrieval intent."""
    is_doubtful: bool
    negated: bool

    @property
    def keys(self) -> list[str]:
        """The keys of its tokens."""
        return [token.key for token in self.tokens]

    @property
    def confidence(self) -> float:
        """The probability of the best intent."""
        return self.ranking[0].confidence


class CommandReader:
    """Reads a sentence, or any selection of its tokens."""

    def __init__(self, model: NluModel, reader: EntityReader, negations: Negations) -> None:
        self._model, self._reader, self._negations = model, reader, negations
        config = model.config
        self._threshold = DEFAULT_THRESHOLD if config.threshold is None else config.threshold
        self._intents = list(dict.fromkeys(model.intents))
        # Labels and intents differ only where there are retrieval intents.
        places = {intent: place for place, intent in enumerate(self._intents)}
        pairs = zip(model.labels, model.intents, strict=True)
        self._intent_of_label = np.array([places[intent] for _, intent in pairs], int)
        self._misfits = Misfits(
            {label: own.wording for label, own in model.negations.items() if own.wording}
        )

    def read(self, text: str, tokens: list[Token]) -> Command:
        """Run the models on at least one token of a text."""
        reading, entities = self._reader.read(text, tokens)
        return self.judge(tokens, reading, entities, text)

    def judge(
        self, tokens: list[Token], reading: Reading, entities: list[Entity], text: str | None = None
    ) -> Command:
        """The command that a reading of some tokens stands for.

        Given their `text`, parts of it may be read again to see how far a negation reaches.
        """
        ranking, index = self._rank(reading)
        label = self._model.labels[index]
        if entities and self._model.config.extract_regexes:  # these search the whole text
            entities = [entity for entity in entities if touching(tokens, entity.start, entity.end)]
        is_doubtful, negated = self._is_doubtful(ranking, tokens), False
        keys = [token.key for token in tokens]
        if not self._negations.signs.isdisjoint(keys):
            negated = (
                self.is_negated(tokens, entities, label)
                if text is None
                else self._is_forbidden(text, tokens, entities, label)
            )
        if not (negated or is_doubtful):
            is_doubtful = self._only_resembles(tokens, keys, reading, entities, label)
        return Command(
            tokens,
            tokens[0].start,
            tokens[-1].end,
            reading,
            entities,
            ranking,
            label,
            is_doubtful,
            negated,
        )

    def _only_resembles(
        self,
        tokens: list[Token],
        keys: list[str],
        reading: Reading,
        entities: list[Entity],
        label: str,
    ) -> bool:
        """Whether a message that is no example has a label's words without its meaning."""
        # "Give me a minute" is worded like "give me a latte", in all but what matters.
        lacks_value = (
            reading.margin < 0
            and label in self._model.labels_with_known_values
            and not any(self._reader.is_known(tokens, entity) for entity in entities)
        )
        is_fragment = (
            len(keys) == 1
            and not entities
            and keys[0] not in ENDING
            and reading.margin < _FRAGMENT_MARGIN
            and self._reader.is_everyday(tokens[0])
        )
        is_misfit = lacks_value or is_fragment or self._misfits.cannot_mean(keys, label)
        return is_misfit and self._model.examples.get(" ".join(keys)) != label

    def is_negated(self, tokens: list[Token], entities: list[Entity], label: str | None) -> bool:
        """Whether words forbid a label. With no label, whether they hold any negation."""
        return any(n.role is not Role.REASON for n in self._against(tokens, entities, label))

    def _against(
        self, tokens: list[Token], entities: list[Entity], label: str | None
    ) -> list[Negation]:
        keys = [token.key for token in tokens]
        if self._negations.signs.isdisjoint(keys):
            return []
        own = self._model.negations.get(label or "")
        return self._negations.against(keys, own, _inside(tokens, entities))

    def _is_forbidden(
        self, text: str, tokens: list[Token], entities: list[Entity], label: str
    ) -> bool:
        def is_command(part: list[Token]) -> bool:
            ranking, index = self._rank(self._reader.read(text, part)[0])
            return self._model.labels[index] == label and not self._is_doubtful(ranking, part)

        found = self._against(tokens, entities, label)
        return len(found) > _MAX_WEIGHED_NEGATIONS or any(
            reaches_command(negation, text, tokens, _inside(tokens, entities), is_command)
            for negation in found
        )

    def _rank(self, reading: Reading) -> tuple[tuple[Intent, ...], int]:
        """The intents, best first, and the best label of the best intent."""
        chances, label = reading.probabilities, reading.label
        if len(self._intents) < len(chances):
            chances = np.minimum(np.bincount(self._intent_of_label, chances), 1)
            among = self._intent_of_label == chances.argmax()
            label = int(np.where(among, reading.probabilities, -1).argmax())
        length = self._model.config.ranking_length
        order = (-chances).argsort(kind="stable")[: max(length, 2) if length else None]
        names = map(self._intents.__getitem__, order.tolist())
        return tuple(map(Intent, names, chances.take(order).tolist())), label

    def _is_doubtful(self, ranking: tuple[Intent, ...], tokens: list[Token]) -> bool:
        best = ranking[0]
        runner_up = ranking[1].confidence if len(ranking) > 1 else 0.0
        return (
            best.confidence < self._threshold
            or best.confidence == 0
            or best.confidence - runner_up < self._model.config.ambiguity_threshold
            or best.name == FALLBACK_INTENT
            or (
                tokens[0].number is not None
                and best.name not in self._model.bare_number_intents
                and all(token.number is not None for token in tokens)
            )
        )


def _inside(tokens: list[Token], entities: list[Entity]) -> set[int]:
    return {index for e in entities for index in touching(tokens, e.start, e.end)}
