"""Scores an assistant on labelled recordings, clean or with noise mixed in."""

import numpy as np

_FRAME = 2048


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
