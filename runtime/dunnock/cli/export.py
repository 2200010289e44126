"""Make a bundle in another quantization from the last training, without training again."""

import argparse
import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.bundle.modes import (
    CHECKPOINT_SUFFIX,
    DEFAULT_QUANTIZATION,
    QUANTIZATIONS,
    checkpoint_path,
)
from dunnock.cli.main import DONE, FAILED
from dunnock.cli.outputs import check_bundle_output
from dunnock.cli.streams import tell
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
        help="default: %(default)s",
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
    check_bundle_output(output)
    require_training_packages("Exporting")

    from dunnock_training.checkpoint import Checkpoint

    checkpoint = Checkpoint.open(source)
    # This happens when the bundle was pulled from a colleague, and the checkpoint is one's own.
    is_newer = bundle.exists() and bundle.stat().st_mtime > source.stat().st_mtime
    if is_newer and Bundle.open(bundle).manifest.training != checkpoint.bundle.manifest.training:
        raise DunnockError(f"{bundle} comes from a later training than {source}. Train again.")
    return write_export(checkpoint, arguments.quantize, output, name)


def write_export(checkpoint: "Checkpoint", mode: str, output: Path, assistant: str | Path) -> int:
    """Export, check and write. `assistant` is what the user can name to try another mode."""
    from dunnock_training.export import WorseExportError, export

    try:
        bundle = export(checkpoint, mode, tell)
    except WorseExportError as error:
        finer = "float32" if mode == "float16" else "float16"
        command = shlex.join(["dunnock", "export", str(assistant), "--quantize", finer])
        tell(f"{error} Try: {command}")
        return FAILED
    bundle.write(output)
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.2f} MB, {mode}).")
    return DONE


def require_training_packages(task: str) -> None:
    if not all(map(find_spec, ("tensorflow", "sklearn", "tqdm"))):
        raise MissingExtraError(task, "train")
