"""Scores a growing transcript by how much it resembles what the project expects to hear.

This is a class-based trigram model for shallow fusion: each entity is one symbol, with its catalog
behind it. It reads letters, so it does not care how a recognizer cuts words into tokens. A word
that the project never saw is unlikely but possible, and likelier in a project of varied sentences.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from dunnock.speech.biasing.ngrams import History, NextWords, Trigrams
from dunnock.speech.biasing.phrases import Phrasebook
from dunnock.speech.biasing.spelling import (
    NEGATIONS,
    NUMBER,
    NUMBER_WORDS,
    is_number,
    symbols,
    word_length,
)
from dunnock.speech.biasing.values import Values

_WEIGHT = 0.75
"""Of this model's log-probabilities, against the recognizer's."""
_WORD_COST, _LETTER_COST = 3.5, 0.45
"""In nats: the improbability of a word as plain English, where the project does not know it."""
_WORD_REWARD, _LETTER_REWARD = 1.1, 0.2
"""Offset the cost of each word, which would otherwise favour leaving words out."""
_NAME_REWARD = 1.25
"""For each letter of a name, whose spelling the recognizer finds unlikely even when it is right."""
_LEAST_UNSEEN = 0.00005
_LEAST_END = 0.001
"""The lowest probabilities that an unknown word, and the end of the sentence, can have."""
_NEGATION = 0.003
"""A negation has this probability anywhere, and leaves the history as it was."""
_EACH_NUMBER, _LONGER_NUMBER = 0.1, 0.02
"""The probability of any one number where a number fits, and of a further word of a number."""
_ANSWER_COUNT = 8
"""How many sentences a bare value, said in answer to a question, counts as."""
_MAX_READINGS = 4
_KEPT_PREFIXES = 4096

# Words end with a space, which no prefix of a longer word does. These symbols start with one.
_START, _END = " start", " end"
_ENTITY, _ANSWER = " entity ", " answer "


def _prefixes(words: Collection[str]) -> frozenset[str]:
    return frozenset(word[:end] for word in words for end in range(len(word) + 1))


_NUMBER_PREFIXES, _NEGATION_PREFIXES = _prefixes(NUMBER_WORDS), _prefixes(NEGATIONS)


class _Reading(NamedTuple):
    """One way to read the words so far: "blue" may be a word, or the start of a shop's name."""

    history: History
    entity: str = ""
    value: str = ""
    """The words so far of an unfinished value of `entity`."""
    mass: float = 1.0
    """The probability of the values that continue them."""


class _Outlook(NamedTuple):
    """What may follow a history."""

    prediction: NextWords
    entities: dict[str, float]
    """The probability that a value of each entity comes next."""
    unseen: float
    """That of a word which is neither in the sentences nor in a value."""


class _Prefix(NamedTuple):
    """What is known of the start of a word, wherever it stands."""

    starts_known_word: bool
    entities: list[tuple[str, float]]
    """Those with values that start so, and the weight of these values."""
    english: float
    is_numeric: bool
    reward: float


class BiasState:
    """The model's state after a transcript's complete words: its readings, with their shares."""

    __slots__ = ("after_number", "following", "readings", "score")

    def __init__(self, readings: dict[_Reading, float], score: float, after_number: bool) -> None:
        self.readings = readings
        self.score = score
        self.after_number = after_number
        self.following: dict[str, BiasState] = {}


