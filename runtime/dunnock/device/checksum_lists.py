"""Lists of SHA-256 checksums as `sha256sum` writes them. Each release and each pack has one."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from dunnock.errors import DunnockError

_MAX_BYTES = 8 * 2**20
_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *](.+)")
# Control characters, backslashes, bytes that are not UTF-8, and a space at the end.
_UNLISTABLE = re.compile(r"[\x00-\x1f\\\udc80-\udcff]| $")

Checksums = dict[str, str]
"""Each file's SHA-256, by its path within the folder."""


def hash_files(files: Mapping[str, Path]) -> Checksums:
    """Raises DunnockError for a name that a list cannot hold."""
    checksums = {}
    for name, path in files.items():
        if _UNLISTABLE.search(name):
            raise DunnockError(f"Rename {str(path)!r}: a checksum file cannot hold that name.")
        with path.open("rb") as file:
            checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def listing(checksums: Checksums) -> bytes:
    """The content of the list's file."""
    return "".join(f"{checksum}  {name}\n" for name, checksum in checksums.items()).encode()


def read_listing(path: Path) -> Checksums:
    """Raises DunnockError, with the line, if the file is no such list."""
    if path.stat().st_size > _MAX_BYTES:
        raise DunnockError(f"{path} is over {_MAX_BYTES >> 20} MiB.")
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
