"""Tells "don't unlock the door" from "unlock the door", and both from "I don't want that".

No classifier can learn this from a project, whose examples say what to do and hardly ever what
not to do. So a negation counts against a command unless that intent's own examples use its like.
"""

from collections.abc import Iterator

from dunnock.language.grammar import NEGATING, Grammar, Mark, Sign, is_value, word_at
from dunnock.language.words import Kind
from dunnock.nlu.phrasing import Phrasing
from dunnock.nlu.usage import Manner

_INABILITIES = ("cant", "cannot", "couldnt", "wont")


def is_negated(said: Phrasing) -> bool:
    """Whether some words forbid the intent that they were read as. In doubt, they do."""
    negations, usage = [mark for mark in said.marks if mark.sign in NEGATING], said.usage
    if not (negations or is_taken_back(said)) or usage.is_negative:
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
        if keys[index] in grammar.last_words and not grammar.words.kinds(keys[index + 1 :]):
            # Not so in "say no", "yes or no" and "I want to wait".
            is_object = keys[index - 1] in ("or", "and", "to", "with", "him", "her")
            if not is_object and said.signs[index - 1] in (
                None,
                Sign.HARMLESS,
                Sign.TIME,
                Sign.LENGTH,
            ):
                found.append(Mark(Sign.RETRACTION, index, index + 1))
    return any(
        grammar.words.kinds(keys[:start]) & Kind.OTHER
        and (keys[start:] == ["no"] or not said.usage.says(keys[start:stop]))
        for _, start, stop in found
    )


def is_statement(keys: list[str], mark: Mark, grammar: Grammar) -> bool:
    """Whether a mark is a negation that refuses nothing, as in "I don't have a key"."""
    before, after = word_at(keys, mark.start - 1), keys[mark.stop : mark.stop + 2]
    if before == "you" or not grammar.wishes.isdisjoint(after):
        return False
    has_subject = before in grammar.persons or before in grammar.copulas
    return mark.sign is Sign.DENIAL or (mark.sign is Sign.NEGATION and has_subject)


def all_clears(said: Phrasing) -> Iterator[range]:
    """The words that call an alarm off: "don't call an ambulance", "he isn't hurt"."""
    keys, grammar = said.keys, said.grammar
    noes = [Mark(Sign.DENIAL, i, i + 1) for i, key in enumerate(keys) if key == "no"]
    for mark in (*said.marks, *noes):
        if mark.sign not in NEGATING or keys[mark.start] in _INABILITIES:
            continue
        clause = said.clauses[mark.start]
        for index in grammar.scope(keys, mark)[:1]:
            is_order = keys[index] in grammar.summoning and not is_statement(keys, mark, grammar)
            if index in clause and (is_order or keys[index] in grammar.harms):
                rest = range(index + 1, min(index + 3, clause.stop))
                yield range(mark.start, next((i for i in rest if said.signs[i]), rest.stop))


def _reaches(said: Phrasing, mark: Mark) -> bool:
    """Whether a negation bears on the command, as that of "I'm not happy, get a human" does not."""
    keys, grammar, opening, manner = said.keys, said.grammar, said.opening, said.usage.manner
    if manner in (Manner.REPLY, Manner.STOP) or not grammar.is_detailed:
        return True
    if is_statement(keys, mark, grammar):
        # It is a reason or a doubt, unless it is what is asked for: "make sure it isn't locked".
        is_asked = manner is Manner.COMMAND and opening in said.clauses[mark.start]
        own_clause = (Sign.SUBJECT, Sign.CONDITION, Sign.SAYING)
        return is_asked and not any(s in own_clause for s in said.signs[opening : mark.start])
    if opening is None or opening > mark.start + 2:
        # "I don't want to wait, get a human". A value there would be taken for the request's.
        preamble = keys[:opening]
        is_own_wish = opening is not None and word_at(keys, mark.start - 1) in grammar.persons
        return not is_own_wish or "you" in preamble or any(map(is_value, preamble))
    is_message = said.signs[opening] is Sign.SAYING  # "remind me not to be late"
    return not (is_message and keys[mark.start : mark.stop + 1] == ["not", "to"])
