"""Text in, parse record out."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from dunnock.bundle.archive import Bundle
from dunnock.language.grammar import grammar_of
from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import MAX_CHARACTERS, MAX_TOKENS, Token, touching
from dunnock.nlu.catalogs import Catalogs
from dunnock.nlu.classifier import Classifier
from dunnock.nlu.commands import Command, CommandReader
from dunnock.nlu.components import load_components
from dunnock.nlu.connectors import MAX_CONNECTORS, Connectors
from dunnock.nlu.entities import EntityReader
from dunnock.nlu.model import ACT_ENTITY, MODEL_PART, NluModel
from dunnock.nlu.phrasing import POLITE
from dunnock.nlu.repair import Repairs, Said
from dunnock.nlu.usage import Manner, Usages
from dunnock.nlu.values import KnownValues
from dunnock.nlu.verdict import NOTHING, after_component, reason_of
from dunnock.records import FALLBACK_INTENT, Doubt, Entity, Frame, Intent, Parse, Reason

if TYPE_CHECKING:
    from dunnock.language.quantities import QuantityReader
    from dunnock.nlu.splitter import Cut, Splitter

_log = logging.getLogger(__name__)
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
        self._clock, self._language = clock, language
        self._numbers = NumberReader(language)
        self._components = load_components(config.components, folder)
        self._lists_acts = ACT_ENTITY in model.entities and ACT_ENTITY not in model.habits
        self._quantities = self._quantity_reader(model.quantities) if model.quantities else None
        classifier = Classifier(bundle, model) if model.labels else None
        self.catalogs = Catalogs(self._tokens, classifier.lexicon if classifier else ())
        if classifier:
            self._usages = Usages(model, grammar_of(language))
            self._values = KnownValues(model, self.catalogs, self._usages)
            self._repairs = Repairs(self._tokens, self._values, self._usages)
            entities = EntityReader(model, classifier, self.catalogs, self._values)
            self._reader = CommandReader(model, entities, self._usages)
            self._connectors = Connectors(language)
            self._lexicon = classifier.lexicon

    def parse(self, text: str) -> Parse:
        """What a message means. Any text gives a record; if in doubt, `nlu_fallback`."""
        parse = self._parse(text)
        for component in self._components:
            parse = after_component(parse, component(parse))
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

        return Splitter(
            self._model,
            self._reader,
            self._connectors,
            self._usages.grammar,
            self._lexicon,
            self._values,
        )

    @cached_property
    def _times(self) -> "QuantityReader":
        """For the time in a doubt, which a project need not have declared."""
        return self._quantity_reader(("time", "duration"))

    def _quantity_reader(self, dimensions: Sequence[str]) -> "QuantityReader":
        from dunnock.language.quantities import QuantityReader

        return QuantityReader(self._language, dimensions, self._model.config.timezone)

    def _tokens(self, text: str) -> list[Token]:
        return self._numbers.tokens(text)

    def _parse(self, text: str) -> Parse:
        if len(text) > MAX_CHARACTERS or len(tokens := self._tokens(text)) > MAX_TOKENS:
            _log.warning(
                "Rejected a message of more than %d characters or %d words.",
                MAX_CHARACTERS,
                MAX_TOKENS,
            )
            return Parse(text, NOTHING, reason=Reason.TOO_LONG)
        if not tokens or not self._model.labels:
            return Parse(text, NOTHING, reason=Reason.UNSURE)

        said = self._repairs.repaired(text, tokens)
        commands, amounts = self._commands(said)
        if not commands:
            _log.warning("Rejected a message of more than %d connectors.", MAX_CONNECTORS)
            return Parse(text, NOTHING, reason=Reason.TOO_LONG)
        if said.lost_courtesy and len(commands) == 1 and _may_need_courtesy(commands[0]):
            polite = self._repairs.repaired(text, tokens, keep_courtesy=True)
            again = self._commands(polite)
            if len(again[0]) == 1 and _is_better(again[0][0], commands[0], polite, said):
                said, (commands, amounts) = polite, again
        parse = self._record(said.text, said.tokens, commands, amounts)
        return parse if said.text is text else said.restored(parse, text)

    def _commands(self, said: Said) -> tuple[list[Command], list[Entity]]:
        """The commands, none if there are too many, and the quantities."""
        text, tokens = said.text, said.tokens
        whole = self._reader.read(text, tokens)
        amounts = self._quantities.read(text, tokens, self._clock()) if self._quantities else []
        if whole.reading.frames or self._connectors.find(text, tokens):
            return self._splitter.split(text, whole, amounts), amounts
        return [whole], amounts

    def _record(
        self, text: str, tokens: list[Token], commands: list[Command], amounts: list[Entity]
    ) -> Parse:
        if len(commands) > 1:
            commands = sorted(commands, key=lambda command: not command.is_urgent)
            made = [self._frame(command, _within(command, amounts)) for command in commands]
        else:
            made = [self._frame(commands[0], amounts)]
        wanted = [
            i for i, command in enumerate(commands) if not (command.negated or command.doubts)
        ]
        first = commands[wanted[0] if wanted else 0]
        shown = first.ranking[: self._model.config.ranking_length or None]
        entities = _entities([made[place] for place in wanted] or made)
        if first.is_unsure:
            unsure = Intent(FALLBACK_INTENT, 1 - first.confidence)
            retrieval = made[0].retrieval_intent
            return Parse(text, unsure, shown, entities, (), retrieval, reason=Reason.UNSURE)
        frames = tuple(frame for frame in made if not frame.doubts)
        doubted = tuple(
            replace(frame, doubts=tuple(self._filled(d, text, tokens, made) for d in frame.doubts))
            for frame in made
            if frame.doubts
        )
        intent, retrieval = (
            (first.intent, made[wanted[0]].retrieval_intent) if wanted else (NOTHING, None)
        )
        reason = reason_of(frames, doubted) if len(wanted) < len(made) else None
        return Parse(text, intent, shown, entities, frames, retrieval, True, doubted, reason)

    def _frame(self, command: Command, amounts: list[Entity]) -> Frame:
        name, act, start = command.intent.name, command.reading.act, command.start
        entities = command.entities + amounts
        if act and self._lists_acts and not command.is_unsure:
            entities.append(Entity(ACT_ENTITY, start, start, act, "HermitClassifier"))
        return Frame(
            name,
            command.negated,
            start,
            command.end,
            tuple(sorted(entities, key=_START)),
            command.confidence,
            command.label if command.label != name else None,
            act,
            () if command.negated else command.doubts,
        )

    def _filled(self, doubt: Doubt, text: str, tokens: list[Token], frames: list[Frame]) -> Doubt:
        """A doubt with the values that its words hold."""
        found = [e for e in _entities(frames) if doubt.start < e.end and e.start < doubt.end]
        if doubt.reason is Reason.LATER and not any(
            e.entity in ("time", "duration") for e in found
        ):
            span = touching(tokens, doubt.start, doubt.end)
            found += self._times.read(text, tokens[span.start : span.stop], self._clock())
        return replace(doubt, entities=tuple(sorted(found, key=_START)))


def _may_need_courtesy(command: Command) -> bool:
    """Whether the courtesy may have been the point: "brilliant, thanks", "can you sing"."""
    if command.is_unsure or command.doubts:
        return True
    manner = command.phrasing.usage.manner
    is_talk = manner in (Manner.QUESTION, Manner.FREE, Manner.URGENT)
    return manner is Manner.REPLY or (is_talk and command.phrasing.text.startswith(POLITE))


def _is_better(polite: Command, bare: Command, polite_words: Said, bare_words: Said) -> bool:
    if polite.is_unsure or (bare.is_urgent and bare.confidence > 0.5):
        return False
    values = (polite_words.origins[e.end - 1] for e in polite.entities)
    if not set(bare_words.origins).issuperset(values):
        return False
    is_talk = polite.phrasing.usage.manner is not Manner.COMMAND
    return bare.is_unsure or (is_talk and polite.label != bare.label)


def _entities(frames: Sequence[Frame]) -> tuple[Entity, ...]:
    if len(frames) == 1:
        return frames[0].entities
    # Frames may share an entity: "set the hall and porch lights to [fifty]".
    every = {(e.start, e.end, e.entity, e.extractor): e for f in frames for e in f.entities}
    return tuple(sorted(every.values(), key=_START))


def _within(command: Command, amounts: Sequence[Entity]) -> list[Entity]:
    return [amount for amount in amounts if touching(command.tokens, amount.start, amount.end)]
