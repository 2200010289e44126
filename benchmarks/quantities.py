"""How many labelled times are found.

    python -m benchmarks.quantities FOLDER

FOLDER holds `nlu_benchmark/test.jsonl` and `snips/test.jsonl`.
"""

import argparse
import json
from pathlib import Path

from dunnock.language.numbers import NumberReader
from dunnock.language.quantities import DIMENSIONS, QuantityReader
from dunnock.language.tokens import Token

NOW = 1_804_587_630.0
TIME_LABELS = {"nlu_benchmark": ("time", "date", "timeofday"), "snips": ("timeRange",)}
NUMBERS = NumberReader("en")
QUANTITIES = QuantityReader("en", DIMENSIONS, "Europe/London")


def read_tokens(text: str) -> list[Token]:
    return NUMBERS.tokens(text)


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
    parser.add_argument("data", type=Path)
    count_times(parser.parse_args().data)


if __name__ == "__main__":
    main()
