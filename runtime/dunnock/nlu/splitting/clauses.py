"""How one clause bears on the next: corrections, conditions, quotations and negation.

No classifier can learn these rules from single commands. In doubt, less is done.
"""

from collections.abc import Sequence

from dunnock.language.grammar import NEGATING, Sign
from dunnock.language.words import Kind
from dunnock.nlu.commands import ParsedCommand
from dunnock.nlu.splitting.connectors import Join
from dunnock.nlu.stance.doubt import conditions_of
from dunnock.nlu.stance.negation import is_taken_back
from dunnock.nlu.stance.usage import Manner
from dunnock.records import Doubt, Reason

_GOVERNING = (Reason.CONDITION, Reason.LATER, Reason.REPORTED)
"""These doubts hold for every command of a sentence."""
_LEADING = (Reason.STATEMENT, Reason.QUESTION, Reason.CANCELLING)
"""These carry over an "and" or a "then": "should I open it and lock it"."""
_FRESH = (Sign.REQUEST, Sign.QUERY, Sign.SUBJECT, Sign.QUESTION, Sign.VERB)
_LOOSE = (Join.PUNCTUATION, Join.CONTRAST)
_SHORTEST_CLAUSE = 3


def belong_together(join: Join, left: ParsedCommand, right: ParsedCommand) -> bool:
    """Whether carrying out two pieces one by one could do what the speaker did not mean."""
    grammar, is_comma = left.grammar, join is Join.PUNCTUATION
    in_any_language = (
        is_comma and _is_negative(left) and not left.negated,  # "I don't want you to, unlock it"
        join is Join.CONTRAST and right.keys[0] in grammar.articles,  # "all but the hall"
        join <= Join.PLAIN and _adds_details(left, right),
    )
    if any(in_any_language):
        return True
    if grammar.is_detailed:
        return _needs_what_follows(left, join, right) or _needs_what_precedes(right, join)
    is_brief = is_comma and min(len(left.tokens), len(right.tokens)) < _SHORTEST_CLAUSE
    return is_brief or (join in _LOOSE and _is_negative(right))


def _needs_what_follows(left: ParsedCommand, join: Join, right: ParsedCommand) -> bool:
    """Whether the left piece is no command without the right."""
    grammar, keys, said = left.grammar, left.keys, left.phrasing
    is_comma, is_and = join is Join.PUNCTUATION, join is Join.PLAIN
    is_topic = bool(left.entities) and left.manner is Manner.REPLY
    is_quoted = not (_starts_afresh(right) or _is_qualifier(right))
    return (
        (is_comma and _is_aside(left))
        or (is_comma and is_topic and not grammar.pronouns.isdisjoint(right.keys))  # "fan, stop it"
        or (is_and and keys[-1] in grammar.light_verbs)  # "go and open it"
        or (is_and and not grammar.pairing.isdisjoint(keys) and "and" not in keys)  # "between"
        or (said.signs[0] is Sign.CONDITION and said.opening is None)  # "if it rains, shut it"
        or ((is_comma or is_and) and Sign.SAYING in said.signs and is_quoted)  # "she said, open it"
    )


def _needs_what_precedes(right: ParsedCommand, join: Join) -> bool:
    """Whether the right piece only corrects, limits or takes back the left."""
    grammar, first, is_loose = right.grammar, right.keys[0], join in _LOOSE
    kinds = grammar.words.kinds(right.keys)
    return (
        (join is Join.PUNCTUATION and _is_aside(right))
        or bool(kinds and not kinds & ~(Kind.NO | Kind.NEVER_MIND))  # "unlock it, forget it"
        or (is_loose and _is_negative(right) and not right.negated)  # "unlock it, don't do that"
        or first in grammar.rejections  # "the lights but not in the hall"
        or (is_loose and first in grammar.corrections)  # "lock it, no, the other one"
        or (_is_qualifier(right) and right.phrasing.opening is None)  # "shut it, if it rains"
    )


def settled(commands: Sequence[ParsedCommand], joins: Sequence[Join]) -> list[ParsedCommand]:
    """The commands, with each negation and doubt of a neighbour that may cover them too."""
    done, is_carried = list(commands[:1]), False
    for join, command in zip(joins, commands[1:], strict=True):
        previous = done[-1]
        is_carried = _negation_reaches(join, previous, command, is_carried)
        if command.negated or _is_bare_negation(command):
            done = [_negated(each) if _takes_back(command, each) else each for each in done]
        if Join.PUNCTUATION < join < Join.CONTRAST and not _starts_afresh(command):
            command = _doubted(command, previous.doubts, _LEADING)
        done.append(_negated(command) if is_carried else command)
    if len(done) == 1:
        return done
    doubts = [doubt for command in done for doubt in _governing(command)]
    return [_doubted(command, doubts, _GOVERNING) for command in done]


