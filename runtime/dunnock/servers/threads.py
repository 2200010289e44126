"""Runs blocking calls off the event loop, so that a call never waits for another's thread.

A pool of fixed size fills up with slow actions. A thread for every waiting call has hundreds
contending for the interpreter lock. Here one thread at a time takes a call, and wakes its successor
before running it. The successor needs the interpreter lock to go on, so calls overlap only as far
as they block. The threads are daemons: a hung effect handler must not keep the process alive.
"""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_MAX_IDLE = 16

_calls: SimpleQueue[tuple[asyncio.Future[Any], Callable[..., Any], tuple[Any, ...]]] = SimpleQueue()
_resting: list[threading.Lock] = []
_first_call = threading.Lock()


def in_thread(function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
    """Start a call. The callers bound how many are under way."""
    future = asyncio.get_running_loop().create_future()
    _calls.put((future, function, arguments))
    if _first_call.acquire(blocking=False):
        _wake_successor()
    return future


def _wake_successor() -> bool:
    """False if the system allows no more threads, as a 32-bit one soon does."""
    try:
        if _resting:
            _resting.pop().release()
        else:
            threading.Thread(target=_work, name="request", daemon=True).start()
    except RuntimeError:
        return False
    return True


def _work() -> None:
    alarm = threading.Lock()
    alarm.acquire()
    while True:
        call = _calls.get()
        is_relieved = _wake_successor()
        _run(*call)
        del call  # a recording must not stay in memory while this thread rests
        if is_relieved:
            if len(_resting) >= _MAX_IDLE:
                return
            _resting.append(alarm)
            alarm.acquire()


def _run(future: asyncio.Future[T], function: Callable[..., T], arguments: tuple[Any, ...]) -> None:
    outcome: tuple[Callable[[Any], None], Any]
    try:
        outcome = future.set_result, function(*arguments)
    except (SystemExit, StopIteration) as error:  # a future cannot carry these
        outcome = future.set_exception, RuntimeError(repr(error))
    except Exception as error:
        outcome = future.set_exception, error
    with suppress(RuntimeError):  # the server has shut down meanwhile
        future.get_loop().call_soon_threadsafe(_settle, future, *outcome)


def _settle(future: asyncio.Future[Any], settle: Callable[[Any], None], value: Any) -> None:
    if not future.cancelled():
        settle(value)
