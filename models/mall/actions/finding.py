"""Finding a place and telling the way to it."""

from collections.abc import Iterable, Iterator

from dunnock import Confirm, Context, Effect, Output, Say, SetSlot, action

from .directions import in_words
from .directory import Listing, Place
from .hours import is_open
from .mall import MALL, Request, current_place, named_floor, request, ruled_out


@action
def action_find_place(context: Context) -> Iterator[Output]:
    wanted = request(context)
    if wanted is None and (unwanted := ruled_out(context)):  # "anything but pizza"
        kind = unwanted[0].category
        wanted = Request(kind, MALL.directory.look_up(kind), True)
    if wanted is None:
        yield Say("utter_ask_need")
    elif wanted.listing is None:
        yield from not_listed(wanted)
    elif not (places := nearest(context, wanted.listing.places)):
        yield from (SetSlot("place", None), Say("utter_all_ruled_out", wanted=wanted.said))
    else:
        place, floor = places[0], named_floor(context)
        if not wanted.is_exact:
            yield Say("utter_not_listed", wanted=wanted.said)
        elif floor and floor != place.spot.floor:
            yield Say("utter_not_on_floor", floor=floor)
        yield from remember(place, wanted.listing, (other.id for other in ruled_out(context)))
        yield from _check_stock(context, place)
        yield _introduce(place, wanted.listing)
        yield from tell_way(context, place)
        yield from offer_to_guide(context, place)


@action
def action_tell_way(context: Context) -> Iterator[Output]:
    """Answers "how do I get there", and "I can't use stairs"."""
    place = current_place(context)
    if request(context):
        yield from action_find_place(context)
        return
    if place:
        yield Say("utter_found", name=place.name, floor=place.spot.floor)
        yield from tell_way(context, place)
        yield from offer_to_guide(context, place)
    elif context.parse.intent.name == "step_free":
        yield Say("utter_step_free_noted")
    else:
        yield Say("utter_ask_need")


@action
def action_find_another(context: Context) -> Iterator[Output]:
    wanted, place = request(context), current_place(context)
    listing = wanted.listing if wanted else MALL.directory.look_up(context.slots["wanted"] or "")
    if place and listing and listing.entity == "shop" and len(listing.places) == 1:
        listing = MALL.directory.look_up(listing.places[0].category)  # another of its kind
    if not (listing and place in listing.places and nearest(context, listing.places)):
        yield from action_find_place(context)
        return
    mentioned = [*context.slots["mentioned"], *(other.id for other in ruled_out(context))]
    others = nearest(context, (other for other in listing.places if other.id not in mentioned))
    if not others:
        yield Say("utter_no_other")
        return
    yield from remember(others[0], listing, mentioned)
    yield Say("utter_another", name=others[0].name, floor=others[0].spot.floor)
    yield from tell_way(context, others[0])
    yield from offer_to_guide(context, others[0])


@action
def action_tell_position(context: Context) -> Iterator[Output]:
    here = MALL.position
    yield Say("utter_position", spot=here.name, floor=here.floor, mall=MALL.directory.name)


def nearest(context: Context, places: Iterable[Place]) -> list[Place]:
    """Those not ruled out, best first: in reach, on the named floor, open, and easy to get to."""
    floor, unwanted = named_floor(context), ruled_out(context)
    routes, now = MALL.routes(step_free=bool(context.slots["step_free"])), context.local_time

    def drawbacks(place: Place) -> tuple[bool, bool, bool, float]:
        route = routes.get(place.spot)
        is_closed = now is not None and not is_open(place.hours, now)
        is_elsewhere = floor not in (None, place.spot.floor)
        return route is None, is_elsewhere, is_closed, route.effort if route else 0

    return sorted((place for place in places if place not in unwanted), key=drawbacks)


def remember(
    place: Place, listing: Listing | None, earlier: Iterable[str] = ()
) -> Iterator[Output]:
    """Make this the place that "there" and "another one" refer to."""
    yield SetSlot("place", place.id)
    yield SetSlot("wanted", listing.word if listing else place.name)
    yield SetSlot("mentioned", [*earlier, place.id])


def not_listed(wanted: Request) -> Iterator[Output]:
    yield SetSlot("place", None)  # "take me there" must not go to the place before
    yield Say("utter_not_listed", wanted=wanted.said)


def tell_way(context: Context, place: Place) -> Iterator[Output]:
    step_free, now = bool(context.slots["step_free"]), context.local_time
    route = MALL.routes(step_free=step_free).get(place.spot)
    if route is None:
        yield Say("utter_no_step_free_way")
    elif not route.steps:
        yield Say("utter_right_here", spot=place.spot.name)
    else:
        response = "utter_step_free_way" if step_free else "utter_way"
        metres = max(10, round(sum(step.metres for step in route.steps) / 10) * 10)
        yield Say(response, way=in_words(route), metres=metres)
    if now and not is_open(place.hours, now):
        yield Say("utter_closed_now")


def offer_to_guide(context: Context, place: Place) -> Iterator[Output]:
    can_go = place.spot is not MALL.position and place.spot in MALL.routes(step_free=True)
    # A question would hold up the rest of "where's the bank, and when does it close".
    is_last_command = not context.parse.text[context.span[1] :].strip(" .?!")
    # After "hang on, I need a tissue", "let's go" means the trip that was stopped.
    if can_go and is_last_command and not context.ended_task and MALL.goal_of(context) is not place:
        yield Confirm(Say("utter_offer_to_guide"), set_off(context, place))


def set_off(context: Context, place: Place) -> Iterator[Output]:
    route = MALL.routes(step_free=True).get(place.spot)  # the robot has wheels
    if route is None:
        yield Say("utter_cannot_guide", name=place.name)
        yield from tell_way(context, place)
    elif not route.steps and not MALL.goal_of(context):
        yield Say("utter_already_there", name=place.name)
    else:
        goal = {"goal": place.name, "place": place.id, "spot": place.spot.name}
        way = {"floor": place.spot.floor, "route": [step.end.name for step in route.steps]}
        if MALL.goal_of(context) is not place:
            yield Effect("guide", {**goal, **way, "visitor": context.sender})
        yield SetSlot("paused_trip", None)
        yield Say("utter_follow_me", name=place.name)


def _introduce(place: Place, listing: Listing) -> Say:
    if listing.entity == "shop" or place.is_facility:
        response = "utter_found"
    else:
        response = "utter_found_category" if listing.entity == "category" else "utter_found_product"
    return Say(response, wanted=listing.word, name=place.name, floor=place.spot.floor)


def _check_stock(context: Context, place: Place) -> Iterator[Output]:
    """Answers "does Inkwell sell maps"."""
    if context.entity("shop") == place.name and (product := context.entity("product")):
        listing = MALL.directory.look_up(str(product))
        response = "utter_sells" if listing and place in listing.places else "utter_may_not_sell"
        yield Say(response, name=place.name, wanted=product)
