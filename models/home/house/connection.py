"""One short session with Home Assistant's WebSocket API. Every failure becomes words to say."""

import itertools
import json
import logging
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dunnock import Refused
from dunnock.errors import MissingExtraError

try:
    from websockets.exceptions import WebSocketException
    from websockets.sync.client import ClientConnection, connect
except ImportError as error:
    raise MissingExtraError("Home Assistant", "home-assistant") from error

_MAX_MESSAGE_BYTES = 32 * 2**20
_log = logging.getLogger("dunnock.home_assistant")
# The library logs every message at the debug level, and one of them holds the token.
_silent = logging.Logger("websockets", logging.CRITICAL + 1)


class Rejected(Refused):
    """Home Assistant understood a request, and answered with an error."""


class Session:
    """All of its requests share one deadline."""

    def __init__(self, connection: ClientConnection, deadline: float) -> None:
        self._connection, self._deadline = connection, deadline
        self._ids = itertools.count(1)

    def log_in(self, token: str) -> None:
        if self._receive()["type"] != "auth_required":
            raise ValueError("not Home Assistant's greeting")
        self._connection.send(json.dumps({"type": "auth", "access_token": token}))
        if self._receive()["type"] != "auth_ok":
            raise Refused("Home Assistant did not accept my access token.")

    def ask(self, command: str, **fields: Any) -> Any:
        """The result of a command."""
        number = next(self._ids)
        self._connection.send(json.dumps({"id": number, "type": command, **fields}))
        while (answer := self._receive())["id"] != number:
            pass
        if answer["success"]:
            return answer["result"]
        _log.error("Home Assistant refused %s: %s", command, answer["error"]["message"])
        if answer["error"]["code"] == "unauthorized":
            raise Refused("Home Assistant does not allow that with my access token.")
        raise Rejected("Home Assistant reported an error.")

    def states(self, entity_ids: list[str]) -> dict[str, tuple[str, dict[str, Any]]]:
        """Each entity's state and attributes. Unlike `get_states`, this sends only those."""
        self.ask("subscribe_entities", entity_ids=entity_ids)
        while "a" not in (event := self._receive()["event"]):  # "a" is for all, "c" for a change
            pass
        return {entity: (found["s"], found["a"]) for entity, found in event["a"].items()}

    def _receive(self) -> dict[str, Any]:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return json.loads(self._connection.recv(left))


@contextmanager
def session(url: str, token_file: str, timeout: float) -> Iterator[Session]:
    """Connect and log in. The token is read each time, so a new one needs no restart."""
    try:
        token = Path(token_file).read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError):
        raise Refused("I can't read my access token for Home Assistant.") from None
    deadline, parts = time.monotonic() + timeout, urlsplit(url)
    is_secure = parts.scheme == "https"
    address = parts.hostname, parts.port or (443 if is_secure else 80)
    try:
        # With a socket of our own, no proxy or redirection can take the token elsewhere.
        with socket.create_connection(address, timeout) as link:
            link.settimeout(None)
            with connect(
                f"{'wss' if is_secure else 'ws'}://{parts.netloc}/api/websocket",
                sock=link,
                open_timeout=timeout,
                close_timeout=0.2,
                max_size=_MAX_MESSAGE_BYTES,
                logger=_silent,
            ) as connection:
                opened = Session(connection, deadline)
                opened.log_in(token)
                yield opened
    except TimeoutError:
        raise Refused("Home Assistant did not answer in time.") from None
    except (OSError, WebSocketException, ValueError, LookupError, TypeError) as error:
        _log.error("Cannot use Home Assistant at %s: %r", url, error)
        raise Refused("I can't reach Home Assistant.") from None
