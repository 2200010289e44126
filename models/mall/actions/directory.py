"""The shops and facilities that staff keep in `directory.csv`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dunnock.errors import Source
from dunnock.project.catalog_values import CatalogError, CatalogValue
from dunnock.sheets import items, key, one_line, rows, singular

from .floor_map import FloorMap, Spot
from .hours import Week, read_week

COLUMNS = ("name", "category", "sells", "spot", "hours", "offer", "also_called", "sounds_like")
ENTITIES = ("shop", "category", "product")
_SHOP_WORD = re.compile(r" (shop|store|place)s?$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Place:
    name: str
    category: str
    spot: Spot
    hours: Week
    offer: str
    is_facility: bool
    """Its name is just its category, as with "the toilets"."""

    @property
    def id(self) -> str:
        """What slots call it. Two branches may share a name."""
        return f"{self.name}, {self.spot.name}"


@dataclass
class Listing:
    """The places that one name, category or product leads to."""

    entity: str
    word: str
    places: list[Place] = field(default_factory=list)
    aliases: tuple[str, ...] = ()
    sounds_like: tuple[str, ...] = ()


class Directory:
    """Raises CatalogError, with file and line, for a directory that cannot be right."""

    def __init__(self, path: Path, floor_map: FloorMap) -> None:
        self.places: dict[str, Place] = {}
        self._names: dict[str, Listing] = {}
        self._words: dict[str, Listing] = {}
        table = list(rows(path, COLUMNS))
        malls = [(source, row) for source, row in table if key(row["category"]) == "mall"]
        if len(malls) != 1 or not malls[0][1]["hours"]:
            raise CatalogError(
                (malls or table[:1])[-1][0],
                "exactly one row must have the category 'mall', with the mall's name and hours.",
            )
        self.name, self.hours = malls[0][1]["name"], _hours(*malls[0])
        for source, row in table:
            if source != malls[0][0]:
                self._add(source, row, floor_map.require(row["spot"], source))

    def _add(self, source: Source, row: dict[str, str], spot: Spot) -> None:
        name, categories = row["name"], items(source, row["category"])
        hours = _hours(source, row) if row["hours"] else self.hours
        category, is_facility = next(iter(categories), name), key(name) in map(key, categories)
        place = Place(name, category, spot, hours, one_line(row["offer"]), is_facility)
        if self.places.setdefault(place.id, place) is not place:
            raise CatalogError(source, f"an earlier row already has '{name}' at {spot.name}.")
        for entity, words in (("category", categories), ("product", items(source, row["sells"]))):
            for word in words:
                listing = self._words.setdefault(key(word), Listing(entity, word))
                if place not in listing.places:
                    listing.places.append(place)
        if place.is_facility:
            listing = self._words[key(name)]
        else:
            listing = self._names.setdefault(key(name), Listing("shop", name))
            listing.places.append(place)
        listing.aliases += items(source, row["also_called"])
        listing.sounds_like += items(source, row["sounds_like"])

    def look_up(self, words: str) -> Listing | None:
        """What these words name. "Shoe store" finds whoever sells shoes."""
        whole, bare = key(words), key(_SHOP_WORD.sub("", words))
        listings = (self._names.get(whole), self._words.get(whole), self._words.get(bare))
        return next(filter(None, listings), None)

    def search(self, text: str) -> Listing | None:
        """What the longest known run of words in a text names. Of equals, the last."""
        words = text.split()
        for length in (4, 3, 2, 1):
            for start in range(len(words) - length, -1, -1):
                if listing := self.look_up(" ".join(words[start : start + length])):
                    return listing
        return None

    def catalog(self, entity: str) -> Iterator[CatalogValue]:
        """The values of an entity, for understanding and speech-to-text."""
        for listing in (*self._names.values(), *self._words.values()):
            if listing.entity == entity:
                word, aliases = listing.word, listing.aliases
                if entity != "shop":
                    other_forms = {singular(word), word.replace(" shop", " store")} - {word}
                    aliases += tuple(sorted(other_forms))
                yield CatalogValue(word, aliases, listing.sounds_like)


def _hours(source: Source, row: dict[str, str]) -> Week:
    try:
        return read_week(row["hours"])
    except ValueError as error:
        raise CatalogError(source, str(error)) from None
