"""The markup in a sentence.

Entities: `[hall](room)`, `[hall]{"entity": "room"}` and lists of those.
Frames, for several commands: `{go home}(go) and {is it open}(hours:ask)`.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dunnock.errors import Source
from dunnock.language.tokens import tokenize
from dunnock.project.report import Refusal, Report, quoted
from dunnock.project.text_files import composed
from dunnock.schema.nlu_data import Annotation, Example, FrameMark

MAX_EXAMPLE_LENGTH = 10_000
TOO_LONG = (
    f"The example is longer than {MAX_EXAMPLE_LENGTH:,} characters.",
    "Give one sentence in each example.",
)

_ENTITY = re.compile(
    r"\[(?P<words>[^\[\]]+)\]"
    r"(?:\((?P<entity>[^:()\[]++)(?::(?P<value>[^)]{1,500}+))?\)|(?=(?:\[\s*)?\{[^{}]+[{}]))"
)
_BROKEN_ENTITY = re.compile(r"\]\s*[({]|\)\[")
_ATTRIBUTES = ("entity", "value", "role", "group")
_JSON = json.JSONDecoder()
_ENTITY_HELP = 'Write [hall](room) or [hall]{"entity": "room"}, with straight double quotes.'
_FRAME = re.compile(r"\{(?P<words>[^{}]*)\}\((?P<intent>[^:()]*)(?::(?P<act>[^()]*))?\)")
_BROKEN_FRAME = re.compile(r"\}\s*\(")
_FRAME_HELP = "Write {go home}(intent) or {go home}(intent:act). Frames cannot hold each other."


def marked_example(
    marked: str, intent: str, act: str | None, source: Source, report: Report
) -> Example:
    """An example with its entities and frames. `act` is for frames that name none."""
    text, entities = parse_markup(marked, source, report)
    example = Example(text, intent, entities, source)
    if act or "}" in text:
        with report.catching(source):
            return _with_marked_frames(example, act, report)
    return example


def parse_markup(marked: str, source: Source, report: Report) -> tuple[str, tuple[Annotation, ...]]:
    """The sentence without entity markup, and its entities."""
    if len(marked) > MAX_EXAMPLE_LENGTH:
        report.error(source, *TOO_LONG)
        return marked, ()
    if "[" not in marked:
        return marked, ()
    text, entities, position = "", [], 0
    while found := _ENTITY.search(marked, position):
        text += marked[position : found.start()] + found["words"]
        position = found.end()
        labels = [{"entity": found["entity"], "value": found["value"]}]
        if found["entity"] is None:
            try:
                labels, position = _json_labels(marked, position)
            except (ValueError, RecursionError):
                message = f"What follows {quoted(found[0])} is not valid JSON."
                report.error(source, message, _ENTITY_HELP)
                continue
        for label in labels:
            try:  # `report.catching` would slow the reading of a large project by a tenth
                entities.append(annotation(label, text, len(text) - len(found["words"]), len(text)))
            except Refusal as refusal:
                report.error(source, refusal.message, refusal.suggestion)
            for key in label if isinstance(label, dict) else ():
                if key not in _ATTRIBUTES:
                    message = f"The entity attribute {quoted(key)} is ignored."
                    suggestion = f"The attributes are: {', '.join(_ATTRIBUTES)}."
                    report.unknown(source, message, key, _ATTRIBUTES, suggestion)
    text += marked[position:]
    if _BROKEN_ENTITY.search(text):
        report.warn(source, f"The brackets in {quoted(text)} mark no entity.", _ENTITY_HELP)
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


def annotation(label: Any, text: str, start: int, end: int) -> Annotation:
    """The entity that a JSON object describes, without the spaces at the edges of its span."""
    words = text[start:end]
    entity, value, role, group = map(label.get, _ATTRIBUTES) if type(label) is dict else [None] * 4
    if not isinstance(entity, str) or not entity.strip():
        message = f"The entity on {quoted(words)} has no name."
        raise Refusal(message, 'Give one, as in {"entity": "room"}.')
    if (details := (value, role, group)) != (None, None, None):
        if any(isinstance(part, dict | list) for part in details):
            message = f"The value, role and group of {quoted(words)} must be text or numbers."
            raise Refusal(message, "Mark each value on its own.")
        value, role, group = (None if part is None else composed(part) for part in details)
    check_encodable(f"{entity}{value}{role}{group}")
    if trimmed := words.strip():
        start += words.index(trimmed)
        end = start + len(trimmed)
    canonical = None if value in (words, trimmed) else value
    return Annotation(composed(entity).strip(), start, end, canonical, role, group)


def check_encodable(text: str) -> None:
    """Refuse a lone surrogate, which a JSON escape can give and UTF-8 cannot hold."""
    try:
        text.encode()
    except UnicodeEncodeError:
        message = "A \\u escape gives half of a character."
        raise Refusal(message, "Type the character itself, or remove the escape.") from None


def _with_marked_frames(example: Example, act: str | None, report: Report) -> Example:
    """Take the frame marks out of an example's text, and move its entities to match."""
    marked, text, position = example.text, "", 0
    frames, removed = [], []
    for found in _FRAME.finditer(marked):
        text += marked[position : found.start()]
        intent, own_act = found["intent"].strip(), (found["act"] or "").strip()
        frames.append(FrameMark(intent, len(text), len(text + found["words"]), own_act or act))
        text, position = text + found["words"], found.end()
        removed += [(found.start(), 1), (found.end("words"), position - found.end("words"))]
    text += marked[position:]
    if _BROKEN_FRAME.search(text):
        report.warn(example.source, f"The braces in {quoted(text)} mark no frame.", _FRAME_HELP)
    if not frames:
        whole = FrameMark(example.intent, 0, len(text), act)
        return replace(example, frames=(whole,)) if act else example

    def moved(offset: int) -> int:
        return offset - sum(min(length, offset - at) for at, length in removed if at < offset)

    entities = tuple(replace(e, start=moved(e.start), end=moved(e.end)) for e in example.entities)
    if any(entity.start == entity.end for entity in entities):
        raise Refusal("An entity holds nothing but a frame's mark.", _FRAME_HELP)
    return with_frames(replace(example, text=text, entities=entities), frames)


def with_frames(example: Example, frames: Sequence[FrameMark]) -> Example:
    """An example with these frames, in order. One that overlaps the next ends where that begins."""
    ordered = sorted(frames, key=lambda frame: frame.start)
    ends = [*(frame.start for frame in ordered[1:]), len(example.text)]
    flat = tuple(replace(f, end=min(f.end, end)) for f, end in zip(ordered, ends, strict=True))
    for frame in flat:
        words = example.text[frame.start : frame.end]
        if not frame.intent:
            raise Refusal(f"The frame on {quoted(words)} has no intent.", "Give it one.")
        if not (any(map(str.isalpha, words)) or tokenize(words)):
            message = f"The frame {quoted(frame.intent)} has no words of its own."
            raise Refusal(message, "Mark the words of each command.")
    return replace(example, intent=flat[0].intent, frames=flat)
