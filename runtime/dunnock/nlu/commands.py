"""Reads some words as a single command: its intent, its entities, and whether to believe it."""

from typing import NamedTuple

import numpy as np

from dunnock.language.grammar import Grammar, is_value
from dunnock.language.tokens import Token, tokens_in, touching
from dunnock.nlu.entities.resolver import EntityReader
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.models.classifier import Classifier, Reading
from dunnock.nlu.models.confidence import DEFAULT_THRESHOLD
from dunnock.nlu.stance.doubt import before_qualifier, doubts_of
from dunnock.nlu.stance.negation import is_negated, is_ruled_out
from dunnock.nlu.stance.phrasing import Phrasing
from dunnock.nlu.stance.urgency import Urgency, alarm_doubts
from dunnock.nlu.stance.usage import Manner
from dunnock.records import FALLBACK_INTENT, Doubt, Entity, Intent, Reason

_SCRAP_MARGIN = -0.25
"""A lone known word that the linear classifier scores lower is a fragment, not a command."""
_LONG_SENTENCE, _MANY_EXAMPLES = 8, 30
_RANKED_RETRIEVAL_INTENTS, _RANKED_RESPONSES = 3, 10


class ParsedCommand(NamedTuple):
    """What some words mean, if they are one command."""

    tokens: list[Token]
    """Its words, with any borrowed: in "turn on the lamp and the fan", "turn on the fan"."""
    start: int
    end: int
    """Its own characters."""
    reading: Reading
    entities: list[Entity]
    ranking: tuple[Intent, ...]
    intent: Intent
    """The best of the ranking, unless an urgent intent is likely enough."""
    label: str
    """That intent, or its full name if it is a retrieval intent."""
    phrasing: Phrasing
    is_urgent: bool = False
    is_unsure: bool = False
    negated: bool = False
    doubts: tuple[Doubt, ...] = ()

    @property
    def keys(self) -> list[str]:
        """The keys of its tokens."""
        return [token.key for token in self.tokens]

    @property
    def confidence(self) -> float:
        """The probability of its intent."""
        return self.intent.confidence

    @property
    def manner(self) -> Manner:
        """Whether its intent is a command, a question, a reply or free text."""
        return self.phrasing.usage.manner

    @property
    def grammar(self) -> Grammar:
        """That of its language."""
        return self.phrasing.grammar


