"""The bundle file: a zip of JSON, arrays and TFLite graphs. It holds nothing that can run."""

import io
import json
import math
import os
import shutil
import struct
import tokenize
import zlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from dunnock.bundle.codec import from_json, to_json
from dunnock.bundle.graph import Graph
from dunnock.checksum import checksum
from dunnock.errors import BundleError
from dunnock.system.durable import write_durably

FORMAT_VERSION = 2
BUNDLE_NAME = "assistant.bundle"
MAX_UNPACKED_BYTES = 256 * 2**20
MAX_JSON_BYTES = 32 * 2**20
MAX_JSON_VALUES = 2_000_000
"""In one part. Each takes up to a hundred bytes once it is read."""
MANIFEST = "manifest.json"
_MAX_DIRECTORY_BYTES = 2**20
_CHUNK_BYTES = 2**16
_SIGNS_OF_DAMAGE = (
    *(BadZipFile, zlib.error, struct.error, EOFError),
    *(SyntaxError, tokenize.TokenError),  # from an array's header
    *(ArithmeticError, LookupError, RuntimeError, TypeError, ValueError),
)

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

    @property
    def training(self) -> tuple[str, int]:
        """What all modes of one training have in common."""
        return self.fingerprint, self.seed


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
        manifest = Manifest(FORMAT_VERSION, fingerprint, language, quantization, seed, {})
        return cls(manifest, {}, "").changed(parts, quantization)

    @classmethod
    def open(cls, path: str | Path, *, max_bytes: int = MAX_UNPACKED_BYTES) -> "Bundle":
        """Read, verify and, if it is old, upgrade a bundle. Raises BundleError with the cause."""
        if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113
            # A device or a pipe may never end.
            raise BundleError(f"Cannot read {path}: it is not a file.")
        with _reading(str(path)), _ShortReads(io.FileIO(path)) as file, ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > max_bytes:
                raise BundleError(f"{path} unpacks to more than {max_bytes >> 20} MiB.")
            header = _bounded_json(_unzipped(archive, MANIFEST), MANIFEST, path)
            if (version := json.loads(header)["format_version"]) > FORMAT_VERSION:
                raise BundleError(
                    f"{path} has format version {version}, and this Dunnock reads up to "
                    f"{FORMAT_VERSION}. Upgrade Dunnock."
                )
            manifest = from_json(Manifest, header)
            files = {name: _unzipped(archive, name) for name in manifest.checksums}
            for name, content in files.items():
                if checksum(content) != manifest.checksums[name]:
                    raise ValueError(f"{name} does not match its checksum")
            bundle = cls(manifest, files, str(path))
            if version < FORMAT_VERSION:
                from dunnock.bundle.upgrade import upgraded_parts

                parts = upgraded_parts(bundle, manifest.language)
                bundle = bundle.changed(parts, manifest.quantization)
                bundle.name = str(path)
        return bundle

    def changed(self, parts: Parts, quantization: str) -> "Bundle":
        """A copy with these parts added or replaced. A part that is None is left out."""
        merged = sorted({**self._files, **parts}.items())
        files = {name: _encode(name, part) for name, part in merged if part is not None}
        checksums = {name: checksum(content) for name, content in files.items()}
        manifest = replace(self.manifest, format_version=FORMAT_VERSION, quantization=quantization)
        return type(self)(replace(manifest, checksums=checksums), files, "the new bundle")

    def write(self, path: str | Path) -> None:
        """Write atomically: a crash leaves the old file or the new one, never a part."""
        wants_smallest = self.manifest.quantization == "int4"
        with ZipFile(file := io.BytesIO(), "w") as archive:
            for name, content in {MANIFEST: to_json(self.manifest).encode(), **self._files}.items():
                # Weights hardly shrink, and inflating them would take a tenth of each start.
                shrinks = len(zlib.compress(sample := content[:_CHUNK_BYTES])) < 0.72 * len(sample)
                method = ZIP_DEFLATED if shrinks or wants_smallest else ZIP_STORED
                # A bare ZipInfo has a fixed date, so equal contents give equal files.
                archive.writestr(ZipInfo(name), content, method, 9)
        try:
            write_durably(Path(path), file.getvalue(), mode=None, has_one_writer=False)
        except OSError as error:
            raise BundleError(f"Cannot write {path}: {error.strerror}.") from error

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def record(self, name: str, kind: type[T]) -> T:
        """A `.json` part, as the dataclass that it was written from."""
        with _reading(self.name):
            return from_json(kind, _bounded_json(self._files[name], name, self.name))

    def array(self, name: str, shape: tuple[int | None, ...] | None = None) -> np.ndarray:
        """A `.npy` part: a read-only view of its bytes, so that a table is in memory once.

        It must hold finite numbers, and have `shape`, in which None stands for any length.
        """
        with _reading(self.name):
            file = io.BytesIO(content := self._files[name])
            np.lib.format.read_magic(file)
            stored, by_columns, dtype = np.lib.format.read_array_header_1_0(file)
            values = np.frombuffer(content, dtype, math.prod(stored), file.tell())
            if dtype.kind not in "iuf" or not _are_finite(values):
                raise ValueError(f"{name} holds something other than numbers")
            values = values.reshape(stored, order="F" if by_columns else "C")
            if shape is not None and not _has_shape(values, shape):
                raise ValueError(f"{name} has the shape {stored}, which the other parts rule out")
            return values

    def content(self, name: str) -> bytes:
        """Any part, as it is stored."""
        with _reading(self.name):
            return self._files[name]

    def graph(self, name: str) -> Graph:
        """A `.tflite` part."""
        return Graph(self.content(name), f"{name} in {self.name}")

    def assembling(self) -> AbstractContextManager[None]:
        """For code that puts parts together. Where they do not fit, it raises BundleError."""
        return _reading(self.name)


