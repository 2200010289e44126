"""Text in, parse record out.

A message is tokenized, repaired, read as one command, split if it holds several, and then written
as a record with a frame for each.
"""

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
from dunnock.language.tokens import MAX_CHARACTERS, MAX_TOKENS, tokens_in, touching
from dunnock.nlu.commands import CommandReader, ParsedCommand
from dunnock.nlu.entities.catalogs import Catalogs
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.model import ACT_ENTITY, MODEL_PART, NluModel
from dunnock.nlu.models.classifier import Classifier
from dunnock.nlu.repair.disfluencies import Repairs
from dunnock.nlu.repair.draft import Draft
from dunnock.nlu.splitting.connectors import MAX_CONNECTORS, connectors_in
from dunnock.nlu.splitting.remarks import without_remarks
from dunnock.nlu.stance.usage import Manner, Usage, Usages
from dunnock.nlu.verdict import NOTHING, entities_of, parse_of
from dunnock.records import FALLBACK_INTENT, Doubt, Entity, Frame, Intent, Parse, Reason

# Modules that many projects or messages never need are imported at their first use.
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
        self._clock, self._language = clock, bundle.manifest.language
        with bundle.assembling():
            self._model = model = bundle.record(MODEL_PART, NluModel)
            self._grammar = grammar_of(self._language)
            self._tokens = NumberReader(self._language).tokens
            self._components = []
            if model.config.components:
                from dunnock.nlu.components import load_components

                self._components = load_components(model.config.components, folder)
            self._quantities = self._quantity_reader(model.quantities) if model.quantities else None
            classifier = Classifier(bundle, model) if model.labels else None
            self.catalogs = Catalogs(self._tokens, classifier.features if classifier else ())
            if classifier:
                values = KnownValues(Usages(model, self._grammar), self.catalogs)
                self._repairs, self._reader = Repairs(values), CommandReader(classifier, values)
        self._hears_cries = self._language == "en" and bool(model.urgent_intents)
        self._lists_acts = ACT_ENTITY in model.entities and ACT_ENTITY not in model.habits

    def parse(self, text: str) -> Parse:
        """What a message means. Any text gives a record; if in doubt, `nlu_fallback`."""
        parse = self._parse(text)
        for component in self._components:
            parse = component(parse)
        return parse

    @property
    def has_components(self) -> bool:
        """Whether a parse runs the project's own code, which may block."""
        return bool(self._components)

    def usage(self, parse: Parse) -> Usage | None:
        """The examples of a message's intent, if it has any."""
        label = parse.retrieval_intent or parse.intent.name
        return self._reader.usages[label] if parse.frames and label in self._model.labels else None

    def word_vector(self, key: str) -> np.ndarray:
        """A word's pre-trained vector, of length 1, or zeros if the bundle has none for it."""
        return self._reader.features.vector(key) if self._model.labels else np.zeros(0)

    def times_in(self, text: str, now: float) -> list[Entity]:
        """The times in a text, whether or not the project has declared the entity."""
        return [e for e in self._times.read(text, self._tokens(text), now) if e.entity == "time"]

    def possible_cuts(self, text: str) -> list["Cut"]:
        """Where a sentence might be split, with the evidence: for fitting its weights."""
        tokens = self._tokens(text)[:MAX_TOKENS]
        if not (tokens and self._model.labels and connectors_in(text, tokens, self._grammar)):
            return []
        return list(self._splitter(self._reader.read(text, tokens), ()).candidates())

    def _splitter(self, whole: ParsedCommand, amounts: Sequence[Entity]) -> "Splitter":
        from dunnock.nlu.splitting.splitter import Splitter

        return Splitter(self._reader, whole, amounts)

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

        config = self._model.config
        return QuantityReader(config.locale or self._language, dimensions, config.timezone)

    def _parse(self, text: str) -> Parse:
        if len(text) > MAX_CHARACTERS or len(tokens := self._tokens(text)) > MAX_TOKENS:
            return _too_long(text, f"{MAX_CHARACTERS} characters or {MAX_TOKENS} words")
        if not tokens or not self._model.labels:
            return Parse(text, NOTHING, reason=Reason.UNSURE)

        whole = Draft(text, tokens, text, range(len(text)), self._tokens)
        draft = self._repairs.repaired(whole)
        commands, amounts = self._commands(draft)
        if not commands:
            return _too_long(text, f"{MAX_CONNECTORS} connectors")
        if draft.lost_courtesy and len(commands) == 1 and _may_need_courtesy(commands[0]):
            polite = self._repairs.repaired(whole, keep_courtesy=True)
            again = self._commands(polite)
            if len(again[0]) == 1 and _is_better(again[0][0], commands[0], polite, draft):
                draft, (commands, amounts) = polite, again
        may_cry = self._hears_cries and not all(map(_is_as_taught, commands))
        if len(commands) == 1:
            commands = [without_remarks(commands[0], self._reader)]
        if draft.open_cue:
            commands = [_before_open_cue(command, draft.open_cue) for command in commands]
        parse = self._record(draft, commands, amounts)
        if responses := self._reader.rank_responses(commands[0]):
            parse = replace(parse, response_ranking=responses)
        return self._cries.heard(parse) if may_cry else parse

    def _commands(self, draft: Draft) -> tuple[list[ParsedCommand], list[Entity]]:
        """The commands, none if there are too many, and the quantities."""
        text, tokens = draft.text, draft.tokens
        whole = self._reader.read(text, tokens)
        amounts = self._quantities.read(text, tokens, self._clock()) if self._quantities else []
        if whole.reading.frames or connectors_in(text, tokens, self._grammar):
            return self._splitter(whole, amounts).commands(), amounts
        return [whole], amounts

    def _record(self, draft: Draft, commands: list[ParsedCommand], amounts: list[Entity]) -> Parse:
        """Urgent commands come first, and offsets count characters of the original text."""
        if len(commands) > 1:
            commands = sorted(commands, key=lambda command: not command.is_urgent)
            frames = [self._frame(command, _within(command, amounts)) for command in commands]
        else:
            frames = [self._frame(commands[0], amounts)]
        rankings = [c.ranking[: self._model.config.ranking_length or None] for c in commands]
        if commands[0].is_unsure:
            first = draft.restored(frames[0])
            unsure = Intent(FALLBACK_INTENT, 1 - first.confidence)
            parse = Parse(draft.original, unsure, rankings[0], first.entities, reason=Reason.UNSURE)
            full_name = first.retrieval_intent
            return replace(parse, retrieval_intent=full_name) if full_name else parse
        for place, command in enumerate(commands):
            if command.doubts and not command.negated:
                doubts = (self._filled(doubt, draft, frames) for doubt in command.doubts)
                frames[place] = replace(frames[place], doubts=tuple(doubts))
        return parse_of(draft.original, list(map(draft.restored, frames)), rankings)

    def _frame(self, command: ParsedCommand, amounts: list[Entity]) -> Frame:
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

    def _filled(self, doubt: Doubt, draft: Draft, frames: list[Frame]) -> Doubt:
        """A doubt with the values that its words hold."""
        found = [e for e in entities_of(frames) if doubt.start < e.end and e.start < doubt.end]
        if doubt.reason is Reason.LATER and all(entity.entity not in _TIMES for entity in found):
            words = tokens_in(draft.tokens, doubt.start, doubt.end)
            found += self._times.read(draft.text, words, self._clock())
        return replace(doubt, entities=tuple(sorted(found, key=_START)))


