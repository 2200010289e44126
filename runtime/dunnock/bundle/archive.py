"""The bundle file: a zip of JSON, arrays and TFLite graphs. It holds nothing that can run."""

import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from dunnock.bundle.codec import from_json, to_json
from dunnock.bundle.graph import Graph
from dunnock.checksum import checksum
from dunnock.errors import BundleError

FORMAT_VERSION = 1
BUNDLE_NAME = "assistant.bundle"
MAX_UNPACKED_BYTES = 256 * 2**20
_MANIFEST = "manifest.json"

T = TypeVar("T")
Parts = dict[str, Any]
"""Part name to content: a record for `.json`, an array for `.npy`, bytes for `.tflite`."""


@dataclass(frozen=True, slots=True)
class Manifest:
    """What a bundle was made from, and how."""

    format_version: int
    fingerprint: str
    language: str
    quantization: str
    seed: int
    checksums: dict[str, str]


class Bundle:
    """The verified contents of a bundle, in memory."""

    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], name: str) -> None:
        self.manifest = manifest
        self.name = name
        self._files = files

    @classmethod
    def pack(
        cls, parts: Parts, *, fingerprint: str, language: str, quantization: str, seed: int
    ) -> "Bundle":
        """Make a bundle from what training produced."""
        files = {name: _encode(name, parts[name]) for name in sorted(parts)}
        checksums = {name: checksum(content) for name, content in files.items()}
        manifest = Manifest(FORMAT_VERSION, fingerprint, language, quantization, seed, checksums)
        return cls(manifest, files, "the new bundle")

    @classmethod
    def open(cls, path: str | Path) -> "Bundle":
        """Read and verify a bundle. Raises BundleError with the cause."""
        if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113
            # A device or a pipe may never end.
            raise BundleError(f"Cannot read {path}: it is not a file.")
        with _reading(str(path)), zipfile.ZipFile(path) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
            if sum(sizes.values()) > MAX_UNPACKED_BYTES:
                raise BundleError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB.")

            def read(name: str) -> bytes:
                # A bounded read, because the declared size may be false.
                with archive.open(name) as member:
                    return member.read(sizes[name])

            header = read(_MANIFEST)
            if (version := json.loads(header)["format_version"]) > FORMAT_VERSION:
                raise BundleError(
                    f"{path} has format version {version}, and this Dunnock reads up to "
                    f"{FORMAT_VERSION}. Upgrade Dunnock."
                )
            manifest = from_json(Manifest, header)
            files = {name: read(name) for name in manifest.checksums}
            for name, content in files.items():
                if checksum(content) != manifest.checksums[name]:
                    raise ValueError(f"{name} does not match its checksum")
        return cls(manifest, files, str(path))

    def changed(self, parts: Parts, quantization: str) -> "Bundle":
        """A copy with these parts added or replaced. A part that is None is left out."""
        kept = {name: part for name, part in {**self._files, **parts}.items() if part is not None}
        return self.pack(
            kept,
            fingerprint=self.manifest.fingerprint,
            language=self.manifest.language,
            quantization=quantization,
            seed=self.manifest.seed,
        )

    def write(self, path: str | Path, *, compression_level: int = 9) -> None:
        """Write atomically: a crash leaves the old file or the new one, never a part."""
        path = Path(path)
        draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w") as archive:
                    header = to_json(self.manifest).encode()
                    for name, content in {_MANIFEST: header, **self._files}.items():
                        # A bare ZipInfo has a fixed date, so equal contents give equal files.
                        entry = zipfile.ZipInfo(name)
                        archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compression_level)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise BundleError(f"Cannot write {path}: {error.strerror}.") from error

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def record(self, name: str, kind: type[T]) -> T:
        """A `.json` part, as the dataclass that it was written from."""
        with _reading(self.name):
            return from_json(kind, self._files[name])

    def array(self, name: str) -> np.ndarray:
        """A `.npy` part: a read-only view of its bytes, so that a table is in memory once."""
        with _reading(self.name):
            file = io.BytesIO(content := self._files[name])
            np.lib.format.read_magic(file)
            shape, by_columns, dtype = np.lib.format.read_array_header_1_0(file)
            values = np.frombuffer(content, dtype, math.prod(shape), file.tell())
            return values.reshape(shape, order="F" if by_columns else "C")

    def content(self, name: str) -> bytes:
        """Any part, as it is stored."""
        with _reading(self.name):
            return self._files[name]

    def graph(self, name: str) -> Graph:
        """A `.tflite` part."""
        return Graph(self.content(name), f"{name} in {self.name}")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BundleError(f"Cannot read {name}: {error.strerror or error}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        OverflowError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise BundleError(
            f"{name} is damaged, cut short or not a bundle ({error}). Copy or train it again."
        ) from error


def _encode(name: str, part: Any) -> bytes:
    if isinstance(part, bytes):
        return part
    if name.endswith(".json"):
        return to_json(part).encode()
    buffer = io.BytesIO()
    np.save(buffer, part, allow_pickle=False)
    return buffer.getvalue()