class _ShortReads(io.BufferedReader):
    """Bounds the zip's directory, which `zipfile` reads at once and turns into objects."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _MAX_DIRECTORY_BYTES:
            raise ValueError("it lists too many parts")
        return super().read(size)


def _unzipped(archive: ZipFile, name: str) -> bytes:
    """At most the declared size of a member. `ZipFile.read` would hold it twice, or more."""
    # `zipfile` sets no bound on what a chunk of bzip2 or LZMA unpacks to.
    if archive.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(f"{name} is not compressed with deflate")
    with archive.open(name) as member:
        shutil.copyfileobj(member, content := io.BytesIO(), _CHUNK_BYTES)
    return content.getvalue()


def _bounded_json(content: bytes, name: str, path: str | Path) -> bytes:
    # Every value but the first follows one of these marks.
    is_large = len(content) > MAX_JSON_VALUES and sum(map(content.count, b",:[")) > MAX_JSON_VALUES
    if is_large or len(content) > MAX_JSON_BYTES:
        raise BundleError(
            f"{name} in {path} has more than {MAX_JSON_VALUES:,} values or "
            f"{MAX_JSON_BYTES >> 20} MiB. Train with fewer stories or lookup values."
        )
    return content


def _are_finite(values: np.ndarray) -> bool:
    if values.dtype.kind != "f":
        return True
    chunks = range(0, len(values), 2**20)  # a mask of a whole table would be a quarter its size
    return all(np.isfinite(values[start : start + 2**20]).all() for start in chunks)


def _has_shape(array: np.ndarray, shape: tuple[int | None, ...]) -> bool:
    pairs = zip(shape, array.shape, strict=False)
    return array.ndim == len(shape) and all(wanted in (None, found) for wanted, found in pairs)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BundleError(f"Cannot read {name}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise BundleError(f"There is not enough memory to load {name}.") from error
    except _SIGNS_OF_DAMAGE as error:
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
