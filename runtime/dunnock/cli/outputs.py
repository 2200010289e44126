"""Files of results that a command writes when its work is done."""

import os
from pathlib import Path

from dunnock.errors import DunnockError


def check_output(path: Path, suffix: str) -> None:
    """Find out before the work, not after it, that `write_output` would fail or lose a file.

    `--report tests/nlu.yml` is an easy slip, so only a file that ends in `suffix` is replaced.
    """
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
