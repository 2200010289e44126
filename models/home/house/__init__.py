"""The house that `house.yml` describes: a simulated one, or a real Home Assistant's."""

import json
import zlib
from pathlib import Path

from .devices import House
from .simulated import SimulatedHouse

# The shipped house.yml, already read. Importing a YAML parser would slow every start.
SNAPSHOT = Path(__file__).with_name("snapshot.json")


def open_house(path: Path) -> House:
    """Raises a DunnockError with the file and line of anything wrong."""
    snapshot = json.loads(SNAPSHOT.read_bytes()) if SNAPSHOT.is_file() else {}
    if path.is_file() and snapshot.get("fingerprint") == fingerprint(path):
        house = snapshot["house"]
    else:
        from .reader import read_house

        house = read_house(path)
    if settings := house.get("home_assistant"):
        from .home_assistant import HomeAssistant

        return HomeAssistant(house["robot_room"], **settings)
    return SimulatedHouse(house)


def fingerprint(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
