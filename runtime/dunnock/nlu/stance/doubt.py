"""Finds the words that a command does not account for: "*she said* unlock it *at six*".

Only a few closed classes of words change what a sentence does: subjects, conditions, times and the
like. Each is a doubt, unless it is part of a form of request or the intent's examples use it so.

A `Phrasing` has the sentence's `keys` (its words, with each entity as one key such as `<room>`),
its `marks` (the places of those closed classes) and its `opening` (where a request begins, if any).
"""

from collections.abc import Iterator

from dunnock.language.grammar import NUMBER, STATING, Mark, Sign, is_gerund, is_value, word_at
from dunnock.language.numbers import is_ordinal
from dunnock.language.tokens import without_possessive
from dunnock.nlu.stance.phrasing import Phrasing
from dunnock.nlu.stance.usage import Manner
from dunnock.records import Doubt, Reason

_Found = Iterator[tuple[Reason, range]]
_QUALIFIERS = {
    Sign.CONDITION: Reason.CONDITION,
    Sign.TIME: Reason.LATER,
    Sign.LENGTH: Reason.LATER,
    Sign.EXCEPTION: Reason.EXCEPTION,
}
_LONGEST_FRAGMENT = 4
_STOPPING_SHARE = 1 / 12
"""An intent stops something if this share of its examples have a verb like "stop" or "end"."""


def doubts_of(said: Phrasing) -> tuple[Doubt, ...]:
    """All doubts about a command, in order."""
    usage = said.usage
    match usage.manner:
        case Manner.COMMAND:
            return _records(said, [*_unaccounted(said), *_stop_words(said), *_opposites(said)])
        case Manner.FREE | Manner.REPLY:
            return _records(said, list(_stop_words(said)))
        case Manner.QUESTION if usage.names_places:  # the answer would be about another place
            return _records(said, list(_unknown_places(said)))
    return ()


def conditions_of(said: Phrasing) -> tuple[Doubt, ...]:
    """The conditions, times and quotations in a question or a reply.

    They hold back the commands beside it: "if it is cold, turn on the heater".
    """
    asks = said.usage.manner in (Manner.QUESTION, Manner.FREE)  # a time is what it asks about
    found = [each for each in _marked(said) if not asks or each[0] is not Reason.LATER]
    return _records(said, found)


def before_qualifier(said: Phrasing) -> range:
    """The words before the first time, condition or exception. Empty if there is none."""
    return range(next((_reach(said, m).start for m in said.marks if m.sign in _QUALIFIERS), 0))


def _records(said: Phrasing, found: list[tuple[Reason, range]]) -> tuple[Doubt, ...]:
    """Token ranges as doubts. Where two with the same reason overlap, only the first is kept."""
    if not found:
        return ()
    doubts, ends = [], dict.fromkeys(Reason, 0)
    for reason, span in sorted(found, key=lambda doubt: (doubt[1].start, -doubt[1].stop)):
        if span.start >= ends[reason]:
            start, end = said.tokens[span[0]].start, said.tokens[span[-1]].end
            doubts.append(Doubt(reason, start, end, said.text[start:end]))
            ends[reason] = span.stop
    return tuple(doubts)


def _unaccounted(said: Phrasing) -> list[tuple[Reason, range]]:
    """Marked phrases and names that the examples lack, and a mood that is no request."""
    keys, grammar, usage = said.keys, said.grammar, said.usage
    if not grammar.is_detailed:
        return []
    found = list(_marked(said)) if said.marks else []
    if not usage.words.issuperset(keys):
        names = [*_unknown_things(said), *_unknown_object(said), *_unknown_places(said)]
        found += names if names and not usage.names_freely else ()
    is_plain_order = keys[0] in grammar.verbs and all(m.sign not in STATING for m in said.marks)
    if not is_plain_order and all(reason is not Reason.REPORTED for reason, _ in found):
        found += _mood(said)
    return found


def _marked(said: Phrasing) -> _Found:
    """Times, conditions, exceptions, quotations and cancelling: these count in a request too."""
    keys, usage, opening = said.keys, said.usage, said.opening
    for mark in said.marks:
        sign, start, stop = mark
        if sign in _QUALIFIERS:
            is_own = _is_accounted_for(said, mark)
            if not (is_own or (sign is not Sign.CONDITION and start in said.background)):
                yield _QUALIFIERS[sign], _reach(said, mark)
        elif sign is Sign.SAYING and keys[start] in usage.words and start <= (opening or 0):
            return  # the rest is the message: "remind me to call if it rains"
        elif sign is Sign.SAYING and not usage.has(keys, mark):
            if opening is None or start < opening or keys[start - 1] in said.grammar.others:
                yield Reason.REPORTED, range(said.clauses[start].start, stop)
        elif sign is Sign.CHOICE and opening in said.clauses[start] and not usage.takes(sign):
            yield Reason.QUESTION, range(start, said.clauses[start].stop)
        elif sign is Sign.CANCELLING and start <= (opening or 0) + 3 and _calls_off(said, mark):
            yield Reason.CANCELLING, range(start, stop)


