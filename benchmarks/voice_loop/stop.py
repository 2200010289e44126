"""A call of "stop" over a reply at the reply's own loudness, through real sound streams.

The robot stands still. Its first replies, which nobody interrupts, are full of words like "stop".
"""

import argparse
import os
import queue
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.hearing.voices import spoken, voices_of
from benchmarks.voice_loop import material
from benchmarks.voice_loop.virtual_room import VirtualRoom
from dunnock import Assistant
from dunnock.language.words import keys_of
from dunnock.profile import Profile
from dunnock.records import Reply, Turn
from dunnock.speech.live import listen
from dunnock.speech.loop import LoopState, VoiceLoop
from dunnock.speech.recognizer import open_recognizer, transcribe
from dunnock.speech.vad import FRAME, trim_to_speech

_TEMPTING = (
    "Stop me if you have heard this before, but the shop at the top stops serving at six.",
    "Please stop at the next corner.",
    "Stopped. Say stop at any time.",
    "The bus stop is on the left. It is the last stop.",
)
_LONG = (
    "The pharmacy is on the ground floor, between the bookshop and the main entrance to the hall.",
    "You have two timers. The first has ten minutes left. The second has nearly an hour to go.",
    "I will lead the way to the lifts now, so please say stop if I am going too fast for you.",
)
_PATIENCE_SECONDS = 2.0


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    voices = voices_of(arguments.data, "test")
    calls = [spoken(text, voice) for voice in voices for text in ("stop", "please stop")]
    recognizer = open_recognizer(Assistant.load("home"))
    with tempfile.TemporaryDirectory() as folder, VirtualRoom(Path(folder)) as room:
        os.environ.update(room.environment)  # before PortAudio starts
        robot = _Robot()
        try:
            self_stops = sum(robot.is_stopped(text) for text in _TEMPTING)
            random, heard, is_clear = np.random.default_rng(0), [], []
            for trial in range(arguments.turns):
                text = _LONG[(trial + trial // len(calls)) % len(_LONG)]
                call = trim_to_speech(calls[trial % len(calls)]).copy()
                call *= _loudness(material.spoken(text)) / _loudness(call)
                is_clear.append("stop" in keys_of(transcribe(recognizer, call).text))
                robot.say(text)
                time.sleep(random.uniform(0.1, 1.5))
                room.speak(call)
                heard.append(robot.stops_within(_PATIENCE_SECONDS))
        finally:
            robot.close()
    return {
        "calls": arguments.turns,
        "heard": sum(heard),
        "calls that are heard in silence": sum(is_clear),
        "heard, of those": int(np.sum(heard, where=is_clear)),
        "replies with its own 'stop'": len(_TEMPTING),
        "stopped by itself": self_stops,
    }


class _Robot:
    def __init__(self) -> None:
        self._stops: queue.SimpleQueue[Turn] = queue.SimpleQueue()
        self._loop = VoiceLoop(
            Assistant.load("home"), Profile(activation="push_to_talk"), on_turn=self._note
        )
        self._turn = self._loop.assistant.respond("hello")
        self._ending = threading.Event()
        self._thread = threading.Thread(
            target=listen, args=[self._loop], kwargs={"until": self._ending}
        )
        self._thread.start()

    def say(self, text: str) -> None:
        """Return when the reply has begun."""
        self._await(LoopState.IDLE)
        self._stops = queue.SimpleQueue()
        self._loop.announce(replace(self._turn, replies=(Reply(text),)))
        self._await(LoopState.SPEAKING)

    def is_stopped(self, text: str) -> bool:
        self.say(text)
        self._await(LoopState.IDLE)
        return self.stops_within(0.5)

    def stops_within(self, seconds: float) -> bool:
        try:
            return bool(self._stops.get(timeout=seconds))
        except queue.Empty:
            return False

    def close(self) -> None:
        self._ending.set()
        self._thread.join()

    def _note(self, turn: Turn) -> None:
        if turn.parse.intent.name == "stop":
            self._stops.put(turn)

    def _await(self, state: LoopState) -> None:
        deadline = time.monotonic() + 30
        while self._loop.state != state:
            if time.monotonic() > deadline:
                raise SystemExit(f"The loop never became {state}.")
            time.sleep(0.02)


def _loudness(samples: np.ndarray) -> float:
    """The root mean square of the frames within 20 dB of the loudest."""
    powers = np.square(samples[: len(samples) // FRAME * FRAME]).reshape(-1, FRAME).mean(axis=1)
    return float(np.sqrt(powers[powers > powers.max() / 100].mean()))
