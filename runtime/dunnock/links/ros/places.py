"""Where each named place is on the navigation map."""

import math
from pathlib import Path
from typing import NamedTuple

from dunnock.errors import Source
from dunnock.project.catalog_values import CatalogError
from dunnock.sheets import one_line, rows


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float


def place_key(name: object) -> str:
    return one_line(str(name)).casefold()


def read_places(path: Path) -> dict[str, Pose | None]:
    """By `place_key`. A row with no numbers has no pose. Raises CatalogError."""
    places: dict[str, Pose | None] = {}
    for source, row in rows(path, ("name", *Pose._fields)):
        if (key := place_key(row["name"])) in places:
            raise CatalogError(source, f"an earlier row is named '{row['name']}' too.")
        has_pose = any(row[column] for column in Pose._fields)
        pose = Pose(*(_number(source, c, row[c]) for c in Pose._fields)) if has_pose else None
        if pose and abs(pose.yaw) > 2 * math.pi + 0.01:
            raise CatalogError(source, "give 'yaw' in radians, not in degrees.")
        places[key] = pose
    return places


def _number(source: Source, column: str, cell: str) -> float:
    try:
        number = float(cell)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise CatalogError(source, f"'{column}' must be a number such as -1.5, not {cell!r:.40}.")
    return number
