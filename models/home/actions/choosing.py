"""Works out which devices a command or a question is about."""

from typing import NamedTuple

from dunnock import Context

from ..house.devices import Device
from .home import HOUSE, Objection
from .names import EVERY, Part, left_out, room_here, spared_span, wanted

HERE = r"in here|this room"
_THERE = r"in there|(that|the same) room"

# The "it" of "it's dark" or "make it warmer in here" stands for nothing.
_PRONOUN = (
    r"(it|them|they)(?!['’]s| is\b|.* in here)|that (on|off|up|down)|than that"
    r"|^(a )?((bit|little) )?(dimmer|brighter|darker|louder|quieter|faster|slower|up|down)"
)
_SPOKEN = {"cover": "blinds", "player": "speaker"}
# Words for any device of a kind.
_KIND_OF_WORD = {
    **dict.fromkeys(("light", "lamp"), "light"),
    **dict.fromkeys(("thermostat", "heating", "heat", "air conditioning"), "thermostat"),
    **dict.fromkeys(("blind", "curtain", "shade", "shutter"), "cover"),
    **dict.fromkeys(("music", "speaker"), "player"),
    **dict.fromkeys(("door", "lock"), "lock"),
    **dict.fromkeys(("vacuum cleaner", "robot vacuum", "hoover"), "vacuum"),
}


class Choice(NamedTuple):
    """The devices that are meant or, if it is not settled, those to choose among."""

    devices: list[Device]
    is_settled: bool


def labelled(labels: list[str] | None) -> list[Device]:
    return [HOUSE.devices[label] for label in labels or () if label in HOUSE.devices]


def just_mentioned(context: Context) -> list[Device]:
    """The devices that "it" means."""
    return labelled(context.focus.get("devices"))


def is_in(device: Device, place: str) -> bool:
    """Whether a device is in a room, or on a floor."""
    rooms = (place, *HOUSE.floors.get(place, ()))
    return device.room in rooms or (not device.room and device.name.startswith(f"{place} "))


def choose(
    context: Context, kinds: list[str], default: str = "", among: list[Device] | None = None
) -> Choice:
    """The devices, of these kinds, that a message means. Raises Objection if there are none.

    A message that names no device means `default`, or else any of the first kind.
    """
    spared = _spared(left_out(context))
    choice = _choose(context, kinds, default, among)
    if not (devices := [device for device in choice.devices if device not in spared]):
        raise Objection("utter_nothing_left")
    return Choice(devices, choice.is_settled)


def _choose(context: Context, kinds: list[str], default: str, among: list[Device] | None) -> Choice:
    parts, here = wanted(context, "light" in kinds), room_here(context)
    if kinds == ["vacuum"]:  # a room is where it should clean, not where it is
        parts = [Part(part.names, []) for part in parts if part.names]
    if not parts and context.says(_PRONOUN):
        earlier = just_mentioned(context)
        if earlier and all(device.kind in kinds for device in earlier):
            return Choice(earlier, is_settled=True)
        if earlier and context.says("(it|them|that) (on|off|up|down|to)"):
            raise Objection("utter_cannot", name=earlier[0].label)

    pool = among or [device for device in HOUSE.devices.values() if device.kind in kinds]
    earlier_rooms = {device.room for device in just_mentioned(context)} - {""}
    if context.says(_THERE) and len(earlier_rooms) == 1 and not any(p.rooms for p in parts):
        parts = [Part(part.names, [*earlier_rooms]) for part in parts or [Part([], [])]]
    names = [part.names for part in parts if part.names]
    nearby = [room for part in parts for room in part.rooms] or [here]
    is_here = context.says(HERE) and not spared_span(context) and kinds != ["vacuum"]
    is_every = not is_here and (context.says(EVERY) or bool(spared_span(context)))
    chosen: list[Device] = []
    for index, part in enumerate(parts or [Part([], [])]):
        # In "hall and porch lights", the hall takes its noun from what follows.
        shared = next((p.names for p in parts[index:] if p.names), names[-1] if names else None)
        for name in shared or [default or kinds[0]]:
            rooms = part.rooms or ([here] if is_here and here else [])
            choices = [_in_room(name, room, pool, is_named=bool(shared or among)) for room in rooms]
            choices = choices or [_anywhere(name, pool, nearby, is_every)]
            for choice in choices:
                if not choice.is_settled and len(choices) == 1 and len(parts) <= 1:
                    return choice
                if not choice.is_settled:
                    raise Objection("utter_one_at_a_time")
                chosen += choice.devices
    return Choice(list(dict.fromkeys(chosen)), is_settled=True)


def _spared(parts: list[Part]) -> list[Device]:
    """Each name must be known, or the very thing that was to be spared might be switched."""
    spared: list[Device] = []
    for names, rooms in parts:
        pool = [d for d in HOUSE.devices.values() if not rooms or any(is_in(d, r) for r in rooms)]
        found = [_called(name, pool) for name in names] or [pool]
        if not all(found) or not HOUSE.rooms.keys() >= set(rooms):
            raise Objection("utter_no_device", name=" ".join([*rooms, *names]))
        spared += [device for devices in found for device in devices]
    return spared


def _in_room(name: str, room: str, pool: list[Device], is_named: bool) -> Choice:
    found = _called(name, [device for device in pool if is_in(device, room)])
    if not found and room in HOUSE.rooms:  # it may be served by the whole house's thermostat
        thermostats = [device for device in pool if device.kind == "thermostat"]
        found = _called(name, [d for d in thermostats if not d.room or len(thermostats) == 1])
    if not found and (whole := _called(f"{room} {name}", pool) or _called(room, pool)):
        found = whole if name not in ("light", "lamp") else []  # "open the garage"
    if not found and room not in HOUSE.rooms and not is_named:  # it may be no room at all
        raise Objection("utter_no_device", name=room)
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


def _stem(name: str) -> str:
    return name.lower().removesuffix("s")
