"""Tells "don't unlock the door" from "unlock the door", and both from "I don't want that".

No classifier can learn this from a project, whose examples say what to do and hardly ever what
not to do. So a negation counts against a command unless that intent's own examples use its like.
"""

from dunnock.language.grammar import NEGATING, Mark, Sign, is_value, word_at
from dunnock.language.tokens import touching
from dunnock.language.words import Kind
from dunnock.nlu.stance.phrasing import Phrasing
from dunnock.nlu.stance.usage import Manner
from dunnock.records import Entity


def is_negated(said: Phrasing) -> bool:
    """Whether some words forbid the intent that they were read as. In doubt, they do."""
    if not said.marks and said.grammar.last_words.isdisjoint(said.keys):
        return False
    negations, usage = [mark for mark in said.marks if mark.sign in NEGATING], said.usage
    if not (negations or is_taken_back(said)):
        return False
    if usage.manner is Manner.REPLY and usage.is_negative:
        return False
    if usage.manner is Manner.STOP and (not negations or said.grammar.words.has_stop(said.keys)):
        return False
    return is_taken_back(said) or any(
        _reaches(said, mark) and not usage.negates_alike(said.keys, mark) for mark in negations
    )


def is_taken_back(said: Phrasing) -> bool:
    """Whether a command goes on like "..., never mind" or ends like "..., no"."""
    keys, grammar = said.keys, said.grammar
    found = [mark for mark in said.marks if mark.sign is Sign.RETRACTION]
    for index in range(max(len(keys) - 3, 1), len(keys)):
        if keys[index] in grammar.last_words and grammar.is_only(keys[index + 1 :]):
            # Not so in "I want to wait", "yes or no" and "she said no".
            is_said = said.signs[index - 1] in (Sign.SAYING, Sign.VERB, Sign.REQUEST, Sign.CHOICE)
            if not is_said and keys[index - 1] not in grammar.binding:
                found.append(Mark(Sign.RETRACTION, index, index + 1))
    return any(
        grammar.words.kinds(keys[:start]) & Kind.OTHER
        and (keys[stop - 1] in grammar.noes or not said.usage.says(keys[start:stop]))
        for _, start, stop in found
    )


def is_ruled_out(said: Phrasing, entity: Entity) -> bool:
    """Whether a no names what it rejects, as "not room 14" does, and its examples never do."""
    start = touching(said.tokens, entity.start, entity.end).start
    negations = (mark for mark in said.marks if mark.sign is Sign.NEGATION)
    is_rejected = any(said.clauses[start].start <= mark.start < start for mark in negations)
    return is_rejected and said.usage.is_negative and f"<{entity.entity}>" not in said.usage.words


def _reaches(said: Phrasing, mark: Mark) -> bool:
    """Whether a negation bears on the command, as that of "I'm not happy, get a human" does not."""
    keys, grammar, opening, manner = said.keys, said.grammar, said.opening, said.usage.manner
    if manner in (Manner.REPLY, Manner.STOP) or not grammar.is_detailed:
        return True
    if grammar.is_statement(keys, mark):
        # It is a reason or a doubt, unless it is what is asked for: "make sure it isn't locked".
        is_asked = manner is Manner.COMMAND and opening in said.clauses[mark.start]
        own_clause = (Sign.SUBJECT, Sign.CONDITION, Sign.SAYING)
        return is_asked and not any(sign in own_clause for sign in said.signs[opening : mark.start])
    if opening is None:
        return True
    if opening > mark.start + 2:
        # "I don't want to wait, get a human". A value there would be taken for the request's.
        is_own_wish = word_at(keys, mark.start - 1) in grammar.persons
        return not is_own_wish or any(is_value(k) or k in grammar.listener for k in keys[:opening])
    # "Remind me not to be late"
    return not (said.signs[opening] is Sign.SAYING and word_at(keys, mark.stop) in grammar.towards)
