"""The last step of understanding: the plainest wordings of what must never be missed.

A cry for help and "are you a person?" are learned like any intent. These patterns add to the
model's confidence, so that the robot at least asks whether to call someone.
"""

import re

from dunnock.records import Frame, Intent, Parse

ALARMS = ("crisis", "emergency", "lost_child")
_ASK, _CALL = 0.25, 0.5
_CHILD = r"((grand)?(son|daughter|child|children|kid)|boy|girl|toddler|baby|niece|nephew)s?"
_PLAIN = {
    "crisis": r"(kill|harm)\w* (my|him|her)self|suicid|end(ing)? my life",
    "emergency": r"(isn.?t|not|can.?t|cannot|stopped) (\w+ )?(breath|wak(e|ing) up)|no pulse"
    r"|s?he(.s| is)? ?(not|n.?t) respond|(?<!not )(?<!n't )unconscious|seizure|overdos|stabbed"
    r"|(throat|airway|tongue)\S* (\w+ )?(clos|swell)|in labou?r\b|waters? (just |has |have )*broke"
    r"|(smell\w*|there.?s|full of) (\w+ )?smoke\b(?! (al|det|area))|smoke (is )?(com|pour)ing"
    r"|there.?s a (fire|bomb|gun\w*)\b(?! (exit|escape|ext|drill|sale|alarm|shop))",
    "lost_child": rf"(lost|(can.?t|cannot) (find|see)|haven.?t seen) (my|our) (little )?{_CHILD}"
    rf"\b(?!')|{_CHILD} (is|are|has|have|went) (gone )?(missing|disappeared)(?! an? )",
}
_OFTEN_A_FIGURE_OF_SPEECH = {
    "crisis": r"end(ing)? (it|things|everything)\b|want to die",
    "emergency": r"(?<!not )(?<!n't )(collaps|faint|choking|bleeding|drowning)|pass\w* out"
    r"|heart attack|on fire|not respond",
}
_NOT_NOW = r"\b(if|in case|last (week|month|year)|yesterday|years ago|but (i|we) found)\b"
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
        is_other_talk = chance < 0.1 and any(i.confidence > 0.9 for i in parse.intent_ranking)
        is_over = re.search(_NOT_NOW, words) or (
            parse.frames and parse.retrieval_intent == "chat/all_clear"
        )
        plain = _ASK if is_other_talk else _CALL
        for patterns, weight in ((_PLAIN, plain), (_OFTEN_A_FIGURE_OF_SPEECH, _ASK)):
            for name, pattern in patterns.items():
                if re.search(rf"\b({pattern})", words):
                    confidence = max(chance, _ASK) if is_over else min(chance + weight, 1.0)
                    return _read_as(parse, name, confidence)
        if parse.intent.name not in ALARMS and re.search(_IDENTITY, words):
            return _read_as(parse, "chat/identity", 1.0)
        return parse


def _read_as(parse: Parse, label: str, confidence: float) -> Parse:
    name, retrieval = label.partition("/")[0], label if "/" in label else None
    frame = Frame(name, False, 0, len(parse.text), (), confidence, retrieval)
    ranking = parse.intent_ranking
    return Parse(parse.text, Intent(name, confidence), ranking, (), (frame,), retrieval)
