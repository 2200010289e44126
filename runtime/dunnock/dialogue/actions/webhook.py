"""Calls custom actions on a rasa-sdk action server."""

import http.client
import json
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from urllib.parse import urlsplit

from dunnock.dialogue.actions.api import Context, Output
from dunnock.dialogue.actions.rasa_sdk import SdkActions
from dunnock.dialogue.actions.wire import Json
from dunnock.errors import DunnockError
from dunnock.schema.domain import Domain
from dunnock.system.logs import summary

MAX_ANSWER_BYTES = 4 * 2**20


class ActionServer(SdkActions):
    """Talks to one address only: it follows no redirect and uses no proxy."""

    is_remote = True

    def __init__(self, url: str, domain: Domain, seconds: float) -> None:
        super().__init__(domain)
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

    def __contains__(self, name: str) -> bool:
        return True

    def _run(self, name: str, context: Context) -> Iterator[Output]:
        try:
            yield from super()._run(name, context)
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

    def _ask(self, request: str) -> Json | None:
        with closing(self._connect()) as connection:
            headers = {"Content-Type": "application/json"}
            connection.request("POST", self._path, request.encode(), headers)
            response = connection.getresponse()
            content = response.read(MAX_ANSWER_BYTES + 1)
        if response.status == http.client.BAD_REQUEST and "action_name" in json.loads(content):
            return None
        if response.status != http.client.OK:
            raise OSError(f"the action server answered {response.status} {response.reason}")
        if len(content) > MAX_ANSWER_BYTES:
            raise OSError(f"the action server sent more than {MAX_ANSWER_BYTES >> 20} MiB")
        return {**json.loads(content)}  # so that `null` is an error, and no rejection
