"""The house that `house.yml` describes: a simulated one, or a real Home Assistant's."""

import json
from pathlib import Path
from typing import Any

from dunnock.checksum import checksum

from .devices import House
from .simulated import SimulatedHouse

# The shipped house.yml, already read. Importing a YAML parser would slow every start.
SNAPSHOT = Path(__file__).with_name("snapshot.json")


def open_house(path: Path) -> House:
    """Raises a DunnockError with the file and line of anything wrong."""
    description = _read(path)
    if settings := description["home_assistant"]:
        from .home_assistant import HomeAssistant

        return HomeAssistant(description["robot_room"], **settings)
    return SimulatedHouse(description["robot_room"], description["rooms"], description["devices"])


def fingerprint(path: Path) -> str:
    return checksum(path.read_bytes())


def _read(path: Path) -> dict[str, Any]:
    if path.is_file() and SNAPSHOT.is_file():
        snapshot = json.loads(SNAPSHOT.read_bytes())
        if snapshot["fingerprint"] == fingerprint(path):
            return snapshot["house"]
    from .reader import read_house

    return read_house(path)
