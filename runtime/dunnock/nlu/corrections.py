"""Self-corrections: "room 31, no, 32", "the kettle, I mean the toaster", "12 not 21".

Each has a wrong part, a cue, and a replacement of the same kind. Recognizers drop and invent
commas, so with no replacement of the same kind there is no correction.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from dunnock.language.grammar import NUMBER, STATING, Sign, masked, word_at
from dunnock.nlu.said import Said
from dunnock.nlu.usage import Usages
from dunnock.nlu.values import KnownValues, number_runs

_MOST_CUES = 4
_LONGEST_LEAD = 4
_MANNERS = (["sorry"], ["actually"], ["rather"])
"""Alone, these cues are as often mere manners."""
_WAITING = frozenset(("wait", "hang", "hold", "on"))
_Kept = list[range] | None


class _Part(NamedTuple):
    """Tokens that another part of the same kind may replace."""

    start: int
    stop: int
    kind: str = "name"


class Correction:
    """The first correction in a sentence."""

    def __init__(self, said: Said, values: KnownValues, usages: Usages) -> None:
        self._said, self._values, self._usages, self._grammar = said, values, usages, usages.grammar
        self._keys, self._words = masked(said.tokens), [token.key for token in said.tokens]

    def kept(self) -> _Kept:
        """The tokens of the corrected sentence in their new order. None if there is no such."""
        for cue in list(self._cues(self._grammar.corrections))[:_MOST_CUES]:
            if kept := self._replaced(cue) or self._restarted(cue):
                return kept
        rejections = list(self._cues(self._grammar.rejections))[:_MOST_CUES]
        return next(filter(None, map(self._rejected, rejections)), None)

    def _cues(self, phrases: Sequence[str]) -> Iterator[range]:
        """Each run of cues that has words on both sides, and is no part of a phrase or a name."""
        keys, grammar, start = self._keys, self._grammar, 1
        cues = sorted(map(str.split, phrases), key=len, reverse=True)
        binding = (
            grammar.copulas
            | grammar.persons
            | grammar.words.negations
            | {"do", "and", "but", "with"}
        )
        while start < len(keys):
            stop = start
            while cue := next((cue for cue in cues if keys[stop : stop + len(cue)] == cue), None):
                stop += len(cue)
            if start < stop < len(keys) and keys[start - 1] not in binding:  # "with no sugar"
                is_refusal = Sign.REFUSAL in self._signs(stop - 1, stop + 1)  # "no need"
                if not (is_refusal or any(p.start <= start < p.stop for p in self._parts)):
                    yield range(start, stop + (keys[stop] == "just" and stop + 1 < len(keys)))
            start = stop + 1

    @cached_property
    def _parts(self) -> list[_Part]:
        """In order, the longest first. The B of "ward B" is a part too."""
        keys, said, opposites = self._keys, self._said, self._grammar.opposites
        parts = [_Part(t.start, t.stop, f"<{t.entity}>") for t in self._values.find(said.tokens)]
        parts = [part for part in parts if keys[part.start : part.stop] != [NUMBER]]
        name_ends = {part.stop for part in parts}
        for run in number_runs(said.text, said.tokens, joiners=" -:"):
            parts.append(_Part(run.start, run.stop, NUMBER))
            entities = self._values.introduced_by(word_at(keys, run.start - 1))
            parts += (_Part(run.start - 1, run.stop, f"<{entity}>") for entity in entities)
        for stop, key in enumerate(keys, 1):
            is_word = key in ("a", "i") and stop not in name_ends and not said.is_paused(stop)
            if key in ("a", "an") and Sign.LENGTH in self._signs(stop, stop + 1):
                parts.append(_Part(stop - 1, stop, NUMBER))
            elif len(key) == 1 and "a" <= key <= "z" and not is_word:
                parts.append(_Part(stop - 1, stop, "letter"))
            elif key in opposites:
                parts.append(_Part(stop - 1, stop, min(key, *opposites[key])))
            elif key.endswith("day") or key in ("tomorrow", "tonight"):
                parts.append(_Part(stop - 1, stop, "day"))
        return sorted(parts, key=lambda part: (part.start, -part.stop))

    def _replaced(self, cue: range) -> _Kept:
        """With the part after the cue in place of the last one of its kind before it."""
        keys, words, end = self._keys, self._words, self._clause_end(cue.stop)
        pair = self._pair(cue, end) or self._unknown_pair(cue, end)
        if not pair or self._signs(cue.stop, end).intersection(STATING):
            return None
        old, new = pair
        if new.start == cue.stop and not self._said.is_paused(cue.stop) and self._goes_on(cue, old):
            return None
        # "Ten minutes, no, five" keeps its unit. "Lamp 2, make it 50 percent" corrects nothing.
        has_unit, had_unit = self._has_unit(new), self._has_unit(old)
        if has_unit and not had_unit and keys[new.stop] not in ("am", "pm", "oclock"):
            return None
        left, right = (
            range(old.stop + (has_unit and had_unit), cue.start),
            range(new.stop + has_unit, end),
        )
        differences = (
            i for i, (a, b) in enumerate(zip(left, right, strict=False)) if words[a] != words[b]
        )
        repeated = next(differences, min(len(left), len(right)))
        if repeated < len(right) and (repeated or self._kinds(left) & self._kinds(right)):
            return [range(old.start), range(new.start, len(keys))]  # the rest was said anew too
        return [
            range(old.start),
            range(new.start, right.start),
            left,
            range(right.start + repeated, len(keys)),
        ]

    def _goes_on(self, cue: range, old: _Part) -> bool:
        """Whether a cue is a word of the command: "wait 5 minutes", "with milk no sugar"."""
        said = self._keys[cue.start : cue.stop]
        if said != ["no"] or old.kind[0] != "<":
            return _WAITING.issuperset(said)
        is_taught = f" no {old.kind}" in self._usages.text
        return (
            is_taught
            or self._said.is_paused(cue.start)
            or word_at(self._keys, old.start - 1) == "with"
        )

    def _pair(self, cue: range, end: int) -> tuple[_Part, _Part] | None:
        """The first new part that only small or repeated words lead to, after its like."""
        words, leading = self._words, self._grammar.small_words.union(self._keys[: cue.start])
        earlier = [part for part in reversed(self._parts) if part.stop <= cue.start]
        for new in self._parts:
            lead = self._keys[cue.stop : new.start]
            if (
                cue.stop <= new.start < end
                and len(lead) <= _LONGEST_LEAD
                and leading.issuperset(lead)
            ):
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
            is_brief = new.stop - new.start <= (1 if said in _MANNERS else 3)
            return (self._name(articles[-1] + 1, cue.start), new) if is_brief else None
        old, new = _Part(cue.start - 1, cue.start), self._name(cue.stop, end)
        values, known = [p for p in self._parts if p.kind[0] == "<"], self._usages.vocabulary
        is_plain_cue = "i" in said or (
            "no" in said and word_at(keys, new.stop) in grammar.prepositions
        )
        if is_plain_cue and keys[new.start] not in known | grammar.small_words:
            return next(((part, new) for part in values if part.stop == cue.start), None)
        if keys[old.start] not in known and all(part.stop != cue.start for part in self._parts):
            return next(((old, part) for part in values if part.start == cue.stop), None)
        return None

    def _restarted(self, cue: range) -> _Kept:
        """With a whole new command in place of the last: "go to the lab, no, follow me"."""
        keys, said = self._keys, self._keys[cue.start : cue.stop]
        start = max((i + 1 for i in range(cue.start) if keys[i] in ("and", "then")), default=0)
        verb, marks = keys[cue.stop], self._grammar.marks(keys[cue.stop :])
        is_order = (
            verb in self._grammar.verbs
            or f"\n {verb} " in self._usages.text
            or self._usages.is_example(self._said.tokens[cue.stop :])
        )
        if marks and marks[0].start == 0:
            is_order = marks[0].sign is Sign.REQUEST
        is_cue = not _WAITING.issuperset(said) and (said != ["sorry"] or verb == keys[start])
        # A condition or a negation may be meant for both, and "it" needs what was said.
        is_separate = self._signs(start, cue.start) <= {Sign.REQUEST} and {"it", "them"}.isdisjoint(
            keys[cue.stop :]
        )
        is_restart = is_cue and is_order and is_separate and verb not in self._grammar.plain_words
        return [range(start), range(cue.stop, len(keys))] if is_restart else None

    def _rejected(self, cue: range) -> _Kept:
        """Without the part that is named only to rule it out: "12 not 21", "not 21 but 12"."""
        keys, end = self._keys, self._clause_end(cue.stop)
        if pair := self._pair(cue, end):
            right, wrong = pair
            if set(keys[right.stop : cue.start]).issuperset(keys[wrong.stop : end]):
                return [range(cue.start), range(end, len(keys))]
        first, second = self._part_after(cue.stop), self._part_after(end)
        if (
            first
            and second
            and (first.stop, first.kind) == (end, second.kind)
            and keys[end] != "and"
        ):
            return [range(cue.start), range(cue.stop, first.start), range(second.start, len(keys))]
        return None

    def _part_after(self, start: int) -> _Part | None:
        part = next((part for part in self._parts if part.start >= start), None)
        is_next = part and self._grammar.small_words.issuperset(self._keys[start : part.start])
        return part if is_next else None

    def _name(self, start: int, stop: int) -> _Part:
        ends = (i for i in range(start + 1, stop) if self._keys[i] in self._grammar.small_words)
        return _Part(start, next(ends, stop))

    def _has_unit(self, part: _Part) -> bool:
        is_time = self._signs(part.stop, part.stop + 1) & {Sign.TIME, Sign.LENGTH}
        is_unit = is_time or word_at(self._keys, part.stop) in ("am", "%", "percent", "degrees")
        return part.kind == NUMBER and bool(is_unit)

    def _kinds(self, span: range) -> set[str]:
        return {part.kind for part in self._parts if part.start in span}

    def _signs(self, start: int, stop: int) -> set[Sign]:
        return {mark.sign for mark in self._grammar.marks(self._keys[start:stop])}

    def _clause_end(self, start: int) -> int:
        keys, joiners = self._keys, self._grammar.reasons | {"and", "then", "but"}
        ends = (
            i for i in range(start + 1, len(keys)) if keys[i] in joiners or self._said.is_paused(i)
        )
        return next(ends, len(keys))
