"""Opening hours, offers, what is on a floor, and the time."""

import re
from collections.abc import Iterator
from datetime import datetime

from dunnock import Context, Output, Say, action
from dunnock.spoken import listed

from .finding import nearest, not_listed, remember
from .hours import DAYS, Week, is_open, say_day, say_time, say_week
from .mall import MALL, current_place, named_floor, request

_MOST_NAMES = 6
"""Nobody remembers a longer list that is only spoken."""
_WHOLE_MALL = "mall|centre|center|building|shops|stores|this place|everything"
_YOU = r"your|you (guys |all |still |stay )?(open|clos|shut)\w*"
_THAT_PLACE = r"they|their|that (one|shop|store|place)|there(?=\W*$)|(does|has) it"


@action
def action_tell_hours(context: Context) -> Iterator[Output]:
    wanted, place, words = request(context), current_place(context), context.text.lower()
    if wanted and wanted.listing and wanted.is_exact:
        if place not in wanted.listing.places:
            place = (nearest(context, wanted.listing.places) or wanted.listing.places)[0]
            yield from remember(place, wanted.listing)
    elif context.says(_WHOLE_MALL) or MALL.directory.name.lower() in words:
        place = None
    elif wanted:
        yield from not_listed(wanted)
        return
    elif context.says(_YOU):
        place = None
    subject = place or MALL.directory
    yield from _hours(subject.name, subject.hours, words, context.local_time)


def _hours(name: str, week: Week, words: str, now: datetime | None) -> Iterator[Output]:
    days = [day for day in range(7) if DAYS[day].lower() in words]
    if "weekend" in words:
        days = [5, 6]
    if now and "tomorrow" in words:
        days = [(now.weekday() + 1) % 7]

    if re.search("holiday|christmas|easter|new year|boxing day|thanksgiving", words):
        yield Say("utter_usual_hours_only")
        yield _say_hours(name, say_week(week))
    elif days:
        hours = ", and ".join(f"{say_day(week[day])} on {DAYS[day]}" for day in days)
        yield _say_hours(name, hours)
    elif now is None or re.search(r"week|days", words):
        yield _say_hours(name, say_week(week))
        if now is None:
            yield Say("utter_clock_unset")
    else:
        yield _say_hours(name, f"{say_day(week[now.weekday()])} today")
        yield Say("utter_open_now" if is_open(week, now) else "utter_closed_now")


def _say_hours(name: str, hours: str) -> Say:
    verb = "are" if name.islower() and name.endswith("s") else "is"  # "the toilets are"
    return Say("utter_hours", name=name[0].upper() + name[1:], is_or_are=verb, hours=hours)


@action
def action_tell_offer(context: Context) -> Iterator[Output]:
    """One offer at a time, so that "take me there" is clear. "Any others?" gives the next."""
    wanted, place = request(context), current_place(context)
    if wanted and wanted.listing is None:
        yield from not_listed(wanted)
        return
    listing, mentioned = wanted.listing if wanted else None, []
    if context.parse.intent.name == "another" and not wanted:
        mentioned = context.slots["mentioned"] or []
        listing = MALL.directory.look_up(context.slots["wanted"] or "")
        if listing and listing.entity == "shop":
            listing = None  # a shop has one offer, so look at them all
    elif place and not wanted and context.says(_THAT_PLACE):
        listing = MALL.directory.look_up(place.name)

    places = listing.places if listing else MALL.directory.places.values()
    offering = nearest(context, (p for p in places if p.offer and p.id not in mentioned))
    if offering:
        yield from remember(offering[0], listing, mentioned)
        yield Say("utter_offer", name=offering[0].name, offer=offering[0].offer.rstrip(".!?"))
    elif listing and not mentioned:
        if place not in listing.places:
            yield from remember((nearest(context, listing.places) or listing.places)[0], listing)
        yield Say("utter_no_offer_for", wanted=listing.word)
    else:
        yield Say("utter_no_more_offers" if mentioned else "utter_no_offers")


@action
def action_list_floor(context: Context) -> Say:
    if (floor := named_floor(context)) is None:
        return Say("utter_floors", floors=listed(MALL.map.floors))
    places = [place for place in MALL.directory.places.values() if place.spot.floor == floor]
    names = list(dict.fromkeys(p.name for p in sorted(places, key=lambda p: p.is_facility)))
    if len(names) > _MOST_NAMES + 1:
        names[_MOST_NAMES:] = [f"{len(names) - _MOST_NAMES} more"]
    if not names:
        return Say("utter_empty_floor", floor=floor)
    return Say("utter_floor", floor=floor, names=listed(names))


@action
def action_tell_time(context: Context) -> Say:
    if (now := context.local_time) is None:
        return Say("utter_clock_unset")
    time = say_time(now.hour * 60 + now.minute)
    return Say("utter_time", time=time, date=f"{DAYS[now.weekday()]}, {now:%B} {now.day}")
