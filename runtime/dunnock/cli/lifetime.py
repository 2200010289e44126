"""Stops the robot when the command that hosts its assistant ends, by whatever cause."""

import faulthandler
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from dunnock.assistant import Assistant
from dunnock.device.systemd import Supervisor
from dunnock.system.durable import sync

_ENDINGS = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGABRT)
_SIGNAL_STATUS = 128
"""A shell reports this plus the number of the signal that ended a program."""
_GRACE_SECONDS = 6.0
"""How long running turns may finish. It is limited, since a handler may block for a whole trip."""
_EXIT_SECONDS = 8.0
"""After the assistant is closed, a main thread that has not left by then counts as hung."""
_MARKER_NAME = ".running"
"""A file in the state folder while a service runs. Finding it at the start means a crash."""
_log = logging.getLogger(__name__)


class Lifetime(NamedTuple):
    ending: threading.Event
    """Set when the service is to end."""
    follows_crash: bool
    """Whether the run before this one may have left the robot moving."""


@contextmanager
def as_command(assistant: Assistant) -> Iterator[None]:
    """Close the assistant after the block, or at a signal, which ends the program at once."""

    def end(number: int) -> None:
        assistant.close(stops=False)
        os._exit(_SIGNAL_STATUS + number)

    with _on_signals(_ENDINGS, end):
        try:
            yield
        finally:
            assistant.close(stops=False)


@contextmanager
def as_service(assistant: Assistant, supervisor: Supervisor, *endings: int) -> Iterator[Lifetime]:
    """Stop the robot after the block and, if the last run did not get that far, before it too."""
    marker = assistant.state.folder and assistant.state.folder / _MARKER_NAME
    lifetime = Lifetime(threading.Event(), follows_crash=not _is_newly_made(marker))
    has_ended, is_aborted = threading.Event(), threading.Event()

    def end(number: int) -> None:
        if number == signal.SIGABRT:
            is_aborted.set()
        supervisor.stopping()
        lifetime.ending.set()

    def close_in_time() -> None:
        lifetime.ending.wait()
        if not (assistant.moving or is_aborted.is_set()):
            has_ended.wait(_GRACE_SECONDS)
        assistant.close()
        if not has_ended.wait(_EXIT_SECONDS):
            os._exit(_SIGNAL_STATUS + signal.SIGABRT)

    threading.Thread(target=close_in_time, name="dunnock-closing", daemon=True).start()
    with _on_signals((*_ENDINGS, *endings), end):
        try:
            if lifetime.follows_crash:
                assistant.halt()
            yield lifetime
        finally:
            assistant.close()
            has_ended.set()
            if marker:
                with suppress(OSError):
                    marker.unlink()
    if is_aborted.is_set():
        raise SystemExit(_SIGNAL_STATUS + signal.SIGABRT)


def _is_newly_made(marker: Path | None) -> bool:
    """Create the marker. False if it was there, or cannot be made and so could show no crash."""
    if marker is None:
        return False
    try:
        marker.touch(0o600, exist_ok=False)
        sync(marker.parent)
    except FileExistsError:
        return False
    except OSError as error:
        _log.warning("Cannot write %s: %s.", marker, error.strerror)
        return False
    return True


@contextmanager
def _on_signals(numbers: tuple[int, ...], react: Callable[[int], None]) -> Iterator[None]:
    """React on a thread of its own. Python runs a handler only on the main one, which may hang."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # as under nohup
        numbers = tuple(number for number in numbers if number != signal.SIGHUP)
    reading, writing = os.pipe()
    os.set_blocking(writing, False)

    def watch() -> None:
        with os.fdopen(reading, "rb", buffering=0) as arrivals:
            while arrival := arrivals.read(1):
                if arrival[0] in numbers:
                    react(arrival[0])

    def restore() -> None:
        signal.set_wakeup_fd(-1)
        for number, handler in earlier.items():
            signal.signal(number, handler or signal.SIG_DFL)

    threading.Thread(target=watch, name="dunnock-signals", daemon=True).start()
    signal.set_wakeup_fd(writing)
    # faulthandler goes on last: at SIGABRT it logs each thread's stack, then calls our handler.
    faulthandler.disable()
    earlier = {number: signal.signal(number, lambda *_: None) for number in numbers}
    faulthandler.enable(2)
    os.register_at_fork(after_in_child=restore)  # a signal to an action's child is not for us
    try:
        yield
    finally:
        restore()
        os.close(writing)


def end_rehearsal(status: int, earlier_threads: list[threading.Thread]) -> int:
    """Give `status`, or exit with it at once if the project's `setup` left a thread running.

    A rehearsal calls no `teardown`, so Python would wait for that thread for ever.
    """
    if any(not thread.daemon for thread in {*threading.enumerate()} - {*earlier_threads}):
        sys.stdout.flush()
        os._exit(status)
    return status
