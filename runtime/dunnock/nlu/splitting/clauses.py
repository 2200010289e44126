"""How one clause bears on the next: corrections, conditions, quotations and negation."""

from collections.abc import Sequence

from dunnock.language.grammar import NEGATING, Grammar, Sign
from dunnock.language.words import Kind
from dunnock.nlu.commands import Command
from dunnock.nlu.splitting.connectors import Connectors, Link
from dunnock.nlu.stance.doubt import conditions_of
from dunnock.nlu.stance.negation import is_taken_back
from dunnock.nlu.stance.usage import Manner
from dunnock.records import Doubt, Reason

_GOVERNING = (Reason.CONDITION, Reason.LATER, Reason.REPORTED)
_LEADING = (Reason.STATEMENT, Reason.QUESTION, Reason.CANCELLING)
_FRESH = (Sign.REQUEST, Sign.QUERY, Sign.SUBJECT, Sign.QUESTION, Sign.VERB)


class Clauses:
    """The rules that no classifier can learn from single commands. In doubt, less is done."""

    def __init__(self, grammar: Grammar, connectors: Connectors) -> None:
        self._grammar, self._articles = grammar, connectors.articles

    def belong_together(self, link: Link, left: Command, right: Command) -> bool:
        """Whether carrying out two pieces one by one could do what the speaker did not mean."""
        before, after, grammar = left.keys, right.keys, self._grammar
        is_loose = link in (Link.PUNCTUATION, Link.CONTRAST)
        if link is Link.PUNCTUATION and _is_negative(left) and not left.negated:
            return True  # "I don't want you to, unlock the door"
        if link is Link.CONTRAST and after[0] in self._articles:
            return True  # "all the lights but the hall"
        if link <= Link.PLAIN and self._adds_details(left, right):
            return True
        if not grammar.is_detailed:
            is_brief = link is Link.PUNCTUATION and min(len(before), len(after)) < 3
            return is_brief or (is_loose and _is_negative(right))
        if link is Link.PUNCTUATION and any(map(self._is_aside, (left, right))):
            return True
        is_topic = left.entities and left.phrasing.usage.manner is Manner.REPLY
        if link is Link.PUNCTUATION and is_topic and not grammar.pronouns.isdisjoint(after):
            return True  # "the fan, turn it on"
        if self._is_retraction(right) or (is_loose and _is_negative(right) and not right.negated):
            return True  # "unlock the door, forget it"; "unlock the door, don't do that"
        if after[0] in grammar.rejections or (is_loose and after[0] in grammar.corrections):
            return True  # "the lights but not in the hall"; "lock it, no, the other one"
        if link is Link.PLAIN and (
            before[-1] in grammar.light_verbs or ("between" in before and "and" not in before)
        ):
            return True
        # A condition or an exception means nothing without its command.
        if left.phrasing.signs[0] is Sign.CONDITION and left.phrasing.opening is None:
            return True
        if right.phrasing.signs[0] in (Sign.CONDITION, Sign.EXCEPTION):
            return right.phrasing.opening is None
        return (
            link <= Link.PLAIN and Sign.SAYING in left.phrasing.signs and not _starts_afresh(right)
        )

    def settled(self, commands: Sequence[Command], links: Sequence[Link]) -> list[Command]:
        """The commands, with each negation and doubt of a neighbour that may cover them too."""
        settled = list(commands[:1])
        is_carried = False
        for link, command in zip(links, commands[1:], strict=True):
            previous = settled[-1]
            is_carried = self._reaches(link, previous, command, is_carried)
            if command.negated or self._is_bare_negation(command):
                settled = [
                    _negated(earlier) if self._takes_back(command, earlier) else earlier
                    for earlier in settled
                ]
            if Link.PUNCTUATION < link < Link.CONTRAST and not _starts_afresh(command):
                command = _doubted(command, previous.doubts, _LEADING)  # "should I ... and lock it"
            settled.append(_negated(command) if is_carried else command)
        if len(settled) == 1:
            return settled
        doubts = [doubt for command in settled for doubt in _governing(command)]
        return [_doubted(command, doubts, _GOVERNING) for command in settled]

    def _is_aside(self, command: Command) -> bool:
        """Whether it is a greeting, or a remark such as "it's hot in here" beside a request."""
        said = command.phrasing
        is_remark = any(d.reason in (Reason.STATEMENT, Reason.FRAGMENT) for d in command.doubts)
        if said.usage.manner is Manner.QUESTION and said.opening is None:
            is_remark = said.signs[0] is Sign.SUBJECT
        elif said.usage.manner is Manner.REPLY:
            is_remark = Sign.TIME in said.signs  # "at seven, lock up"
        return is_remark or self._grammar.is_only(command.keys, Kind.YES | Kind.FAREWELL)

    def _is_retraction(self, command: Command) -> bool:
        kinds = self._grammar.words.kinds(command.keys)
        return bool(kinds) and not kinds & ~(Kind.NO | Kind.NEVER_MIND)

    def _adds_details(self, left: Command, right: Command) -> bool:
        """Whether the right only says more of the left's command: "for two and outdoors"."""
        kinds = {entity.entity for entity in left.entities}
        return (
            left.label == right.label
            and not any(entity.entity in kinds for entity in right.entities)
            and right.keys[0] not in set(left.keys) - self._articles
            and left.negated == right.negated
        )

    def _reaches(self, link: Link, left: Command, right: Command, was_carried: bool) -> bool:
        """Whether a negation on the left may cover the right as well."""
        if link >= Link.CONTRAST or not (was_carried or _is_negative(left)):
            return False
        grammar, said = self._grammar, left.phrasing
        if not grammar.is_detailed:
            return True
        if _starts_afresh(right) or "instead" in (right.keys[0], right.keys[-1]):
            return False
        if was_carried:
            return True
        if not (left.negated and said.keys[0] in grammar.forbidding):
            # "Never ...", "I don't want you to ..." and "no need to ..." govern whole lists.
            return link is not Link.ADDITION
        if link is Link.PUNCTUATION or link is Link.ADDITION:
            return False
        return (
            link is Link.SEQUENCE
            or not grammar.light_verbs.isdisjoint(said.keys[1:3])
            or left.label == right.label
            or not grammar.pronouns.isdisjoint(right.keys)
        )

    def _is_bare_negation(self, command: Command) -> bool:
        """Whether it ends in a negation of nothing in particular: "no, don't do that"."""
        said = command.phrasing
        last = [mark for mark in said.marks if mark.sign is Sign.NEGATION][-1:]
        return any(not said.grammar.scope(said.keys, mark) for mark in last)

    def _takes_back(self, later: Command, earlier: Command) -> bool:
        if self._is_bare_negation(later) or is_taken_back(later.phrasing):
            return True
        first, second = ({(e.entity, str(e.value)) for e in c.entities} for c in (earlier, later))
        return later.label == earlier.label and (first <= second or second <= first)


