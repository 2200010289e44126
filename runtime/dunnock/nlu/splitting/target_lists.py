"""Finds lists of targets: "hall and porch lights off". Commas never matter, as speech has none."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from dunnock.language.tokens import touching, words
from dunnock.nlu.commands import Command
from dunnock.nlu.entities.values import KnownValues, Target, tiled
from dunnock.nlu.model import NluModel
from dunnock.nlu.models.features import pair_features
from dunnock.nlu.models.lexicon import Lexicon
from dunnock.nlu.splitting.connectors import Connector, Link

_REPEATED = 2
"""This many words may come again with each target: "*in the* hall and *in the* porch"."""
_TRAILING = words("too also as well please one")
_AFTER_VERBS = words("for to with from at by it them me the a my")
"""An unknown word before one of these is likelier a verb than a name."""


class TargetList(NamedTuple):
    """Values of one entity that share the other words of a command."""

    targets: list[Target]
    unrepeated: range = range(0)
    """Words that only the first has: "hall *light on* and the porch too"."""

    def holds(self, connector: Connector) -> bool:
        """Whether a connector lies between two of the targets."""
        return self.targets[0].start < connector.start <= self.targets[-1].start


class TargetLists:
    """A model that never saw a list tags it badly, so known values and new words count too."""

    def __init__(
        self, model: NluModel, articles: frozenset[str], lexicon: Lexicon, values: KnownValues
    ) -> None:
        self._model, self._articles = model, articles
        self._lexicon, self._values = lexicon, values

    def find(self, command: Command, connectors: Sequence[Connector]) -> list[TargetList]:
        """The lists in a command, given the connectors among its tokens."""
        joints = [c for c in connectors if c.link in (Link.PLAIN, Link.ADDITION)]
        if not joints:
            return []
        keys, known = command.keys, self._values.find(command.tokens)
        tagged = list(self._tagged(command, known, joints))
        taken = {index for target in tagged for index in range(target.start, target.stop)}
        targets = tagged + [t for t in set(known) if taken.isdisjoint(range(t.start, t.stop))]
        taken |= {index for target in targets for index in range(target.start, target.stop)}
        targets += [new for j in joints for new in self._new_words(keys, targets, j, taken)]

        runs: dict[tuple[str, str | None], list[TargetList]] = {}
        for target in sorted(targets, key=lambda target: target[:3]):
            alike = runs.setdefault((target.entity, target.group), [])
            own = self._joined(keys, alike[-1].targets, target, joints) if alike else None
            if own is None:
                alike.append(TargetList([target]))
            else:
                alike[-1] = TargetList([*alike[-1].targets, target], alike[-1].unrepeated or own)
        return [run for alike in runs.values() for run in alike if any(map(run.holds, joints))]

    @cached_property
    def _inner_words(self) -> dict[str, set[str]]:
        """For each entity, the words inside its values: "and" is one for titles of songs."""
        return {
            entity: {word for value in habits.values for word in value.split()[1:-1]}
            for entity, habits in self._model.habits.items()
        }

    def _joined(
        self, keys: list[str], run: list[Target], second: Target, joints: Sequence[Connector]
    ) -> range | None:
        """None unless a target goes on with a list. Else the words of the one before it alone."""
        first = run[-1]
        if second.start < first.stop:
            return None
        joint = next((j for j in joints if first.stop <= j.start < second.start), None)
        stop = next((j.start for j in joints if j.start >= second.stop), len(keys))
        leading, following = keys[: run[0].start], keys[second.stop : stop]
        ends = [joint.start] if joint else range(first.stop, second.start + 1)
        for end in ends[: _REPEATED + 1]:
            tail, lead = keys[first.stop : end], keys[joint.stop if joint else end : second.start]
            is_repeated = len(lead) <= _REPEATED and lead == leading[-len(lead) :]
            if len(tail) > _REPEATED or not (is_repeated or self._articles.issuperset(lead)):
                continue
            if not tail and not self._articles.issuperset(set(following[:1]) & set(leading[:-2])):
                continue  # "lights on in the hall and porch lights off"
            if tail == following[: len(tail)]:
                return range(0)
            if joint and _TRAILING.issuperset(following):
                return range(first.stop, end)
        return None

    def _tagged(
        self, command: Command, known: list[Target], joints: Sequence[Connector]
    ) -> Iterator[Target]:
        """The entities, taken apart where one is several values."""
        keys = command.keys
        for entity in command.entities:
            name, span = entity.entity, touching(command.tokens, entity.start, entity.end)
            stops = {target.start: target.stop for target in known if target.entity == name}
            inside = [j for j in joints if span.start < j.start and j.stop < span.stop]
            edges = [span.start, *(edge for joint in inside for edge in joint[1:]), span.stop]
            sides = [
                range(start + (start + 1 < stop and keys[start] in self._articles), stop)
                for start, stop in zip(edges[::2], edges[1::2], strict=True)
            ]
            values = [tiled(side, stops) for side in sides]
            is_name = any(keys[j.start] in self._inner_words.get(name, ()) for j in inside)
            parts = [span]
            if stops.get(span.start) != span.stop and (
                all(values) or (any(values) and not is_name)
            ):
                parts = [
                    p for side, tiles in zip(sides, values, strict=True) for p in tiles or [side]
                ]
            yield from (Target(part.start, part.stop, name, entity.group) for part in parts if part)

    def _new_words(
        self, keys: list[str], targets: list[Target], joint: Connector, taken: set[int]
    ) -> Iterator[Target]:
        """A word that training never saw, across a connector from a target, in a fitting place."""
        after = joint.stop + (keys[joint.stop] in self._articles)
        for target in targets:
            if target.stop == joint.start and after < len(keys):
                place, pair = after, [keys[target.stop - 1], *keys[after + 1 : after + 2]]
                fits_alone = after > joint.stop
                if not fits_alone and pair[-1] in _AFTER_VERBS:
                    continue
            elif target.start == after:
                place, fits_alone = joint.start - 1, True
                pair = [*keys[:place][-1:], keys[target.start]]
            else:
                continue
            # Its neighbour must be one that the target has in some example.
            fits = self._lexicon.count(pair_features(pair)[1]) if len(pair) > 1 else fits_alone
            if fits and place not in taken and keys[place] not in self._lexicon:
                yield target._replace(start=place, stop=place + 1)
