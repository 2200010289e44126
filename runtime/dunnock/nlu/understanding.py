"""Text in, parse record out."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.language.grammar import grammar_of
from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import MAX_CHARACTERS, MAX_TOKENS, Token, touching
from dunnock.nlu.commands import Command, CommandReader
from dunnock.nlu.components import load_components
from dunnock.nlu.entities.catalogs import Catalogs
from dunnock.nlu.entities.resolver import EntityReader
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.model import ACT_ENTITY, MODEL_PART, NluModel
from dunnock.nlu.models.classifier import Classifier
from dunnock.nlu.repair.disfluencies import Repairs
from dunnock.nlu.repair.said import Said
from dunnock.nlu.splitting.connectors import MAX_CONNECTORS, Connectors
from dunnock.nlu.splitting.remarks import without_remarks
from dunnock.nlu.stance.usage import Manner, Usage, Usages
from dunnock.nlu.verdict import NOTHING, after_component, entities_of, parse_of
from dunnock.records import FALLBACK_INTENT, Doubt, Entity, Frame, Intent, Parse, Reason

if TYPE_CHECKING:
    from dunnock.language.quantities import QuantityReader
    from dunnock.nlu.splitting.splitter import Cut, Splitter
    from dunnock.nlu.stance.cries import Cries

_log = logging.getLogger(__name__)
_TIMES = ("time", "duration")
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
        self._hears_cries = language == "en" and bool(model.urgent_intents)
        self._numbers = NumberReader(language)
        self._components = load_components(config.components, folder)
        self._lists_acts = ACT_ENTITY in model.entities and ACT_ENTITY not in model.habits
        self._quantities = self._quantity_reader(model.quantities) if model.quantities else None
        classifier = Classifier(bundle, model) if model.labels else None
        self.catalogs = Catalogs(self._tokens, classifier.lexicon if classifier else ())
        if classifier:
            self._usages = Usages(model, grammar_of(language))
            self._values = KnownValues(model, self.catalogs, self._usages)
            self._repairs = Repairs(self._values, self._usages)
            entities = EntityReader(classifier, self.catalogs, self._values, self._usages)
            self._reader = CommandReader(model, entities, self._usages)
            self._connectors = Connectors(language)
            self._lexicon = classifier.lexicon

    def parse(self, text: str) -> Parse:
        """What a message means. Any text gives a record; if in doubt, `nlu_fallback`."""
        parse = self._parse(text)
        for component in self._components:
            parse = after_component(parse, component(parse))
        return parse

    def usage(self, parse: Parse) -> Usage | None:
        """The examples of a message's intent, if it has any."""
        label = parse.retrieval_intent or parse.intent.name
        return self._usages[label] if parse.frames and label in self._model.labels else None

    def word_vector(self, key: str) -> np.ndarray:
        """Of length 1, or zeros if the bundle has none for the word."""
        return self._lexicon.vector(key) if self._model.labels else np.zeros(0)

    def times_in(self, text: str, now: float) -> list[Entity]:
        """Whether or not the project reads times."""
        return [e for e in self._times.read(text, self._tokens(text), now) if e.entity == "time"]

    def possible_cuts(self, text: str) -> list["Cut"]:
        """Where a sentence might be split, with the evidence: for fitting its weights."""
        tokens = self._tokens(text)[:MAX_TOKENS]
        if not tokens or not self._model.labels or not self._connectors.find(text, tokens):
            return []
        return list(self._splitter.candidates(text, self._reader.read(text, tokens)))

    @cached_property
    def _splitter(self) -> "Splitter":
        from dunnock.nlu.splitting.splitter import Splitter

        return Splitter(
            self._model,
            self._reader,
            self._connectors,
            self._usages.grammar,
            self._lexicon,
            self._values,
        )

    @cached_property
    def _cries(self) -> "Cries":
        from dunnock.nlu.stance.cries import Cries

        def alarm_of(text: str) -> str | None:
            command = self._reader.read(text, self._tokens(text))
            return command.intent.name if command.is_urgent else None

        return Cries(self._model.urgent_intents, alarm_of)

    @cached_property
    def _times(self) -> "QuantityReader":
        """For the time in a doubt, which a project need not have declared."""
        return self._quantity_reader(_TIMES)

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

        whole = Said(text, tokens, range(len(text)), self._tokens)
        said = self._repairs.repaired(whole)
        commands, amounts = self._commands(said)
        if not commands:
            _log.warning("Rejected a message of more than %d connectors.", MAX_CONNECTORS)
            return Parse(text, NOTHING, reason=Reason.TOO_LONG)
        if said.lost_courtesy and len(commands) == 1 and _may_need_courtesy(commands[0]):
            polite = self._repairs.repaired(whole, keep_courtesy=True)
            again = self._commands(polite)
            if len(again[0]) == 1 and _is_better(again[0][0], commands[0], polite, said):
                said, (commands, amounts) = polite, again
        may_cry = self._hears_cries and not all(map(_is_as_taught, commands))
        if len(commands) == 1:
            commands = [without_remarks(said.text, commands[0], self._reader)]
        if said.open_cue:
            commands = [_before_open_cue(command, said.open_cue) for command in commands]
        parse = self._record(said, commands, amounts)
        if responses := self._reader.rank_responses(commands[0]):
            parse = replace(parse, response_ranking=responses)
        parse = parse if said is whole else said.restored(parse, text)
        return self._cries.heard(parse) if may_cry else parse

    def _commands(self, said: Said) -> tuple[list[Command], list[Entity]]:
        """The commands, none if there are too many, and the quantities."""
        text, tokens = said.text, said.tokens
        whole = self._reader.read(text, tokens)
        amounts = self._quantities.read(text, tokens, self._clock()) if self._quantities else []
        if whole.reading.frames or self._connectors.find(text, tokens):
            return self._splitter.split(text, whole, amounts), amounts
        return [whole], amounts

    def _record(self, said: Said, commands: list[Command], amounts: list[Entity]) -> Parse:
        if len(commands) > 1:
            commands = sorted(commands, key=lambda command: not command.is_urgent)
            frames = [self._frame(command, _within(command, amounts)) for command in commands]
        else:
            frames = [self._frame(commands[0], amounts)]
        rankings = [c.ranking[: self._model.config.ranking_length or None] for c in commands]
        if commands[0].is_unsure:
            unsure = Intent(FALLBACK_INTENT, 1 - commands[0].confidence)
            parse = Parse(said.text, unsure, rankings[0], frames[0].entities, reason=Reason.UNSURE)
            return replace(parse, retrieval_intent=frames[0].retrieval_intent)
        for place, command in enumerate(commands):
            if command.doubts and not command.negated:
                doubts = (self._filled(doubt, said, frames) for doubt in command.doubts)
                frames[place] = replace(frames[place], doubts=tuple(doubts))
        return parse_of(said.text, frames, rankings)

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
        )

    def _filled(self, doubt: Doubt, said: Said, frames: list[Frame]) -> Doubt:
        """A doubt with the values that its words hold."""
        found = [e for e in entities_of(frames) if doubt.start < e.end and e.start < doubt.end]
        if doubt.reason is Reason.LATER and all(entity.entity not in _TIMES for entity in found):
            span = touching(said.tokens, doubt.start, doubt.end)
            found += self._times.read(said.text, said.tokens[span.start : span.stop], self._clock())
        return replace(doubt, entities=tuple(sorted(found, key=_START)))


