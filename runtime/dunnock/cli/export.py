"""Make a bundle in another quantization from the last training, without training again."""

import argparse
import os
import shlex
import sys
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from dunnock.bundle.archive import BUNDLE_NAME, MANIFEST, Bundle
from dunnock.bundle.modes import (
    CHECKPOINT_SUFFIX,
    DEFAULT_QUANTIZATION,
    QUANTIZATIONS,
    checkpoint_path,
)
from dunnock.cli.main import DONE, FAILED
from dunnock.errors import DunnockError, MissingExtraError
from dunnock.hosting.locating import SHIPPED

if TYPE_CHECKING:
    from dunnock_training.checkpoint import Checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "assistant", metavar="ASSISTANT", help="a trained project folder, bundle or checkpoint"
    )
    add_export_options(parser, "default: replace the assistant's bundle")


def add_export_options(parser: argparse.ArgumentParser, output_help: str) -> None:
    parser.add_argument("-o", "--output", metavar="BUNDLE", type=Path, help=output_help)
    parser.add_argument(
        "--quantize",
        choices=QUANTIZATIONS,
        default=DEFAULT_QUANTIZATION,
        help=f"default: {DEFAULT_QUANTIZATION}",
    )


def run(arguments: argparse.Namespace) -> int:
    path = Path(name := arguments.assistant)
    bundle = path / BUNDLE_NAME if path.is_dir() else path
    if bundle.suffix == CHECKPOINT_SUFFIX:
        bundle = bundle.with_suffix(".bundle")
    if not (source := checkpoint_path(bundle)).exists():
        raise DunnockError(
            f"{name} comes without its training. Run: dunnock init {name} DIR; dunnock train DIR"
            if name in SHIPPED
            else f"There is no {source} to export from. `dunnock train` writes it."
        )
    output: Path = arguments.output or bundle
    check_output(output)
    require_training_packages("Exporting")

    from dunnock_training.checkpoint import Checkpoint

    checkpoint = Checkpoint.open(source)
    if _is_from_a_later_training(bundle, source, checkpoint):
        raise DunnockError(f"{bundle} comes from a later training than {source}. Train again.")
    return write_export(checkpoint, arguments.quantize, output, name)


def write_export(checkpoint: "Checkpoint", mode: str, output: Path, assistant: str | Path) -> int:
    """Export, check and write. `assistant` is what the user can name to try another mode."""
    from dunnock_training.export import WorseExportError, export

    try:
        bundle = export(checkpoint, mode, lambda note: print(note, file=sys.stderr))
    except WorseExportError as error:
        finer = "float32" if mode == "float16" else "float16"
        command = shlex.join(["dunnock", "export", str(assistant), "--quantize", finer])
        print(f"{error} Try: {command}", file=sys.stderr)
        return FAILED
    bundle.write(output)
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.2f} MB, {mode}).")
    return DONE


def require_training_packages(task: str) -> None:
    from importlib.util import find_spec

    if not all(map(find_spec, ("tensorflow", "sklearn", "tqdm"))):
        raise MissingExtraError(task, "train")


def check_output(path: Path) -> None:
    """Find out before training, not after it, and never replace a file that is no bundle."""
    if path.is_dir():
        raise DunnockError(f"{path} is a folder. Name a file, such as {path / BUNDLE_NAME}.")
    if not path.parent.is_dir():
        raise DunnockError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK):
        raise DunnockError(f"Cannot write {path}: its folder is read-only. Choose another with -o.")
    if path.suffix == CHECKPOINT_SUFFIX:
        raise DunnockError(f"{path} is a name for a checkpoint. End a bundle's name in .bundle.")
    if path.exists() and path.suffix != ".bundle" and not is_replaceable(path):
        raise DunnockError(f"{path} exists and is not a bundle, so it was not replaced.")


def is_replaceable(path: Path) -> bool:
    """Whether an existing file is empty, or a bundle or checkpoint of any version."""
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return b'"format_version"' in archive.open(MANIFEST).read(100)
    except (zipfile.BadZipFile, KeyError):
        return not path.stat().st_size


def _is_from_a_later_training(bundle: Path, source: Path, checkpoint: "Checkpoint") -> bool:
    """As when the bundle was pulled from a colleague, and the checkpoint is one's own."""
    if not bundle.exists() or bundle.stat().st_mtime <= source.stat().st_mtime:
        return False
    return Bundle.open(bundle).manifest.training != checkpoint.bundle.manifest.training
