"""Reads and checks house.yml."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dunnock.project.nodes import Node
from dunnock.project.report import Report, quoted
from dunnock.project.text_files import read_text
from dunnock.project.yaml_loader import load_yaml

from .simulated import STATES

_MAX_BYTES = 2**20
_KEYS = ("kind", "name", "room", "aliases", "door", "state", "level", "lowest", "highest", "lights")


def read_house(path: Path) -> dict[str, Any]:
    """The file as plain values, with defaults filled in. Raises ProjectError."""
    report = Report()
    text = read_text(path, _MAX_BYTES, report)
    root = (text and load_yaml(text, str(path), report)) or Node(report, str(path), 0)
    root.allow_keys(("robot_room", "rooms", "devices", "home_assistant"), "the house")
    rooms = {_plain(name): _names(node) for name, node in root["rooms"].entries().items()}
    house: dict[str, Any] = {"rooms": rooms, "devices": [], "home_assistant": None}
    if "home_assistant" in root:
        house["home_assistant"] = _connection(root["home_assistant"], path.parent)
        house["robot_room"] = _plain(root["robot_room"].text())
        if "rooms" in root or "devices" in root:
            message = "Home Assistant supplies the rooms and the devices."
            root["home_assistant"].error(message, "Remove `rooms` and `devices`.")
    else:
        house["robot_room"] = _room(root["robot_room"], root["robot_room"].text(), rooms)
        if not root["devices"].value and not report.has_errors:
            root.error("The house has no devices.", "List `devices`, or set `home_assistant`.")
        labels = set()
        for node in root["devices"].items():
            house["devices"].append(device := _device(node, rooms))
            if (label := _plain(f"{device['room']} {device['name']}")) in labels:
                node.error(f"There is already a {quoted(label)}.", "Give this one another name.")
            labels.add(label)
    report.raise_errors()
    return house


def _device(node: Node, rooms: dict[str, list[str]]) -> dict[str, Any]:
    node.allow_keys(_KEYS, "a device")
    kind = _choice(node["kind"], _plain(node["kind"].name()), tuple(STATES))
    state = _plain(node["state"].text()) or STATES[kind][0]
    lowest, highest = (7, 30) if kind == "thermostat" else (0, 100)
    lowest, highest = node["lowest"].number(lowest), node["highest"].number(highest)
    device = {
        "kind": kind,
        "name": " ".join(node["name"].name().split()),
        "room": _room(node["room"], node["room"].text(), rooms),
        "aliases": _names(node["aliases"]),
        "door": node["door"].flag(False),
        "state": _choice(node["state"], state, STATES[kind]),
        "lowest": lowest,
        "highest": highest,
        "lights": {
            _room(level, room, rooms): _number(level, 0, 100)
            for room, level in node["lights"].entries().items()
        },
    }
    if "level" in node:
        device["level"] = _number(node["level"], lowest, highest)
    return device


def _connection(node: Node, project: Path) -> dict[str, Any]:
    """No message here quotes a value, in case a token was pasted in its place."""
    if not node.is_mapping or "token" in node:
        node.error(
            "`home_assistant` needs a `url` and a `token_file`, and never the token itself.",
            "Keep the token in a file outside the project.",
        )
        return {}
    node.allow_keys(("url", "token_file", "timeout"), "home_assistant")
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
    return {"url": url, "token_file": str(token_file), "timeout": timeout}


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


def _room(node: Node, name: str | None, rooms: dict[str, list[str]]) -> str:
    room = _plain(name)
    if room and room not in rooms:
        message = f"There is no room {quoted(room)}."
        node.report.unknown(node.source, message, room, rooms, "Add it to `rooms`.", is_error=True)
    return room


def _choice(node: Node, word: str, choices: tuple[str, ...]) -> str:
    if word and word not in choices:
        node.error(f"{quoted(word)} is no {node.key} here.", f"Use one of: {', '.join(choices)}.")
    return word if word in choices else choices[0]


def _number(node: Node, lowest: float, highest: float) -> float:
    if not lowest <= (number := node.number(lowest)) <= highest:
        node.error(f"{number:g} is out of range.", f"Use a number from {lowest:g} to {highest:g}.")
    return number
