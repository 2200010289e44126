"""`dunnock listen` through real sound streams, judged from a recording of the room.

The delay is counted in that recording's samples, from the end of the command to the first
sound of the reply, so it includes both audio buffers.
"""

import argparse
import itertools
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.voice_loop import material
from benchmarks.voice_loop.idle import thread_shares
from benchmarks.voice_loop.virtual_room import RATE, Listener, VirtualRoom
from dunnock.profile import Profile


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    if arguments.barista:
        paths = material.recordings(arguments.data, "barista/audio")[1::2]
        commands = [material.speech_in(path) for path in paths[: arguments.turns]]
    else:
        commands = [material.spoken(text) for text in material.HOME_COMMANDS]
    wake_word = np.concatenate([material.spoken(Profile().wake_word), material.silence(0.3)])
    with (
        tempfile.TemporaryDirectory() as folder,
        VirtualRoom(Path(folder)) as room,
        Listener(room, arguments.barista or "home", "--moonshine", arguments.moonshine) as listener,
    ):
        listener.wait_for("Ready")
        delays = [
            _delay(room, listener, wake_word, command)
            for command in itertools.islice(itertools.cycle(commands), arguments.turns)
        ]
        noise = Path(folder, "noise")
        material.kitchen_noise(arguments.data).tofile(noise)
        idle = sum(thread_shares(room, listener, noise))
        peak = material.memory_mib("VmHWM", listener.process.pid)
    answered = [delay for delay in delays if delay is not None]
    median = round(float(np.median(answered)))
    return {
        "turns": len(delays),
        "answered": len(answered),
        "delay, median ms": median,
        "delays, ms": " ".join(map(str, sorted(answered))),
        "CPU while waiting in kitchen noise, % of a core": round(100 * idle, 2),
        "peak memory of the loop, MiB": peak,
        "peak memory with espeak-ng running, MiB": round(peak + _espeak_mib(), 1),
    }


def _delay(
    room: VirtualRoom, listener: Listener, wake_word: np.ndarray, command: np.ndarray
) -> int | None:
    end = len(wake_word) + material.end_of_speech(command)
    clip = np.concatenate([wake_word, command])
    clip[0] = 0.001  # Marks the clip's start in the otherwise silent room.
    since = len(listener.notes)
    with room.recording() as heard:
        room.speak(clip)
        replied = listener.wait_for("speaking", since, seconds=4)
        listener.wait_for("idle", since, seconds=20)
        sounding = np.flatnonzero(heard())
    reply = sounding[sounding > sounding[0] + len(clip)]
    return round((reply[0] - sounding[0] - end) * 1000 / RATE) if replied and len(reply) else None


def _espeak_mib() -> float:
    """espeak-ng lives for milliseconds, so one is held open, on a full pipe, to be measured."""
    command = ["espeak-ng", "--stdout", "-v", "en-us", "The kitchen light is on. " * 12]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as espeak:
        espeak.stdout.read(100_000)
        peak = material.memory_mib("VmHWM", espeak.pid)
        espeak.kill()
    return peak
