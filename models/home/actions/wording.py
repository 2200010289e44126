"""What the words of a command for a device say, beyond its intent and its entities."""

import re
from typing import Any

from dunnock import Context

from ..house.devices import Device
from .changes import KINDS, PRESETS, SETTERS, STEPS
from .choosing import just_mentioned
from .home import HOUSE, Objection, asks_with, named
from .names import EVERY, LIGHT, numbers, spared_span, strange_words, wanted

_PERCENT = r"percent|per cent|\d+(?= ?%)"
_FAHRENHEIT, _CELSIUS = r"fahrenheit|(\d+ ?°?)?f", r"celsius|centigrade|(\d+ ?°?)?c"
_OF_ONE_KIND = r"bright\w*|dim\w*|dark\w*|degrees?|warm\w*|cool\w*|cold\w*|loud\w*|quiet\w*|volume"
_OF_ONE_KIND += f"|speed|faster|slower|temperature|{_FAHRENHEIT}|{_CELSIUS}"
_UP = r"up|raise|lift|increase|boost|more|higher|brighte[nr]|louder|warmer|hotter|faster"
_DOWN = r"down|lower|decrease|reduce|drop|less|dimmer|darke[nr]|quieter|cooler|colder|slower"
_MEASURE = r"brightness|temperature|volume|sound|colou?r"
_HEARD = r"loud\w*|quiet\w*|soft\w*|volume|sound|audio|nois\w+|hear|ears|voice|speak|talk|song"
_PLAYED = r"song|track|tunes?|film|show|video|episode|podcast"
_CLEANING = r"vacuum\w*|hoover\w*|floors?|carpets?|sweep|cleaning|house|home|dock|base"
_TALK_ABOUT_IT = r"^\w+ing\b.* (is|was|would|helps|wastes|saves)|^to \w+ .*,.*|wants|likes|prefers"
_STEP_OF = {step: name for name, step in STEPS.items()}
# These say by themselves what kind of device they are for.
_SPECIFIC = ("lock", "unlock", "start_vacuum", "dock_vacuum")


def read_command(context: Context) -> str:
    """The words round a number say whether it is a level ("up to 20") or a step ("up 20")."""
    intent, found = context.parse.intent.name, numbers(context)
    is_for_light = context.says(LIGHT) or bool(context.entity("color"))
    if just_mentioned(context) and context.says("it|them") and not context.says("in here"):
        is_for_light |= bool(re.search("color|_light", context.slots["command"] or ""))
    if found and (context.says("kelvin") or (is_for_light and found[-1][2] >= 1000)):
        return "set_color_temperature"
    if intent in ("warmer", "cooler", "set_color") and not context.entity("color"):
        is_shade = context.says("warm(er)?|cool(er)?|cold(er)?") and not context.says("degrees?")
        if is_shade and (is_for_light or intent == "set_color"):
            return "warmer_light" if context.says("warm(er)?") else "cooler_light"
    before = context.parse.text[: found[-1][0]].lower() if found else ""
    is_level = bool(re.search(r"\b(to|at|on)( about| level)? $", before))
    is_level |= not found and bool(_presets(context)) and not context.says("by")
    direction = context.says(_UP) - context.says(_DOWN)
    if intent in ("open", "close"):
        is_step = context.says("by|more|further|a (bit|little|touch)") or (found and direction)
        if is_level and found:
            return "open"
        return f"{intent}_more" if is_step and not is_level else intent
    if intent in STEPS and is_level:
        return STEPS[intent].setter
    if intent in SETTERS and found and not is_level and (direction or before.endswith("by ")):
        if not direction and not context.says("dim"):
            raise Objection("utter_up_or_down")
        return _STEP_OF[intent, direction or -1]  # type: ignore[index]
    if intent == "turn_on" and (_presets(context) or (found and context.says(_PERCENT))):
        return "set_brightness"
    return intent


def read_setting(context: Context, command: str) -> Any:
    """A colour, or the last number, as in "from 20 to 60". Degrees are in the house's unit."""
    if command == "set_color":
        return context.entity("color")
    if command == "start_vacuum":
        return named(context, "room") or None
    amounts = [value for _, _, value in numbers(context)]
    amounts = amounts or _presets(context)
    if not amounts:
        return 1 if command in STEPS and context.says("a degree") else None
    freezing = 0 if command in STEPS else 32
    if HOUSE.unit == "celsius" and context.says(_FAHRENHEIT):
        return round((amounts[-1] - freezing) / 1.8 * 2) / 2 or (0.5 if command in STEPS else 0)
    if HOUSE.unit == "fahrenheit" and context.says(_CELSIUS):
        return round(amounts[-1] * 1.8 + freezing)
    return amounts[-1]


