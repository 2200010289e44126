"""Publishes effects, refuses those that nobody receives, and repeats a stop until it arrives."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from typing import Any, Protocol

from dunnock.assistant import Assistant
from dunnock.dialogue.actions.api import Refused, Say
from dunnock.records import STOP_EFFECT, Effect, Task

RECEIPT_SECONDS = 2.0
_REMEMBERED_TASKS = 256
_log = logging.getLogger(__name__)

Receipt = Future[bool]
"""Whether anyone got a message. If the other end has died, it never comes."""


def receipt(is_received: bool) -> Receipt:
    """A receipt whose answer is already known."""
    known: Receipt = Future()
    known.set_result(is_received)
    return known


class Base(Protocol):
    """The robot's mobile base, such as Nav2. It gets drives directly, and not on a topic."""

    def takes(self, task: Task) -> bool: ...

    def start(self, task: Task) -> Receipt: ...

    def stop(self) -> Receipt: ...


class Channel(Protocol):
    """The topics of one protocol. Any thread may publish."""

    @property
    def base(self) -> Base | None: ...

    @property
    def is_active(self) -> bool:
        """Whether the robot is meant to be listening."""

    @property
    def is_attended(self) -> bool:
        """Whether a timer that rang now might reach someone."""

    def publish(self, topic: str, fields: Mapping[str, Any]) -> Receipt:
        """Send to `effect`, `reply` or `state`. Nothing is queued for a later connection."""

    def running(self) -> AbstractContextManager[None]: ...


class Delivery:
    """Two effect handlers, which run before and after the project's own.

    A stop goes out before those. Any other effect goes out after them, since it could not be taken
    back if one of them refused it.
    """

    def __init__(self, assistant: Assistant, channel: Channel) -> None:
        self._base = channel.base
        self._assistant, self._channel = assistant, channel
        self._has_other_handler = assistant.has_effect_handler
        self._lock = threading.RLock()
        self._stop_effect = Effect(STOP_EFFECT)
        self._owed: set[Callable[[], Receipt]] = set()
        """A send function for each receiver that lacks the latest stop. Each stop has a new set."""
        self._is_stopped = False
        self._sending = 0
        self._ids = count(time.time_ns() // 10**6)  # so that they differ from an earlier run's
        self._sent: deque[tuple[Task, int]] = deque(maxlen=_REMEMBERED_TASKS)
        assistant.add_effect_handler(self._before_others)
        assistant.add_effect_handler(self._after_others, last=True)

    def latest(self, name: str) -> Task | None:
        """The latest task of a name, whether or not it still runs."""
        return next((task for task in self._assistant.tasks if task.name == name), None)

    def id_of(self, task: Task) -> int | None:
        """The number with which a running task went out."""
        return next((number for sent, number in list(self._sent) if sent is task), None)

    def repeat_stop(self) -> None:
        """Send the latest stop to those that still lack it."""
        with self._lock:
            if not self._sending:  # or it might land just behind a later command
                self._send_owed()

    def stop_base(self) -> None:
        """Repeat a stop to the base until it confirms, since it may be moving with no task."""
        if self._base:
            self._owed.add(self._base.stop)

    def _before_others(self, effect: Effect) -> None:
        if effect.name == STOP_EFFECT:
            self._stop_effect = effect
            self._stop()

    def _after_others(self, effect: Effect) -> None:
        if effect.name == STOP_EFFECT:
            if not self._is_stopped:  # something went out while the other handlers had the stop
                self._stop()
            return
        with self._lock:
            if (task := self.latest(effect.name)) and not task.is_running:
                return  # a stop has overtaken it, which the engine will see
            self._sending, self._is_stopped, owed = self._sending + 1, False, self._owed
        try:
            self._send(effect, task)
        except TimeoutError:
            _log.error("Nothing confirmed the effect '%s' in time.", effect.name)
            if task:  # it may be under way all the same
                self._assistant.halt()
            raise Refused(Say("utter_no_receiver")) from None
        finally:
            with self._lock:
                self._sending -= 1
                if self._owed is not owed:  # a stop came meanwhile, and may have overtaken it
                    self._stop()

    def _send(self, effect: Effect, task: Task | None) -> None:
        if task and self._base and self._base.takes(task):
            if not self._base.start(task).result(RECEIPT_SECONDS):
                raise Refused(Say("utter_no_navigation"))
            self._owed.discard(self._base.stop)  # the new goal has replaced the old
            return
        fields: dict[str, Any] = {"name": effect.name, "data": effect.data}
        if task:
            fields |= {"id": next(self._ids), "owner": task.owner}
            self._sent.append((task, fields["id"]))
        if self._publish_stop in self._owed:
            self._publish_stop()
        if self._channel.publish("effect", fields).result(RECEIPT_SECONDS):
            self._owed.discard(self._publish_stop)
        elif not self._has_other_handler:
            _log.warning("Nothing receives the effect '%s', so it is refused.", effect.name)
            raise Refused(Say("utter_no_receiver"))

    def _stop(self) -> None:
        with self._lock:
            self._is_stopped, self._owed = True, {self._publish_stop}
            self.stop_base()
            self._send_owed()

    def _send_owed(self) -> None:
        def settle(owed: set[Any], send: Callable[[], Receipt], answer: Receipt) -> None:
            if answer.result():
                owed.discard(send)

        for send in list(self._owed):
            send().add_done_callback(partial(settle, self._owed, send))

    def _publish_stop(self) -> Receipt:
        fields = {"name": STOP_EFFECT, "data": self._stop_effect.data}
        return self._channel.publish("effect", fields)
