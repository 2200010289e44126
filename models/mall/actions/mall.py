"""The directory, the map and where the robot is, and what a visitor has asked for in them.

What a visitor has said is never kept here. It is in slots, which end with the visit.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dunnock import Assistant, Context

from .directory import ENTITIES, Directory, Listing, Place
from .floor_map import FloorMap, Route, Spot, routes

_RULES_OUT = (
    r"(?i)\b(?:not(?: keen on)?|that isn.?t|(?:any|every)\w*(?: \w+){0,2} but(?! not?\b)|but no"
    r"|^no(?= \w+(?: please)?\W*$)|except(?: for)?|other than|apart from|instead of|hate"
    r"|(?:don.?t|do not) (?:want|like|fancy|feel like)) "
)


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


class Request(NamedTuple):
    """What a visitor asked for. `listing` is None if the directory has nothing like it."""

    said: str
    listing: Listing | None
    is_exact: bool


def request(context: Context) -> Request | None:
    """The shop, category or product that the message names, if it names one."""
    named = [str(e.value) for e in context.parse.entities if e.entity in ENTITIES]
    if unwanted := list(_unwanted(context)):
        named = [name for name in named if MALL.directory.search(name) not in unwanted]
    if context.parse.intent.name == "lost_property":
        named = ["lost property"]
    listings = list(filter(None, map(MALL.directory.look_up, named)))
    if listings:
        # The shop is meant in "does Inkwell sell maps", and the rarer thing in "a vegan lunch".
        listing = min(listings, key=lambda listing: (listing.entity != "shop", len(listing.places)))
        return Request(listing.word, listing, True)
    if named:
        return Request(named[0], MALL.directory.search(" ".join(named)), False)
    # A new name made of everyday words may go untagged. But "no stairs" names no place.
    is_negative = unwanted or context.entity("step_free")
    listing = None if is_negative else MALL.directory.search(context.text)
    return Request(listing.word, listing, True) if listing else None


def ruled_out(context: Context) -> list[Place]:
    """The places that "not pizza" or "except Amber Bean" leaves out."""
    return [place for listing in _unwanted(context) for place in listing.places]


def _unwanted(context: Context) -> Iterator[Listing]:
    for following in re.split(_RULES_OUT, context.text)[1:]:
        for words in map(str.split, re.split(r" n?or ", following)):
            starts = (" ".join(words[:length]) for length in (4, 3, 2, 1))
            if not (listing := next(filter(None, map(MALL.directory.look_up, starts)), None)):
                break
            yield listing


def named_floor(context: Context) -> str | None:
    """The floor that the message names, as the map spells it."""
    if context.says("this (floor|level)"):
        return MALL.position.floor
    return MALL.map.find_floor(context.text)


def current_place(context: Context) -> Place | None:
    """The place that "it" and "there" mean."""
    return MALL.directory.places.get(context.slots["place"])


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
