"""Finds the words that a command does not account for: "*she said* unlock it *at six*".

A list of the ways not to ask never ends, but the words that change what a sentence does are few.
Each must be part of a form of request, or be used so by the intent's own examples.
"""

from collections.abc import Callable, Iterator

from dunnock.language.grammar import NUMBER, STATING, Mark, Sign, is_gerund, word_at
from dunnock.nlu.negation import is_statement
from dunnock.nlu.phrasing import Phrasing
from dunnock.nlu.usage import Manner
from dunnock.records import Doubt, Reason

_Found = Iterator[tuple[Reason, range]]
_CLAUSES = {
    Sign.CONDITION: Reason.CONDITION,
    Sign.TIME: Reason.LATER,
    Sign.LENGTH: Reason.LATER,
    Sign.EXCEPTION: Reason.EXCEPTION,
}
_LONGEST_FRAGMENT = 4
_MOST_MARKS = 24
"""No request has more, and the work on each grows with the sentence."""


def doubts_of(said: Phrasing, is_everyday: Callable[[str], bool]) -> tuple[Doubt, ...]:
    """All doubts, in order. `is_everyday` tells whether the project's examples have a word."""
    found = list(_stop_words(said))
    if said.grammar.is_detailed:
        found += (*_marked(said), *_unknown_names(said, is_everyday))
        if all(reason is not Reason.REPORTED for reason, _ in found):
            found += _mood(said)
    found += _opposites(said)
    if not found or said.usage.manner in (Manner.QUESTION, Manner.STOP, Manner.URGENT):
        return ()
    doubts: list[Doubt] = []
    ends: dict[Reason, int] = {}
    for reason, span in sorted(found, key=lambda doubt: (doubt[1].start, -doubt[1].stop)):
        applies = said.usage.manner is Manner.COMMAND or reason is Reason.STOP_WORD
        if applies and span.start >= ends.get(reason, 0):
            start, end, ends[reason] = (
                said.tokens[span[0]].start,
                said.tokens[span[-1]].end,
                span.stop,
            )
            doubts.append(Doubt(reason, start, end, said.text[start:end]))
    return tuple(doubts)


def _marked(said: Phrasing) -> _Found:
    """Times, conditions, exceptions, quotations and cancelling: these count in a request too."""
    keys, usage, opening = said.keys, said.usage, said.opening
    for mark in said.marks[:_MOST_MARKS]:
        sign, before = mark.sign, word_at(keys, mark.start - 1)
        if sign is Sign.SAYING and keys[mark.start] in usage.words and mark.start <= (opening or 0):
            return  # the rest is the message: "remind me to call if it rains"
        if sign in _CLAUSES and not _is_part(said, mark):
            yield _CLAUSES[sign], _reach(said, mark)
        elif sign is Sign.SAYING and not usage.has(keys, mark):
            if opening is None or mark.start < opening or before in ("he", "she", "they"):
                yield Reason.REPORTED, range(said.clause(mark.start).start, mark.stop)
        elif sign is Sign.CHOICE and not usage.takes(sign) and opening in said.clause(mark.start):
            yield Reason.QUESTION, range(mark.start, said.clause(mark.start).stop)
        elif (
            sign is Sign.CANCELLING and mark.start <= (opening or 0) + 3 and _calls_off(said, mark)
        ):
            yield Reason.CANCELLING, range(mark.start, mark.stop)


def _is_part(said: Phrasing, mark: Mark) -> bool:
    """Whether a time, condition or exception belongs to the command, or to a remark beside it."""
    keys, usage = said.keys, said.usage
    if keys[mark.start] == NUMBER and NUMBER in keys[: mark.start]:
        return usage.takes(Sign.TIME, 0.4)  # the six of "set it to 25 at six" is no setting
    is_delay = not said.grammar.delaying.isdisjoint(keys[_reach(said, mark).start : mark.start])
    sign = Sign.TIME if mark.sign is Sign.LENGTH and is_delay else mark.sign
    if sign is not Sign.CONDITION and (usage.takes(sign) or said.is_background(mark.start)):
        return True
    return usage.has(keys, mark)


def _reach(said: Phrasing, mark: Mark) -> range:
    """From a mark, or the small words that lead to a time, to the end of its clause."""
    keys, grammar, start = said.keys, said.grammar, mark.start
    clause = said.clause(start)
    if mark.sign in (Sign.TIME, Sign.LENGTH):
        leading = grammar.determiners | {NUMBER, "half", "few", "couple", "of", "next", "about"}
        while start > clause.start and keys[start - 1] in leading:
            start -= 1
        start -= word_at(keys, start - 1) in grammar.delaying | {"at", "for", "by"}
    # With no comma, "tomorrow turn it on" and "if it rains close it" end where the order begins.
    is_leading = said.opening is None or start < said.opening
    verbs = grammar.verbs | said.usage.verbs if is_leading else frozenset()
    stops = (
        i
        for i in range(mark.stop, clause.stop)
        if keys[i] in verbs and keys[i - 1] not in grammar.persons
    )
    return range(start, next(stops, clause.stop))


def _calls_off(said: Phrasing, mark: Mark) -> bool:
    """ "Cancel the music" may be a way to stop it, but "cancel stopping the music" is not."""
    if said.keys[mark.start] in said.usage.words or mark.stop == len(said.keys):
        return False
    return is_gerund(said.keys[mark.stop]) or 12 * said.usage.share(said.grammar.ending) < 1


