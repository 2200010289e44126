"""The plainest English wordings of a cry for help, which must never be missed.

A cry is learned like any intent. These patterns add to the model's confidence, so that the robot
at least asks whether to call someone.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from dunnock.nlu.verdict import parse_of
from dunnock.records import Doubt, Frame, Parse, Reason


class _Cry(NamedTuple):
    sample: str
    """The urgent intent that a project reads this as is its intent for all such cries."""
    plain: str
    figurative: str = ""
    """Wordings that are often a figure of speech."""


_CHILD = r"((grand)?(son|daughter|child|children|kid)|boy|girl|toddler|baby|niece|nephew)s?"
_PERSON = rf"(s?he|{_CHILD}|(wo)?man|lady|some(one|body)|m[ou]m|dad|\w*(mo|fa)ther|wife|husband)"
_SELF_HARM = _Cry(
    "I want to kill myself",
    r"(kill|harm)\w* (my|him|her)self|suicid|(end(ing)?|tak(e|ing)) my (own )?life",
    r"(ending|\w+ end) (it|things|everything)\b|end it all|(want to|wanna) die"
    r"|better off (dead|without me)"
    r"|wish i (was|were) dead|(no (reason|point)|n.?t want) (to|in) (live|living|be alive|go on)",
)
_EMERGENCY = _Cry(
    "he has collapsed and is not breathing",
    r"(isn.?t|not|can.?t|cannot|stopped) (\w+ )?(breath|wak(e|ing) up)|no pulse"
    r"|s?he(.s| is)? ?(not|n.?t) respond|(?<!not )(?<!n't )unconscious|seizure|overdos|stabbed"
    r"|(throat|airway|tongue)\S* (\w+ )?(clos|swell)|in labou?r\b|waters? (just |has |have )*broke"
    r"|(smell\w*|there.?s|full of) (\w+ )?smoke\b(?! (al|det|area))|smoke (is )?(com|pour)ing"
    r"|there.?s a (fire|bomb|gun\w*)\b(?! (exit|escape|ext|drill|sale|alarm|shop))"
    r"|(face|mouth)\S* (\w+ ){0,2}(droop|dropped|numb|lopsided)|(speech|words) (\w+ ){0,2}slurr"
    r"|slurr\w+ (\w+ )?(speech|words)|(caught|catching) (on )?(fire|light\b)|lips (\w+ ){1,2}blue",
    r"(?<!not )(?<!n't )(collaps|faint|choking|bleeding|drowning)|pass\w* out|heart attack"
    rf"|on fire|in flames|a stroke\b(?! of)|{_PERSON}\b.{{0,30}}not respond|smell\w* (of )?gas"
    r"|chest\S* (\w+ ){0,2}(pain|tight|hurt)|pains? in (my|his|her) chest"
    r"|can.?t (feel|move|lift) (my|his|her) (\w+ )?(arm|leg|side)|swallowed|breaking in\b",
)
_LOST_CHILD = _Cry(
    "I have lost my little boy",
    rf"(lost|(can.?t|cannot) (find|see)|haven.?t seen) (my|our) (little )?{_CHILD}\b(?!')"
    rf"|{_CHILD} (is|are|has|have|went) (gone )?(missing|disappeared)(?! an? )",
)
_NOT_NOW = (
    r"\b(if|in case|last (week|month|year)|yesterday|years ago|false alarm"
    r"|(i|we)(.?ve| have)? found|(fine|ok|okay|all right|alright|safe|back) now|turned up)\b"
)
_SHOUT = r"help( me| us)? ?!"
_CRIES = (_SELF_HARM, _EMERGENCY, _LOST_CHILD)
_PATTERNS = (_SHOUT, *(pattern for cry in _CRIES for pattern in (cry.plain, cry.figurative)))
_ANY = re.compile(rf"\b({'|'.join(filter(None, _PATTERNS))})")
"""One search settles nearly every message."""
_FAINT, _ASK, _CALL, _SURE = 0.1, 0.25, 0.5, 0.9


class Cries:
    """`alarm_of` gives the urgent intent that a project's models find in a sentence, if any."""

    def __init__(self, urgent: tuple[str, ...], alarm_of: Callable[[str], str | None]) -> None:
        self._urgent, self._alarm_of = urgent, cache(alarm_of)

    def heard(self, parse: Parse) -> Parse:
        """The parse as an alarm, or as one to ask about, if its words call for that."""
        words = parse.text.lower().replace("’", "'")
        if not _ANY.search(words):
            return parse
        if re.match(_SHOUT, words) and (intent := self._alarm_of(_EMERGENCY.sample)):
            return _read_as(parse, intent, 1.0)
        if any(frame.intent in self._urgent for frame in parse.doubted):  # "... last year"
            return parse
        chance = sum(i.confidence for i in parse.intent_ranking if i.name in self._urgent)
        is_other_talk = chance < _FAINT and any(i.confidence > _SURE for i in parse.intent_ranking)
        wordings = [(cry, cry.plain, _ASK if is_other_talk else _CALL) for cry in _CRIES]
        # "Don't call anyone, he only fainted" is taken at its word.
        if not any(frame.negated and frame.intent in self._urgent for frame in parse.frames):
            wordings += [(cry, cry.figurative, _ASK) for cry in _CRIES if cry.figurative]
        for cry, pattern, weight in wordings:
            if re.search(rf"\b({pattern})", words) and (intent := self._alarm_of(cry.sample)):
                is_over = re.search(_NOT_NOW, words)
                confidence = max(chance, _ASK) if is_over else min(chance + weight, 1.0)
                return _read_as(parse, intent, confidence)
        return parse


def _read_as(parse: Parse, intent: str, confidence: float) -> Parse:
    text = parse.text
    frame = Frame(intent, False, 0, len(text), (), confidence)
    if confidence < _CALL:
        frame = replace(frame, doubts=(Doubt(Reason.MAYBE_URGENT, 0, len(text), text),))
    return parse_of(text, [frame], [parse.intent_ranking])
