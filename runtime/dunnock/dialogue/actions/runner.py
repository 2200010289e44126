"""Calls custom actions and effect handlers, and turns their every failure into `Refused`."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from types import CoroutineType
from typing import TYPE_CHECKING, Any

from dunnock.dialogue.actions.api import (
    ActionFunction,
    Context,
    Output,
    Refused,
    as_outputs,
    declaration,
)
from dunnock.dialogue.messages import is_stated
from dunnock.dialogue.tasks import Tasks
from dunnock.records import STOP_EFFECT, Effect, EffectHandler
from dunnock.system import threads
from dunnock.system.logs import log_failure, summary

if TYPE_CHECKING:
    from dunnock.dialogue.actions.rasa_sdk import SdkActions

_MAX_OVERDUE_CALLS = 4
_log = logging.getLogger(__name__)


class Abandoned(Exception):
    """A stop has overtaken the turn, which ends with no reply."""


class CustomActions:
    """The project's functions first, then the actions that are written for rasa-sdk."""

    def __init__(
        self,
        declared: frozenset[str],
        functions: Mapping[str, ActionFunction],
        sdk: "SdkActions | None",
        seconds: float,
        handlers: Callable[[], Sequence[EffectHandler]],
        tasks: Tasks,
    ) -> None:
        """`declared` names every custom action, whether or not anything can run it."""
        self.declared, self.handlers = declared, handlers
        self._functions, self._sdk, self._seconds, self._tasks = functions, sdk, seconds, tasks
        self._overdue: dict[str, list[threading.Event]] = {}
        """By action, the calls that nobody waits for. Each event is set when its call ends."""
        self._overdue_lock = threading.Lock()

    def replaces(self, built_in: str) -> bool:
        """Whether the project has its own action in place of a built-in one."""
        can_run = built_in in self._functions or self.is_for_sdk(built_in)
        return built_in in self.declared and can_run

    def is_for_sdk(self, name: str) -> bool:
        """Whether rasa-sdk would run this action, here or in a server."""
        return self._sdk is not None and name in self._sdk and name not in self._functions

    def call(
        self, name: str, context: Context, on_start: Callable[[Future[Any]], None]
    ) -> list[Output]:
        """An action's outputs. Raises Refused if it fails, and Abandoned if a stop comes first.

        `on_start` gets the call's future, so that a stop can cancel it.
        """
        sdk = self._sdk if self.is_for_sdk(name) else None
        function = sdk.action(name) if sdk else self._functions.get(name)
        if not function:
            _log.error("The action '%s' has no function, and no action server is set.", name)
            raise Refused
        # A thread cannot be killed, so an action that always hangs must not take one per turn.
        if len(overdue := self._hanging(name)) >= _MAX_OVERDUE_CALLS:
            _log.error("The action '%s' was not run: %d calls still hang.", name, len(overdue))
            raise Refused
        declared, ended = declaration(function), threading.Event()
        seconds = min((declared and declared.seconds) or self._seconds, threading.TIMEOUT_MAX)
        future = None
        try:
            on_start(future := threads.start(_run, function, context, ended))
            return future.result(seconds)
        except Refused:
            raise
        except Exception as error:
            if future and future.cancelled():
                raise Abandoned from None
            if isinstance(error, TimeoutError) and not ended.is_set():
                _log.error("The action '%s' failed: no result after %g s", name, seconds)
            elif isinstance(error, OSError) and sdk and sdk.is_remote:
                _log.error("The action '%s' failed: %s", name, error)  # in Dunnock's own words
            elif is_stated(context.parse) and context.parse.entities:  # Any JSON may be typed.
                cause = summary(error)
                _log.error("The action '%s' failed on the message's own values: %s", name, cause)
            else:
                log_failure(_log, error, "The action '%s' failed.", name)
            raise Refused from error
        finally:
            if future and not ended.is_set():
                with self._overdue_lock:
                    self._overdue[name] = [*self._hanging(name), ended]

    def _hanging(self, name: str) -> list[threading.Event]:
        return [ended for ended in self._overdue.get(name, ()) if not ended.is_set()]

    def carry_out(self, effect: Effect) -> None:
        """Offer an effect to each handler in turn. Raises Refused if one declines or fails."""
        for handler in self.handlers():
            try:
                accepted = handler(effect) is not False
            except Refused:
                raise
            except Exception as error:
                log_failure(_log, error, "The handler of the effect '%s' failed.", effect.name)
                raise Refused from error
            if not accepted:
                raise Refused
        if effect.name == STOP_EFFECT:
            self._tasks.cancel_all()

    def halt(self) -> None:
        """Give the handlers the effect `stop`, outside any turn."""
        with suppress(Refused):
            self.carry_out(Effect(STOP_EFFECT))


def _run(function: ActionFunction, context: Context, ended: threading.Event) -> list[Output]:
    try:
        if isinstance(returned := function(context), CoroutineType):
            import asyncio

            returned = asyncio.run(returned)
        return list(as_outputs(returned))
    finally:
        ended.set()