def _is_accounted_for(said: Phrasing, mark: Mark) -> bool:
    """Whether a time, condition or exception is part of the command itself."""
    keys, usage, sign = said.keys, said.usage, mark.sign
    if keys[mark.start] == NUMBER and word_at(keys, mark.stop) not in said.grammar.clock:
        is_setting = keys.index(NUMBER) == mark.start  # not so the six of "set it to 25 at six"
        return usage.takes(Sign.TIME, 0.25) or (is_setting and usage.share({NUMBER}) > 0.25)
    if sign is Sign.LENGTH and usage.takes(sign, 0.5):
        return True
    # "For an hour" in only some examples does not teach "in an hour".
    if sign is Sign.LENGTH and keys[_reach(said, mark).start] in said.grammar.delaying:
        return usage.takes(Sign.TIME)
    return (sign is not Sign.CONDITION and usage.takes(sign)) or usage.has(keys, mark)


def _reach(said: Phrasing, mark: Mark) -> range:
    """From a mark, or the small words that lead to a time, to the end of its clause."""
    keys, grammar, start, clause = said.keys, said.grammar, mark.start, said.clauses[mark.start]
    if mark.sign in (Sign.TIME, Sign.LENGTH):
        counting = grammar.counting | grammar.determiners | {NUMBER}
        while start > clause.start and keys[start - 1] in counting:
            start -= 1
        start -= start > clause.start and keys[start - 1] in grammar.delaying | grammar.timing
    return range(start, max(clause.stop, mark.stop))


def _calls_off(said: Phrasing, mark: Mark) -> bool:
    """To cancel the music may be a way to stop it, but to "cancel stopping" it is not."""
    if said.keys[mark.start] in said.usage.words or mark.stop == len(said.keys):
        return False
    is_stopping = said.usage.share(said.grammar.ending) >= _STOPPING_SHARE
    return is_gerund(said.keys[mark.stop]) or not is_stopping


def _mood(said: Phrasing) -> _Found:
    """What a sentence is, if nothing in it asks: a bare thing, a question or a statement."""
    keys, grammar, everything = said.keys, said.grammar, range(len(said.keys))
    if len(keys) <= _LONGEST_FRAGMENT and said.usage.needs_a_verb_for(keys):
        yield Reason.FRAGMENT, everything
    if said.opening is not None:
        if _is_for_another(said, said.opening):
            yield Reason.STATEMENT, everything
        return
    stating = (m for m in said.marks if m.sign in STATING or grammar.is_statement(keys, m))
    is_new = not all(said.usage.has(keys, mark) for mark in stating)
    # "Is it open" is a question; "went to the lab" and "we're out of it" are not.
    first = said.text[said.tokens[0].start : said.tokens[0].end]
    is_inverted = first.isalpha() and keys[0] in grammar.copulas and said.signs[0] is Sign.VERB
    is_question = is_inverted or Sign.QUESTION in said.signs or Sign.SUPPOSING in said.signs
    if is_question and said.usage.is_asked_by_question:
        return
    is_plea = said.is_polite(len(keys))
    if (is_new and is_question) or (said.has_question_mark() and not (is_plea or said.marks)):
        yield Reason.QUESTION, everything
    elif not is_plea and (is_new or _is_remark(said)):
        yield Reason.STATEMENT, everything


def _is_for_another(said: Phrasing, opening: int) -> bool:
    """Whether someone else is to do it: "I want my dad to take me"."""
    keys, grammar = said.keys, said.grammar
    wish = next((m for m in said.marks if m.start == opening and m.sign is Sign.REQUEST), None)
    if wish is None:
        return False
    doer = wish.stop + (word_at(keys, wish.stop) in grammar.determiners - grammar.objects)
    to, verb = word_at(keys, doer + 1), word_at(keys, doer + 2)
    has_deed = to in grammar.towards and verb in grammar.verbs
    return has_deed and (keys[doer] in grammar.objects - grammar.listener or _is_new(said, doer))


