"""What the robot says about effects and states."""

from collections.abc import Iterable, Iterator

from dunnock import Effect, Say
from dunnock.spoken import listed

from ..house.devices import Device
from .home import HOUSE

_STATES = {
    "turn_on": "on",
    "turn_off": "off",
    "lock": "locked",
    "unlock": "unlocked",
    "play": "playing",
    "pause": "paused",
    "set_color": "{color}",
    "set_color_temperature": "at {kelvin} kelvin",
    **dict.fromkeys(("set_brightness", "set_volume", "set_fan_speed"), "at {percent} percent"),
    "set_temperature": "set to {degrees:g} degrees",
    "next_track": "on the next track",
    "previous_track": "on the previous track",
}
# These take a while, so the robot does not claim that they are done.
_DOINGS = {
    "open": "Opening",
    "close": "Closing",
    "activate_scene": "Starting",
    "start_vacuum": "Starting",
    "stop_vacuum": "Stopping",
    "dock_vacuum": "Docking",
}
_VERBS = {"activate_scene": "start", "next_track": "skip on", "previous_track": "go back on"}
_VALUES = {"percent": " to {} percent", "degrees": " to {} degrees", "kelvin": " to {} kelvin"}
_VALUES |= {"color": " to {}", "area": " in the {}"}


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
        yield Say("utter_doing", doing=doing, names=_spoken_names(devices))


def describe(states: dict[Device, str]) -> Iterator[Say]:
    """A sentence for each state."""
    for state in dict.fromkeys(states.values()):
        devices = [device for device in states if states[device] == state]
        be = "are" if len(devices) > 1 or devices[0].name.endswith("s") else "is"
        yield Say("utter_state", names=_spoken_names(devices), be=be, state=state)


def as_order(effects: Iterable[Effect]) -> str:
    """As in "turn off the kitchen and hall lights"."""
    orders: dict[tuple[str, str], list[Device]] = {}
    for effect in effects:
        if device := HOUSE.target(effect):
            verb = _VERBS.get(effect.name, effect.name.removesuffix("_vacuum").replace("_", " "))
            value = "".join(_VALUES.get(key, "").format(v) for key, v in effect.data.items())
            orders.setdefault(("set" if verb[:4] == "set " else verb, value), []).append(device)
    return listed(f"{verb} the {_spoken_names(d)}{value}" for (verb, value), d in orders.items())


def _spoken_names(devices: list[Device]) -> str:
    """As in "kitchen and hall lights"."""
    name = devices[0].name
    if len(devices) > 1 and all(device.name == name and device.room for device in devices):
        return f"{listed(device.room for device in devices)} {name.removesuffix('s')}s"
    return listed(d.label + " scene" * (d.kind == "scene") for d in devices)
