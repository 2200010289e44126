"""The entry point. Only the chosen command's module is imported, so that each starts quickly.

A command is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from dunnock.errors import DunnockError
from dunnock.system.imports import import_uncollected

DONE = 0
FAILED = 1
"""A check or a test did not pass."""
BAD_INPUT = 2
# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141

COMMANDS = {
    "init": "copy a starting project into a new folder",
    "check": "report every problem in a project, with file and line",
    "train": "train a project and write its quantized bundle",
    "export": "make a bundle in another quantization from the last training",
    "parse": "print the meaning of each input line or recording, as JSON",
    "chat": "hold a typed conversation",
    "listen": "hold a spoken conversation",
    "serve": "serve HTTP, Wyoming and the inspector page",
    "ros": "run as a ROS 2 node, with Nav2 and ROS4HRI",
    "mqtt": "take messages and give effects through an MQTT broker",
    "test": "score labelled text, test stories and recordings",
    "pack": "gather all that a board with no network needs",
    "install": "apply the installed profile to the systemd service",
    "doctor": "check this machine's audio, models and memory, and name each fix",
    "bench": "measure what each quantization costs, here or on the robot",
    "selftest": "test an assistant on this machine, with no effect on anything",
    "update": "install or update an assistant safely, or roll it back",
    "rejected": "turn the record of rejected sentences into training data",
    "download": "fetch the speech-to-text model, once",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # The arrays are too small to gain from threads, and starting them costs time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _use_utf8()
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except DunnockError as error:
        _complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _complain(f"{place}{error.strerror or error}.")
        _discard_output()
        return BAD_INPUT


def _dispatch(argv: Sequence[str]) -> int:
    name = argv[0] if argv and argv[0] in COMMANDS else _overview().parse_args(argv[:1]).command
    command = import_uncollected(f"dunnock.cli.{name}")
    parser = argparse.ArgumentParser(
        prog=f"dunnock {name}", description=command.__doc__, allow_abbrev=False
    )
    command.add_arguments(parser)
    # A command may leave one option and all that follows to a library, as `ros` does --ros-args.
    mark = getattr(command, "PASSES_ON", None)
    end = argv.index(mark) if mark in argv else len(argv)
    parser.set_defaults(passed_on=list(argv[end:]))
    return command.run(parser.parse_intermixed_args(argv[1:end]))


def _overview() -> argparse.ArgumentParser:
    from importlib.metadata import version

    parser = argparse.ArgumentParser(
        prog="dunnock",
        description="An offline voice assistant for small robots.",
        epilog="Try: dunnock chat home",
    )
    parser.add_argument("--version", action="version", version=f"dunnock {version('dunnock')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _complain(message: str) -> None:
    from dunnock.system.logs import as_error

    print(as_error(message), file=sys.stderr)


def _use_utf8() -> None:
    """Records are UTF-8 whatever the locale, which a service often lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _discard_output() -> None:
    """Keep Python from reporting at exit, a second time, that the output cannot be written."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
