"""What the skills need to know about a message and the turns before it."""

import re
from datetime import datetime
from typing import NamedTuple

from dunnock import Context, Reply, SetSlot
from dunnock.clock import clock_is_set

from .directory import ENTITIES, Listing, Place
from .mall import MALL


class Request(NamedTuple):
    """What a visitor asked for. `listing` is None if the directory has nothing like it."""

    said: str
    listing: Listing | None
    is_exact: bool


def command(context: Context) -> str:
    """The words of the command being handled, in lower case."""
    text, frames = context.parse.text, context.parse.frames
    return (text[frames[0].start : frames[0].end] if frames else text).lower()


def is_last_command(context: Context) -> bool:
    """Whether the sentence ends with this command, so that a question cuts nothing off."""
    text, frames = context.parse.text, context.parse.frames
    return not frames or not re.search(r"\w", text[frames[0].end :])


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
    listing = None if context.entity("step_free") else MALL.directory.search(command(context))
    return Request(listing.word, listing, True) if listing else None


def current_place(context: Context) -> Place | None:
    """The place that "it" and "there" mean."""
    return MALL.directory.places.get(context.slots["place"])


def open_question(context: Context) -> str | None:
    """The slot `asked`, but only if the robot has said nothing since it asked."""
    for _, event in reversed(context.events):
        if isinstance(event, Reply):
            break
        if isinstance(event, SetSlot) and event.name == "asked":
            return context.slots["asked"]
    return None


def local_time(context: Context) -> datetime | None:
    """None while the clock is unset."""
    return datetime.fromtimestamp(context.now) if clock_is_set(context.now) else None
