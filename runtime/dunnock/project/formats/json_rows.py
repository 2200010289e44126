"""Reads labelled rows from JSON Lines, and NLU data in Rasa's older JSON format."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from dunnock.errors import Source
from dunnock.project.formats.markup import (
    MAX_EXAMPLE_LENGTH,
    TOO_LONG,
    annotation,
    check_encodable,
    with_frames,
)
from dunnock.project.formats.nlu import NluReader
from dunnock.project.report import Refusal, Report, quoted
from dunnock.project.text_files import composed
from dunnock.schema.labelled import Recording
from dunnock.schema.nlu_data import Example, FrameMark

_ROW = 'Write one object on each line, as in {"text": "lights on", "intent": "turn_on"}.'
_OFFSETS = "Offsets count characters from 0; the end is exclusive."
_WHOLE_FILE_JSON = re.compile(r"\s*(\[|\{ *\n)")


def read_rows(text: str, path: Path, report: Report) -> Iterator[Example | Recording]:
    """The examples and recordings in JSON Lines. Keys that Dunnock has no use for are allowed."""
    file = str(path)
    if _WHOLE_FILE_JSON.match(text):
        report.error(Source(file, 1), "This is one JSON value, not JSON Lines.", _ROW)
        return
    for number, line in enumerate(text.split("\n"), 1):
        # Files that were joined together have a byte-order mark where each one began.
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        source = Source(file, number)
        if report.is_full(file):
            report.error(source, "The rest of the file is not read.", "Fix the other errors first.")
            return
        with report.catching(source):
            if not isinstance(row := _decoded(line, _ROW), dict):
                raise Refusal("This line is not a JSON object.", _ROW)
            if row.get("audio") is None:
                yield _example(row, source, report)
            else:
                yield _recording(row, path.parent, source, report)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entries := dict(pairs)) < len(pairs):
        ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(repeated)} is given twice")
    return entries


_JSON = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _decoded(text: str, suggestion: str) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        message = f"This is not valid JSON: {error.msg} (column {error.colno})."
        raise Refusal(message, suggestion, error.lineno) from error
    except ValueError as error:
        raise Refusal(f"This is not valid JSON: {error}.", suggestion) from error
    except RecursionError as error:
        raise Refusal("The JSON is nested too deeply.", suggestion) from error


def _intent(row: dict[str, Any]) -> str:
    if (intent := row.get("intent", row.get("intents", ""))) is None:
        return "nlu_fallback"
    parts = [_name(part) for part in (intent if isinstance(intent, list) else [intent])]
    if not (parts and all(parts)):
        suggestion = 'Give its name as "intent", or null for talk that should be ignored.'
        raise Refusal("The row has no intent.", suggestion)
    return "+".join(parts)


def _example(row: dict[str, Any], source: Source, report: Report) -> Example:
    if not isinstance(text := row.get("text"), str):
        raise Refusal('The row has no "text" string.', _ROW)
    has_frames = any(isinstance(frame, dict) for frame in _listed(row, "frames"))
    intent = "" if has_frames else _intent(row)
    if len(text) > MAX_EXAMPLE_LENGTH:
        raise Refusal(*TOO_LONG)
    check_encodable(text + intent)
    spans = _listed(row, "entities") or [
        {"entity": span.get("label"), **span} if isinstance(span, dict) else span
        for span in _listed(row, "arguments")
    ]
    entities = []
    for span in spans:
        with report.catching(source):
            entities.append(annotation(span, text, *_bounds(span, text, "entity", "entity")))
    example = Example(text, intent, tuple(entities), source)
    act = _name(row.get("act"))
    if not (has_frames or act):
        return example
    frames = _frames(row, text) if has_frames else [FrameMark(intent, 0, len(text), act)]
    check_encodable("".join(f"{frame.intent}{frame.act}" for frame in frames))
    return with_frames(example, frames)


def _listed(row: dict[str, Any], key: str) -> list[Any]:
    items = row.get(key) or []
    return items if type(items) is list else [items]


def _name(value: Any) -> str:
    return composed(value).strip() if type(value) in (str, int) else ""


def _frames(row: dict[str, Any], text: str) -> list[FrameMark]:
    found: list[tuple[int, FrameMark]] = []
    for span in _listed(row, "frames"):
        start, end = _bounds(span, text, "frame", "intent")
        intent, act = span.get("intent", span.get("label")), span.get("act", row.get("act"))
        trigger = _offset(span.get("trigger"), "start")
        frame = FrameMark(_name(intent), start, end, _name(act) or None)
        found.append((trigger if start <= trigger < end else start, frame))
    found.sort(key=lambda pair: (pair[0], pair[1].end))
    frames = [found[0][1]]
    for (earlier_trigger, earlier), (trigger, frame) in pairwise(found):
        # In "you go and fetch it", both frames hold "you"; the second's own words begin at its
        # verb. In "go here and then there", they share that too.
        own = trigger if trigger > earlier_trigger else earlier.end
        frames.append(replace(frame, start=own) if frame.start <= earlier_trigger else frame)
    return frames


def _bounds(span: Any, text: str, kind: str, name_key: str) -> tuple[int, int]:
    start, end = _offset(span, "start"), _offset(span, "end")
    if not 0 <= start < end <= len(text):
        message = f"The {kind} {quoted(span)} marks no part of the {len(text)} characters of text."
        raise Refusal(message, f'Give "{name_key}", "start" and "end". {_OFFSETS}')
    return start, end


def _offset(span: Any, key: str) -> int:
    """-1 if there is none. Spreadsheets and data frames write 12 as "12" or 12.0."""
    offset = span.get(key) if isinstance(span, dict) else None
    if type(offset) is int:
        return offset
    digits = re.fullmatch(r"([0-9]{1,9})(\.0)?", str(offset))
    return int(digits[1]) if digits else -1


def _recording(row: dict[str, Any], folder: Path, source: Source, report: Report) -> Recording:
    audio, slots = folder / str(row["audio"]).replace("\\", "/"), row.get("slots") or {}
    if not isinstance(slots, dict):
        report.error(source, '"slots" is not an object.', 'Write it like {"room": "hall"}.')
    elif not os.path.isfile(audio):  # noqa: PTH113 (Path.is_file can raise)
        message = f"The recording {quoted(row['audio'])} does not exist."
        report.error(source, message, "Give its path from the folder of this file.")
    return Recording(audio, _intent(row), slots, source)


def read_rasa_json(text: str, path: Path, nlu: NluReader) -> None:
    """Add a file in the `rasa_nlu_data` format. Its problems have no line numbers."""
    source, report = Source(str(path)), nlu.report
    with report.catching(source):
        try:
            match _decoded(text, "Correct it, or use YAML."):
                case {"rasa_nlu_data": dict(data)}:
                    _add_rasa_data(data, source, nlu)
                case _:
                    message = "This file is not read: it has no `rasa_nlu_data` key."
                    suggestion = "If it holds training data, convert it to YAML or JSON Lines."
                    report.warn(source, message, suggestion)
        except (AttributeError, KeyError, TypeError) as error:
            cause = f"an entry lacks {error}" if type(error) is KeyError else "a list is misshapen"
            suggestion = "Correct it, or use YAML, where errors have line numbers."
            report.error(source, f"This is not valid `rasa_nlu_data`: {cause}.", suggestion)


def _add_rasa_data(data: dict[str, Any], source: Source, nlu: NluReader) -> None:
    for row in data.get("common_examples", ()):
        with nlu.report.catching(source):
            nlu.add_example(_example(row, source, nlu.report))
    for entry in data.get("entity_synonyms", ()):
        for spelling in entry["synonyms"]:
            nlu.add_synonym(str(spelling), str(entry["value"]), source)
    for entry in data.get("regex_features", ()):
        nlu.add_regex(str(entry["name"]), str(entry["pattern"]), source)
    for entry in data.get("lookup_tables", ()):
        if isinstance(entry["elements"], str):
            message = f"The lookup file {quoted(entry['elements'])} is not read."
            nlu.report.warn(source, message, "List its values under `elements`.")
        else:
            for value in entry["elements"]:
                nlu.add_lookup(str(entry["name"]), str(value))
