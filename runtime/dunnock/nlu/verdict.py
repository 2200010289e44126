"""Makes the parse record, whose top names only a command to carry out."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from dunnock.records import FALLBACK_INTENT, Entity, Frame, Intent, Parse, Reason

NOTHING = Intent(FALLBACK_INTENT, 1.0)


def parse_of(text: str, frames: Sequence[Frame], rankings: Sequence[tuple[Intent, ...]]) -> Parse:
    """The record for some commands, doubted or not, each with its ranking."""
    wanted = [frame for frame in frames if not (frame.negated or frame.doubts)]
    kept = tuple(frame for frame in frames if not frame.doubts)
    doubted = tuple(frame for frame in frames if frame.doubts)
    reason = _reason(frames) if len(wanted) < len(frames) else None
    if not wanted:
        return Parse(
            text, NOTHING, rankings[0], entities_of(frames), kept, None, True, doubted, reason
        )
    first = wanted[0]
    intent, ranking = Intent(first.intent, first.confidence), rankings[frames.index(first)]
    entities, retrieval = entities_of(wanted), first.retrieval_intent
    return Parse(text, intent, ranking, entities, kept, retrieval, True, doubted, reason)


def entities_of(frames: Sequence[Frame]) -> tuple[Entity, ...]:
    """In order, and each once: frames may share one, as in "both lights to [fifty]"."""
    if len(frames) == 1:
        return frames[0].entities
    every = {(e.start, e.end, e.entity, e.extractor): e for f in frames for e in f.entities}
    return tuple(sorted(every.values(), key=attrgetter("start")))


def after_component(before: Parse, after: Parse) -> Parse:
    """What a project's own component gave, with its intent and its frames in agreement."""
    if after.frames == before.frames and after.intent.name != before.intent.name:
        after = _with_frame_for_intent(after)
    wanted = next((frame for frame in after.frames if not frame.negated), None)
    reason = _reason((*after.frames, *after.doubted))
    if wanted is None:
        if reason or after.intent.name != FALLBACK_INTENT:
            after = replace(after, intent=NOTHING, retrieval_intent=None)
        return replace(after, reason=reason or after.reason or Reason.UNSURE)
    if after.intent.name != wanted.intent:
        after = replace(after, intent=Intent(wanted.intent, wanted.confidence))
    return replace(after, retrieval_intent=wanted.retrieval_intent, reason=reason)


def _reason(frames: Sequence[Frame]) -> Reason | None:
    """Why the first command that is held back is."""
    for frame in sorted(frames, key=attrgetter("start")):
        if frame.negated or frame.doubts:
            return Reason.NEGATED if frame.negated else frame.doubts[0].reason
    return None


def _with_frame_for_intent(parse: Parse) -> Parse:
    """A component may name another intent and leave the frames alone. That lifts no negation."""
    name, confidence = parse.intent.name, parse.intent.confidence
    if name == FALLBACK_INTENT:
        return replace(parse, frames=tuple(frame for frame in parse.frames if frame.negated))
    is_retrieved = (parse.retrieval_intent or "").startswith(f"{name}/")
    full_name = parse.retrieval_intent if is_retrieved else None
    frames = list(parse.frames)
    if not frames and not parse.doubted:
        frames = [Frame(name, False, 0, len(parse.text), parse.entities)]
    for place in [place for place, frame in enumerate(frames) if not frame.negated][:1]:
        renamed = replace(frames[place], intent=name, confidence=confidence)
        frames[place] = replace(renamed, retrieval_intent=full_name)
    return replace(parse, frames=tuple(frames))
