"""Makes a command for each target: "hall lights off" and "porch lights off"."""

from collections.abc import Callable
from dataclasses import replace

from dunnock.language.tokens import Token, phrase_key
from dunnock.nlu.commands import ParsedCommand
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.splitting.connectors import Join
from dunnock.nlu.splitting.target_lists import TargetList
from dunnock.records import Entity

_Read = Callable[[list[Token]], ParsedCommand]


def one_for_each(
    command: ParsedCommand, found: TargetList, read: _Read, values: KnownValues
) -> list[ParsedCommand]:
    """A command for each target, read with the words that all share.

    Empty unless they are all sure of one intent, which takes its targets one at a time.
    """
    tokens, targets, kind = command.tokens, found.targets, found.targets[0].entity
    before = tokens[: targets[0].start]
    after = [tokens[index] for index in found.unrepeated] + tokens[targets[-1].stop :]
    if any(token.key in command.grammar.pairing | command.grammar.comparing for token in before):
        return []
    names = [tokens[target.start : target.stop] for target in targets]
    singles = [read(before + name + after) for name in names]
    tagged = list(map(_entity_on, singles, names, [kind] * len(names)))
    pattern = next(filter(None, tagged), None)
    is_agreed = all(not each.is_unsure and each.label == singles[0].label for each in singles)
    if pattern is None or not is_agreed or _takes_lists(singles[0], kind):
        return []
    from_neighbours = [d for d in command.doubts if d.start < command.start or d.end > command.end]
    commands = []
    for single, name, entity in zip(singles, names, tagged, strict=True):
        start, end = name[0].start, name[-1].end
        if entity is None:  # being in the list makes it a value, and so no unknown name either
            value = values.canonical(kind, phrase_key(name)) or command.phrasing.text[start:end]
            entity = replace(pattern, start=start, end=end, value=value, candidates=())
        doubts = [d for d in single.doubts if (d.start, d.end) != (start, end)]
        commands.append(
            single._replace(
                start=command.start if name is names[0] else start,
                end=command.end if name is names[-1] else end,
                entities=[
                    *(e for e in single.entities if e.end <= start or e.start >= end),
                    entity,
                ],
                negated=single.negated or command.negated,
                doubts=(*from_neighbours, *doubts),
            )
        )
    return commands


def with_shared_verb(
    left: ParsedCommand, join: Join, right: ParsedCommand, read: _Read
) -> ParsedCommand:
    """The right piece of "turn the hall light on and the porch lamp off", with its verb."""
    if join in (Join.PUNCTUATION, Join.CONTRAST) or not right.entities:
        return right
    target = min(right.entities, key=lambda entity: entity.start)
    rivals = [entity.start for entity in left.entities if entity.entity == target.entity]
    lead = [token.key for token in right.tokens if token.end <= target.start]
    shared = [token for token in left.tokens if token.end <= min(rivals, default=0)]
    is_repeated = 0 < len(lead) < len(shared) and lead == left.keys[: len(shared)][-len(lead) :]
    if not shared or not (is_repeated or left.grammar.articles.issuperset(lead)):
        return right
    full = read(shared + right.tokens[len(lead) :])
    is_torn = any(entity.start < right.start < entity.end for entity in full.entities)
    if is_torn or (full.confidence < right.confidence and full.label != right.label):
        return right
    return full._replace(start=right.start)


def are_parallel(left: ParsedCommand, right: ParsedCommand) -> bool:
    """Whether two commands are worded alike and are for different targets."""
    # In "hall to 20 and porch to 50" each target has a setting, which one list would lose.
    could_be_list = left.label == right.label and not (_has_number(left) and _has_number(right))
    begin_alike = left.keys[:2] == right.keys[:2]
    return any(
        first.entity == second.entity
        and first.value != second.value
        and not (could_be_list and _takes_lists(left, first.entity))
        and (begin_alike or _word_after(left, first) == _word_after(right, second) != "")
        for first in left.entities
        for second in right.entities
    )


def _takes_lists(command: ParsedCommand, entity: str) -> bool:
    return entity in command.phrasing.usage.project.model.listed_entities.get(command.label, ())


def _entity_on(command: ParsedCommand, words: list[Token], kind: str) -> Entity | None:
    """The entity on just these words. It may stop before a final "'s"."""
    for entity in command.entities:
        is_there = entity.start == words[0].start and words[-1].start < entity.end <= words[-1].end
        if is_there and entity.entity == kind:
            return entity
    return None


def _has_number(command: ParsedCommand) -> bool:
    return any(t.number is not None and t.start >= command.start for t in command.tokens)


def _word_after(command: ParsedCommand, entity: Entity) -> str:
    return next((token.key for token in command.tokens if token.start >= entity.end), "")
