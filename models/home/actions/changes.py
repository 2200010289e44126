"""From a command and its devices to effects, and from effects to what the robot says."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from dunnock import Effect, Refused, Say
from dunnock.spoken import listed

from ..house.devices import Device
from .home import HOUSE, Objection


class Step(NamedTuple):
    """A command that moves a level up (1) or down (-1)."""

    setter: str
    direction: int


PRESETS = {"mute": 0, "minimum": 5, "half": 50, "full": 100}
SETTERS = {"set_brightness": "light", "set_temperature": "thermostat", "set_volume": "player"}
STEPS = {
    "brighten": Step("set_brightness", 1),
    "dim": Step("set_brightness", -1),
    "warmer": Step("set_temperature", 1),
    "cooler": Step("set_temperature", -1),
    "louder": Step("set_volume", 1),
    "quieter": Step("set_volume", -1),
}
KINDS = {
    "turn_on": ("light", "switch", "thermostat", "player", "scene"),
    "turn_off": ("light", "switch", "thermostat", "player"),
    "set_color": ("light",),
    "activate_scene": ("scene",),
    "open": ("cover", "lock"),
    "close": ("cover",),
    **dict.fromkeys(("lock", "unlock"), ("lock",)),
    **dict.fromkeys(("play", "pause", "next_track", "previous_track"), ("player",)),
    **{command: (kind,) for command, kind in SETTERS.items()},
    **{command: (SETTERS[step.setter],) for command, step in STEPS.items()},
}
"""The kinds of device that each command works. With none named, it means the first."""

_STEP_SIZES = {"light": 25, "thermostat": 1, "player": 10}
_SETTER_OF = {kind: command for command, kind in SETTERS.items()}
_INSTEAD = {("turn_on", "scene"): "activate_scene", ("open", "lock"): "unlock"}
_STATES = {
    "turn_on": "on",
    "turn_off": "off",
    "lock": "locked",
    "unlock": "unlocked",
    "play": "playing",
    "pause": "paused",
    "set_color": "{color}",
    "set_brightness": "at {percent} percent",
    "set_volume": "at {percent} percent",
    "set_temperature": "set to {degrees:g} degrees",
    "next_track": "on the next track",
    "previous_track": "on the previous track",
}
# These take a while, so the robot does not claim that they are done.
_DOINGS = {"open": "Opening", "close": "Closing", "activate_scene": "Starting"}


def plan(command: str, devices: list[Device], setting: Any) -> tuple[list[Effect], list[Say]]:
    """The effects, and remarks on devices that need none. Raises Objection."""
    effects, unchanged = [], {}
    statuses = HOUSE.statuses(devices) if command in STEPS else [None] * len(devices)
    for device, status in zip(devices, statuses, strict=True):
        if setting is not None and not isinstance(setting, str) and not 0 <= setting <= 100:
            raise Objection("utter_out_of_range", lowest=0, highest=100)
        if device.kind == "cover":
            effects.append(_move(command, device, setting))
        elif status is None and command in SETTERS:
            effects.append(_set_level(device, setting))
        elif status is None:
            data = {"color": setting} if command == "set_color" else {}
            effects.append(device.effect(_INSTEAD.get((command, device.kind), command), **data))
        elif status.state == "unavailable":
            raise Refused(f"The {device.label} is unavailable.")
        elif status.state == "off" and (device.kind == "player" or STEPS[command].direction < 0):
            unchanged[device] = "off"
        else:
            level = 0 if (device.kind, status.state) == ("light", "off") else status.level
            if level is None:
                raise Objection("utter_cannot", name=device.label)
            wanted = level + STEPS[command].direction * (setting or _STEP_SIZES[device.kind])
            # Dimming never switches a light off.
            lowest = min(level, PRESETS["minimum"]) if device.kind == "light" else device.lowest
            effects.append(_set_level(device, min(max(wanted, lowest), device.highest)))
    for effect in effects:
        if (target := HOUSE.target(effect)) and not target.can(effect.name):
            raise Objection("utter_cannot", name=target.label)
    return effects, list(describe(unchanged))


def announce(effects: list[Effect]) -> Iterator[Say]:
    """What to say once the effects have been carried out."""
    states = {}
    doings: dict[str, list[Device]] = {}
    for effect in effects:
        if (device := HOUSE.target(effect)) and effect.name in _DOINGS:
            doing = "Moving" if "percent" in effect.data else _DOINGS[effect.name]
            doings.setdefault(doing, []).append(device)
        elif device:
            states[device] = _STATES[effect.name].format(**effect.data)
    yield from describe(states)
    for doing, devices in doings.items():
        yield Say("utter_doing", doing=doing, names=spoken_names(devices))


def describe(states: dict[Device, str]) -> Iterator[Say]:
    """A sentence for each state."""
    for state in dict.fromkeys(states.values()):
        devices = [device for device in states if states[device] == state]
        be = "are" if len(devices) > 1 or devices[0].name.endswith("s") else "is"
        yield Say("utter_state", names=spoken_names(devices), be=be, state=state)


def spoken_names(devices: list[Device]) -> str:
    """As in "kitchen and hall lights"."""
    name = devices[0].name
    if len(devices) > 1 and all(device.name == name and device.room for device in devices):
        return f"{listed(device.room for device in devices)} {name.removesuffix('s')}s"
    return listed(d.label + " scene" * (d.kind == "scene") for d in devices)


def _set_level(device: Device, level: float) -> Effect:
    if not device.lowest <= level <= device.highest:
        limits = {"lowest": f"{device.lowest:g}", "highest": f"{device.highest:g}"}
        raise Objection("utter_out_of_range", **limits)
    if device.kind == "thermostat":
        return device.effect("set_temperature", degrees=level if level % 1 else int(level))
    if device.kind == "light" and round(level) == 0:
        return device.effect("turn_off")
    return device.effect(_SETTER_OF[device.kind], percent=round(level))


def _move(command: str, cover: Device, percent: float | None) -> Effect:
    """An `open` effect's `percent` is how far open the cover ends up."""
    closes = command == "close" or (command in STEPS and STEPS[command].direction < 0)
    if percent is None:
        return cover.effect("close" if closes else "open")
    position = round(100 - percent if closes else percent)
    return cover.effect("open", percent=position) if position else cover.effect("close")
