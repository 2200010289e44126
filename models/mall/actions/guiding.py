"""Leading a visitor, stopping, and what the robot reports on the way."""

import re
from collections.abc import Iterator

from dunnock import Context, Effect, Output, Refused, Say, SetSlot, action

from .directory import Place
from .finding import NO_QUESTION, action_find_place, nearest, not_listed, remember, tell_way
from .listening import command, current_place, is_last_command, open_question, request
from .mall import MALL

# The models call many things a request or a yes. The robot sets off only for these words.
_LEAD_ME = re.compile(
    r"\b(take|took|bring|walk|walked|lead|guide|escort|accompany) (me|us)\b"
    r"(?! (through|an?|some|my)\b)|\blead (the way|on)|\bbe (my|our) guide|^(/|external: )guide"
    r"|\bshow (me|us) (the way|there|to)\b|\b(come|walk|go) (\w+ )?with (me|us)\b"
    r"|\bfollow you\b|\blet.?s (go|head)\b"
)
_PLAIN_YES = re.compile(
    r"(\W*\b(yes|yeah|yep|yup|sure|ok|okay|al+ ?right|affirm|absolutely|definitely|of course|then"
    r"|go (ahead|on)|do( it)?|why not|if you (would|could|don.?t mind)|i.?d (like|love) that"
    r"|(that.?d|that would) be|sounds|good|great|lovely|nice|please|thanks|thank you"
    r"|certainly|fine|helpful|um|uh|oh)\b)+\W*"
)
_HALF_A_YES = re.compile(r"(\W*\b(um|uh|oh|then|fine|good|great|nice|thanks|thank you)\b)+\W*")
_NOT_NOW = re.compile(
    r"\b(don.?t|not|never|no need|needn.?t)( \w+){0,3} (take|bring|walk|lead|guide|show|come|go)"
    r"|\b(later|tomorrow|in (\w+ ){1,2}minutes?|afterwards|when|until|not yet)\b"
)
_SOMEONE_ELSE = re.compile(r"\b(?!you |able |possible )\w+ to (take|bring|walk|lead|guide) (me|us)")
_AFTER_A_PLACE = re.compile(r"\W*($|(please|now|then|thanks?|shop|store|with(out)?|by|step|i)\b)")
_ELSEWHERE = re.compile(
    r"\b(home|back|outside|away|somewhere)\b"
    r"|(?<!able )(?<!you )\bto (?!(it|them|there|that( one| shop| place)?( please)?)\W*$|follow)"
)


@action
def action_guide(context: Context) -> Iterator[Output]:
    """The only action that moves the robot. TED chooses it, but never has the last word."""
    if context.parse.intent.name == "affirm" and not is_last_command(context):
        return  # in "yes, take me there" or "yes, but where's the bank", the rest decides
    wanted, place = request(context), current_place(context)
    is_asked = _is_asked_to_lead(context, names_place=wanted is not None)
    if wanted and wanted.listing and not (wanted.is_exact and is_asked):
        yield from action_find_place(context)  # which ends by offering to guide
        return
    yield NO_QUESTION
    if wanted and wanted.listing is None:
        yield from not_listed(wanted)
        return
    if wanted and place not in wanted.listing.places:
        place = nearest(context, wanted.listing.places)[0]
        yield from remember(place, wanted.listing)

    if place and is_asked:
        yield from _set_off(context, place)
    elif place:
        yield from _confirm(place)
    elif _says_lead_me(context):
        yield from _ask_destination()
    else:
        yield Say("utter_ask_need")


def _is_asked_to_lead(context: Context, *, names_place: bool) -> bool:
    intent, words = context.parse.intent.name, command(context)
    if _says_lead_me(context):
        return _ends_with_place(context) if names_place else not _ELSEWHERE.search(words)
    if intent in ("affirm", "guide") and open_question(context) == "escort":
        whole = context.parse.text.lower()
        return bool(_PLAIN_YES.fullmatch(whole)) and not _HALF_A_YES.fullmatch(whole)
    return intent == "inform" and open_question(context) == "destination" and names_place


def _says_lead_me(context: Context) -> bool:
    words = command(context)
    if context.parse.intent.name != "guide" or _NOT_NOW.search(words):
        return False
    return bool(_LEAD_ME.search(words)) and not _SOMEONE_ELSE.search(words)


def _ends_with_place(context: Context) -> bool:
    """False for "take me to Pizza Palace", where only "pizza" is in the directory."""
    parse = context.parse
    if not parse.entities:
        return False
    first = parse.entities[0]
    rest = parse.text[first.end : parse.frames[0].end].lower()
    is_whole = first.entity == "shop" or first.extractor == "external"
    return is_whole or _AFTER_A_PLACE.match(rest) is not None


def _set_off(context: Context, place: Place) -> Iterator[Output]:
    route = MALL.routes(step_free=True).get(place.spot)  # the robot has wheels
    if route is None:
        yield Say("utter_cannot_guide", name=place.name)
        yield from tell_way(context, place)
    elif not route.steps and not MALL.trip:
        yield Say("utter_already_there", name=place.name)
    else:
        goal = {"goal": place.name, "place": place.id, "spot": place.spot.name}
        way = {"floor": place.spot.floor, "route": [step.end.name for step in route.steps]}
        yield Effect("guide", {**goal, **way, "visitor": context.sender})
        yield Say("utter_follow_me", name=place.name)


def _confirm(place: Place) -> list[Output]:
    return [Say("utter_confirm_guide", name=place.name), SetSlot("asked", "escort")]


def _ask_destination() -> list[Output]:
    return [Say("utter_ask_destination"), SetSlot("asked", "destination")]


@action
def action_ask_again(context: Context) -> list[Output]:
    """Back to the open question, after small talk."""
    place = current_place(context)
    if context.slots["asked"] == "escort" and place:
        return _confirm(place)
    return _ask_destination() if context.slots["asked"] == "destination" else []


@action
def action_stop(context: Context) -> list[Output]:
    return [Effect("stop"), Say("utter_stopped"), NO_QUESTION]


@action
def action_decline(context: Context) -> list[Output]:
    """A no answers the open question. With none open, it calls off the trip."""
    if MALL.goal_of(context.sender) and not context.slots["asked"]:
        return action_stop(context)
    return [Say("utter_okay"), NO_QUESTION]


@action
def action_note_position(context: Context) -> None:
    if (name := context.entity("spot")) is None:
        return
    if (spot := MALL.map.find(str(name))) is None:
        raise Refused(f"My map has no spot called {name}.")
    MALL.position = spot


@action
def action_arrive(context: Context) -> Iterator[Output]:
    place, trip, MALL.trip = MALL.goal_of(context.sender), MALL.trip, None
    if trip:
        MALL.position = trip.goal.spot
    action_note_position(context)
    if place:
        yield from _end_trip(context, place)
        yield Say("utter_arrived", name=place.name)


@action
def action_give_up(context: Context) -> Iterator[Output]:
    """The robot is blocked, but a person may still get through."""
    place, MALL.trip = MALL.goal_of(context.sender), None
    action_note_position(context)
    if place:
        yield from _end_trip(context, place)
        yield Say("utter_blocked", name=place.name)
        yield from tell_way(context, place)


def _end_trip(context: Context, place: Place) -> Iterator[Output]:
    yield NO_QUESTION
    if current_place(context) is not place:
        yield from remember(place, None)