def _too_long(text: str, limit: str) -> Parse:
    _log.warning("Rejected a message of more than %s.", limit)
    return Parse(text, NOTHING, reason=Reason.TOO_LONG)


def _is_as_taught(command: ParsedCommand) -> bool:
    """Whether it is a command with no word that its intent's examples lack."""
    said = command.phrasing
    is_command = said.usage.manner is Manner.COMMAND and not command.is_unsure
    return is_command and said.usage.words.issuperset(said.keys)


def _before_open_cue(command: ParsedCommand, cue: Doubt) -> ParsedCommand:
    """A command is doubted if the speaker went on to correct it, and it is not clear how."""
    is_reached = command.start < cue.start and command.manner is Manner.COMMAND
    return command._replace(doubts=(*command.doubts, cue)) if is_reached else command


def _may_need_courtesy(command: ParsedCommand) -> bool:
    """Whether the courtesy may have been the point: "brilliant, thanks", "can you sing"."""
    if command.is_unsure or command.doubts:
        return not command.is_urgent
    is_talk = command.manner in (Manner.QUESTION, Manner.FREE)
    return command.manner is Manner.REPLY or (is_talk and command.phrasing.is_polite(0))


def _is_better(
    polite: ParsedCommand, bare: ParsedCommand, polite_words: Draft, bare_words: Draft
) -> bool:
    """Whether the reading with the courtesy settles an unsure one, or is another kind of talk.

    It never counts if a word such as "thanks" was tagged as a value.
    """
    kept = {bare_words.origins[token.start] for token in bare_words.tokens}
    spans = (touching(polite.tokens, entity.start, entity.end) for entity in polite.entities)
    starts = (polite_words.origins[polite.tokens[index].start] for span in spans for index in span)
    if polite.is_unsure or not kept.issuperset(starts):
        return False
    is_talk = polite.manner is not Manner.COMMAND
    return bare.is_unsure or (is_talk and polite.label != bare.label)


def _within(command: ParsedCommand, amounts: Sequence[Entity]) -> list[Entity]:
    return [amount for amount in amounts if touching(command.tokens, amount.start, amount.end)]
