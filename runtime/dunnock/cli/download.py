"""Fetch speech models and verify them. A model is fetched only once."""

import argparse
import sys

from dunnock.cli.main import DONE
from dunnock.speech.download import download
from dunnock.system.published import MODELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    defaults = [name for name, model in MODELS.items() if model.by_default]
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"any of {', '.join(MODELS)}, or Vosk's for a language, such as vosk-de "
        f"(default: {', '.join(defaults)})",
    )


def run(arguments: argparse.Namespace) -> int:
    for folder in download(arguments.names, _show_progress):
        print(folder)
    return DONE


def _show_progress(file: str, received: int, size: int) -> None:
    line = f"{file}: {received / 1e6:.1f} of {size / 1e6:.1f} MB"
    if sys.stderr.isatty():
        print(f"\r{line}", end="\n" if received == size else "", file=sys.stderr, flush=True)
    elif received == size:
        print(line, file=sys.stderr)
