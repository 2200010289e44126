"""Measures the voice loop with the default profile.

    python -m benchmarks.voice_loop live --data DIR    latency, idle CPU and peak memory
    python -m benchmarks.voice_loop idle --data DIR    idle CPU, for "alexa" and a typed phrase
    python -m benchmarks.voice_loop wake --data DIR    the built-in "alexa", found and falsely found
    python -m benchmarks.voice_loop ends --data DIR    commands cut short, or held open by noise
    python -m benchmarks.voice_loop stop --data DIR    "stop" heard over an equally loud reply
    python -m benchmarks.voice_loop soak --data DIR    hours of mixed audio, faster than real time

DIR holds wake_words/{alexa,computer}/*.flac from Picovoice's wake-word-benchmark, and
barista/{audio/*.flac,kitchen_noise.flac} from its speech-to-intent-benchmark.
For stop, it holds voices/*.bin, which are Kokoro's.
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
    parser.add_argument("measure", choices=["live", "idle", "wake", "ends", "stop", "soak"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--barista",
        metavar="BUNDLE",
        help="the trained barista assistant: live then hears its recordings, and ends needs it",
    )
    parser.add_argument("--turns", type=int, default=20, help="for live, ends and stop")
    parser.add_argument(
        "--moonshine", choices=["base", "tiny"], default="base", help="for live and idle"
    )
    parser.add_argument("--wake-word", action="append", help="for idle; may be repeated")
    parser.add_argument("--hours", type=float, default=8, help="for soak")
    arguments = parser.parse_args()
    if arguments.measure == "ends" and not arguments.barista:
        parser.error("ends needs --barista")
    module = importlib.import_module(f"benchmarks.voice_loop.{arguments.measure}")
    print(json.dumps(module.measure(arguments), indent=2))


main()
