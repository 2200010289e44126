"""The shopping list. The whole household shares it."""

import logging
import re
from collections.abc import Iterator

from dunnock import Assistant, Confirm, Context, Effect, Focus, Output, Refused, Say, action
from dunnock.spoken import listed
from dunnock.state import StateError

from .home import ANSWER_SECONDS, Objection, asks_with, named

LIST = "shopping_list"
MOST_ITEMS = 200
_ABOUT_SHOPPING = (
    r"^add|(please|also|you|and|um|uh) add|list|shopping|buy|out of|low on|run out|we need"
)
_ABOUT_SHOPPING += r"|need (some )?more|as well|too|left|put down|shops?"
_ELSEWHERE = r"to (the|my|our|this|that|your) (?!(\w+ ){0,2}(list|shopping|groceries))\w+"
_CORRECTION = r"no|sorry|actually|i mean"
_OTHER_LIST = r"(to.?do|wish|play) ?list|list of (?!grocer|shopping|things)\w+"
_OTHER_LIST += r"|(the|my|our) (?!shop|grocer|food|supermarket|whole|entire|current|weekly)\w+ list"


def setup(assistant: Assistant) -> None:
    state = assistant.state

    def change_list(effect: Effect) -> None:
        """Replies count only after this has returned, and so after the list is on the disk."""
        item = effect.data.get("item")
        changes = {
            "add_to_list": lambda items: list(dict.fromkeys([*items, item])),
            "remove_from_list": lambda items: [other for other in items if other != item],
            "clear_list": lambda items: [],
        }
        if effect.name in changes:
            try:
                state.update(LIST, changes[effect.name], default=[])
            except StateError as error:
                logging.getLogger("dunnock").error("%s", error)
                raise Refused("I couldn't save the shopping list.") from error

    assistant.add_effect_handler(change_list)


@action
def action_add_to_list(context: Context) -> list[Output]:
    items = _items(context)
    wanted = list(dict.fromkeys(str(item).lower() for item in context.slots["items"]))
    if context.doubts and not context.says("no(?=,)"):  # "figs, no, dates" is no exception
        raise Objection("utter_no_exceptions")
    wanted = [item for item in wanted if not _is_taken_back(context, item)] or wanted
    new = [item for item in wanted if item not in items]
    if len(items) + len(new) > MOST_ITEMS:
        raise Objection("utter_list_full")
    if not new:
        return [Say("utter_already_listed", items=listed(wanted))]
    outputs = [*_adding(new), Focus({"undo": _removing(new)})]
    is_clear = asks_with(context, _ABOUT_SHOPPING) and not context.says(_ELSEWHERE)
    if context.parse.intent.name == "add_to_list" and not is_clear:
        # "Can I get a latte" names groceries too, and wants something else.
        return [Confirm(Say("utter_confirm_add", items=listed(new)), outputs, ANSWER_SECONDS)]
    return outputs


@action
def action_remove_from_list(context: Context) -> Iterator[Output]:
    found, missing = _look_up(context)
    if found:
        yield from (*_removing(found), Focus({"undo": _adding(found)}))
    if missing:
        yield Say("utter_not_listed", items=listed(missing, "or"))
    if not found and not missing:
        yield Say("utter_name_the_item")


@action
def action_read_list(context: Context) -> Say:
    found, missing = _look_up(context)
    if missing:
        return Say("utter_not_listed", items=listed(missing, "or"))
    items = found or _items(context)
    return Say("utter_list", items=listed(items)) if items else Say("utter_list_empty")


@action
def action_clear_list(context: Context) -> Output:
    if not (items := _items(context)):
        return Say("utter_list_empty")
    cleared: list[Output] = [
        Effect("clear_list"),
        Say("utter_okay"),
        Focus({"undo": _adding(items)}),
    ]
    return Confirm(Say("utter_confirm_clear"), cleared, ANSWER_SECONDS)


def _is_taken_back(context: Context, item: str) -> bool:
    """Understanding applies "figs, no, dates" only to values that it knows, and items are free."""
    is_cue = bool(re.fullmatch(_CORRECTION, item))
    return is_cue or context.says(rf"{re.escape(item)}\W+({_CORRECTION})\W+(?!please|thank)\w+")


def _adding(items: list[str]) -> list[Output]:
    effects = [Effect("add_to_list", {"item": item}) for item in items]
    return [*effects, Say("utter_added", items=listed(items))]


def _removing(items: list[str]) -> list[Output]:
    effects = [Effect("remove_from_list", {"item": item}) for item in items]
    return [*effects, Say("utter_removed", items=listed(items))]


def _items(context: Context) -> list[str]:
    if context.says(_OTHER_LIST):
        raise Objection("utter_only_shopping")
    return context.state.get(LIST, [])


def _look_up(context: Context) -> tuple[list[str], list[str]]:
    """The named items that are on the list, and those that are not. "Egg" finds "6 eggs"."""
    items, found, missing = _items(context), [], []
    for name in named(context, "item"):
        ending = f" {name.removesuffix('s')}"
        alike = [item for item in items if f" {item.removesuffix('s')}".endswith(ending)]
        is_amount = len(alike) == 1 and (alike[0][0].isdigit() or f" of{ending}" in alike[0])
        same = [item for item in alike if f" {item.removesuffix('s')}" == ending]
        if same or is_amount:
            found += same or alike
        else:
            missing.append(name)
    return found, missing
