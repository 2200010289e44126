"""Times each feature at its usual size and at ten times it, in CPU time, and prints the growth.

    python -m benchmarks.scale [WORD ...] [--quick] [--again]

A growth of 10 is in step with the job; 1 means that the size does not matter. Results and trained
projects are kept in benchmarks/work/scale, so a stopped run goes on where it was. Remove that
folder to train afresh.
"""

import argparse
import importlib
import json
import os
import pkgutil
import sys
from pathlib import Path

from benchmarks.scale.frame import CASES, ONE_THREAD, WORK, Case
from dunnock.errors import DunnockError

RESULTS = WORK / "results.json"


def main() -> None:
    arguments = _arguments()
    os.environ.update(ONE_THREAD)  # before any case imports NumPy
    WORK.mkdir(parents=True, exist_ok=True)
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name != "__main__":
            importlib.import_module(f"benchmarks.scale.{module.name}")
    chosen = [
        case
        for case in CASES
        if any(word.lower() in case.name.lower() for word in arguments.words or [""])
        and not (arguments.quick and case.trains)
    ]
    if not chosen:
        raise DunnockError("No case has such a name. Cases:\n" + "\n".join(c.name for c in CASES))
    print("| feature | usual size | CPU time | at ten times | growth |\n|---|---|---|---|---|")
    for case in chosen:
        small, large = (_seconds(case, size, arguments.again) for size in case.sizes)
        cells = case.name, f"{case.usual:,} {case.unit}", _shown(small), _shown(large)
        print(f"| {' | '.join(cells)} | {large / small:.1f} |", flush=True)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.scale",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("words", nargs="*", metavar="WORD", help="only cases with this in the name")
    parser.add_argument("--quick", action="store_true", help="leave out what needs training")
    parser.add_argument("--again", action="store_true", help="ignore the results kept")
    return parser.parse_args()


def _seconds(case: Case, size: int, again: bool) -> float:
    key = f"{case.name}: {size}"
    if again or key not in _kept():
        seconds = case.measure(size)
        draft = RESULTS.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(_kept() | {key: seconds}, indent=1))
        draft.replace(RESULTS)
    return _kept()[key]


def _kept() -> dict[str, float]:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


def _shown(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 0.0009995 else f"{seconds * 1e6:.3g} µs"


if __name__ == "__main__":
    try:
        main()
    except DunnockError as error:
        sys.exit(str(error))
