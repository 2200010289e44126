"""Installs an assistant so that a kill or a full disk at any moment leaves a whole one in use.

A release is built and tested under a hidden name, put on the disk, and only then given its number.
One that is no longer needed takes a hidden name again before it is deleted.
"""

import compileall
import fcntl
import logging
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.device import release
from dunnock.errors import DunnockError
from dunnock.hosting.installation import Installation, Releases
from dunnock.hosting.locating import locate
from dunnock.system.durable import draft_of, sync, sync_tree

_LOCK_NAME = ".dunnock-lock"
_SCRAP = ".dunnock-scrap-"
_log = logging.getLogger(__name__)


class RefusedUpdateError(DunnockError):
    """The new assistant failed its self-test, and nothing was changed."""


def update(folder: Path, source: str | Path, test: Callable[[Path], None]) -> int | None:
    """Install `source` in `folder`. Gives the release's number, or None if it is in use already.

    A bundle alone takes the place of the current release's bundle. `test` is given the copy that
    would be installed, and raises to refuse it.
    """
    bundle, project = locate(source)
    Bundle.open(bundle)
    installation = _claimed(folder)
    with _locked(installation):
        if not installation.pointer.exists():
            installation.write(Releases())
        named = installation.read()
        if not bundle.resolve().is_relative_to(installation.folder.resolve()):
            _tidy(installation, named)  # makes room, unless the source is itself an old release
        intact = [n for n in named if n and release.is_intact(installation.release(n))]
        in_use = installation.release(named.current) if named.current else None
        new = release.Release(project or in_use, bundle)
        is_intact = named.current in intact
        if in_use and is_intact and release.recorded_checksums(in_use) == new.checksums:
            return None

        number = max(n or 0 for n in (*named, *installation.numbers())) + 1
        with _staged(installation) as draft:
            new.copy_to(draft)
            # The service cannot write bytecode, and would compile the actions at every start.
            compileall.compile_dir(draft, quiet=2)
            sync_tree(draft)
            test(draft)
            draft.rename(installation.release(number))
        sync(installation.releases)
        # The previous release is the last intact one, so that a rollback always has a good target.
        named = Releases(number, next(iter(intact), named.current))
        installation.write(named)
        _tidy(installation, named)
        return number


def roll_back(folder: Path) -> int:
    """Exchange the current release and the previous one. Gives the number now in use."""
    installation = installed(folder)
    with _locked(installation):
        current, previous = installation.read()
        if previous is None:
            raise DunnockError(f"{folder} has no previous release to go back to.")
        Bundle.open(installation.release(previous) / BUNDLE_NAME)
        release.verified_checksums(installation.release(previous))
        installation.write(Releases(previous, current))
        return previous


def installed(folder: Path) -> Installation:
    """Raises DunnockError unless `update` has made this folder."""
    if not (installation := Installation.at(folder)):
        raise DunnockError(f"Nothing is installed in {folder}. Run: dunnock update {folder} NEW")
    return installation


def _claimed(folder: Path) -> Installation:
    """The installation in a folder that is one already, or is new or empty."""
    installation = Installation(folder)
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        sync(installation.folder.parent)
    # The first two are what a first update leaves if it is killed at once.
    harmless = {_LOCK_NAME, draft_of(installation.pointer).name, "lost+found"}
    is_empty = folder.is_dir() and harmless.issuperset(path.name for path in folder.iterdir())
    if not (is_empty or installation.pointer.exists()):
        raise DunnockError(
            f"{folder} is not empty, and `dunnock update` did not make it, so it is left alone. "
            "Name a new folder to install into, and after it the assistant to install."
        )
    return installation


@contextmanager
def _locked(installation: Installation) -> Iterator[None]:
    """One update at a time, with OSErrors explained. A killed update's lock ends with it."""
    try:
        descriptor = os.open(installation.folder / _LOCK_NAME, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
        finally:
            os.close(descriptor)
    except BlockingIOError as error:
        raise DunnockError(f"Another update of {installation.folder} is under way.") from error
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise DunnockError(
            f"Cannot update {installation.folder}: {error.strerror}{place}."
        ) from error


@contextmanager
def _staged(installation: Installation) -> Iterator[Path]:
    """A hidden place for a new release. It is deleted unless the block renames it."""
    releases = installation.releases
    if not releases.is_dir():
        releases.mkdir()
        sync(installation.folder)
    with suppress(PermissionError):
        releases.chmod(0o755)
        os.chown(releases, -1, installation.folder.stat().st_gid)
    draft = _scrap(installation)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _scrap(installation: Installation) -> Path:
    return installation.releases / f"{_SCRAP}{secrets.token_hex(4)}"


def _tidy(installation: Installation, named: Releases) -> None:
    """Delete old releases and what killed updates left, but nothing that anyone else wrote."""
    for number in set(installation.numbers()).difference(named):
        with suppress(OSError):
            _retire(installation, installation.release(number))
    for scrap in installation.releases.glob(f"{_SCRAP}*"):
        shutil.rmtree(scrap, ignore_errors=True)


def _retire(installation: Installation, folder: Path) -> None:
    """Hide an unchanged release for deletion. Raises OSError while an assistant runs from it."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if release.is_intact(folder) and not release.has_extra_files(folder):
            folder.rename(_scrap(installation))
        else:
            _log.warning("%s was changed, so it is kept. Delete it if you do not need it.", folder)
    finally:
        os.close(descriptor)
