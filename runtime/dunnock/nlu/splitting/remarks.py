"""Finds a plain command that a remark has drowned: "my feet are frozen *turn the heating up*".

A transcript may have no comma between the two, and the models have read only single commands.
"""

from collections.abc import Iterator
from itertools import islice

from dunnock.language.grammar import Sign, is_value, word_at
from dunnock.language.tokens import without_possessive
from dunnock.language.words import Kind
from dunnock.nlu.commands import CommandReader, ParsedCommand
from dunnock.nlu.stance.phrasing import Phrasing
from dunnock.nlu.stance.usage import Manner
from dunnock.records import FAINT_ALARM, Entity, Reason

_CLEAR, _SURE = 0.9, 0.75
_SHORTEST, _MOST_READINGS = 5, 4
_MILD = (Reason.STATEMENT, Reason.QUESTION, Reason.UNKNOWN_NAME)
_FINITE = (Sign.SUBJECT, Sign.VERB, Sign.DENIAL)
_HARMLESS = (Sign.SUBJECT, Sign.VERB, Sign.HARMLESS, Sign.QUESTION)


def without_remarks(whole: ParsedCommand, reader: CommandReader) -> ParsedCommand:
    """The sure command inside a sentence that was not well understood. Otherwise the whole."""
    said = whole.phrasing
    is_lost = whole.is_unsure or whole.label == "out_of_scope"
    is_clear = not (is_lost or whole.doubts) and whole.confidence >= _CLEAR
    if is_clear or whole.negated or whole.is_urgent or len(whole.tokens) < _SHORTEST:
        return whole
    if not said.grammar.is_detailed or any(doubt.reason not in _MILD for doubt in whole.doubts):
        return whole
    urgent = said.usage.project.model.urgent_intents
    if sum(i.confidence for i in whole.ranking if i.name in urgent) >= FAINT_ALARM:
        return whole
    for span in islice(_requests(said), _MOST_READINGS):
        part = reader.read(said.text, whole.tokens[span.start : span.stop])
        is_plain = not (part.is_unsure or part.negated or part.doubts)
        is_sure = part.confidence >= _SURE and (is_lost or part.label == whole.label)
        if is_plain and is_sure and part.manner is Manner.COMMAND:
            entities = [*_borrowed(whole, part), *part.entities]
            has_remark = not said.grammar.lead_ins.issuperset(said.keys[: span.start])
            if entities or not (has_remark and _needs_a_referent(part.phrasing)):
                return part._replace(entities=entities)
    return whole


def _requests(said: Phrasing) -> Iterator[range]:
    """The spans that begin like a request, and have only remarks beside them."""
    lead_ins = said.grammar.lead_ins
    length = len(said.keys) - (said.keys[-1] in said.grammar.joiners & lead_ins)  # "open it then"
    subjects = [mark.start for mark in said.marks if mark.sign is Sign.SUBJECT]
    for start in range(length - 1):
        if not _opens(said, start):
            continue
        if lead_ins.issuperset(said.keys[:start]) or _is_remark(said, range(start)):
            stop = next((index for index in subjects if index > start + 2), length)
            if stop < length and _is_remark(said, range(stop, length)):
                yield range(start, stop)
            elif start or length < len(said.keys):
                yield range(start, length)


def _opens(said: Phrasing, index: int) -> bool:
    """Whether a request may begin here, as it may not after "to", "they" or "was"."""
    grammar, key = said.grammar, said.keys[index]
    is_marked = any(m.start == index and m.sign is Sign.REQUEST for m in said.marks)
    if said.is_polite(index) or (is_marked and key in grammar.copulas):
        return True
    if not (is_marked or key in grammar.verbs or key in said.usage.project.verbs):
        return False
    previous, sign = word_at(said.keys, index - 1), said.signs[index - 1] if index else None
    binding = (grammar.binding, grammar.determiners, grammar.objects, grammar.copulas)
    return not (
        said.has_subject(index)
        or any(previous in words for words in (*binding, grammar.listing, grammar.quoting))
        or sign in (Sign.SUBJECT, Sign.DENIAL, Sign.NEGATION, Sign.QUESTION)
        or (sign is Sign.VERB and not previous.endswith("ed"))
    )


def _is_remark(said: Phrasing, span: range) -> bool:
    """Whether words state something, and nothing in them could govern a request."""
    keys, grammar = said.keys, said.grammar
    if grammar.is_only(keys[span.start : span.stop], Kind.HESITATION):
        return True
    marks = [mark for mark in said.marks if mark.start in span]
    if not all(mark.sign in _HARMLESS or grammar.is_statement(keys, mark) for mark in marks):
        return False
    first = next((i for i in span if keys[i] not in grammar.lead_ins), span.start)
    is_inverted = said.signs[first] in (Sign.VERB, Sign.DENIAL) and keys[first] in grammar.copulas
    if is_inverted or said.signs[first] is Sign.QUESTION:
        return False
    # What follows "I watched the cat" or "every day they" is told, and not asked for.
    telling = grammar.narrating | grammar.witnessing | (grammar.embedding - grammar.determiners)
    if any(keys[i] in telling and said.signs[i - 1] is not Sign.DENIAL for i in span):
        return False
    # A key has no apostrophe to show the verb of "the soup's cold".
    ends = [token.end for token in said.tokens[first : span[-1]]]
    has_is = any(without_possessive(said.text, end) < end for end in ends)
    return has_is or any(mark.sign in _FINITE for mark in marks)


def _borrowed(whole: ParsedCommand, part: ParsedCommand) -> list[Entity]:
    """The remark's names that the request leans on: "the *fan* is rattling turn *it* off"."""
    usage, own = part.phrasing.usage, {entity.entity for entity in part.entities}
    kinds = usage.words if _has_pronoun(part.phrasing) else usage.modifiers
    return [
        entity
        for entity in whole.entities
        if entity.end <= part.start and entity.entity not in own and f"<{entity.entity}>" in kinds
    ]


def _needs_a_referent(said: Phrasing) -> bool:
    """The "it" of "the oven is smoking turn it off" must not be taken for an earlier thing."""
    return _has_pronoun(said) and said.usage.share(set(filter(is_value, said.usage.words))) > 0.5


def _has_pronoun(said: Phrasing) -> bool:
    grammar = said.grammar
    return not grammar.pronouns.isdisjoint(said.keys) or any(
        key in grammar.pointing and (not after or after in grammar.small_words)
        for key, after in zip(said.keys, [*said.keys[1:], ""], strict=True)
    )
