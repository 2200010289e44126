"""Reads a Home Assistant's rooms, floors and exposed entities as a house."""

import logging
from typing import Any, NamedTuple

from .connection import Session
from .devices import Device, label_of, sounds_like_a_door

_KINDS = {
    **{kind: kind for kind in ("light", "fan", "cover", "lock", "vacuum", "scene", "sensor")},
    **dict.fromkeys(("switch", "input_boolean", "humidifier"), "switch"),
    "climate": "thermostat",
    "media_player": "player",
    "binary_sensor": "sensor",
}
_WINDOW_DRESSINGS = ("awning", "blind", "curtain", "damper", "shade", "shutter", "window")
_COLOR_MODES = {"hs", "xy", "rgb", "rgbw", "rgbww"}
# The bit of `supported_features` that an effect, or a field of one, needs.
_FEATURES = {"fan": ("set_fan_speed", 1), "cover": ("percent", 4), "vacuum": ("area", 16384)}
_log = logging.getLogger("dunnock.home_assistant")


class Registry(NamedTuple):
    rooms: dict[str, list[str]]
    floors: dict[str, list[str]]
    entity_ids: dict[Device, str]
    area_ids: dict[str, str]
    """By room."""
    satellite_rooms: dict[str, str]
    """By the ID of a device or an entity."""
    weather_id: str
    unit: str


def read_registry(server: Session, doors: dict[str, bool]) -> Registry:
    """`doors` says, by entity ID or name, which devices are doors and which are not."""
    areas, floors = (
        server.ask("config/area_registry/list"),
        server.ask("config/floor_registry/list"),
    )
    names = {area["area_id"]: _plain(area["name"]) for area in areas}
    exposed = server.ask("homeassistant/expose_entity/list")["exposed_entities"]
    exposed = sorted(id for id, to in exposed.items() if to.get("conversation"))
    entities = _Entities(server, names, doors)
    return Registry(
        {_plain(place["name"]): _names(place["aliases"]) for place in (*floors, *areas)},
        {
            _plain(floor["name"]): [
                names[area["area_id"]] for area in areas if area["floor_id"] == floor["floor_id"]
            ]
            for floor in floors
        },
        entities.devices([id for id in exposed if _kind(id)]),
        {name: area_id for area_id, name in names.items()},
        {id: names[area] for id, area in entities.areas.items() if area in names},
        next((id for id in exposed if id.startswith("weather.")), ""),
        "fahrenheit"
        if "F" in server.ask("get_config")["unit_system"]["temperature"]
        else "celsius",
    )