def _is_aside(command: ParsedCommand) -> bool:
    """Whether it is a greeting, or a remark such as "it's hot in here" beside a request."""
    said = command.phrasing
    is_remark = any(d.reason in (Reason.STATEMENT, Reason.FRAGMENT) for d in command.doubts)
    if command.manner is Manner.QUESTION and said.opening is None:
        is_remark = said.signs[0] is Sign.SUBJECT
    elif command.manner is Manner.REPLY:
        is_remark = Sign.TIME in said.signs  # "at seven, lock up"
    return is_remark or said.grammar.is_only(command.keys, Kind.YES | Kind.FAREWELL)


def _is_qualifier(command: ParsedCommand) -> bool:
    return command.phrasing.signs[0] in (Sign.CONDITION, Sign.EXCEPTION)


def _adds_details(left: ParsedCommand, right: ParsedCommand) -> bool:
    """Whether the right only says more of the left's command: "for two and outdoors"."""
    kinds = {entity.entity for entity in left.entities}
    return (
        left.label == right.label
        and not any(entity.entity in kinds for entity in right.entities)
        and right.keys[0] not in set(left.keys) - left.grammar.articles
        and left.negated == right.negated
    )


def _negation_reaches(
    join: Join, left: ParsedCommand, right: ParsedCommand, was_carried: bool
) -> bool:
    """Whether a negation on the left, or one that was carried to it, may cover the right too."""
    if join >= Join.CONTRAST or not (was_carried or _is_negative(left)):
        return False
    grammar, keys = left.grammar, left.phrasing.keys
    if not grammar.is_detailed:
        return True
    if _starts_afresh(right) or not grammar.replacing.isdisjoint((right.keys[0], right.keys[-1])):
        return False
    if was_carried or not (left.negated and keys[0] in grammar.forbidding):
        # "Never ...", "I don't want you to ..." and "no need to ..." govern whole lists.
        return was_carried or join is not Join.ADDITION
    # A plain "don't" reaches only as far as a deed that seems to be part of the same one.
    return join is Join.SEQUENCE or (
        join is Join.PLAIN
        and (
            not grammar.light_verbs.isdisjoint(keys[1:3])
            or left.label == right.label
            or not grammar.pronouns.isdisjoint(right.keys)
        )
    )


def _is_bare_negation(command: ParsedCommand) -> bool:
    """Whether it ends in a negation of nothing in particular: "no, don't do that"."""
    said = command.phrasing
    last = [mark for mark in said.marks if mark.sign is Sign.NEGATION][-1:]
    return any(not said.grammar.scope(said.keys, mark) for mark in last)


def _takes_back(later: ParsedCommand, earlier: ParsedCommand) -> bool:
    if _is_bare_negation(later) or is_taken_back(later.phrasing):
        return True
    first, second = ({(e.entity, str(e.value)) for e in c.entities} for c in (earlier, later))
    return later.label == earlier.label and (first <= second or second <= first)


def _is_negative(command: ParsedCommand) -> bool:
    """Whether it refuses anything, even if that is how its intent is asked for."""
    said = command.phrasing
    negations = (mark for mark in said.marks if mark.sign in NEGATING)
    return not all(said.grammar.is_statement(said.keys, mark) for mark in negations)


def _starts_afresh(command: ParsedCommand) -> bool:
    """Whether it begins like "can you", "I" or "where", and so leans on no clause before it."""
    return command.phrasing.is_polite(0) or command.phrasing.signs[0] in _FRESH


def _negated(command: ParsedCommand) -> ParsedCommand:
    return command if command.is_urgent else command._replace(negated=True, doubts=())


def _governing(command: ParsedCommand) -> tuple[Doubt, ...]:
    """The condition of "if it's cold, heat it and shut it" counts however its piece was read."""
    is_doubtable = command.manner is Manner.COMMAND and not command.negated
    return command.doubts if is_doubtable else conditions_of(command.phrasing)


def _doubted(
    command: ParsedCommand, others: Sequence[Doubt], reasons: Sequence[Reason]
) -> ParsedCommand:
    shared = [doubt for doubt in others if doubt.reason in reasons]
    if not shared or command.negated or command.manner is not Manner.COMMAND:
        return command
    doubts = sorted(dict.fromkeys([*command.doubts, *shared]), key=lambda doubt: doubt.start)
    return command._replace(doubts=tuple(doubts))
