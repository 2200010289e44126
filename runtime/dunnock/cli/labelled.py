"""What `test` and `bench` share: finding the tests, and telling of progress."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME, Manifest
from dunnock.cli.freshness import tell_if_changed
from dunnock.errors import ProjectError, Source
from dunnock.hosting.locating import SHIPPED
from dunnock.project.reader import read_project, read_tests
from dunnock.schema.domain import Domain
from dunnock.schema.labelled import LabelledData
from dunnock.schema.project import Project
from dunnock.schema.stories import CheckpointStep, OrStep, Step, Story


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
    if tests.stories and not with_trained and (project := _project_at(folder)):
        return _without_training_stories(tests, project)
    return tests


def tell_if_another_is_meant(name: str, folder: Path | None, manifest: Manifest) -> None:
    """Scores are easily taken for those of the files that one has just edited."""
    if name in SHIPPED:
        if Path(name, BUNDLE_NAME).is_file() and folder and not folder.samefile(name):
            tell(f"This is the {name} that comes with Dunnock. For your folder, write ./{name}")
    elif folder:
        tell_if_changed(name, folder, manifest)


def _project_at(folder: Path | None) -> Project | None:
    """None for a bundle alone, and on a robot, where the folder may have no training data."""
    try:
        return read_project(folder) if folder else None
    except ProjectError:
        return None


def _without_training_stories(tests: LabelledData, project: Project) -> LabelledData:
    """A copy is known by its steps. It stays if a new story goes on from it, or leads to it."""
    trained = {_wording(story.steps) for story in project.stories}
    copies = [story for story in tests.stories if _wording(story.steps) in trained]
    kept = [story for story in tests.stories if _wording(story.steps) not in trained]
    for story in kept:  # which grows, so that a chain of checkpoints is followed
        if joints := _checkpoints(story):
            kept += [copy for copy in copies if joints & _checkpoints(copy)]
            copies = [copy for copy in copies if not joints & _checkpoints(copy)]
    if not copies:
        return tests
    files = Counter(story.source.file for story in copies)
    places = ", ".join(f"{count:,} in {file}" for file, count in files.items())
    tell(f"These are training stories, and were left out: {places}")
    left_out = set(map(id, copies))
    return replace(tests, stories=tuple(s for s in tests.stories if id(s) not in left_out))


def _wording(steps: Sequence[Step]) -> tuple[object, ...]:
    return tuple(
        _wording(step.options) if isinstance(step, OrStep) else repr(replace(step, source=Source()))
        for step in steps
    )


def _checkpoints(story: Story) -> set[str]:
    return {step.name for step in story.steps if isinstance(step, CheckpointStep)}


def assistant_name(argument: str, mode: str | None) -> str:
    """A report's heading, such as `home · int8`."""
    return " · ".join(filter(None, (Path(argument).resolve().name, mode)))


def tell(note: str) -> None:
    print(note, file=sys.stderr)
