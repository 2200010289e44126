"""Train a project and write its quantized bundle. The same files and seed give the same bundle."""

import argparse
import importlib.util
import os
import sys
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.cli.main import DONE
from dunnock.dialogue.contradictions import find_contradictions
from dunnock.errors import BundleError, DunnockError, MissingExtraError, ProjectError
from dunnock.project.reader import read_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path, help="a Rasa 3 project folder")
    parser.add_argument(
        "-o", "--output", metavar="BUNDLE", type=Path, help=f"default: PROJECT/{BUNDLE_NAME}"
    )
    parser.add_argument(
        "--seed", metavar="N", type=_seed, help="default: config.yml's random_seed, or else 0"
    )
    parser.add_argument(
        "--quantize", choices=("int8", "float32"), default="int8", help="default: int8"
    )


def run(arguments: argparse.Namespace) -> int:
    project = read_project(arguments.project)
    problems = [*project.problems, *find_contradictions(project)]
    if any(problem.is_error for problem in problems):
        raise ProjectError(problems)
    for warning in problems:
        print(warning, file=sys.stderr)
    output: Path = arguments.output or project.folder / BUNDLE_NAME
    _check_output(output)
    if not all(map(importlib.util.find_spec, ("tensorflow", "sklearn", "tqdm"))):
        raise MissingExtraError("Training", "train")

    from dunnock_training.train import train

    bundle = train(
        project, seed=arguments.seed, quantization=arguments.quantize, show_progress=True
    )
    bundle.write(output)
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.2f} MB, {arguments.quantize}).")
    return DONE


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 to {2**31 - 1}")
    return int(text)


def _check_output(path: Path) -> None:
    """Find out before training, not after it, and never replace a file that is no bundle."""
    if path.is_dir():
        raise DunnockError(f"{path} is a folder. Name a file, such as {path / BUNDLE_NAME}.")
    if not path.parent.is_dir():
        raise DunnockError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK):
        raise DunnockError(f"Cannot write {path}: its folder is read-only. Choose another with -o.")
    if path.exists() and path.suffix != ".bundle" and not _is_replaceable(path):
        raise DunnockError(f"{path} exists and is not a bundle, so it was not replaced.")


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        return not path.stat().st_size or bool(Bundle.open(path))
    except BundleError:
        return False
