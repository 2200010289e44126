"""Copy a starter or a shipped assistant, ready to edit, into a new or empty folder."""

import argparse
import shlex
import shutil
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME
from dunnock.cli.main import DONE
from dunnock.errors import DunnockError
from dunnock.hosting.locating import SHIPPED, shipped_folder

_TEMPLATES = ("robot", "blank", *SHIPPED)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "template",
        metavar="TEMPLATE",
        nargs="?",
        default="home",
        help="robot, blank, mall or home (the default)",
    )
    parser.add_argument("folder", metavar="DIR", type=Path)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    if arguments.template not in _TEMPLATES:
        known = ", ".join(_TEMPLATES)
        raise DunnockError(f"No assistant named '{arguments.template}' ships. Try one of: {known}.")
    # A fresh repository counts as empty.
    if folder.exists() and (folder.is_file() or {p.name for p in folder.iterdir()} - {".git"}):
        raise DunnockError(f"{folder} exists and is not an empty folder. Choose another name.")
    template = shipped_folder(arguments.template)
    for source in template.rglob("*"):
        if source.is_file() and "__pycache__" not in source.parts:
            # Contents only: the installed files may be read-only.
            copy = folder / source.relative_to(template)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    # A bare `home` would mean the shipped assistant.
    name = shlex.quote(f"./{folder}" if str(folder) in SHIPPED else str(folder))
    print(f"Copied {arguments.template} to {folder}. Next:")
    if (folder / BUNDLE_NAME).exists():
        print(f"  dunnock chat {name}\n  dunnock train {name}    # after you edit it")
    else:
        print(f"  dunnock train {name}\n  dunnock chat {name}")
    if str(folder) in _TEMPLATES and str(folder) != arguments.template:
        print(f"For the template '{folder}', give a folder too: dunnock init {folder} DIR")
    return DONE
