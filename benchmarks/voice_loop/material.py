"""The sounds that the benchmarks play, as 16 kHz floats."""

from pathlib import Path

import numpy as np

from dunnock.evaluation.recordings import read_noise
from dunnock.speech.audio import SAMPLE_RATE, read_audio
from dunnock.speech.synthesis import Espeak
from dunnock.speech.vad import trim_to_speech

HOME_COMMANDS = {
    "turn on the kitchen light": "turn_on",
    "turn off the kitchen light": "turn_off",
    "please switch on the light in the living room": "turn_on",
    "switch off the living room light": "turn_off",
    "lock the front door": "lock",
}
"""Each with the effect that it must have."""


def recordings(data: Path, folder: str) -> list[Path]:
    """In a fixed order. Settings were chosen on the even ones; the odd ones are held out."""
    if paths := sorted((data / folder).glob("*.flac")):
        return paths
    raise SystemExit(f"There are no recordings in {data / folder}.")


def kitchen_noise(data: Path) -> np.ndarray:
    return read_noise(data / "barista/kitchen_noise.flac")


def spoken(text: str) -> np.ndarray:
    return Espeak()(text).floats


def silence(seconds: float) -> np.ndarray:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def speech_in(path: Path) -> np.ndarray:
    """A recording's speech with its margins, at a common level."""
    speech = trim_to_speech(read_audio(path))
    return speech * (0.5 / np.abs(speech).max())


def end_of_speech(samples: np.ndarray) -> int:
    """The end of the last 10 ms within 30 dB of the loudest. It owes nothing to our detector."""
    powers = np.square(samples[: len(samples) // 160 * 160]).reshape(-1, 160).mean(axis=1)
    return 160 * (int(np.flatnonzero(powers > powers.max() / 1000)[-1]) + 1)


def memory_mib(field: str, process: int | str = "self") -> float:
    """VmRSS or VmHWM."""
    status = Path(f"/proc/{process}/status").read_text()
    return round(int(status.partition(f"{field}:")[2].split()[0]) / 1024, 1)
