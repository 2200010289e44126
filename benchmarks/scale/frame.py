"""What the cases share: their registry, two stopwatches and a store of trained projects."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from dunnock.errors import DunnockError

WORK = Path(__file__).resolve().parent.parent / "work" / "scale"
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

Measure = Callable[[int], float]
"""A size to the CPU seconds that a job of that size takes."""


@dataclass(frozen=True)
class Case:
    """One feature through one interface."""

    name: str
    usual: int
    unit: str
    measure: Measure
    trains: bool

    @property
    def sizes(self) -> tuple[int, int]:
        return self.usual, 10 * self.usual


CASES: list[Case] = []


def case(name: str, usual: int, unit: str, *, trains: bool = False) -> Callable[[Measure], Measure]:
    """Register a measure, to be taken at `usual` and at ten times that many `unit`.

    Every module of this package is searched. A case that `trains` is left out by `--quick`.
    """

    def register(measure: Measure) -> Measure:
        CASES.append(Case(name, usual, unit, measure, trains))
        return measure

    return register


def call_seconds(call: Callable[[], object], at_least: float = 0.3) -> float:
    """The median CPU time of a call, repeated until the calls have taken `at_least` seconds."""
    times: list[float] = []
    spent = 0.0
    while spent < at_least:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
        spent += times[-1]
    return median(times)


def command_seconds(*arguments: object, stdin: str = "", status: int = 0) -> float:
    """The CPU time of one `dunnock` command, from process start to exit."""
    before = _children_seconds()
    finished = subprocess.run(
        [sys.executable, "-m", "dunnock", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | ONE_THREAD,
    )
    if finished.returncode != status:
        raise DunnockError(f"dunnock {arguments[0]} failed: {finished.stderr[-2000:]}")
    return _children_seconds() - before


def training_seconds(project: Path) -> float:
    """Train a generated project unless its bundle is there. Gives the CPU time that it took."""
    receipt = project / "training-seconds.txt"
    if not (receipt.exists() and (project / "assistant.bundle").exists()):
        receipt.write_text(str(command_seconds("train", project)))
    return float(receipt.read_text())


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
