"""Splits a sentence into commands, with models that were trained on single commands.

Every connector starts as a cut. The least likely cut is undone, its pieces are read again as one,
and so on until only likely cuts are left. That takes a few readings for each connector.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dunnock.language.tokens import Token, tokens_in, touching
from dunnock.nlu.commands import CommandReader, ParsedCommand
from dunnock.nlu.splitting.clauses import belong_together, settled
from dunnock.nlu.splitting.connectors import MAX_CONNECTORS, Connector, Join, connectors_in
from dunnock.nlu.splitting.cut_scores import Evidence, gather, weigh
from dunnock.nlu.splitting.target_lists import target_lists
from dunnock.nlu.splitting.targets import are_parallel, one_for_each, with_shared_verb
from dunnock.records import Entity

_BY_RULE = 100.0
_MOST_LISTS = 4
_Pieces = tuple[list[ParsedCommand], list[Join]]
"""Commands, and what joins each to the next."""


class Cut(NamedTuple):
    """A place where a sentence might be cut, and what is known about it."""

    left: ParsedCommand
    right: ParsedCommand
    evidence: Evidence
    verdict: int
    """1 if a rule demands the cut, -1 if one forbids it, and otherwise 0."""


class Splitter:
    """Splits one sentence, given its reading as a whole and its quantities."""

    def __init__(
        self, reader: CommandReader, whole: ParsedCommand, amounts: Sequence[Entity]
    ) -> None:
        self._reader, self._whole, self._amounts = reader, whole, amounts
        self._text, self._tokens = whole.phrasing.text, whole.tokens
        self._readings = {tuple(whole.tokens): whole}

    def commands(self) -> list[ParsedCommand]:
        """The commands, in the order in which to carry them out. Empty if there are too many."""
        commands, joins = self._tagged()
        if not commands:
            connectors = self._free_connectors(self._whole)
            if len(connectors) > MAX_CONNECTORS:
                connectors = [connector for connector in connectors if connector.join]
            if len(connectors) > MAX_CONNECTORS:
                return []
            commands, joins = self._cut(self._outside_lists(connectors))
        if self._whole.is_urgent and not any(command.is_urgent for command in commands):
            return [self._whole]
        groups: list[list[ParsedCommand]] = []
        for join, command in zip([Join.PLAIN, *joins], settled(commands, joins), strict=True):
            groups.insert(len(groups) - (join is Join.REVERSAL), self._for_each_target(command))
        return [command for group in groups for command in group]

    def candidates(self) -> Iterator[Cut]:
        """Each possible cut, as if it were the only one. The weights are fitted to these."""
        for cut in self._outside_lists(self._free_connectors(self._whole)):
            yield self._weigh(self._read(self._tokens[: cut.start]), cut, 0, None)

    def _read(self, tokens: list[Token]) -> ParsedCommand:
        if (key := tuple(tokens)) not in self._readings:
            self._readings[key] = self._reader.read(self._text, tokens)
        return self._readings[key]

    def _tagged(self) -> _Pieces:
        """The commands that HERMIT tagged, if it found several."""
        text, tokens, judge = self._text, self._tokens, self._reader.judge
        commands = []
        for start, end, reading in self._whole.reading.frames:
            entities = [entity for entity in self._whole.entities if start <= entity.start < end]
            command = judge(text, tokens_in(tokens, start, end), reading, entities)
            if not command.is_unsure:
                commands.append(command)
        if len(commands) < 2:
            return [], []
        joins, connectors = [], connectors_in(text, tokens, self._whole.grammar)
        for place, (left, right) in enumerate(pairwise(commands), 1):
            near = (c.join for c in connectors if left.end <= tokens[c.start].start <= right.start)
            joins.append(max(near, default=Join.PUNCTUATION))
            if belong_together(joins[-1], left, right):
                return [], []
            # Untagged words between the two may hold a negation or a condition.
            if gap := [token for token in tokens if left.end <= token.start < right.start]:
                wider = judge(text, gap + right.tokens, right.reading, right.entities)
                commands[place] = right._replace(negated=wider.negated, doubts=wider.doubts)
        return commands, joins

    def _free_connectors(self, command: ParsedCommand) -> list[Connector]:
        """The connectors that are not inside a known value or a quantity."""
        if not (found := connectors_in(self._text, command.tokens, command.grammar)):
            return []
        spans = [value.span for value in self._reader.values.find(command.tokens)]
        spans += [touching(command.tokens, amount.start, amount.end) for amount in self._amounts]
        return [c for c in found if not any(s.start < c.start and c.stop < s.stop for s in spans)]

    def _outside_lists(self, connectors: list[Connector]) -> list[Connector]:
        lists = target_lists(self._whole, connectors, self._reader)
        return [c for c in connectors if not any(found.holds(c) for found in lists)]

    def _for_each_target(self, command: ParsedCommand) -> list[ParsedCommand]:
        # Words that are values of two entities give two lists, of which one may be borne out.
        lists = target_lists(command, self._free_connectors(command), self._reader)[:_MOST_LISTS]
        groups = (one_for_each(command, found, self._read, self._reader.values) for found in lists)
        borne_out = list(filter(None, groups))
        return borne_out[0] if len(borne_out) == 1 else [command]

    def _cut(self, cuts: list[Connector]) -> _Pieces:
        # Undoing a cut changes only its neighbours. A key names the left piece by its identity.
        known: dict[tuple[int, Connector, int, int | None], tuple[ParsedCommand, float]] = {}
        while cuts:
            starts, stops = [0, *(c.stop for c in cuts)], [*(c.start for c in cuts), None]
            commands, odds = [self._read(self._tokens[: stops[0]])], []
            for place in zip(cuts, starts[:-1], stops[1:], strict=True):
                if (key := (id(commands[-1]), *place)) not in known:
                    cut = self._weigh(commands[-1], *place)
                    known[key] = cut.right, weigh(cut.evidence) + _BY_RULE * cut.verdict
                commands.append(known[key][0])
                odds.append(known[key][1])
            if min(odds) > 0:
                return commands, [cut.join for cut in cuts]
            del cuts[odds.index(min(odds))]
        return [self._whole], []

    def _weigh(self, left: ParsedCommand, cut: Connector, start: int, stop: int | None) -> Cut:
        """What is known about cutting the tokens from `start` to `stop`."""
        right = self._read(self._tokens[cut.stop : stop])
        right = with_shared_verb(left, cut.join, right, self._read)
        joined = self._read(self._tokens[start:stop])
        is_unsure = left.is_unsure or right.is_unsure
        if is_unsure or _is_own_pair(left, right, joined) or belong_together(cut.join, left, right):
            verdict = -1
        else:
            verdict = int(are_parallel(left, right))
        evidence = gather(self._reader.features, cut.join, left, right, joined)
        return Cut(left, right, evidence, verdict)


def _is_own_pair(left: ParsedCommand, right: ParsedCommand, joined: ParsedCommand) -> bool:
    """Whether the project has an intent such as `a+b` for just these two."""
    if "+" not in joined.label or joined.is_unsure:
        return False
    return set(joined.label.split("+")).issuperset(f"{left.label}+{right.label}".split("+"))
