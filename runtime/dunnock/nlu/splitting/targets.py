"""Makes a command for each target: "hall lights off" and "porch lights off"."""

from dataclasses import replace

from dunnock.language.tokens import Token, phrase_key
from dunnock.nlu.commands import Command, CommandReader
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.model import NluModel
from dunnock.nlu.splitting.connectors import Link
from dunnock.nlu.splitting.target_lists import TargetList
from dunnock.records import Entity


class Targets:
    """Reads a target together with the words that it shares with others."""

    def __init__(
        self, model: NluModel, reader: CommandReader, articles: frozenset[str], values: KnownValues
    ) -> None:
        self._values = values
        self._model, self._reader, self._articles = model, reader, articles

    def expand(self, text: str, command: Command, found: TargetList) -> list[Command]:
        """A command for each target, or the command itself if the list belongs to it as a whole."""
        tokens, targets, entity = command.tokens, found.targets, found.targets[0].entity
        before = tokens[: targets[0].start]
        after = [tokens[index] for index in found.unrepeated] + tokens[targets[-1].stop :]
        if any(token.key in ("between", "compare") for token in before):
            return [command]
        names = [tokens[target.start : target.stop] for target in targets]
        readings = [self._reader.read(text, before + words + after) for words in names]
        tagged = list(map(_tagged, readings, names, [entity] * len(names)))
        model = next(filter(None, tagged), None)
        if (
            model is None
            or any(alone.is_unsure or alone.label != readings[0].label for alone in readings)
            or self._takes_lists(readings[0], entity)
        ):
            return [command]
        carried = [d for d in command.doubts if d.start < command.start or d.end > command.end]
        commands = []
        for alone, words, own in zip(readings, names, tagged, strict=True):
            start, end = words[0].start, words[-1].end
            shared = [e for e in alone.entities if e.end <= start or e.start >= end]
            commands.append(
                alone._replace(
                    start=command.start if words is names[0] else start,
                    end=command.end if words is names[-1] else end,
                    entities=[*shared, own or self._like(model, text, words)],
                    negated=alone.negated or command.negated,
                    doubts=(
                        *carried,
                        *(d for d in alone.doubts if (d.start, d.end) != (start, end)),
                    ),
                )
            )
        return commands

    def completed(self, text: str, link: Link, left: Command, right: Command) -> Command:
        """The right piece of "turn the hall light on and the porch lamp off", with its verb."""
        if link in (Link.PUNCTUATION, Link.CONTRAST) or not right.entities:
            return right
        target = min(right.entities, key=lambda entity: entity.start)
        rivals = [entity.start for entity in left.entities if entity.entity == target.entity]
        lead = [token.key for token in right.tokens if token.end <= target.start]
        shared = [token for token in left.tokens if token.end <= min(rivals, default=0)]
        is_repeated = 0 < len(lead) < len(shared) and lead == left.keys[: len(shared)][-len(lead) :]
        if not shared or not (is_repeated or self._articles.issuperset(lead)):
            return right
        full = self._reader.read(text, shared + right.tokens[len(lead) :])
        is_torn = any(entity.start < right.start < entity.end for entity in full.entities)
        if is_torn or (full.confidence < right.confidence and full.label != right.label):
            return right
        return full._replace(start=right.start)

    def are_parallel(self, left: Command, right: Command) -> bool:
        """Whether two commands are worded alike and are for different targets."""
        # In "hall to 20 and porch to 50" each target has a setting, which one list would lose.
        could_be_list = left.label == right.label and not (_has_number(left) and _has_number(right))
        return any(
            first.entity == second.entity
            and first.value != second.value
            and not (could_be_list and self._takes_lists(left, first.entity))
            and (
                left.keys[:2] == right.keys[:2]
                or (_word_after(left, first) == _word_after(right, second) != "")
            )
            for first in left.entities
            for second in right.entities
        )

    def _takes_lists(self, command: Command, entity: str) -> bool:
        return entity in self._model.listed_entities.get(command.label, ())

    def _like(self, model: Entity, text: str, words: list[Token]) -> Entity:
        """An entity for a target that was not tagged, though its neighbour was."""
        start, end, key = words[0].start, words[-1].end, phrase_key(words)
        value = self._values.canonical(model.entity, key)
        return replace(model, start=start, end=end, value=value or text[start:end], candidates=())


def _tagged(command: Command, words: list[Token], name: str) -> Entity | None:
    """The entity on just these words. It may stop before a final "'s"."""
    for entity in command.entities:
        is_there = entity.start == words[0].start and words[-1].start < entity.end <= words[-1].end
        if is_there and entity.entity == name:
            return entity
    return None


def _has_number(command: Command) -> bool:
    return any(t.number is not None and t.start >= command.start for t in command.tokens)


def _word_after(command: Command, entity: Entity) -> str:
    return next((token.key for token in command.tokens if token.start >= entity.end), "")
