"""What is played, and where. Each half has its own sentences, voices and recordings."""

import json
import zlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.hearing import sentences
from benchmarks.hearing.voices import PIPER_VOICES, read_aloud, spoken, voices_of
from dunnock import Assistant
from dunnock.evaluation.recordings import read_noise
from dunnock.evaluation.scenes import SCENES, mix_noise, reverberate
from dunnock.project.reader import read_tests
from dunnock.speech.audio import read_audio
from dunnock.speech.synthesis import Espeak

FIRST_DAY = Path(__file__).parents[1] / "first_day"
SMALL_PROJECTS = {"tuning": "porter", "test": "waiter"}
_SHORT_ANSWERS = (
    *("stop", "please stop", "never mind", "say that again", "yeah", "okay", "nope"),
    *("yes please", "no thanks"),
)


class Clip(NamedTuple):
    name: str
    """What is said, or the recording's name."""
    load: Callable[[], np.ndarray]
    label: object = None


def requests(data: Path, half: str) -> Iterator[Clip]:
    """Labelled with the intents of `home` that would be right."""
    voices = voices_of(data, half)
    for index, (text, intent) in enumerate(sentences.requests(data, half)):
        yield Clip(text, partial(spoken, text, voices[index % 6]), sentences.REQUESTS[intent])


def orders(data: Path, half: str) -> Iterator[Clip]:
    """Real people's coffee orders, labelled with their slots."""
    lines = (data / "barista/test.jsonl").read_text().splitlines()[half == "tuning" :: 2]
    for line in map(json.loads, lines):
        yield Clip(
            line["audio"], partial(read_audio, data / "barista" / line["audio"]), line["slots"]
        )


def words(data: Path, half: str, folder: str) -> Iterator[Clip]:
    """Real people's single words, labelled with the word."""
    for word in sorted(path for path in (data / folder).iterdir() if path.is_dir()):
        for path in sorted(word.iterdir())[half == "test" :: 2]:
            yield Clip(f"{word.name}/{path.name}", partial(read_audio, path), word.name)


def unrelated(data: Path, half: str) -> Iterator[Clip]:
    """Requests for other assistants: a third in Kokoro's voices, the rest in Piper's."""
    voices = voices_of(data, half)
    for index, text in enumerate(sentences.unrelated(data, half, 480 if half == "test" else 240)):
        if index % 3:
            yield Clip(text, partial(read_aloud, text, PIPER_VOICES[index % 3 - 1]))
        else:
            yield Clip(text, partial(spoken, text, voices[index // 3 % 6]))


def visitors(data: Path, half: str) -> Iterator[Clip]:
    """What is said to a first-day project, and near it. The writer never saw the project."""
    lines = (FIRST_DAY / "sentences" / f"{SMALL_PROJECTS[half]}.jsonl").read_text("utf-8")
    voices = voices_of(data, half)
    for index, line in enumerate(lines.splitlines()):
        yield _in_turn(json.loads(line)["text"], index, voices)


def own_style(data: Path, half: str) -> Iterator[Clip]:
    """`home`'s own test sentences, which are worded like its examples. Half are espeak-ng's."""
    home = Assistant.load("home")
    examples = read_tests([home.folder / "tests/test_nlu.yml"], home.domain).examples
    for index, example in enumerate(examples[half == "test" :: 2][:80]):
        yield _in_turn(example.text, 2 * index + 1, voices_of(data, half))


def shop_names(data: Path, half: str) -> Iterator[Clip]:
    """Names that `mall` knows only from its directory."""
    shops = sorted(Assistant.load("mall").catalogs.values()["shop"], key=lambda shop: shop.value)
    for index, shop in enumerate(shops[half == "test" :: 2]):
        text = f"{('take me to', 'where is', 'when does')[index % 3]} {shop.value}"
        yield _in_turn(text + " close" * (index % 3 == 2), index, voices_of(data, half))


def short_answers(data: Path, half: str) -> Iterator[Clip]:
    """Labelled with their words."""
    yield from (clip for clip in words(data, half, "short_words") if clip.label in ("yes", "no"))
    for index, text in enumerate(_SHORT_ANSWERS * 4):
        clip = _in_turn(text, index, voices_of(data, half))
        yield Clip(f"{text} {index}", clip.load, text)


def scraps(data: Path, half: str) -> Iterator[Clip]:
    """A syllable or two from the middle of other talk, as a cough or an interruption leaves."""

    def cut(clip: Clip, length: int) -> np.ndarray:
        speech = clip.load()
        start = int(np.abs(speech[4000:]).argmax()) + 4000 - length // 2
        return np.pad(speech[start : start + length], 4000)

    for index, clip in enumerate(islice(unrelated(data, half), 90)):
        yield Clip(f"scrap {index}", partial(cut, clip, 1500 * (1 + index % 5)), "")


def _in_turn(text: str, index: int, voices: list[Path]) -> Clip:
    """In Kokoro's, Piper's and espeak-ng's voices by turns."""
    if index % 4 == 3:
        return Clip(text, lambda: np.pad(Espeak()(text).floats, 4000))
    if index % 4 == 1:
        return Clip(text, partial(read_aloud, text, PIPER_VOICES[index // 4 % 2]))
    return Clip(text, partial(spoken, text, voices[index // 2 % 6]))


def in_scene(data: Path, clip: Clip, scene: str, draw: int = 0) -> np.ndarray:
    """The same clip, scene and draw always give the same samples."""
    speech = clip.load()
    random = np.random.default_rng([zlib.crc32(f"{clip.name} {scene}".encode()), draw])
    if scene == "kitchen":  # as in Picovoice's benchmark
        return mix_noise(speech, noise(data / "barista/kitchen_noise.flac"), 9, random)
    if scene == "measured room":
        response = read_audio(data / "rooms/DomesticLivingRoom.wav", first_seconds=1)
        return mix_noise(reverberate(speech, response), _babble(data), 18, random)
    return SCENES[scene].of(speech, noise(data / "rooms/coffee_shop.ogg"), random)


noise = cache(read_noise)


@cache
def _babble(data: Path) -> np.ndarray:
    """Six voices at once."""
    talk = np.concatenate([clip.load() for clip in list(unrelated(data, "tuning"))[:36]])
    return sum(np.roll(talk, shift * len(talk) // 6) for shift in range(6))
