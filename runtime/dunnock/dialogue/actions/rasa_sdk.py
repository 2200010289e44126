"""Actions that are written for rasa-sdk: what they are sent, and what their answers mean."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any

from dunnock.dialogue.actions.api import ActionFunction, Context, Output, Say
from dunnock.dialogue.actions.wire import Json, domain_json, read_event, read_reply, tracker_json
from dunnock.dialogue.events import SESSION_START, ActionRun, Signal
from dunnock.schema.domain import Domain
from dunnock.system.logs import quoted

_PROTOCOL_VERSION = "3.6.21"
_log = logging.getLogger(__name__)


class SdkActions(ABC):
    """Speaks Rasa's webhook protocol, wherever the actions run."""

    is_remote: bool

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._domain_json = domain_json(domain)

    @abstractmethod
    def __contains__(self, name: str) -> bool:
        """Whether it may have an action of this name."""

    @abstractmethod
    def _ask(self, request: str) -> Json | None:
        """The answer to a request in JSON, or None if the action declines to run."""

    def action(self, name: str) -> ActionFunction:
        """The action of this name, as a function."""
        return partial(self._run, name)

    def _run(self, name: str, context: Context) -> Iterator[Output]:
        request = {
            "next_action": name,
            "sender_id": context.sender,
            "tracker": tracker_json(_from_session_start(context), self._domain),
            "domain": self._domain_json,
            "version": _PROTOCOL_VERSION,
        }
        if (answer := self._ask(json.dumps(request, default=str))) is None:
            yield Signal.REJECT
            return
        for fields in answer.get("responses") or ():
            yield from self._replies(fields)
        events = (read_event(fields, context.now) for fields in answer.get("events") or ())
        yield from (event for event in events if event is not None)

    def _replies(self, fields: Json) -> Iterator[Output]:
        response = fields.pop("response", None) or fields.get("template")
        reply, values = read_reply(fields)
        if not response:
            yield reply
        elif response in self._domain.responses:
            yield Say(response, reply, **values)
        else:
            _log.warning("An action asked for %s, which is not a response.", quoted(response))


def _from_session_start(context: Context) -> Context:
    """Rasa loads only the latest session for a turn, so an action sees no visitor before it."""
    starts = [
        place
        for place, (time, event) in enumerate(context.events)
        if isinstance(event, ActionRun) and event.name == SESSION_START and time != context.now
    ]
    return context._replace(events=context.events[max(starts, default=0) :])


class LocalActions(SdkActions):
    """Runs them in this process, on rasa-sdk's own executor."""

    is_remote = False

    def __init__(self, executor: Any, domain: Domain) -> None:
        super().__init__(domain)
        self._executor = executor

    def __contains__(self, name: str) -> bool:
        return name in self._executor.actions

    def _ask(self, request: str) -> Json | None:
        import asyncio

        from rasa_sdk import ActionExecutionRejection

        # Through JSON both ways, so that an action shares no value with the conversation.
        # A loop for each call, so that an action that blocks holds up no other.
        try:
            result = asyncio.run(self._executor.run(json.loads(request)))
        except ActionExecutionRejection:
            return None
        return json.loads(result.model_dump_json())
