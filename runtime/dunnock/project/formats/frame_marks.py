"""Marks for several commands in one example: `{go home}(go) and {is it open}(hours:ask)`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dunnock.errors import Source
from dunnock.language.tokens import tokenize
from dunnock.project.report import Report, quoted
from dunnock.schema.nlu_data import Example, FrameMark

_MARKED = re.compile(r"\{(?P<words>[^{}]*)\}\((?P<intent>[^:()]*)(?::(?P<act>[^()]*))?\)")
_NEAR_MISS = re.compile(r"\}\s*\(")
_FORMS = "Write {go home}(intent) or {go home}(intent:act). Frames cannot hold each other."


def with_marked_frames(example: Example, act: str | None, report: Report) -> Example:
    """Take the frame marks out of an example's text. `act` is for frames that name none."""
    marked, text, position = example.text, "", 0
    frames, removed = [], []
    for found in _MARKED.finditer(marked):
        text += marked[position : found.start()]
        intent, own_act = found["intent"].strip(), (found["act"] or "").strip()
        frames.append(FrameMark(intent, len(text), len(text + found["words"]), own_act or act))
        text, position = text + found["words"], found.end()
        removed += [(found.start(), 1), (found.end("words"), position - found.end("words"))]
    text += marked[position:]
    if _NEAR_MISS.search(text):
        report.warn(example.source, f"The braces in {quoted(text)} mark no frame.", _FORMS)
    if not frames:
        whole = FrameMark(example.intent, 0, len(text), act)
        return replace(example, frames=(whole,)) if act else example

    def moved(offset: int) -> int:
        return offset - sum(min(length, offset - at) for at, length in removed if at < offset)

    entities = tuple(replace(e, start=moved(e.start), end=moved(e.end)) for e in example.entities)
    if any(entity.start == entity.end for entity in entities):
        report.error(example.source, "An entity holds nothing but a frame's mark.", _FORMS)
        return example
    return with_frames(replace(example, text=text, entities=entities), frames, report)


def with_frames(example: Example, frames: Sequence[FrameMark], report: Report) -> Example:
    """An example with these frames, in order. One that overlaps the next ends where that begins."""
    ordered = sorted(frames, key=lambda frame: frame.start)
    ends = [*(frame.start for frame in ordered[1:]), len(example.text)]
    flat = tuple(replace(f, end=min(f.end, end)) for f, end in zip(ordered, ends, strict=True))
    if not all(_is_sound(frame, example.text, example.source, report) for frame in flat):
        return example
    return replace(example, intent=flat[0].intent, frames=flat)


def _is_sound(frame: FrameMark, text: str, source: Source, report: Report) -> bool:
    words = text[frame.start : frame.end]
    if not frame.intent:
        report.error(source, f"The frame on {quoted(words)} has no intent.", "Give it one.")
    elif not (any(map(str.isalpha, words)) or tokenize(words)):
        message = f"The frame {quoted(frame.intent)} has no words of its own."
        report.error(source, message, "Mark the words of each command.")
    else:
        return True
    return False
