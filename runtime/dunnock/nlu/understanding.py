"""Text in, parse record out."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from dunnock.bundle.archive import Bundle
from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import MAX_CHARACTERS, MAX_TOKENS, Token, touching
from dunnock.nlu.catalogs import Catalogs
from dunnock.nlu.classifier import Classifier
from dunnock.nlu.commands import Command, CommandReader
from dunnock.nlu.components import load_components
from dunnock.nlu.connectors import MAX_CONNECTORS, Connectors
from dunnock.nlu.entities import EntityReader
from dunnock.nlu.model import ACT_ENTITY, MODEL_PART, NluModel
from dunnock.nlu.negation import Negations
from dunnock.records import FALLBACK_INTENT, Entity, Frame, Intent, Parse

if TYPE_CHECKING:
    from dunnock.nlu.splitter import Cut, Splitter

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
        with bundle.assembling():
            self._assemble(bundle, clock, folder)

    def _assemble(self, bundle: Bundle, clock: Callable[[], float], folder: Path | None) -> None:
        self._model = model = bundle.record(MODEL_PART, NluModel)
        config, language = model.config, bundle.manifest.language
        self._clock = clock
        self._numbers = NumberReader(language)
        self._components = load_components(config.components, folder)
        self._lists_acts = ACT_ENTITY in model.entities and ACT_ENTITY not in model.habits
        self._quantities = None
        if model.quantities:
            from dunnock.language.quantities import QuantityReader

            self._quantities = QuantityReader(language, model.quantities, config.timezone)
        classifier = Classifier(bundle, model) if model.labels else None
        self.catalogs = Catalogs(self._tokens, classifier.lexicon if classifier else ())
        if classifier:
            entities = EntityReader(model, classifier, self.catalogs)
            self._reader = CommandReader(model, entities, Negations(language))
            self._connectors = Connectors(language)
            self._lexicon = classifier.lexicon

    def parse(self, text: str) -> Parse:
        """What a message means. Any text gives a record; if in doubt, `nlu_fallback`."""
        parse = self._parse(text)
        for component in self._components:
            parse = component(parse)
        return parse

    def possible_cuts(self, text: str) -> list["Cut"]:
        """Where a sentence might be split, with the evidence: for fitting its weights."""
        tokens = self._tokens(text)[:MAX_TOKENS]
        if not tokens or not self._model.labels or not self._connectors.find(text, tokens):
            return []
        return list(self._splitter.candidates(text, self._reader.read(text, tokens)))

    @cached_property
    def _splitter(self) -> "Splitter":
        from dunnock.nlu.splitter import Splitter

        return Splitter(self._model, self._reader, self._connectors, self._lexicon, self.catalogs)

    def _tokens(self, text: str) -> list[Token]:
        return self._numbers.tokens(text)

    def _parse(self, text: str) -> Parse:
        if len(text) > MAX_CHARACTERS or len(tokens := self._tokens(text)) > MAX_TOKENS:
            _log.warning(
                "Rejected a message of more than %d characters or %d words.",
                MAX_CHARACTERS,
                MAX_TOKENS,
            )
            return Parse(text, _NOTHING)
        if not tokens or not self._model.labels:
            return Parse(text, _NOTHING)

        first = self._reader.read(text, tokens)
        amounts = self._quantities.read(text, tokens, self._clock()) if self._quantities else []
        commands = [first]
        if first.reading.frames or self._connectors.find(text, tokens):
            if not (commands := self._splitter.split(text, first, amounts)):
                _log.warning("Rejected a message of more than %d connectors.", MAX_CONNECTORS)
                return Parse(text, _NOTHING)
            first = commands[0]

        best, shown = first.ranking[0], first.ranking[: self._model.config.ranking_length or None]
        if len(commands) == 1:
            frames: tuple[Frame, ...] = (self._frame(first, amounts),)
            entities = frames[0].entities
        else:
            frames = tuple(self._frame(command, _within(command, amounts)) for command in commands)
            # Frames may share an entity: "set the hall and porch lights to [fifty]".
            every = {(e.start, e.end, e.entity, e.extractor): e for f in frames for e in f.entities}
            entities = tuple(sorted(every.values(), key=_START))
        retrieval = frames[0].retrieval_intent
        if first.is_doubtful:
            best, frames = Intent(FALLBACK_INTENT, 1 - best.confidence), ()
        return Parse(text, best, shown, entities, frames, retrieval)

    def _frame(self, command: Command, amounts: list[Entity]) -> Frame:
        best, act, start = command.ranking[0], command.reading.act, command.start
        entities = command.entities + amounts
        if act and self._lists_acts and not command.is_doubtful:
            entities.append(Entity(ACT_ENTITY, start, start, act, "HermitClassifier"))
        return Frame(
            best.name,
            command.negated,
            start,
            command.end,
            tuple(sorted(entities, key=_START)),
            best.confidence,
            command.label if command.label != best.name else None,
            act,
        )


def _within(command: Command, amounts: Sequence[Entity]) -> list[Entity]:
    return [amount for amount in amounts if touching(command.tokens, amount.start, amount.end)]
