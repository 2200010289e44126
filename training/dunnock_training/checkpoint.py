"""A finished training in full precision, from which a bundle of any mode is exported."""

from dataclasses import dataclass
from pathlib import Path

from dunnock.bundle.archive import Bundle
from dunnock.errors import BundleError

PROBES_PART = "probes.json"
FROZEN_SUFFIX = ".pb"
"""Beside each TFLite graph is its frozen TensorFlow graph, named with this suffix."""
_MAX_BYTES = 4 * 2**30


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """The float32 bundle, plus frozen TensorFlow graphs and labelled samples (the probes)."""

    bundle: Bundle

    @classmethod
    def open(cls, path: Path) -> "Checkpoint":
        """Read and verify a checkpoint. Raises BundleError with the cause."""
        if PROBES_PART not in (bundle := Bundle.open(path, max_bytes=_MAX_BYTES)):
            raise BundleError(f"{path} is a bundle, not a checkpoint. Train again.")
        return cls(bundle)

    def write(self, path: Path) -> None:
        """Write atomically."""
        self.bundle.write(path)
