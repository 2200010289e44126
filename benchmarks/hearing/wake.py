"""A typed wake phrase: how often it is found, and how often other sound passes for it."""

import argparse
import lzma
import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle, product
from pathlib import Path

import numpy as np

from benchmarks.hearing import material, sentences
from benchmarks.hearing.material import Clip, in_scene
from benchmarks.hearing.voices import PIPER_VOICES, read_aloud, spoken, voices_of
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.detect.room import Framer
from dunnock.speech.detect.wake_phrase import MoonshineSpotter, WakePhrase
from dunnock.speech.moonshine.network import Moonshine
from dunnock.system.published import model_folder

_PHRASE = "hey robot"
_SOUND_ALIKES = (
    *("hey Robert, come here", "a robot could do that", "they rode boats", "hey Rob, what's up"),
    *("pay Roberta first", "the robot is in the hall", "hey, row back", "hey, robotics is fun"),
)
_SCENES = ("quiet", "living room", "mall", "measured room")


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    data, half = arguments.data, arguments.half
    network = Moonshine(model_folder(f"moonshine-{arguments.moonshine}"))

    def wakes(phrase: str, sounds: Iterable[np.ndarray]) -> list[bool]:
        """For each sound, played in one unbroken stream."""
        detector = WakePhrase(MoonshineSpotter(network, phrase))
        framer, found = Framer(SAMPLE_RATE), []
        for sound in sounds:
            found.append(False)
            for frame in framer.split(sound):
                if detector(frame):
                    found[-1] = True
                    detector.reset()
        return found

    results: dict[str, object] = {}
    real = list(material.words(data, half, "wake_words"))
    for scene in _SCENES:
        counts = {}
        for word in sorted({clip.label for clip in real}):
            found = wakes(word, (in_scene(data, c, scene) for c in real if c.label == word))
            counts[word] = f"{sum(found)} of {len(found)}"
        for name, clips in synthetic(data, half).items():
            found = wakes(_PHRASE, (in_scene(data, clip, scene) for clip in clips))
            counts[name] = f"{sum(found)} of {len(found)}"
        results[scene] = counts

    seconds: Counter[str] = Counter()
    began = time.process_time()
    false = sum(wakes(_PHRASE, talk_and_noise(data, half, arguments.hours, seconds)))
    results["false wakes"] = false
    results["in minutes of"] = {kind: round(length / 60) for kind, length in seconds.items()}
    results["CPU minutes, with making the sound"] = round((time.process_time() - began) / 60, 1)
    return results


def synthetic(data: Path, half: str) -> dict[str, list[Clip]]:
    voices = voices_of(data, half)
    commands = [f"{_PHRASE} {text}" for text, _ in sentences.requests(data, half, 12)]
    pairs = {
        _PHRASE: product([_PHRASE], voices),
        f"{_PHRASE}, in one breath": zip(commands, cycle(voices)),
        "sound-alikes": zip(_SOUND_ALIKES * 3, np.repeat(voices, 4), strict=True),
    }
    return {
        name: [Clip(f"{text} {voice.stem}", partial(spoken, text, voice)) for text, voice in said]
        for name, said in pairs.items()
    }


def talk_and_noise(data: Path, half: str, hours: float, seconds: Counter) -> Iterator[np.ndarray]:
    """Real recordings and requests, then chat read aloud. `seconds` counts what was played."""
    with lzma.open(data / "sentences/topical_chat.txt.xz", "rt", encoding="utf-8") as file:
        chat = [line.strip() for line in file if 20 < len(line) < 200][half == "test" :: 2]
    random.Random(0).shuffle(chat)
    clips = [*material.orders(data, half), *material.words(data, half, "wake_words")]
    clips += [*material.words(data, half, "short_words"), *material.requests(data, half)]
    clips += material.unrelated(data, half)
    clips += [Clip(t, partial(read_aloud, t, v)) for t, v in zip(chat[:5000], cycle(PIPER_VOICES))]
    noises = cycle(["barista/kitchen_noise.flac", "rooms/coffee_shop.ogg"])
    for clip, scene in zip(clips, cycle(_SCENES)):
        if seconds.total() >= hours * 3600:
            return
        yield (sound := in_scene(data, clip, scene))
        seconds["talk"] += len(sound) / SAMPLE_RATE
        if seconds["noise"] < seconds["talk"] / 5:
            yield (sound := material.noise(data / next(noises)))
            seconds["noise"] += len(sound) / SAMPLE_RATE
