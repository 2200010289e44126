"""Files that a command writes when its work is done, and checks that it can."""

import os
import zipfile
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME, MANIFEST
from dunnock.bundle.modes import CHECKPOINT_SUFFIX
from dunnock.errors import DunnockError


def check_output(path: Path | None, suffix: str) -> None:
    """Find out before the work, not after it, that `write_output` would fail or lose a file.

    `--report tests/nlu.yml` is an easy slip, so only a file that ends in `suffix` is replaced.
    """
    if path is None:
        return
    if path.is_dir():
        raise DunnockError(f"{path} is a folder. Name a file, such as {path / f'results{suffix}'}.")
    if path.is_file() and path.stat().st_size and path.suffix.lower() != suffix:
        raise DunnockError(f"{path} exists and does not end in {suffix}, so it was not replaced.")
    if path.exists():
        if not os.access(path, os.W_OK):
            raise DunnockError(f"Cannot write {path}: it is read-only.")
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        path.resolve().unlink()
    except OSError as error:
        raise DunnockError(f"Cannot write {path}: {error.strerror}.") from error


def write_output(path: Path, text: str) -> None:
    """Save text as UTF-8."""
    try:
        path.write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise DunnockError(f"Cannot write {path}: {error.strerror}.") from error


def check_bundle_output(path: Path) -> None:
    """As `check_output`, but a bundle is renamed into place, and may replace one of any name."""
    if path.is_dir():
        raise DunnockError(f"{path} is a folder. Name a file, such as {path / BUNDLE_NAME}.")
    if not path.parent.is_dir():
        raise DunnockError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK):
        raise DunnockError(f"Cannot write {path}: its folder is read-only. Choose another with -o.")
    if path.suffix == CHECKPOINT_SUFFIX:
        raise DunnockError(f"{path} is a name for a checkpoint. End a bundle's name in .bundle.")
    if path.exists() and path.suffix != ".bundle" and not is_replaceable(path):
        raise DunnockError(f"{path} exists and is not a bundle, so it was not replaced.")


def is_replaceable(path: Path) -> bool:
    """Whether an existing file is empty, or a bundle or checkpoint of any version."""
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return b'"format_version"' in archive.open(MANIFEST).read(100)
    except (zipfile.BadZipFile, KeyError):
        return not path.stat().st_size