def check_device(context: Context, command: str, setting: Any, device: Device) -> None:
    """Raise Objection if the words do not fit the device that they came to mean."""
    is_share = context.says(_PERCENT) or bool(_presets(context))
    if is_share and device.kind == "thermostat":
        raise Objection("utter_in_degrees")
    if device.kind == "fan" and not is_share and setting in range(1, 10):  # "speed 2", of how many?
        raise Objection("utter_in_percent")
    is_vague = not (wanted(context) or asks_with(context, _HEARD) or just_mentioned(context))
    is_vague &= command in ("louder", "quieter")  # "turn it up" is about what is playing
    if is_vague and HOUSE.statuses([device])[0].state != "playing":
        raise Objection("utter_name_the_device")


def suitable_kinds(context: Context, command: str) -> list[str]:
    """The kinds of device that a command suits. "Turn it up" suits more than "brighten it"."""
    is_level = command in SETTERS or command in STEPS
    if is_level and not context.says(_OF_ONE_KIND) and KINDS[command] != ("cover",):
        return [*KINDS[command], "light", "thermostat", "player", "cover", "fan"]
    return list(KINDS[command])


def check_wording(context: Context, command: str, setting: Any) -> None:
    """Raise Objection if carrying the command out would drop a part of what was said."""
    if command == "play" and context.says("by|album|playlist"):
        raise Objection("utter_out_of_scope")
    if context.says(_TALK_ABOUT_IT) or re.match(r"should (it|there)\b", context.parse.text, re.I):
        raise Objection("utter_say_it_plainly")
    places = context.entities("room") + context.entities("device")
    is_mixed = context.says("on") and context.says("off") and not spared_span(context)
    is_mixed |= len(numbers(context)) > 1 and not context.says("from|not")  # a level for each
    if len(places) > 1 and is_mixed:
        raise Objection("utter_one_at_a_time")
    _check_names(context, command)
    if command in ("turn_on", "turn_off", "lock", "unlock") and setting is not None:
        raise Objection("utter_default")  # the number could be a time or a level
    if command in ("turn_on", "turn_off", "activate_scene") and _is_only_a_name(context):
        raise Objection("utter_nothing_to_repeat")
    if command in ("turn_on", "turn_off") and not _says_what_to_switch(context):
        raise Objection("utter_okay" if "rang" in context.focus else "utter_name_the_device")


def _check_names(context: Context, command: str) -> None:
    """A name that the model failed to spot must never be taken for another device."""
    text, spared = context.parse.text.lower(), spared_span(context)
    strange = [w for w in strange_words(context, range(*context.span)) if w.start() not in spared]
    is_named = bool(context.entity("device") or context.entity("scene"))
    names = [e.start for e in context.parse.entities if e.entity in ("device", "room")]
    for word in strange:
        before, after = text[: word.start()], text[word.end() :]
        is_doubted = any(
            d.reason == "unknown_name" and d.start == word.start() for d in context.doubts
        )
        narrows = word.end() + 1 in names or re.match(rf" ({LIGHT}|{_MEASURE})\b", after)
        is_owner = re.search(r"\b(of|on|in|at) (the|my|our|his|her) $", before)
        clause = max(before.rfind(cut) for cut in (",", " so ", " because ", "i'm "))
        is_beside = not names or any(clause < start < word.start() for start in names)
        if (
            is_doubted
            or (narrows and re.search(r"\b(the|my|our|all|on|off) $", before))
            or (is_owner and is_beside)
        ):
            raise Objection("utter_unknown_name", name=word[0])
    is_clear = is_named or context.says(f"{LIGHT}|{_MEASURE}") or command in _SPECIFIC
    is_clear |= context.says(_PLAYED) and command not in STEPS
    if command == "activate_scene":  # a scene's name is often an everyday word, such as "movie"
        is_clear = context.says("scene|mode|mood|activate|launch|ready")
    if strange and command and not is_clear:
        raise Objection("utter_name_the_device")
    if "vacuum" in command and not (wanted(context) or asks_with(context, _CLEANING)):
        raise Objection("utter_name_the_device")


def _presets(context: Context) -> list[int]:
    return [PRESETS[word] for word in named(context, "preset") if word in PRESETS]


def _is_only_a_name(context: Context) -> bool:
    text = context.parse.text
    for entity in context.parse.entities:
        text = text[: entity.start] + " " * (entity.end - entity.start) + text[entity.end :]
    return bool(re.fullmatch(rf"(\W|the|my|{LIGHT})*", text, re.IGNORECASE))


def _says_what_to_switch(context: Context) -> bool:
    is_about_light = context.says(rf"dark\w*|see|black|illuminate|{EVERY}|in here")
    return bool(wanted(context) or is_about_light or just_mentioned(context))
