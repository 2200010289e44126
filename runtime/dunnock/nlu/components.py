"""A project's own pipeline components, which may change each parse."""

import importlib.util
import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from dunnock.errors import DunnockError
from dunnock.nlu.verdict import NOTHING, held_back_by
from dunnock.records import FALLBACK_INTENT, Frame, Intent, Parse, Reason
from dunnock.schema.config import ComponentConfig
from dunnock.system.logs import summary

_log = logging.getLogger(__name__)


def load_components(
    configs: Sequence[ComponentConfig], folder: Path | None
) -> list[Callable[[Parse], Parse]]:
    """The `process` method of each `module.Class` that the project folder holds.

    Nothing outside the folder is imported, so a bundle cannot choose code to run.
    """
    steps = []
    for config in configs:
        name = config.name.rpartition(".")[2]
        if (file := config.file(folder) if folder else None) is None:
            _log.warning("%s is left out: its file is not in the assistant's folder.", config.name)
            continue
        try:
            steps.append(_component(file, name, config))
        except Exception as error:
            raise DunnockError(f"{file}: cannot load {name}: {error!r}") from error
    return steps


def _component(file: Path, name: str, config: ComponentConfig) -> Callable[[Parse], Parse]:
    spec = importlib.util.spec_from_file_location(f"dunnock_component_{file.stem}", file)
    if spec is None or spec.loader is None:
        raise ImportError("not a Python module")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    process = getattr(module, name)(**config.options).process

    def checked(parse: Parse) -> Parse:
        try:
            result = process(parse)
        except Exception as error:
            raise DunnockError(f"{file}: {name}.process raised {summary(error)}") from error
        if not isinstance(result, Parse):
            kind = type(result).__name__
            raise DunnockError(f"{file}: {name}.process must return a Parse, not a {kind}.")
        is_same = result.intent.name == parse.intent.name and _intents(result) == _intents(parse)
        overridden_by = parse.overridden_by if is_same else name
        return _consistent(parse, replace(result, overridden_by=overridden_by))

    return checked


def _intents(parse: Parse) -> set[str]:
    return {frame.retrieval_intent or frame.intent for frame in (*parse.frames, *parse.doubted)}


def _consistent(before: Parse, after: Parse) -> Parse:
    """What a project's own component gave, with its intent and its frames in agreement."""
    if after.frames == before.frames and after.intent.name != before.intent.name:
        after = _with_frame_for_intent(after)
    wanted = next((frame for frame in after.frames if not frame.negated), None)
    reason = held_back_by((*after.frames, *after.doubted))
    if wanted is None:
        if reason or after.intent.name != FALLBACK_INTENT:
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
    for place in [place for place, frame in enumerate(frames) if not frame.negated][:1]:
        renamed = replace(frames[place], intent=name, confidence=confidence)
        frames[place] = replace(renamed, retrieval_intent=full_name)
    return replace(parse, frames=tuple(frames))
