"""Reads a sentence as the answer to the open question: a yes, a no, a choice or a correction."""

from collections.abc import Container, Sequence
from dataclasses import replace

from dunnock.dialogue.commands import (
    Command,
    Role,
    RoleReader,
    is_agreement,
    rejected,
    stops_among,
)
from dunnock.dialogue.events import UserSaid
from dunnock.dialogue.messages import is_stated, with_intent
from dunnock.dialogue.open_turn import OpenTurn
from dunnock.dialogue.policies.story_texts import is_loose_reading
from dunnock.dialogue.questions import Question, Topic
from dunnock.language.words import Kind, Words, keys_of
from dunnock.records import ANSWER_INTENT, FALLBACK_INTENT, Entity, Parse, Reason

_REFUSING = Kind.NO | Kind.NEVER_MIND


def read_answer(turn: OpenTurn, parse: Parse, commands: list[Command]) -> list[Command]:
    """A sentence's commands in the light of the open question.

    A choice ("the second one") or a correction ("no, room 14") becomes the command that led to
    the question, with its new value.
    """
    question, reader, mappings, tracker = turn.question, turn.reader, turn.mappings, turn.tracker
    if question is None:
        if turn.lapsed and not mappings.takes_text(tracker, parse):
            return _as_answer(reader, turn.lapsed, parse, commands)
        return commands
    is_for_form = question.topic is Topic.SLOT and (
        mappings.answers_in(tracker, parse) or mappings.takes_text(tracker, parse)
    )
    if is_for_form or reader.is_urgent(commands[0]):
        return commands
    first, *rest = commands
    if settled := _chosen(reader.words, question, parse):  # "Salt and Pepper" is one answer.
        rest = stops_among(rest)
    elif rest and question.topic is Topic.CHOICE:
        settled = _chosen(reader.words, question, first.isolated)
    elif question.before and not stops_among(commands):
        settled, rest = _corrected(reader.words, question, parse, mappings.slot_entities), []
        if settled:
            tracker.restore(question.before)
    if settled is None:
        return _as_answer(reader, question, parse, commands)
    turn.question, turn.has_answered = None, True
    return [settled, *rest]


def in_context(turn: OpenTurn, command: Command) -> Command:
    """The command as an end-to-end story's text, or as a value for the open form, if it is one."""
    tracker, mappings, question = turn.tracker, turn.mappings, turn.question
    if command.message.external or turn.reader.is_urgent(command):
        return command
    is_own_answer = question and not question.is_from_project and command.role is not Role.REQUEST
    if is_own_answer or command.role is Role.REPEAT:
        return command
    if literal := turn.policies.by_text(tracker, command.message):
        reason = Reason.UNSURE if is_loose_reading(literal.parse) else None
        return command._replace(message=literal, reason=reason)
    is_withdrawal = command.role is Role.NEVER_MIND and not command.is_negated
    if not tracker.form or is_withdrawal or command.reason is Reason.MISHEARD:
        return command
    parse = command.parse
    expected, takes_text = mappings.answers_in(tracker, parse), mappings.takes_text(tracker, parse)
    is_bare = not command.is_negated and mappings.is_bare(command.message.text, expected)
    if (command.reason or command.intent == ANSWER_INTENT) and (takes_text or is_bare):
        if command.intent == FALLBACK_INTENT:
            return Command(command.message, reason=command.reason)
        # Only the words or the value count. The intent, negated or doubted, has no say.
        parse = replace(rejected(parse), entities=tuple(expected) if is_bare else ())
        return Command(command.message._replace(parse=parse), reason=Reason.UNSURE)
    is_value = (takes_text or expected) and command.role is not Role.REQUEST
    return command._replace(role=Role.REQUEST) if is_value else command