def _mood(said: Phrasing) -> _Found:
    """What a sentence is, if nothing in it asks: a question, a statement or a bare thing."""
    keys, usage, grammar = said.keys, said.usage, said.grammar
    everything = range(len(keys))
    if len(keys) <= _LONGEST_FRAGMENT and _is_fragment(said):
        yield Reason.FRAGMENT, everything
    if said.opening is not None:
        return
    stating = [
        mark
        for mark in said.marks
        if mark.sign in STATING
        or (mark.sign is Sign.NEGATION and is_statement(keys, mark, grammar))
    ]
    new = [mark for mark in stating if not usage.has(keys, mark)]
    # "Is it open" is a question, and "went to the lab" is not.
    is_inverted = keys[0] in grammar.copulas | {"should", "would"} and stating[:1] == [
        (Sign.VERB, 0, 1)
    ]
    is_inverted &= "'" not in said.text[said.tokens[0].start : said.tokens[0].end]
    if new and (is_inverted or any(mark.sign is Sign.QUESTION for mark in stating)):
        yield Reason.QUESTION, everything
    elif not said.is_polite(len(keys)) and (new or _is_remark(said)):
        yield Reason.STATEMENT, everything


def _is_remark(said: Phrasing) -> bool:
    """Whether it has several new words, and no verb to begin it: "long queue at the pharmacy"."""
    keys, grammar = said.keys, said.grammar
    plain = grammar.small_words | grammar.lead_ins | grammar.descriptions | said.usage.words
    marked = {index for mark in said.marks for index in range(mark.start, mark.stop)}
    new = [
        i
        for i, key in enumerate(keys)
        if key not in plain and key[0] not in "<0" and i not in marked
    ]
    is_verb = new[:1] == [0] and word_at(keys, 1) in grammar.determiners | grammar.particles
    return len(new) > 1 and not is_verb and keys[-1] not in grammar.opposites


def _is_fragment(said: Phrasing) -> bool:
    """Whether it only names a thing, to an intent whose examples say what to do with it."""
    usage, grammar = said.usage, said.grammar

    def is_bare(keys: list[str]) -> bool:
        named = [key for key in keys if key not in grammar.determiners and key != "please"]
        return bool(named) and all(
            k[0] == "<" or k.removesuffix("s") in usage.things for k in named
        )

    if said.keys[0] in grammar.verbs or not is_bare(said.keys):
        return False
    return 4 * usage.share(grammar.fetching) < 1 and not any(map(is_bare, usage.examples))


def _unknown_names(said: Phrasing, is_everyday: Callable[[str], bool]) -> _Found:
    """New words that say which thing or place is meant: "the shed door", "in Paris"."""
    keys, grammar, usage = said.keys, said.grammar, said.usage
    for index, key in enumerate(keys):
        if key in usage.words or key[0] in "<0" or is_everyday(key):
            continue
        is_plain = key in grammar.descriptions or key in grammar.small_words or key[-2:] == "ly"
        is_plain |= len(key) > 4 and any(word[:4] == key[:4] for word in usage.words)  # "docking"
        if is_plain or any(m.start <= index < m.stop for m in said.marks[:_MOST_MARKS]):
            continue
        before, after = word_at(keys, index - 1), word_at(keys, index + 1)
        place = word_at(keys, index - 2) if before in grammar.determiners else before
        narrows = after[:1] == "<" or after.removesuffix("s") in usage.things
        narrows &= before in grammar.determiners or (before != "" and not is_everyday(before))
        # "Pizza Palace" is no pizza, and "in Paris" stands where a room would.
        extends = before[:1] == "<" and said.text[said.tokens[index].start].isupper()
        if place in ("in", "at") and not after and said.opening in (None, *said.clause(index)):
            extends |= before == place or not any(name[0] == "<" for name in keys)
        if (narrows or extends) and not said.is_background(index):
            yield Reason.UNKNOWN_NAME, range(index, index + 1)


def _opposites(said: Phrasing) -> _Found:
    """ "Lock the door", to a project that has only taught "unlock the door"."""
    keys, opposites, usage = said.keys, said.grammar.opposites, said.usage
    if keys[0] not in ("keep", "leave") and opposites.keys().isdisjoint(keys):
        return
    for pole, index in said.grammar.poles(keys).items():
        request = said.request()
        is_alone = index in request and opposites[pole].isdisjoint(
            keys[request.start : request.stop]
        )
        if is_alone and not usage.words.isdisjoint(opposites[pole]):
            usual = sum(usage.poles[opposite] for opposite in opposites[pole])
            if 3 * usual >= len(usage.examples) and not usage.poles[pole]:
                yield Reason.OPPOSITE, range(index, index + 1)


def _stop_words(said: Phrasing) -> _Found:
    """A stop word never starts anything, unless examples have it beside the same word."""
    keys, words = said.keys, said.grammar.words
    if said.grammar.stop_openers.isdisjoint(keys) or not words.has_stop(keys):
        return
    stopping = [own for own in said.usage.examples if words.has_stop(own)]
    for index, key in enumerate(keys):
        if key in said.grammar.stop_openers:
            before, after = word_at(keys, index - 1), word_at(keys, index + 1)
            places = [(own, own.index(key)) for own in stopping if key in own]
            if not any(
                word_at(own, i - 1) == before or word_at(own, i + 1) == after for own, i in places
            ):
                yield Reason.STOP_WORD, range(index, index + 1)
