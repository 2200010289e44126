"""What all skills share: the house, which gets the effects that are for devices, and objections."""

import logging
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dunnock import Assistant, Context, Effect, Refused, Say, action

from ..house import open_house
from ..house.devices import EFFECTS

HOUSE = open_house(Path(__file__).parent.with_name("house.yml"))
ANSWER_SECONDS = 30
HOUSE_SECONDS = 25
"""The time limit of an action that may have to wait for Home Assistant."""

_FIRST_ROOM = HOUSE.robot_room
_set_values: Callable[[str, Any], None]


class Objection(Refused):
    """A reason to do nothing, with the reply that gives it."""

    def __init__(self, response: str, **values: object) -> None:
        super().__init__(Say(response, **values))


def named(context: Context, entity: str) -> list[str]:
    """An entity's values in lower case, each once."""
    return list(dict.fromkeys(str(value).lower() for value in context.entities(entity)))


def asks_with(context: Context, pattern: str) -> bool:
    """Whether a message has one of these words. A button's "/intent" needs none."""
    return context.says(pattern) or context.text.startswith("/")


def setup(assistant: Assistant) -> None:
    global _set_values
    _set_values = assistant.catalogs.set_values
    # Handlers added later are asked first, so an effect that the robot refuses never gets here.
    assistant.add_effect_handler(_carry_out)
    try:
        if not assistant.is_rehearsal:
            HOUSE.refresh()
    except Refused as refusal:  # the robot may well start before Home Assistant does
        logging.getLogger("dunnock").warning("%s I will try again at the next command.", refusal)
    _fill_catalogs()


def hand_over() -> dict[str, Any]:
    """An update brings a new house.yml, but moves neither the robot nor a simulated switch."""
    has_moved = HOUSE.robot_room != _FIRST_ROOM
    return {"room": HOUSE.robot_room if has_moved else None, "statuses": HOUSE.remembered()}


def take_over(before: dict[str, Any]) -> None:
    if before["room"] is not None:
        HOUSE.robot_room = before["room"]
    HOUSE.recall(before["statuses"])


def refresh_house() -> None:
    """Pick up any new names."""
    if HOUSE.refresh():
        _fill_catalogs()


@action
def action_note_room(context: Context) -> None:
    """The robot's code calls `assistant.trigger("arrived", {"room": "kitchen"})`."""
    HOUSE.robot_room = str(context.entity("room") or "").lower()


def _carry_out(effect: Effect) -> None:
    if effect.name == "call_for_help":
        HOUSE.call_for_help(effect)
    elif device := HOUSE.target(effect):
        if device.can(effect):
            HOUSE.carry_out(effect, device)
        elif effect.name in EFFECTS[device.kind]:
            raise Objection("utter_cannot", name=device.label)
    elif "device" in effect.data and any(effect.name in names for names in EFFECTS.values()):
        raise Refused("That device is not in the house.")


def _fill_catalogs() -> None:
    names: dict[str, dict[str, list[str]]] = {"room": HOUSE.rooms, "device": {}, "scene": {}}
    # As a name, "hall temperature" would swallow the words of "set the hall temperature to 20".
    devices = [d for d in HOUSE.devices.values() if d.measures != "temperature"]
    counts = Counter(device.name for device in devices)
    for device in devices:
        values = names["scene" if device.kind == "scene" else "device"]
        is_named = device.name not in ("light", "lamp")
        if is_named:
            values.setdefault(device.name, [])
        if device.aliases:  # one fan's alias must not stand for any other fan
            is_alone = is_named and counts[device.name] == 1
            values.setdefault(device.name if is_alone else device.label, []).extend(device.aliases)
    for entity, aliases in names.items():
        _set_values(entity, [{"value": name, "aliases": aliases[name]} for name in aliases])
