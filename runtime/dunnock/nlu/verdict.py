"""Makes the parse record, whose top names only a command to carry out."""

from collections.abc import Sequence
from operator import attrgetter

from dunnock.records import FALLBACK_INTENT, Entity, Frame, Intent, Parse, Reason

NOTHING = Intent(FALLBACK_INTENT, 1.0)


def parse_of(text: str, frames: Sequence[Frame], rankings: Sequence[tuple[Intent, ...]]) -> Parse:
    """The record for some commands, doubted or not, each with its ranking."""
    wanted = [frame for frame in frames if not (frame.negated or frame.doubts)]
    kept = tuple([frame for frame in frames if not frame.doubts])
    doubted = tuple([frame for frame in frames if frame.doubts])
    reason = held_back_by(frames) if len(wanted) < len(frames) else None
    if not wanted:
        entities = entities_of(frames)
        return Parse(text, NOTHING, rankings[0], entities, kept, None, True, doubted, reason)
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


def held_back_by(frames: Sequence[Frame]) -> Reason | None:
    """The reason of the first command that is negated or doubted."""
    for frame in sorted(frames, key=attrgetter("start")):
        if frame.negated or frame.doubts:
            return Reason.NEGATED if frame.negated else frame.doubts[0].reason
    return None
