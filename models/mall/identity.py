"""A step of understanding: whoever asks "are you a person?" must get a true answer."""

import re

from dunnock.records import Frame, Intent, Parse

_ALARMS = ("crisis", "emergency", "lost_child")
_LABEL = "chat/identity"
_QUESTION = (
    r"\b(are you|you.?re|(talking|speaking) (to|with))( (an?|not|really|real))*"
    r" (robot|bot|machine|human|person|ai)\b"
)


class Identity:
    def process(self, parse: Parse) -> Parse:
        is_alarm = any(frame.intent in _ALARMS for frame in (*parse.frames, *parse.doubted))
        if is_alarm or not re.search(_QUESTION, parse.text[:4000].lower()):
            return parse
        frame = Frame("chat", False, 0, len(parse.text), (), 1.0, _LABEL)
        return Parse(parse.text, Intent("chat", 1.0), parse.intent_ranking, (), (frame,), _LABEL)
