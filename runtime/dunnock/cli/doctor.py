"""Check the interpreter, models, audio devices and memory, and say how to fix what is wrong."""

import argparse
import sys

from dunnock.cli.main import DONE, FAILED
from dunnock.device import layout
from dunnock.device.account import become_service
from dunnock.device.board import describe_board
from dunnock.device.diagnose import checks
from dunnock.device.diagnose.doctor import diagnosis, examine
from dunnock.profile import load_profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("assistant", metavar="ASSISTANT", nargs="?", help="default: the installed one, or home")
    add("--profile", metavar="P", help="default: the installed one, or desktop")
    add("--seconds", type=_seconds, default=3.0, help="how long to measure the microphone")
    add("--json", action="store_true", help="print one record with every finding")


def run(arguments: argparse.Namespace) -> int:
    chosen = arguments.profile or (str(layout.PROFILE) if layout.PROFILE.exists() else "desktop")
    is_installed = chosen == str(layout.PROFILE)
    assistant = arguments.assistant or (layout.ASSISTANT if is_installed else "home")
    if is_installed:
        become_service()
    profile = load_profile(chosen)
    if not arguments.json:
        print(f"{describe_board()}\nProfile: {chosen}\n")
    findings = []
    for finding in examine(
        profile, assistant, seconds=arguments.seconds, is_installed=is_installed
    ):
        findings.append(finding)
        if not arguments.json:
            print(finding, flush=True)
        if (finding.name, finding.status) == ("microphone", checks.PASSED):
            print(f"Speak now, for {arguments.seconds:g} seconds.", file=sys.stderr, flush=True)
    result = diagnosis(findings)
    if arguments.json:
        from dunnock.cli.streams import print_record

        print_record(result)
    return DONE if result.is_ok else FAILED


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0.2 <= float(text) <= 60:
        raise argparse.ArgumentTypeError("give a number of seconds from 0.2 to 60")
    return float(text)
