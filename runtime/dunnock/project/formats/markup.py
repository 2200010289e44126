"""Entity markup in a sentence: `[hall](room)`, `[hall]{"entity": "room"}` and lists of those."""

import json
import re
from typing import Any

from dunnock.errors import Source
from dunnock.project.report import Report, quoted
from dunnock.project.text_files import composed
from dunnock.schema.nlu_data import Annotation

MAX_EXAMPLE_LENGTH = 10_000

_MARKED = re.compile(
    r"\[(?P<words>[^\[\]]+)\]"
    r"(?:\((?P<entity>[^:()\[]++)(?::(?P<value>[^)]{1,500}+))?\)|(?=(?:\[\s*)?\{[^{}]+[{}]))"
)
_NEAR_MISS = re.compile(r"\]\s*[({]|\)\[")
_ATTRIBUTES = ("entity", "value", "role", "group")
_JSON = json.JSONDecoder()
_FORMS = 'Write [hall](room) or [hall]{"entity": "room"}, with straight double quotes.'


def parse_markup(marked: str, source: Source, report: Report) -> tuple[str, tuple[Annotation, ...]]:
    """The sentence without markup, and its entities. Offsets come from the markup's position."""
    if not fits(marked, source, report) or "[" not in marked:
        return marked, ()
    text, entities, position = "", [], 0
    while found := _MARKED.search(marked, position):
        text += marked[position : found.start()] + found["words"]
        position = found.end()
        labels = [{"entity": found["entity"], "value": found["value"]}]
        if found["entity"] is None:
            try:
                labels, position = _json_labels(marked, position)
            except (ValueError, RecursionError):
                message = f"What follows {quoted(found[0])} is not valid JSON."
                report.error(source, message, _FORMS)
                continue
        start = len(text) - len(found["words"])
        for label in labels:
            if entity := annotation(label, text, start, len(text), source, report):
                entities.append(entity)
            for key in label if isinstance(label, dict) else ():
                if key not in _ATTRIBUTES:
                    message = f"The entity attribute {quoted(key)} is ignored."
                    suggestion = f"The attributes are: {', '.join(_ATTRIBUTES)}."
                    report.unknown(source, message, key, _ATTRIBUTES, suggestion, is_error=False)
    text += marked[position:]
    if _NEAR_MISS.search(text):
        report.warn(source, f"The brackets in {quoted(text)} mark no entity.", _FORMS)
    return text, tuple(entities)


def _json_labels(marked: str, position: int) -> tuple[list[Any], int]:
    """One JSON object, or a list of them whose commas are optional, and where it ends."""
    if marked[position] == "{":
        label, position = _JSON.raw_decode(marked, position)
        return [label], position
    labels: list[Any] = []
    position += 1
    while True:
        position = len(marked) - len(marked[position:].lstrip(", \t"))
        if marked.startswith("]", position):
            return labels, position + 1
        label, position = _JSON.raw_decode(marked, position)
        labels.append(label)


def fits(sentence: str, source: Source, report: Report) -> bool:
    """Whether a sentence is within the length limit. Reports it if not."""
    if len(sentence) > MAX_EXAMPLE_LENGTH:
        message = f"The example is longer than {MAX_EXAMPLE_LENGTH:,} characters."
        report.error(source, message, "Give one sentence in each example.")
    return len(sentence) <= MAX_EXAMPLE_LENGTH


def annotation(
    label: Any, text: str, start: int, end: int, source: Source, report: Report
) -> Annotation | None:
    """The entity that a JSON object describes, without the spaces at the edges of its span."""
    words = text[start:end]
    entity, value, role, group = map(label.get, _ATTRIBUTES) if type(label) is dict else [None] * 4
    if not isinstance(entity, str) or not entity.strip():
        message = f"The entity on {quoted(words)} has no name."
        report.error(source, message, 'Give one, as in {"entity": "room"}.')
        return None
    if value is not None or role is not None or group is not None:
        if any(isinstance(part, dict | list) for part in (value, role, group)):
            message = f"The value, role and group of {quoted(words)} must be text or numbers."
            report.error(source, message, "Mark each value on its own.")
            return None
        value, role, group = (
            None if part is None else composed(part) for part in (value, role, group)
        )
    if not is_encodable(f"{entity}{value}{role}{group}", source, report):
        return None
    if trimmed := words.strip():
        start += words.index(trimmed)
        end = start + len(trimmed)
    canonical = None if value in (words, trimmed) else value
    return Annotation(composed(entity).strip(), start, end, canonical, role, group)


def is_encodable(text: str, source: Source, report: Report) -> bool:
    """Whether text from JSON, whose escapes can name half a character, is whole."""
    try:
        text.encode()
    except UnicodeEncodeError:
        message = "A \\u escape gives half of a character."
        report.error(source, message, "Type the character itself, or remove the escape.")
        return False
    return True
