"""What the skills know about any house, simulated or real."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, NamedTuple

from dunnock import Effect

_SWITCHING = {"turn_on", "turn_off"}
EFFECTS: dict[str, set[str]] = {
    "light": {*_SWITCHING, "set_brightness", "set_color", "set_color_temperature"},
    "switch": _SWITCHING,
    "fan": {*_SWITCHING, "set_fan_speed"},
    "thermostat": {*_SWITCHING, "set_temperature"},
    "cover": {"open", "close"},
    "lock": {"lock", "unlock"},
    "player": {*_SWITCHING, "play", "pause", "next_track", "previous_track", "set_volume"},
    "vacuum": {"start_vacuum", "stop_vacuum", "dock_vacuum"},
    "scene": {"activate_scene"},
    "sensor": set(),
}
"""What each kind of device can do."""
WHITES = {"warm white": 2700, "white": 4000, "cool white": 5000, "daylight": 6500}  # in kelvin
COLORS = {"red", "green", "blue", "yellow", "orange", "purple", "pink", "violet", "cyan", "amber"}
COLORS |= {"turquoise", "magenta", "gold", "teal", "lime", "indigo", "lavender", *WHITES}

_DOOR = re.compile(r"\b(doors?|gates?|garage|opener|barrier)\b")
_BESIDE_A_DOOR = re.compile(
    r"\b(light|lamp|heater|fan|freezer|fridge|camera|bell|chime|blind|curtain|shade)s?( \d+)?$"
)


class Device(NamedTuple):
    """Its name and room, which may be empty, tell it from all others."""

    kind: str
    name: str
    room: str = ""
    aliases: tuple[str, ...] = ()
    is_door: bool = False
    """Whether it can let someone in, so that opening it needs a spoken yes."""
    lowest: float = 0
    highest: float = 100
    lacks: frozenset[str] = frozenset()
    """The effects of its kind that it cannot do, and the fields of them that it cannot take."""
    measures: str = ""
    """What a sensor reads, such as "humidity"."""
    kelvins: tuple[int, int] = (2000, 6500)
    """A light's warmest and coolest white."""

    @property
    def label(self) -> str:
        return label_of(self.room, self.name)

    def can(self, effect: Effect) -> bool:
        is_white = effect.data.get("color") in WHITES
        needs = {"set_color_temperature"} if is_white else {effect.name, *effect.data}
        return effect.name in EFFECTS[self.kind] and self.lacks.isdisjoint(needs)

    def effect(self, name: str, **data: Any) -> Effect:
        return Effect(
            name, {"device": self.name, **({"room": self.room} if self.room else {}), **data}
        )


class Status(NamedTuple):
    """How a device is now."""

    state: str
    """As it is said: "on", "open", "locked", "playing", "45 percent", "unavailable"."""
    level: float | None = None
    """A brightness, a volume, a speed, how far open it is, or the temperature that is wanted."""
    detail: str = ""
    """A light's colour, or the title that is playing."""
    measured: float | None = None
    """The temperature at a thermostat."""
    kelvin: float | None = None


class Weather(NamedTuple):
    condition: str
    degrees: float | None
    """The temperature now, or a day's highest."""


class House(ABC):
    """A method that cannot do its job raises `Refused` with words for the robot to say."""

    def __init__(self, robot_room: str) -> None:
        self.robot_room = robot_room
        self.rooms: dict[str, list[str]] = {}
        """The other names of each room and each floor."""
        self.floors: dict[str, list[str]] = {}
        """Each floor's rooms."""
        self.devices: dict[str, Device] = {}
        """By label."""
        self.unit = "celsius"

    def refresh(self) -> bool:
        """Bring `rooms` and `devices` up to date. Says whether they changed."""
        return False

    def remembered(self) -> dict[tuple[str, str], tuple[Any, ...]]:
        """The statuses that exist only in memory, by kind and label."""
        return {}

    def recall(self, statuses: dict[tuple[str, str], tuple[Any, ...]]) -> None:  # noqa: B027
        """Take up what an earlier version `remembered`."""

    def satellite_room(self, metadata: Mapping[str, Any]) -> str:
        """The room of the voice satellite that a message came from, if that is known."""
        return ""

    def weather(self, day: date | None) -> Weather | None:
        """Now, or the forecast for a day. None if the house has no such report."""
        return None

    def call_for_help(self, effect: Effect) -> None:  # noqa: B027
        """Pass a call for help on, if there is anyone to pass it to."""

    @abstractmethod
    def statuses(self, devices: list[Device]) -> list[Status]:
        """How each device is now."""

    @abstractmethod
    def carry_out(self, effect: Effect, device: Device) -> None:
        """Make the change."""

    def target(self, effect: Effect) -> Device | None:
        """The device that an effect is for, if it is for one."""
        room, name = (str(effect.data.get(field, "")) for field in ("room", "device"))
        return self.devices.get(label_of(room, name)) if name else None


def label_of(room: str, name: str) -> str:
    """As in "kitchen light". A name that holds its room does not get it twice."""
    return name if f" {room} " in f" {name.lower()} " else f"{room} {name}".strip()


def sounds_like_a_door(kind: str, names: Iterable[str]) -> bool:
    """A door's opener is often a plain switch, so every name counts. A "gate light" is none."""
    plain = (name.lower().replace("_", " ") for name in names)
    is_named_so = any(_DOOR.search(name) and not _BESIDE_A_DOOR.search(name) for name in plain)
    return kind == "lock" or (kind in ("cover", "switch", "scene") and is_named_so)
