"""End-of-speech detection on real speakers, in audio time, against hearing the whole recording.

Babble is six other speakers of the same set, talking at once.
"""

import argparse

import numpy as np

from benchmarks.voice_loop import material
from dunnock import Assistant
from dunnock.evaluation.scenes import mix_noise
from dunnock.profile import Profile
from dunnock.records import Parse
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.loop import VoiceLoop
from dunnock.speech.recognizer import Recognizer, open_recognizer, parse_recording

_BEFORE, _AFTER = 3, 5  # Seconds of background around the wake word and command.
_BLOCK = 1024


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    assistant = Assistant.load(arguments.barista)
    recognizer = open_recognizer(assistant)
    random = np.random.default_rng(0)
    paths = material.recordings(arguments.data, "barista/audio")
    wake_words = material.recordings(arguments.data, "wake_words/alexa")
    talk = np.concatenate([material.speech_in(path) for path in paths[-30:]])
    backgrounds = {
        "quiet": (random.normal(size=len(talk)).astype(np.float32), 50),
        "kitchen 9 dB": (material.kitchen_noise(arguments.data), 9),
        "babble 12 dB": (sum(np.roll(talk, i * len(talk) // 6) for i in range(6)), 12),
    }
    results: dict[str, object] = {}
    for half, first in (("tuning", 0), ("held out", 1)):
        commands = [material.speech_in(path) for path in paths[first::2][: arguments.turns]]
        wakes = [material.speech_in(path) for path in wake_words[first::2]]
        meanings = [_meaning(parse_recording(assistant, recognizer, clip)) for clip in commands]
        for name, (noise, decibels) in backgrounds.items():
            delays, alike, woke = [], 0, 0
            for index, command in enumerate(commands):
                lead = np.concatenate([material.silence(_BEFORE), wakes[index % len(wakes)]])
                clip = np.concatenate([lead, command, material.silence(_AFTER)])
                clip = mix_noise(clip, noise, decibels, random)
                listened, parse, position = _first_turn(assistant, recognizer, clip)
                woke += listened
                if parse:
                    end = len(lead) + material.end_of_speech(command)
                    delays.append(round((position - end) * 1000 / SAMPLE_RATE))
                    alike += _meaning(parse) == meanings[index]
            results[f"{name}, {half}"] = {
                "woke": f"{woke} of {len(commands)}",
                "ended within 5 s": len(delays),
                "cut short": sum(delay < 0 for delay in delays),
                "same meaning as the clean recording heard whole": alike,
                "end found after, median and worst ms": f"{np.median(delays):.0f}, {max(delays)}",
            }
    return results


def _first_turn(
    assistant: Assistant, recognizer: Recognizer, clip: np.ndarray
) -> tuple[bool, Parse | None, int]:
    """Whether the loop woke, what it understood, and at which sample."""
    turns, states = [], []
    listeners = {"on_turn": turns.append, "on_state": states.append}
    loop = VoiceLoop(assistant, Profile(wake_word="alexa"), recognizer=recognizer, **listeners)
    for start in range(0, len(clip), _BLOCK):
        loop.feed(clip[start : start + _BLOCK])
        if turns:
            return True, turns[0].parse, start + _BLOCK
    return bool(states), None, len(clip)


def _meaning(parse: Parse) -> tuple[str, set[tuple[str, str]]]:
    return parse.intent.name, {(found.entity, str(found.value).lower()) for found in parse.entities}
