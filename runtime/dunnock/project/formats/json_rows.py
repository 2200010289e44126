"""Reads labelled rows from JSON Lines, and NLU data in Rasa's older JSON format."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from dunnock.errors import Source
from dunnock.project.formats.frame_marks import with_frames
from dunnock.project.formats.markup import annotation, fits, is_encodable
from dunnock.project.formats.nlu import NluReader
from dunnock.project.report import Report, quoted
from dunnock.project.text_files import composed
from dunnock.schema.labelled import Recording
from dunnock.schema.nlu_data import Annotation, Example, FrameMark

_ROW = 'Write one object on each line, as in {"text": "lights on", "intent": "turn_on"}.'
_OFFSETS = "Offsets count characters from 0; the end is exclusive."
_WHOLE_FILE_JSON = re.compile(r"\s*(\[|\{ *\n)")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {quoted(key)} is given twice")
            seen.add(key)
    return entries


_JSON = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _decoded(text: str, source: Source, report: Report) -> dict[str, Any] | None:
    suggestion = _ROW if source.line else "Correct it, or use YAML."
    try:
        content = _JSON.decode(text)
    except json.JSONDecodeError as error:
        place = Source(source.file, source.line or error.lineno)
        message = f"This is not valid JSON: {error.msg} (column {error.colno})."
        report.error(place, message, suggestion)
    except ValueError as error:
        report.error(source, f"This is not valid JSON: {error}.", suggestion)
    except RecursionError:
        report.error(source, "The JSON is nested too deeply.", suggestion)
    else:
        if isinstance(content, dict):
            return content
        if not source.line:
            return {}
        report.error(source, "This line is not a JSON object.", suggestion)
    return None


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
        if (row := _decoded(line, source, report)) is None:
            continue
        if row.get("audio") is None:
            labelled: Example | Recording | None = _example(row, source, report)
        else:
            labelled = _recording(row, path.parent, source, report)
        if labelled is not None:
            yield labelled


def _intent(row: dict[str, Any], source: Source, report: Report) -> str | None:
    intent = row.get("intent", row.get("intents", ""))
    if intent is None:
        return "nlu_fallback"
    parts = intent if isinstance(intent, list) else [intent]
    if parts and all(type(part) in (str, int) and str(part).strip() for part in parts):
        return composed("+".join(str(part).strip() for part in parts))
    suggestion = 'Give its name as "intent", or null for talk that should be ignored.'
    report.error(source, "The row has no intent.", suggestion)
    return None


def _example(row: dict[str, Any], source: Source, report: Report) -> Example | None:
    text = row.get("text")
    if not isinstance(text, str):
        report.error(source, 'The row has no "text" string.', _ROW)
        return None
    has_frames = any(isinstance(frame, dict) for frame in _listed(row, "frames"))
    intent = "" if has_frames else _intent(row, source, report)
    if intent is None or not fits(text, source, report):
        return None
    if not is_encodable(text + intent, source, report):
        return None
    spans = _listed(row, "entities") or [
        {"entity": span.get("label"), **span} if isinstance(span, dict) else span
        for span in _listed(row, "arguments")
    ]
    entities = (_entity(span, text, source, report) for span in spans)
    example = Example(text, intent, tuple(filter(None, entities)), source)
    act = _name(row.get("act"))
    frames = _frames(row, text, source, report) if has_frames else []
    if act and not has_frames:
        frames = [FrameMark(intent, 0, len(text), act)]
    if not is_encodable("".join(f"{f.intent}{f.act}" for f in frames), source, report):
        return None
    if frames:
        example = with_frames(example, frames, report)
    return example if example.intent else None


def _listed(row: dict[str, Any], key: str) -> list[Any]:
    items = row.get(key) or []
    return items if type(items) is list else [items]


def _name(value: Any) -> str:
    return composed(value).strip() if type(value) in (str, int) else ""


def _frames(row: dict[str, Any], text: str, source: Source, report: Report) -> list[FrameMark]:
    """Empty after an error."""
    found: list[tuple[int, FrameMark]] = []
    for span in _listed(row, "frames"):
        start, end = _offset(span, "start"), _offset(span, "end")
        if not 0 <= start < end <= len(text):
            message = (
                f"The frame {quoted(span)} marks no part of the {len(text)} characters of text."
            )
            report.error(source, message, f'Give "intent", "start" and "end". {_OFFSETS}')
            return []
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


def _entity(span: Any, text: str, source: Source, report: Report) -> Annotation | None:
    start, end = _offset(span, "start"), _offset(span, "end")
    if 0 <= start < end <= len(text):
        return annotation(span, text, start, end, source, report)
    report.error(
        source,
        f"The entity {quoted(span)} marks no part of the {len(text)} characters of text.",
        f'Give "entity", "start" and "end". {_OFFSETS}',
    )
    return None


def _offset(span: Any, key: str) -> int:
    """-1 if there is none. Spreadsheets and data frames write 12 as "12" or 12.0."""
    offset = span.get(key) if isinstance(span, dict) else None
    if type(offset) is int:
        return offset
    digits = re.fullmatch(r"([0-9]{1,9})(\.0)?", str(offset))
    return int(digits[1]) if digits else -1


def _recording(
    row: dict[str, Any], folder: Path, source: Source, report: Report
) -> Recording | None:
    intent, slots = _intent(row, source, report), row.get("slots") or {}
    audio = folder / str(row["audio"]).replace("\\", "/")
    if not isinstance(slots, dict):
        report.error(source, '"slots" is not an object.', 'Write it like {"room": "hall"}.')
    elif not _is_file(audio):
        message = f"The recording {quoted(row['audio'])} does not exist."
        report.error(source, message, "Give its path from the folder of this file.")
    elif intent is not None:
        return Recording(audio, intent, slots, source)
    return None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def read_rasa_json(text: str, path: Path, nlu: NluReader) -> None:
    """Add a file in the `rasa_nlu_data` format. Its problems have no line numbers."""
    source, report = Source(str(path)), nlu.report
    if (content := _decoded(text, source, report)) is None:
        return
    data = content.get("rasa_nlu_data")
    if not isinstance(data, dict):
        message = "This file is not read: it has no `rasa_nlu_data` key."
        report.warn(source, message, "If it holds training data, convert it to YAML or JSON Lines.")
        return
    try:
        for row in data.get("common_examples", ()):
            if example := _example(row, source, report):
                nlu.add_example(example)
        for entry in data.get("entity_synonyms", ()):
            for spelling in entry["synonyms"]:
                nlu.add_synonym(str(spelling), str(entry["value"]), source)
        for entry in data.get("regex_features", ()):
            nlu.add_regex(str(entry["name"]), str(entry["pattern"]), source)
        for entry in data.get("lookup_tables", ()):
            if isinstance(entry["elements"], str):
                message = f"The lookup file {quoted(entry['elements'])} is not read."
                report.warn(source, message, "List its values under `elements`.")
                continue
            for value in entry["elements"]:
                nlu.add_lookup(str(entry["name"]), str(value))
    except (AttributeError, KeyError, TypeError) as error:
        cause = f"an entry lacks {error}" if isinstance(error, KeyError) else "a list is misshapen"
        message = f"This is not valid `rasa_nlu_data`: {cause}."
        report.error(source, message, "Correct it, or use YAML, where errors have line numbers.")
