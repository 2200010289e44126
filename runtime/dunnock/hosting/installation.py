"""The folder that `dunnock update` fills: numbered releases, and a file naming the one in use.

A release never changes once it has its number, so replacing that one file is the whole swap.
"""

import json
import logging
import os
import re
from pathlib import Path
from typing import NamedTuple

from dunnock.errors import DunnockError
from dunnock.system.durable import write_durably

FORMAT_VERSION = 1
POINTER_NAME = "dunnock-releases.json"
_RELEASES = "releases"
_MAX_POINTER_BYTES = 4096
_log = logging.getLogger(__name__)


class Releases(NamedTuple):
    """The number of the release in use, and of the one that a rollback returns to."""

    current: int | None = None
    previous: int | None = None


class Installation:
    """Reading needs no lock and no right to write."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.pointer = self.folder / POINTER_NAME
        self.releases = self.folder / _RELEASES
        self._has_warned = False

    @classmethod
    def at(cls, path: Path) -> "Installation | None":
        """The installation, if `path` is one."""
        return cls(path) if (path / POINTER_NAME).exists() else None

    def release(self, number: int) -> Path:
        """A release's project folder."""
        return self.releases / str(number)

    def numbers(self) -> list[int]:
        """The releases that are on the disk, newest first."""
        names = (path.name for path in self.releases.glob("*"))
        return sorted((int(n) for n in names if re.fullmatch("[1-9][0-9]{0,8}", n)), reverse=True)

    def read(self, may_guess: bool = True) -> Releases:
        """Which releases count. A robot must start, so a damaged file means the newest two."""
        try:
            with self.pointer.open("rb") as file:
                record = json.loads(file.read(_MAX_POINTER_BYTES))
            if (version := record["format_version"]) > FORMAT_VERSION:
                raise DunnockError(
                    f"{self.pointer} has format version {version}, and this Dunnock reads up to "
                    f"{FORMAT_VERSION}. Upgrade Dunnock."
                )
            named = Releases(record["current"], record["previous"])
            if any(number is not None and type(number) is not int for number in named):
                raise ValueError("a release is named by its number")
        except OSError as error:
            raise DunnockError(f"Cannot read {self.pointer}: {error.strerror}.") from error
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            if not may_guess:
                raise DunnockError(f"{self.pointer} is damaged ({error}).") from error
            if not self._has_warned:
                self._has_warned = True
                _log.error("%s is damaged (%s), so the newest release counts.", self.pointer, error)
            return Releases(*self.numbers()[:2])
        return named

    def write(self, releases: Releases) -> None:
        """Swap."""
        record = {"format_version": FORMAT_VERSION, **releases._asdict()}
        write_durably(self.pointer, f"{json.dumps(record)}\n".encode(), 0o644)

    def candidates(self) -> list[Path]:
        """The current release's folder, then the previous one's if there is one."""
        named = self.read()
        if named.current is None:
            raise DunnockError(
                f"{self.folder} holds no assistant yet. Run: dunnock update {self.folder} ASSISTANT"
            )
        return [self.release(number) for number in named if number is not None]


def hold_release(folder: Path) -> int | None:
    """If `folder` is a release, a descriptor that keeps updates from deleting it while open."""
    if folder.parent.name != _RELEASES or not Installation.at(folder.parent.parent):
        return None
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    return descriptor
