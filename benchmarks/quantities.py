"""What numbers, quantities and catalogs add to a parse, and how many labelled times are found.

    python -m benchmarks.quantities [--data FOLDER]

FOLDER holds `nlu_benchmark/test.jsonl` and `snips/test.jsonl`.
"""

import argparse
import json
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dunnock.language.numbers import NumberReader
from dunnock.language.quantities import DIMENSIONS, QuantityReader
from dunnock.language.tokens import Token, tokenize
from dunnock.nlu.catalogs import Catalogs

NOW = 1_804_587_630.0
SENTENCES = (
    "please turn on the kitchen light",
    "look at the light in the hall",
    "set the heating to twenty one degrees",
    "set a timer for an hour and a half",
    "remind me in ten minutes",
    "wake me tomorrow at six a m",
    "wake me at half past seven",
)
TIME_LABELS = {"nlu_benchmark": ("time", "date", "timeofday"), "snips": ("timeRange",)}
NUMBERS = NumberReader("en")
QUANTITIES = QuantityReader("en", DIMENSIONS, "Europe/London")


def read_tokens(text: str) -> list[Token]:
    return NUMBERS.merge(text, tokenize(text))


def microseconds(call: Callable[[], object]) -> float:
    """CPU time of one call: the best of five rounds of 300."""
    rounds = []
    for _ in range(5):
        start = time.process_time()
        for _ in range(300):
            call()
        rounds.append(time.process_time() - start)
    return min(rounds) / 300 * 1e6


def time_sentences() -> None:
    print("numbers µs  quantities µs  sentence")
    for text in SENTENCES:
        merging = microseconds(partial(NUMBERS.merge, text, tokenize(text)))
        reading = microseconds(partial(QUANTITIES.read, text, read_tokens(text), NOW))
        print(f"{merging:10.1f}  {reading:13.1f}  {text}")


def time_catalog(size: int) -> None:
    chance = random.Random(0)
    syllables = [start + vowel for start in "bcdfghklmnprstvz" for vowel in "aeiou"]
    kinds = ("shop", "cafe", "books", "fashion", "market")
    names = [
        f"{''.join(chance.choices(syllables, k=4))} {chance.choice(kinds)}" for _ in range(size)
    ]
    catalogs = Catalogs(read_tokens)
    start = time.process_time()
    catalogs.set_values("shop", names)
    loading = time.process_time() - start
    absent = microseconds(partial(catalogs.find, read_tokens(SENTENCES[0])))
    present = microseconds(partial(catalogs.find, read_tokens(f"take me to {names[0]} please")))
    typos = [read_tokens(name[:3] + name[4:]) for name in chance.choices(names, k=1000)]
    start = time.process_time()
    for typo in typos:
        catalogs.resolve("shop", typo)
    resolving = (time.process_time() - start) / len(typos) * 1e6
    print(
        f"{size} values: load {loading * 1e3:.0f} ms; find {absent:.1f} µs without a value and "
        f"{present:.1f} µs with one; near miss {resolving:.0f} µs"
    )


def count_times(data: Path) -> None:
    """Labels give spans and no values, so this counts what is found, not what is right."""
    for name, labels in TIME_LABELS.items():
        covered = total = 0
        for line in (data / name / "test.jsonl").read_text(encoding="utf-8").splitlines():
            example = json.loads(line)
            found = QUANTITIES.read(example["text"], read_tokens(example["text"]), NOW)
            times = [entity for entity in found if entity.entity in ("time", "duration")]
            for span in example["entities"]:
                if span["entity"] in labels:
                    total += 1
                    covered += any(t.start <= span["start"] and span["end"] <= t.end for t in times)
        print(f"{name}: {covered} of {total} labelled times lie within a time or a duration")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    data = parser.parse_args().data
    time_sentences()
    for size in (100, 10_000):
        time_catalog(size)
    if data:
        count_times(data)


if __name__ == "__main__":
    main()
