"""The ways in which a training can be quantized, and where the training is kept for that."""

from pathlib import Path

QUANTIZATIONS = ("float32", "float16", "int8", "int8-full", "int4")
DEFAULT_QUANTIZATION = "int8"
CHECKPOINT_SUFFIX = ".checkpoint"


def checkpoint_path(bundle: Path) -> Path:
    """The file beside a bundle from which its other modes are exported."""
    return bundle.with_name(bundle.name.removesuffix(".bundle") + CHECKPOINT_SUFFIX)
