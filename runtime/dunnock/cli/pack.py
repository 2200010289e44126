"""Gather Dunnock, an assistant, its speech models and all they need for a board with no network."""

import argparse
import dataclasses
import importlib.util
import shlex
from pathlib import Path

from dunnock.cli import options
from dunnock.cli.main import DONE
from dunnock.cli.streams import tell
from dunnock.errors import MissingExtraError
from dunnock.hosting.locating import locate
from dunnock.profile import ARCHITECTURES, DEBIAN_RELEASES, load_profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    add = parser.add_argument
    add(
        "--profile",
        metavar="P",
        required=True,
        help="pi-zero-2w, pi3, pi4, pi5, desktop or a .toml file; the options below override it",
    )
    add("-o", "--output", metavar="DIR", type=Path, help="default: ASSISTANT-PROFILE-pack")
    add("--architecture", choices=ARCHITECTURES, help="the board's `dpkg --print-architecture`")
    add("--debian-release", choices=DEBIAN_RELEASES, help="the release in its /etc/os-release")
    add("--microphone", metavar="NAME", help="part of the device's name on the board")
    add("--speaker", metavar="NAME", help="part of the device's name on the board")
    add("--vosk-model", metavar="DIR", help="pack this Vosk model instead of Moonshine")
    add(
        "--extra",
        choices=("home-assistant", "mqtt", "piper", "rasa-sdk", "serve"),
        action="append",
        default=[],
        help="pack this extra too; may be repeated",
    )
    add(
        "--require",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="a requirement or a wheel file that the actions need; may be repeated",
    )
    add(
        "--non-commercial",
        action="store_true",
        help="pack microWakeWord's wake words, such as alexa, which are for such use only",
    )
    debs = parser.add_mutually_exclusive_group()
    debs.add_argument(
        "--no-debs", action="store_true", help="leave Debian's packages to the board's own apt"
    )
    debs.add_argument(
        "--apt-sources", metavar="FILE", type=Path, help="take them from these apt sources"
    )


def run(arguments: argparse.Namespace) -> int:
    if not all(map(importlib.util.find_spec, ("packaging", "pip", "setuptools"))):
        raise MissingExtraError("Packing", "pack")
    from dunnock.device.pack.folder import pack

    keys = ("architecture", "debian_release", "microphone", "speaker", "vosk_model")
    chosen = {key: value for key in keys if (value := getattr(arguments, key)) is not None}
    profile = dataclasses.replace(load_profile(arguments.profile), **chosen)
    output = arguments.output or _default_output(arguments.assistant, arguments.profile)
    pack(
        arguments.assistant,
        profile,
        output,
        extras=arguments.extra,
        requirements=arguments.require,
        non_commercial=arguments.non_commercial,
        debs=not arguments.no_debs,
        apt_sources=arguments.apt_sources,
        report=tell,
    )
    size = sum(path.stat().st_size for path in output.rglob("*") if path.is_file())
    system = f"{profile.debian_release} on {profile.architecture}"
    print(f"Packed {output}, {size / 1e6:.0f} MB, for {system}. Copy it to the board and run:")
    print(f"  sudo bash {shlex.quote(f'{output.resolve().name}/install.sh')}")
    return DONE


def _default_output(assistant: str, profile: str) -> Path:
    """In the current folder, or beside the project when the current folder is inside it."""
    name = f"{Path(assistant).resolve().stem}-{Path(profile).stem}-pack"
    project = locate(assistant)[1]
    if project and Path.cwd().is_relative_to(project.resolve()):
        return project.resolve().parent / name
    return Path(name)
