"""Tells whether a project has been edited since its bundle was trained."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dunnock.bundle.archive import BUNDLE_NAME, Manifest
from dunnock.errors import ProjectError

if TYPE_CHECKING:
    from dunnock.schema.project import Project

_TRAINING_FOLDERS = ("data", "domain", "train")
_TRAINING_SUFFIXES = (".yml", ".yaml", ".jsonl", ".ndjson", ".json", ".gz")


def project_at(folder: Path) -> "Project | None":
    """None if it cannot be read, as on a robot, where the folder may have no training data."""
    from dunnock.project.reader import read_project

    with suppress(ProjectError):
        return read_project(folder)
    return None


def tell_if_changed(name: str, folder: Path, project: "Project | None", manifest: Manifest) -> bool:
    """`project` is what `project_at` gives. Training data that no longer reads has changed."""
    if project:
        has_changed = project.fingerprint != manifest.fingerprint
    else:
        has_changed = (folder / "data").is_dir()
    if has_changed:
        note = f"{name} has changed since its bundle was trained. Run: dunnock train {name}"
        print(note, file=sys.stderr)
    return has_changed


def tell_if_newer(name: str, folder: Path, manifest: Manifest) -> None:
    """Quick enough for every start: the project is read only if a file is newer than the bundle."""
    bundle = folder / BUNDLE_NAME
    with suppress(OSError):
        trained = bundle.stat().st_mtime
        is_newer = any(path.stat().st_mtime > trained for path in _training_paths(folder))
        if is_newer and not tell_if_changed(name, folder, project_at(folder), manifest):
            os.utime(bundle)  # they were only copied or checked out, which need not be found twice


def _training_paths(folder: Path) -> Iterator[Path]:
    """Folders too, since removing a file changes the time of nothing else."""
    for path in folder.iterdir():
        if path.name.lower().endswith(_TRAINING_SUFFIXES):
            yield path
        elif path.name.lower() in _TRAINING_FOLDERS:
            for parent, _, names in os.walk(path):
                yield from (Path(parent, name) for name in ("", *names))
