"""Reads a zip file in bounded time and memory, whatever it claims about itself."""

import io
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_CHUNK_BYTES = 2**16
_MAX_DIRECTORY_BYTES = 2**20


class _ShortReads(io.BufferedReader):
    """`zipfile` reads its whole directory at once, and makes an object of every entry."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _MAX_DIRECTORY_BYTES:
            raise ValueError("it lists too many parts")
        return super().read(size)


@contextmanager
def open_zip(path: str | Path) -> Iterator[zipfile.ZipFile]:
    """Raises OSError, ValueError or what `zipfile` raises."""
    with _ShortReads(io.FileIO(path)) as file, zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            # `zipfile` sets no bound on what a chunk of bzip2 or LZMA unpacks to.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError(f"{entry.filename} is not compressed with deflate")
        yield archive


def unzipped(archive: zipfile.ZipFile, name: str) -> bytes:
    """At most the declared size of a member. `ZipFile.read` would hold it twice, or more."""
    content = io.BytesIO()
    with archive.open(name) as member:
        shutil.copyfileobj(member, content, _CHUNK_BYTES)
    return content.getvalue()
