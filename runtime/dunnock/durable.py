"""Writes that a power cut or a full disk cannot leave half done."""

import os
from contextlib import suppress
from pathlib import Path


def write_durably(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Replace a file. It is on the disk on return; a failure leaves the old one. One writer."""
    draft = draft_of(path)
    try:
        with draft.open("wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
        raise
    sync(path.parent)


def draft_of(path: Path) -> Path:
    """What a killed `write_durably` may leave. The next one replaces it."""
    return path.with_name(f".{path.name}.tmp")


def sync(path: Path) -> None:
    """Put a file on the disk, or a folder: a new name is safe only once its folder is there."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
