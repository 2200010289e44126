"""Sentences in synthetic voices. Synthesis is slow, so each clip is kept on disk."""

import hashlib
import json
import re
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download

from dunnock.speech.audio import SAMPLE_RATE, read_audio, resample
from dunnock.speech.sessions import open_session
from dunnock.speech.synthesis import Piper

WORK = Path(__file__).parents[1] / "work/hearing"
_KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
_REVISION = "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
_RATE = 24_000
_AM = re.compile(r"\b(?!i )(\w+) am\b")
_PIPER_REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"
PIPER_VOICES = (
    "en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en_US/john/medium/en_US-john-medium",
)


def voices_of(data: Path, half: str) -> list[Path]:
    """No voice is in both halves."""
    return sorted((data / "voices").glob("*.bin"))[half == "test" :: 2]


def spoken(text: str, voice: Path) -> np.ndarray:
    text = _AM.sub(r"\1 a.m.", text)  # or it is said as in "I am"
    return _kept(text, voice.stem, lambda: _synthesize(text, voice))


def _kept(text: str, voice: str, synthesize: Callable[[], np.ndarray]) -> np.ndarray:
    path = WORK / voice / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.flac"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft, samples = path.with_suffix(".part"), synthesize()
        soundfile.write(draft, samples * (0.5 / np.abs(samples).max()), SAMPLE_RATE, format="FLAC")
        draft.rename(path)
    return read_audio(path)


def _synthesize(text: str, voice: Path) -> np.ndarray:
    session, symbols = _kokoro()
    command = ["espeak-ng", "-q", "--ipa", "-v", "en-us", "--stdin"]
    phonemes = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    # Without a full stop, Kokoro ends as if cut off.
    ids = [symbols[s] for s in " ".join(phonemes.stdout.split()) + "." if s in symbols]
    style = np.fromfile(voice, np.float32).reshape(-1, 1, 256)[len(ids)]
    inputs = {"input_ids": [[0, *ids, 0]], "style": style, "speed": np.ones(1, np.float32)}
    return resample(session.run(None, inputs)[0].ravel(), _RATE)


@cache
def _kokoro():
    model, tokenizer = (
        Path(hf_hub_download(_KOKORO, name, revision=_REVISION))
        for name in ("onnx/model.onnx", "tokenizer.json")
    )
    return open_session(model), json.loads(tokenizer.read_bytes())["model"]["vocab"]


def read_aloud(text: str, voice: str) -> np.ndarray:
    """In one of Piper's voices, which is ten times quicker."""
    return _kept(text, Path(voice).name, lambda: np.pad(_piper(voice)(text).floats, 4000))


@cache
def _piper(voice: str) -> Piper:
    model, _ = (
        hf_hub_download("rhasspy/piper-voices", f"en/{voice}{end}", revision=_PIPER_REVISION)
        for end in (".onnx", ".onnx.json")
    )
    return Piper(Path(model), threads=1)
