"""A real house: the devices that a Home Assistant exposes to Assist."""

import logging
import math
import time
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import Any

from dunnock import Effect, Refused

from .connection import Rejected, session
from .devices import WHITES, Device, House, Status, Weather
from .registry import Registry, read_registry

_REFRESH_SECONDS = 300
# Any other effect has its service's name.
_SERVICES = {
    **dict.fromkeys(("set_brightness", "set_color", "set_color_temperature"), "turn_on"),
    "activate_scene": "turn_on",
    "set_fan_speed": "set_percentage",
    "open": "open_cover",
    "close": "close_cover",
    "play": "media_play",
    "pause": "media_pause",
    "next_track": "media_next_track",
    "previous_track": "media_previous_track",
    "set_volume": "volume_set",
    "start_vacuum": "start",
    "stop_vacuum": "stop",
    "dock_vacuum": "return_to_base",
}
_PERCENT_FIELDS = {"set_brightness": "brightness_pct", "set_fan_speed": "percentage"}
_UNITS = {"%": "percent", "°C": "degrees", "°F": "degrees", "W": "watts", "kWh": "kilowatt hours"}
# What a binary sensor's "off" and "on" mean.
_BINARY = {
    **dict.fromkeys(("door", "garage door", "window", "opening"), ("closed", "open")),
    **dict.fromkeys(("motion", "occupancy", "smoke", "gas"), ("clear", "triggered")),
    "moisture": ("dry", "wet"),
    "battery": ("fine", "low"),
    "lock": ("locked", "unlocked"),
}
_CONDITIONS = {
    "clear-night": "clear",
    "partlycloudy": "partly cloudy",
    "lightning": "stormy",
    "lightning-rainy": "stormy",
    "snowy-rainy": "sleety",
    "windy-variant": "windy",
    "fog": "foggy",
    "hail": "hailing",
}
_GONE: tuple[str, dict[str, Any]] = ("unavailable", {})


