"""A release: the files of an assistant that go to the robot, with a checksum for each."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME
from dunnock.bundle.modes import CHECKPOINT_SUFFIX
from dunnock.errors import DunnockError
from dunnock.hosting.installation import Installation
from dunnock.hosting.rejected import FILE_NAME as REJECTED_NAME

CHECKSUMS_NAME = "assistant.sha256"
MAX_FILES = 20_000
MAX_BYTES = 2**30
_MAX_LIST_BYTES = 8 * 2**20
_LEFT_OUT_NAMES = ("__pycache__", "node_modules", CHECKSUMS_NAME, REJECTED_NAME)
# The float training, stored state, and the models that Rasa trained.
_LEFT_OUT_ENDINGS = (CHECKPOINT_SUFFIX, ".state", ".tar.gz")
_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *](.+)")

Checksums = dict[str, str]
"""Each file's SHA-256, by its path within the folder."""


def release_files(folder: Path) -> list[str]:
    """The paths within a project folder that are deployed. Links count as what they lead to."""
    names, size = [], 0
    for path, status in _walk(folder, ()):
        names.append(path.relative_to(folder).as_posix())
        size += status.st_size
        if len(names) > MAX_FILES or size > MAX_BYTES:
            raise DunnockError(
                f"{folder} holds more than {MAX_FILES:,} files or {MAX_BYTES >> 30} GiB. "
                "Move out of it what the robot does not need."
            )
    return names


def _walk(
    folder: Path, above: tuple[tuple[int, int], ...]
) -> Iterator[tuple[Path, os.stat_result]]:
    for path in sorted(folder.iterdir()):
        name = path.name
        if name.startswith(".") or name in _LEFT_OUT_NAMES or name.endswith(_LEFT_OUT_ENDINGS):
            continue
        if re.search(r"[\x00-\x1f\\\udc80-\udcff]| $", name):
            raise DunnockError(f"Rename {str(path)!r}: a checksum file cannot hold that name.")
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            yield path, status
        elif stat.S_ISDIR(status.st_mode):
            if (identity := (status.st_dev, status.st_ino)) in above:
                raise DunnockError(f"{path} leads back to a folder that holds it.")
            if not ((path / "pyvenv.cfg").exists() or Installation.at(path)):
                yield from _walk(path, (*above, identity))


def checksums_of(folder: Path) -> Checksums:
    """Of the files as they are now."""
    return {name: file_checksum(folder / name) for name in release_files(folder)}


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def recorded_checksums(folder: Path) -> Checksums | None:
    """What the folder's checksum file lists, if it has one. `sha256sum` writes the same format."""
    path = folder / CHECKSUMS_NAME
    if not path.is_file():
        return None
    if path.stat().st_size > _MAX_LIST_BYTES:
        raise DunnockError(f"{path} is over {_MAX_LIST_BYTES >> 20} MiB.")
    recorded = {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1):
        if found := _LINE.fullmatch(line.rstrip(" \t")):
            recorded[found[2].removeprefix("./")] = found[1].lower()
        elif line.strip():
            raise DunnockError(
                f"{path}:{number}: expected a SHA-256 checksum, two spaces and a path, in UTF-8."
            )
    return recorded


def differences(recorded: Checksums, present: Checksums) -> list[str]:
    """A line for each file that is missing, changed or new."""
    return [
        f"{name} is missing."
        if name not in present
        else f"{name} {'has changed' if name in recorded else 'is not listed'}."
        for name in sorted(recorded.keys() | present.keys())
        if recorded.get(name) != present.get(name)
    ]


def is_intact(folder: Path) -> bool:
    """Whether a release is exactly as it was written."""
    with suppress(DunnockError, OSError):
        return recorded_checksums(folder) == checksums_of(folder)
    return False


def has_extra_files(folder: Path) -> bool:
    """Whether a release holds anything that checksums do not cover, other than bytecode."""
    known = {*release_files(folder), CHECKSUMS_NAME}
    files = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    return any(path.as_posix() not in known and path.suffix != ".pyc" for path in files)


def verified_checksums(source: Path) -> Checksums:
    """A folder's checksums. Raises DunnockError if it came with others."""
    present, recorded = checksums_of(source), recorded_checksums(source)
    if recorded is not None and (faults := differences(recorded, present)):
        raise DunnockError(
            f"{source} does not match its {CHECKSUMS_NAME}. {' '.join(faults[:10])} Copy it "
            f"again or, if you changed it on purpose, delete {CHECKSUMS_NAME}."
        )
    return present


def copy_release(source: Path, target: Path) -> None:
    """Copy an assistant into a new folder, and list its checksums there."""
    checksums = verified_checksums(source)
    copy_files({name: source / name for name in checksums}, checksums, target)


def copy_files(origins: dict[str, Path], checksums: Checksums, target: Path) -> None:
    """Make a release of these files.

    One that not everyone could read is only for its owner and the group of the folder above.
    """
    target.mkdir(parents=True, exist_ok=True)
    group = target.parent.stat().st_gid
    for name, origin in origins.items():
        copy = target / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        mode = origin.stat().st_mode
        copy.touch(0o600)
        shutil.copyfile(origin, copy)
        with suppress(PermissionError):  # some file systems have neither modes nor owners
            is_public = mode & stat.S_IROTH or name == BUNDLE_NAME
            copy.chmod((0o755 if mode & stat.S_IXUSR else 0o644) & (0o777 if is_public else 0o770))
            os.chown(copy, -1, group)
    listing = "".join(f"{checksums[name]}  {name}\n" for name in sorted(checksums))
    (target / CHECKSUMS_NAME).write_text(listing, "utf-8")
    with suppress(PermissionError):  # whatever the umask, the service's user must get in
        (target / CHECKSUMS_NAME).chmod(0o644)
        for folder in {parent for name in origins for parent in Path(name).parents}:
            (target / folder).chmod(0o755)
