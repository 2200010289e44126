"""What the words of a command for a device say, beyond its intent and its entities."""

import re
from typing import Any

from dunnock import Context

from .changes import KINDS, PRESETS, SETTERS, STEPS
from .home import Objection, named

_OF_ONE_KIND = r"bright\w*|dim\w*|dark\w*|degrees?|warm\w*|cool\w*|cold\w*|loud\w*|quiet\w*|volume"
_ABOUT_LIGHT = r"lights?|lighting|lamps?|lite|dark\w*|see|black|illuminate|everything"
_SWITCHING = "turn|switch|put|shut|flick|on|off|out|it|them|that|the|my|in|and"
_SWITCHING += "|back|again|now|all|please|can|could|would|you|for|me|just|um|uh|ok|okay|thanks"


def read_command(context: Context) -> str:
    """Dimming "to" 20 sets a level, and so does switching on "at" 20 percent."""
    intent = context.parse.intent.name
    if read_setting(context) is not None:
        if intent in STEPS and context.says("to") and not context.says("by"):
            return STEPS[intent].setter
        if intent == "turn_on" and context.says(r"percent|per cent|\d+(?=%)"):
            return "set_brightness"
    return intent


def read_setting(context: Context) -> Any:
    """A colour, or the last number, as in "from 20 to 60"."""
    if context.parse.intent.name == "set_color":
        return context.entity("color")
    names = [e for e in context.parse.entities if e.entity in ("room", "device", "scene")]
    numbers = [
        e.value
        for e in context.parse.entities
        if e.entity == "number" and not any(name.start <= e.start < name.end for name in names)
    ]
    amounts = numbers or [PRESETS[word] for word in named(context, "preset") if word in PRESETS]
    if not amounts and context.parse.intent.name in STEPS:  # "a degree warmer"
        return 1 if context.says("a degree") else None
    return amounts[-1] if amounts else None


def suitable_kinds(context: Context, command: str) -> list[str]:
    """The kinds of device that a command suits. "Turn it up" suits more than "brighten it"."""
    is_level = command in SETTERS or command in STEPS
    if is_level and not context.says(_OF_ONE_KIND):
        return [*KINDS[command], "light", "thermostat", "player", "cover"]
    return list(KINDS[command])


def check_wording(context: Context, command: str, setting: Any) -> None:
    """Raise Objection if carrying the command out would drop a part of what was said."""
    if context.entity("duration") or (context.entity("time") and setting is None):
        raise Objection("utter_only_now")
    if command == "play" and context.says("by|album|playlist"):
        raise Objection("utter_out_of_scope")
    places = context.entities("room") + context.entities("device")
    if len(places) > 1 and context.says("on") and context.says("off"):
        raise Objection("utter_one_at_a_time")
    if command in ("turn_on", "turn_off", "lock", "unlock") and setting is not None:
        raise Objection("utter_default")  # "at 7" could be a time or a level
    if command in ("turn_on", "turn_off") and not _says_what_to_switch(context):
        raise Objection("utter_okay" if "rang" in context.focus else "utter_name_the_device")


def _says_what_to_switch(context: Context) -> bool:
    """A device that the model failed to spot must not be taken for the light."""
    if context.entity("device") or context.entity("scene") or context.says(_ABOUT_LIGHT):
        return True
    rooms = (context.parse.text[e.start : e.end] for e in context.parse.entities)
    known = "|".join([_SWITCHING, *map(re.escape, " ".join(rooms).split())])
    is_plain = not context.says(rf"(?!(?:{known})\b)\w+") or context.says("(it|them) (on|off)")
    return is_plain and bool(context.entity("room") or "devices" in context.focus)
