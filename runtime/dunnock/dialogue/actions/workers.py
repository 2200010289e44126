"""Runs a function on another thread, so that the caller can stop waiting for it.

The standard thread pool will not do: it joins its threads at exit, so one hung action would keep
the process alive.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

_MAX_IDLE_WORKERS = 8
_idle: list[SimpleQueue["Job"]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class Abandoned(Exception):
    """The caller was told to stop waiting."""


class Job:
    """One call. What it returns after the caller has stopped waiting is never read."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self.is_finished = False
        self._function = function
        self._outcomes: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()

    def result(self, seconds: float) -> Any:
        """Start the function and wait. Raises what it raises, TimeoutError or Abandoned."""
        try:
            inbox = _idle.pop()
        except IndexError:
            inbox = SimpleQueue()
            threading.Thread(target=_work, args=[inbox], name="action", daemon=True).start()
        inbox.put(self)
        with suppress(Empty):
            value, error = self._outcomes.get(timeout=min(seconds, threading.TIMEOUT_MAX))
            if error is None:
                return value
            raise error
        raise TimeoutError(f"no result after {seconds:g} s")

    def abandon(self) -> None:
        """End the wait, from any thread."""
        self._outcomes.put((None, Abandoned()))

    def _run(self, inbox: SimpleQueue["Job"]) -> bool:
        outcome: tuple[Any, BaseException | None]
        try:
            outcome = self._function(), None
        except BaseException as error:  # such as SystemExit, or asyncio's CancelledError
            is_ordinary = isinstance(error, Exception) and not isinstance(error, Empty)
            outcome = None, error if is_ordinary else RuntimeError(repr(error))
        self.is_finished = True
        # Idle before the caller wakes, or its next call would start another thread.
        if stays := len(_idle) < _MAX_IDLE_WORKERS:
            _idle.append(inbox)
        self._outcomes.put(outcome)
        return stays


def _work(inbox: SimpleQueue[Job]) -> None:
    while inbox.get()._run(inbox):
        pass
