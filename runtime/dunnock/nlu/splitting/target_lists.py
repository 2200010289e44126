"""Finds lists of targets: "hall and porch lights off". Commas never matter, as speech has none.

A model that never saw a list tags it badly, so known values and new words count as targets too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dunnock.language.tokens import touching
from dunnock.nlu.commands import CommandReader, ParsedCommand
from dunnock.nlu.entities.values import ValueSpan, tiled
from dunnock.nlu.models.feature_table import FeatureTable
from dunnock.nlu.models.features import pair_features
from dunnock.nlu.splitting.connectors import Connector, Join

_REPEATED = 2
"""This many words may come again with each target: "*in the* hall and *in the* porch"."""


class TargetList(NamedTuple):
    """Values of one entity that share the other words of a command."""

    targets: list[ValueSpan]
    unrepeated: range = range(0)
    """Words that only the first has: "hall *light on* and the porch too"."""

    def holds(self, connector: Connector) -> bool:
        """Whether a connector lies between two of the targets."""
        return self.targets[0].start < connector.start <= self.targets[-1].start


def target_lists(
    command: ParsedCommand, connectors: Sequence[Connector], reader: CommandReader
) -> list[TargetList]:
    """The lists in a command, given the connectors among its tokens."""
    if not (ands := [c for c in connectors if c.join in (Join.PLAIN, Join.ADDITION)]):
        return []
    known = reader.values.find(command.tokens)
    targets = list(_tagged(command, known, ands, reader.values.inner_words))
    taken = {index for target in targets for index in target.span}
    targets += [value for value in set(known) if taken.isdisjoint(value.span)]
    taken |= {index for target in targets for index in target.span}
    new = [word for joint in ands for word in _new_words(command, targets, joint, reader.features)]
    targets += [word for word in new if word.start not in taken]

    runs: dict[tuple[str, str | None], list[TargetList]] = {}
    for target in sorted(targets, key=lambda target: target[:3]):
        alike = runs.setdefault((target.entity, target.group), [])
        own = _joined(command, alike[-1].targets, target, ands) if alike else None
        if own is None:
            alike.append(TargetList([target]))
        else:
            alike[-1] = TargetList([*alike[-1].targets, target], alike[-1].unrepeated or own)
    return [run for alike in runs.values() for run in alike if any(map(run.holds, ands))]


def _joined(
    command: ParsedCommand, run: list[ValueSpan], second: ValueSpan, ands: list[Connector]
) -> range | None:
    """None unless a target goes on with a list. Else the words of the one before it alone."""
    keys, articles, first = command.keys, command.grammar.articles, run[-1]
    if second.start < first.stop:
        return None
    joint = next((j for j in ands if first.stop <= j.start < second.start), None)
    stop = next((j.start for j in ands if j.start >= second.stop), len(keys))
    leading, following = keys[: run[0].start], keys[second.stop : stop]
    ends = [joint.start] if joint else range(first.stop, second.start + 1)
    for end in ends[: _REPEATED + 1]:
        tail, lead = keys[first.stop : end], keys[joint.stop if joint else end : second.start]
        is_repeated = len(lead) <= _REPEATED and lead == leading[-len(lead) :]
        if len(tail) > _REPEATED or not (is_repeated or articles.issuperset(lead)):
            continue
        if not tail and not articles.issuperset(set(following[:1]) & set(leading[:-2])):
            continue  # "lights on in the hall and porch lights off"
        if tail == following[: len(tail)]:
            return range(0)
        if joint and command.grammar.trailing.issuperset(following):
            return range(first.stop, end)
    return None


def _tagged(
    command: ParsedCommand,
    known: list[ValueSpan],
    ands: list[Connector],
    inner: dict[str, set[str]],
) -> Iterator[ValueSpan]:
    """The entities, taken apart where one is several values."""
    keys = command.keys
    for entity in command.entities:
        name, span = entity.entity, touching(command.tokens, entity.start, entity.end)
        stops = {value.start: value.stop for value in known if value.entity == name}
        inside = [j for j in ands if span.start < j.start and j.stop < span.stop]
        edges = [span.start, *(edge for joint in inside for edge in joint[1:]), span.stop]
        sides = [
            range(start + (start + 1 < stop and keys[start] in command.grammar.articles), stop)
            for start, stop in zip(edges[::2], edges[1::2], strict=True)
        ]
        values = [tiled(side, stops) for side in sides]
        is_title = any(keys[j.start] in inner.get(name, ()) for j in inside)
        is_list = all(values) or (any(values) and not is_title)
        parts = [span]
        if is_list and stops.get(span.start) != span.stop:
            parts = [p for side, tiles in zip(sides, values, strict=True) for p in tiles or [side]]
        yield from (ValueSpan(part.start, part.stop, name, entity.group) for part in parts if part)


def _new_words(
    command: ParsedCommand, targets: list[ValueSpan], joint: Connector, features: FeatureTable
) -> Iterator[ValueSpan]:
    """A word that training never saw, across a connector from a target, in a fitting place."""
    keys, grammar = command.keys, command.grammar
    after = joint.stop + (keys[joint.stop] in grammar.articles)
    for target in targets:
        if target.stop == joint.start and after < len(keys):
            place, pair = after, [keys[target.stop - 1], *keys[after + 1 : after + 2]]
            fits_alone = after > joint.stop
            if not fits_alone and pair[-1] in grammar.after_verbs:
                continue
        elif target.start == after:
            place, fits_alone = joint.start - 1, True
            pair = [*keys[:place][-1:], keys[target.start]]
        else:
            continue
        # Its neighbour must be one that the target has in some example.
        fits = features.count(pair_features(pair)[1]) if len(pair) > 1 else fits_alone
        if fits and keys[place] not in features:
            yield target._replace(start=place, stop=place + 1)
