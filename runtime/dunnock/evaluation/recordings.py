"""Scores an assistant on labelled recordings, clean or with noise mixed in."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dunnock.assistant import Assistant
from dunnock.errors import AudioError
from dunnock.evaluation.scenes import mix_noise
from dunnock.records import FALLBACK_INTENT, Parse
from dunnock.schema.domain import Domain
from dunnock.schema.labelled import Recording
from dunnock.speech.audio import read_audio
from dunnock.speech.recognizer import Recognizer, parse_recording

MAX_NOISE_SECONDS = 600


@dataclass(frozen=True, slots=True)
class RecordingMistake:
    """A recording that was misunderstood."""

    audio: str
    transcript: str
    faults: tuple[str, ...]

    def __str__(self) -> str:
        return f'{self.audio}: heard "{self.transcript}": {"; ".join(self.faults)}.'


@dataclass(frozen=True, slots=True)
class RecordingScores:
    """A recording passes when its intent and every labelled slot are right."""

    passed: int
    total: int
    accuracy: float
    intent_accuracy: float
    with_extra_entities: int
    """How many passed although they also gave an entity that their label does not mention."""
    failures: tuple[RecordingMistake, ...]


def score_recordings(
    assistant: Assistant,
    recognizer: Recognizer,
    recordings: Iterable[Recording],
    *,
    noise: str | Path | None = None,
    snr_db: float = 9.0,
) -> RecordingScores:
    """Hear and parse each recording, with a stretch of the file `noise` mixed in if given."""
    background = None if noise is None else read_noise(noise)
    random = np.random.default_rng(0)
    total = right_intents = with_extras = 0
    failures = []
    for recording in recordings:
        samples = read_audio(recording.audio)
        if background is not None:
            samples = mix_noise(samples, background, snr_db, random)
        parse = parse_recording(assistant, recognizer, samples)
        wrong_intent = _intent_faults(recording, parse)
        wrong_slots, has_extras = _slot_faults(recording, parse, assistant.domain)
        total += 1
        right_intents += not wrong_intent
        if faults := (*wrong_intent, *wrong_slots):
            failures.append(RecordingMistake(str(recording.audio), parse.text, faults))
        else:
            with_extras += has_extras
    passed, count = total - len(failures), max(total, 1)
    return RecordingScores(
        passed, total, passed / count, right_intents / count, with_extras, tuple(failures)
    )


def _intent_faults(recording: Recording, parse: Parse) -> list[str]:
    names = (parse.intent.name, parse.retrieval_intent if parse.frames else None)
    was_held_back = parse.intent.name == FALLBACK_INTENT and (parse.frames or parse.doubted)
    got = f"{parse.intent.name} ({parse.reason})" if was_held_back else parse.intent.name
    return [] if recording.intent in names else [f"expected {recording.intent}, got {got}"]


def _slot_faults(recording: Recording, parse: Parse, domain: Domain) -> tuple[list[str], bool]:
    """What is wrong with the labelled slots, and whether other entities were found too."""
    faults, others = [], list(parse.entities)
    for name, label in recording.slots.items():
        mappings = domain.slots[name].mappings if name in domain.slots else ()
        sources = {(mapping.entity, mapping.role) for mapping in mappings if mapping.entity}
        found = [e for e in parse.entities if e.entity == name or (e.entity, e.role) in sources]
        others = [entity for entity in others if entity not in found]
        wanted = label if isinstance(label, list) else [] if label is None else [label]
        if {_plain(entity.value) for entity in found} != set(map(_plain, wanted)):
            values = ", ".join(repr(entity.value) for entity in found) or "nothing"
            faults.append(f"expected {name} {label!r}, got {values}")
    return faults, bool(others)


def _plain(value: Any) -> str:
    """Speech has no capitals, and 5, 5.0 and "5" sound alike."""
    is_whole = isinstance(value, float) and value.is_integer()
    return str(int(value) if is_whole else value).casefold()


def read_noise(path: str | Path) -> np.ndarray:
    """A recording of noise, or its first minutes if it is long."""
    noise = read_audio(path, first_seconds=MAX_NOISE_SECONDS)
    if not noise.any():
        raise AudioError(f"{path} is silent, so it cannot be mixed in as noise.")
    return noise
