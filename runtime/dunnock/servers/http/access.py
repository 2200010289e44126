"""Who may use the HTTP server: holders of the token, and no web page but its own."""

import hmac
from collections.abc import Collection
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import urlsplit

from aiohttp import web

from dunnock.servers.limits import RateLimit, RequestError, is_loopback

_WRONG_TOKENS_PER_SECOND = 10


@lru_cache(64)
def _names_loopback(authority: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{authority}").hostname or "")
    except ValueError:
        return False


class Access:
    """The checks that come before any handler. Each raises RequestError."""

    def __init__(self, token: str | None = None, origins: Collection[str] = ()) -> None:
        self._token = token.encode() if token else None
        self.origins = frozenset(origins)
        """The other sites whose pages may call the API."""
        self._guesses = RateLimit(_WRONG_TOKENS_PER_SECOND, "wrong tokens")

    def check_host(self, request: web.Request) -> None:
        """A site can point its own name at 127.0.0.1, but cannot then pose as localhost.

        With a token any name will do, since such a page does not have the token.
        """
        if self._token is None and not _names_loopback(request.host):
            message = "A server with no token answers only as localhost or a loopback address."
            raise RequestError(message, HTTPStatus.FORBIDDEN)

    def check_origin(self, request: web.Request) -> None:
        """Browsers name the page behind a request, and no page can make them stop."""
        origin = request.headers.get("Origin")
        if origin is None:  # as for an image or a script
            is_allowed = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        else:
            is_allowed = origin in self.origins or origin.partition("://")[2] == request.host
        if not is_allowed:
            message = "Pages of other sites may not use this server. See --allow-origin."
            raise RequestError(message, HTTPStatus.FORBIDDEN)

    def check_token(self, request: web.Request) -> None:
        """The token comes as a bearer token or, as Rasa's clients send it, in the query."""
        if self._token is None:
            return
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else request.query.get("token", "")
        is_right = hmac.compare_digest(given.encode(errors="replace"), self._token)
        # Past the limit a right guess is refused too, or guessing would be no slower.
        self._guesses.spend(request.remote or "", cost=bool(given) and not is_right)
        if not is_right:
            message = "Send the token as 'Authorization: Bearer TOKEN', or as '?token=TOKEN'."
            raise RequestError(message, HTTPStatus.UNAUTHORIZED)
