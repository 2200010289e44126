"""What the skills need to know about a message."""

from datetime import datetime
from typing import NamedTuple

from dunnock import Context
from dunnock.clock import clock_is_set

from .directory import ENTITIES, Listing, Place
from .mall import MALL


class Request(NamedTuple):
    """What a visitor asked for. `listing` is None if the directory has nothing like it."""

    said: str
    listing: Listing | None
    is_exact: bool


def request(context: Context) -> Request | None:
    """The shop, category or product that the message names, if it names one."""
    named = [str(e.value) for e in context.parse.entities if e.entity in ENTITIES]
    if context.parse.intent.name == "lost_property":
        named = ["lost property"]
    listings = list(filter(None, map(MALL.directory.look_up, named)))
    if listings:
        # In "does Inkwell sell maps", the shop is what is asked about.
        listing = min(listings, key=lambda listing: listing.entity != "shop")
        return Request(listing.word, listing, True)
    if named:
        return Request(named[0], MALL.directory.search(" ".join(named)), False)
    # A new name made of everyday words may go untagged. But "no stairs" names no place.
    listing = None if context.entity("step_free") else MALL.directory.search(context.text)
    return Request(listing.word, listing, True) if listing else None


def current_place(context: Context) -> Place | None:
    """The place that "it" and "there" mean."""
    return MALL.directory.places.get(context.slots["place"])


def local_time(context: Context) -> datetime | None:
    """None while the clock is unset."""
    return datetime.fromtimestamp(context.now) if clock_is_set(context.now) else None
