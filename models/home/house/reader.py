"""Reads and checks house.yml."""

import os
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dunnock.yaml_files import Node, checked_yaml

from .devices import label_of, sounds_like_a_door
from .simulated import STATES

_SIMULATED = ("rooms", "floors", "devices", "unit")
_KEYS = ("kind", "name", "room", "aliases", "door", "state", "level", "lowest", "highest", "lights")
_LEVELS = {"light": 100, "fan": 100, "player": 40}
_THERMOSTATS = {"celsius": (7, 20, 30), "fahrenheit": (45, 68, 86)}  # lowest, usual and highest


def read_house(path: Path) -> dict[str, Any]:
    """The file as plain values, with defaults filled in. Raises ProjectError."""
    with checked_yaml(path) as root:
        root.allow_keys(("robot_room", "home_assistant", *_SIMULATED), "the house")
        if "home_assistant" not in root:
            return _simulated(root)
        if extra := [f"`{key}`" for key in _SIMULATED if key in root]:
            message = "Home Assistant supplies the rooms and the devices."
            root["home_assistant"].error(message, f"Remove {' and '.join(extra)}.")
        settings = _connection(root["home_assistant"], path.parent)
        return {"robot_room": _plain(root["robot_room"].text()), "home_assistant": settings}


def _simulated(root: Node) -> dict[str, Any]:
    rooms = {_plain(name): _names(node) for name, node in root["rooms"].entries().items()}
    floors = {
        _plain(name): [_room(room, room.name(), rooms) for room in node.name_nodes()]
        for name, node in root["floors"].entries().items()
    }
    unit = _choice(root["unit"], _plain(root["unit"].text()), tuple(_THERMOSTATS))
    if not root["devices"].value:
        root.error("The house has no devices.", "List `devices`, or set `home_assistant`.")
    devices = {}
    for node in root["devices"].items():
        device = _device(node, rooms, unit)
        if (label := _plain(label_of(device["room"], device["name"]))) in devices:
            node.error(f"There is already a '{label}'.", "Give this one another name.")
        devices[label] = device
    return {
        "robot_room": _room(root["robot_room"], root["robot_room"].text(), rooms),
        "rooms": rooms,
        "floors": floors,
        "unit": unit,
        "devices": list(devices.values()),
    }


def _device(node: Node, rooms: Collection[str], unit: str) -> dict[str, Any]:
    node.allow_keys((*_KEYS, "measures"), "a device")
    kind = _choice(node["kind"], _plain(node["kind"].name()), tuple(STATES))
    name, aliases = " ".join(node["name"].name().split()), _names(node["aliases"])
    room = _room(node["room"], node["room"].text(), rooms)
    state = _plain(node["state"].text()) or STATES[kind][0]
    usual = {"open": 100, "closed": 0}.get(state, _LEVELS.get(kind))
    lowest, level, highest = _THERMOSTATS[unit] if kind == "thermostat" else (0, usual, 100)
    lowest, highest = node["lowest"].number(lowest), node["highest"].number(highest)
    is_door = node["door"].flag(sounds_like_a_door(kind, (label_of(room, name), *aliases)))
    return {
        "kind": kind,
        "name": name,
        "room": room,
        "aliases": aliases,
        "door": is_door or kind == "lock",
        "state": state if kind == "sensor" else _choice(node["state"], state, STATES[kind]),
        "level": _number(node["level"], lowest, highest) if "level" in node else level,
        "lowest": lowest,
        "highest": highest,
        "measures": _plain(node["measures"].text()),
        "lights": {
            _room(percent, lit, rooms): _number(percent, 0, 100)
            for lit, percent in node["lights"].entries().items()
        },
    }


def _connection(node: Node, project: Path) -> dict[str, Any]:
    """No message here quotes a value, in case a token was pasted in its place."""
    if not node.is_mapping or "token" in node:
        node.error(
            "`home_assistant` needs a `url` and a `token_file`, and never the token itself.",
            "Keep the token in a file outside the project.",
        )
        return {}
    node.allow_keys(("url", "token_file", "timeout", "doors"), "home_assistant")
    url = node["url"].name().rstrip("/")
    if not _is_address(url):
        node["url"].error("This is no address.", "Write it like http://homeassistant.local:8123.")
    # Unlike Path's, these functions raise nothing for an unknown user or an overlong name.
    token_file = project / os.path.expanduser(node["token_file"].name())  # noqa: PTH111
    if not os.path.isfile(token_file):  # noqa: PTH113
        node["token_file"].error("There is no such file.", "Save a long-lived access token in it.")
    elif token_file.resolve().is_relative_to(project.resolve()):
        message = "The token is inside the project, which gets copied and shared."
        node["token_file"].error(message, "Move it elsewhere, such as ~/.config/dunnock/token.")
    timeout = _number(node["timeout"], 0.1, 10) if "timeout" in node else 5
    doors = {_plain(name): is_door.flag(True) for name, is_door in node["doors"].entries().items()}
    return {"url": url, "token_file": str(token_file), "timeout": timeout, "doors": doors}


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_bare = not (parts.username or parts.path or parts.query or parts.fragment)
        return (
            bool(parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
            and is_bare
        )
    except ValueError:
        return False


def _plain(name: str | None) -> str:
    return " ".join((name or "").lower().split())


def _names(node: Node) -> list[str]:
    return [_plain(item.name()) for item in node.name_nodes()]


def _room(node: Node, name: str | None, rooms: Collection[str]) -> str:
    room = _plain(name)
    if room and room not in rooms:
        node.error(f"There is no room '{room}'.", _guess(room, rooms) or "Add it to `rooms`.")
    return room


def _choice(node: Node, word: str, choices: tuple[str, ...]) -> str:
    if word and word not in choices:
        advice = f"{_guess(word, choices)} Use one of: {', '.join(choices)}."
        node.error(f"'{word}' is no {node.key} here.", advice.strip())
    return word if word in choices else choices[0]


def _guess(word: str, choices: Collection[str]) -> str:
    return "".join(f"Did you mean '{near}'?" for near in get_close_matches(word, choices, 1))


def _number(node: Node, lowest: float, highest: float) -> float:
    if not lowest <= (number := node.number(lowest)) <= highest:
        node.error(f"{number:g} is out of range.", f"Use a number from {lowest:g} to {highest:g}.")
    return number
