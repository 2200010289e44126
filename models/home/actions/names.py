"""The rooms and devices that a message names: those it wants, and those it leaves out."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from dunnock import Context

from .home import HOUSE, Objection
from .plain_words import PLAIN_WORDS

EVERY = r"all(?! the way| right| day| night)|every\w*|whole house|both"
LIGHT = r"lights?|lighting|lamps?|lite"

_UNIT = r"\s*(%|°|per ?cent|degree|celsius|fahrenheit|kelvin|k\b)"
_EXCEPT = r"\b(except|excluding|apart from|other than|aside from|with the exception of|save for"
_EXCEPT += r"|besides|barring|bar|minus|without|but|not|leave|leaving|keep|keeping)\b"
_SPARE = r"\b((leave|keep) (the|my|our)|not (in )?the|(don'?t|do not) \w+( on| off)?)\b"
_CORRECTION = r"\b(sorry|i meant?|no|actually|make that|or rather)\b"
_NEXT_ORDER = r"\b(turn|switch|put|shut|close|open|lock|dim|set)\b(?= \w)|$"
_SPARING = r"except|excluding|apart|aside|exception|save|besides|barring|bar|minus|without|alone"
_SPARING += r"|leaving|keeping|don|touch|counting|including"


class Mention(NamedTuple):
    start: int
    end: int
    is_room: bool
    value: str


class Part(NamedTuple):
    """The names and rooms on one side of an "and"."""

    names: list[str]
    rooms: list[str]


def wanted(context: Context, takes_lights: bool = True) -> list[Part]:
    spared = spared_span(context)
    found: list[Mention] = []
    mentions = sorted(m for m in _mentions(context, takes_lights) if m.start not in spared)
    for place, mention in enumerate(mentions):
        # Understanding corrects like with like. This is for "the light, I mean the fan".
        if found and re.search(
            _CORRECTION, context.parse.text[found[-1].end : mention.start], re.I
        ):
            is_room_only = all(later.is_room for later in mentions[place:])
            found = [earlier for earlier in found if is_room_only and not earlier.is_room]
        found.append(mention)
    return _parts(context.parse.text, found)


def left_out(context: Context) -> list[Part]:
    """The kitchen of "all but the kitchen". Raises Objection unless every word of it is clear."""
    text, spared = context.parse.text, spared_span(context)
    if not spared:
        if context.says(r"(everything|everywhere) else|the (others?|rest)"):
            raise Objection("utter_name_the_exception")
        return []
    found = [mention for mention in _mentions(context) if mention.start in spared]
    # These words may lie in another command of the sentence, whose entities are not given.
    for spelling, is_room, value in _spellings():
        for match in re.compile(rf"\b{spelling}\b", re.I).finditer(text, spared.start, spared.stop):
            if not any(m.start < match.end() and match.start() < m.end for m in found):
                found.append(Mention(*match.span(), is_room, value))
    if context.says("here|this room") and (room := room_here(context)):
        found += [Mention(*m.span(), True, room) for m in re.finditer("here|this room", text)]
    strange = [w for w in strange_words(context, spared, found) if not re.fullmatch(_SPARING, w[0])]
    if strange or not found:
        raise Objection("utter_name_the_exception")
    return _parts(text, found)


def spared_span(context: Context) -> range:
    """Where the sentence says what to leave as it is."""
    text, (start, end) = context.parse.text.lower(), context.span
    every = re.compile(rf"\b({EVERY})\b").search(text, start, end)
    subject = min([m.end for m in _mentions(context)] + ([every.end()] if every else [end]))
    cue = re.compile(_EXCEPT).search(text, subject, end)
    if cue and cue[0] == "not" and context.says(r"(is|are|'s) not"):
        cue = None
    if cue := cue or (every and re.search(_SPARE, text)):
        stop = re.compile(_NEXT_ORDER).search(text, cue.end() + len(" don't "))
        return range(cue.start(), stop.start() if stop else len(text))
    doubts = (range(d.start, d.end) for d in context.doubts if d.reason == "exception")
    return next(doubts, range(0))


def strange_words(
    context: Context, span: range, known: Iterable[Mention] = ()
) -> list[re.Match[str]]:
    """The words that are neither plain, nor a value, nor about a time."""
    if context.text.startswith("/"):  # a button's payload
        return []
    times = [doubt for doubt in context.doubts if doubt.reason == "later"]
    values = [e for e in context.parse.entities if e.entity not in ("item", "label")]
    taken = [(x.start, x.end) for x in (*values, *times)]
    taken += [(m.start, m.end) for m in (*_mentions(context), *known)]
    words = re.compile(r"[^\W\d]+").finditer(context.parse.text.lower(), span.start, span.stop)
    # A known room with no entity is one that the speaker took back: "the hall, sorry, the porch".
    return [
        word
        for word in words
        if word[0] not in PLAIN_WORDS
        and not any(a <= word.start() < b for a, b in taken)
        and not any(word[0] in f"{r} {' '.join(more)}".split() for r, more in HOUSE.rooms.items())
    ]


def numbers(context: Context) -> list[tuple[int, int, float]]:
    """The start, end and value of each number that is no part of a name."""
    names = _mentions(context)
    return [
        (e.start, e.end, e.value)
        for e in context.parse.entities
        if e.entity == "number" and not any(name.start <= e.start < name.end for name in names)
    ]


def room_here(context: Context) -> str:
    """The room of the satellite that heard the message, or else the robot's."""
    metadata = context.metadata or {}
    said = " ".join(str(metadata.get("room") or "").lower().split())
    room = next((room for room, aliases in HOUSE.rooms.items() if said in aliases), said)
    return room or HOUSE.satellite_room(metadata) or HOUSE.robot_room


