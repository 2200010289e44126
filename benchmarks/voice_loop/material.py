"""The sounds that the benchmarks play, as 16 kHz floats."""

from pathlib import Path

import numpy as np

from dunnock.speech.audio import SAMPLE_RATE, read_audio, resample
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
    return read_audio(data / "barista/kitchen_noise.flac", max_seconds=600)


def spoken(text: str) -> np.ndarray:
    sound = Espeak()(text)
    return resample(sound.samples.astype(np.float32) / 32768, sound.rate)


def silence(seconds: float) -> np.ndarray:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def speech_in(path: Path) -> np.ndarray:
    """A recording's speech with its margins, at a common level."""
    speech = trim_to_speech(read_audio(path))
    return speech * (0.5 / np.abs(speech).max())


def end_of_speech(samples: np.ndarray) -> int:
    """The end of the last 10 ms within 30 dB of the loudest. It owes nothing to our detector."""
    powers = _powers(samples, 160)
    return 160 * (int(np.flatnonzero(powers > powers.max() / 1000)[-1]) + 1)


def noise_gain(speech: np.ndarray, noise: np.ndarray, decibels: float) -> float:
    """The barista benchmark's rule, which compares the loudest 2,048 samples of each."""
    ratio = _powers(speech, 2048).max() / _powers(noise, 2048).max()
    return float(np.sqrt(ratio / 10 ** (decibels / 10)))


def stretch(noise: np.ndarray, length: int, random: np.random.Generator) -> np.ndarray:
    start = random.integers(len(noise) - length)
    return noise[start : start + length]


def memory_mib(field: str, process: int | str = "self") -> float:
    """VmRSS or VmHWM."""
    status = Path(f"/proc/{process}/status").read_text()
    return round(int(status.partition(f"{field}:")[2].split()[0]) / 1024, 1)


def _powers(samples: np.ndarray, size: int) -> np.ndarray:
    return np.square(samples[: len(samples) // size * size]).reshape(-1, size).mean(axis=1)
