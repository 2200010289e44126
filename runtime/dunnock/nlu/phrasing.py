"""The words of one command as a grammar sees them: its marks, its clauses, and where it asks."""

import re
from collections.abc import Collection, Sequence

from dunnock.language.grammar import STATING, Grammar, Mark, Sign, masked, word_at
from dunnock.language.tokens import Token, touching, without_possessive
from dunnock.nlu.usage import Usage
from dunnock.records import Entity

POLITE = "\x1f"
"""A space that stands where "please" or "can you" was taken out of a text."""
_PRELUDES = (Sign.VERB, Sign.DENIAL, Sign.CONDITION, Sign.TIME, Sign.LENGTH)
_OBJECTS = frozenset(("you", "him", "them"))
_GAP = re.compile(r"\W+")
_BREAK = re.compile(rf"[,;.!?:—{POLITE}](?!\w)|{POLITE}| - ")


class Phrasing:
    """In `keys`, a number is NUMBER and each word of one of the `names` is `<entity>`."""

    def __init__(
        self,
        text: str,
        tokens: list[Token],
        names: Sequence[Entity],
        usage: Usage,
        grammar: Grammar,
    ) -> None:
        self.text, self.tokens, self.usage, self.grammar = text, tokens, usage, grammar
        self.keys = keys = masked(tokens)
        for name in names:
            span = touching(tokens, name.start, name.end)
            # The last word of "lock up at bedtime" is no scene, to an intent that takes none.
            mask, said = f"<{name.entity}>", keys[span.start : span.stop]
            if mask in usage.words or len(span) > 1 or not grammar.marks(said):
                keys[span.start : span.stop] = [mask] * len(span)
        self.marks = grammar.marks(keys)
        for place, (sign, start, stop) in enumerate(self.marks):
            if (
                sign is Sign.NEGATION and start and keys[start] == "not"
            ):  # "the shower's not working"
                end = tokens[start - 1].end
                if without_possessive(text, end) < end and keys[start - 1] != "lets":
                    self.marks[place] = Mark(Sign.DENIAL, start, stop)
        self.opening = self._opening()
        """Where the request begins: at "open" in "it's hot, open the vents". None if nowhere."""

    def gap(self, index: int) -> str:
        """The characters before a token, or after the last."""
        tokens, text = self.tokens, self.text
        if not index:
            return text[max(tokens[0].start - 1, 0) : tokens[0].start]
        gap = _GAP.match(text, tokens[index - 1].end)
        return gap[0] if gap else ""

    def is_polite(self, index: int) -> bool:
        """Whether "please" or its like stood before a token, or after the last."""
        return POLITE in self.gap(index)

    def is_break(self, index: int) -> bool:
        """Whether a clause begins at a token."""
        return (
            index == self.opening
            or self.keys[index] in self.grammar.reasons
            or bool(_BREAK.search(self.gap(index)))
        )

    def clause(self, index: int) -> range:
        """The tokens of the clause that a token lies in."""
        start = next((i for i in range(index, 0, -1) if self.is_break(i)), 0)
        stops = (i for i in range(index + 1, len(self.keys)) if self.is_break(i))
        return range(start, next(stops, len(self.keys)))

    def signs(self, span: Collection[int]) -> set[Sign]:
        """The signs that begin at some tokens."""
        return {mark.sign for mark in self.marks if mark.start in span}

    def is_background(self, index: int) -> bool:
        """Whether a token lies in a remark beside the request: "I've waited an hour, bring it"."""
        if self.opening is None or self.opening in (clause := self.clause(index)):
            return False
        signs = self.signs(range(clause.start, index + 1))
        return Sign.CONDITION not in signs and not signs.isdisjoint(STATING)

    def request(self) -> range:
        """The tokens of the request without the remarks beside it, or else all."""
        if self.opening is None:
            return range(len(self.keys))
        clause = self.clause(self.opening)
        subjects = (m.start for m in self.marks if m.sign is Sign.SUBJECT and m.start in clause[2:])
        request = range(self.opening, next(subjects, clause.stop))
        rest = [index for index in range(len(self.keys)) if index not in request]
        return request if self.signs(set(rest)).intersection(STATING) else range(len(self.keys))

    def _opening(self) -> int | None:
        keys, grammar = self.keys, self.grammar
        if not self.marks and (keys[0] in grammar.verbs or self.is_polite(0)):
            return 0
        marked = {index: mark for mark in self.marks for index in range(mark.start, mark.stop)}
        is_fresh, is_stated, is_asking = True, False, False
        for index, key in enumerate(keys):
            mark, before = marked.get(index), marked.get(index - 1)
            gap = self.gap(index)
            # Nothing begins after "to" or "she", whatever comma a recognizer has put there.
            previous = word_at(keys, index - 1)
            is_bound = previous == "to" or previous in grammar.persons
            is_fresh = not is_bound and (is_fresh or bool(_BREAK.search(gap)) or previous == "so")
            if mark and mark.sign is Sign.REQUEST and mark.start == index:
                is_asked_about = before and before.sign in (*STATING[1:], Sign.NEGATION)
                is_asked_about = is_asked_about and key not in grammar.copulas  # "can you" is none
                if is_fresh or not (is_asked_about or is_asking or previous in grammar.embedding):
                    return index
            elif is_fresh and POLITE in gap:
                return index
            elif (not mark or mark.sign is Sign.CANCELLING) and self._is_order(index, marked):
                # With no comma, an order can only follow a whole statement: "it's hot open it".
                is_free = not before or before.sign in (Sign.TIME, Sign.LENGTH)
                follows = is_stated and is_free and previous not in grammar.determiners | _OBJECTS
                if is_fresh or (follows and not is_bound and self._has_object(index)):
                    return index
            if mark and mark.start == index:
                is_asking |= mark.sign is Sign.QUESTION or (mark.sign is Sign.VERB and is_fresh)
                is_stated |= mark.sign in _PRELUDES or key in grammar.copulas
                is_stated &= not is_asking
            is_fresh &= key in grammar.lead_ins or bool(mark and mark.sign is Sign.HARMLESS)
        return None

    def _is_order(self, index: int, marked: dict[int, Mark]) -> bool:
        """Whether a word is a verb here, as it is not in "water pressure is low"."""
        key, grammar = self.keys[index], self.grammar
        if key not in grammar.verbs and key not in self.usage.verbs:
            return False
        for place in range(index + 1, min(index + 4, len(self.keys))):
            if self.keys[place] in grammar.small_words or _BREAK.search(self.gap(place)):
                break
            if mark := marked.get(place):
                return mark.sign not in (Sign.VERB, Sign.DENIAL)
        return True

    def _has_object(self, index: int) -> bool:
        return word_at(self.keys, index + 1) in self.grammar.small_words | {"on"}
