"""On a board: apply the edits in /etc/dunnock/profile.toml to the service, and restart it."""

import argparse
import os
import sys
from pathlib import Path

from dunnock.cli.main import DONE
from dunnock.cli.selftest import add_skip
from dunnock.cli.streams import tell
from dunnock.device import layout
from dunnock.device.install import Installer
from dunnock.device.tools import PackError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pack",
        metavar="PACK",
        nargs="?",
        type=Path,
        help="for a pack's install.sh, as its last step",
    )
    add_skip(parser, "leave this part out of the pack's self-test")


def run(arguments: argparse.Namespace) -> int:
    runtime = Path(sys.prefix)
    if arguments.pack and not _holds_wheels_of(arguments.pack, runtime):
        raise PackError(f"To install a pack, run: sudo bash {arguments.pack / 'install.sh'}")
    if os.geteuid():
        raise PackError("This needs root. Run: sudo dunnock install")
    os.umask(0o022)
    if arguments.pack:
        Installer(tell).install(arguments.pack, runtime, arguments.skip)
    else:
        Installer(tell).apply_profile()
    return DONE


def _holds_wheels_of(pack: Path, runtime: Path) -> bool:
    """Whether this environment is the one that the pack's install.sh made."""
    if runtime.parent != layout.RUNTIMES:
        return False
    return f"runtime={runtime.name}".encode() in (pack / "pack.env").read_bytes().splitlines()
