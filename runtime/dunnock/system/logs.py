"""Logs that suit journald and hold nothing that anyone said, unless that was asked for.

Dunnock's own lines name only things from the project: actions, slots, intents, files. But an
exception's message may quote whatever the failed code was given, so it counts as speech.
"""

import logging
import os
import sys
import threading
import traceback
from typing import TextIO

SPEECH_VARIABLE = "DUNNOCK_LOG_SPEECH"
_LEFT_OUT = " (its message may quote speech; --log-speech shows it)"
_PRIORITIES = {logging.CRITICAL: 2, logging.ERROR: 3, logging.WARNING: 4, logging.INFO: 6}
_DEBUG_PRIORITY = 7
_was_speech_asked_for = False


def is_speech_asked_for() -> bool:
    """Whether `--log-speech`, the profile or the environment lets logs hold what people said."""
    return _was_speech_asked_for or os.environ.get(SPEECH_VARIABLE) == "1"


def _may_show_speech() -> bool:
    """Whether it was asked for, or the logs go to a terminal, which stores nothing."""
    return is_speech_asked_for() or bool(sys.stderr and sys.stderr.isatty())


def is_journal(stream: TextIO) -> bool:
    """Whether systemd has connected this very stream to the journal, as systemd.exec(5) tells."""
    try:
        status = os.fstat(stream.fileno())
    except (AttributeError, OSError, ValueError):
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}"


def log_failure(log: logging.Logger, error: BaseException, message: str, *values: object) -> None:
    """In place of `log.exception`, wherever the failed code may have handled a message."""
    log.error(f"{message}\n%s", *values, described(error))


def described(error: BaseException) -> str:
    """An exception's traceback and type, and its message where that is allowed."""
    if _may_show_speech():
        return "".join(traceback.format_exception(error)).rstrip()
    chain = [error]
    while (cause := _cause(chain[-1])) is not None and not any(cause is seen for seen in chain):
        chain.append(cause)
    return "\nThat led to:\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(link.__traceback__))
        + summary(link)
        for link in reversed(chain)
    )


def quoted(text: str) -> str:
    """Something from a message, as a log may show it."""
    return repr(text) if _may_show_speech() else "(left out; --log-speech shows it)"


def summary(error: BaseException) -> str:
    """An exception in one line, without its message unless logs may show speech."""
    name = type(error).__name__
    if _may_show_speech():
        return f"{name}: {error}"
    if isinstance(error, OSError) and isinstance(error.errno, int) and error.errno > 0:
        return f"{name}: {os.strerror(error.errno)}"
    return name + (_LEFT_OUT if error.args else "")


def _cause(error: BaseException) -> BaseException | None:
    return error.__cause__ if error.__suppress_context__ else error.__context__


class _Formatter(logging.Formatter):
    """No time and no name, since the journal adds both. There, each line has a priority."""

    def __init__(self, has_priorities: bool) -> None:
        super().__init__()
        self._has_priorities = has_priorities

    def format(self, record: logging.LogRecord) -> str:
        text = record.getMessage()
        if record.exc_info and record.exc_info[1]:
            text += f"\n{described(record.exc_info[1])}"
        return _with_priority(text, record.levelno) if self._has_priorities else text


def _with_priority(text: str, level: int) -> str:
    priority = next((p for least, p in _PRIORITIES.items() if level >= least), _DEBUG_PRIORITY)
    return "\n".join(f"<{priority}>{line}" for line in text.splitlines())


def as_error(message: str) -> str:
    """A last message for standard error, marked so that `journalctl -p err` shows it."""
    return _with_priority(message, logging.ERROR) if is_journal(sys.stderr) else message


def configure(level: str = "info", *, speech: bool = False) -> None:
    """Send the process's logs, and exceptions that nothing catches, to standard error.

    `level` is for Dunnock and the project's code. Libraries, which may log whole requests, get
    through only with warnings and errors.
    """
    global _was_speech_asked_for
    _was_speech_asked_for = speech
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(is_journal(sys.stderr)))
    handler.setLevel(level.upper())
    handler.addFilter(
        lambda record: (
            record.levelno >= logging.WARNING or record.name.startswith(("dunnock", "_dunnock"))
        )
    )
    logging.basicConfig(level=level.upper(), handlers=[handler])

    def report(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            logging.getLogger("dunnock").critical("An error was not handled.", exc_info=error)

    sys.excepthook = lambda _kind, error, _traceback: report(error)
    threading.excepthook = lambda failure: report(failure.exc_value)
