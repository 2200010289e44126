"""Runs blocking calls off the event loop, so that a call never waits for another's thread.

A pool of fixed size fills up with slow actions. A thread for every waiting call has hundreds
contending for the interpreter lock. Here one thread at a time takes a call, and wakes its successor
before running it. The successor needs the interpreter lock to go on, so calls overlap only as far
as they block. The threads are daemons: a hung effect handler must not keep the process alive.

HTTP, understanding and dialogue each push the others out of the processor's caches, and taking them
in turn costs nearly twice as much as taking each for many requests. So, under load, calls are
started and their results handed back in batches. A lone call waits for nothing.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
_MAX_IDLE = 16
_BATCH = 32


class _Call(NamedTuple):
    future: asyncio.Future[Any]
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Threads:
    """Belongs to the event loop on which it is made. Its callers bound the calls under way."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._gathered: list[list[_Call]] = []
        self._open_batch: list[_Call] = []
        self._waiting: SimpleQueue[list[_Call]] = SimpleQueue()
        self._finished: deque[tuple[asyncio.Future[Any], Any, Exception | None]] = deque()
        self._is_reported = False
        self._resting: list[threading.Lock] = []
        self._wake_successor()

    def run(self, function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        """Start a call that may block."""
        return self._add([], function, arguments)

    def compute(self, function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        """Start a brief call that does not block. It may share a thread with others like it."""
        if len(self._open_batch) >= _BATCH:
            self._open_batch = []
        return self._add(self._open_batch, function, arguments)

    def _add(
        self, batch: list[_Call], function: Callable[..., T], arguments: tuple[Any, ...]
    ) -> asyncio.Future[T]:
        if not self._gathered:
            self._loop.call_soon(self._hand_over)
        if not batch:
            self._gathered.append(batch)
        batch.append(_Call(self._loop.create_future(), function, arguments))
        return batch[-1].future

    def _hand_over(self) -> None:
        for batch in self._gathered:
            self._waiting.put(batch)
        self._gathered, self._open_batch = [], []

    def _wake_successor(self) -> bool:
        """False if the system allows no more threads, as a 32-bit one soon does."""
        try:
            if self._resting:
                self._resting.pop().release()
            else:
                threading.Thread(target=self._work, name="request", daemon=True).start()
        except RuntimeError:
            return False
        return True

    def _work(self) -> None:
        alarm = threading.Lock()
        alarm.acquire()
        while True:
            self._report()  # the calls that others put it off for may have turned out slow
            if self._run_next():
                if len(self._resting) >= _MAX_IDLE:
                    return
                self._resting.append(alarm)
                alarm.acquire()

    def _run_next(self) -> bool:
        """Whether another thread has taken over the queue."""
        batch = self._waiting.get()
        is_relieved = self._wake_successor()
        for future, function, arguments in batch:
            try:
                self._finished.append((future, function(*arguments), None))
            except (SystemExit, StopIteration) as error:  # a future cannot carry these
                self._finished.append((future, None, RuntimeError(repr(error))))
            except Exception as error:
                self._finished.append((future, None, error))
        self._report()
        return is_relieved

    def _report(self) -> None:
        is_due = len(self._finished) >= (1 if self._waiting.empty() else _BATCH)
        if is_due and not self._is_reported:
            self._is_reported = True
            with suppress(RuntimeError):  # the server has shut down meanwhile
                self._loop.call_soon_threadsafe(self._settle)

    def _settle(self) -> None:
        self._is_reported = False
        while self._finished:
            future, value, error = self._finished.popleft()
            if future.cancelled():
                continue
            if error is None:
                future.set_result(value)
            else:
                future.set_exception(error)
