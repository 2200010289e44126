"""A text under repair, which knows where each of its characters came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from dunnock.language.grammar import POLITE
from dunnock.language.tokens import Token
from dunnock.records import Doubt, Entity, Frame

_PAUSE = re.compile(r"[\s,.…—-]*")
_Spanned = TypeVar("_Spanned", Entity, Frame, Doubt)


class Draft(NamedTuple):
    """A text made of pieces of another."""

    text: str
    tokens: list[Token]
    original: str
    origins: Sequence[int]
    """Each character's place in the original text."""
    read_tokens: Callable[[str], list[Token]]
    lost_courtesy: bool = False
    """Whether words such as "please" and "thanks" were taken out."""
    open_cue: Doubt | None = None
    """A cue such as "no wait" whose correction could not be made."""

    @property
    def keys(self) -> list[str]:
        """The keys of its tokens."""
        return [token.key for token in self.tokens]

    def is_paused(self, index: int) -> bool:
        """Whether punctuation comes before a token, or it is the first or beyond the last."""
        if not 0 < index < len(self.tokens):
            return True
        gap = self.text[self.tokens[index - 1].end : self.tokens[index].start]
        return gap != ":" and bool(gap.strip(f" -'{POLITE}"))

    def without(self, cuts: Iterable[tuple[range, str]]) -> "Draft":
        """Each span of tokens goes, with the pause after it, and leaves a mark in its place."""
        if not (cuts := list(cuts)):
            return self
        if len(cuts) == 1 and (cuts[0][0].start == 0) != (cuts[0][0].stop == len(self.tokens)):
            return self._trimmed(*cuts[0])
        text, origins, position = "", [], 0
        for span, mark in cuts:
            start, end = self.tokens[span[0]].start, self.tokens[span[-1]].end
            pause = found[0] if (found := _PAUSE.match(self.text, end)) else ""
            if pause.count(".") == 1:  # a full stop, unlike a comma, ends the words before too
                mark = ". " + mark
            mark += POLITE * (POLITE in pause)
            text += self.text[position:start] + mark
            origins += [*self.origins[position:start], *[self.origins[start]] * len(mark)]
            position = end + len(pause)
        return self._of(text + self.text[position:], [*origins, *self.origins[position:]])

    def only(self, spans: Iterable[range]) -> "Draft":
        """These spans of tokens, in this order."""
        text, origins = "", []
        for span in filter(None, spans):
            start = self.tokens[span[0]].start if span.start else 0
            end = self.tokens[span[-1]].end if span.stop < len(self.tokens) else len(self.text)
            text += self.text[start:end] + " "
            origins += [*self.origins[start:end], self.origins[end - 1]]
        return self._of(text, origins)

    def restored(self, record: _Spanned) -> _Spanned:
        """A record with offsets into the original text. A span holds all that it was made from."""
        if isinstance(self.origins, range):  # nothing has moved
            return record
        places = self.origins[record.start : record.end]
        start = min(places, default=self.origins[record.start])
        changes: dict[str, Any] = {"start": start, "end": max(places, default=start - 1) + 1}
        if not isinstance(record, Entity):
            changes["entities"] = tuple(map(self.restored, record.entities))
        if isinstance(record, Frame):
            changes["doubts"] = tuple(map(self.restored, record.doubts))
        if isinstance(record, Doubt):
            changes["text"] = self.original[start : changes["end"]]
        return replace(record, **changes)

    def _trimmed(self, span: range, mark: str) -> "Draft":
        """A shortcut for "please ..." and "... please": no offset moves, and other tokens stay."""
        if span.start:
            start, end = self.tokens[span.start].start, self.tokens[-1].end
            text = self.text[:start] + mark.ljust(end - start) + self.text[end:]
            return self._replace(text=text, tokens=self.tokens[: span.start])
        start = self.tokens[span.stop].start
        mark = mark or POLITE * (POLITE in self.text[:start])
        return self._replace(
            text=mark.rjust(start) + self.text[start:], tokens=self.tokens[span.stop :]
        )

    def _of(self, text: str, origins: list[int]) -> "Draft":
        tokens = self.read_tokens(text)
        return self._replace(text=text, tokens=tokens, origins=origins) if tokens else self
