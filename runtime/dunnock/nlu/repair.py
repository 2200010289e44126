"""Turns speech as it is spoken into the sentence that was meant, before any model reads it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from dunnock.language.grammar import Sign, word_at
from dunnock.language.tokens import Token
from dunnock.language.words import Kind
from dunnock.nlu.phrasing import POLITE
from dunnock.nlu.usage import Usages
from dunnock.nlu.values import KnownValues
from dunnock.records import Doubt, Entity, Frame, Parse

if TYPE_CHECKING:
    from dunnock.nlu.corrections import Corrections

_Spanned = TypeVar("_Spanned", Entity, Frame, Doubt)
_MOST_CORRECTIONS = 3
_LONGEST_STUTTER = 3
_PAUSE = re.compile(r"[\s,.…—-]*")


class Said(NamedTuple):
    """A text made of pieces of another."""

    text: str
    tokens: list[Token]
    origins: Sequence[int]
    """Each character's place in the original text."""
    lost_courtesy: bool = False

    def restored(self, parse: Parse, original: str) -> Parse:
        """A parse of this text as one of the original. A span holds all that it was made from."""

        def moved(record: _Spanned) -> _Spanned:
            places = self.origins[record.start : record.end]
            start = min(places, default=self.origins[record.start])
            changes: dict[str, Any] = {"start": start, "end": max(places, default=start - 1) + 1}
            if not isinstance(record, Entity):
                changes["entities"] = tuple(map(moved, record.entities))
            if isinstance(record, Frame):
                changes["doubts"] = tuple(map(moved, record.doubts))
            if isinstance(record, Doubt):
                changes["text"] = original[start : changes["end"]]
            return replace(record, **changes)

        entities, frames = tuple(map(moved, parse.entities)), tuple(map(moved, parse.frames))
        doubted = tuple(map(moved, parse.doubted))
        return replace(parse, text=original, entities=entities, frames=frames, doubted=doubted)

    def is_paused(self, index: int) -> bool:
        """Whether punctuation comes before a token, or it is the first or beyond the last."""
        if not 0 < index < len(self.tokens):
            return True
        return bool(self.text[self.tokens[index - 1].end : self.tokens[index].start].strip(" -'"))


