"""Calls custom actions and effect handlers, and turns their every failure into `Refused`."""

import logging
import threading
from collections.abc import Callable, Mapping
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
from dunnock.dialogue.actions.workers import Abandoned, Job
from dunnock.dialogue.messages import is_stated
from dunnock.dialogue.tasks import Tasks
from dunnock.dialogue.tracking.conversations import Conversation
from dunnock.records import STOP_EFFECT, Effect, EffectHandler
from dunnock.system.logs import log_failure, summary

if TYPE_CHECKING:
    from dunnock.dialogue.actions.rasa_sdk import SdkActions

_MAX_OVERDUE_CALLS = 4
_log = logging.getLogger(__name__)


class CustomActions:
    """The project's functions first, then those that are written for rasa-sdk."""

    def __init__(
        self,
        functions: Mapping[str, ActionFunction],
        sdk: "SdkActions | None",
        seconds: float,
        tasks: Tasks,
    ) -> None:
        self._tasks = tasks
        self.handlers: tuple[EffectHandler, ...] = ()
        self._functions = functions
        self._sdk = sdk
        self._seconds = seconds
        self._overdue: dict[str, list[Job]] = {}
        self._overdue_lock = threading.Lock()

    def __contains__(self, name: str) -> bool:
        return name in self._functions or self.is_for_sdk(name)

    def is_for_sdk(self, name: str) -> bool:
        """Whether rasa-sdk would run this action, here or in a server."""
        return self._sdk is not None and name in self._sdk and name not in self._functions

    def call(
        self, name: str, context: Context, conversation: Conversation, is_stale: Callable[[], bool]
    ) -> list[Output]:
        """An action's outputs. Raises Refused if it fails, and Abandoned if interrupted."""
        sdk = self._sdk if self.is_for_sdk(name) else None
        function = sdk.action(name) if sdk else self._functions.get(name)
        if not function:
            _log.error("The action '%s' has no function, and no action server is set.", name)
            raise Refused
        # A thread cannot be killed, so an action that always hangs must not take one per turn.
        overdue = self._hanging(name)
        if len(overdue) >= _MAX_OVERDUE_CALLS:
            _log.error("The action '%s' was not run: %d calls still hang.", name, len(overdue))
            raise Refused
        declared = declaration(function)
        job = conversation.job = Job(lambda: _outputs(function(context)))
        if is_stale():
            conversation.job = None
            raise Abandoned
        try:
            return job.result((declared and declared.seconds) or self._seconds)
        except (Refused, Abandoned):
            raise
        except Exception as error:
            if isinstance(error, OSError) and ((sdk and sdk.is_remote) or not job.is_finished):
                _log.error("The action '%s' failed: %s", name, error)  # in Dunnock's own words
            elif is_stated(context.parse) and context.parse.entities:  # any JSON may be typed
                cause = summary(error)
                _log.error("The action '%s' failed on the message's own values: %s", name, cause)
            else:
                log_failure(_log, error, "The action '%s' failed.", name)
            raise Refused from error
        finally:
            conversation.job = None
            if not job.is_finished:
                with self._overdue_lock:
                    self._overdue[name] = [*self._hanging(name), job]

    def _hanging(self, name: str) -> list[Job]:
        return [job for job in self._overdue.get(name, ()) if not job.is_finished]

    def carry_out(self, effect: Effect) -> None:
        """Offer an effect to each handler in turn. Raises Refused if one declines or fails."""
        for handler in self.handlers:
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


def _outputs(returned: Any) -> list[Output]:
    if isinstance(returned, CoroutineType):
        import asyncio

        returned = asyncio.run(returned)
    return list(as_outputs(returned))
