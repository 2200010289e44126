"""A house that exists only in memory. It starts as house.yml says, on every run."""

from typing import Any

from dunnock import Effect

from .devices import WHITES, Device, House, Status

STATES = {
    "light": ("off", "on"),
    "switch": ("off", "on"),
    "fan": ("off", "on"),
    "thermostat": ("on", "off"),
    "cover": ("closed", "open"),
    "lock": ("locked", "unlocked"),
    "player": ("off", "on", "playing", "paused"),
    "vacuum": ("docked", "cleaning", "idle"),
    "scene": ("ready",),
    "sensor": ("unavailable",),
}
"""A device starts in the first, unless house.yml gives another."""
_STATE_AFTER = {
    **dict.fromkeys(("turn_on", "set_brightness", "set_fan_speed", "set_temperature"), "on"),
    **dict.fromkeys(("set_color", "set_color_temperature"), "on"),
    "turn_off": "off",
    "open": "open",
    "close": "closed",
    "lock": "locked",
    "unlock": "unlocked",
    "play": "playing",
    "pause": "paused",
    "start_vacuum": "cleaning",
    "stop_vacuum": "idle",
    "dock_vacuum": "docked",
}


class SimulatedHouse(House):
    def __init__(self, described: dict[str, Any]) -> None:
        super().__init__(described["robot_room"])
        self.floors, self.unit = described["floors"], described["unit"]
        self.rooms = {**{floor: [] for floor in self.floors}, **described["rooms"]}
        self._statuses: dict[Device, Status] = {}
        self._scenes: dict[Device, dict[str, float]] = {}
        for entry in described["devices"]:
            names = entry["name"], entry["room"], tuple(entry["aliases"])
            limits = entry["lowest"], entry["highest"]
            device = Device(entry["kind"], *names, entry["door"], *limits)
            device = device._replace(measures=entry["measures"])
            measured = entry["level"] if device.kind == "thermostat" else None
            self.devices[device.label] = device
            self._statuses[device] = Status(entry["state"], entry["level"], measured=measured)
            self._scenes[device] = entry["lights"]

    def remembered(self) -> dict[tuple[str, str], tuple[Any, ...]]:
        return {(d.kind, d.label): tuple(status) for d, status in self._statuses.items()}

    def recall(self, statuses: dict[tuple[str, str], tuple[Any, ...]]) -> None:
        for device in self._statuses:
            if device.kind != "sensor" and (status := statuses.get((device.kind, device.label))):
                self._statuses[device] = Status(*status)

    def statuses(self, devices: list[Device]) -> list[Status]:
        return [self._statuses[device] for device in devices]

    def carry_out(self, effect: Effect, device: Device) -> None:
        status, data = self._statuses[device], effect.data
        level = {"open": 100, "close": 0}.get(effect.name, status.level)
        if "color" in data or "kelvin" in data:
            color = data.get("color", "")
            status = status._replace(detail=color, kelvin=data.get("kelvin", WHITES.get(color)))
        self._statuses[device] = status._replace(
            state=_STATE_AFTER.get(effect.name, status.state),
            level=data.get("percent", data.get("degrees", level)),
        )
        if effect.name == "activate_scene":
            self._set_lights(self._scenes[device])

    def _set_lights(self, percent_by_room: dict[str, float]) -> None:
        for light in self.devices.values():
            percent = percent_by_room.get(light.room)
            if light.kind == "light" and percent is not None:
                dimmed = light.effect("set_brightness", percent=percent)
                self.carry_out(dimmed if percent else light.effect("turn_off"), light)
