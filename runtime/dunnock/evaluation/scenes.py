"""Puts close speech in a room: reverberation and background noise."""

from typing import NamedTuple

import numpy as np

from dunnock.speech.audio import SAMPLE_RATE

_FRAME = 2048
_SURROUNDING = SAMPLE_RATE // 2


class Scene(NamedTuple):
    """A speaker at some distance from the microphone."""

    reverberation_seconds: float
    """How long a sound takes to fall by 60 dB."""
    direct_db: float
    """The direct sound's energy against that of all its echoes."""
    snr_db: float

    def response(self, random: np.random.Generator) -> np.ndarray:
        """An impulse, followed by noise that decays exponentially."""
        times = np.linspace(0, 1, round(self.reverberation_seconds * SAMPLE_RATE))
        echoes = random.normal(size=len(times)) * 10 ** (-3 * times)
        return np.concatenate([[10 ** (self.direct_db / 20)], echoes / np.linalg.norm(echoes)])

    def of(self, speech: np.ndarray, noise: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The speech as it is heard here."""
        return mix_noise(reverberate(speech, self.response(random)), noise, self.snr_db, random)


SCENES = {
    "quiet": Scene(0.1, 30, 50),
    "living room": Scene(0.5, -2, 18),  # from about two metres
    "mall": Scene(1.5, 6, 9),  # from about one
}


def reverberate(speech: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Speech through an impulse response, with half a second before and after it."""
    padded = np.pad(speech, _SURROUNDING)
    size = 2 ** (len(padded) + len(response)).bit_length()
    spectrum = np.fft.rfft(padded, size) * np.fft.rfft(response, size)
    return np.fft.irfft(spectrum)[: len(padded)].astype(np.float32)


def mix_noise(
    speech: np.ndarray, noise: np.ndarray, snr_db: float, random: np.random.Generator
) -> np.ndarray:
    """Add a random stretch of noise, as Picovoice's speech-to-intent benchmark does.

    The loudest frame of speech gets `snr_db` more energy than the loudest frame of the stretch,
    and the mixture peaks at one half. Noise that is shorter than the speech repeats.
    """
    start = random.integers(max(len(noise) - len(speech), 0) + 1)
    stretch = np.resize(noise[start : start + len(speech)], len(speech))
    if not (speech.any() and stretch.any()):
        return speech
    gain = np.sqrt(_loudest_frame(speech) / _loudest_frame(stretch)) * 10 ** (-snr_db / 20)
    mixture = speech + gain * stretch
    return (mixture * (0.5 / np.abs(mixture).max())).astype(np.float32)


def _loudest_frame(samples: np.ndarray) -> float:
    frames = np.pad(samples.astype(np.float64), (0, -len(samples) % _FRAME)).reshape(-1, _FRAME)
    return float((frames**2).sum(axis=1).max())
