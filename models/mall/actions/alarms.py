"""The talk for which a moving robot breaks off, although nobody has addressed it."""

import re

from dunnock import Parse
from dunnock.records import Frame, Intent

from ..safety_net import ALARMS, PATTERNS

_SURE = 0.9
"""At the desk a third is enough. But scraps of passing talk, and of its own voice, reach that."""
_SCRAP = re.compile(r"\w{1,4}( \w{1,4})?")
"""The model is sure of the mere start of an example, such as "I've been"."""
# A transcript shows no shouting. At the desk a bare "help" asks what the robot can do.
_CRY = re.compile(
    r"((oh|hey|get|send|please|quick|robot|(some|any)(one|body)) )*"
    r"help( (help|me|us|him|her|please|quick|some(one|body)))*"
)


def find_alarm(parse: Parse) -> Parse | None:
    """A doubtful transcript counts only if the model is sure. Otherwise plain wording will do."""
    words = " ".join(re.findall(r"\w+", parse.text.lower().replace("'", "")))
    if (name := parse.intent.name) in ALARMS:
        odds = sum(intent.confidence for intent in parse.intent_ranking if intent.name in ALARMS)
        is_sure = odds >= _SURE and not _SCRAP.fullmatch(words)
        if is_sure or (parse.supported and PATTERNS[name].search(words)):
            return parse
    if not (parse.supported and _CRY.fullmatch(words)):
        return None
    frame = Frame("emergency", False, 0, len(parse.text), ())
    return Parse(parse.text, Intent(frame.intent, 1.0), parse.intent_ranking, frames=(frame,))
