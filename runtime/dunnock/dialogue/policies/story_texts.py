"""End-to-end stories, whose user steps give text in place of an intent.

Such a step has its words for an intent, as in `user: is it far`, and a learned policy sees them as
a bag of words. This module decides when a message, too, is read by its words and not by the NLU.
"""

import math
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace

from dunnock.language.numbers import is_number
from dunnock.language.tokens import tokenize
from dunnock.records import FALLBACK_INTENT, Frame, Intent, Parse

_MARK = "user: "
_SIMILAR, _CLOSE = 0.5, 0.75
_UNSURE = 0.5
_MOST_CHARACTERS = 1_000


def text_intent(text: str) -> str:
    """The name that stands for a text. Which number it has makes no difference."""
    keys = (token.key for token in tokenize(text[:_MOST_CHARACTERS]))
    return _MARK + " ".join("0" if is_number(key) else key for key in keys)


def is_text_intent(name: str) -> bool:
    """Whether a name came from `text_intent`."""
    return name.startswith(_MARK)


def text_words(name: str) -> frozenset[str]:
    """The words of a name from `text_intent`."""
    return frozenset(name.removeprefix(_MARK).split())


def is_loose_reading(parse: Parse) -> bool:
    """Whether a message only resembles a story's text. It may get a response and no more."""
    return parse.intent.confidence < 1 and is_text_intent(parse.intent.name)


class StoryTexts:
    """The stories' texts, each with the action that it answers, or None if it opens a story."""

    def __init__(self, texts: Iterable[tuple[str, str | None]], negations: Container[str]) -> None:
        self._negations = negations
        self._after: dict[frozenset[str], set[str | None]] = {}
        for name, action in texts:
            self._after.setdefault(text_words(name), set()).add(action)
        self._with_word: dict[str, list[frozenset[str]]] = {}
        for words in self._after:
            for word in words:
                self._with_word.setdefault(word, []).append(words)
        self._masses = {words: sum(map(self._weight, words)) for words in self._after}

    def reading(self, parse: Parse, text: str, last_action: str | None) -> Parse | None:
        """The parse with `text` for its intent. None where the NLU's intent should stand."""
        name = text_intent(text)
        words = text_words(name)
        shared: dict[frozenset[str], float] = defaultdict(float)
        for word in words:
            weight = self._weight(word)
            for other in self._with_word.get(word, ()):
                shared[other] += weight
        mass, confidence = sum(map(self._weight, words)), 0.0
        for other, overlap in shared.items():
            cosine = overlap / math.sqrt(mass * self._masses[other])
            if cosine < _SIMILAR or any(word in self._negations for word in words ^ other):
                continue
            # One word in place of another may reverse a command: "lights on", "lights off".
            is_close = cosine >= _CLOSE and (words <= other or other <= words)
            if is_close and not self._after[other].isdisjoint((None, last_action)):
                confidence = 1.0
            elif parse.intent.name == FALLBACK_INTENT:
                confidence = max(confidence, _UNSURE)
        if not confidence:
            return None
        span = parse.frames[0] if len(parse.frames) == 1 else Frame("", False, 0, len(text), ())
        frame = Frame(name, False, span.start, span.end, parse.entities, confidence)
        return replace(parse, intent=Intent(name, confidence), frames=(frame,))

    def _weight(self, word: str) -> float:
        """The square of a word's IDF among the texts, so that sums of weights are dot products."""
        count = max(len(self._with_word.get(word, ())), 1)
        return (1 + math.log(len(self._after) / count)) ** 2
