"""Turns speech as it is spoken into the sentence that was meant, before any model reads it."""

from collections.abc import Iterator

from dunnock.language.grammar import Sign
from dunnock.language.words import Kind
from dunnock.nlu.entities.values import KnownValues, number_runs
from dunnock.nlu.repair.said import POLITE, Said
from dunnock.nlu.stance.usage import Usages

_MOST_CORRECTIONS = 3
_LONGEST_STUTTER = 3
_POLITENESS = Kind.COURTESY | Kind.THANKS
_Cuts = Iterator[tuple[range, str]]


class Repairs:
    """Takes out fillers, courtesy and stutters, and applies self-corrections."""

    def __init__(self, values: KnownValues, usages: Usages) -> None:
        self._values, self._usages, self._grammar = values, usages, usages.grammar
        grammar = usages.grammar
        self._openers = (grammar.lead_ins & grammar.joiners).union(grammar.words.phrases("openers"))

    def repaired(self, whole: Said, keep_courtesy: bool = False) -> Said:
        """At least one token is left. Where there is nothing to repair, this is `whole` itself."""
        said, keys, grammar = whole, whole.keys, self._grammar
        if not grammar.fillers.isdisjoint(keys):
            said = said.without(self._fillers(said))
        if not (keep_courtesy or grammar.courtesy_openers.isdisjoint(keys)):
            bare = said.without(self._courtesy(said))
            said = said if bare is said else bare._replace(lost_courtesy=True)
        if said.tokens[0].key in self._openers and self._usages.is_example(
            said.tokens[1:]
        ):  # "okay let's go"
            said = said.without([(range(1), "")])
        if "-" in whole.text or len(set(keys)) < len(keys):
            said = said.without(self._stutters(said))
        if not grammar.cue_words.isdisjoint(keys[1:-1]):
            from dunnock.nlu.repair.corrections import Correction

            for _ in range(_MOST_CORRECTIONS):
                correction = Correction(said, self._values, self._usages)
                if not (kept := correction.kept()):
                    said = said._replace(open_cue=cue) if (cue := correction.open_cue()) else said
                    break
                said = said.only(kept)
        # An example means what it was taught to: "help help", "nothing else, thank you".
        return whole if said is not whole and self._usages.is_example(whole.tokens) else said

    def _fillers(self, said: Said) -> _Cuts:
        """The "oh" of "oh seven seven" is a digit, and not one of them."""
        runs = number_runs(said.text, said.tokens)
        meant = self._names(said).union(*(run for run in runs if len(run) > 2))
        for kind, span in self._grammar.words.segments(said.keys):
            if kind is Kind.FILLERS and span.start not in meant:
                yield span, ""

    def _courtesy(self, said: Said) -> _Cuts:
        """None where it is most of what is said: "thanks", "yes please"."""
        keys, grammar = said.keys, self._grammar
        segments = list(grammar.words.segments(keys))
        others = [span.start for kind, span in segments if kind is Kind.OTHER]
        spans = [span for kind, span in segments if kind in _POLITENESS] if others else []
        names = self._names(said) if spans else set()
        for span in (span for span in spans if span.start not in names):
            first = keys[span.start]
            is_first, is_last = span.start < others[0], span.start > others[-1]
            is_set_off = said.is_paused(span.start) and said.is_paused(span.stop)
            marks = grammar.marks(keys[span.start : span.stop + 1])
            is_request = marks[:1] == [(Sign.REQUEST, 0, len(span))]
            if first in grammar.apologies:  # within a sentence, it may begin a correction
                is_empty = is_first or is_last
            elif first in grammar.copulas:  # "can you", but not in "what can you do"
                is_empty = is_request and (is_first or is_set_off or is_last)
            elif first in grammar.thanking:  # but not in "thanks for it" or "tell her thanks"
                is_empty = is_set_off or (is_last and not self._is_message(keys))
            else:
                is_empty = is_request or is_first or is_last or is_set_off
            if is_empty:
                yield span, POLITE * is_request

    def _is_message(self, keys: list[str]) -> bool:
        return any(mark.sign is Sign.SAYING for mark in self._grammar.marks(keys))

    def _stutters(self, said: Said) -> _Cuts:
        """The first of two sayings: "the the", "go to, go to", "ki- kitchen"."""
        tokens, keys, start = said.tokens, said.keys, 0
        names = None
        while start < len(keys) - 1:
            gap = said.text[tokens[start].end : tokens[start + 1].start]
            is_cut_off = gap[:1] == "-" and (len(gap) > 1 or len(keys[start]) == 1)
            if is_cut_off and keys[start].isalpha() and keys[start + 1].startswith(keys[start]):
                yield range(start, start + 1), ""
            elif gap and (length := self._repeated(keys, start)):
                names = self._names(said) if names is None else names
                if not names.issuperset((start, start + length)):  # "Bora Bora"
                    yield range(start, start + length), ""
                start += length - 1
            start += 1

    def _repeated(self, keys: list[str], start: int) -> int:
        """Digits, letters, unknown names and the "on" of "on on Monday" are meant twice."""
        first, grammar = keys[start], self._grammar
        for length in range(1, _LONGEST_STUTTER + 1):
            if keys[start : start + length] == keys[start + length : start + 2 * length]:
                if length == 1 and first in grammar.opposites and first in grammar.prepositions:
                    return 0
                is_plain = grammar.is_plain(first) or first in grammar.persons
                is_known = len(first) > 1 and first.isalpha() and first in self._usages.vocabulary
                return length if is_plain or is_known or first in grammar.verbs else 0
        return 0

    def _names(self, said: Said) -> set[int]:
        return {i for name in self._values.find(said.tokens) for i in range(name.start, name.stop)}
