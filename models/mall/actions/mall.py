"""What all conversations share: the directory, the map and where the robot is.

What a visitor has said is never kept here. It is in slots, which end with the visit.
"""

from dunnock import Assistant, Context

from .directory import ENTITIES, Directory, Place
from .floor_map import FloorMap, Route, Spot, routes


class Mall:
    map: FloorMap
    directory: Directory
    position: Spot

    def routes(self, *, step_free: bool) -> dict[Spot, Route]:
        """The way from the robot to each spot."""
        return routes(self.position, step_free=step_free)

    def goal_of(self, context: Context) -> Place | None:
        """Where the robot is leading this visitor, if it is."""
        trip = context.tasks.get("guide")
        is_theirs = trip and trip.is_running and trip.owner == context.sender
        return self.directory.places.get(trip.data["place"]) if is_theirs else None


MALL = Mall()


def setup(assistant: Assistant) -> None:
    MALL.map = FloorMap(assistant.folder / "map.csv")
    MALL.directory = Directory(assistant.folder / "directory.csv", MALL.map)
    MALL.position = MALL.map.start
    for entity in ENTITIES:
        assistant.set_values(entity, MALL.directory.catalog(entity))


def hand_over() -> dict[str, str]:
    """An update brings a new map and directory, but the robot is still where it was."""
    return {"spot": MALL.position.name}


def take_over(before: dict[str, str]) -> None:
    MALL.position = MALL.map.find(before["spot"]) or MALL.position
