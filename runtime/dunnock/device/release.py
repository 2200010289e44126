"""A release: the files of an assistant that go to the robot, with a checksum for each."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME
from dunnock.bundle.modes import CHECKPOINT_SUFFIX
from dunnock.device.checksum_lists import Checksums, differences, hash_files, listing, read_listing
from dunnock.errors import DunnockError
from dunnock.hosting.installation import Installation
from dunnock.hosting.rejected import FILE_NAME as REJECTED_NAME

CHECKSUMS_NAME = "assistant.sha256"
MAX_FILES = 20_000
MAX_BYTES = 2**30
_LEFT_OUT_NAMES = ("__pycache__", "node_modules", CHECKSUMS_NAME, REJECTED_NAME)
# The float training, stored state, and the models that Rasa trained.
_LEFT_OUT_ENDINGS = (CHECKPOINT_SUFFIX, ".state", ".tar.gz")


class Release:
    """What is to be copied: a project folder's files, and perhaps another bundle than its own."""

    def __init__(self, folder: Path | None, bundle: Path) -> None:
        """Raises DunnockError if the folder does not match the checksums that it came with."""
        self.checksums = verified_checksums(folder) if folder else {}
        self._files = {name: folder / name for name in self.checksums} if folder else {}
        self._files[BUNDLE_NAME] = bundle
        self.checksums |= hash_files({BUNDLE_NAME: bundle})

    def copy_to(self, target: Path) -> None:
        """Fill a new folder, and list the checksums there.

        A file that not everyone could read is only for its owner and the group of `target.parent`.
        """
        target.mkdir(parents=True, exist_ok=True)
        group = target.parent.stat().st_gid
        for name, origin in self._files.items():
            copy = target / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            mode = origin.stat().st_mode
            copy.touch(0o600)
            shutil.copyfile(origin, copy)
            with suppress(PermissionError):  # some file systems have neither modes nor owners
                allowed = 0o777 if mode & stat.S_IROTH or name == BUNDLE_NAME else 0o770
                copy.chmod((0o755 if mode & stat.S_IXUSR else 0o644) & allowed)
                os.chown(copy, -1, group)
        (target / CHECKSUMS_NAME).write_bytes(listing(dict(sorted(self.checksums.items()))))
        with suppress(PermissionError):  # whatever the umask, the service's user must get in
            (target / CHECKSUMS_NAME).chmod(0o644)
            for folder in {parent for name in self._files for parent in Path(name).parents}:
                (target / folder).chmod(0o755)


def checksums_of(folder: Path) -> Checksums:
    """Of a project folder's deployable files as they are now. Links count as what they lead to."""
    files, size = {}, 0
    for path in _walk(folder):
        files[path.relative_to(folder).as_posix()] = path
        size += path.stat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise DunnockError(
                f"{folder} holds more than {MAX_FILES:,} files or {MAX_BYTES >> 30} GiB. "
                "Move out of it what the robot does not need."
            )
    return hash_files(files)


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        name = path.name
        if name.startswith(".") or name in _LEFT_OUT_NAMES or name.endswith(_LEFT_OUT_ENDINGS):
            continue
        mode = path.stat().st_mode  # unlike `is_file`, this reports a broken link
        if stat.S_ISREG(mode):
            yield path
        elif stat.S_ISDIR(mode):
            if any(map(path.samefile, above)):
                raise DunnockError(f"{path} leads back to a folder that holds it.")
            if not ((path / "pyvenv.cfg").exists() or Installation.at(path)):
                yield from _walk(path, (*above, path))


def recorded_checksums(folder: Path) -> Checksums | None:
    """What the folder's checksum file lists, if it has one."""
    path = folder / CHECKSUMS_NAME
    return read_listing(path) if path.is_file() else None


def verified_checksums(folder: Path) -> Checksums:
    """A folder's checksums. Raises DunnockError if its checksum file lists others."""
    present, recorded = checksums_of(folder), recorded_checksums(folder)
    if recorded is not None and (faults := differences(recorded, present)):
        raise DunnockError(
            f"{folder} does not match its {CHECKSUMS_NAME}. {' '.join(faults[:10])} Copy it "
            f"again or, if you changed it on purpose, delete {CHECKSUMS_NAME}."
        )
    return present


def is_intact(folder: Path) -> bool:
    """Whether a release is exactly as it was written."""
    with suppress(DunnockError, OSError):
        return recorded_checksums(folder) == checksums_of(folder)
    return False


def has_extra_files(folder: Path) -> bool:
    """Whether a release holds anything that checksums do not cover, other than bytecode."""
    others = set(folder.rglob("*")) - {*_walk(folder), folder / CHECKSUMS_NAME}
    return any(not path.is_dir() and path.suffix != ".pyc" for path in others)