def _as_answer(
    reader: RoleReader, question: Question, parse: Parse, commands: list[Command]
) -> list[Command]:
    """The commands of a sentence, of which the first may turn out to be a yes or a no."""
    first, *rest = commands
    if stops_among(commands) or not parse.supported:
        return commands
    words, keys = reader.words, keys_of(parse.text)
    yes, no = (next(iter(names), None) for names in (reader.yes_intents, reader.no_intents))
    yes = first.intent if first.intent in reader.yes_intents else yes
    no = first.intent if first.intent in reader.no_intents else no
    if is_stated(parse):  # a button
        held = [str(value) for value in question.slots.values()]
        if first.is_yes and all(str(entity.value) in held for entity in parse.entities):
            return [first._replace(role=Role.YES)]
        if question.topic is Topic.GUESS and first.intent == question.command.intent:
            return [first._replace(role=Role.YES)]
        is_no = question.topic is Topic.GUESS and first.intent == "out_of_scope"
        return [first._replace(role=Role.NO)] if is_no else commands

    # To the project's own "Left or right?", its own example "right" is no yes.
    is_request = first.role is Role.REQUEST and first.reason is None
    if question.is_from_project and is_request and not rest and parse.intent.confidence >= 1:
        return commands
    kinds, whole = words.kinds(keys), first.with_whole_text()
    if question.takes_yes and (is_agreement(kinds) or _echoes(words, question, keys)):
        return [whole.meaning(yes, Role.YES)._replace(reason=None)]
    if kinds and kinds in _REFUSING and (question.topic is not Topic.SLOT or kinds is Kind.NO):
        return [whole.meaning(no, Role.NO)]
    if not rest and first.intent == FALLBACK_INTENT and question.topic is not Topic.SLOT:
        if kinds & _REFUSING:
            return [first.meaning(no, Role.NO)]
        if Kind.YES in kinds and question.takes_yes:
            return [first.meaning(yes, Role.HEDGED_YES)]
    return commands


def without_hollow_yes(words: Words, commands: list[Command]) -> list[Command]:
    """Drop the yes of "yes, go to room 14", which is a new order. Not that of "yes, and…"."""
    first, *rest = commands
    if not (rest and first.is_yes):
        return commands
    text = first.parse.text
    after = " ".join(keys_of(text[first.parse.frames[0].end :])) + " "
    joints = (*words.phrases("plain", "connectors"), *words.phrases("addition", "connectors"))
    is_added_to = any(after.startswith(f"{joint} ") for joint in joints)
    is_taken_back = any(c.reason or (c.role is not Role.REQUEST and not c.is_yes) for c in rest)
    is_opener = " ".join(keys_of(first.message.text)) in words.phrases("openers")
    return commands if is_added_to and not (is_taken_back or is_opener) else rest


def _echoes(words: Words, question: Question, keys: list[str]) -> bool:
    """Whether a yes goes on only with the question's own words, as in "yes, unlock it"."""
    if not (question.reply and words.kinds(keys) & Kind.YES):
        return False
    asked = set(keys_of(question.reply.text)) - words.negations
    asked |= words.choosing
    return all(
        kind in Kind.YES | Kind.GO_AHEAD | Kind.EMPTY
        or (kind is Kind.OTHER and keys[span[0]] in asked)
        for kind, span in words.segments(keys)
    )


def _chosen(words: Words, question: Question, answer: Parse) -> Command | None:
    """The question's command with the candidate that an answer picks. None if it picks none."""
    entity = question.entity() if answer.supported else None
    if entity is None or (value := _candidate(words, entity, answer)) is None:
        return None
    parse, settled = question.command.parse, replace(entity, value=value, candidates=())
    entities = [settled if other == entity else other for other in parse.entities]
    return _with_entities(question.command, parse.text, entities)


def _candidate(words: Words, entity: Entity, answer: Parse) -> str | None:
    """The candidate that an answer names in full, in part ("the east one") or by its place."""
    options = {value: set(keys_of(value)) for value in entity.candidates}
    keys = keys_of(answer.text)
    if exact := [value for value, own in options.items() if own == set(keys)]:
        return exact[0]
    named = [e for e in answer.entities if e.value in entity.candidates and not e.candidates]
    of_options = set().union(*options.values())
    of_values = of_options.union(*(keys_of(answer.text[e.start : e.end]) for e in named))
    spare = _spare(words, [key for key in keys if key not in of_values], Kind.YES)
    if words.kinds(spare) & _REFUSING or not words.negations.isdisjoint(spare):
        return None
    if len(spare) == 1 and (place := words.places.get(spare[0])) is not None:
        return entity.candidates[place] if place < len(options) else None
    is_new_command = answer.intent.name != FALLBACK_INTENT and not is_stated(answer)
    if len(spare) > 1 or (spare and is_new_command):
        return None
    if len({e.value for e in named}) == 1:
        return str(named[0].value)
    said = of_values.intersection(keys)
    fitting = [value for value, own in options.items() if said <= own]
    return fitting[0] if len(fitting) == 1 else None


