"""The map that staff keep in `map.csv`, and routes across it."""

import heapq
import math
import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from dunnock.errors import Source
from dunnock.project.catalog_values import CatalogError
from dunnock.sheets import items, key, one_line, rows

# What each way of getting about costs, in metres of walking, on top of its distance.
EFFORT = {"walk": 0, "escalator": 15, "stairs": 30, "lift": 45}
STEP_FREE = ("walk", "lift")
_FLOOR_NUMBERS = ("first|1st|one", "second|2nd|two", "third|3rd|three", "fourth|4th|four")
COLUMNS = ("spot", "floor", "x", "y", *(f"{way}_to" for way in EFFORT), "robot_starts")


@dataclass(eq=False)
class Spot:
    """A landmark. `x` and `y` are metres to the right and up, on the floor plan."""

    name: str
    floor: str
    x: float
    y: float
    source: Source
    exits: list["Step"] = field(default_factory=list, repr=False)


class Step(NamedTuple):
    start: Spot
    way: str
    end: Spot

    @property
    def metres(self) -> float:
        return math.dist((self.start.x, self.start.y), (self.end.x, self.end.y))


class Route(NamedTuple):
    effort: float
    steps: tuple[Step, ...]


class FloorMap:
    """Raises CatalogError, with file and line, for a map that cannot be right."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._spots: dict[str, Spot] = {}
        table = [(self._add(source, row), row) for source, row in rows(path, COLUMNS)]
        for spot, row in table:
            for way in EFFORT:
                for name in items(spot.source, row[f"{way}_to"]):
                    _join(spot, way, self.require(name, spot.source))

        self.floors = list(dict.fromkeys(spot.floor for spot, _ in table))
        starts = [s for s, row in table if key(row["robot_starts"]) not in ("", "no", "false", "0")]
        if len(starts) != 1:
            source = starts[1].source if starts else table[0][0].source
            raise CatalogError(source, "write yes under 'robot starts' in exactly one row.")
        self.start = starts[0]
        reached = routes(self.start, step_free=False)
        for spot, _ in table:
            if spot not in reached:
                raise CatalogError(spot.source, f"no way leads to '{spot.name}'.")

    def find(self, name: str) -> Spot | None:
        return self._spots.get(key(name))

    def find_floor(self, text: str) -> str | None:
        """The floor that a text names. "Level 2" is "the second floor" too."""
        said = _floor_words(text)
        return next((floor for floor in self.floors if _floor_words(floor) in said), None)

    def require(self, name: str, source: Source) -> Spot:
        """The spot that a file names at `source`."""
        if spot := self.find(name):
            return spot
        close = get_close_matches(key(name), self._spots, n=1)
        hint = f" Did you mean '{self._spots[close[0]].name}'?" if close else ""
        raise CatalogError(source, f"{self._path.name} has no spot {name!r:.60}.{hint}")

    def _add(self, source: Source, row: dict[str, str]) -> Spot:
        if earlier := self.find(row["spot"]):
            raise CatalogError(source, f"'{earlier.name}' is on line {earlier.source.line} too.")
        if not (floor := one_line(row["floor"])):
            raise CatalogError(source, "name the floor, such as 'the ground floor'.")
        if floor.lstrip("-").isdecimal():
            floor = f"level {floor}"
        spot = Spot(
            row["spot"], floor, _metres(source, row, "x"), _metres(source, row, "y"), source
        )
        self._spots[key(spot.name)] = spot
        return spot


def _floor_words(text: str) -> str:
    words = f" {' '.join(re.findall(r'[a-z0-9]+', text.lower()))} ".replace(" level ", " floor ")
    for number, names in enumerate(_FLOOR_NUMBERS, 1):
        words = re.sub(rf"({names}) floor|floor ({names}|{number})\b", f"floor {number}", words)
    return words.replace(" the ", " ").replace("basement floor", "basement")


def _metres(source: Source, row: dict[str, str], column: str) -> float:
    cell = row[column].replace("−", "-")
    # Three digits after the mark could be thousands.
    if not re.fullmatch(r"[-+]?\d{1,5}([.,]\d\d?)?", cell):
        raise CatalogError(source, f"'{column}' must be metres, such as 12.5, not {cell!r:.30}.")
    return float(cell.replace(",", "."))


def _join(one: Spot, way: str, other: Spot) -> None:
    if way == "walk" and one.floor.casefold() != other.floor.casefold():
        raise CatalogError(
            one.source,
            f"'{one.name}' is on {one.floor} and '{other.name}' is on {other.floor}. "
            "Correct the floor, or join them by lift, escalator or stairs.",
        )
    one.exits.append(Step(one, way, other))
    other.exits.append(Step(other, way, one))


def routes(start: Spot, *, step_free: bool) -> dict[Spot, Route]:
    """The easiest route to every spot that can be reached, by Dijkstra's algorithm."""
    best = {start: Route(0, ())}
    queue = [(0.0, start.source.line, start)]
    while queue:
        effort, _, spot = heapq.heappop(queue)
        for step in spot.exits:
            total = effort + step.metres + EFFORT[step.way]
            is_better = step.end not in best or total < best[step.end].effort
            if is_better and (step.way in STEP_FREE or not step_free):
                best[step.end] = Route(total, (*best[spot].steps, step))
                heapq.heappush(queue, (total, step.end.source.line, step.end))
    return best
