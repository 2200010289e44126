"""Text in, parse record out."""

import logging
import time
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.nlu.catalogs import Catalogs
from dunnock.nlu.classifier import Classifier, Reading
from dunnock.nlu.components import load_components
from dunnock.nlu.confidence import DEFAULT_THRESHOLD
from dunnock.nlu.entities import EntityReader
from dunnock.nlu.model import MAX_CHARACTERS, MAX_TOKENS, MODEL_PART, NluModel
from dunnock.nlu.negation import Negations
from dunnock.nlu.numbers import NumberReader
from dunnock.nlu.tokens import Token, tokenize, touching
from dunnock.records import FALLBACK_INTENT, Entity, Frame, Intent, Parse

_log = logging.getLogger(__name__)
_NOTHING = Intent(FALLBACK_INTENT, 1.0)
_START = attrgetter("start")


class Understanding:
    """The NLU of one bundle. Safe to share among threads.

    `folder` is the project folder that holds the project's own components, if it has any.
    """

    def __init__(
        self, bundle: Bundle, clock: Callable[[], float] = time.time, folder: Path | None = None
    ) -> None:
        self._model = model = bundle.record(MODEL_PART, NluModel)
        config, language = model.config, bundle.manifest.language
        self._clock = clock
        self._numbers = NumberReader(language)
        self._negations = Negations(language)
        self._components = load_components(config.components, folder)
        self._threshold = DEFAULT_THRESHOLD if config.threshold is None else config.threshold
        self._intents = list(dict.fromkeys(model.intents))
        # Labels and intents differ only where there are retrieval intents.
        self._intent_of_label = np.array(list(map(self._intents.index, model.intents)), int)
        self._quantities = None
        if model.quantities:
            from dunnock.nlu.quantities import QuantityReader

            self._quantities = QuantityReader(language, model.quantities, config.timezone)
        classifier = Classifier(bundle, model) if model.labels else None
        self.catalogs = Catalogs(self._tokens, classifier.lexicon if classifier else ())
        self._reader = EntityReader(model, classifier, self.catalogs) if classifier else None

    def parse(self, text: str) -> Parse:
        """What a message means. Any text gives a record; if in doubt, `nlu_fallback`."""
        parse = self._parse(text)
        for component in self._components:
            parse = component(parse)
        return parse

    def _tokens(self, text: str) -> list[Token]:
        return self._numbers.merge(text, tokenize(text))

    def _parse(self, text: str) -> Parse:
        if len(text) > MAX_CHARACTERS or len(tokens := self._tokens(text)) > MAX_TOKENS:
            _log.warning(
                "Rejected a message of more than %d characters or %d words.",
                MAX_CHARACTERS,
                MAX_TOKENS,
            )
            return Parse(text, _NOTHING)
        if not tokens or self._reader is None:
            return Parse(text, _NOTHING)

        reading, named = self._reader.read(text, tokens)
        amounts = self._quantities.read(text, tokens, self._clock()) if self._quantities else []
        entities = tuple(sorted(named + amounts, key=_START))
        ranking, label = self._rank(reading)
        best = ranking[0]
        retrieval = self._model.labels[label] if self._model.labels[label] != best.name else None
        shown = ranking[: self._model.config.ranking_length or None]
        if self._is_doubtful(ranking, tokens):
            intent = Intent(FALLBACK_INTENT, 1 - best.confidence)
            return Parse(text, intent, shown, entities, (), retrieval)
        negated = self._is_negated(tokens, named, label)
        frame = Frame(best.name, negated, tokens[0].start, tokens[-1].end, entities)
        return Parse(text, best, shown, entities, (frame,), retrieval)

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

    def _is_negated(self, tokens: list[Token], named: list[Entity], label: int) -> bool:
        keys = [token.key for token in tokens]
        if self._negations.cues.isdisjoint(keys):
            return False
        inside = {index for e in named for index in touching(tokens, e.start, e.end)}
        own = self._model.negations.get(self._model.labels[label])
        return self._negations.forbids(keys, own, inside)
