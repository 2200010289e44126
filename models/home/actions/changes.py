"""From a command and its devices to effects, and to the effects that would take them back."""

from typing import Any, NamedTuple

from dunnock import Effect, Refused

from ..house.devices import WHITES, Device, Status
from .home import Objection


class Step(NamedTuple):
    """A command that moves a level up (1) or down (-1)."""

    setter: str
    direction: int


class Plan(NamedTuple):
    effects: list[Effect]
    undo: list[Effect] | None
    """None if there is no way back, as from a scene."""
    unchanged: dict[Device, str]
    """The state of each device that needs no effect."""


PRESETS = {"mute": 0, "minimum": 5, "low": 25, "half": 50, "high": 75, "full": 100}
SETTERS = {
    "set_brightness": "light",
    "set_temperature": "thermostat",
    "set_volume": "player",
    "set_fan_speed": "fan",
}
STEPS = {
    "brighten": Step("set_brightness", 1),
    "dim": Step("set_brightness", -1),
    "warmer": Step("set_temperature", 1),
    "cooler": Step("set_temperature", -1),
    "louder": Step("set_volume", 1),
    "quieter": Step("set_volume", -1),
    "faster": Step("set_fan_speed", 1),
    "slower": Step("set_fan_speed", -1),
    "open_more": Step("open", 1),
    "close_more": Step("open", -1),
}
_SHADES = {"warmer_light": -700, "cooler_light": 700}  # in kelvin
KINDS = {
    "turn_on": ("light", "switch", "fan", "thermostat", "player", "scene", "vacuum"),
    "turn_off": ("light", "switch", "fan", "thermostat", "player", "vacuum"),
    "activate_scene": ("scene",),
    "open": ("cover", "lock"),
    "close": ("cover",),
    "pause": ("player", "vacuum"),
    **dict.fromkeys(("set_color", "set_color_temperature", *_SHADES), ("light",)),
    **dict.fromkeys(("lock", "unlock"), ("lock",)),
    **dict.fromkeys(("play", "next_track", "previous_track", "unmute"), ("player",)),
    **dict.fromkeys(("start_vacuum", "dock_vacuum"), ("vacuum",)),
    **{command: (kind,) for command, kind in SETTERS.items()},
    **{command: (SETTERS.get(step.setter, "cover"),) for command, step in STEPS.items()},
}
"""The kinds of device that each command works. With none named, it means the first."""
OPPOSITES = {
    "turn_on": "turn_off",
    "open": "close",
    "lock": "unlock",
    "play": "pause",
    "next_track": "previous_track",
    "start_vacuum": "dock_vacuum",
}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}

_STEP_SIZES = {"light": 25, "thermostat": 1, "player": 10, "fan": 25, "cover": 25}
_SETTER_OF = {kind: command for command, kind in SETTERS.items()}
_INSTEAD = {
    ("turn_on", "scene"): "activate_scene",
    ("open", "lock"): "unlock",
    ("turn_on", "vacuum"): "start_vacuum",
    ("turn_off", "vacuum"): "stop_vacuum",
    ("pause", "vacuum"): "stop_vacuum",
}
_DONE_ALREADY = {"turn_off": "off", "lock": "locked", "unlock": "unlocked", "play": "playing"}
_DONE_ALREADY |= {"close": "closed", "pause": "paused", "start_vacuum": "cleaning"}
_volume_before_mute: dict[Device, float] = {}


def plan(command: str, statuses: dict[Device, Status], setting: Any) -> Plan:
    """Raises Objection if any of the devices cannot do it."""
    effects, unchanged, ways_back = [], {}, []
    for device, status in statuses.items():
        if status.state == "unavailable" and (command in STEPS or command == "unmute"):
            raise Refused(f"The {device.label} is unavailable.")
        if (effect := _effect(command, device, status, setting)) is None:
            unchanged[device] = "not muted" if command == "unmute" else status.state
        elif not device.can(effect):
            raise Objection("utter_cannot", name=device.label)
        else:
            effects.append(effect)
            ways_back.append(_way_back(effect, device, status))
    undo = [effect for way in ways_back for effect in way or ()]
    return Plan(effects, None if None in ways_back else undo, unchanged)


