"""Copy a shipped assistant, trained and ready to edit, into a new or empty folder."""

import argparse
import shlex
import shutil
from pathlib import Path

from dunnock.cli.main import DONE
from dunnock.errors import DunnockError
from dunnock.locating import SHIPPED, locate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "template", metavar="ASSISTANT", nargs="?", default="home", help="default: home"
    )
    parser.add_argument("folder", metavar="DIR", type=Path)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    if arguments.template not in SHIPPED:
        raise DunnockError(f"No assistant named '{arguments.template}' ships. Try home or mall.")
    # A fresh repository counts as empty.
    if folder.exists() and (folder.is_file() or {p.name for p in folder.iterdir()} - {".git"}):
        raise DunnockError(f"{folder} exists and is not an empty folder. Choose another name.")
    template = locate(arguments.template)[0].parent
    for source in template.rglob("*"):
        if source.is_file() and "__pycache__" not in source.parts:
            # Contents only: the installed files may be read-only.
            copy = folder / source.relative_to(template)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    # A bare `home` would mean the shipped assistant.
    name = shlex.quote(f"./{folder}" if str(folder) in SHIPPED else str(folder))
    print(f"Copied {arguments.template} to {folder}. Next:")
    print(f"  dunnock chat {name}")
    print(f"  dunnock train {name}    # after you edit it")
    return DONE
