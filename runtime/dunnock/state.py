"""What the user asked to keep, such as timers and lists: a small JSON file for each name."""

import json
import os
import re
import threading
import weakref
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dunnock.errors import DunnockError

FORMAT_VERSION = 1
MAX_BYTES = 2**20
_NAME = re.compile(r"[a-z0-9_]{1,64}")
_SUFFIX = ".state"
# One for the process, since two assistants may share a folder while one replaces the other.
_lock = threading.RLock()


class StateError(DunnockError):
    """Stored state cannot be read or written."""


class State:
    """JSON values by name, in `folder` or, without one, in memory. Safe to share among threads.

    A write has reached the disk when it returns. A crash leaves the old value or the new one.
    """

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder).absolute() if folder else None
        self._memory: dict[str, bytes] = {}
        if self.folder:
            weakref.finalize(self, os.close, _claim(self.folder))
            for path in self.folder.glob(f"[!.]*{_SUFFIX}"):
                _read(path)  # damage is reported at the start, not in the middle of a conversation

    def get(self, name: str, default: Any = None) -> Any:
        """A copy of the value."""
        path = self._path(name)
        if path and path.exists():
            return _read(path)
        return json.loads(self._memory[name])["value"] if name in self._memory else default

    def set(self, name: str, value: Any) -> None:
        """Replace the value. Raises StateError if it could not be stored."""
        path = self._path(name)
        try:
            record = {"format_version": FORMAT_VERSION, "crc32": _checksum(value), "value": value}
        except (TypeError, ValueError) as error:
            raise StateError(f"Cannot store '{name}': {error}.") from error
        if len(content := json.dumps(record).encode()) > MAX_BYTES:
            raise StateError(f"Cannot store '{name}': it is over {MAX_BYTES >> 20} MiB.")
        with _lock:
            if path:
                _write(path, content)
            else:
                self._memory[name] = content

    def update(self, name: str, change: Callable[[Any], Any], default: Any = None) -> None:
        """Store `change(value)`, with no other write in between."""
        with _lock:
            self.set(name, change(self.get(name, default)))

    def _path(self, name: str) -> Path | None:
        if not _NAME.fullmatch(name):
            raise StateError(f"{name!r} is no name for state. Use a to z, digits and underscores.")
        return self.folder and self.folder / f"{name}{_SUFFIX}"


def _checksum(value: Any) -> int:
    return zlib.crc32(json.dumps(value, allow_nan=False).encode())


def _claim(folder: Path) -> int:
    """Make the folder and keep other processes out of it, which would ring each timer twice."""
    import fcntl

    try:
        if not folder.is_dir():
            folder.mkdir(0o700, parents=True)
            _sync_folder(folder.parent)
        descriptor = os.open(folder / ".lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise StateError(f"Cannot keep state in {folder}: {error.strerror}.") from error
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        os.close(descriptor)
        raise StateError(f"Another assistant is using {folder}. Give each its own.") from error
    return descriptor


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            record = json.loads(file.read(MAX_BYTES))
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise StateError(
                f"{path} has format version {version}, and this Dunnock reads up to "
                f"{FORMAT_VERSION}. Upgrade Dunnock."
            )
        if record["crc32"] != _checksum(record["value"]):
            raise ValueError("it does not match its checksum")
    except OSError as error:
        raise StateError(f"Cannot read {path}: {error.strerror}.") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise StateError(
            f"{path} is damaged ({error}). Restore it, or move it away to start without it."
        ) from error
    return record["value"]


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("wb") as file:
            os.fchmod(file.fileno(), 0o600)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        _sync_folder(path.parent)
    except OSError as error:
        raise StateError(f"Cannot write {path}: {error.strerror}.") from error


def _sync_folder(folder: Path) -> None:
    """A new name is safe from a power cut only once its folder is on the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
