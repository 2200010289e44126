"""The last step of understanding: the plainest wordings of what must never be missed.

A cry for help and "are you a person?" are learned like any intent, and the domain marks the first
as urgent. These patterns catch them where the model is unsure.
"""

import re

from dunnock.records import Frame, Intent, Parse

_CHILD = r"((grand)?(son|daughter|child|children|kid)|boy|girl|toddler|baby|niece|nephew)s?"
PATTERNS = {
    "emergency": r"(isn.?t|not|can.?t|cannot|stopped) (\w+ )?(breath|wak(e|ing) up|respond)"
    r"|(?<!not )(?<!n't )(unconscious|collapsed|fainted|choking|bleeding)|passed out|no pulse"
    r"|heart attack|seizure|overdos|stabbed|on fire|there.?s a fire(?! e)|^help( me| us)? ?!",
    "lost_child": rf"(lost|(can.?t|cannot) (find|see)|haven.?t seen) (my|our) (little )?{_CHILD}"
    rf"\b(?!')|{_CHILD} (is|are|has|have|went) (gone )?(missing|disappeared)(?! an? )",
    "chat/identity": r"(are you|you.?re|(talking|speaking) (to|with))( (an?|not|really|real))*"
    r" (robot|bot|machine|human|person|ai)\b",
}


class SafetyNet:
    def process(self, parse: Parse) -> Parse:
        words = parse.text[:4000].lower().replace("’", "'")
        for label, pattern in PATTERNS.items():
            is_doubted = any(frame.intent == label for frame in parse.doubted)  # "... last year"
            if not is_doubted and re.search(rf"(?<!\w)({pattern})", words):
                name, retrieval = label.partition("/")[0], label if "/" in label else None
                frame = Frame(name, False, 0, len(parse.text), (), 1.0, retrieval)
                ranking = parse.intent_ranking
                return Parse(parse.text, Intent(name, 1.0), ranking, (), (frame,), retrieval)
            if parse.intent.name == label:  # an alarm that the model heard outranks the rest
                break
        return parse
