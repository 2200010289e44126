"""Reads the variations of a response."""

import re
from collections.abc import Set
from typing import Any

from dunnock.project.names import Names
from dunnock.project.nodes import Node
from dunnock.project.report import quoted
from dunnock.schema.domain import Variation

_CONTENT = ("text", "custom", "image", "attachment", "buttons", "quick_replies")
_KEYS = (*_CONTENT, "channel", "condition", "elements", "button_type", "id", "metadata")
_PLACEHOLDER = re.compile(r"(?<!\{)\{([^\s{}\"':]+)\}")


def read_variations(node: Node, names: Names, action_words: Set[str]) -> tuple[Variation, ...]:
    """The variations that are listed under `node.key`.

    `action_words` are those in the code of the project's actions. Code that names both this
    response and a placeholder probably passes that value, which then need not be a slot.
    """
    if node.value in (None, []):
        node.warn(f"The response {quoted(node.key)} says nothing.", "Add `- text:` below it.")
    passed = action_words if node.key in action_words else frozenset()
    return tuple(_variation(item, names, passed) for item in node.items())


def _variation(node: Node, names: Names, passed: Set[str]) -> Variation:
    if not node.is_mapping:
        node.error("A variation needs a key.", 'Write it like `- text: "Hello."`.')
        return Variation()
    node.allow_keys(_KEYS, "a response")
    if node.value.keys() <= set(_KEYS) and all(node[key].value is None for key in _CONTENT):
        node.error("This variation is empty.", "Give it a `text`, in quotes if it starts with `#`.")
    if "elements" in node:
        node["elements"].warn("`elements` is ignored.", "Put it under `custom` to pass it on.")
    for key in _CONTENT:
        _check_placeholders(node[key], names, passed)
    buttons = (*node["buttons"].items(), *node["quick_replies"].items())
    return Variation(
        text=node["text"].text() or "",
        buttons=tuple(button.plain() for button in buttons if button.entries()),
        image=node["image"].text(),
        attachment=node["attachment"].plain(),
        custom=node["custom"].plain(),
        channel=node["channel"].text(),
        conditions=tuple(_condition(item, names) for item in node["condition"].items()),
    )


def _condition(node: Node, names: Names) -> tuple[str, Any]:
    node.allow_keys(("type", "name", "value"), "a response condition")
    if node["type"].value not in ("slot", None):
        node["type"].warn("Only slots can be conditions; this is read as one.", "Write `slot`.")
    slot = node["name"].name()
    names.check("slot", slot, node["name"].source)
    return slot, node["value"].plain()


def _check_placeholders(node: Node, names: Names, passed: Set[str]) -> None:
    slots = names.known["slot"]
    for name in _PLACEHOLDER.findall(node.written):
        if name not in slots and name not in passed and node.report.names_are_known:
            message = f"The placeholder {quoted('{' + name + '}')} is not a slot."
            suggestion = "Unless an action passes this value, add it under `slots`."
            if "${" + name in node.written:
                suggestion += " Environment variables are not expanded."
            node.unknown(message, name, slots, suggestion)
    for child in node.children():
        _check_placeholders(child, names, passed)
