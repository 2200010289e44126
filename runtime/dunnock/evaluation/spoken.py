"""Speaks test sentences in several voices and rooms, and finds the words that get misheard."""

import difflib
import importlib.util
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dunnock.assistant import Assistant
from dunnock.errors import DunnockError
from dunnock.evaluation.scenes import SCENES
from dunnock.profile import Profile
from dunnock.records import Reason
from dunnock.speech.biasing.spelling import fold
from dunnock.speech.moonshine.choosing import meaning_of
from dunnock.speech.recognizer import Recognizer, parse_recording
from dunnock.speech.synthesis import Espeak, Synthesizer, espeak_voice, open_synthesizer
from dunnock.system.published import is_downloaded

_VARIANTS = ("", "+f3", "+m3", "+f2")
_CROWD, _LONGEST = 6, 200


@dataclass(frozen=True, slots=True)
class SceneScore:
    """How many sentences were understood as when typed, asked about, and taken for others."""

    scene: str
    total: int
    as_typed: int
    asked: int
    mistaken: int


@dataclass(frozen=True, slots=True)
class Mishearing:
    """Words of sentences that were not understood as typed, and what was heard in their place."""

    said: str
    count: int
    heard: tuple[str, ...]

    def __str__(self) -> str:
        heard = ", ".join(f'"{words}"' if words else "nothing" for words in self.heard)
        return f'"{self.said}" ({self.count}): {heard}'


@dataclass(frozen=True, slots=True)
class SpokenScores:
    """How the sentences fared in each scene."""

    scenes: tuple[SceneScore, ...]
    misheard: tuple[Mishearing, ...]
    """The most frequent first."""

    @property
    def accuracy(self) -> float:
        return sum(s.as_typed for s in self.scenes) / sum(s.total for s in self.scenes)


def score_spoken(
    assistant: Assistant, recognizer: Recognizer, texts: Sequence[str], noise: np.ndarray | None
) -> SpokenScores:
    """Each text is heard once in each scene, in another voice. Without `noise`, a crowd talks.

    Texts that mean nothing when typed are left out, as are those too long for one command.
    """
    meanings = {text: meaning_of(assistant.parse(text, spoken=True)) for text in texts}
    if not (texts := [text for text in texts if meanings[text] and len(text) <= _LONGEST]):
        raise DunnockError("--spoken needs test sentences that are understood when typed.")
    voices, random = _voices(assistant.bundle.manifest.language), np.random.default_rng(0)
    if noise is None:
        # Babble noise. Played backwards, it sounds like talk but has none of the project's words.
        talk = np.concatenate([voices[n % len(voices)](t).floats for n, t in enumerate(texts[:24])])
        noise = np.sum([np.roll(talk[::-1], n * len(talk) // _CROWD) for n in range(_CROWD)], 0)
    scores, misheard = [], defaultdict(list)
    for shift, (name, scene) in enumerate(SCENES.items()):
        as_typed = asked = mistaken = 0
        for index, text in enumerate(texts):
            speech = voices[(index + shift) % len(voices)](text).floats
            parse = parse_recording(assistant, recognizer, scene.of(speech, noise, random))
            if meaning_of(parse) == meanings[text]:
                as_typed += 1
                continue
            asked += parse.reason is Reason.MISHEARD
            mistaken += bool(parse.frames and meaning_of(parse))
            for said, heard in _differences(text, parse.text):
                misheard[said].append(heard)
        scores.append(SceneScore(name, len(texts), as_typed, asked, mistaken))
    found = [Mishearing(said, len(h), tuple(dict.fromkeys(h))[:4]) for said, h in misheard.items()]
    return SpokenScores(tuple(scores), tuple(sorted(found, key=lambda entry: -entry.count)))


def _voices(language: str) -> list[Synthesizer]:
    voices: list[Synthesizer] = [Espeak(espeak_voice(language) + variant) for variant in _VARIANTS]
    has_piper = is_downloaded("piper-ljspeech") and importlib.util.find_spec("piper")
    if language == "en" and has_piper:
        voices += filter(None, [open_synthesizer(Profile(synthesizer="piper"), language)])
    return voices


def _differences(said: str, heard: str) -> Iterator[tuple[str, str]]:
    before, after = fold(said).split(), fold(heard).split()
    for change, start, end, first, last in difflib.SequenceMatcher(a=before, b=after).get_opcodes():
        if change in ("replace", "delete"):
            yield " ".join(before[start:end]), " ".join(after[first:last])
