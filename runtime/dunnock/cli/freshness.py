"""Tells whether a project has been edited since its bundle was trained."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME, Manifest
from dunnock.errors import ProjectError

_TRAINING_FOLDERS = ("data", "domain", "train")
_TRAINING_SUFFIXES = (".yml", ".yaml", ".jsonl", ".ndjson", ".json", ".gz")


def tell_if_changed(name: str, folder: Path, manifest: Manifest) -> None:
    """Reads the whole project. On a robot the folder may have no training data, and passes."""
    from dunnock.project.reader import read_project

    try:
        has_changed = read_project(folder).fingerprint != manifest.fingerprint
    except ProjectError:
        has_changed = (folder / "data").is_dir()
    if has_changed:
        note = f"{name} has changed since its bundle was trained. Run: dunnock train {name}"
        print(note, file=sys.stderr)


def has_newer_files(folder: Path) -> bool:
    """Quick enough for every start, unlike reading the project."""
    try:
        trained = (folder / BUNDLE_NAME).stat().st_mtime
        return any(path.stat().st_mtime > trained for path in _training_paths(folder))
    except OSError:
        return True


def _training_paths(folder: Path) -> Iterator[Path]:
    """Folders too, since removing a file changes the time of nothing else."""
    for path in folder.iterdir():
        if path.name.lower().endswith(_TRAINING_SUFFIXES):
            yield path
        elif path.name.lower() in _TRAINING_FOLDERS:
            for parent, _, names in os.walk(path):
                yield from (Path(parent, name) for name in ("", *names))