class BiasModel:
    """The model for one assistant. Words are given as `spelling.fold` writes them."""

    def __init__(self, phrasebook: Phrasebook, common_words: Collection[str] = ()) -> None:
        self._phrasebook, self._common_words = phrasebook, {*common_words, NUMBER}
        self._trigrams = Trigrams(self._sentences())
        # Good-Turing: values annotated only once tell how often a new value will turn up.
        self._novelty = {
            entity: list(counts.values()).count(1) / (sum(counts.values()) + 1)
            for entity, counts in phrasebook.annotated.items()
        }
        self._spellings: dict[str, tuple[str, ...]] = {}
        self._values: dict[str, Values] = {}
        self._version: object = object()
        self._outlook = cache(self._find_outlook)
        self._prefix = lru_cache(_KEPT_PREFIXES)(self._find_prefix)
        self.follow_catalogs()

    def _sentences(self) -> Iterator[list[str]]:
        answers = [(answer,) for answer in self._phrasebook.short_answers()]
        for parts in (*self._phrasebook.sentences, *answers):
            sentence = [_START]
            for index, part in enumerate(parts):  # Words and entity names alternate.
                sentence += [_ENTITY + part] if index % 2 else [f"{w} " for w in symbols(part)]
            yield [*sentence, _END]
        for entity in self._phrasebook.values():
            yield from [[_ANSWER + entity, _ENTITY + entity, _END]] * _ANSWER_COUNT
        yield from [[_ANSWER, f"{NUMBER} "]] * _ANSWER_COUNT

    def follow_catalogs(self) -> None:
        """Take in any change of values since the last call."""
        if self._version == (version := self._phrasebook.version):
            return
        spellings, values = self._phrasebook.values(), {}
        for entity, written in spellings.items():
            if written == self._spellings.get(entity):
                values[entity] = self._values[entity]
            else:
                marked = self._phrasebook.annotated.get(entity, {})
                values[entity] = Values(
                    written, marked, self._trigrams.vocabulary, self._common_words
                )
        self._version, self._spellings, self._values = version, spellings, values
        self._outlook.cache_clear()
        self._prefix.cache_clear()

    def start(self, expected: Collection[str] = ()) -> BiasState:
        """Before the first word. An `expected` entity's bare value is as likely as a sentence."""
        self.follow_catalogs()
        after = self._trigrams.after
        readings = {_Reading(after((), _START)): 1.0}
        for entity in expected:
            # An entity without values is a built-in quantity.
            opening = _ANSWER + entity if entity in self._values else _ANSWER
            readings[_Reading(after((), opening))] = 1 / len(expected)
        return BiasState(readings, 0.0, False)

    def score(self, context: BiasState, letters: str) -> float:
        """The score of the words so far, followed by a word that starts with `letters`."""
        if not letters:
            return context.score
        prefix = self._prefix(letters)
        probability = self._starting_with(context, letters, prefix)
        if letters in _NEGATION_PREFIXES:
            probability += _NEGATION
        if prefix.is_numeric:
            probability += _EACH_NUMBER * self._starting_with(context, NUMBER, self._prefix(NUMBER))
            probability += _LONGER_NUMBER * context.after_number
        return context.score + _WEIGHT * math.log(probability) + prefix.reward

    def after(self, context: BiasState, word: str) -> BiasState:
        """The context with one more complete word."""
        if word not in context.following:
            number = is_number(word)
            readings: dict[_Reading, float] = defaultdict(float)
            skip = _LONGER_NUMBER * (number and context.after_number)
            skip += _NEGATION * (word in NEGATIONS)
            for reading, share in context.readings.items():
                readings[reading] += share * skip
                for following, probability in self._read(reading, NUMBER if number else word):
                    readings[following] += share * probability * (_EACH_NUMBER if number else 1)
            kept = sorted(readings, key=readings.__getitem__, reverse=True)[:_MAX_READINGS]
            total = sum(map(readings.__getitem__, kept))
            shares = {reading: readings[reading] / total for reading in kept if readings[reading]}
            context.following[word] = BiasState(shares, context.score + _score(total, word), number)
        return context.following[word]

    def final_score(self, context: BiasState) -> float:
        """The score of a transcript that ends here."""
        return context.score + _WEIGHT * math.log(self.chance_of_end(context) + _LEAST_END)

    def chance_of_end(self, context: BiasState) -> float:
        """How often the project's sentences end after words like these."""
        return sum(
            share * self._trigrams.predict(reading.history).probability(_END)
            for reading, share in context.readings.items()
            if not reading.entity
        )

    def count_unknown(self, text: str) -> tuple[int, int]:
        """How many words of a text the project lacks, and how many of those are uncommon too."""
        unknown = [
            word
            for word in symbols(text)
            if word != NUMBER
            and f"{word} " not in self._trigrams.vocabulary
            and not any(word in values.words for values in self._values.values())
        ]
        return len(unknown), sum(word not in self._common_words for word in unknown)

    def respell(self, text: str) -> str:
        """The text with values as the project writes them, where they sound the same."""
        for values in self._values.values():
            text = values.respell(text)
        return text

    def _find_outlook(self, history: History) -> _Outlook:
        prediction = self._trigrams.predict(history)
        floor = _LEAST_UNSEEN / max(1, len(self._values))
        odds = {name: prediction.probability(_ENTITY + name) or floor for name in self._values}
        new_values = sum(odds[name] * self._novelty.get(name, 0.0) for name in odds)
        return _Outlook(prediction, odds, prediction.unseen + _LEAST_UNSEEN + new_values)

    def _find_prefix(self, letters: str) -> _Prefix:
        entities = [
            (entity, share * _name_boost(values, letters))
            for entity, values in self._values.items()
            if (share := values.starting_with(letters))
        ]
        is_known = self._trigrams.predict(()).starting_with(letters) > 0
        is_numeric = letters in _NUMBER_PREFIXES or letters.isdecimal()
        return _Prefix(is_known, entities, _english(letters), is_numeric, _score(1.0, letters))

    def _starting_with(self, context: BiasState, letters: str, prefix: _Prefix) -> float:
        total = 0.0
        for (history, entity, value, mass), share in context.readings.items():
            if entity:
                values, unseen = self._values[entity], _LEAST_UNSEEN
                known = values.starting_with(value + letters)
                known = known and known * _name_boost(values, letters) / mass
            else:
                prediction, odds, unseen = self._outlook(history)
                known = prediction.starting_with(letters) if prefix.starts_known_word else 0.0
                for name, weight in prefix.entities:
                    known += odds[name] * weight
            total += share * (known + unseen * prefix.english)
        return total

    def _read(self, reading: _Reading, word: str) -> Iterator[tuple[_Reading, float]]:
        """Where a word can lead, with its probability."""
        history, english, trigrams = reading.history, _english(word), self._trigrams
        word += " "
        if reading.entity:
            entities = {reading.entity: 1 / reading.mass}
            yield _Reading(trigrams.after((), word)), _LEAST_UNSEEN * english
        else:
            prediction, entities, _ = self._outlook(history)
            unseen = (prediction.unseen + _LEAST_UNSEEN) * english
            yield _Reading(trigrams.after(history, word)), prediction.probability(word) + unseen
        value = reading.value + word
        for entity, odds in entities.items():
            values = self._values[entity]
            whole, boost = values.probabilities.get(value, 0.0), _name_boost(values, word[:-1])
            if (longer := values.starting_with(value) - whole) > 1e-12:
                yield _Reading(history, entity, value, longer), odds * longer * boost
            whole *= boost
            if not reading.entity:
                whole += self._novelty.get(entity, 0.0) * english
            if whole:
                yield _Reading(trigrams.after(history, _ENTITY + entity)), odds * whole


def _name_boost(values: Values, word: str) -> float:
    return math.exp(_NAME_REWARD * values.rarity * word_length(word))


@lru_cache(_KEPT_PREFIXES)
def _english(word: str) -> float:
    return math.exp(-_WORD_COST - _LETTER_COST * word_length(word))


def _score(probability: float, word: str) -> float:
    return _WEIGHT * math.log(probability) + _WORD_REWARD + _LETTER_REWARD * word_length(word)
