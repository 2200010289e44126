"""Splits a sentence into commands, with models that were trained on single commands.

Every connector starts as a cut. The least likely cut is undone, its pieces are read again as one,
and so on until only likely cuts are left. That takes a few readings for each connector.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from dunnock.nlu import cut_scores
from dunnock.nlu.catalogs import Catalogs
from dunnock.nlu.clauses import Clauses
from dunnock.nlu.commands import Command, CommandReader
from dunnock.nlu.connectors import Connector, Connectors, Link
from dunnock.nlu.features import Patterns
from dunnock.nlu.lexicon import Lexicon
from dunnock.nlu.model import NluModel
from dunnock.nlu.targets import Targets
from dunnock.nlu.tokens import Token, touching
from dunnock.records import Entity

MAX_CUTS = 16
"""With more connectors, punctuation no longer cuts. With more even so, the message is rejected."""
_RULED_OUT = -100.0
_Read = Callable[[tuple[Token, ...]], Command]


class Splitter:
    """Finds the commands in sentences that have a connector."""

    def __init__(
        self,
        model: NluModel,
        reader: CommandReader,
        connectors: Connectors,
        lexicon: Lexicon,
        catalogs: Catalogs,
    ) -> None:
        self._model, self._reader, self._connectors = model, reader, connectors
        self._lexicon, self._catalogs = lexicon, catalogs
        self._clauses = Clauses(reader, connectors)
        self._targets = Targets(model, reader, connectors, lexicon, catalogs)

    def split(self, text: str, whole: Command, amounts: Sequence[Entity]) -> list[Command]:
        """The commands, in the order in which to carry them out. None if there are too many."""
        commands, links = self._tagged(text, whole)
        if not commands:
            connectors = self._free_connectors(text, whole, amounts)
            if len(connectors) > MAX_CUTS:
                connectors = [connector for connector in connectors if connector.link]
            if len(connectors) > MAX_CUTS:
                return []
            lists = self._targets.lists(whole, connectors)
            cuts = [c for c in connectors if not any(found.holds(c) for found in lists)]
            commands, links = self._cut(text, whole, cuts)

        groups: list[list[Command]] = []
        settled = self._clauses.with_negations(commands, links)
        for link, command in zip([Link.PLAIN, *links], settled, strict=True):
            found = self._targets.lists(command, self._free_connectors(text, command, amounts))
            group = self._targets.expand(text, command, *found) if len(found) == 1 else [command]
            groups.insert(len(groups) - (link is Link.REVERSAL), group)
        return [command for group in groups for command in group]

    def _tagged(self, text: str, whole: Command) -> tuple[list[Command], list[Link]]:
        """The commands that HERMIT tagged, if it found several."""
        commands = []
        for start, end, reading in whole.reading.frames:
            span = touching(whole.tokens, start, end)
            entities = [entity for entity in whole.entities if start <= entity.start < end]
            command = self._reader.judge(whole.tokens[span.start : span.stop], reading, entities)
            if not command.is_doubtful:
                commands.append(command)
        if len(commands) < 2:
            return [], []
        links = []
        connectors = self._connectors.find(text, whole.tokens)
        for place, (left, right) in enumerate(zip(commands[:-1], commands[1:], strict=True), 1):
            gap = [token for token in whole.tokens if left.end <= token.start < right.start]
            near = [
                c.link for c in connectors if left.end <= whole.tokens[c.start].start <= right.start
            ]
            links.append(max(near, default=Link.PUNCTUATION))
            if self._clauses.belong_together(links[-1], left, right):
                return [], []
            if gap and self._reader.is_negated(gap + right.tokens, right.entities, right.label):
                commands[place] = right._replace(negated=True)
        return commands, links

    def _free_connectors(
        self, text: str, command: Command, amounts: Sequence[Entity]
    ) -> list[Connector]:
        """The connectors that are not inside a known value or a quantity."""
        tokens = command.tokens
        if not (connectors := self._connectors.find(text, tokens)):
            return []
        spans = [span for _, span in self._known_values.lookups(command.keys)]
        spans += [range(match.start, match.end) for match in self._catalogs.find(tokens)]
        spans += [touching(tokens, amount.start, amount.end) for amount in amounts]
        return [
            connector
            for connector in connectors
            if not any(
                span.start < connector.start and connector.stop < span.stop for span in spans
            )
        ]

    @cached_property
    def _known_values(self) -> Patterns:
        values = [value for habits in self._model.habits.values() for value in habits.values]
        return Patterns({"": [key for key in (*values, *self._model.synonyms) if " " in key]}, {})

    def _cut(
        self, text: str, whole: Command, cuts: list[Connector]
    ) -> tuple[list[Command], list[Link]]:
        tokens = tuple(whole.tokens)

        @cache
        def read(words: tuple[Token, ...]) -> Command:
            return whole if words == tokens else self._reader.read(text, list(words))

        while cuts:
            starts, stops = [0, *(cut.stop for cut in cuts)], [*(cut.start for cut in cuts), None]
            pieces, odds = [read(tokens[: stops[0]])], []
            for place, cut in enumerate(cuts):
                left, right = pieces[-1], read(tokens[cut.stop : stops[place + 1]])
                pieces.append(self._completed(cut.link, left, right, read))
                joined = read(tokens[starts[place] : stops[place + 1]])
                odds.append(self._odds(cut.link, left, pieces[-1], joined))
            if min(odds) > 0:
                return pieces, [cut.link for cut in cuts]
            del cuts[odds.index(min(odds))]
        return [whole], []

    def _completed(self, link: Link, left: Command, right: Command, read: _Read) -> Command:
        """The right piece of "turn the hall light on and the porch lamp off", with its verb."""
        if link in (Link.PUNCTUATION, Link.CONTRAST) or not right.entities:
            return right
        target = min(right.entities, key=lambda entity: entity.start)
        lead = [token.key for token in right.tokens if token.end <= target.start]
        rivals = [entity.start for entity in left.entities if entity.entity == target.entity]
        if not rivals:
            return right
        shared = [token for token in left.tokens if token.end <= min(rivals)]
        is_repeated = 0 < len(lead) < len(shared) and lead == left.keys[: len(shared)][-len(lead) :]
        if not shared or not (is_repeated or self._connectors.articles.issuperset(lead)):
            return right
        full = read((*shared, *right.tokens[len(lead) :]))
        is_torn = any(entity.start < right.start < entity.end for entity in full.entities)
        if is_torn or (full.confidence < right.confidence and full.label != right.label):
            return right
        return full._replace(start=right.start)

    def _odds(self, link: Link, left: Command, right: Command, joined: Command) -> float:
        odds = cut_scores.weigh(cut_scores.gather(self._lexicon, link, left, right, joined))
        parts = joined.label.split("+")
        is_own_pair = len(parts) > 1 and all(
            set(piece.label.split("+")) <= set(parts) or piece.is_doubtful
            for piece in (left, right)
        )
        if (
            left.is_doubtful
            or right.is_doubtful
            or (is_own_pair and not joined.is_doubtful)
            or self._clauses.belong_together(link, left, right)
        ):
            return odds + _RULED_OUT
        return odds
