"""YAML 1.2 on PyYAML's parser, with line numbers and limits.

PyYAML's own loaders follow YAML 1.1, where `on` and `no` are booleans, let a repeated key win
silently, and recurse without bound. So values are built here, from the parser's events.
"""

import dataclasses
import math
import re
from typing import Any

import yaml

from dunnock.errors import Source
from dunnock.project.nodes import Node
from dunnock.project.report import Refusal, Report, quoted
from dunnock.project.text_files import composed

MAX_DEPTH = 50
MAX_VALUES = 1_000_000
MAX_ALIASED_CHARACTERS = 2_000_000

# A PyYAML that was built without libyaml has only the slower parser.
_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<whole>[-+]?[0-9]+(?:_[0-9]+)*)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
_MAX_NUMBER_LENGTH = 100
_STANDARD_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", _STANDARD_TAG + "str"}
_TAGS = _TEXT_TAGS | {_STANDARD_TAG + tag for tag in ("int", "float", "bool", "null", "seq", "map")}
_ESCAPE = re.compile(r"\\\\|\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}", re.ASCII)
# YAML 1.1 ends a line at these, which arrive in pasted text.
_PASTED_BREAKS = re.compile("[\x85\u2028\u2029]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_TOO_DEEP = f"Values are nested more than {MAX_DEPTH} deep.", "Flatten them."
_SLIPS = (
    (r" *\t", "Indent with spaces, not tabs."),
    (r" *-[^\s-]", "Put a space after the dash."),
    (r" *```", "Remove the Markdown fence."),
    (r"<{7}|={7}|>{7}", "Resolve the merge conflict."),
)
_GENERAL_FIX = (
    "Check the indentation and the quotes. Quote text that holds `: ` or starts with a bracket, "
    "and start a block of examples with `examples: |`."
)


def load_yaml(text: str, file: str, report: Report) -> Node | None:
    """The document in `text`; or None, with an error in the report."""
    text = composed(_PASTED_BREAKS.sub(" ", _ESCAPE.sub(_unescaped, text)))
    with report.catching(Source(file)):
        if found := _UNPRINTABLE.search(text):
            line = text.count("\n", 0, found.start()) + 1
            message = f"The text holds the control character {quoted(found[0])}."
            raise Refusal(message, "Remove it, and save the file as UTF-8.", line)
        try:
            return _Builder(text, file, report).document()
        except yaml.MarkedYAMLError as error:
            raise _syntax_error(error, text.split("\n")) from error
    return None


def _unescaped(escape: re.Match[str]) -> str:
    """Rasa reads `\\u00e9` and surrogate pairs anywhere, and its tools write emoji that way."""
    try:
        character = bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be")
    except ValueError:
        return escape[0]
    return character if character.isprintable() and not character.isascii() else escape[0]


def _syntax_error(error: yaml.MarkedYAMLError, lines: list[str]) -> Refusal:
    mark = error.problem_mark
    if mark and "nesting" in (error.problem or ""):  # libyaml's own limit, met as it reads ahead
        return Refusal(*_TOO_DEEP, mark.line + 1)
    unfinished = ("simple key", "quoted scalar", "flow")
    if error.context_mark and any(part in (error.context or "") for part in unfinished):
        mark = error.context_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    suggestion = next((fix for slip, fix in _SLIPS if re.match(slip, lines[index])), _GENERAL_FIX)
    # A line with the wrong kind of space reads as plain text, and the parser trips on a later one.
    for earlier in range(max(index - 2, 0), index + 1):
        if re.match(r" *(- )?(-|[\w-]+:)?[\xa0\u3000]", lines[earlier]):
            index, suggestion = earlier, "Use ordinary spaces: this line has a non-breaking one."
            break
    cause = " ".join(filter(None, (error.problem, error.context)))
    return Refusal(f"This is not valid YAML: {cause}.", suggestion, index + 1)


def _resolved(written: str) -> Any:
    """An unquoted scalar's value. Dates and infinities stay text, which JSON can hold."""
    if written in _WORDS:
        return _WORDS[written]
    number = len(written) <= _MAX_NUMBER_LENGTH and _NUMBER.fullmatch(written)
    if not number:
        return written
    if number.lastgroup:
        return int(written, 10 if number["whole"] else 0)
    return float(written) if math.isfinite(float(written)) else written


class _Builder:
    def __init__(self, text: str, file: str, report: Report) -> None:
        self._next_event = _Parser(text).get_event
        self._file = file
        self._report = report
        self._anchors: dict[str, Node] = {}
        self._values = 0
        self._aliased_characters = 0

    def document(self) -> Node:
        document = Node(self._report, self._file, 0)
        while not isinstance(event := self._next_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 0)
                if document.value is None:
                    document = node
                elif node.value is not None:
                    message = "A second YAML document starts here."
                    raise Refusal(message, "Remove the `---` line, or use two files.", node.line)
        return document

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        self._values += 1
        if self._values > MAX_VALUES:
            raise Refusal(f"The file has more than {MAX_VALUES:,} values.", "Split it up.", line)
        if depth > MAX_DEPTH:
            raise Refusal(*_TOO_DEEP, line)
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event.anchor, line, depth)
        if event.tag is not None and event.tag not in _TAGS:
            message = f"The tag {quoted(event.tag)} is not supported."
            raise Refusal(message, "Put text that starts with `!` in quotes.", line)
        node = Node(self._report, self._file, line)
        if kind is yaml.ScalarEvent:
            node.written, node.style = event.value, event.style or ""
            is_text = event.tag in _TEXT_TAGS if event.tag else node.style
            node.value = event.value if is_text else _resolved(event.value)
        elif kind is yaml.MappingStartEvent:
            node.value = self._mapping(depth + 1)
        else:
            node.value = []
            while type(item := self._next_event()) is not yaml.SequenceEndEvent:
                node.value.append(self._node(item, depth + 1))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        while type(event := self._next_event()) is not yaml.MappingEndEvent:
            key, value = self._node(event, depth), self._node(self._next_event(), depth)
            value.key = name = key.written
            if not value.style:
                value.line = key.line
            if isinstance(key.value, dict | list):
                key.error("A key must be text.", "Put text that starts with a bracket in quotes.")
            elif name == "<<" and not key.style:
                for defaults in value.value if isinstance(value.value, list) else [value]:
                    merged = defaults.entries() | merged
            elif name in entries:
                message = f"The key {quoted(name)} is already on line {entries[name].line}."
                key.error(message, "Merge the two, or rename one.")
            else:
                entries[name] = value
        return merged | entries if merged else entries

    def _alias(self, anchor: str, line: int, depth: int) -> Node:
        if anchor not in self._anchors:
            message = f"The alias {quoted('*' + anchor)} has no finished anchor before it."
            raise Refusal(message, "Put text that starts with `*` in quotes.", line)
        self._count_expansion(self._anchors[anchor], line, depth)
        return dataclasses.replace(self._anchors[anchor], line=line, key="")

    def _count_expansion(self, node: Node, line: int, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Refusal(*_TOO_DEEP, line)
        self._aliased_characters += len(node.key) + len(node.written) + len(": , ")
        if self._aliased_characters > MAX_ALIASED_CHARACTERS:
            message = f"Aliases expand to more than {MAX_ALIASED_CHARACTERS:,} characters."
            raise Refusal(message, "Use fewer aliases inside one another.", line)
        for child in node.children():
            self._count_expansion(child, line, depth + 1)
