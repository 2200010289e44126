"""Text to sound, with espeak-ng or Piper."""

import io
import json
import os
import re
import subprocess
import wave
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from dunnock.errors import AudioError, MissingExtraError
from dunnock.profile import Profile
from dunnock.speech.audio import resample
from dunnock.speech.sessions import open_session
from dunnock.system.published import model_folder

_ESPEAK_WORDS_A_MINUTE = 175
_LONGEST_SENTENCE = 300
"""Characters. A longer sentence is spoken in parts, which bounds the delay and the memory."""
# A full stop after an initial or a title, as in "J. Smith" and "Dr. Who", ends no sentence.
_SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\b\w\.)(?<!\b(?:Mr|Ms|Dr|St)\.)(?<!\bMrs\.) +(?![a-z\d])|(?<=[。！？।])|\n"
)
_PART = re.compile(rf"\S.{{0,{_LONGEST_SENTENCE - 1}}}(?!\S)|\S{{{_LONGEST_SENTENCE}}}")
# Both engines read [[...]] as phonemes, and espeak-ng takes control characters as commands.
_MARKUP = str.maketrans(
    {"[": "(", "]": ")"}
    | dict.fromkeys(map(chr, [*range(32), *range(127, 160), *range(0xD800, 0xE000)]), " ")
)


@dataclass(frozen=True, slots=True)
class Sound:
    """Mono 16-bit samples."""

    samples: np.ndarray
    rate: int

    @property
    def floats(self) -> np.ndarray:
        """As the recognizers take them, at 16 kHz."""
        return resample(self.samples / np.float32(32768), self.rate)


class Synthesizer(Protocol):
    """A speech engine. One thread at a time."""

    def __call__(self, sentence: str, speed: float = 1.0) -> Sound:
        """The sentence, spoken at a share of the usual speed. Raises AudioError on failure."""


def open_synthesizer(profile: Profile, language: str) -> Synthesizer | None:
    """The profile's engine, or None if it asks for silence."""
    if profile.synthesizer == "none":
        return None
    if profile.synthesizer == "espeak-ng":
        return Espeak(profile.voice or espeak_voice(language))
    if profile.voice:
        return Piper(Path(profile.voice), profile.synthesizer_threads)
    if language != "en":
        raise AudioError(
            f"Piper needs a voice for '{language}'.", fix="Set `voice` in the profile."
        )
    voice = model_folder("piper-ljspeech") / "en_US-ljspeech-medium.onnx"
    return Piper(voice, profile.synthesizer_threads)


def espeak_voice(language: str) -> str:
    return {"en": "en-us", "zh": "cmn"}.get(language, language)


def sentences(text: str) -> list[str]:
    """The parts in which a reply is synthesized, so that the first plays while others wait."""
    return [
        part.strip()
        for sentence in _SENTENCE_END.split(text)
        for part in _PART.findall(sentence)
        if any(map(str.isalnum, part))
    ]


class Espeak:
    """The espeak-ng program."""

    def __init__(self, voice: str = "en-us") -> None:
        self._command = ["espeak-ng", "--stdin", "--stdout", "-b", "1", "-z", "-v", voice]
        self("1")  # A missing program or voice should fail now, not at the first reply.

    def __call__(self, sentence: str, speed: float = 1.0) -> Sound:
        command = [*self._command, "-s", str(round(_ESPEAK_WORDS_A_MINUTE * speed))]
        text = f"{sentence.translate(_MARKUP)}\n".encode()
        # Even with --stdout it would connect to a sound server, and make folders to find one.
        silent = os.environ | {"PULSE_SERVER": ""}
        try:
            done = subprocess.run(command, input=text, capture_output=True, timeout=30, env=silent)
        except FileNotFoundError as error:
            raise AudioError(
                "Spoken replies need espeak-ng.", fix="Run: sudo apt install espeak-ng"
            ) from error
        except (OSError, subprocess.TimeoutExpired) as error:
            raise AudioError(f"espeak-ng failed: {error}") from error
        if done.returncode or not done.stdout:
            cause = done.stderr.decode(errors="replace").strip()
            raise AudioError(f"espeak-ng failed with the voice '{self._command[-1]}': {cause}")
        with wave.open(io.BytesIO(done.stdout)) as recording:
            samples = np.frombuffer(recording.readframes(len(done.stdout) // 2), np.int16)
            return _without_lead_in(samples, recording.getframerate())


class Piper:
    """A Piper voice: an `.onnx` file with its `.onnx.json` beside it."""

    def __init__(self, model: Path, threads: int = 2) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Piper imports onnxruntime.
        try:
            from piper import PiperConfig, PiperVoice
        except ImportError as error:
            raise MissingExtraError("Speaking with Piper", "piper") from error
        try:
            config = PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes()))
            # Piper's own loader spins a thread on every core and never gives memory back.
            session = open_session(model, threads)
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise AudioError(f"Cannot load the Piper voice {model}: {error}") from error
        self._voice = PiperVoice(session=session, config=config)

    def __call__(self, sentence: str, speed: float = 1.0) -> Sound:
        from piper import SynthesisConfig

        pace = SynthesisConfig(length_scale=self._voice.config.length_scale / speed)
        chunks = self._voice.synthesize(sentence.translate(_MARKUP), pace)
        parts = [np.zeros(0, np.int16), *(chunk.audio_int16_array for chunk in chunks)]
        return _without_lead_in(np.concatenate(parts), self._voice.config.sample_rate)


def _without_lead_in(samples: np.ndarray, rate: int) -> Sound:
    """Engines begin with silence, which the listener would feel as delay."""
    audible = np.flatnonzero((samples > 30) | (samples < -30))
    return Sound(samples[audible[0] if len(audible) else 0 :], rate)
