"""Makes sure that a plain English cry for help is never missed.

A cry is learned like any intent. A matching pattern adds to the model's confidence, so that the
robot at least asks whether to call someone.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from dunnock.language.cries import ANY, CRIES, EMERGENCY, NOT_NOW, SHOUT
from dunnock.nlu.verdict import parse_of
from dunnock.records import Doubt, Frame, Parse, Reason

_FAINT, _ASK, _CALL, _SURE = 0.1, 0.25, 0.5, 0.9


class Cries:
    """`alarm_of` gives the urgent intent that a project's models find in a sentence, if any."""

    def __init__(self, urgent: tuple[str, ...], alarm_of: Callable[[str], str | None]) -> None:
        self._urgent, self._alarm_of = urgent, cache(alarm_of)

    def heard(self, parse: Parse) -> Parse:
        """The parse as an alarm, or as one to ask about, if its words call for that."""
        words = parse.text.lower().replace("’", "'")
        if not ANY.search(words):
            return parse
        if re.match(SHOUT, words) and (intent := self._alarm_of(EMERGENCY.sample)):
            return _read_as(parse, intent, 1.0)
        if any(frame.intent in self._urgent for frame in parse.doubted):  # "... last year"
            return parse
        chance = sum(i.confidence for i in parse.intent_ranking if i.name in self._urgent)
        is_other_talk = chance < _FAINT and any(i.confidence > _SURE for i in parse.intent_ranking)
        patterns = [(cry, cry.plain, _ASK if is_other_talk else _CALL) for cry in CRIES]
        # "Don't call anyone, he only fainted" is taken at its word.
        if not any(frame.negated and frame.intent in self._urgent for frame in parse.frames):
            patterns += [(cry, cry.figurative, _ASK) for cry in CRIES if cry.figurative]
        for cry, pattern, weight in patterns:
            if re.search(rf"\b({pattern})", words) and (intent := self._alarm_of(cry.sample)):
                is_over = re.search(NOT_NOW, words)
                confidence = max(chance, _ASK) if is_over else min(chance + weight, 1.0)
                return _read_as(parse, intent, confidence)
        return parse


def _read_as(parse: Parse, intent: str, confidence: float) -> Parse:
    text = parse.text
    frame = Frame(intent, False, 0, len(text), (), confidence)
    if confidence < _CALL:
        frame = replace(frame, doubts=(Doubt(Reason.MAYBE_URGENT, 0, len(text), text),))
    return parse_of(text, [frame], [parse.intent_ranking])
