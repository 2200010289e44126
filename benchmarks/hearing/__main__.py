"""Measures hearing across a room.

    python -m benchmarks.hearing rooms --data DIR    commands understood, done wrongly and invented
    python -m benchmarks.hearing wake --data DIR     a typed wake phrase, and false wakes
    python -m benchmarks.hearing cost --data DIR     CPU time for a command
    python -m benchmarks.hearing fit --data DIR      the weights that choose a transcript

DIR holds nlu_benchmark, barista, wake_words, short_words, voices, rooms and sentences. Synthesized
speech and finished trials are kept in benchmarks/work/hearing. Tune with `--half tuning` only.
"""

import argparse
import importlib
import json
import os
from pathlib import Path


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the dunnock command does.
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=["rooms", "wake", "cost", "fit"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", choices=["tuning", "test"], default="test")
    parser.add_argument("--moonshine", choices=["base", "tiny"], default="base")
    parser.add_argument("--hours", type=float, default=3, help="of talk and noise, for wake")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="for cost")
    arguments = parser.parse_args()
    module = importlib.import_module(f"benchmarks.hearing.{arguments.measure}")
    print(json.dumps(module.measure(arguments), indent=2))


main()
