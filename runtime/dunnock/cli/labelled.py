"""What `test` and `bench` share: finding the tests, and telling of progress."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from dunnock.project.domain import Domain
from dunnock.project.labelled import LabelledData
from dunnock.project.reader import read_tests


def add_test_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        type=Path,
        help="test files or folders (default: the project's tests folder)",
    )


def read_labelled(paths: Sequence[Path], folder: Path | None, domain: Domain) -> LabelledData:
    """The tests in `paths`, or else in the project's folder. Warnings are printed."""
    if not paths and folder and (folder / "tests").is_dir():
        paths = [folder / "tests"]
    tests = read_tests(paths, domain)
    for warning in tests.problems:
        tell(str(warning))
    return tests


def assistant_name(argument: str, mode: str | None) -> str:
    """A report's heading, such as `home · int8`."""
    return " · ".join(filter(None, (Path(argument).resolve().name, mode)))


def tell(note: str) -> None:
    print(note, file=sys.stderr)
