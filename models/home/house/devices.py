"""What the skills know about any house, simulated or real."""

import re
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from dunnock import Effect

EFFECTS = {
    "light": {"turn_on", "turn_off", "set_brightness", "set_color"},
    "switch": {"turn_on", "turn_off"},
    "thermostat": {"turn_on", "turn_off", "set_temperature"},
    "cover": {"open", "close"},
    "lock": {"lock", "unlock"},
    "player": {
        "turn_on",
        "turn_off",
        "play",
        "pause",
        "next_track",
        "previous_track",
        "set_volume",
    },
    "scene": {"activate_scene"},
}
"""What each kind of device can do."""
WHITES = {"warm white": 2700, "cool white": 5000, "daylight": 6500}  # in kelvin
COLORS = {"white", "red", "green", "blue", "yellow", "orange", "purple", "pink", "violet", "cyan"}
COLORS |= {"amber", "turquoise", "magenta", "gold", "teal", "lime", "indigo", "lavender", *WHITES}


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
    """The effects of its kind that it cannot do."""

    @property
    def label(self) -> str:
        """As in "kitchen light"."""
        return f"{self.room} {self.name}".strip()

    def can(self, effect: str) -> bool:
        return effect in EFFECTS[self.kind] and effect not in self.lacks

    def effect(self, name: str, **data: Any) -> Effect:
        return Effect(
            name, {"device": self.name, **({"room": self.room} if self.room else {}), **data}
        )


class Status(NamedTuple):
    """How a device is now."""

    state: str
    """As it is said: "on", "open", "locked", "playing", "unavailable"."""
    level: float | None = None
    """A brightness, a volume, or the temperature that is wanted."""
    detail: str = ""
    """A light's colour, or the title that is playing."""
    measured: float | None = None
    """The temperature at a thermostat."""


class House(ABC):
    """A method that cannot do its job raises `Refused` with words for the robot to say."""

    def __init__(self, robot_room: str) -> None:
        self.robot_room = robot_room
        self.rooms: dict[str, list[str]] = {}
        """Each room's other names."""
        self.devices: dict[str, Device] = {}
        """By label."""

    def refresh(self) -> bool:
        """Bring `rooms` and `devices` up to date. Says whether they changed."""
        return False

    def remembered(self) -> dict[tuple[str, str], tuple[Any, ...]]:
        """The statuses that exist only in memory, by kind and label."""
        return {}

    def recall(self, statuses: dict[tuple[str, str], tuple[Any, ...]]) -> None:  # noqa: B027
        """Take up what an earlier version `remembered`."""

    @abstractmethod
    def statuses(self, devices: list[Device]) -> list[Status]:
        """How each device is now."""

    @abstractmethod
    def carry_out(self, effect: Effect, device: Device) -> None:
        """Make the change."""

    def target(self, effect: Effect) -> Device | None:
        """The device that an effect is for, if it is for one."""
        label = f"{effect.data.get('room', '')} {effect.data.get('device', '')}".strip()
        return self.devices.get(label)


def sounds_like_a_door(kind: str, name: str) -> bool:
    """A garage door's opener is often a plain switch, so the name counts too."""
    is_named_so = re.search(r"\b(doors?|gates?|garage)$|\b(door|gate) opener", name.lower())
    return kind == "lock" or (kind in ("cover", "switch") and bool(is_named_so))