def _spare(words: Words, keys: list[str], harmless: Kind) -> list[str]:
    """The words that say something, beside phrases of a `harmless` kind."""
    spans = (span for kind, span in words.segments(keys) if kind not in harmless | Kind.EMPTY)
    return [keys[i] for span in spans for i in span if keys[i] not in words.choosing]


def _corrected(
    words: Words, question: Question, answer: Parse, slot_entities: Container[str | None]
) -> Command | None:
    """The question's command with other values, for "no, room 14" and "yes but room 14".

    A value replaces one of its entity. One of the `slot_entities` may also be added, since an
    earlier answer to a form may have given the value that is wrong.
    """
    command = question.command
    is_open_to_it = question.before and question.takes_yes and question.topic is not Topic.GUESS
    if not (is_open_to_it and answer.supported) or any(f.negated for f in answer.frames):
        return None
    own = {(entity.entity, str(entity.value)) for entity in command.parse.entities}
    kinds = {kind for kind, _ in own}
    new = [
        entity
        for entity in answer.entities
        if (entity.entity, str(entity.value)) not in own
        and (entity.entity in kinds or entity.entity in slot_entities)
    ]
    if not new or is_stated(answer) or not _only_corrects(words, question, answer):
        return None
    text, entities = command.parse.text, list(command.parse.entities)
    for entity in new:
        text, entities = _spliced(text, entities, entity, answer.text[entity.start : entity.end])
    command = _with_entities(command, text, entities)
    form = question.before and question.before.form
    if form and command.intent == FALLBACK_INTENT and any(e.entity not in kinds for e in new):
        # A rejected message would fill only the slot that the form had asked for.
        parse = replace(with_intent(command.parse, form.trigger), entities=tuple(entities))
        return Command(UserSaid(parse))
    return command


def _only_corrects(words: Words, question: Question, answer: Parse) -> bool:
    """Whether an answer has, beside its values, only words of correction and of the question."""
    keys, rest = keys_of(answer.text), answer.text
    for entity in answer.entities:
        rest = rest[: entity.start] + " " * (entity.end - entity.start) + rest[entity.end :]
    known = {*keys_of(question.reply.text if question.reply else ""), *words.correcting}
    known.update(
        keys_of(question.command.message.text), *(keys_of(e.entity) for e in answer.entities)
    )
    spare = _spare(words, keys_of(rest), Kind.YES | Kind.NO | Kind.HESITATION)
    opens_with_answer = words.kinds(keys) & (Kind.YES | Kind.NO)
    # The project's stories may have their own idea of what a bare value means.
    is_bare = not question.is_from_project and not spare
    refusals = words.negations.difference(words.phrases("no")[:1])  # "I don't want room 14"
    is_denial = not words.negations.isdisjoint(spare) or any(
        kind is Kind.NO and (len(span) > 1 or keys[span[0]] in refusals)
        for kind, span in words.segments(keys)
    )
    if Kind.OTHER not in words.kinds(keys):  # "yeah" is no value, whatever it was tagged as
        return False
    return bool(opens_with_answer or is_bare) and known.issuperset(spare) and not is_denial


def _spliced(text: str, entities: list[Entity], new: Entity, said: str) -> tuple[str, list[Entity]]:
    """Put a value, and the words for it, in place of the last one of its kind, or add it."""
    alike = [e for e in entities if e.entity == new.entity and new.role in (None, e.role)]
    if not alike:
        # The text stays as it is, since it may have been the answer to a `from_text` question.
        return text, [*entities, replace(new, start=len(text), end=len(text))]
    old = alike[-1]
    shift = len(said) - (old.end - old.start)
    kept = [e for e in entities if e.end <= old.start]
    kept.append(replace(new, start=old.start, end=old.end + shift, role=old.role, group=old.group))
    later = (e for e in entities if e.start >= old.end and e is not old)
    kept += [replace(e, start=e.start + shift, end=e.end + shift) for e in later]
    return text[: old.start] + said + text[old.end :], kept


def _with_entities(command: Command, text: str, entities: Sequence[Entity]) -> Command:
    parse, own_text = command.parse, command.message.own_text
    growth = len(text) - len(parse.text)
    frames = tuple(replace(f, entities=tuple(entities), end=f.end + growth) for f in parse.frames)
    parse = replace(parse, text=text, entities=tuple(entities), frames=frames)
    own_text = text[frames[0].start : frames[0].end] if own_text and frames else own_text
    return command._replace(message=UserSaid(parse, command.message.external, own_text))
