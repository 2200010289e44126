"""Generated projects and names for the cases on reading and understanding."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.scale.frame import WORK

_SYLLABLES = [start + vowel for start in "bcdfghklmnprstvz" for vowel in "aeiou"]
_OPENINGS = ("please", "can you", "i want to", "would you", "help me", "now")


def made_up_words(count: int, syllables: int = 3) -> list[str]:
    random = Random(syllables)
    return ["".join(random.choices(_SYLLABLES, k=syllables)) for _ in range(count)]


def shop_names(count: int) -> list[str]:
    kinds = ("shop", "cafe", "books", "fashion", "market")
    return [f"{word} {kinds[n % 5]}" for n, word in enumerate(made_up_words(count, syllables=4))]


def sentences(intents: int, each: int, seed: int = 0) -> Iterator[tuple[str, str, str]]:
    """Intent, opening words and entity value. An intent has four words of its own."""
    random, words = Random(seed), made_up_words(200 + 4 * intents)
    for number in range(intents):
        own = words[200 + 4 * number :][:4]
        for _ in range(each):
            opening = [random.choice(_OPENINGS), *random.sample(own, 2), random.choice(words[:100])]
            yield f"intent_{number}", " ".join(opening) + " the ", random.choice(words[100:200])


def write_once(path: Path, lines: Iterator[str]) -> Path:
    """Whole or not at all, so that a stopped run can go on."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}")
        draft.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        draft.replace(path)
    return path


def yaml_project(intents: int, each: int) -> Path:
    """A project of nothing but examples, with an entity in each."""

    def lines() -> Iterator[str]:
        yield "nlu:"
        for place, (intent, opening, value) in enumerate(sentences(intents, each)):
            if place % each == 0:
                yield f"- intent: {intent}\n  examples: |"
            yield f"    - {opening}[{value}](thing)"

    return write_once(WORK / f"intents-{intents}-{each}/data/nlu.yml", lines()).parent.parent


def json_lines(intents: int, each: int) -> Path:
    """Sentences like those of `yaml_project`, and not the same ones."""

    def lines() -> Iterator[str]:
        for intent, opening, value in sentences(intents, each, seed=1):
            entity = {"entity": "thing", "start": len(opening), "end": len(opening + value)}
            yield json.dumps({"text": opening + value, "intent": intent, "entities": [entity]})

    return write_once(WORK / f"intents-{intents}-{each}.jsonl", lines())