def _is_negative(command: Command) -> bool:
    """Whether it refuses anything, even if that is how its intent is asked for."""
    said = command.phrasing
    return any(
        mark.sign in NEGATING and not said.grammar.is_statement(said.keys, mark)
        for mark in said.marks
    )


def _starts_afresh(command: Command) -> bool:
    """Whether it begins like "can you", "I" or "where", and so leans on no clause before it."""
    said = command.phrasing
    return said.is_polite(0) or said.signs[0] in _FRESH


def _negated(command: Command) -> Command:
    return command if command.is_urgent else command._replace(negated=True, doubts=())


def _governing(command: Command) -> tuple[Doubt, ...]:
    """The condition of "if it's cold, heat it and shut it" counts however its piece was read."""
    is_doubtable = command.phrasing.usage.manner is Manner.COMMAND and not command.negated
    return command.doubts if is_doubtable else conditions_of(command.phrasing)


def _doubted(command: Command, others: Sequence[Doubt], reasons: Sequence[Reason]) -> Command:
    shared = [doubt for doubt in others if doubt.reason in reasons]
    if not shared or command.negated or command.phrasing.usage.manner is not Manner.COMMAND:
        return command
    doubts = sorted(dict.fromkeys([*command.doubts, *shared]), key=lambda doubt: doubt.start)
    return command._replace(doubts=tuple(doubts))
