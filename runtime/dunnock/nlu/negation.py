"""Tells "don't unlock the door" from "unlock the door", and both from "I don't want that".

No classifier can learn this from a project, whose examples say what to do and hardly ever what
not to do. So a negation counts against a command unless that intent's own examples use its like.
"""

from collections.abc import Iterator
from itertools import islice

from dunnock.language.grammar import Grammar, Mark, Sign, word_at
from dunnock.language.words import Kind
from dunnock.nlu.phrasing import Phrasing
from dunnock.nlu.usage import Manner, Usage

NEGATING = (Sign.NEGATION, Sign.DENIAL, Sign.REFUSAL)
_SCOPE = 4


def is_negated(said: Phrasing) -> bool:
    """Whether some words forbid the intent that they were read as. In doubt, they do."""
    negations = [mark for mark in said.marks if mark.sign in NEGATING]
    if not (negations or is_taken_back(said)):
        return False
    usage = said.usage
    if usage.manner is Manner.URGENT or _is_negative(usage, said.grammar):
        return False
    if usage.manner is Manner.STOP and (not negations or said.grammar.words.has_stop(said.keys)):
        return False
    return is_taken_back(said) or any(
        _reaches(said, mark) and not _is_own(said, mark) for mark in negations
    )


def is_taken_back(said: Phrasing) -> bool:
    """Whether a command goes on like "..., never mind" or ends like "..., no"."""
    keys, grammar = said.keys, said.grammar
    found = [mark for mark in said.marks if mark.sign is Sign.RETRACTION]
    for index in range(len(keys) - 1, max(len(keys) - 4, 0), -1):
        before = keys[index - 1]  # not so in "say no", "yes or no" and "I want to wait"
        is_object = before in ("or", "and", "to", "with", "him", "her")
        if keys[index] in grammar.last_words and not is_object:
            is_last = not grammar.words.kinds(keys[index + 1 :])
            if is_last and said.signs([index - 1]) <= {Sign.HARMLESS, Sign.TIME, Sign.LENGTH}:
                found.append(Mark(Sign.RETRACTION, index, index + 1))
    return any(
        grammar.words.kinds(keys[: mark.start]) & Kind.OTHER
        and not said.usage.says(keys[mark.start : mark.stop])
        for mark in found
    ) or any(keys[mark.start] == "no" and mark.stop == len(keys) for mark in found)


def is_statement(keys: list[str], mark: Mark, grammar: Grammar) -> bool:
    """Whether a negation says what is not so, as "I don't have a key" does, and refuses nothing."""
    before, after = word_at(keys, mark.start - 1), keys[mark.stop : mark.stop + 3]
    if mark.sign is Sign.REFUSAL or before == "you" or not grammar.wishes.isdisjoint(after[:2]):
        return False
    return mark.sign is Sign.DENIAL or before in grammar.persons or before in grammar.copulas


def all_clears(said: Phrasing) -> Iterator[range]:
    """The words that call an alarm off: "don't call an ambulance", "he isn't hurt"."""
    keys, grammar = said.keys, said.grammar
    noes = [Mark(Sign.DENIAL, i, i + 1) for i, key in enumerate(keys) if key == "no"]
    for mark in (*said.marks, *noes):
        if mark.sign not in NEGATING or keys[mark.start] in ("cant", "cannot", "couldnt", "wont"):
            continue
        clause = said.clause(mark.start)
        for index in islice(_scope(keys[: clause.stop], mark, grammar), 1):
            is_order = keys[index] in grammar.summoning and not is_statement(keys, mark, grammar)
            if is_order or keys[index] in grammar.harms:
                stop = next((m.start for m in said.marks if m.start > index), clause.stop)
                yield range(mark.start, min(stop, clause.stop, index + 3))


def _reaches(said: Phrasing, mark: Mark) -> bool:
    keys, grammar, opening = said.keys, said.grammar, said.opening
    if said.usage.manner in (Manner.REPLY, Manner.STOP) or not grammar.is_detailed:
        return True
    before = word_at(keys, mark.start - 1)
    if not is_statement(keys, mark, grammar):
        if keys[mark.start : mark.stop + 1] == ["not", "to"]:  # "remind me not to be late"
            told = (m for m in said.marks if m.sign is Sign.SAYING and m.start < mark.start)
            return not any(keys[m.start] in said.usage.words for m in told)
        # "I don't want to wait, get me a human". A value there would be taken for the request's.
        has_value = any(key[0] in "<0" for key in keys[:opening])
        is_preamble = opening is not None and mark.stop + 1 < opening and before in grammar.persons
        return not is_preamble or has_value or "you" in keys[mark.start : opening]
    # A statement is a reason for the request, or a doubt; but not in "make sure it isn't locked".
    return (
        said.usage.manner is Manner.COMMAND
        and opening is not None
        and opening in said.clause(mark.start)
        and not said.signs(range(opening, mark.start)) & {Sign.SUBJECT, Sign.CONDITION, Sign.SAYING}
    )


def _is_negative(usage: Usage, grammar: Grammar) -> bool:
    """Whether most examples are negative, as those of `deny` are."""
    count = sum(
        any(mark.sign in NEGATING for mark in marks) or grammar.words.kinds(keys[:1]) == Kind.NO
        for keys, marks in zip(usage.examples, usage.marks, strict=True)
    )
    return 2 * count >= len(usage.examples) > 0


def _is_own(said: Phrasing, mark: Mark) -> bool:
    """Whether examples negate some of the same words, and only ever ask for none of the others."""
    if said.usage.manner is Manner.FREE and said.usage.has(said.keys, mark):
        return True
    grammar = said.grammar
    negated: set[str] = set()
    plain: set[str] = set()
    for keys, marks in zip(said.usage.examples, said.usage.marks, strict=True):
        negations = [own for own in marks if own.sign in NEGATING]
        negated.update(*(_negated_words(keys, own, grammar) for own in negations))
        plain.update(() if negations else keys)
    scope = _negated_words(said.keys, mark, grammar)
    return bool(scope & negated) and not scope & (plain - negated)


def _negated_words(keys: list[str], mark: Mark, grammar: Grammar) -> set[str]:
    if not grammar.is_detailed:  # word order differs too much to tell a scope
        return set(keys) - grammar.words.negations or {""}
    return {keys[index] for index in islice(_scope(keys, mark, grammar), _SCOPE)} or {""}


def _scope(keys: list[str], mark: Mark, grammar: Grammar) -> Iterator[int]:
    empty = grammar.small_words | grammar.wishes | grammar.copulas | {"please", "be", "do"}
    return (
        i for i in range(mark.stop, len(keys)) if keys[i] not in empty or keys[i] in ("on", "off")
    )
