"""Voice from files, and the voice loop. These need `dunnock download` and espeak-ng."""

import io
import wave
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.scale.frame import WORK, call_seconds, case, command_seconds
from dunnock import Assistant
from dunnock.profile import Profile
from dunnock.speech.audio import SAMPLE_RATE, read_audio, resample
from dunnock.speech.loop import VoiceLoop
from dunnock.speech.recognizer import open_recognizer, parse_recording
from dunnock.speech.synthesis import Espeak

_COMMANDS = (
    "turn on the kitchen light",
    "and then set a timer for ten minutes",
    "add some milk to the shopping list",
    "close the blinds in the bedroom",
    "tell me what time it is",
    "make it a little warmer in the office",
    "pause the music in the living room",
    "wake me up at seven tomorrow",
    "and please lock the front door",
    "switch off the coffee machine",
)
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "el", "or")]


def speech(seconds: float) -> np.ndarray:
    """So many seconds of commands for home, as 16-bit samples at 16 kHz."""
    espeak, commands = Espeak(), cycle(_COMMANDS)
    samples = np.zeros(0, np.float32)
    while len(samples) < seconds * SAMPLE_RATE:
        sound = espeak(next(commands))
        spoken = resample(sound.samples.astype(np.float32), sound.rate)
        samples = np.concatenate([samples, np.pad(spoken, (0, SAMPLE_RATE // 2))])
    return samples[: round(seconds * SAMPLE_RATE)].clip(-32768, 32767).astype("<i2")


def wav(samples: np.ndarray, rate: int = SAMPLE_RATE) -> bytes:
    """Samples of the shape (frames,) or (frames, channels) as a file's contents."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((samples.size // len(samples), 2, rate, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()


def _recording(seconds: int) -> Path:
    path = WORK / f"speech-{seconds}.wav"
    path.write_bytes(wav(speech(seconds)))
    return path


def _names(count: int, seed: int = 0) -> list[str]:
    random = Random(seed)
    words = ["".join(random.choices(_SYLLABLES, k=3)) for _ in range(2 * count)]
    return [f"{first} {second}" for first, second in zip(words[::2], words[1::2], strict=True)]


@case("voice: dunnock listen FILE...", 1, "recordings")
def listen(size: int) -> float:
    return command_seconds("listen", "home", *[_recording(2)] * size)


@case("voice: reading a stereo WAV at 44.1 kHz", 3, "seconds")
def read(size: int) -> float:
    noise = np.random.default_rng(0).integers(-999, 999, (size * 44_100, 2), "<i2")
    content = wav(noise, 44_100)
    return call_seconds(lambda: read_audio(io.BytesIO(content)))


@case("voice: a recording to a parse", 2, "seconds of speech")
def hear(size: int) -> float:
    assistant, path = Assistant.load("home"), _recording(size)
    recognizer = open_recognizer(assistant)
    return call_seconds(lambda: parse_recording(assistant, recognizer, path), at_least=1.0)


@case("voice: a command among catalog values", 1_000, "values")
def hear_among_values(size: int) -> float:
    assistant, path = Assistant.load("home"), _recording(2)
    assistant.set_values("device", _names(size))
    recognizer = open_recognizer(assistant)
    assert parse_recording(assistant, recognizer, path).intent.name == "turn_on"
    return call_seconds(lambda: parse_recording(assistant, recognizer, path), at_least=1.0)


@case("voice: biasing towards a new catalog", 1_000, "values")
def bias(size: int) -> float:
    assistant, catalogs = Assistant.load("home"), cycle([_names(size, seed) for seed in (0, 1)])
    recognizer = open_recognizer(assistant)
    return call_seconds(
        lambda: (assistant.set_values("device", next(catalogs)), recognizer.begin())
    )


@case("voice: opening the loop", 1_000, "values")
def open_loop(size: int) -> float:
    assistant = Assistant.load("home")
    assistant.set_values("device", _names(size))
    return call_seconds(lambda: VoiceLoop(assistant))


@case("voice: the loop, waiting for the wake word", 10, "seconds of talk")
def idle(size: int) -> float:
    loop, talk = VoiceLoop(Assistant.load("home")), speech(size)
    return call_seconds(lambda: loop.feed(talk))


@case("voice: the mall's loop, moving", 1, "remarks of 3 s overheard")
def moving(size: int) -> float:
    loop = VoiceLoop(Assistant.load("mall"), Profile(activation="push_to_talk"))
    loop.moving, talk = True, np.tile(np.pad(speech(3), (0, 2 * SAMPLE_RATE)), size)
    return call_seconds(lambda: loop.feed(talk))