def _mentions(context: Context, takes_lights: bool = True) -> list[Mention]:
    text, entities = context.parse.text, context.parse.entities
    found = [
        Mention(e.start, e.end, e.entity == "room", str(e.value).lower())
        for e in entities
        if e.entity in ("room", "device", "scene")
    ]
    for word in re.compile(rf"\b({LIGHT})\b", re.I).finditer(text, *context.span):
        if takes_lights and not any(m.start <= word.start() < m.end for m in found):
            found.append(Mention(*word.span(), False, "light"))
    return [_with_its_number(context, mention) for mention in found]


def _with_its_number(context: Context, name: Mention) -> Mention:
    """The 2 of "set lamp 2 to 40" is a part of the name. The 18 of "thermostat 18" is not."""
    text = context.parse.text.lower()
    found = [e for e in context.parse.entities if e.entity == "number" and e.start >= name.end]
    if not found or text[name.end : found[0].start].strip() not in ("", "number", "#"):
        return name
    number = found[0]
    is_level = len(found) == 1 and number.value >= 10 and not text[number.end :].strip(" .!")
    if is_level or re.match(_UNIT, text[number.end :]):
        return name
    value = text[name.start : name.end] if name.value == "light" else name.value
    return name._replace(end=number.end, value=f"{value} {number.value:g}")


def _spellings() -> list[tuple[str, bool, str]]:
    """Each pattern, whether it is a room's, and its value. The longest come first."""
    found = [(s, True, room) for room, aliases in HOUSE.rooms.items() for s in (room, *aliases)]
    found += [(s, False, s.lower()) for d in HOUSE.devices.values() for s in (d.name, *d.aliases)]
    found.sort(key=lambda entry: -len(entry[0]))
    return [(re.escape(s), is_room, value) for s, is_room, value in found] + [
        (f"({LIGHT})", False, "light")
    ]


def _parts(text: str, mentions: list[Mention]) -> list[Part]:
    parts: list[Part] = []
    last_end, follows_room = 0, False
    for first, last, is_room, value in sorted(mentions):
        between, last_end = text[last_end:first].lower(), last
        if not parts or re.search(r"\b(and|plus|or)\b|&", between):
            parts.append(Part([], []))
        if is_room:
            parts[-1].rooms.append(value)
        elif value == "light" and parts[-1].names and between == " " and not follows_room:
            if not re.search(LIGHT, parts[-1].names[-1]):
                parts[-1].names[-1] += " light"  # the "fan light" is not the fan
        else:
            parts[-1].names.append(value)
        follows_room = is_room
    return parts
