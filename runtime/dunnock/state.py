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
from dunnock.system.durable import sync, write_durably

FORMAT_VERSION = 1
MAX_BYTES = 2**20
_NAME = re.compile(r"[a-z0-9_]{1,64}")
_SUFFIX = ".state"
# One for the process, since two assistants may share a folder while one replaces the other.
_lock = threading.RLock()
# Closing any descriptor of a file ends the process's lock on it, so they share one claim too.
_claims: "weakref.WeakValueDictionary[tuple[int, int], _Claim]" = weakref.WeakValueDictionary()


class StateError(DunnockError):
    """Stored state cannot be read or written."""


class FolderError(StateError):
    """The state folder cannot be had at all: it is in use, or may not be written."""


class State:
    """JSON values by name, in `folder` or, without one, in memory. Safe to share among threads.

    A write has reached the disk when it returns. A crash leaves the old value or the new one.
    """

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder).absolute() if folder else None
        self._memory: dict[str, bytes] = {}
        if self.folder:
            self._claim = _claim(self.folder)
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


def user_folder(name: str) -> Path:
    """A state folder of this name among the user's own, as the XDG specification places them."""
    base = Path(os.environ.get("XDG_STATE_HOME", ""))
    if not base.is_absolute():
        # Unlike Path.home, this does not raise for a user who has no home.
        home = Path(os.path.expanduser("~"))  # noqa: PTH111
        if not (home.is_absolute() and os.access(home, os.W_OK)):
            raise FolderError("This user has no home folder to write in.")
        base = home / ".local/state"
    return base / "dunnock" / name


def _checksum(value: Any) -> int:
    return zlib.crc32(json.dumps(value, allow_nan=False).encode())


class _Claim:
    """While it lives, other processes are kept out, for they would ring each timer twice."""

    def __init__(self, folder: Path) -> None:
        import fcntl

        descriptor = os.open(folder / ".lock", os.O_RDWR | os.O_CREAT, 0o600)
        weakref.finalize(self, os.close, descriptor)
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            raise FolderError(f"Another assistant is using {folder}. Give each its own.") from error


def _claim(folder: Path) -> _Claim:
    try:
        if not folder.is_dir():
            folder.mkdir(0o700, parents=True)
            sync(folder.parent)
        status = folder.stat()
        with _lock:
            key = status.st_dev, status.st_ino
            return _claims.get(key) or _claims.setdefault(key, _Claim(folder))
    except OSError as error:
        raise FolderError(f"Cannot keep state in {folder}: {error.strerror}.") from error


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
    try:
        write_durably(path, content)
    except OSError as error:
        raise StateError(f"Cannot write {path}: {error.strerror}.") from error