class CommandReader:
    """Reads a sentence, or any selection of its tokens."""

    def __init__(self, classifier: Classifier, values: KnownValues) -> None:
        self.values, self.features, self.usages = values, classifier.features, values.usages
        self._reader = EntityReader(classifier, values)
        self._model = model = self.usages.model
        config = model.config
        self._threshold = DEFAULT_THRESHOLD if config.threshold is None else config.threshold
        self._intents = list(dict.fromkeys(model.intents))
        # Labels and intents differ only where there are retrieval intents.
        places = {intent: place for place, intent in enumerate(self._intents)}
        pairs = zip(model.labels, model.intents, strict=True)
        self._intent_of_label = np.array([places[intent] for _, intent in pairs], int)
        self._responses_of: dict[str, list[int]] = {}
        for index, intent in enumerate(model.intents):
            if model.labels[index] != intent:
                self._responses_of.setdefault(intent, []).append(index)
        self._urgency = Urgency(self.usages)

    def read(self, text: str, tokens: list[Token]) -> ParsedCommand:
        """Run the models on at least one token of a text."""
        command = self.judge(text, tokens, *self._reader.read(text, tokens))
        if not (command.is_unsure or any(d.reason is Reason.OPPOSITE for d in command.doubts)):
            return command
        # A remark can drown a short request: "my father is freezing, could we have a blanket".
        if len(request := command.phrasing.request) < len(tokens):
            focused = self._read_by(command, request)
            return command if focused.is_unsure else focused
        # So can a time: "turn off the light in ten minutes" is half like setting a timer.
        if command.is_unsure and len(head := before_qualifier(command.phrasing)) > 1:
            focused = self._read_by(command, head)
            if any(doubt.start >= tokens[head.stop].start for doubt in focused.doubts):
                return focused
        return command

    def _read_by(self, command: ParsedCommand, part: range) -> ParsedCommand:
        """All the words of a command, judged by the reading of some."""
        text = command.phrasing.text
        reading, entities = self._reader.read(text, command.tokens[part.start : part.stop])
        return self.judge(text, command.tokens, reading, entities or command.entities)

    def judge(
        self, text: str, tokens: list[Token], reading: Reading, entities: list[Entity]
    ) -> ParsedCommand:
        """The command that a reading of some tokens stands for."""
        model, keys = self._model, [token.key for token in tokens]
        if entities and model.config.extract_regexes:  # these search the whole text
            entities = [entity for entity in entities if touching(tokens, entity.start, entity.end)]
        if stop := self._urgency.as_stop(keys, reading):
            reading, entities = stop, []
        ranking, index = self._rank(reading)
        alarm = self._urgency.alarm(reading)
        index, intent = alarm or (index, ranking[0])
        label = model.labels[index]
        names = [entity for entity in entities if self._is_name(tokens, entity)]
        said = Phrasing(text, tokens, entities, names, self.usages[label])
        if said.marks and len(entities) > 1:
            entities = _without_background(said, entities, names)
        if said.marks and entities and said.usage.manner is Manner.REPLY:
            entities = [entity for entity in entities if not is_ruled_out(said, entity)]
        start, end = tokens[0].start, tokens[-1].end
        command = ParsedCommand(tokens, start, end, reading, entities, ranking, intent, label, said)
        if alarm:
            negated = self._urgency.is_called_off(said, lambda p: self._reader.read(text, p)[0])
            return command._replace(is_urgent=True, negated=negated, doubts=alarm_doubts(said))
        negated, is_unsure = is_negated(said), self._is_unsure(ranking, tokens)
        if negated or is_unsure:
            return command._replace(negated=negated, is_unsure=is_unsure)
        if model.examples.get(" ".join(keys)) == label:
            return command
        if reading.margin < 0 and intent.confidence < 1 and self._only_resembles(command):
            return command._replace(is_unsure=True)
        return command._replace(doubts=doubts) if (doubts := doubts_of(said)) else command

    def rank_responses(self, command: ParsedCommand) -> tuple[Intent, ...]:
        """The likeliest full names of each retrieval intent that a command may have."""
        if command.label == command.intent.name and not command.is_unsure:
            return ()
        chances, ranked = command.reading.probabilities, []
        for intent in command.ranking[:_RANKED_RETRIEVAL_INTENTS]:
            if (labels := self._responses_of.get(intent.name)) and intent.confidence:
                shares = chances[labels] / chances[labels].sum()
                for best in np.argsort(-shares, kind="stable")[:_RANKED_RESPONSES]:
                    ranked.append(Intent(self._model.labels[labels[best]], float(shares[best])))
        return tuple(ranked)

    def _is_known(self, tokens: list[Token], entity: Entity) -> bool:
        return self.values.is_known(entity.entity, tokens_in(tokens, entity.start, entity.end))

    def _is_name(self, tokens: list[Token], entity: Entity) -> bool:
        """Whether an entity is a name, whose words are no grammar: the song "Don't Stop Me Now".

        A model with few values to learn from tags stray words: "go to the [lab tomorrow]".
        """
        is_open = self.values.is_open(entity.entity)
        return (is_open and entity.start > tokens[0].start) or self._is_known(tokens, entity)

    def _only_resembles(self, command: ParsedCommand) -> bool:
        """Whether a weak fit lacks what the examples of its intent have: a value, or content."""
        said, tokens, entities = command.phrasing, command.tokens, command.entities
        usage, grammar = said.usage, said.grammar
        if command.label in self._model.labels_with_known_values:  # "give me a minute" is no latte
            return not any(self._is_known(tokens, entity) for entity in entities)
        if len(tokens) == 1 and not entities and tokens[0].key not in grammar.ending:
            return command.reading.margin < _SCRAP_MARGIN and self.features.is_everyday(tokens[0])
        if len(tokens) < _LONG_SENTENCE or len(usage.examples) < _MANY_EXAMPLES:
            return False
        # A pre-trained model goes by the topic, and takes any talk of food for a shopping list.
        # A long command must share a word of substance with the examples.
        unmarked = {key for key, sign in zip(said.keys, said.signs, strict=True) if not sign}
        shared = (unmarked & usage.words) - grammar.plain - grammar.fetching
        return usage.manner is Manner.COMMAND and all(map(is_value, shared))

    def _rank(self, reading: Reading) -> tuple[tuple[Intent, ...], int]:
        """The intents, best first, and the best label of the best intent."""
        chances, label = reading.probabilities, reading.label
        if len(self._intents) < len(chances):
            chances = np.minimum(np.bincount(self._intent_of_label, chances), 1)
            if self._intent_of_label[label] != (best := chances.argmax()):
                among = self._intent_of_label == best
                label = int(np.where(among, reading.probabilities, -1).argmax())
        length = self._model.config.ranking_length
        order = (-chances).argsort(kind="stable")[: max(length, 2) if length else None]
        names = map(self._intents.__getitem__, order.tolist())
        return tuple(map(Intent, names, chances.take(order).tolist())), label

    def _is_unsure(self, ranking: tuple[Intent, ...], tokens: list[Token]) -> bool:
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


def _without_background(said: Phrasing, found: list[Entity], names: list[Entity]) -> list[Entity]:
    """The hall is no target in "I'm in the hall, turn on the kitchen light"."""
    asked = [e for e in found if touching(said.tokens, e.start, e.end).start not in said.background]
    kinds = {(entity.entity, entity.role) for entity in asked}
    return [e for e in found if e in asked or (e in names and (e.entity, e.role) not in kinds)]
