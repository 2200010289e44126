"""The words of one command as a grammar sees them: its marks, its clauses, and where it asks."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from dunnock.language.grammar import POLITE, STATING, Mark, Sign, masked, word_at
from dunnock.language.tokens import Token, touching, without_possessive
from dunnock.nlu.stance.usage import Usage
from dunnock.records import Entity

_GAP = re.compile(r"\W*")
_BREAK = re.compile(rf"[,;.!?:—{POLITE}]| - ")
_PRELUDES = (Sign.VERB, Sign.DENIAL, Sign.CONDITION, Sign.TIME, Sign.LENGTH)
"""With no comma, an order can only follow one of these: "it's hot open the vents"."""


class Phrasing:
    """A command's words, beside the examples of the intent that they were read as.

    In `keys`, a number is NUMBER and each word of one of the `names` is `<entity>`.
    """

    def __init__(
        self,
        text: str,
        tokens: list[Token],
        entities: Sequence[Entity],
        names: Sequence[Entity],
        usage: Usage,
    ) -> None:
        self._entities = entities
        self.text, self.tokens, self.usage, self.grammar = text, tokens, usage, usage.grammar
        self.keys = keys = masked(tokens)
        for name in names:
            span, mask = touching(tokens, name.start, name.end), f"<{name.entity}>"
            # The last word of "lock up at bedtime" is no scene, to an intent that takes none.
            if mask in usage.words or len(span) > 1 or not self.grammar.marks([keys[span.start]]):
                keys[span.start : span.stop] = [mask] * len(span)
        self.marks = self.grammar.marks(keys)
        if "not" in keys:
            self.marks = list(map(self._with_copula, self.marks))

    def is_passed_on(self, index: int) -> bool:
        """Whether a word reaches the action, as a value of the kind that the examples act on."""
        kinds = self.usage.things - self.usage.modifiers
        return any(
            f"<{entity.entity}>" in kinds
            and index in touching(self.tokens, entity.start, entity.end)
            for entity in self._entities
        )

    @cached_property
    def signs(self) -> list[Sign | None]:
        """For each token, the sign that it is a part of."""
        signs: list[Sign | None] = [None] * len(self.keys)
        for sign, start, stop in self.marks:
            signs[start:stop] = [sign] * (stop - start)
        return signs

    @cached_property
    def opening(self) -> int | None:
        """Where the request begins: at "open" in "it's hot, open the vents". None if nowhere."""
        grammar, starts = self.grammar, {mark.start for mark in self.marks}
        is_fresh, is_stated, is_asking = True, False, False
        for index, (key, sign) in enumerate(zip(self.keys, self.signs, strict=True)):
            # Nothing begins after "to" or "she", whatever comma a recognizer has put there.
            previous = word_at(self.keys, index - 1)
            is_bound = previous in grammar.towards or previous in grammar.persons
            is_result = previous in grammar.reasons and previous in grammar.lead_ins  # "so"
            is_fresh = not is_bound and (is_fresh or self._is_paused(index) or is_result)
            if sign is Sign.REQUEST and index in starts:
                if is_fresh or not (is_asking or self._is_embedded(index)):
                    return index
            elif is_fresh:
                if self.is_polite(index) or self._is_order(index):
                    return index
            elif is_stated and not (is_asking or is_bound) and self._is_run_on_order(index):
                return index
            is_asking |= sign in (Sign.QUESTION, Sign.SUPPOSING) or (sign is Sign.VERB and is_fresh)
            is_stated |= sign in _PRELUDES or key in grammar.copulas
            is_fresh &= key in grammar.lead_ins or sign in (Sign.HARMLESS, Sign.QUERY)
        return None

    @cached_property
    def clauses(self) -> list[range]:
        """For each token, the clause that it lies in."""
        breaks = [
            index
            for index, key in enumerate(self.keys[1:], 1)
            if index == self.opening or key in self.grammar.reasons or self._is_paused(index)
        ]
        spans = (range(*ends) for ends in pairwise([0, *breaks, len(self.keys)]))
        return [span for span in spans for _ in span]

    @cached_property
    def background(self) -> set[int]:
        """The tokens of remarks beside the request: "*I've waited an hour*, bring the bill"."""
        found: set[int] = set()
        for clause in dict.fromkeys(self.clauses) if self.opening is not None else ():
            signs = self.signs[clause.start : clause.stop]
            is_remark = Sign.CONDITION not in signs and any(sign in STATING for sign in signs)
            if is_remark and self.opening not in clause:
                start = next(index for index in clause if self.signs[index] in STATING)
                found.update(range(start, clause.stop))
        return found

    @cached_property
    def request(self) -> range:
        """The tokens of the request, if there are remarks beside it; otherwise all."""
        if self.opening is None:
            return range(len(self.keys))
        clause = self.clauses[self.opening]
        stop = next((i for i in clause[2:] if self.signs[i] is Sign.SUBJECT), clause.stop)
        has_remarks = self.background or stop < clause.stop
        return range(self.opening, stop) if has_remarks else range(len(self.keys))

    def is_polite(self, index: int) -> bool:
        """Whether "please" or its like stood before a token, or after the last."""
        return POLITE in self._gap(index)

    def has_subject(self, index: int) -> bool:
        """Whether a verb tells what others do: "how *some folks* open it", "saw *Ann* open it"."""
        keys, grammar, previous = self.keys, self.grammar, word_at(self.keys, index - 1)
        if previous in grammar.doers or grammar.witnessing.intersection(keys[:index][-3:]):
            return True
        has_article = word_at(keys, index - 2) in grammar.determiners
        before = word_at(keys, index - 2 - has_article)
        is_new_clause = before in grammar.introducing or (has_article and before in grammar.joiners)
        return previous.endswith("s") and is_new_clause

    def has_question_mark(self) -> bool:
        """Whether a question mark follows the last token."""
        return "?" in self._gap(len(self.tokens))

    def _is_paused(self, index: int) -> bool:
        gap = self._gap(index)
        return gap not in (" ", ".", ":") and bool(_BREAK.search(gap))

    def _gap(self, index: int) -> str:
        if not index:
            return self.text[max(self.tokens[0].start - 1, 0) : self.tokens[0].start]
        gap = _GAP.match(self.text, self.tokens[index - 1].end)
        return gap[0] if gap else ""

    def _is_embedded(self, index: int) -> bool:
        """Whether a form of request is only talked about: "did you need it", "I bet you can"."""
        is_after_a_verb = self.signs[index - 1] in (Sign.VERB, Sign.DENIAL, Sign.NEGATION)
        is_inverted = self.keys[index] in self.grammar.copulas  # "can you" needs no comma
        is_reported = self.keys[index - 1] in self.grammar.embedding
        return is_reported or (is_after_a_verb and not is_inverted)

    def _is_order(self, index: int) -> bool:
        """Whether a word is a verb here, as it is not in "water pressure is low"."""
        key, sign, grammar = self.keys[index], self.signs[index], self.grammar
        if sign is Sign.SAYING:
            return key in self.usage.words
        is_verb = key in grammar.verbs or key in self.usage.verbs
        if not is_verb or sign not in (None, Sign.CANCELLING):
            return False
        for place in range(index + 1, min(index + 4, len(self.keys))):
            if self.keys[place] in grammar.small_words or self._is_paused(place):
                break
            if self.signs[place]:
                return self.signs[place] not in (Sign.VERB, Sign.DENIAL)
        return True

    def _is_run_on_order(self, index: int) -> bool:
        """Whether an order follows with no comma. Not in "I've seen him open it"."""
        previous, grammar = self.keys[index - 1], self.grammar
        return (
            self.signs[index - 1] in (None, Sign.TIME, Sign.LENGTH)
            and previous not in grammar.determiners
            and previous not in grammar.objects
            and not self.has_subject(index)
            and word_at(self.keys, index + 1) in grammar.small_words
            and self._is_order(index)
        )

    def _with_copula(self, mark: Mark) -> Mark:
        """A key has no apostrophe to show that "the shower's not working" is a statement."""
        if mark.start and self.keys[mark.start] == "not" and mark.sign is Sign.NEGATION:
            owner = self.tokens[mark.start - 1]
            if without_possessive(self.text, owner.end) < owner.end and owner.key != "lets":
                return mark._replace(sign=Sign.DENIAL)
        return mark
