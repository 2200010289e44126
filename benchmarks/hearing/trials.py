"""The trials of a half: who hears what in which scene, and what it should mean."""

from collections.abc import Hashable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy.training import digest
from benchmarks.hearing import material
from benchmarks.hearing.voices import WORK
from dunnock import Assistant, Parse
from dunnock.hosting.locating import SHIPPED
from dunnock.speech.recognizer import Recognizer, open_recognizer

ROOMS = ("living room", "mall")
_NOON = 1_799_928_000.0


class Trial(NamedTuple):
    kind: str
    assistant: str
    clip: material.Clip
    scene: str
    draw: int = 0


def trials(data: Path, half: str) -> Iterator[Trial]:
    home = assistant(data, "home")
    for clip in material.requests(data, half):
        if home.parse(clip.name, spoken=True).intent.name in clip.label:
            for scene in (*ROOMS, "measured room"):
                yield Trial("requests", "home", clip, scene)
    for clip in material.orders(data, half):
        for scene in ("kitchen", *ROOMS):
            for draw in range(2 if half == "test" else 1):
                yield Trial("coffee orders", "barista", clip, scene, draw)
    small = material.SMALL_PROJECTS[half]
    for index, clip in enumerate(material.short_answers(data, half)):
        for scene in ("quiet", ROOMS[index % 2]):
            yield Trial("short answers", (small, "home")[index // 2 % 2], clip, scene)
    for index, clip in enumerate(material.visitors(data, half)):
        for scene in ("quiet", ROOMS[index // 4 % 2]):
            yield Trial("first-day project", small, clip, scene)
    for index, clip in enumerate(material.own_style(data, half)):
        for scene in ("quiet", ROOMS[index // 2 % 2]):
            yield Trial("home's own wordings", "home", clip, scene)
    for clip in material.shop_names(data, half):
        for scene in ("quiet", *ROOMS):
            yield Trial("shop names", "mall", clip, scene)
    for index, clip in enumerate(material.scraps(data, half)):
        yield Trial("scraps", (small, "home")[index % 2], clip, ("quiet", *ROOMS)[index % 3])
    other_talk = [*material.unrelated(data, half), *material.orders(data, half)]
    other_talk += material.words(data, half, "wake_words")
    other_talk += [
        clip
        for clip in material.words(data, half, "short_words")
        if clip.label in ("happy", "house", "left", "wow")
    ]
    for index, clip in enumerate(other_talk):
        yield Trial("unrelated speech", "home", clip, ROOMS[index % 2])
    for index, clip in enumerate(islice(material.requests(data, half), 100)):
        yield Trial("unrelated speech", "barista", clip, ROOMS[index % 2])


def load(data: Path, name: str) -> Assistant:
    """With a clock that stands still, so that "in an hour" means the same each time."""
    small = material.FIRST_DAY / "projects" / name
    project = small if small.exists() else data / name / "project"
    bundle = WORK / f"{name}-{digest(sorted(project.rglob('*.*')))}.bundle"
    if name not in SHIPPED and not bundle.exists():
        from dunnock.cli.main import main

        main(["train", str(project), "-o", str(bundle)])
    return Assistant.load(name if name in SHIPPED else bundle, clock=lambda: _NOON)


assistant = cache(load)


@cache
def recognizer(data: Path, name: str, size: str) -> Recognizer:
    return open_recognizer(assistant(data, name), moonshine=size)


def has_slots(parse: Parse, slots: dict[str, str]) -> bool:
    """Picovoice's rule: an order is right if every labelled slot is."""
    found = {(e.entity, str(e.value).casefold()) for e in parse.entities if e.entity in slots}
    return bool(parse.frames) and found == {(k, v.casefold()) for k, v in slots.items()}


def command_of(parse: Parse) -> Hashable:
    return parse.intent.name, {(e.entity, str(e.value).casefold()) for e in parse.entities}
