"""CPU time to hear a command, beside another checkout's engine in the same run."""

import argparse
import os
import statistics
import subprocess
import sys
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.hearing import material
from benchmarks.hearing.voices import WORK

_WORKER = """
import sys, time, numpy
from dunnock import Assistant
from dunnock.speech.recognizer import open_recognizer, parse_recording
assistant = Assistant.load(sys.argv[1])
recognizer = open_recognizer(assistant, **dict(zip(["moonshine"], sys.argv[2:])))
for path in sys.stdin:
    sound = numpy.load(path.strip())
    began = time.process_time()
    parse_recording(assistant, recognizer, sound)
    print(time.process_time() - began, flush=True)
"""
_CLIPS = 40


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    here = Path(__file__).parents[2]
    engines = {size: (here, [size]) for size in ("base", "tiny")}
    if arguments.beside:
        engines["beside"] = arguments.beside, []
    results: dict[str, object] = {}
    with ExitStack() as stack:
        workers = {name: stack.enter_context(_start(*engine)) for name, engine in engines.items()}
        for scene in ("quiet", "living room"):
            times: dict[str, list[float]] = {name: [] for name in workers}
            for clip in islice(material.requests(arguments.data, arguments.half), _CLIPS):
                np.save(path := WORK / "timed.npy", material.in_scene(arguments.data, clip, scene))
                for name, worker in workers.items():
                    print(path, file=worker.stdin, flush=True)
                    times[name].append(1000 * float(worker.stdout.readline()))
            results[f"{scene}: median and mean, ms"] = {
                name: f"{statistics.median(ms):.0f}, {statistics.mean(ms[1:]):.0f}"
                for name, ms in times.items()
            }
    return results


def _start(checkout: Path, size: list[str]) -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, "-c", _WORKER, checkout / "models/home/assistant.bundle", *size],
        env=os.environ | {"PYTHONPATH": str(checkout / "runtime")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
