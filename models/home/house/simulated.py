"""A house that exists only in memory. It starts as house.yml says, on every run."""

from typing import Any

from dunnock import Effect

from .devices import Device, House, Status, sounds_like_a_door

STATES = {
    "light": ("off", "on"),
    "switch": ("off", "on"),
    "thermostat": ("on", "off"),
    "cover": ("closed", "open"),
    "lock": ("locked", "unlocked"),
    "player": ("off", "on", "playing", "paused"),
    "scene": ("ready",),
}
"""A device starts in the first, unless house.yml gives another."""
_LEVELS = {"light": 100, "thermostat": 20, "player": 40}
_STATE_AFTER = {
    **dict.fromkeys(("turn_on", "set_brightness", "set_color", "set_temperature"), "on"),
    "turn_off": "off",
    "open": "open",
    "close": "closed",
    "lock": "locked",
    "unlock": "unlocked",
    "play": "playing",
    "pause": "paused",
}


class SimulatedHouse(House):
    def __init__(
        self, robot_room: str, rooms: dict[str, list[str]], entries: list[dict[str, Any]]
    ) -> None:
        super().__init__(robot_room)
        self.rooms = rooms
        self._statuses: dict[Device, Status] = {}
        self._scenes: dict[Device, dict[str, float]] = {}
        for entry in entries:
            kind, name = entry["kind"], entry["name"]
            is_door = entry["door"] or sounds_like_a_door(kind, name)
            limits = entry["lowest"], entry["highest"]
            device = Device(kind, name, entry["room"], tuple(entry["aliases"]), is_door, *limits)
            level = entry.get("level", _LEVELS.get(kind))
            measured = level if kind == "thermostat" else None
            self.devices[device.label] = device
            self._statuses[device] = Status(entry["state"], level, measured=measured)
            self._scenes[device] = entry["lights"]

    def remembered(self) -> dict[tuple[str, str], tuple[Any, ...]]:
        return {(d.kind, d.label): tuple(status) for d, status in self._statuses.items()}

    def recall(self, statuses: dict[tuple[str, str], tuple[Any, ...]]) -> None:
        for device in self._statuses:
            if status := statuses.get((device.kind, device.label)):
                self._statuses[device] = Status(*status)

    def statuses(self, devices: list[Device]) -> list[Status]:
        return [self._statuses[device] for device in devices]

    def carry_out(self, effect: Effect, device: Device) -> None:
        status, data = self._statuses[device], effect.data
        self._statuses[device] = status._replace(
            state=_STATE_AFTER.get(effect.name, status.state),
            level=data.get("percent", data.get("degrees", status.level)),
            detail=data.get("color", status.detail),
        )
        if effect.name == "activate_scene":
            self._set_lights(self._scenes[device])

    def _set_lights(self, percent_by_room: dict[str, float]) -> None:
        for light in self.devices.values():
            percent = percent_by_room.get(light.room)
            if light.kind == "light" and percent is not None:
                dimmed = light.effect("set_brightness", percent=percent)
                self.carry_out(dimmed if percent else light.effect("turn_off"), light)
