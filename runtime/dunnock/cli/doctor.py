"""Check the interpreter, models, audio devices and memory, and say how to fix what is wrong."""

import argparse

from dunnock.cli.main import DONE, FAILED
from dunnock.cli.streams import print_record, tell
from dunnock.device import layout
from dunnock.device.account import become_service
from dunnock.device.board import describe_board
from dunnock.device.diagnose.checks import PASSED, Examination
from dunnock.device.diagnose.doctor import examine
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
    assistant = arguments.assistant or (str(layout.ASSISTANT) if is_installed else "home")
    if is_installed:
        become_service()
    profile, board, checks = load_profile(chosen), describe_board(), []
    if not arguments.json:
        print(f"{board}\nProfile: {chosen}\n")
    for check in examine(profile, assistant, seconds=arguments.seconds, is_installed=is_installed):
        checks.append(check)
        if not arguments.json:
            print(check.with_fix(), flush=True)
        if (check.name, check.status) == ("microphone", PASSED):
            tell(f"Speak now, for {arguments.seconds:g} seconds.")
    result = Examination.of(assistant, board, checks)
    if arguments.json:
        print_record(result)
    return DONE if result.is_ok else FAILED


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0.2 <= float(text) <= 60:
        raise argparse.ArgumentTypeError("give a number of seconds from 0.2 to 60")
    return float(text)
