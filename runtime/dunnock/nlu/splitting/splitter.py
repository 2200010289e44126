"""Splits a sentence into commands, with models that were trained on single commands.

Every connector starts as a cut. The least likely cut is undone, its pieces are read again as one,
and so on until only likely cuts are left. That takes a few readings for each connector.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dunnock.language.grammar import Grammar
from dunnock.language.tokens import Token, touching
from dunnock.nlu.commands import Command, CommandReader
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.model import NluModel
from dunnock.nlu.models.lexicon import Lexicon
from dunnock.nlu.splitting.clauses import Clauses
from dunnock.nlu.splitting.connectors import MAX_CONNECTORS, Connector, Connectors, Link
from dunnock.nlu.splitting.cut_scores import Evidence, gather, weigh
from dunnock.nlu.splitting.target_lists import TargetLists
from dunnock.nlu.splitting.targets import Targets
from dunnock.records import Entity

_BY_RULE = 100.0
_Read = Callable[[list[Token]], Command]


class Cut(NamedTuple):
    """A place where a sentence might be cut, and what is known about it."""

    left: Command
    right: Command
    evidence: Evidence
    verdict: int
    """1 if a rule demands the cut, -1 if one forbids it, and otherwise 0."""


class Splitter:
    """Finds the commands in sentences that have a connector."""

    def __init__(
        self,
        model: NluModel,
        reader: CommandReader,
        connectors: Connectors,
        grammar: Grammar,
        lexicon: Lexicon,
        values: KnownValues,
    ) -> None:
        self._reader, self._connectors, self._lexicon = reader, connectors, lexicon
        self._values = values
        self._clauses = Clauses(grammar, connectors)
        self._targets = Targets(model, reader, connectors.articles, values)
        self._lists = TargetLists(model, connectors.articles, lexicon, values)

    def split(self, text: str, whole: Command, amounts: Sequence[Entity]) -> list[Command]:
        """The commands, in the order in which to carry them out. Empty if there are too many."""
        commands, links = self._tagged(text, whole)
        if not commands:
            connectors = self._free_connectors(text, whole, amounts)
            if len(connectors) > MAX_CONNECTORS:
                connectors = [connector for connector in connectors if connector.link]
            if len(connectors) > MAX_CONNECTORS:
                return []
            commands, links = self._cut(text, whole, self._outside_lists(whole, connectors))

        if whole.is_urgent and not any(command.is_urgent for command in commands):
            return [whole]

        groups: list[list[Command]] = []
        settled = self._clauses.settled(commands, links)
        for link, command in zip([Link.PLAIN, *links], settled, strict=True):
            found = self._lists.find(command, self._free_connectors(text, command, amounts))
            # Words that are values of two entities give two lists, of which one may be borne out.
            expanded = (self._targets.expand(text, command, targets) for targets in found[:4])
            several = [group for group in expanded if len(group) > 1]
            group = several[0] if len(several) == 1 else [command]
            groups.insert(len(groups) - (link is Link.REVERSAL), group)
        return [command for group in groups for command in group]

    def _tagged(self, text: str, whole: Command) -> tuple[list[Command], list[Link]]:
        """The commands that HERMIT tagged, if it found several."""
        commands = []
        for start, end, reading in whole.reading.frames:
            span = touching(whole.tokens, start, end)
            entities = [entity for entity in whole.entities if start <= entity.start < end]
            command = self._reader.judge(
                text, whole.tokens[span.start : span.stop], reading, entities
            )
            if not command.is_unsure:
                commands.append(command)
        if len(commands) < 2:
            return [], []
        links = []
        connectors = self._connectors.find(text, whole.tokens)
        for place, (left, right) in enumerate(pairwise(commands), 1):
            gap = [token for token in whole.tokens if left.end <= token.start < right.start]
            near = [
                c.link for c in connectors if left.end <= whole.tokens[c.start].start <= right.start
            ]
            links.append(max(near, default=Link.PUNCTUATION))
            if self._clauses.belong_together(links[-1], left, right):
                return [], []
            if gap:  # it may hold a negation or a condition
                wider = self._reader.judge(text, gap + right.tokens, right.reading, right.entities)
                commands[place] = right._replace(negated=wider.negated, doubts=wider.doubts)
        return commands, links

    def _free_connectors(
        self, text: str, command: Command, amounts: Sequence[Entity]
    ) -> list[Connector]:
        """The connectors that are not inside a known value or a quantity."""
        tokens = command.tokens
        if not (connectors := self._connectors.find(text, tokens)):
            return []
        spans = [range(value.start, value.stop) for value in self._values.find(tokens)]
        spans += [touching(tokens, amount.start, amount.end) for amount in amounts]
        return [
            connector
            for connector in connectors
            if not any(
                span.start < connector.start and connector.stop < span.stop for span in spans
            )
        ]

    def _cut(
        self, text: str, whole: Command, cuts: list[Connector]
    ) -> tuple[list[Command], list[Link]]:
        read = self._remembering(text, whole)
        # Undoing a cut changes only its neighbours. A key names the left piece by its identity.
        known: dict[tuple[int, Connector, int, int | None], tuple[Cut, float]] = {}
        while cuts:
            starts, stops = [0, *(c.stop for c in cuts)], [*(c.start for c in cuts), None]
            commands, odds = [read(whole.tokens[: stops[0]])], []
            for place in zip(cuts, starts[:-1], stops[1:], strict=True):
                if (key := (id(commands[-1]), *place)) not in known:
                    cut = self._weigh(text, whole, commands[-1], *place, read)
                    known[key] = cut, weigh(cut.evidence) + _BY_RULE * cut.verdict
                commands.append(known[key][0].right)
                odds.append(known[key][1])
            if min(odds) > 0:
                return commands, [cut.link for cut in cuts]
            del cuts[odds.index(min(odds))]
        return [whole], []

    def candidates(self, text: str, whole: Command) -> Iterator[Cut]:
        """Each possible cut, as if it were the only one. The weights are fitted to these."""
        read = self._remembering(text, whole)
        for cut in self._outside_lists(whole, self._free_connectors(text, whole, ())):
            yield self._weigh(text, whole, read(whole.tokens[: cut.start]), cut, 0, None, read)

    def _outside_lists(self, whole: Command, connectors: list[Connector]) -> list[Connector]:
        lists = self._lists.find(whole, connectors)
        return [c for c in connectors if not any(found.holds(c) for found in lists)]

    def _remembering(self, text: str, whole: Command) -> _Read:
        known = {tuple(whole.tokens): whole}

        def read(tokens: list[Token]) -> Command:
            if (key := tuple(tokens)) not in known:
                known[key] = self._reader.read(text, tokens)
            return known[key]

        return read

    def _weigh(
        self,
        text: str,
        whole: Command,
        left: Command,
        cut: Connector,
        start: int,
        stop: int | None,
        read: _Read,
    ) -> Cut:
        """What is known about cutting the tokens from `start` to `stop`."""
        right = self._targets.completed(text, cut.link, left, read(whole.tokens[cut.stop : stop]))
        joined = read(whole.tokens[start:stop])
        is_ruled_out = (
            left.is_unsure
            or right.is_unsure
            or _is_own_pair(left, right, joined)
            or self._clauses.belong_together(cut.link, left, right)
        )
        verdict = -1 if is_ruled_out else int(self._targets.are_parallel(left, right))
        return Cut(left, right, gather(self._lexicon, cut.link, left, right, joined), verdict)


def _is_own_pair(left: Command, right: Command, joined: Command) -> bool:
    """Whether the project has an intent such as `a+b` for just these two."""
    if "+" not in joined.label or joined.is_unsure:
        return False
    return set(joined.label.split("+")).issuperset(f"{left.label}+{right.label}".split("+"))