def check_level(device: Device, command: str, level: float) -> None:
    lowest, highest = device.lowest, device.highest
    if command == "set_color_temperature":
        lowest, highest = device.kelvins
    elif command in STEPS:
        lowest, highest = 0, 100
    if not lowest <= level <= highest:
        raise Objection("utter_out_of_range", lowest=f"{lowest:g}", highest=f"{highest:g}")


def _effect(command: str, device: Device, status: Status, setting: Any) -> Effect | None:
    if isinstance(setting, int | float):
        check_level(device, command, setting)
    if command in STEPS:
        return _step(STEPS[command].direction, device, status, setting)
    if command in _SHADES:
        kelvin = (status.kelvin or WHITES["white"]) + _SHADES[command]
        command, setting = "set_color_temperature", sorted((kelvin, *device.kelvins))[1]
    if command == "set_color_temperature":
        return device.effect(command, kelvin=round(setting))
    if command == "set_color":
        return device.effect(command, color=setting)
    if command == "unmute":
        usual = _volume_before_mute.get(device, PRESETS["low"])
        return None if status.level else _set_level(device, usual)
    if command == "start_vacuum" and setting:
        return device.effect(command, area=setting[0])
    if setting is not None and (command in SETTERS or device.kind == "cover"):
        if device.kind == "player" and status.level:
            _volume_before_mute[device] = status.level
        return _set_level(device, 100 - setting if command == "close" else setting)
    return device.effect(_INSTEAD.get((command, device.kind), command))


def _step(direction: int, device: Device, status: Status, size: float | None) -> Effect | None:
    if status.state == "off" and (device.kind == "player" or direction < 0):
        return None
    level = 0 if status.state == "off" and device.kind != "thermostat" else status.level
    if level is None:
        raise Objection("utter_cannot", name=device.label)
    wanted = level + direction * (_STEP_SIZES[device.kind] if size is None else size)
    # Turning a light or a fan down never switches it off.
    lowest = min(level, PRESETS["minimum"]) if device.kind in ("light", "fan") else device.lowest
    return _set_level(device, min(max(wanted, lowest), device.highest))


def _set_level(device: Device, level: float) -> Effect:
    """An `open` effect's `percent` is how far open the cover ends up."""
    if device.kind == "thermostat":
        return device.effect("set_temperature", degrees=level if level % 1 else int(level))
    if round(level) == 0 and device.kind != "player":
        return device.effect("close" if device.kind == "cover" else "turn_off")
    if device.kind == "cover" and level == 100:
        return device.effect("open")
    return device.effect(_SETTER_OF.get(device.kind, "open"), percent=round(level))


def _way_back(effect: Effect, device: Device, before: Status) -> list[Effect] | None:
    is_on = effect.name == "turn_on" and before.state != "off"
    if is_on or _DONE_ALREADY.get(effect.name) == before.state:
        return []
    if device.kind in ("light", "fan") and before.state == "off":
        return [device.effect("turn_off")]
    if "color" in effect.data or "kelvin" in effect.data:
        if before.detail:
            return [device.effect("set_color", color=before.detail)]
        kelvin = before.kelvin
        return [device.effect("set_color_temperature", kelvin=kelvin)] if kelvin else None
    if before.level is not None and (effect.name in SETTERS or device.kind == "cover"):
        off = [device.effect("turn_off")] * (device.kind == "thermostat" and before.state == "off")
        return [_set_level(device, before.level), *off]
    if effect.name == "open" and before.state == "open":
        return []
    return [device.effect(OPPOSITES[effect.name])] if effect.name in OPPOSITES else None
