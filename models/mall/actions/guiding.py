"""Leading a visitor, stopping, and what the robot reports on the way."""

from collections.abc import Iterable, Iterator

from dunnock import Confirm, Context, Effect, Output, Refused, Say, SetSlot, action

from .directory import Place
from .finding import action_find_place, nearest, not_listed, remember, set_off, tell_way
from .mall import MALL, current_place, named_floor, request, ruled_out

_SURE = 0.9
"""With less confidence in a request to be led, the robot asks before it sets off."""


@action
def action_guide(context: Context) -> Iterator[Output]:
    wanted, place, intent = request(context), current_place(context), context.parse.intent
    is_asked = intent.name == "guide" and intent.confidence >= _SURE and not context.doubts
    is_asked |= intent.name == "inform" and bool(wanted and context.slots["asked_where"])
    yield SetSlot("asked_where", False)
    if wanted and wanted.listing is None:
        yield from not_listed(wanted)
        return
    # To name a product, as in "bring me a coffee", is not yet to choose a shop.
    is_chosen = wanted and wanted.is_exact and is_asked and wanted.listing.entity != "product"
    if ruled_out(context) or (wanted and not is_chosen):
        yield from action_find_place(context)  # which ends by offering to guide
        return
    if wanted and (place not in wanted.listing.places or named_floor(context)):
        place = nearest(context, wanted.listing.places)[0]
        is_asked &= named_floor(context) in (None, place.spot.floor)
        yield from remember(place, wanted.listing)

    if place is None:
        yield from (Say("utter_ask_destination"), SetSlot("asked_where", True))
    elif is_asked and (wanted or not context.ended_task):  # it has just been told to wait
        yield from set_off(context, place)
    else:
        yield Confirm(Say("utter_confirm_guide", name=place.name), set_off(context, place))


@action
def action_resume(context: Context) -> Iterator[Output]:
    """Go on with the trip that was stopped, whatever has been talked about since."""
    place = MALL.goal_of(context) or MALL.directory.places.get(context.slots["paused_trip"])
    if place is None or context.parse.entities:
        yield from action_guide(context)  # which asks first
    elif context.parse.intent.confidence >= _SURE and not (context.doubts or context.ended_task):
        yield from set_off(context, place)
    else:
        yield Confirm(Say("utter_confirm_guide", name=place.name), set_off(context, place))


@action
def action_stop(context: Context) -> Iterator[Output]:
    yield from (Effect("stop"), Say("utter_stopped"))
    if (trip := context.ended_task) and trip.owner == context.sender:
        yield SetSlot("paused_trip", trip.data["place"])


@action
def action_decline(context: Context) -> Iterable[Output]:
    """A no that answers no offer calls off the trip."""
    return action_stop(context) if MALL.goal_of(context) else [Say("utter_okay")]


@action
def action_note_position(context: Context) -> None:
    if (name := context.entity("spot")) is None:
        return
    if (spot := MALL.map.find(str(name))) is None:
        raise Refused(f"My map has no spot called {name}.")
    MALL.position = spot


@action
def action_end_trip(context: Context) -> Iterator[Output]:
    """The robot has arrived, or is blocked where a person may still get through."""
    trip, has_arrived = context.ended_task, context.parse.intent.name == "arrived"
    place: Place | None = trip and MALL.directory.places.get(trip.data["place"])
    if place and has_arrived:
        MALL.position = place.spot
    action_note_position(context)
    if place and trip.owner == context.sender:
        if current_place(context) is not place:
            yield from remember(place, None)
        yield Say("utter_arrived" if has_arrived else "utter_blocked", name=place.name)
        yield from () if has_arrived else tell_way(context, place)
