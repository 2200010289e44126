"""Self-corrections: "room 31, no, 32", "the kettle, I mean the toaster", "12 not 21".

Each has a wrong part, a cue, and a replacement of the same kind. Recognizers drop and invent
commas, so with no replacement of the same kind there is no correction.
"""

from functools import cache, cached_property
from typing import NamedTuple

from dunnock.language.digit_rows import is_spelt_out, number_runs
from dunnock.language.grammar import NUMBER, STATING, Grammar, Sign, masked, word_at
from dunnock.language.phrase_index import PhraseIndex
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.repair.draft import Draft
from dunnock.records import Doubt, Reason

_MOST_CUES = 4
_LONGEST_LEAD = 4
_Kept = list[range] | None


class _Part(NamedTuple):
    """Tokens that another part of the same kind may replace."""

    start: int
    stop: int
    kind: str = "name"


class Correction:
    """The first correction in a sentence."""

    def __init__(self, draft: Draft, values: KnownValues) -> None:
        self._draft, self._values, self._usages = draft, values, values.usages
        self._grammar = values.usages.grammar
        self._keys, self._words = masked(draft.tokens), draft.keys

    def kept(self) -> _Kept:
        """The tokens of the corrected sentence in their new order. None if there is no such."""
        for cue in self._cues(self._grammar.corrections):
            if kept := self._replaced(cue) or self._restarted(cue):
                return kept
        return next(filter(None, map(self._rejected, self._cues(self._grammar.rejections))), None)

    def open_cue(self) -> Doubt | None:
        """Where nothing was corrected: a cue that still puts the value before it in doubt."""
        grammar, tokens = self._grammar, self._draft.tokens
        for cue in self._cues(grammar.corrections):
            said, end = self._keys[cue.start : cue.stop], self._clause_end(cue.stop)
            is_plain = len(said) > 1 and not (
                grammar.waiting.issuperset(said) or said[-1] in grammar.small_words
            )
            follows_a_name = any(p.kind[0] == "<" and p.stop <= cue.start for p in self._parts)
            has_rival = self._pair(cue, end) and self._signs(cue.stop, end).intersection(STATING)
            if follows_a_name and (is_plain or has_rival):
                start, stop = tokens[cue.start].start, tokens[-1].end
                return Doubt(Reason.QUESTION, start, stop, self._draft.text[start:stop])
        return None

    def _cues(self, phrases: tuple[str, ...]) -> list[range]:
        """The first runs of cues that have words on both sides, and are in no phrase or name."""
        keys, grammar, start = self._keys, self._grammar, 1
        cues: list[range] = []
        while start < len(keys) and len(cues) < _MOST_CUES:
            stop = start
            while found := _index(phrases).longest(keys, stop):
                stop = found[1]
            if start < stop < len(keys) and not self._is_bound(start, stop):
                is_padded = keys[stop] in grammar.lead_ins & grammar.degrees  # "no, just"
                cues.append(range(start, stop + (is_padded and stop + 1 < len(keys))))
            start = stop + 1
        return cues

    def _is_bound(self, start: int, stop: int) -> bool:
        """Whether a cue is part of something else: "with no sugar", "no need", "Doctor No"."""
        return (
            (self._keys[start - 1] in _binding(self._grammar) and not self._is_clock(start - 1))
            or Sign.REFUSAL in self._signs(stop - 1, stop + 1)
            or any(part.start <= start < part.stop for part in self._parts)
        )

    @cached_property
    def _parts(self) -> list[_Part]:
        """Values, numbers, letters, opposites and times, in order and the longest first."""
        keys, draft, grammar = self._keys, self._draft, self._grammar
        parts = [_Part(t.start, t.stop, f"<{t.entity}>") for t in self._values.find(draft.tokens)]
        parts = [part for part in parts if keys[part.start : part.stop] != [NUMBER]]
        name_ends = {part.stop for part in parts}
        for run in number_runs(draft.text, draft.tokens, joiners=" -:"):
            parts.append(_Part(run.start, run.stop, NUMBER))
            entities = self._values.introduced_by(word_at(keys, run.start - 1))
            parts += (_Part(run.start - 1, run.stop, f"<{entity}>") for entity in entities)
        for stop, key in enumerate(keys, 1):
            is_word = key in grammar.indefinite or key in grammar.persons  # "a" and "I"
            is_word = is_word and stop not in name_ends and not draft.is_paused(stop)
            if key in grammar.indefinite and Sign.LENGTH in self._signs(stop, stop + 1):
                parts.append(_Part(stop - 1, stop, NUMBER))
            elif len(key) == 1 and "a" <= key <= "z" and not is_word:
                parts.append(_Part(stop - 1, stop, "letter"))
            elif key in grammar.opposites:
                parts.append(_Part(stop - 1, stop, min(key, *grammar.opposites[key])))
            elif key in grammar.days:
                parts.append(_Part(stop - 1, stop, "day"))
            elif self._is_clock(stop - 1):
                parts.append(_Part(stop - 1, stop, "clock"))
            elif Sign.LENGTH in self._signs(stop - 1, stop):
                parts.append(_Part(stop - 1, stop, "length"))
        return sorted(parts, key=lambda part: (part.start, -part.stop))

    def _replaced(self, cue: range) -> _Kept:
        """The part after the cue replaces the last one of its kind: "room 31, no, 32"."""
        keys, words, end = self._keys, self._words, self._clause_end(cue.stop)
        pair = self._pair(cue, end) or self._unknown_pair(cue, end)
        if not pair:
            return None
        old, new = pair
        # A remark may follow with no comma: "the lab no the ward I forgot my badge".
        subjects = (m.start for m in self._grammar.marks(keys[:end]) if m.sign is Sign.SUBJECT)
        end = next((start for start in subjects if start >= new.stop), end)
        if self._signs(cue.stop, end - self._is_clock(end - 1)).intersection(STATING):
            return None
        is_a_digit = new.stop - new.start == 1 and len(words[new.start]) == 1
        if is_a_digit and is_spelt_out(self._draft.tokens[old.start : old.stop]):
            old = old._replace(start=old.stop - 1)  # "one two three, no, four"
        if (
            new.start == cue.stop
            and not self._draft.is_paused(cue.stop)
            and self._goes_on(cue, old)
        ):
            return None
        # "Ten minutes, no, five" keeps its unit. "Lamp 2, make it 50 percent" corrects nothing.
        has_unit, had_unit = self._has_unit(new), self._has_unit(old)
        is_amount = had_unit or word_at(keys, old.start - 1) in self._grammar.prepositions
        if has_unit and not is_amount and keys[new.stop] not in self._grammar.clock:
            return None
        left = range(old.stop + (has_unit and had_unit), cue.start)
        right = range(new.stop + has_unit, end)
        are_same = [words[a] == words[b] for a, b in zip(left, right, strict=False)]
        repeated = [*are_same, False].index(False)
        if repeated < len(right) and (repeated or self._kinds(left) & self._kinds(right)):
            return [range(old.start), range(new.start, len(keys))]  # the rest was said anew too
        rest = range(right.start + repeated, len(keys))
        return [range(old.start), range(new.start, right.start), left, rest]

    def _goes_on(self, cue: range, old: _Part) -> bool:
        """Whether a cue is a word of the command: "wait 5 minutes", "with milk no sugar"."""
        said, grammar = self._keys[cue.start : cue.stop], self._grammar
        if not grammar.noes.issuperset(said) or old.kind[0] != "<":
            return grammar.waiting.issuperset(said)
        is_taught = f" {said[0]} {old.kind}" in self._usages.text
        # A replacement of "a coffee" would have an article too.
        leads = (grammar.binding - grammar.towards) | grammar.indefinite
        is_extra = word_at(self._keys, old.start - 1) in leads
        return is_taught or is_extra or self._draft.is_paused(cue.start)

    def _pair(self, cue: range, end: int) -> tuple[_Part, _Part] | None:
        """The wrong part and its replacement, to which only small or repeated words may lead."""
        words, leading = self._words, self._grammar.small_words.union(self._keys[: cue.start])
        earlier = [part for part in reversed(self._parts) if part.stop <= cue.start]
        for new in self._parts:
            lead = self._keys[cue.stop : new.start]
            is_near = cue.stop <= new.start < end and len(lead) <= _LONGEST_LEAD
            if is_near and leading.issuperset(lead):
                rivals = (p for p in earlier if self._usages.are_rivals(p.kind, new.kind))
                old = next((p for p in earlier if p.kind == new.kind), None) or next(rivals, None)
                if old and words[old.start : old.stop] != words[new.start : new.stop]:
                    return old, new
        return None

    def _unknown_pair(self, cue: range, end: int) -> tuple[_Part, _Part] | None:
        """Names that the project lacks go by their place: "the kettle, I mean the toaster"."""
        keys, grammar, said = self._keys, self._grammar, self._keys[cue.start : cue.stop]
        articles = [i for i in range(cue.start - 1) if keys[i] in grammar.determiners]
        if articles and keys[cue.stop] in grammar.determiners and cue.stop + 1 < end:
            new = self._name(cue.stop + 1, end)
            is_brief = new.stop - new.start <= (1 if grammar.apologies.issuperset(said) else 3)
            return (self._name(articles[-1] + 1, cue.start), new) if is_brief else None
        old, new = _Part(cue.start - 1, cue.start), self._name(cue.stop, end)
        values, known = [p for p in self._parts if p.kind[0] == "<"], self._usages.vocabulary
        # "No" needs more words after the name: "add milk, no, cream to the list".
        is_plain_cue = len(said) > 1 or word_at(keys, new.stop) in grammar.prepositions
        if is_plain_cue and keys[new.start] not in known | grammar.small_words:
            return next(((part, new) for part in values if part.stop == cue.start), None)
        if keys[old.start] not in known and all(part.stop != cue.start for part in self._parts):
            return next(((old, part) for part in values if part.start == cue.stop), None)
        return None

    def _restarted(self, cue: range) -> _Kept:
        """A whole new command replaces the last: "go to the lab, no, follow me"."""
        keys, grammar, said = self._keys, self._grammar, self._keys[cue.start : cue.stop]
        start = max((i + 1 for i in range(cue.start) if keys[i] in grammar.listing), default=0)
        is_manners = grammar.apologies.issuperset(said) and keys[cue.stop] != keys[start]
        is_a_command = said[0] in grammar.verbs and said[-1] in grammar.small_words  # "make it"
        is_a_command |= grammar.waiting.issuperset(said)
        if is_manners or is_a_command or not self._opens_an_order(cue.stop):
            return None
        # A condition or a negation may be meant for both, and "it" needs what was said.
        is_qualified = self._signs(start, cue.start) - {Sign.REQUEST}
        if is_qualified or not grammar.pronouns.isdisjoint(keys[cue.stop :]):
            return None
        return [range(start), range(cue.stop, len(keys))]

    def _opens_an_order(self, start: int) -> bool:
        verb, marks = self._keys[start], self._grammar.marks(self._keys[start:])
        if marks and marks[0].start == 0:
            return marks[0].sign is Sign.REQUEST
        opens_an_example = any(f"\n {verb}{end}" in self._usages.text for end in " \n")
        is_content = verb not in self._grammar.plain and verb != NUMBER
        return verb in self._grammar.verbs or (opens_an_example and is_content)

    def _rejected(self, cue: range) -> _Kept:
        """Drops a part that is named only to rule it out: "12 not 21", "not 21 but 12"."""
        keys, end = self._keys, self._clause_end(cue.stop)
        if pair := self._pair(cue, end):
            right, wrong = pair
            if set(keys[right.stop : cue.start]).issuperset(keys[wrong.stop : end]):
                return [range(cue.start), range(end, len(keys))]
        first, second = self._part_after(cue.stop), self._part_after(end)
        if not (first and second) or keys[end] in self._grammar.listing:
            return None
        kept = [range(cue.start), range(cue.stop, first.start), range(second.start, len(keys))]
        return kept if (first.stop, first.kind) == (end, second.kind) else None

    def _part_after(self, start: int) -> _Part | None:
        part = next((part for part in self._parts if part.start >= start), None)
        is_next = part and self._grammar.small_words.issuperset(self._keys[start : part.start])
        return part if is_next else None

    def _name(self, start: int, stop: int) -> _Part:
        ends = (i for i in range(start + 1, stop) if self._keys[i] in self._grammar.small_words)
        return _Part(start, next(ends, stop))

    def _has_unit(self, part: _Part) -> bool:
        is_time = self._signs(part.stop, part.stop + 1) & {Sign.TIME, Sign.LENGTH}
        is_unit = is_time or word_at(self._keys, part.stop) in self._grammar.units
        return part.kind == NUMBER and bool(is_unit)

    def _is_clock(self, index: int) -> bool:
        """Whether a word is "pm", or an "am" that is no verb."""
        keys, grammar = self._keys, self._grammar
        is_placed = word_at(keys, index - 1) == NUMBER or index == len(keys) - 1
        return keys[index] in grammar.clock and is_placed and keys[index - 1] not in grammar.persons

    def _kinds(self, span: range) -> set[str]:
        return {part.kind for part in self._parts if part.start in span}

    def _signs(self, start: int, stop: int) -> set[Sign]:
        return {mark.sign for mark in self._grammar.marks(self._keys[start:stop])}

    def _clause_end(self, start: int) -> int:
        for index in range(start + 1, len(self._keys)):
            if self._keys[index] in self._grammar.joiners or self._draft.is_paused(index):
                return index
        return len(self._keys)


@cache
def _index(phrases: tuple[str, ...]) -> PhraseIndex[None]:
    return PhraseIndex(dict.fromkeys(phrases))


@cache
def _binding(grammar: Grammar) -> frozenset[str]:
    """The words that a cue belongs to, if it follows them."""
    found = grammar.binding.union(grammar.copulas, grammar.persons, grammar.words.negations)
    return found.union(grammar.joiners, grammar.listener) - grammar.towards
