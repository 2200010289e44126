"""Switching, dimming and reporting on the lights."""

import re
from collections.abc import Iterator

from dunnock import Context, Effect, Output, Say, SetSlot, action

from .house import HOUSE, ROOMS
from .listening import (
    CONTEXT_SECONDS,
    command,
    doubt,
    drop_form,
    end_turn,
    last_said,
    listed,
    objection,
)

PRESETS = {"minimum": 5, "half": 50, "full": 100}
STEP_PERCENT = 25

_CHANGES = ("action_change_lights", "action_repeat_light_command")
_PRONOUN = re.compile(
    r"\b(it|them|they|that (on|off|up|down))\b(?!['’]s| is)|^(a bit )?(dimmer|brighter|darker)\b"
)
_EXCEPTION = re.compile(r"\b(except|apart|other than|but|not the|not in|leave|keep|instead)\b")


@action
def action_read_light_command(context: Context) -> Iterator[Output]:
    """Start each command afresh, so that a room named earlier is never assumed."""
    if reason := _objection(context):
        yield from end_turn(reason)
        return
    yield from drop_form()
    yield SetSlot("light_command", _command_name(context))
    yield SetSlot("rooms", _named_rooms(context) or _rooms_just_mentioned(context) or None)
    yield SetSlot("percent", _named_percent(context))


@action
def validate_light_form(context: Context) -> Iterator[Output]:
    if rooms := context.candidates.get("rooms"):
        rooms = list(dict.fromkeys(room.lower() for room in rooms))
        if unknown := _unknown_room(rooms):
            yield unknown
        yield SetSlot("rooms", None if unknown else rooms)


@action
def validate_brightness_form(context: Context) -> Iterator[Output]:
    yield from validate_light_form(context)
    if "percent" in context.candidates:
        percent = _as_percent(context.candidates["percent"])
        if not 0 <= percent <= 100:
            yield Say("utter_bad_percent")
        yield SetSlot("percent", percent if 0 <= percent <= 100 else None)


@action
def action_change_lights(context: Context) -> Iterator[Output]:
    return _change(context, context.slots["rooms"])


@action
def action_repeat_light_command(context: Context) -> Iterator[Output]:
    rooms = _named_rooms(context)
    speaker, _ = last_said(context, CONTEXT_SECONDS)
    if speaker not in _CHANGES or not rooms or not context.slots["light_command"]:
        yield SetSlot("light_command", None)
        yield Say("utter_nothing_to_repeat")
    elif reason := _objection(context):
        yield reason
    else:
        yield SetSlot("rooms", rooms)
        yield from _change(context, rooms)


@action
def action_report_lights(context: Context) -> Iterator[Output]:
    rooms = _named_rooms(context) or _rooms_just_mentioned(context)
    if context.entity("device"):
        yield from end_turn(Say("utter_other_device"))
        return
    if unknown := _unknown_room(rooms):
        yield from end_turn(unknown)
        return
    if not context.form:
        yield SetSlot("rooms", rooms or None)
    rooms = rooms or [room for room, light in HOUSE.lights.items() if light.is_on]
    if not rooms:
        yield Say("utter_no_lights_on")
    lights = {room: HOUSE.lights[room] for room in rooms}
    yield from _describe(
        {room: _state(light.percent) if light.is_on else "off" for room, light in lights.items()}
    )


@action
def action_confirm_all_off(context: Context) -> Iterator[Output]:
    yield from drop_form()
    if context.parse.intent.name != "turn_off_everywhere":
        yield Say("utter_ask_all_off")
    elif context.entity("room") or _EXCEPTION.search(command(context)):
        yield Say("utter_one_at_a_time")
    else:
        yield objection(context) or Say("utter_ask_all_off")


@action
def action_all_off(context: Context) -> list[Output]:
    effects = [Effect("turn_off", {"device": "light", "room": room}) for room in ROOMS]
    return doubt(context, "action_confirm_all_off") or [*effects, Say("utter_no_lights_on")]


def _objection(context: Context) -> Say | None:
    """Why a light command must not be carried out as it was understood."""
    rooms, words, percent = _named_rooms(context), command(context), _named_percent(context)
    name = context.parse.intent.name
    if reason := objection(context) or _unknown_room(rooms):
        return reason
    is_mixed = len(rooms) > 1 and re.search(r"\bon\b", words) and re.search(r"\boff\b", words)
    if is_mixed or (rooms and _EXCEPTION.search(words)):
        return Say("utter_one_at_a_time")
    if name in ("turn_on", "turn_off") and percent is not None:
        return Say("utter_default")  # "at 7" could be a time or a level
    if name in ("dim", "brighten") and percent is not None and not 0 <= percent <= 100:
        return Say("utter_bad_percent")
    return None


def _command_name(context: Context) -> str:
    """Dimming "to" 20 sets a level; dimming "by" 20 takes a step."""
    name = context.parse.intent.name
    is_level = _named_percent(context) is not None and re.search(r"\bto\b", command(context))
    return "set_brightness" if name in ("dim", "brighten") and is_level else name


def _change(context: Context, rooms: list[str]) -> Iterator[Output]:
    name, amount = context.slots["light_command"], context.slots["percent"]
    states = {}
    for room in rooms:
        light, target = HOUSE.lights[room], {"device": "light", "room": room}
        if name == "turn_on":
            states[room] = "on"
            yield Effect("turn_on", target)
        elif name == "turn_off" or (name == "set_brightness" and amount == 0):
            states[room] = "off"
            yield Effect("turn_off", target)
        elif name == "dim" and not light.is_on:
            states[room] = "already off"
        else:
            now, step = light.percent if light.is_on else 0, amount or STEP_PERCENT
            wanted = {"dim": max(now - step, min(now, PRESETS["minimum"])), "brighten": now + step}
            percent = min(wanted.get(name, amount), 100)
            states[room] = f"at {percent} percent"
            yield Effect("set_brightness", {**target, "percent": percent})
    yield from _describe(states)


def _describe(states: dict[str, str]) -> Iterator[Say]:
    for state in dict.fromkeys(states.values()):
        rooms = [room for room in states if states[room] == state]
        lights_are = "light is" if len(rooms) == 1 else "lights are"
        yield Say("utter_lights_are", names=listed(rooms), lights_are=lights_are, state=state)


def _state(percent: int) -> str:
    return "on" if percent == 100 else f"on, at {percent} percent"


def _named_rooms(context: Context) -> list[str]:
    return list(dict.fromkeys(str(room).lower() for room in context.entities("room")))


def _rooms_just_mentioned(context: Context) -> list[str]:
    """What "it" means, if the last thing said was about particular lights."""
    speaker, _ = last_said(context, CONTEXT_SECONDS)
    follows = speaker in (*_CHANGES, "action_report_lights") and _PRONOUN.search(command(context))
    return (context.slots["rooms"] or []) if follows else []


def _unknown_room(rooms: list[str]) -> Say | None:
    unknown = next((room for room in rooms if room not in ROOMS), None)
    return Say("utter_unknown_room", room=unknown, known=listed(ROOMS)) if unknown else None


def _named_percent(context: Context) -> int | None:
    """The last one, as in "from 20 to 60"."""
    amounts = context.entities("number") or context.entities("preset")
    return _as_percent(amounts[-1]) if amounts else None


def _as_percent(amount: object) -> int:
    """A whole percentage. A word that is no preset gives -1, which is out of range."""
    return (
        round(amount) if isinstance(amount, int | float) else PRESETS.get(str(amount).lower(), -1)
    )
