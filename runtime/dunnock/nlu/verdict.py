"""The top of a parse names only a command to carry out, whatever made or changed its frames."""

from dataclasses import replace

from dunnock.records import FALLBACK_INTENT, Frame, Intent, Parse, Reason

NOTHING = Intent(FALLBACK_INTENT, 1.0)


def reason_of(frames: tuple[Frame, ...], doubted: tuple[Frame, ...]) -> Reason | None:
    """Why the first command that is held back is."""
    held = [(frame.start, Reason.NEGATED) for frame in frames if frame.negated]
    held += [(frame.start, frame.doubts[0].reason) for frame in doubted if frame.doubts]
    return min(held, key=lambda place: place[0])[1] if held else None


def after_component(before: Parse, after: Parse) -> Parse:
    """What a project's own component gave, with its intent and its frames in agreement."""
    if after.frames == before.frames and after.intent.name != before.intent.name:
        after = _with_frame_for_intent(after)
    wanted = next((frame for frame in after.frames if not frame.negated), None)
    reason = reason_of(after.frames, after.doubted)
    if wanted is None:
        if reason is not None or after.intent.name != FALLBACK_INTENT:
            after = replace(after, intent=NOTHING, retrieval_intent=None)
        return replace(after, reason=reason or after.reason or Reason.UNSURE)
    if after.intent.name != wanted.intent:
        after = replace(after, intent=Intent(wanted.intent, wanted.confidence))
    return replace(after, retrieval_intent=wanted.retrieval_intent, reason=reason)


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
    for place, frame in enumerate(frames):
        if not frame.negated:
            frames[place] = replace(
                frame, intent=name, confidence=confidence, retrieval_intent=full_name
            )
            break
    return replace(parse, frames=tuple(frames))
