"""What all conversations share: the directory, the map and where the robot is.

What a visitor has said is never kept here. It is in slots, which end with the visit.
"""

from typing import Any, NamedTuple

from dunnock import Assistant, Effect

from .alarms import find_alarm
from .directory import ENTITIES, Directory, Place
from .floor_map import FloorMap, Route, Spot, routes


class Trip(NamedTuple):
    visitor: str
    goal: Place


class Mall:
    map: FloorMap
    directory: Directory
    position: Spot
    trip: Trip | None = None

    def routes(self, *, step_free: bool) -> dict[Spot, Route]:
        """The way from the robot to each spot."""
        return routes(self.position, step_free=step_free)

    def goal_of(self, visitor: str) -> Place | None:
        """Where the robot is leading this visitor, if it is."""
        trip = self.trip
        return trip.goal if trip and trip.visitor == visitor else None

    def note(self, effect: Effect) -> None:
        """Keep up with an effect."""
        if effect.name == "guide":
            self.trip = Trip(effect.data["visitor"], self.directory.places[effect.data["place"]])
        elif effect.name == "stop":
            self.trip = None


MALL = Mall()


def setup(assistant: Assistant) -> None:
    MALL.map = FloorMap(assistant.folder / "map.csv")
    MALL.directory = Directory(assistant.folder / "directory.csv", MALL.map)
    MALL.position = MALL.map.start
    for entity in ENTITIES:
        assistant.set_values(entity, MALL.directory.catalog(entity))
    # Handlers added later are asked first, so an effect that the robot refuses never gets here.
    assistant.add_effect_handler(MALL.note)
    assistant.find_alarm = find_alarm


def hand_over() -> dict[str, Any]:
    """An update brings a new map and directory, but the robot is still where it was."""
    trip = MALL.trip
    return {"spot": MALL.position.name, "trip": trip and (trip.visitor, trip.goal.id)}


def take_over(before: dict[str, Any]) -> None:
    MALL.position = MALL.map.find(before["spot"]) or MALL.position
    if before["trip"]:
        visitor, place = before["trip"]
        if goal := MALL.directory.places.get(place):
            MALL.trip = Trip(visitor, goal)
