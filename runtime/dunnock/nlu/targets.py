"""Finds the targets in "hall and porch lights off", and makes a command for each."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dunnock.nlu.catalogs import Catalogs
from dunnock.nlu.commands import Command, CommandReader
from dunnock.nlu.connector_words import ENGLISH
from dunnock.nlu.connectors import Connector, Connectors, Link
from dunnock.nlu.features import pair_features
from dunnock.nlu.lexicon import Lexicon
from dunnock.nlu.model import EntityKind, NluModel
from dunnock.nlu.tokens import Token, phrase_key, touching

_REPEATED = 2
"""This many words may come again with each target: "*in the* hall and *in the* porch"."""
_LONGEST_VALUE = 4


class _Target(NamedTuple):
    kind: EntityKind
    start: int
    stop: int


class TargetList(NamedTuple):
    """Values of one entity that share the other words of a command."""

    targets: list[_Target]
    unrepeated: range
    """Words that only the first has: "hall *light on* and the porch too"."""

    def holds(self, connector: Connector) -> bool:
        """Whether a connector lies between two of the targets."""
        return self.targets[0].start < connector.start <= self.targets[-1].start


class Targets:
    """Lists of targets. Commas never matter to them, since speech has none."""

    def __init__(
        self,
        model: NluModel,
        reader: CommandReader,
        connectors: Connectors,
        lexicon: Lexicon,
        catalogs: Catalogs,
    ) -> None:
        self._model, self._reader, self._lexicon, self._catalogs = model, reader, lexicon, catalogs
        self._articles = connectors.articles
        self._has_joined_values: dict[tuple[str, str], bool] = {}

    def lists(self, command: Command, connectors: Sequence[Connector]) -> list[TargetList]:
        """The lists in a command, given the connectors among its tokens."""
        joints = [c for c in connectors if c.link in (Link.PLAIN, Link.ADDITION)]
        if not joints or not command.entities:
            return []
        keys = command.keys
        targets = sorted(self._tagged(command, joints), key=lambda target: target.start)
        for joint in joints:
            targets += self._untagged(command.tokens, targets, joint)
        targets.sort(key=lambda target: target.start)

        found: list[TargetList] = []
        run, unrepeated = targets[:1], range(0)
        for first, second in pairwise([*targets, None]):
            assert first is not None
            own = self._joined(keys, run[0], first, second, joints) if second else None
            if second and own is not None:
                run.append(second)
                unrepeated = unrepeated or own
                continue
            candidate = TargetList(run, unrepeated)
            if any(map(candidate.holds, joints)):
                found.append(candidate)
            run, unrepeated = [second] if second else [], range(0)
        return found

    def expand(self, text: str, command: Command, found: TargetList) -> list[Command]:
        """A command for each target, or the command itself if the list belongs to it as a whole."""
        tokens, targets = command.tokens, found.targets
        before = tokens[: targets[0].start]
        after = [tokens[index] for index in found.unrepeated] + tokens[targets[-1].stop :]
        if not ENGLISH.pairing.isdisjoint(token.key for token in before):
            return [command]
        commands = []
        for target in targets:
            words = tokens[target.start : target.stop]
            alone = self._reader.read(text, before + words + after)
            is_tagged = any(
                e.entity == target.kind.entity
                and e.start == words[0].start
                and words[-1].start < e.end <= words[-1].end
                for e in alone.entities
            )
            if alone.is_doubtful or not is_tagged or self._takes_lists(alone, target.kind.entity):
                return [command]
            start = command.start if target is targets[0] else words[0].start
            end = command.end if target is targets[-1] else words[-1].end
            negated = alone.negated or command.negated
            commands.append(alone._replace(start=start, end=end, negated=negated))
        return commands if len({alone.label for alone in commands}) == 1 else [command]

    def _takes_lists(self, command: Command, entity: str) -> bool:
        listed = self._model.listed_entities
        return listed is None or entity in listed.get(command.label, ())

    def _joined(
        self,
        keys: list[str],
        head: _Target,
        first: _Target,
        second: _Target,
        joints: Sequence[Connector],
    ) -> range | None:
        """None unless two targets stand side by side in a list. Else the first one's own words."""
        if first.kind != second.kind or second.start < first.stop:
            return None
        joint = next((j for j in joints if first.stop <= j.start < second.start), None)
        stop = next((j.start for j in joints if j.start >= second.stop), len(keys))
        leading, following = keys[: head.start], keys[second.stop : stop]
        ends = [joint.start] if joint else range(first.stop, second.start + 1)
        for end in ends[: _REPEATED + 1]:
            tail, lead = keys[first.stop : end], keys[joint.stop if joint else end : second.start]
            is_repeated = len(lead) <= _REPEATED and lead == leading[-len(lead) :]
            if len(tail) > _REPEATED or not (is_repeated or self._articles.issuperset(lead)):
                continue
            if (
                not tail
                and following
                and following[0] in set(leading[:-_REPEATED]) - self._articles
            ):
                continue  # "lights on in the hall and porch lights off"
            if tail == following[: len(tail)]:
                return range(0)
            if joint and ENGLISH.trailing.issuperset(following):
                return range(first.stop, end)
        return None

    def _tagged(self, command: Command, joints: Sequence[Connector]) -> Iterator[_Target]:
        """The entities. A model that never saw a list may tag all of it as one."""
        tokens = command.tokens
        for entity in command.entities:
            kind = EntityKind(entity.entity, entity.role, entity.group)
            if not (span := touching(tokens, entity.start, entity.end)):
                continue
            inside = [j for j in joints if span.start < j.start and j.stop < span.stop]
            edges = [span.start, *(edge for j in inside for edge in j[1:]), span.stop]
            sides = [
                range(start + (start + 1 < stop and tokens[start].key in self._articles), stop)
                for start, stop in zip(edges[::2], edges[1::2], strict=True)
            ]
            known = [self._known_values(kind.entity, tokens, side) for side in sides]
            is_name = any(self._is_in_values(kind.entity, tokens[j.start].key) for j in inside)
            if self._is_known(kind.entity, tokens[span.start : span.stop]) or not (
                all(known) or (any(known) and not is_name)
            ):
                yield _Target(kind, span.start, span.stop)
                continue
            for side, values in zip(sides, known, strict=True):
                yield from (_Target(kind, part.start, part.stop) for part in values or [side])

    def _untagged(
        self, tokens: list[Token], targets: list[_Target], joint: Connector
    ) -> list[_Target]:
        """Across a connector from a target: a known value, or a new word in a fitting place."""
        taken = {index for target in targets for index in range(target.start, target.stop)}
        keys = ["", *(token.key for token in tokens), ""]  # keys[i + 1] is that of token i
        start = joint.stop + (tokens[joint.stop].key in self._articles)
        for target in targets:
            if target.stop == joint.start and start < len(tokens):
                spans = [range(start, start + size) for size in range(_LONGEST_VALUE, 0, -1)]
                neighbours = keys[target.stop], keys[start + 2]
                fits = self._is_pair(*neighbours) or (start > joint.stop and not neighbours[1])
            elif target.start == start:
                spans = [range(joint.start - n, joint.start) for n in range(_LONGEST_VALUE, 0, -1)]
                neighbours = keys[joint.start - 1], keys[target.start + 1]
                fits = self._is_pair(*neighbours) or not neighbours[0]
            else:
                continue
            for span in spans:
                if span.start >= 0 and span.stop <= len(tokens) and taken.isdisjoint(span):
                    words = tokens[span.start : span.stop]
                    is_new = len(words) == 1 and words[0].key not in self._lexicon
                    if (is_new and fits) or self._is_known(target.kind.entity, words):
                        return [_Target(target.kind, span.start, span.stop)]
        return []

    def _is_pair(self, first: str, second: str) -> bool:
        return bool(first and second and self._lexicon.count(pair_features([first, second])[1]))

    def _known_values(self, entity: str, tokens: list[Token], span: range) -> list[range]:
        """The known values that a span consists of. Empty if it holds anything else."""
        values, start = [], span.start
        while start < span.stop:
            stops = range(min(span.stop, start + _LONGEST_VALUE), start, -1)
            stop = next((end for end in stops if self._is_known(entity, tokens[start:end])), None)
            if stop is None:
                return []
            values.append(range(start, stop))
            start = stop
        return values

    def _is_known(self, entity: str, words: list[Token]) -> bool:
        key, habits = phrase_key(words), self._model.habits.get(entity)
        if habits and (key in habits.values or key in self._model.synonyms):
            return True
        return any(match[:3] == (entity, 0, len(words)) for match in self._catalogs.find(words))

    def _is_in_values(self, entity: str, word: str) -> bool:
        """Whether this connector is part of some value of an entity, as in titles of songs."""
        if (entity, word) not in self._has_joined_values:
            habits = self._model.habits.get(entity)
            values = habits.values if habits else ()
            self._has_joined_values[entity, word] = any(f" {word} " in value for value in values)
        return self._has_joined_values[entity, word]
