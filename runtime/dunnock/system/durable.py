"""Writes that a power cut or a full disk cannot leave half done."""

import errno
import os
from contextlib import suppress
from pathlib import Path


def write_durably(
    path: Path, content: bytes, mode: int | None = 0o600, *, has_one_writer: bool = True
) -> None:
    """Replace a file. It is on the disk on return; a failure leaves the old one.

    With no `mode`, the umask decides. If several processes may write the file at once, pass
    `has_one_writer=False`: each then uses a draft of its own, which a kill leaves behind.
    """
    draft = draft_of(path if has_one_writer else path.with_name(f"{path.name}.{os.getpid()}"))
    try:
        with draft.open("wb") as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    sync(path.parent)


def draft_of(path: Path) -> Path:
    """What a killed `write_durably` may leave. The next one replaces it."""
    return path.with_name(f".{path.name}.tmp")


def sync_tree(folder: Path) -> None:
    """Put a new folder and all that is in it on the disk, before a rename puts it to use."""
    for path in (*folder.rglob("*"), folder):
        sync(path)


def sync(path: Path) -> None:
    """Put a file on the disk, or a folder: a new name is safe only once its folder is there."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # a shared folder's file system may not sync folders
            raise
    finally:
        os.close(descriptor)
