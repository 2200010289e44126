"""The shopping list. The whole household shares it."""

import logging
from collections.abc import Iterator

from dunnock import Assistant, Confirm, Context, Effect, Output, Refused, Say, action
from dunnock.spoken import listed
from dunnock.state import StateError

from .home import ANSWER_SECONDS, Objection, named

LIST = "shopping_list"
MOST_ITEMS = 200
_OTHER_LIST = r"(to.?do|wish|play|packing|reading|guest|bucket|christmas|task|chores?) ?list"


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
def action_add_to_list(context: Context) -> Iterator[Output]:
    items = _items(context)
    wanted = list(dict.fromkeys(str(item).lower() for item in context.slots["items"]))
    new = [item for item in wanted if item not in items]
    if len(items) + len(new) > MOST_ITEMS:
        raise Objection("utter_list_full")
    yield from (Effect("add_to_list", {"item": item}) for item in new)
    yield Say("utter_added" if new else "utter_already_listed", items=listed(new or wanted))


@action
def action_remove_from_list(context: Context) -> Iterator[Output]:
    found, missing = _look_up(context)
    if found:
        yield from (Effect("remove_from_list", {"item": item}) for item in found)
        yield Say("utter_removed", items=listed(found))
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
    if not _items(context):
        return Say("utter_list_empty")
    cleared = [Effect("clear_list"), Say("utter_okay")]
    return Confirm(Say("utter_confirm_clear"), cleared, ANSWER_SECONDS)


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
