"""What `test` and `bench` share: finding the tests, and telling of progress."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME, Manifest
from dunnock.errors import ProjectError
from dunnock.locating import SHIPPED
from dunnock.project.domain import Domain
from dunnock.project.labelled import LabelledData
from dunnock.project.project import Project
from dunnock.project.reader import read_project, read_tests


def add_test_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        type=Path,
        help="test files or folders (default: the project's tests folder)",
    )


def read_labelled(
    paths: Sequence[Path], folder: Path | None, domain: Domain, *, with_trained: bool = False
) -> LabelledData:
    """The tests in `paths`, or else in the project's folder. Warnings are printed."""
    own = [folder / "tests"] if folder and (folder / "tests").is_dir() else []
    tests = read_tests(paths or own, domain)
    for warning in tests.problems:
        tell(str(warning))
    if paths and tests.stories and not with_trained and (project := _project_at(folder)):
        return _without_training_stories(tests, project)
    return tests


def tell_if_another_is_meant(name: str, folder: Path | None, manifest: Manifest) -> None:
    """Scores are easily taken for those of the files that one has just edited."""
    if name in SHIPPED:
        if Path(name, BUNDLE_NAME).is_file() and folder and not folder.samefile(name):
            tell(f"This is the {name} that comes with Dunnock. For your folder, write ./{name}")
    elif (project := _project_at(folder)) and project.fingerprint != manifest.fingerprint:
        tell(f"{name} has changed since its bundle was trained. Train again to test the changes.")


def _project_at(folder: Path | None) -> Project | None:
    """None for a bundle alone, and on a robot, where the folder may have no training data."""
    try:
        return read_project(folder) if folder else None
    except ProjectError:
        return None


def _without_training_stories(tests: LabelledData, project: Project) -> LabelledData:
    trained = {Path(file).resolve() for file in {story.source.file for story in project.stories}}
    named = {story.source.file for story in tests.stories}
    if not (both := {file for file in named if Path(file).resolve() in trained}):
        return tests
    tell(f"These are training stories, and were left out: {', '.join(sorted(both))}")
    return replace(tests, stories=tuple(s for s in tests.stories if s.source.file not in both))


def assistant_name(argument: str, mode: str | None) -> str:
    """A report's heading, such as `home · int8`."""
    return " · ".join(filter(None, (Path(argument).resolve().name, mode)))


def tell(note: str) -> None:
    print(note, file=sys.stderr)
