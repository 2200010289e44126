"""Turns speech as it is spoken into the sentence that was meant, before any model reads it."""

from collections.abc import Iterator

from dunnock.language.digit_rows import number_runs
from dunnock.language.grammar import POLITE, Sign
from dunnock.language.words import Kind
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.repair.draft import Draft

_MOST_CORRECTIONS = 3
_LONGEST_STUTTER = 3
_POLITENESS = (Kind.COURTESY, Kind.THANKS)
_Cuts = Iterator[tuple[range, str]]


class Repairs:
    """Takes out fillers, courtesy and stutters, and applies self-corrections."""

    def __init__(self, values: KnownValues) -> None:
        self._values, self._usages, self._grammar = values, values.usages, values.usages.grammar

    def repaired(self, whole: Draft, keep_courtesy: bool = False) -> Draft:
        """At least one token is left. Where there is nothing to repair, this is `whole` itself."""
        draft, keys, grammar = whole, whole.keys, self._grammar
        if not grammar.fillers.isdisjoint(keys):
            draft = draft.without(self._fillers(draft))
        if not (keep_courtesy or grammar.courtesy_openers.isdisjoint(keys)):
            bare = draft.without(self._courtesy(draft))
            draft = draft if bare is draft else bare._replace(lost_courtesy=True)
        if draft.tokens[0].key in grammar.prefaces and self._usages.is_example(draft.tokens[1:]):
            draft = draft.without([(range(1), "")])
        if "-" in whole.text or len(set(keys)) < len(keys):
            draft = draft.without(self._stutters(draft))
        if not grammar.cue_openers.isdisjoint(keys[1:-1]):
            from dunnock.nlu.repair.corrections import Correction

            for _ in range(_MOST_CORRECTIONS):
                correction = Correction(draft, self._values)
                if not (kept := correction.kept()):
                    if cue := correction.open_cue():
                        draft = draft._replace(open_cue=cue)
                    break
                draft = draft.only(kept)
        # An example means what it was taught to: "help help", "nothing else, thank you".
        return whole if draft is not whole and self._usages.is_example(whole.tokens) else draft

    def _fillers(self, draft: Draft) -> _Cuts:
        """Sounds such as "um". The "oh" of "oh seven seven" is a digit, and stays."""
        runs = number_runs(draft.text, draft.tokens)
        meant = self._names(draft).union(*(run for run in runs if len(run) > 2))
        for kind, span in self._grammar.words.segments(draft.keys):
            if kind is Kind.FILLERS and span.start not in meant:
                yield span, ""

    def _courtesy(self, draft: Draft) -> _Cuts:
        """Phrases like "please" and "can you". They stay in a bare reply such as "yes please"."""
        keys, grammar = draft.keys, self._grammar
        segments = list(grammar.words.segments(keys))
        others = [span.start for kind, span in segments if kind is Kind.OTHER]
        spans = [span for kind, span in segments if kind in _POLITENESS] if others else []
        names = self._names(draft) if spans else set()
        for span in (span for span in spans if span.start not in names):
            first = keys[span.start]
            is_first, is_last = span.start < others[0], span.start > others[-1]
            is_set_off = draft.is_paused(span.start) and draft.is_paused(span.stop)
            marks = grammar.marks(keys[span.start : span.stop + 1])
            is_request = marks[:1] == [(Sign.REQUEST, 0, len(span))]
            if first in grammar.apologies:  # within a sentence, it may begin a correction
                is_empty = is_first or is_last
            elif first in grammar.copulas:  # "can you", but not in "what can you do"
                is_empty = is_request and (is_first or is_set_off or is_last)
            elif first in grammar.thanks_openers:  # but not in "thanks for it" or "tell her thanks"
                is_empty = is_set_off or (is_last and not self._is_message(keys))
            else:
                is_empty = is_request or is_first or is_last or is_set_off
            if is_empty:
                yield span, POLITE * is_request

    def _is_message(self, keys: list[str]) -> bool:
        return any(mark.sign is Sign.SAYING for mark in self._grammar.marks(keys))

    def _stutters(self, draft: Draft) -> _Cuts:
        """The first of two identical starts: "the the", "go to, go to", "ki- kitchen"."""
        tokens, keys, start = draft.tokens, draft.keys, 0
        names = None
        while start < len(keys) - 1:
            gap = draft.text[tokens[start].end : tokens[start + 1].start]
            is_cut_off = gap[:1] == "-" and (len(gap) > 1 or len(keys[start]) == 1)
            if is_cut_off and keys[start].isalpha() and keys[start + 1].startswith(keys[start]):
                yield range(start, start + 1), ""
            elif gap and (length := self._repeated(keys, start)):
                names = self._names(draft) if names is None else names
                if not names.issuperset((start, start + length)):  # "Bora Bora"
                    yield range(start, start + length), ""
                start += length - 1
            start += 1

    def _repeated(self, keys: list[str], start: int) -> int:
        """How many words from `start` are said twice by mistake.

        Digits, letters, unknown names and the "on" of "on on Monday" are meant twice.
        """
        first, grammar = keys[start], self._grammar
        for length in range(1, _LONGEST_STUTTER + 1):
            if keys[start : start + length] == keys[start + length : start + 2 * length]:
                if length == 1 and first in grammar.opposites and first in grammar.prepositions:
                    return 0
                is_plain = first in grammar.plain or first in grammar.persons
                is_known = len(first) > 1 and first.isalpha() and first in self._usages.vocabulary
                return length if is_plain or is_known or first in grammar.verbs else 0
        return 0

    def _names(self, draft: Draft) -> set[int]:
        return {i for name in self._values.find(draft.tokens) for i in name.span}
