"""The talk for which a moving robot breaks off, although nobody has addressed it."""

import re

from dunnock import Parse
from dunnock.records import Frame, Intent

_ALARMS = ("emergency", "lost_child")
# A transcript shows no shouting. At the desk a bare "help" asks what the robot can do.
_CRY = re.compile(
    r"(\W*\b(oh|hey|please|quick|robot|some(one|body)|any(one|body)))*\W*\bhelp"
    r"(\W*\b(help|me|us|him|her|please|quick|some(one|body)))*\W*",
    re.IGNORECASE,
)


def find_alarm(parse: Parse) -> Parse | None:
    if parse.intent.name in _ALARMS:
        return parse
    if not _CRY.fullmatch(parse.text):
        return None
    frame = Frame("emergency", False, 0, len(parse.text), ())
    return Parse(parse.text, Intent(frame.intent, 1.0), parse.intent_ranking, frames=(frame,))
