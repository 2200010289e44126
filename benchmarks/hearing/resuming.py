"""Keeps each trial's result, so that a long run can be taken up again."""

import hashlib
import shelve
from collections.abc import Callable, Iterable
from pathlib import Path

import dunnock
from benchmarks.hearing.trials import Trial
from benchmarks.hearing.voices import WORK
from dunnock.hosting.locating import SHIPPED, locate


def resumed(name: str, trials: Iterable[Trial], run: Callable[[Trial], object]) -> list[tuple]:
    """Each trial with its result. Any change to the code or a bundle starts afresh."""
    sources = [*Path(dunnock.__file__).parent.rglob("*.py"), *Path(__file__).parent.glob("*.py")]
    files = [*sorted(sources), *(locate(name)[0] for name in SHIPPED)]
    version = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:8]
    results = []
    with shelve.open(str(WORK / f"{name}-{version}")) as kept:
        for trial in trials:
            if (key := repr(trial._replace(clip=trial.clip.name))) not in kept:
                kept[key] = run(trial)
            results.append((trial, kept[key]))
    return results
