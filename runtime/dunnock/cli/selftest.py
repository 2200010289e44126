"""Test an assistant on this machine, with no effect on anything. A failure gives exit status 1."""

import argparse
import sys
import threading
from contextlib import redirect_stdout
from pathlib import Path

from dunnock.cli import options
from dunnock.cli.lifetime import end_rehearsal
from dunnock.cli.main import DONE, FAILED
from dunnock.cli.outputs import check_output, write_output
from dunnock.cli.streams import print_record
from dunnock.device.account import become
from dunnock.device.board import describe_board
from dunnock.device.diagnose.checks import SKIPPABLE, Examination
from dunnock.profile import load_profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    add_test_options(parser)
    parser.add_argument("--json", action="store_true", help="print one record")
    parser.add_argument("--junit", metavar="FILE", type=Path, help="also write JUnit XML here")


def add_test_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--profile", metavar="P", help="require this profile's engines, and check its budgets"
    )
    add_skip(parser, f"report a part as skipped: {', '.join(SKIPPABLE)}")
    parser.add_argument("--user", metavar="NAME", help="as root, test as this account")


def add_skip(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--skip",
        metavar="PART",
        choices=SKIPPABLE,
        action="append",
        default=[],
        help=f"{purpose}; may be repeated",
    )


def run(arguments: argparse.Namespace) -> int:
    from dunnock.device.diagnose.selftest import self_test

    profile = load_profile(arguments.profile) if arguments.profile else None
    if arguments.user:
        become(arguments.user)
    if arguments.junit:
        check_output(arguments.junit, ".xml")
    # Before the seal goes on: describing the board may start a program.
    board, output, threads, checks = describe_board(), sys.stdout, threading.enumerate(), []
    writable = [arguments.junit] if arguments.junit else []
    with redirect_stdout(sys.stderr):  # what the project's code prints is no part of the result
        for check in self_test(arguments.assistant, profile, arguments.skip, writable):
            checks.append(check)
            if not arguments.json:
                print(check.with_details(), file=output, flush=True)
    result = Examination.of(arguments.assistant, board, checks)
    if arguments.json:
        print_record(result)
    else:
        print(result.summary())
    if arguments.junit:
        write_output(arguments.junit, result.junit())
    return end_rehearsal(DONE if result.is_ok else FAILED, threads)
