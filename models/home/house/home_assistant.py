"""A real house: the devices that a Home Assistant exposes to Assist."""

import math
import time
from typing import Any

from dunnock import Effect, Refused

from .connection import Rejected, Session, session
from .devices import WHITES, Device, House, Status, sounds_like_a_door

_REFRESH_SECONDS = 300
_KINDS = {
    "light": "light",
    **dict.fromkeys(("switch", "fan", "input_boolean", "humidifier"), "switch"),
    "climate": "thermostat",
    "cover": "cover",
    "lock": "lock",
    "media_player": "player",
    "scene": "scene",
}
# Any other effect has its service's name.
_SERVICES = {
    **dict.fromkeys(("set_brightness", "set_color", "activate_scene"), "turn_on"),
    "open": "open_cover",
    "close": "close_cover",
    "play": "media_play",
    "pause": "media_pause",
    "next_track": "media_next_track",
    "previous_track": "media_previous_track",
    "set_volume": "volume_set",
}
_WINDOW_DRESSINGS = ("awning", "blind", "curtain", "damper", "shade", "shutter", "window")
_GONE: tuple[str, dict[str, Any]] = ("unavailable", {})


class HomeAssistant(House):
    def __init__(self, robot_room: str, url: str, token_file: str, timeout: float) -> None:
        super().__init__(robot_room)
        self._settings = url, token_file, timeout
        self._entity_ids: dict[Device, str] = {}
        self._refreshed = -math.inf

    def refresh(self) -> bool:
        if time.monotonic() - self._refreshed < _REFRESH_SECONDS:
            return False
        with session(*self._settings) as server:
            areas = {area["area_id"]: area for area in server.ask("config/area_registry/list")}
            entity_ids = _read_devices(server, {id: _plain(a["name"]) for id, a in areas.items()})
            rooms = {_plain(a["name"]): list(_names(a["aliases"])) for a in areas.values()}
        has_changed = (rooms, entity_ids) != (self.rooms, self._entity_ids)
        self.rooms, self._entity_ids, self._refreshed = rooms, entity_ids, time.monotonic()
        self.devices = {device.label: device for device in entity_ids}
        return has_changed

    def statuses(self, devices: list[Device]) -> list[Status]:
        if not devices:  # an empty list would ask for every entity
            return []
        entity_ids = [self._entity_ids[device] for device in devices]
        with session(*self._settings) as server:
            states = server.states(entity_ids)
            return [
                _status(device, *states.get(entity_id, _GONE))
                for device, entity_id in zip(devices, entity_ids, strict=True)
            ]

    def carry_out(self, effect: Effect, device: Device) -> None:
        entity_id = self._entity_ids[device]
        with session(*self._settings) as server:

            def state() -> str:
                return server.states([entity_id]).get(entity_id, _GONE)[0]

            # Home Assistant skips an unavailable device, and reports success.
            if state() == "unavailable":
                raise Refused(f"The {device.label} is unavailable.")
            try:
                server.ask("call_service", **_service_call(effect, entity_id))
                while device.kind == "lock" and (now := state()) != f"{effect.name}ed":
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


def _read_devices(server: Session, rooms: dict[str, str]) -> dict[Device, str]:
    exposed = server.ask("homeassistant/expose_entity/list")["exposed_entities"]
    wanted = sorted(id for id, to in exposed.items() if to.get("conversation") and _kind(id))
    if not wanted:
        return {}
    states = server.states(wanted)
    entries = server.ask("config/entity_registry/get_entries", entity_ids=wanted)
    areas = {row["id"]: row["area_id"] for row in server.ask("config/device_registry/list")}
    found: dict[str, tuple[Device, str]] = {}
    for entity_id in filter(states.__contains__, wanted):
        entry = entries.get(entity_id) or {}
        room = rooms.get(entry.get("area_id") or areas.get(entry.get("device_id")) or "", "")
        device = first = _device(entity_id, states[entity_id][1], room, entry.get("aliases") or [])
        number = 1
        while device.label in found:
            number += 1
            device = first._replace(name=f"{first.name} {number}")
        found[device.label] = device, entity_id
    return dict(found.values())


def _device(entity_id: str, attributes: dict[str, Any], room: str, aliases: list[str]) -> Device:
    kind = _kind(entity_id)
    names = _names([attributes.get("friendly_name"), entity_id.partition(".")[2].replace("_", " ")])
    # In the kitchen, "Kitchen Lights" is the "light", and "Kitchen" is too.
    name = kind if names[0] == room else names[0].removeprefix(f"{room} ")
    name = "light" if name == "lights" else name
    is_door = sounds_like_a_door(kind, names[0])
    if kind == "cover":  # one that does not say what it is might be a door
        is_door = attributes.get("device_class") not in _WINDOW_DRESSINGS
    elif kind == "scene":
        is_door = any(map(_may_be_a_door, attributes.get("entity_id", ())))
    modes = set(attributes.get("supported_color_modes") or ())
    lacks = {"set_brightness"} if modes <= {"onoff"} else set()
    lacks |= {"set_color"} if modes <= {"onoff", "brightness"} else set()
    limits = attributes.get("min_temp", 0), attributes.get("max_temp", 100)
    return Device(kind, name, room, _names(aliases), is_door, *limits, frozenset(lacks))


def _may_be_a_door(entity_id: str) -> bool:
    kind = _kind(entity_id)
    return kind == "cover" or sounds_like_a_door(kind, entity_id.replace("_", " "))


def _status(device: Device, state: str, attributes: dict[str, Any]) -> Status:
    if state in ("unavailable", "unknown"):
        return Status("unavailable")
    if device.kind == "thermostat":
        wanted, measured = attributes.get("temperature"), attributes.get("current_temperature")
        return Status("off" if state == "off" else "on", wanted, measured=measured)
    if (brightness := attributes.get("brightness")) is not None:
        return Status(state, round(brightness * 100 / 255))
    if (volume := attributes.get("volume_level")) is not None:
        return Status(state, round(volume * 100), attributes.get("media_title") or "")
    return Status(state)


def _service_call(effect: Effect, entity_id: str) -> dict[str, Any]:
    service, given = _SERVICES.get(effect.name, effect.name), effect.data
    data: dict[str, Any] = {"entity_id": entity_id}
    if effect.name == "set_brightness":
        data["brightness_pct"] = given["percent"]
    elif effect.name == "set_volume":
        data["volume_level"] = given["percent"] / 100
    elif effect.name == "set_temperature":
        data["temperature"] = given["degrees"]
    elif "percent" in given:
        service, data["position"] = "set_cover_position", given["percent"]
    elif given.get("color") in WHITES:
        data["color_temp_kelvin"] = WHITES[given["color"]]
    elif color := given.get("color"):
        data["color_name"] = "orange" if color == "amber" else color  # CSS has no amber
    return {"domain": entity_id.partition(".")[0], "service": service, "service_data": data}


def _kind(entity_id: str) -> str:
    return _KINDS.get(entity_id.partition(".")[0], "")


def _plain(name: str) -> str:
    return " ".join(name.lower().split())[:100] if any(map(str.isalnum, name[:100])) else "unnamed"


def _names(names: list[Any]) -> tuple[str, ...]:
    """Those that can be said."""
    return tuple(_plain(n) for n in names if isinstance(n, str) and any(map(str.isalnum, n)))