def _is_as_taught(command: Command) -> bool:
    """Whether it is a command with no word that its intent's examples lack."""
    said = command.phrasing
    is_command = said.usage.manner is Manner.COMMAND and not command.is_unsure
    return is_command and said.usage.words.issuperset(said.keys)


def _before_open_cue(command: Command, cue: Doubt) -> Command:
    """A command is doubted if the speaker went on to correct it, and it is not clear how."""
    is_reached = command.start < cue.start and command.phrasing.usage.manner is Manner.COMMAND
    return command._replace(doubts=(*command.doubts, cue)) if is_reached else command


def _may_need_courtesy(command: Command) -> bool:
    """Whether the courtesy may have been the point: "brilliant, thanks", "can you sing"."""
    if command.is_unsure or command.doubts:
        return not command.is_urgent
    manner = command.phrasing.usage.manner
    is_talk = manner in (Manner.QUESTION, Manner.FREE)
    return manner is Manner.REPLY or (is_talk and command.phrasing.is_polite(0))


def _is_better(polite: Command, bare: Command, polite_words: Said, bare_words: Said) -> bool:
    """Courtesy may tip an unsure reading, or change what kind of talk it is. It is no value."""
    kept = {bare_words.origins[token.start] for token in bare_words.tokens}
    spans = (touching(polite.tokens, entity.start, entity.end) for entity in polite.entities)
    starts = (polite_words.origins[polite.tokens[index].start] for span in spans for index in span)
    if polite.is_unsure or not kept.issuperset(starts):
        return False
    is_talk = polite.phrasing.usage.manner is not Manner.COMMAND
    return bare.is_unsure or (is_talk and polite.label != bare.label)


def _within(command: Command, amounts: Sequence[Entity]) -> list[Entity]:
    return [amount for amount in amounts if touching(command.tokens, amount.start, amount.end)]
