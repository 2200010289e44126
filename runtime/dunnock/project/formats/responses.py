"""Reads the wordings of a response."""

import re
from collections.abc import Iterator, Set
from typing import Any

from dunnock.project.names import Names
from dunnock.project.nodes import Node
from dunnock.project.report import quoted
from dunnock.schema.domain import Response

_CONTENT = ("text", "custom", "image", "attachment", "buttons", "quick_replies")
_KEYS = (*_CONTENT, "channel", "condition", "elements", "button_type", "id", "metadata")
_PLACEHOLDER = re.compile(r"(?<!\{)\{([^\s{}\"':]+)\}")


def read_responses(node: Node, names: Names, action_words: Set[str]) -> tuple[Response, ...]:
    """The wordings that are listed under `node.key`.

    `action_words` are those in the code of the project's actions. An action that names a response
    may pass it values, so a placeholder that the code names too is in order.
    """
    if node.value in (None, []):
        node.warn(f"The response {quoted(node.key)} says nothing.", "Add `- text:` below it.")
    passed = action_words if node.key in action_words else frozenset()
    return tuple(_response(item, names, passed) for item in node.items())


def _response(node: Node, names: Names, passed: Set[str]) -> Response:
    if not node.is_mapping:
        node.error("A wording needs a key.", 'Write it like `- text: "Hello."`.')
        return Response()
    node.allow_keys(_KEYS, "a response")
    if node.value.keys() <= set(_KEYS) and all(node[key].value is None for key in _CONTENT):
        node.error("This wording is empty.", "Give it a `text`, in quotes if it starts with `#`.")
    if "elements" in node:
        node["elements"].warn("`elements` is ignored.", "Put it under `custom` to pass it on.")
    for key in _CONTENT:
        _check_placeholders(node[key], names, passed)
    buttons = (*node["buttons"].items(), *node["quick_replies"].items())
    return Response(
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


def _check_placeholders(content: Node, names: Names, passed: Set[str]) -> None:
    slots = names.known("slot")
    for node in _nested(content):
        for name in _PLACEHOLDER.findall(node.written):
            if name not in slots and name not in passed and node.report.names_are_known:
                message = f"The placeholder {quoted('{' + name + '}')} is not a slot."
                suggestion = "Unless an action passes this value, add it under `slots`."
                if "${" + name in node.written:
                    suggestion += " Environment variables are not expanded."
                node.report.unknown(node.source, message, name, slots, suggestion, is_error=False)


def _nested(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children():
        yield from _nested(child)
