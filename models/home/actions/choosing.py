"""Works out which devices a command or a question is about."""

import re
from typing import NamedTuple

from dunnock import Context

from ..house.devices import Device
from .home import HOUSE, Objection

EVERY = r"all(?! the way| right)|every\w*|whole house|both"

_LIGHT = r"\b(lights?|lighting|lamps?|lite)\b"
# The "it" of "it's dark" or "make it warmer in here" stands for nothing.
_PRONOUN = (
    r"(it|them|they)(?!['’]s| is\b|.* in here)|that (on|off|up|down)"
    r"|^(a (bit|little) )?(dimmer|brighter|darker|louder|quieter|up|down)"
)
_SPOKEN = {"cover": "blinds", "player": "speaker"}
# Words for any device of a kind.
_KIND_OF_WORD = {
    **dict.fromkeys(("light", "lamp"), "light"),
    **dict.fromkeys(("thermostat", "heating", "heat", "air conditioning"), "thermostat"),
    **dict.fromkeys(("blind", "curtain", "shade", "shutter"), "cover"),
    **dict.fromkeys(("music", "speaker"), "player"),
    **dict.fromkeys(("door", "lock"), "lock"),
}


class Choice(NamedTuple):
    """The devices that are meant or, if it is not settled, those to choose among."""

    devices: list[Device]
    is_settled: bool


class _Part(NamedTuple):
    names: list[str]
    rooms: list[str]


def just_mentioned(context: Context) -> list[Device]:
    """The devices that "it" means."""
    labels = context.focus.get("devices")
    return [HOUSE.devices[label] for label in labels or () if label in HOUSE.devices]


def names_nothing(context: Context) -> bool:
    """Whether the message has no room and no device, not even "the light"."""
    return not _parts(context, ["light"])


def choose(
    context: Context, kinds: list[str], default: str = "", among: list[Device] | None = None
) -> Choice:
    """The devices, of these kinds, that a message means. Raises Objection if there are none.

    A message that names no device means `default`, or else any of the first kind.
    """
    parts = _parts(context, kinds)
    if not parts and context.says(_PRONOUN):
        earlier = just_mentioned(context)
        if earlier and all(device.kind in kinds for device in earlier):
            return Choice(earlier, is_settled=True)
        if earlier and context.says("(it|them|that) (on|off|up|down|to)"):
            raise Objection("utter_cannot", name=earlier[0].label)

    pool = among or [device for device in HOUSE.devices.values() if device.kind in kinds]
    names = [part.names for part in parts if part.names]
    nearby = [room for part in parts for room in part.rooms] or [HOUSE.robot_room]
    chosen: list[Device] = []
    for index, part in enumerate(parts or [_Part([], [])]):
        # In "hall and porch lights", the hall takes its noun from what follows.
        shared = next((p.names for p in parts[index:] if p.names), names[-1] if names else None)
        for name in shared or [default or kinds[0]]:
            if part.rooms:
                choices = [_in_room(name, room, pool) for room in part.rooms]
            else:
                choices = [_anywhere(name, pool, nearby, context.says(EVERY))]
            for choice in choices:
                if not choice.is_settled and len(choices) == 1 and len(parts) <= 1:
                    return choice
                if not choice.is_settled:
                    raise Objection("utter_one_at_a_time")
                chosen += choice.devices
    return Choice(list(dict.fromkeys(chosen)), is_settled=True)


def _parts(context: Context, kinds: list[str]) -> list[_Part]:
    """The names and rooms on each side of "and", as in "the hall light and the bedroom fan"."""
    text, (start, end) = context.parse.text, context.span
    found = [
        (e.start, e.end, e.entity == "room", str(e.value).lower())
        for e in context.parse.entities
        if e.entity in ("room", "device", "scene")
    ]
    for word in re.compile(_LIGHT, re.IGNORECASE).finditer(text, start, end):
        if "light" in kinds and not any(a <= word.start() < b for a, b, _, _ in found):
            found.append((*word.span(), False, "light"))
    parts: list[_Part] = []
    last_end = 0
    for first, last, is_room, value in sorted(found):
        between, last_end = text[last_end:first].lower(), last
        if not parts or re.search(r"\b(and|plus)\b|&", between):
            parts.append(_Part([], []))
        if is_room:
            parts[-1].rooms.append(value)
        elif value == "light" and parts[-1].names and between == " ":
            parts[-1].names[-1] += " light"  # the "fan light" is not the fan
        else:
            parts[-1].names.append(value)
    return parts


def _in_room(name: str, room: str, pool: list[Device]) -> Choice:
    found = _called(name, [device for device in pool if _is_in(device, room)])
    if not found and room in HOUSE.rooms:  # it may be served by the whole house's thermostat
        found = _called(name, [d for d in pool if d.kind == "thermostat" and not d.room])
    if not found and (whole := _called(f"{room} {name}", pool) or _called(room, pool)):
        found = whole if name not in ("light", "lamp") else []  # "open the garage"
    if not found:
        _anywhere(name, pool, [], is_every=True)
        raise Objection("utter_none_there", name=_SPOKEN.get(name, name), room=room)
    return _together(found)


def _anywhere(name: str, pool: list[Device], nearby: list[str], is_every: bool) -> Choice:
    if not (found := _called(name, pool)):
        if other := _called(name, list(HOUSE.devices.values())):
            raise Objection("utter_cannot", name=other[0].label if len(other) == 1 else name)
        raise Objection("utter_no_device", name=_SPOKEN.get(name, name))
    if is_every:
        return Choice(found, is_settled=True)
    if near := [device for device in found if device.room and device.room in nearby]:
        return _together(near)
    return _together(found) if found[0].kind == "player" else Choice(found, len(found) == 1)


def _together(devices: list[Device]) -> Choice:
    """A room's lights or blinds go together. Of several players, the one in use is meant."""
    if len(devices) > 1 and all(device.kind == "player" for device in devices):
        states = dict(zip(devices, (s.state for s in HOUSE.statuses(devices)), strict=True))
        playing = [device for device in devices if states[device] == "playing"]
        devices = playing or [device for device in devices if states[device] == "paused"] or devices
    are_alike = all(d.kind in ("light", "cover") and not d.is_door for d in devices)
    return Choice(devices, len(devices) == 1 or are_alike)


def _called(name: str, pool: list[Device]) -> list[Device]:
    """By its own name, by the end of it ("fan" for "ceiling fan"), or else by its kind."""
    stem = _stem(name)
    kind = _KIND_OF_WORD.get(stem, stem)
    of_kind = [d for d in pool if d.kind == kind and (kind != "cover" or not d.is_door)]
    if stem in ("light", "door") and name != "door":
        return of_kind
    exact = [d for d in pool if stem in map(_stem, (d.name, d.label, *d.aliases))]
    return exact or [d for d in pool if _stem(d.name).endswith(f" {stem}")] or of_kind


def _is_in(device: Device, room: str) -> bool:
    return device.room == room or (not device.room and device.name.startswith(f"{room} "))


def _stem(name: str) -> str:
    return name.lower().removesuffix("s")
