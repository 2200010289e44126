"""A day of `home`: a turn every two minutes, amid kitchen noise and other people's talk.

A turn is a synthesized wake phrase and command. It is lost if the loop does not answer it.
"""

import argparse
import threading
import time
from collections import Counter

import numpy as np

from benchmarks.voice_loop import material
from dunnock import Assistant
from dunnock.speech.audio import SAMPLE_RATE, read_audio
from dunnock.speech.loop import VoiceLoop
from dunnock.speech.synthesis import Espeak, Sound
from dunnock.speech.voice import SynthesizedVoice

_PERIOD = 120
_TURN = 20
_BLOCK = 3072
_NOISE_PEAK = 0.15  # Speech peaks at about 0.5.


class _NoSpeaker:
    def play(self, sound: Sound, interrupted: threading.Event) -> None:
        """Replies are synthesized and cached as ever, and take no time to play."""


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    random = np.random.default_rng(0)
    wakes = [material.spoken("hey robot")]
    talk = material.recordings(arguments.data, "barista/audio")
    commands = [(material.spoken(text), effect) for text, effect in material.HOME_COMMANDS.items()]
    noise = material.kitchen_noise(arguments.data)
    noise *= _NOISE_PEAK / np.abs(noise).max()
    turns, states, fed, began = [], [], 0, time.time()
    assistant = Assistant.load("home", clock=lambda: began + fed / SAMPLE_RATE)
    voice = SynthesizedVoice(Espeak(), _NoSpeaker(), assistant.fixed_replies())
    loop = VoiceLoop(assistant, voice=voice, on_turn=turns.append, on_state=states.append)

    def play(sound: np.ndarray, seconds: int) -> None:
        nonlocal fed
        turns.clear()
        states.clear()
        # Mixed block by block, so that the memory measured is the loop's and not the benchmark's.
        offset = random.integers(len(noise) - seconds * SAMPLE_RATE - _BLOCK)
        for start in range(0, seconds * SAMPLE_RATE, _BLOCK):
            block, part = noise[offset + start :][:_BLOCK].copy(), sound[start:][:_BLOCK]
            block[: len(part)] += part
            loop.feed(block)
            fed += _BLOCK
            while voice.speaking:
                time.sleep(0.001)

    counts = Counter()
    memory, cpu = [], time.process_time()
    periods = round(arguments.hours * 3600 / _PERIOD)
    for period in range(periods):
        play(read_audio(talk[period % len(talk)]), _PERIOD - _TURN)
        counts["false wakes"] += "listening" in states
        counts["unasked turns"] += len(turns)
        counts["unasked effects"] += sum(len(turn.effects) for turn in turns)
        command, effect = commands[random.integers(len(commands))]
        play(np.concatenate([wakes[period % len(wakes)], command]), _TURN)
        effects = [effect.name for turn in turns for effect in turn.effects]
        counts["turns"] += 1
        counts["wake word missed"] += not states
        counts["lost after waking"] += bool(states) and not turns
        counts["answered with no effect"] += bool(turns) and not effects
        counts["wrong effect"] += bool(effects) and effects != [effect]
        if (period + 1) % max(periods // 8, 1) == 0:
            memory.append(material.memory_mib("VmRSS"))
    voice.close()
    return {
        "hours": round(fed / SAMPLE_RATE / 3600, 2),
        **counts,
        "memory after each eighth, test audio included, MiB": " ".join(map(str, memory)),
        "CPU seconds": round(time.process_time() - cpu),
    }
