"""Self-corrections: "room 31, no, 32", "the kettle, I mean the toaster", "12 not 21".

Each has a wrong part, a cue, and a replacement of the same kind. Recognizers drop and invent
commas, so with no replacement of the same kind there is no correction.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from dunnock.language.grammar import STATING, Sign, masked, word_at
from dunnock.nlu.usage import Usages
from dunnock.nlu.values import KnownValues, number_runs

if TYPE_CHECKING:
    from dunnock.nlu.repair import Said

_LONGEST_LEAD = 4
_SOFT = ({"sorry"}, {"actually"}, {"rather"})
"""Alone, these cues are as often mere manners."""
_WAITING = frozenset(("wait", "hang", "hold", "on"))


class _Part(NamedTuple):
    """Tokens that another part of the same kind may replace."""

    start: int
    stop: int
    kind: str


class Corrections:
    """Finds a sentence's first correction."""

    def __init__(self, values: KnownValues, usages: Usages) -> None:
        self._values, self._usages, self._grammar = values, usages, usages.grammar

    def apply(self, said: "Said") -> list[range] | None:
        """The tokens that make up the corrected sentence, in their new order."""
        keys, grammar = masked(said.tokens), self._grammar
        cues = list(self._cues(keys, grammar.corrections))[:_LONGEST_LEAD]
        rejections = list(self._cues(keys, grammar.rejections))[:_LONGEST_LEAD]
        if not cues and not rejections:
            return None
        parts = sorted(self._parts(said, keys), key=lambda part: (part.start, -part.stop))
        for cue in sorted(cues + rejections, key=lambda cue: cue.start):
            if any(part.start <= cue.start < part.stop for part in parts):
                continue
            if cue in rejections:
                kept = self._rejected(said, keys, parts, cue)
            else:
                kept = self._replaced(said, keys, parts, cue) or self._restarted(said, keys, cue)
            if kept:
                return kept
        return None

    def _cues(self, keys: list[str], phrases: Sequence[str]) -> Iterator[range]:
        """Each run of cues that has words on both sides, and is no part of a phrase."""
        grammar, start = self._grammar, 1
        cues = sorted(map(str.split, phrases), key=len, reverse=True)
        while start < len(keys):
            stop = start
            while cue := next((cue for cue in cues if keys[stop : stop + len(cue)] == cue), None):
                stop += len(cue)
            stop += stop > start and word_at(keys, stop) == "just"
            before = keys[start - 1]  # not so in "with no sugar", "and make it" and "I actually"
            is_bound = before in grammar.copulas | grammar.persons | {"do", "and", "but", "with"}
            if start < stop < len(keys) and not is_bound and before not in grammar.words.negations:
                yield range(start, stop)
            start = stop + 1

    def _parts(self, said: "Said", keys: list[str]) -> Iterator[_Part]:
        grammar, named = self._grammar, set()
        for target in self._values.find(said.tokens):
            if set(keys[target.start : target.stop]) != {"0"}:
                named.add(target.stop - 1)
                yield _Part(target.start, target.stop, f"<{target.entity}>")
        for run in number_runs(said.text, said.tokens):
            is_minutes = said.text[: said.tokens[run.start].start].endswith(":")
            if not is_minutes:
                has_minutes = said.text[said.tokens[run[-1]].end :].startswith(":")
                yield _Part(run.start, min(run.stop + has_minutes, len(keys)), "number")
            for entity in self._values.introduced_by(word_at(keys, run.start - 1)):
                yield _Part(run.start - 1, run.stop, f"<{entity}>")
        for index, key in enumerate(keys):
            is_word = key in ("a", "i") and index not in named and not said.is_paused(index + 1)
            if len(key) == 1 and key.isascii() and key.isalpha() and not is_word:
                yield _Part(index, index + 1, "letter")
            elif key in grammar.opposites:
                yield _Part(index, index + 1, min(key, *grammar.opposites[key]))
            elif key.endswith("day") or key in ("tomorrow", "tonight"):
                yield _Part(index, index + 1, "day")

    def _replaced(
        self, said: "Said", keys: list[str], parts: list[_Part], cue: range
    ) -> list[range] | None:
        """With the part after the cue in place of the last one of its kind before it."""
        grammar, words = self._grammar, set(keys[cue.start : cue.stop])
        end = self._clause_end(said, keys, cue.stop)
        if any(
            m.sign in STATING or m.sign is Sign.REFUSAL
            for m in grammar.marks(keys[cue.stop - 1 : end])
        ):
            return None
        if not (
            pair := self._pair(keys, parts, cue, end) or self._unknown_pair(keys, parts, cue, end)
        ):
            return None
        old, new = pair
        is_abrupt = new.start == cue.stop and not said.is_paused(cue.stop)
        if is_abrupt and (
            words <= _WAITING or (words == {"no"} and self._leaves_out(said, keys, old, cue))
        ):
            return None
        # "Ten minutes, no, five" keeps its unit, and "ten minutes, no, an hour" would not.
        old_unit, new_unit = (self._unit(keys, part) for part in pair)
        if new_unit and not old_unit and keys[new.stop] not in ("am", "pm", "oclock"):
            return None
        old_stop, new_stop = old.stop + (old_unit and new_unit), new.stop + new_unit
        left, right = (
            [token.key for token in said.tokens[a:b]]
            for a, b in ((old_stop, cue.start), (new_stop, end))
        )
        same = next(
            (i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b),
            min(len(left), len(right)),
        )
        kinds = [
            {p.kind for p in parts if a <= p.start < b}
            for a, b in ((old_stop, cue.start), (new_stop, end))
        ]
        if same < len(right) and (same or kinds[0] & kinds[1]):  # the rest was said anew too
            return [range(old.start), range(new.start, len(keys))]
        rest = range(new_stop + same, len(keys))
        return [range(old.start), range(new.start, new_stop), range(old_stop, cue.start), rest]

    def _pair(
        self, keys: list[str], parts: list[_Part], cue: range, end: int
    ) -> tuple[_Part, _Part] | None:
        """The first part after the cue, if only small or repeated words lead to it; and its like."""
        earlier, plain = [p for p in parts if p.stop <= cue.start], self._grammar.small_words
        later = [p for p in parts if cue.stop <= p.start < min(end, cue.stop + _LONGEST_LEAD + 1)]
        for new in later:
            if not (plain | set(keys[: cue.start])).issuperset(keys[cue.stop : new.start]):
                break
            alike = [old for old in earlier if old.kind == new.kind]
            rivals = (old for old in earlier if self._are_rivals(old.kind, new.kind))
            for old in (alike or list(rivals))[-1:]:
                if (
                    new.kind == "number"
                    or keys[old.start : old.stop] != keys[new.start : new.stop]
                    or "0" in keys[new.start : new.stop]
                ):
                    return old, new
        return None

    def _unknown_pair(
        self, keys: list[str], parts: list[_Part], cue: range, end: int
    ) -> tuple[_Part, _Part] | None:
        """Names that the project lacks go by their place: "the kettle, I mean the toaster"."""
        grammar, words = self._grammar, set(keys[cue.start : cue.stop])

        def name_from(start: int, stop: int) -> _Part:
            ends = (i for i in range(start + 1, stop) if keys[i] in grammar.small_words)
            return _Part(start, next(ends, stop), "name")

        articles = [i for i in range(cue.start - 1) if keys[i] in grammar.determiners]
        if keys[cue.stop] in grammar.determiners and articles and cue.stop + 1 < end:
            new = name_from(cue.stop + 1, end)
            is_brief = new.stop - new.start <= (1 if words in _SOFT else 3)
            return (name_from(articles[-1] + 1, cue.start), new) if is_brief else None
        old, new = _Part(cue.start - 1, cue.start, "name"), name_from(cue.stop, end)
        values = [part for part in parts if part.kind[0] == "<"]
        known = self._usages.vocabulary | grammar.small_words
        goes_on = "no" in words and word_at(keys, new.stop) in grammar.prepositions
        if ("i" in words or goes_on) and keys[new.start] not in known:
            return next(((part, new) for part in values if part.stop == cue.start), None)
        if keys[old.start] not in known and all(part.stop != cue.start for part in parts):
            return next(((old, part) for part in values if part.start == cue.stop), None)
        return None

    def _restarted(self, said: "Said", keys: list[str], cue: range) -> list[range] | None:
        """With a whole new command in place of the last: "go to the lab, no, follow me"."""
        grammar, words = self._grammar, set(keys[cue.start : cue.stop])
        start = max((i + 1 for i in range(cue.start) if keys[i] in ("and", "then")), default=0)
        wrong, right = keys[start : cue.start], keys[cue.stop :]
        signs = [mark.sign for mark in grammar.marks(right) if not mark.start]
        is_order = right[0] in grammar.verbs or right[0] in self._openers
        if words <= _WAITING or (
            words in _SOFT and words != {"actually"} and right[0] not in wrong
        ):
            return None
        if not (signs == [Sign.REQUEST] or (is_order and not signs)) or {"it", "them"} & set(right):
            return None
        is_plain = all(
            mark.sign is Sign.REQUEST
            for mark in grammar.marks(keys[start : cue.stop - 1])
            if mark.start < len(wrong)
        )
        is_refusal = any(
            m.sign is Sign.REFUSAL for m in grammar.marks(keys[cue.stop - 1 : cue.stop + 1])
        )
        return [range(start), range(cue.stop, len(keys))] if is_plain and not is_refusal else None

    def _rejected(
        self, said: "Said", keys: list[str], parts: list[_Part], cue: range
    ) -> list[range] | None:
        """Without the part that is named only to rule it out: "12 not 21", "not 21 but 12"."""
        plain, end = self._grammar.small_words, self._clause_end(said, keys, cue.stop)
        if pair := self._pair(keys, parts, cue, end):
            old, wrong = pair
            if set(keys[old.stop : cue.start]).issuperset(keys[wrong.stop : end]):
                return [range(cue.start), range(end, len(keys))]
        named = (
            p for p in parts if p.start >= cue.stop and plain.issuperset(keys[cue.stop : p.start])
        )
        if (first := next(named, None)) and first.stop == end < len(keys) and keys[end] != "and":
            for part in parts:
                if (
                    part.start >= end
                    and part.kind == first.kind
                    and plain.issuperset(keys[end : part.start])
                ):
                    return [
                        range(cue.start),
                        range(cue.stop, first.start),
                        range(part.start, len(keys)),
                    ]
        return None

    def _leaves_out(self, said: "Said", keys: list[str], old: _Part, cue: range) -> bool:
        """Whether it is like "a tea, no milk" or "with milk no sugar"."""
        is_taught = f" no {old.kind}" in self._usages.text
        return old.kind[0] == "<" and (
            is_taught
            or said.is_paused(cue.start)
            or "with" in keys[max(old.start - 1, 0) : old.start]
        )

    def _unit(self, keys: list[str], part: _Part) -> bool:
        after = word_at(keys, part.stop)
        is_time = any(
            m.sign in (Sign.TIME, Sign.LENGTH) for m in self._grammar.marks([after or "0"])
        )
        return part.kind == "number" and (is_time or after in ("am", "%", "percent", "degrees"))

    def _clause_end(self, said: "Said", keys: list[str], start: int) -> int:
        joiners = self._grammar.reasons | {"and", "then", "but"}
        ends = (
            i
            for i in range(start + 1, len(keys))
            if keys[i] in joiners
            or (said.is_paused(i) and keys[i - 1 : i + 1] != ["0", "0"])
            or said.text[said.tokens[i - 1].end] == ","
        )
        return next(ends, len(keys))

    def _are_rivals(self, first: str, second: str) -> bool:
        """Whether an intent takes one entity or the other, as a drive does a place or a room."""
        examples = self._usages.text.split("\n")
        if (
            "<" not in first
            or "<" not in second
            or any(first in e and second in e for e in examples)
        ):
            return False
        return any({first, second} <= self._usages[label].words for label in self._usages.labels)

    @cached_property
    def _openers(self) -> frozenset[str]:
        """The words that the project's examples begin with."""
        firsts = {line.split()[0] for line in self._usages.text.split("\n") if line.strip()}
        return frozenset(firsts - self._grammar.small_words - self._grammar.lead_ins)
