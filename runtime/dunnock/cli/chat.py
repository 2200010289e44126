"""Hold one conversation, a turn for each line of standard input. End it with Ctrl-D."""

import argparse
import queue
import sys
import threading
from collections.abc import Iterator

from dunnock.assistant import Assistant
from dunnock.cli import options
from dunnock.cli.lifetime import as_command
from dunnock.cli.main import DONE
from dunnock.cli.streams import input_lines, print_outcome, print_record
from dunnock.records import Turn
from dunnock.system import logs

_READ_AHEAD_LINES = 64
# The longest single wait. Longer ones overflow on 32-bit boards, and ignore Ctrl-C on Windows.
_WAIT_SECONDS = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    parser.add_argument("--json", action="store_true", help="print turn records")
    options.add_action_server(parser)
    options.add_state(parser)
    options.add_logging(parser)


def run(arguments: argparse.Namespace) -> int:
    logs.configure(speech=arguments.log_speech)
    assistant = options.load_assistant(arguments, simulate=not arguments.json)
    assistant.follow_updates()
    with as_command(assistant):
        _converse(assistant, arguments.json)
    return DONE


def _converse(assistant: Assistant, as_json: bool) -> None:
    is_typed = sys.stdin.isatty() and sys.stdout.isatty()

    def prompt(text: str) -> None:
        if is_typed:
            print(text, end="", file=sys.stderr, flush=True)

    prompt("Type a message. Ctrl-D ends the conversation.\n> ")
    for turn, was_asked_for in _turns(assistant):
        if not was_asked_for:
            prompt("\n")
        if as_json:
            print_record(turn)
        else:
            print_outcome(turn.effects, turn.replies)
        prompt("> ")
    prompt("\n")


def _turns(assistant: Assistant) -> Iterator[tuple[Turn, bool]]:
    """A turn for each line, and one for each reminder that falls due before the input ends."""
    lines: queue.Queue[str | Exception | None] = queue.Queue(_READ_AHEAD_LINES)
    threading.Thread(target=_read_into, args=(lines,), daemon=True).start()
    while True:
        for _, turn in assistant.fire_reminders():
            yield turn, False
        due = assistant.seconds_until_reminder()
        try:
            line = lines.get(timeout=_WAIT_SECONDS if due is None else min(due, _WAIT_SECONDS))
        except queue.Empty:
            continue
        if line is None:
            return
        if isinstance(line, Exception):
            raise line
        yield assistant.respond(line), True


def _read_into(lines: "queue.Queue[str | Exception | None]") -> None:
    try:
        for line in input_lines():
            lines.put(line)
        lines.put(None)
    except Exception as error:
        lines.put(error)
