"""When a command for a device is to be carried out, and for how long."""

import math
import re
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from dunnock import Context
from dunnock.records import Entity
from dunnock.spoken import named_lengths, named_times

from .home import Objection

_LONGEST_SECONDS = 31 * 24 * 3600
_REPEATS = r"(every|each) (other )?(\w*day|morning|night|evening|hour|week)|daily|\w+days|weekends"
_NOW = r"(right |just )?now|today|at the moment"
_SHIFTS = ("later", "earlier")
_REMARK = r"\bit(['’]s| is)( nearly| almost| already| only| gone)? $"
_WAIT = r"\b(wait|give it|leave it)\b(?! a (sec|minute)).*\b(second|minute|hour)"


class Timing(NamedTuple):
    """Times are in seconds since 1970."""

    start: float | None = None
    length: float | None = None
    by_clock: bool = False
    """Whether a time of day was named, rather than a delay."""
    is_unclear: bool = False
    """Whether it was put off, but not to any one moment: "later", "in the morning"."""


NOW, _UNCLEAR = Timing(), Timing(is_unclear=True)


def lengths_of(context: Context, *entities: Entity) -> list[int]:
    """The seconds that some of a message's entities name."""
    lengths = named_lengths(context._replace(parse=replace(context.parse, entities=entities)))
    for entity in entities:  # "ten minutes later" is read as a time, counted from now
        if isinstance(entity.value, str) and context.parse.text[: entity.end].endswith(_SHIFTS):
            away = datetime.fromisoformat(entity.value).timestamp() - context.now
            lengths.append(abs(math.ceil(away / 60)) * 60)
    return lengths


def moments_of(context: Context, *entities: Entity) -> list[datetime]:
    """The readings of some of a message's entities as a time of day."""
    return named_times(context._replace(parse=replace(context.parse, entities=entities)))


def read_timing(context: Context) -> Timing:
    text, (start, end) = context.parse.text.lower(), context.span
    if context.says(_REPEATS):
        raise Objection("utter_no_repeats")
    if context.says("soon(?! as)|eventually|sometime|shortly"):
        return _UNCLEAR
    if re.search(_WAIT, text[:start]):  # "wait five minutes" has just started a timer
        return (
            Timing(context.now + context.focus["seconds"])
            if "seconds" in context.focus
            else _UNCLEAR
        )
    entities = {e.start: e for e in context.parse.entities if e.entity in ("time", "duration")}
    entities = {at: e for at, e in entities.items() if not re.fullmatch(_NOW, text[at : e.end])}
    entities = {at: e for at, e in entities.items() if not re.search(_REMARK, text[:at])}
    for doubt in (doubt for doubt in context.doubts if doubt.reason == "later"):
        times = {e.start: e for e in doubt.entities if e.entity in ("time", "duration")}
        if not (start <= doubt.start < end or doubt.start == 0):  # it is another command's
            is_sequel = re.search(r"\b(it|them|then|again)\b", text[end:]) and doubt.start >= end
            if entities or is_sequel or context.says("now") or doubt.text.startswith("for"):
                continue
            return _UNCLEAR
        if not times or re.search(r"\b(before|after)\b(?!.*(sec|min|hour))", doubt.text):
            return _UNCLEAR
        entities |= times
    timing = NOW
    for _, entity in sorted(entities.items()):
        timing = _with(context, timing, entity)
    if timing.by_clock and not context.local_time:
        raise Objection("utter_clock_unset")
    spans = [timing.start and timing.start - context.now, timing.length]
    return timing if all(s is None or 0 < s <= _LONGEST_SECONDS for s in spans) else _UNCLEAR


def _with(context: Context, timing: Timing, entity: Entity) -> Timing:
    """The timing with what one more entity says. Two starts or two lengths are unclear."""
    text = context.parse.text.lower()
    said, before = text[entity.start : entity.end], text[: entity.start]
    lengths, moments = lengths_of(context, entity), moments_of(context, entity)
    span = entity.value if isinstance(entity.value, dict) else {}
    start = length = None
    if entity.entity == "duration" and re.search(r"\bfor (\w+ ){0,2}$", before):
        length = float(lengths[0])
    elif lengths and (entity.entity == "time" or re.search(r"\b(in|wait)( about)? $", before)):
        start = context.now + lengths[0]
    elif span.get("from") and re.match(r"after .*(sec|min|hour)", said):
        start = datetime.fromisoformat(span["from"]).timestamp()
    elif span.get("to") and re.match(r"(un)?till? (?!.*(tomorrow|day)$)", said):
        length = datetime.fromisoformat(span["to"]).timestamp() - (timing.start or context.now)
    elif moments:
        start, timing = moments[0].timestamp(), timing._replace(by_clock=True)
    if timing.is_unclear or not (start or length) or (start and timing.start):
        return _UNCLEAR
    if length and timing.length:
        return _UNCLEAR
    return timing._replace(start=start or timing.start, length=length or timing.length)