def _is_remark(said: Phrasing) -> bool:
    """Whether it has several new words, and no verb to begin it: "long queue at the pharmacy"."""
    keys, grammar, known = said.keys, said.grammar, said.usage.project.vocabulary
    if any(key in grammar.own_pasts and _is_new(said, i) for i, key in enumerate(keys[1:4])):
        return True  # "shut" and "set" may be past tenses: "the children shut the gate"
    new = [index for index, key in enumerate(keys) if _is_new(said, index) and key not in known]
    has_object = word_at(keys, 1) in grammar.towards | grammar.determiners | grammar.particles
    return len(new) > 1 and not (new[0] == 0 and has_object) and keys[-1] not in grammar.opposites


def _is_new(said: Phrasing, index: int) -> bool:
    """Whether a word is no value, and neither the grammar nor the intent's examples have it."""
    key = said.keys[index]
    is_grammar = said.signs[index] or key in said.grammar.plain or key.endswith("ly")
    return not (is_value(key) or is_grammar or said.usage.knows(key))


def _unknown_things(said: Phrasing) -> _Found:
    """A new word that says which one: "the *shed* door", "*Sam's* lamp", "Pizza *Palace*"."""
    keys = said.keys
    for index, token in enumerate(said.tokens[1:], 1):
        is_rank = keys[index] == NUMBER and is_ordinal(token)  # "the *second* lamp"
        is_new = NUMBER not in said.usage.words if is_rank else _is_new(said, index)
        if is_new and index not in said.background:
            before, after = keys[index - 1], word_at(keys, index + 1)
            is_before_a_thing = after[:1] == "<" or after.removesuffix("s") in said.usage.things
            is_owner = without_possessive(said.text, token.end) < token.end
            narrows = is_before_a_thing and (is_owner or before in said.grammar.definite)
            extends = before[0] == "<" and said.text[token.start].isupper()
            if narrows or extends:
                yield Reason.UNKNOWN_NAME, range(index, index + 1)


def _unknown_object(said: Phrasing) -> _Found:
    """A new word where the examples say what to act on: "open the *window*", "office *hob* on"."""
    keys, grammar, usage = said.keys, said.grammar, said.usage
    starts = (i for i in said.request if keys[i] in grammar.definite or is_value(keys[i]))
    named = (key for key in keys if key not in usage.modifiers)
    has_object = any(key[0] == "<" or key.removesuffix("s") in usage.things for key in named)
    if has_object or (start := next(starts, None)) is None:
        return
    before = word_at(keys, start - 1)
    if before in grammar.prepositions and before not in grammar.opposites:
        return
    for index in range(start, said.request.stop):
        if keys[index] not in grammar.definite and keys[index] not in usage.modifiers:
            is_head = word_at(keys, index + 1) != "of" and not is_gerund(keys[index])
            is_lost = is_head and _is_new(said, index) and not said.is_passed_on(index)
            if is_lost and usage.names_things:
                yield Reason.UNKNOWN_NAME, range(index, index + 1)
            return


def _unknown_places(said: Phrasing) -> _Found:
    """A new last word as in "in *Paris*"; or as in "in the *attic*", where no value is named."""
    keys, grammar, last = said.keys, said.grammar, len(said.keys) - 1
    has_article = word_at(keys, last - 1) in grammar.determiners and not any(map(is_value, keys))
    is_place = word_at(keys, last - 1 - has_article) in grammar.locating
    if is_place and _is_new(said, last) and last not in said.background:
        yield Reason.UNKNOWN_NAME, range(last, last + 1)


def _opposites(said: Phrasing) -> _Found:
    """The opposite of what the examples ask for: "*lock* it", if they all say "unlock"."""
    opposites, usage = said.grammar.opposites, said.usage
    for pole, index in said.grammar.poles(said.keys).items():
        if usage.poles[pole] or usage.words.isdisjoint(opposites[pole]):
            continue
        is_usual = 3 * sum(usage.poles[word] for word in opposites[pole]) >= len(usage.examples)
        asked = said.keys[said.request.start : said.request.stop]
        if is_usual and index in said.request and opposites[pole].isdisjoint(asked):
            yield Reason.OPPOSITE, range(index, index + 1)


def _stop_words(said: Phrasing) -> _Found:
    """A stop word never starts anything, unless examples have it beside the same word."""
    keys, grammar = said.keys, said.grammar
    if grammar.stop_openers.isdisjoint(keys) or not grammar.words.has_stop(keys):
        return
    for index, key in enumerate(keys):
        pairs = (word_at(keys, index - 1), key), (key, word_at(keys, index + 1))
        if key in grammar.stop_openers and said.usage.stop_pairs.isdisjoint(pairs):
            yield Reason.STOP_WORD, range(index, index + 1)
