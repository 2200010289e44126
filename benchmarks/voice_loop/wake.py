"""microWakeWord's "alexa". Each set of recordings is one unbroken stream."""

import argparse

import numpy as np

from benchmarks.voice_loop.material import kitchen_noise, recordings, silence
from dunnock.evaluation.scenes import mix_noise
from dunnock.speech.audio import SAMPLE_RATE, read_audio
from dunnock.speech.detect.room import Framer
from dunnock.speech.detect.wake import open_wake_word


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    noise, random = kitchen_noise(arguments.data), np.random.default_rng(0)
    results: dict[str, object] = {}
    for folder in ("wake_words/alexa", "wake_words/computer", "barista/audio"):
        paths = recordings(arguments.data, folder)
        clean = [np.concatenate([silence(1), read_audio(path), silence(1)]) for path in paths]
        noisy = [mix_noise(clip, noise, 9, random) for clip in clean]
        for condition, clips in (("clean", clean), ("kitchen 9 dB", noisy)):
            woke = _wakes(clips)
            results[f"{folder}, {condition}"] = {
                "recordings": len(woke),
                "minutes": round(sum(map(len, clips)) / SAMPLE_RATE / 60, 1),
                "woke": sum(woke),
                "woke, of the held-out half": sum(woke[1::2]),
            }
    return results


def _wakes(clips: list[np.ndarray]) -> list[bool]:
    wake_word, framer = open_wake_word("alexa"), Framer(SAMPLE_RATE)
    woke = [False] * len(clips)
    for index, clip in enumerate(clips):
        for frame in framer.split(clip):
            if wake_word(frame):
                woke[index] = True
                wake_word.reset()
    return woke
