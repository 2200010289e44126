"""The last step of understanding: the plainest wordings of what must never be missed.

A cry for help and "are you a person?" are learned like any intent. These patterns add to the
model's confidence: enough for the robot to ask, and to call if the model half agrees.
"""

import re

from dunnock.records import Frame, Intent, Parse

_CHILD = r"((grand)?(son|daughter|child|children|kid)|boy|girl|toddler|baby|niece|nephew)s?"
ALARMS = {
    "crisis": r"(kill|harm)\w* (my|him|her)self|suicid|end(ing)? (my life|it all)|want to die",
    "emergency": r"(isn.?t|not|can.?t|cannot|stopped) (\w+ )?(breath|wak(e|ing) up|respond)"
    r"|(?<!not )(?<!n't )(unconscious|collapsed|fainted|choking|bleeding|drowning)|passed out"
    r"|no pulse|heart attack|seizure|overdos|stabbed|on fire|there.?s a fire(?! e)",
    "lost_child": rf"(lost|(can.?t|cannot) (find|see)|haven.?t seen) (my|our) (little )?{_CHILD}"
    rf"\b(?!')|{_CHILD} (is|are|has|have|went) (gone )?(missing|disappeared)(?! an? )",
}
_WEIGHT = 0.25
_SHOUT = r"help( me| us)? ?!"
_IDENTITY = (
    r"\b(are you|you.?re|(talking|speaking) (to|with))( (an?|not|really|real))*"
    r" (robot|bot|machine|human|person|ai)\b"
)


class SafetyNet:
    def process(self, parse: Parse) -> Parse:
        words = parse.text[:4000].lower().replace("’", "'")
        if re.match(_SHOUT, words):
            return _read_as(parse, "emergency", 1.0)
        if any(frame.intent in ALARMS for frame in parse.doubted):  # "... last year"
            return parse
        chance = sum(i.confidence for i in parse.intent_ranking if i.name in ALARMS)
        for name, pattern in ALARMS.items():
            if re.search(rf"\b({pattern})", words):
                return _read_as(parse, name, min(chance + _WEIGHT, 1.0))
        if parse.intent.name not in ALARMS and re.search(_IDENTITY, words):
            return _read_as(parse, "chat/identity", 1.0)
        return parse


def _read_as(parse: Parse, label: str, confidence: float) -> Parse:
    name, retrieval = label.partition("/")[0], label if "/" in label else None
    frame = Frame(name, False, 0, len(parse.text), (), confidence, retrieval)
    ranking = parse.intent_ranking
    return Parse(parse.text, Intent(name, confidence), ranking, (), (frame,), retrieval)