class _Entities:
    """What the registries say of each entity, and of the hardware that it belongs to."""

    def __init__(self, server: Session, rooms: dict[str, str], doors: dict[str, bool]) -> None:
        self._server, self._rooms, self._doors = server, rooms, doors
        self._attributes: dict[str, dict[str, Any]] = {}
        self._aliases: dict[str, list[str]] = {}
        hardware = {row["id"]: row for row in server.ask("config/device_registry/list")}
        self.areas = {
            id: row["area_id"] or hardware.get(row.get("parent_device_id"), {}).get("area_id")
            for id, row in hardware.items()
        }
        # In this short form, "ei" is the entity, "ai" its area and "di" its device.
        for row in server.ask("config/entity_registry/list_for_display")["entities"]:
            self.areas[row["ei"]] = row.get("ai") or self.areas.get(row.get("di"))

    def devices(self, entity_ids: list[str]) -> dict[Device, str]:
        self._load(entity_ids)
        found: dict[str, tuple[Device, str]] = {}
        # Where a lock and its sensor share a name, the lock keeps it.
        for entity_id in sorted(entity_ids, key=lambda id: _kind(id) == "sensor"):
            if entity_id in self._attributes:
                device = first = self._device(entity_id)
                number = 1
                while device.label in found:
                    number += 1
                    device = first._replace(name=f"{first.name} {number}")
                found[device.label] = device, entity_id
        known = {name for id in self._attributes for name in (id, *self._all_names(id))}
        for name in self._doors.keys() - known:
            _log.warning("house.yml lists '%s' under doors, but no device is called so.", name)
        return dict(found.values())

    def _load(self, entity_ids: list[str]) -> None:
        """Also the members of scenes and groups, which need not be exposed themselves."""
        if not (new := [id for id in dict.fromkeys(entity_ids) if id not in self._aliases]):
            return
        entries = self._server.ask("config/entity_registry/get_entries", entity_ids=new)
        self._aliases |= {id: _names((entries.get(id) or {}).get("aliases", [])) for id in new}
        self._attributes |= {id: found for id, (_, found) in self._server.states(new).items()}
        self._load([member for id in new for member in self._members(id)])

    def _members(self, entity_id: str) -> list[str]:
        members = self._attributes.get(entity_id, {}).get("entity_id")
        return members if isinstance(members, list) else []

    def _room(self, entity_id: str) -> str:
        return self._rooms.get(self.areas.get(entity_id) or "", "")

    def _all_names(self, entity_id: str) -> list[str]:
        """The first is the one that it goes by."""
        shown = self._attributes.get(entity_id, {}).get("friendly_name")
        names = _names([shown, entity_id.partition(".")[2].replace("_", " ")])
        return [*names, *self._aliases[entity_id], label_of(self._room(entity_id), names[0])]

    def _is_door(self, entity_id: str, seen: tuple[str, ...] = ()) -> bool:
        kind, names = _kind(entity_id), self._all_names(entity_id)
        verdicts = [self._doors[name] for name in (entity_id, *names) if name in self._doors]
        if verdicts and kind != "lock":
            return verdicts[0]
        device_class = self._attributes.get(entity_id, {}).get("device_class")
        members = [member for member in self._members(entity_id) if member not in seen]
        return (
            sounds_like_a_door(kind, names)
            # A cover that does not say what it is might be a door.
            or (kind == "cover" and device_class not in _WINDOW_DRESSINGS and not members)
            or any(self._is_door(member, (*seen, entity_id)) for member in members)
        )

    def _device(self, entity_id: str) -> Device:
        kind, room, given = _kind(entity_id), self._room(entity_id), self._attributes[entity_id]
        # In the kitchen, "Kitchen Lights" is the "light", and "Kitchen" is too.
        name = self._all_names(entity_id)[0]
        name = kind if name == room else name.removeprefix(f"{room} ")
        return Device(
            kind,
            "light" if name == "lights" else name,
            room,
            tuple(self._aliases[entity_id]),
            self._is_door(entity_id),
            given.get("min_temp", 0),
            given.get("max_temp", 100),
            _lacks(kind, given),
            str(given.get("device_class", "")).replace("_", " ") if kind == "sensor" else "",
            (given.get("min_color_temp_kelvin", 2000), given.get("max_color_temp_kelvin", 6500)),
        )


def _lacks(kind: str, attributes: dict[str, Any]) -> frozenset[str]:
    """Home Assistant drops what a light cannot do, and reports success."""
    modes = set(attributes.get("supported_color_modes") or ())
    feature, bit = _FEATURES.get(kind, ("", 0))
    has = {
        "set_brightness": modes - {"onoff"},
        "set_color": modes & _COLOR_MODES,
        "set_color_temperature": modes & {"color_temp", *_COLOR_MODES},
        feature: attributes.get("supported_features", 0) & bit,
    }
    return frozenset(name for name in has if not has[name])


def _kind(entity_id: str) -> str:
    return _KINDS.get(entity_id.partition(".")[0], "")


def _plain(name: str) -> str:
    return " ".join(name.lower().split())[:100] if any(map(str.isalnum, name[:100])) else "unnamed"


def _names(names: list[Any]) -> list[str]:
    """Those that can be said."""
    return [_plain(n) for n in names if isinstance(n, str) and any(map(str.isalnum, n))]
