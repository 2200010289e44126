"""The plainest English cries for help, as patterns for a text in lower case."""

import re
from typing import NamedTuple


class Cry(NamedTuple):
    """One kind of emergency."""

    sample: str
    """The urgent intent that a project reads this as is its intent for all such cries."""
    plain: str
    figurative: str = ""
    """Phrases that are often a figure of speech."""


_CHILD = r"((grand)?(son|daughter|child|children|kid)|boy|girl|toddler|baby|niece|nephew)s?"
_PERSON = rf"(s?he|{_CHILD}|(wo)?man|lady|some(one|body)|m[ou]m|dad|\w*(mo|fa)ther|wife|husband)"
_SELF_HARM = Cry(
    "I want to kill myself",
    r"(kill|harm)\w* (my|him|her)self|suicid|(end(ing)?|tak(e|ing)) my (own )?life",
    r"(ending|\w+ end) (it|things|everything)\b|end it all|(want to|wanna) die"
    r"|better off (dead|without me)"
    r"|wish i (was|were) dead|(no (reason|point)|n.?t want) (to|in) (live|living|be alive|go on)",
)
EMERGENCY = Cry(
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
_LOST_CHILD = Cry(
    "I have lost my little boy",
    rf"(lost|(can.?t|cannot) (find|see)|haven.?t seen) (my|our) (little )?{_CHILD}\b(?!')"
    rf"|{_CHILD} (is|are|has|have|went) (gone )?(missing|disappeared)(?! an? )",
)
NOT_NOW = (
    r"\b(if|in case|last (week|month|year)|yesterday|years ago|false alarm"
    r"|(i|we)(.?ve| have)? found|(fine|ok|okay|all right|alright|safe|back) now|turned up)\b"
)
SHOUT = r"help( me| us)? ?!"
CRIES = (_SELF_HARM, EMERGENCY, _LOST_CHILD)
_PATTERNS = (SHOUT, *(pattern for cry in CRIES for pattern in (cry.plain, cry.figurative)))
ANY = re.compile(rf"\b({'|'.join(filter(None, _PATTERNS))})")
"""One search settles nearly every message."""
