"""What `test` and `bench` share: finding and reading the tests."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dunnock.assistant import Assistant
from dunnock.bundle.archive import BUNDLE_NAME, Manifest
from dunnock.cli.freshness import project_at, tell_if_changed
from dunnock.cli.streams import tell
from dunnock.errors import Source
from dunnock.hosting.locating import SHIPPED
from dunnock.project.reader import read_tests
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
    parser.set_defaults(include_trained=False)


def read_labelled(
    arguments: argparse.Namespace,
    folder: Path | None,
    domain: Domain,
    manifest: Manifest | None,
    project: Project | None = None,
) -> LabelledData:
    """The named tests, or else those in the project's folder, without copies of training stories.

    Scores are easily taken for those of the files that one has just edited, so this warns if the
    bundle with `manifest` was trained on others. Give `project` if it has been read already.
    """
    own = [folder / "tests"] if folder and (folder / "tests").is_dir() else []
    name, tests = arguments.assistant, read_tests(arguments.paths or own, domain)
    tell(*tests.problems)
    if folder and (tests.stories or name not in SHIPPED):
        project = project or project_at(folder)
    if folder and manifest:
        if name not in SHIPPED:
            tell_if_changed(name, folder, project, manifest)
        elif Path(name, BUNDLE_NAME).is_file() and not folder.samefile(name):
            tell(f"This is the {name} that comes with Dunnock. For your folder, write ./{name}")
    if project and not arguments.include_trained:
        return _without_training_stories(tests, project)
    return tests


def _without_training_stories(tests: LabelledData, project: Project) -> LabelledData:
    """A copy is known by its steps. It stays if a new story goes on from it, or leads to it."""
    trained = {_signature(story.steps) for story in project.stories}
    copies = [story for story in tests.stories if _signature(story.steps) in trained]
    kept = [story for story in tests.stories if _signature(story.steps) not in trained]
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


def _signature(steps: Sequence[Step]) -> tuple[object, ...]:
    """Equal for the same steps, wherever they are written."""
    return tuple(
        _signature(s.options) if isinstance(s, OrStep) else repr(replace(s, source=Source()))
        for s in steps
    )


def _checkpoints(story: Story) -> set[str]:
    return {step.name for step in story.steps if isinstance(step, CheckpointStep)}


def report_title(argument: str, tested: Assistant | None) -> str:
    """Such as `home · int8`. It names no mode unless the scores are those of one bundle."""
    name = Path(argument).resolve().name
    return f"{name} · {tested.bundle.manifest.quantization}" if tested else name
