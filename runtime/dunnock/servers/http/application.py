"""The HTTP application: its routes, behind one guard that checks access and formats errors."""

import hmac
import logging
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from dunnock.errors import DunnockError
from dunnock.servers.http.bodies import json_response
from dunnock.servers.http.inspector import PAGE_FILES, Inspector
from dunnock.servers.http.rasa_api import API_VERSION, RasaApi
from dunnock.servers.http.robot_api import RobotApi
from dunnock.servers.limits import RateLimit, RequestError, is_loopback
from dunnock.servers.service import Service
from dunnock.system.logs import log_failure

_WRONG_TOKENS_PER_SECOND = 10
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Last-Event-ID",
    "Access-Control-Max-Age": "600",
}
_EVERY_RESPONSE = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
_ADVICE = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.TOO_MANY_REQUESTS: {"Retry-After": "1"},
}
_log = logging.getLogger(__name__)


def application(service: Service, token: str | None, origins: Collection[str]) -> web.Application:
    """Open to holders of the token, if one is set. Of web pages, only its own and `origins`."""
    guesses = RateLimit(_WRONG_TOKENS_PER_SECOND, "wrong tokens")

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if not token:  # with one, any name will do, since a rebound page lacks the token
                _check_host(request.host)
            # The page holds nothing of the assistant's, and it is where the token gets entered.
            if request.path not in PAGE_FILES:
                _check_origin(request, origins)
                if request.method == "OPTIONS":
                    return web.Response(status=HTTPStatus.NO_CONTENT, headers=_PREFLIGHT)
                if token:
                    _check_token(request, token, guesses)
            service.rate.spend(request.remote or "")
            return await handler(request)
        except RequestError as error:
            return _failure(error.status, str(error))
        except DunnockError as error:
            return _failure(HTTPStatus.BAD_REQUEST, str(error))
        except web.HTTPError as error:
            failure = _failure(HTTPStatus(error.status), "There is no such endpoint.")
            if "Allow" in error.headers:
                failure.headers["Allow"] = error.headers["Allow"]
            return failure
        except Exception as error:
            log_failure(_log, error, "A request failed.")
            return _failure(HTTPStatus.INTERNAL_SERVER_ERROR, "The cause is in the server's log.")

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_EVERY_RESPONSE)
        if (origin := request.headers.get("Origin")) and origin in origins:
            response.headers["Access-Control-Allow-Origin"] = origin

    app = web.Application(middlewares=[guard])
    app.on_response_prepare.append(add_headers)
    for api in (RasaApi(service), RobotApi(service), Inspector(service)):
        app.add_routes(api.routes())
    return app


@lru_cache(64)
def _check_host(authority: str) -> None:
    """Stops DNS rebinding: a site can point its name at 127.0.0.1, but cannot pose as localhost."""
    with suppress(ValueError):
        if is_loopback(urlsplit(f"//{authority}").hostname or ""):
            return
    message = "A server with no token answers only as localhost or a loopback address."
    raise RequestError(message, HTTPStatus.FORBIDDEN)


def _check_origin(request: web.Request, origins: Collection[str]) -> None:
    """Stops cross-site requests, by headers that browsers set and pages cannot."""
    origin = request.headers.get("Origin")
    if origin is None:  # as for an image or a script
        is_allowed = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    else:
        is_allowed = origin in origins or origin.partition("://")[2] == request.host
    if not is_allowed:
        message = "Pages of other sites may not use this server. See --allow-origin."
        raise RequestError(message, HTTPStatus.FORBIDDEN)


def _check_token(request: web.Request, token: str, guesses: RateLimit) -> None:
    """The token comes as a bearer token or, as Rasa's clients send it, in the query."""
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    given = bearer.strip() if scheme.lower() == "bearer" else request.query.get("token", "")
    is_right = hmac.compare_digest(given.encode(errors="replace"), token.encode())
    # Past the limit a right guess is refused too, or guessing would be no slower.
    guesses.spend(request.remote or "", cost=bool(given) and not is_right)
    if not is_right:
        message = "Send the token as 'Authorization: Bearer TOKEN', or as '?token=TOKEN'."
        raise RequestError(message, HTTPStatus.UNAUTHORIZED)


def _failure(status: HTTPStatus, message: str) -> web.Response:
    """An error in Rasa's shape."""
    is_anonymous = status is HTTPStatus.UNAUTHORIZED
    reason = "NotAuthenticated" if is_anonymous else status.phrase.replace(" ", "")
    fields = {"version": API_VERSION, "status": "failure", "message": message, "reason": reason}
    response = json_response(fields | {"details": {}, "help": None, "code": status.value}, status)
    response.headers.update(_ADVICE.get(status, {}))
    return response
