"""Calls custom actions on a rasa-sdk action server."""

import http.client
import json
import logging
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from urllib.parse import urlsplit

from dunnock.dialogue.actions import ActionFunction, Context, Output, Say
from dunnock.dialogue.events import Signal
from dunnock.dialogue.wire import Json, domain_json, read_event, read_reply, tracker_json
from dunnock.errors import DunnockError
from dunnock.logs import quoted, summary
from dunnock.project.domain import Domain

MAX_ANSWER_BYTES = 4 * 2**20
_PROTOCOL_VERSION = "3.6.21"
_REPLY_KEYS = {
    "response",
    "template",
    "text",
    "buttons",
    "elements",
    "custom",
    "image",
    "attachment",
}
_log = logging.getLogger(__name__)


class ActionServer:
    """Talks to one address only: it follows no redirect and uses no proxy."""

    def __init__(self, url: str, domain: Domain, seconds: float) -> None:
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
                raise ValueError
            kind = (
                http.client.HTTPSConnection
                if parts.scheme == "https"
                else http.client.HTTPConnection
            )
            self._connect = partial(kind, parts.hostname, parts.port, timeout=seconds)
        except ValueError as error:
            raise DunnockError(
                "The action endpoint must be a URL such as http://localhost:5055/webhook."
            ) from error
        self._path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        self._domain = domain
        self._domain_json = domain_json(domain)

    def action(self, name: str) -> ActionFunction:
        """The server's action of this name, as a function."""
        return partial(self._run, name)

    def _run(self, name: str, context: Context) -> Iterator[Output]:
        request = {
            "next_action": name,
            "sender_id": context.sender,
            "tracker": tracker_json(context),
            "domain": self._domain_json,
            "version": _PROTOCOL_VERSION,
        }
        body = json.dumps(request, default=str).encode()
        try:
            with closing(self._connect()) as connection:
                connection.request("POST", self._path, body, {"Content-Type": "application/json"})
                response = connection.getresponse()
                content = response.read(MAX_ANSWER_BYTES + 1)
            if response.status == http.client.BAD_REQUEST and "action_name" in json.loads(content):
                yield Signal.REJECT
                return
            if response.status != http.client.OK:
                raise OSError(f"the action server answered {response.status} {response.reason}")
            if len(content) > MAX_ANSWER_BYTES:
                raise OSError(f"the action server sent more than {MAX_ANSWER_BYTES >> 20} MiB")
            answer = json.loads(content)
            for fields in answer.get("responses") or ():
                yield from self._replies(fields)
            events = (read_event(fields, context.now) for fields in answer.get("events") or ())
            yield from (event for event in events if event is not None)
        except (
            http.client.HTTPException,
            AttributeError,
            KeyError,
            TypeError,
            ValueError,
        ) as error:
            raise OSError(
                f"the action server's answer cannot be read ({summary(error)})"
            ) from error

    def _replies(self, fields: Json) -> Iterator[Output]:
        reply, response = read_reply(fields), fields.get("response") or fields.get("template")
        if not response:
            yield reply
        elif response in self._domain.responses:
            yield Say(response, reply, **{k: v for k, v in fields.items() if k not in _REPLY_KEYS})
        else:
            _log.warning("An action asked for %s, which is not a response.", quoted(response))
