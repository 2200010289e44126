"""Reads a domain's slots and their mappings."""

import re
from collections.abc import Collection
from dataclasses import replace

from dunnock.project.migration import MIGRATE_DOMAIN
from dunnock.project.names import CLASS_PATH, Names
from dunnock.project.nodes import Node
from dunnock.project.report import quoted
from dunnock.schema.domain import MappingCondition, Slot, SlotMapping

_TYPES = ("text", "bool", "categorical", "float", "list", "any")
_RASA_CLASS = re.compile(r"rasa\.shared\.core\.slots\.(\w+)Slot")
"""How files that Rasa itself has written name the types."""
_KEYS = ("type", "mappings", "influence_conversation", "initial_value", "keep")
_KEYS_BY_TYPE = {"categorical": ("values",), "float": ("min_value", "max_value")}
_MAPPING_KEYS = {
    "from_entity": ("entity", "role", "group"),
    "from_text": (),
    "from_intent": ("value",),
    "from_trigger_intent": ("value",),
    "custom": ("action",),
}


def read_slot(node: Node, names: Names) -> Slot:
    """The slot that is defined under `node.key`."""
    subject, declared = f"The slot {quoted(node.key)}", node["type"]
    slot = Slot("any", False)
    if not node.entries():
        node.error(f"{subject} has no settings.", "Give it a `type` and `mappings`.")
        return slot
    if "auto_fill" in node or declared.value == "unfeaturized":
        node.error(f"{subject} is written for Rasa 2.", MIGRATE_DOMAIN)
        return slot
    if "mappings" not in node:
        suggestion = f"{MIGRATE_DOMAIN} For a slot that only actions set, write `mappings: []`."
        node.error(f"{subject} has no `mappings`, as in Rasa 2.", suggestion)
        return slot
    mappings = filter(None, (_mapping(item, node.key, names) for item in node["mappings"].items()))
    initial, keep = node["initial_value"].plain(), node["keep"].flag(False)
    slot = replace(slot, mappings=tuple(mappings), initial_value=initial, keep=keep)
    if built_in := _RASA_CLASS.fullmatch(declared.written):
        name = built_in[1].lower().replace("boolean", "bool")
        declared = replace(declared, value=name, written=name)
    elif CLASS_PATH.fullmatch(declared.written):
        message = f"The slot class {quoted(declared.written)} is ignored."
        declared.warn(message, "The slot has the type `any` in its place.")
        return slot
    kind = _choice(declared, _TYPES, "slot type") or "any"
    # Rasa accepts `value_reset_delay`, and does nothing with it either.
    keys = (*_KEYS, *_KEYS_BY_TYPE.get(kind, ()), "value_reset_delay")
    if kind == declared.value:
        node.allow_keys(keys, f"a slot of type {kind}")
    influences = node["influence_conversation"].flag(kind != "any")
    if influences and declared.value == "any":
        message = "A slot of type `any` cannot influence the conversation."
        node["influence_conversation"].error(message, "Choose another type, or write `false`.")
    slot = replace(
        slot,
        type=kind,
        influence_conversation=influences,
        values=tuple(item.plain() for item in node["values"].items() if item.value is not None),
        min_value=node["min_value"].number(0.0),
        max_value=node["max_value"].number(1.0),
    )
    if slot.min_value >= slot.max_value:
        message = f"{subject} goes from {slot.min_value:g} to {slot.max_value:g}."
        node.error(message, "Give a `max_value` that is above its `min_value`.")
    return slot


def _choice(node: Node, choices: Collection[str], what: str) -> str | None:
    if (name := node.name()) in choices:
        return name
    if name:
        message = f"There is no {what} {quoted(name)}."
        suggestion = f"The types are: {', '.join(choices)}."
        node.unknown(message, name, choices, suggestion, is_error=True)
    return None


def _mapping(node: Node, slot: str, names: Names) -> SlotMapping | None:
    kind = _choice(node["type"], _MAPPING_KEYS, "mapping type")
    if kind is None:
        return None
    own_keys = _MAPPING_KEYS[kind]
    keys = ("type", *own_keys, "intent", "not_intent", "conditions")
    node.allow_keys(keys, f"a {kind} mapping", is_error=False)
    for required in {"entity", "value"}.intersection(own_keys):
        if node[required].value is None:
            node.error(f"This {kind} mapping has no `{required}`.", "Add one.")
    conditions = tuple(_condition(item, names) for item in node["conditions"].items())
    if kind == "from_text" and not conditions and not node["intent"].value:
        node.warn(
            f"Every message overwrites the slot {quoted(slot)}: its mapping has no conditions.",
            f"Add `conditions` with the form's `active_loop` and `requested_slot: {slot}`.",
        )
    return SlotMapping(
        kind,
        entity=names.optional("entity", node["entity"]),
        role=node["role"].text(),
        group=node["group"].text(),
        intents=names.listed("intent", node["intent"]),
        not_intents=names.listed("intent", node["not_intent"]),
        value=node["value"].plain(),
        action=names.optional("action", node["action"]),
        conditions=conditions,
    )


def _condition(node: Node, names: Names) -> MappingCondition:
    node.allow_keys(("active_loop", "requested_slot"), "a mapping condition", is_error=False)
    return MappingCondition(
        names.optional("form", node["active_loop"]), names.optional("slot", node["requested_slot"])
    )