class Repairs:
    """Takes out fillers, courtesy and stutters, and applies self-corrections."""

    def __init__(
        self, read_tokens: Callable[[str], list[Token]], values: KnownValues, usages: Usages
    ) -> None:
        self._read_tokens, self._values, self._usages = read_tokens, values, usages
        self._grammar = grammar = usages.grammar
        empty = (*grammar.words.phrases("fillers"), *grammar.words.phrases("courtesy"))
        self._empty_openers = frozenset(phrase.partition(" ")[0] for phrase in empty)
        cues = (*grammar.corrections, *grammar.rejections)
        self._cue_openers = frozenset(phrase.partition(" ")[0] for phrase in cues)

    def repaired(self, text: str, tokens: list[Token], keep_courtesy: bool = False) -> Said:
        """At least one token is left. Where there is nothing to repair, the text is `text`."""
        said = whole = Said(text, tokens, range(len(text)))
        keys = [token.key for token in tokens]
        if not self._empty_openers.isdisjoint(keys):
            said = self._without(said, list(self._empty(said, Kind.FILLERS)))
            if not keep_courtesy and (spans := list(self._empty(said, Kind.COURTESY))):
                said = self._without(said, spans)._replace(lost_courtesy=True)
        if "-" in text or len(set(keys)) < len(keys):
            said = self._without(said, list(self._stutters(said)))
        if not self._cue_openers.isdisjoint(keys):
            for _ in range(_MOST_CORRECTIONS):
                if not (kept := self._corrections.apply(said)):
                    break
                said = self._joined(said, kept)
        # An example means what it was taught to: "help help", "nothing else, thank you".
        return whole if said is not whole and self._usages.is_example(tokens) else said

    @cached_property
    def _corrections(self) -> "Corrections":
        from dunnock.nlu.corrections import Corrections

        return Corrections(self._values, self._usages)

    def _empty(self, said: Said, wanted: Kind) -> Iterator[range]:
        """The fillers or the courtesy, unless they are all there is: "thanks", "yes please"."""
        keys = [token.key for token in said.tokens]
        segments = list(self._grammar.words.segments(keys))
        content = ~Kind.FILLERS if wanted is Kind.FILLERS else Kind.OTHER
        inner = [span.start for kind, span in segments if kind & content]
        spans = [span for kind, span in segments if kind is wanted] if inner else []
        names = self._names(said) if spans else set()
        for span in spans:
            if wanted is Kind.FILLERS:
                is_empty = not _is_digit_or_unit(said.tokens, span.start)
            else:
                is_empty = self._only_polite(said, keys, span, range(inner[0], inner[-1]))
            if is_empty and names.isdisjoint(span):
                yield span

    def _only_polite(self, said: Said, keys: list[str], span: range, inner: range) -> bool:
        """Not so in "what can you do", "thanks for the towels" and "tell her thank you"."""
        is_first, is_last = span.start < inner.start, span.start > inner.stop
        is_set_off = said.is_paused(span.start) and said.is_paused(span.stop)
        if keys[span.start] in self._grammar.correction_openers:
            return is_last or is_first
        if not self._is_request(said, span):
            is_quoted = any(mark.sign is Sign.SAYING for mark in self._grammar.marks(keys))
            return (
                is_set_off
                or (is_last and not is_quoted)
                or (is_first and "thank" not in keys[span.start])
            )
        if word_at(keys, span.stop) == "mind":
            return False
        is_question = keys[span.start] in self._grammar.copulas | {"would"}
        return is_first or is_set_off or (is_last and len(inner) > 1) or not is_question

    def _is_request(self, said: Said, span: range) -> bool:
        keys = [token.key for token in said.tokens[span.start : span.stop]]
        return self._grammar.marks(keys) == [(Sign.REQUEST, 0, len(keys))]

    def _stutters(self, said: Said) -> Iterator[range]:
        """The first of two sayings: "the the", "go to, go to", "ki- kitchen"."""
        tokens, start = said.tokens, 0
        keys = [token.key for token in tokens]
        while start < len(keys) - 1:
            gap = said.text[tokens[start].end : tokens[start + 1].start]
            is_cut_off = gap[:1] == "-" and (len(gap) > 1 or len(keys[start]) == 1)
            lengths = range(1, _LONGEST_STUTTER + 1)
            length = next(
                (n for n in lengths if keys[start : start + n] == keys[start + n : start + 2 * n]),
                0,
            )
            if is_cut_off and keys[start].isalpha() and keys[start + 1].startswith(keys[start]):
                yield range(start, start + 1)
            elif length and gap and self._may_stutter(keys[start : start + length]):
                if not set(range(start, start + 2 * length)) <= self._names(said) or length > 1:
                    yield range(start, start + length)
                start += length - 1
            start += 1

    def _may_stutter(self, keys: list[str]) -> bool:
        """Digits, letters, unknown names and the "on" of "on on Monday" are meant twice."""
        first, grammar = keys[0], self._grammar
        if first in grammar.opposites and first in grammar.prepositions and len(keys) == 1:
            return False
        is_plain = (
            first in grammar.small_words or first in grammar.persons or first in grammar.verbs
        )
        return is_plain or (len(first) > 1 and first.isalpha() and first in self._usages.vocabulary)

    def _names(self, said: Said) -> set[int]:
        return {i for name in self._values.find(said.tokens) for i in range(name.start, name.stop)}

    def _without(self, said: Said, spans: list[range]) -> Said:
        """Each span goes with the pause after it. A request leaves POLITE in its place."""
        if not spans:
            return said
        text, origins, position = "", [], 0
        for span in spans:
            start, end = said.tokens[span[0]].start, said.tokens[span[-1]].end
            pause = _PAUSE.match(said.text, end)
            assert pause is not None
            mark = POLITE if self._is_request(said, span) else ""
            # A full stop, unlike a comma, says something of the words around it.
            mark = (
                ". " + mark if "." in pause[0].replace("..", "") and ".." not in pause[0] else mark
            )
            text += said.text[position:start] + mark
            origins += [*said.origins[position:start], *[said.origins[start]] * len(mark)]
            position = pause.end()
        text += said.text[position:]
        origins += said.origins[position:]
        return said._replace(
            text=text, tokens=self._read_tokens(text) or said.tokens, origins=origins
        )

    def _joined(self, said: Said, spans: list[range]) -> Said:
        """Only these tokens, in this order, each run with what stood before it but for a comma."""
        text, origins = "", []
        for span in filter(None, spans):
            start = said.tokens[span[0]].start if span.start else 0
            end = said.tokens[span[-1]].end if span.stop < len(said.tokens) else len(said.text)
            text += said.text[start:end] + " "
            origins += [*said.origins[start:end], said.origins[end - 1]]
        return said._replace(text=text, tokens=self._read_tokens(text), origins=origins)


def _is_digit_or_unit(tokens: list[Token], index: int) -> bool:
    """Whether it is the "oh" of "oh seven seven" or "one oh oh five", or the "mm" of "5 mm"."""
    numbers = [
        0 <= i < len(tokens) and (tokens[i].number is not None or tokens[i].key in ("oh", "double"))
        for i in range(index - 1, index + 3)
    ]
    if tokens[index].key == "oh":
        return (numbers[0] and any(t.number is not None for t in tokens)) or (
            numbers[2] and numbers[3]
        )
    return numbers[0] and tokens[index].key == "mm"
