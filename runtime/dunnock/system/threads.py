"""Runs a call on another thread, and gives its result as a `Future`.

`ThreadPoolExecutor` will not do. It joins its threads at exit, so one hung action would keep the
process alive, and it has a fixed size, so a "stop" could wait behind slow calls.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_Inbox = SimpleQueue[tuple[Future[Any], Callable[..., Any], tuple[Any, ...]]]
_MAX_IDLE = 16
_idle: list[_Inbox] = []
os.register_at_fork(after_in_child=_idle.clear)


def start(function: Callable[..., T], *arguments: Any) -> Future[T]:
    """Call `function` at once, on an idle daemon thread or a new one.

    Cancelling the future ends every wait for it. The call runs on, and its result is dropped.
    Raises RuntimeError if the system allows no more threads.
    """
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_work, args=[inbox], name="dunnock", daemon=True).start()
    future: Future[T] = Future()
    inbox.put((future, function, arguments))
    return future


def _fit_for_a_future(error: BaseException) -> BaseException:
    """The error, or else a RuntimeError with it as the cause.

    SystemExit or asyncio's CancelledError would end the waiting thread too, an asyncio future
    cannot carry StopIteration, and `Future.result` overlooks an exception that counts as false.
    """
    if error and isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    wrapper = RuntimeError(repr(error))
    wrapper.__cause__ = error
    return wrapper


def _work(inbox: _Inbox) -> None:
    while _run_next(inbox):
        pass


def _run_next(inbox: _Inbox) -> bool:
    """Whether the thread stays for another call."""
    future, function, arguments = inbox.get()
    settle: Callable[[Any], None]
    try:
        settle, outcome = future.set_result, function(*arguments)
    except BaseException as error:
        settle, outcome = future.set_exception, _fit_for_a_future(error)
    # Idle before the caller wakes, or its next call would start another thread.
    if stays := len(_idle) < _MAX_IDLE:
        _idle.append(inbox)
    with suppress(InvalidStateError):  # the future was cancelled
        settle(outcome)
    return stays