class HomeAssistant(House):
    def __init__(
        self, robot_room: str, url: str, token_file: str, timeout: float, doors: dict[str, bool]
    ) -> None:
        super().__init__(robot_room)
        self._settings, self._doors = (url, token_file, timeout), doors
        self._known = Registry({}, {}, {}, {}, {}, "", self.unit)
        self._refreshed = -math.inf

    def refresh(self) -> bool:
        if time.monotonic() - self._refreshed < _REFRESH_SECONDS:
            return False
        with session(*self._settings) as server:
            known = read_registry(server, self._doors)
        has_changed = known != self._known
        self._known, self._refreshed = known, time.monotonic()
        self.rooms, self.floors, self.unit = known.rooms, known.floors, known.unit
        self.devices = {device.label: device for device in known.entity_ids}
        return has_changed

    def satellite_room(self, metadata: Mapping[str, Any]) -> str:
        ids = (str(metadata.get(field)) for field in ("satellite_id", "device_id"))
        return next(filter(None, map(self._known.satellite_rooms.get, ids)), "")

    def statuses(self, devices: list[Device]) -> list[Status]:
        if not devices:  # an empty list would ask for every entity
            return []
        entity_ids = [self._known.entity_ids[device] for device in devices]
        with session(*self._settings) as server:
            states = server.states(entity_ids)
            return [
                _status(device, *states.get(entity_id, _GONE))
                for device, entity_id in zip(devices, entity_ids, strict=True)
            ]

    def weather(self, day: date | None) -> Weather | None:
        if not (entity_id := self._known.weather_id):
            return None
        with session(*self._settings) as server:
            state, found = server.states([entity_id]).get(entity_id, _GONE)
            if day and state != "unavailable":
                if not found.get("supported_features", 0) & 1:  # the bit for daily forecasts
                    return None
                call = _call(entity_id, "get_forecasts", type="daily")
                answer = server.ask("call_service", **call, return_response=True)["response"]
                days = answer[entity_id]["forecast"]
                found = next((row for row in days if _local_day(row["datetime"]) == day), {})
                state = found.get("condition") or "unknown"
        if state in ("unavailable", "unknown"):
            return None
        return Weather(_CONDITIONS.get(state, state), found.get("temperature"))

    def call_for_help(self, effect: Effect) -> None:
        try:
            with session(*self._settings) as server:
                server.ask("fire_event", event_type="dunnock_call_for_help", event_data=effect.data)
        except Refused as refusal:  # the robot must still call out
            logging.getLogger("dunnock").error("A call for help was not passed on. %s", refusal)

    def carry_out(self, effect: Effect, device: Device) -> None:
        entity_id = self._known.entity_ids[device]
        with session(*self._settings) as server:

            def read() -> tuple[str, dict[str, Any]]:
                return server.states([entity_id]).get(entity_id, _GONE)

            state, attributes = read()
            # Home Assistant skips an unavailable device, and reports success.
            if state == "unavailable":
                raise Refused(f"The {device.label} is unavailable.")
            try:
                for service, data in self._services(effect, device, state, attributes):
                    server.ask("call_service", **_call(entity_id, service, **data))
                while device.kind == "lock" and (now := read()[0]) != f"{effect.name}ed":
                    if now in ("jammed", "unavailable"):
                        raise Refused(f"The {device.label} is {now}.")
                    time.sleep(0.25)  # a bolt takes time, and the session's deadline ends the wait
            except Rejected:
                raise Refused(
                    f"Home Assistant could not do that with the {device.label}."
                ) from None
            except TimeoutError:
                raise Refused(
                    f"The {device.label} did not answer in time, so I don't know if that worked."
                ) from None

    def _services(
        self, effect: Effect, device: Device, state: str, attributes: dict[str, Any]
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        service, given = _SERVICES.get(effect.name, effect.name), effect.data
        if effect.name in _PERCENT_FIELDS:
            yield service, {_PERCENT_FIELDS[effect.name]: given["percent"]}
        elif effect.name == "set_volume":
            yield service, {"volume_level": given["percent"] / 100}
            if given["percent"] and attributes.get("is_volume_muted"):
                yield "volume_mute", {"is_volume_muted": False}
        elif "degrees" in given and (band := _band(state, attributes)):
            # The band keeps its width, and is centred on the new temperature.
            half = (band[1] - band[0]) / 2
            low = max(given["degrees"] - half, device.lowest)
            high = min(given["degrees"] + half, device.highest)
            yield service, {"target_temp_low": low, "target_temp_high": high}
        elif "degrees" in given:
            yield service, {"temperature": given["degrees"]}
        elif "percent" in given:
            yield "set_cover_position", {"position": given["percent"]}
        elif "area" in given:
            rooms = self.floors.get(given["area"], [given["area"]])
            yield "clean_area", {"cleaning_area_id": [self._known.area_ids[r] for r in rooms]}
        elif given.get("color") == "white" and "set_color" not in device.lacks:
            yield service, {"color_name": "white"}
        elif kelvin := given.get("kelvin", WHITES.get(given.get("color", ""))):
            yield service, {"color_temp_kelvin": kelvin}
        elif color := given.get("color"):
            yield service, {"color_name": "orange" if color == "amber" else color}  # not in CSS
        else:
            yield service, {}


def _call(entity_id: str, service: str, **data: Any) -> dict[str, Any]:
    domain, data["entity_id"] = entity_id.partition(".")[0], entity_id
    return {"domain": domain, "service": service, "service_data": data}


def _local_day(moment: str) -> date:
    return datetime.fromisoformat(moment).astimezone().date()


def _band(state: str, attributes: dict[str, Any]) -> tuple[float, float] | None:
    """The low and high targets, if those are what a thermostat goes by."""
    low, high = attributes.get("target_temp_low"), attributes.get("target_temp_high")
    is_used = state == "heat_cool" or attributes.get("temperature") is None
    return (low, high) if is_used and low is not None and high is not None else None


def _status(device: Device, state: str, attributes: dict[str, Any]) -> Status:
    if state in ("unavailable", "unknown"):
        return Status("unavailable")
    if device.kind == "sensor":
        return Status(_reading(device, state, attributes.get("unit_of_measurement")))
    if device.kind == "thermostat":
        band, measured = _band(state, attributes), attributes.get("current_temperature")
        wanted = sum(band) / 2 if band else attributes.get("temperature")
        return Status("off" if state == "off" else "on", wanted, measured=measured)
    if (brightness := attributes.get("brightness")) is not None:
        kelvin = attributes.get("color_temp_kelvin")
        return Status(state, round(brightness * 100 / 255), kelvin=kelvin)
    if (volume := attributes.get("volume_level")) is not None:
        level = 0 if attributes.get("is_volume_muted") else round(volume * 100)
        return Status(state, level, attributes.get("media_title") or "")
    return Status(state, attributes.get("current_position", attributes.get("percentage")))


def _reading(sensor: Device, state: str, unit: str | None) -> str:
    if state in ("off", "on"):
        return _BINARY.get(sensor.measures, ("off", "on"))[state == "on"]
    try:
        return f"{round(float(state), 1):.10g} {_UNITS.get(unit or '', unit or '')}".strip()
    except ValueError:
        return state.replace("_", " ")
