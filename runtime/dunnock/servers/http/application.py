"""The HTTP application: its routes, behind one gate that checks access and words every error."""

import logging
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from dunnock.errors import DunnockError
from dunnock.servers.http.access import Access
from dunnock.servers.http.bodies import json_response
from dunnock.servers.http.inspector import PAGE_FILES, Inspector
from dunnock.servers.http.rasa_api import API_VERSION, RasaApi
from dunnock.servers.http.robot_api import RobotApi
from dunnock.servers.limits import RequestError
from dunnock.servers.service import Service
from dunnock.system.logs import log_failure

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


def application(service: Service, access: Access) -> web.Application:
    @web.middleware
    async def gate(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            access.check_host(request)
            # The page holds nothing of the assistant's, and it is where the token gets entered.
            if request.path not in PAGE_FILES:
                access.check_origin(request)
                if request.method == "OPTIONS":
                    return web.Response(status=HTTPStatus.NO_CONTENT, headers=_PREFLIGHT)
                access.check_token(request)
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
        if (origin := request.headers.get("Origin")) in access.origins:
            response.headers["Access-Control-Allow-Origin"] = origin

    app = web.Application(middlewares=[gate])
    app.on_response_prepare.append(add_headers)
    for api in (RasaApi(service), RobotApi(service), Inspector(service)):
        app.add_routes(api.routes())
    return app


def _failure(status: HTTPStatus, message: str) -> web.Response:
    """An error in Rasa's shape."""
    is_anonymous = status is HTTPStatus.UNAUTHORIZED
    reason = "NotAuthenticated" if is_anonymous else status.phrase.replace(" ", "")
    fields = {"version": API_VERSION, "status": "failure", "message": message, "reason": reason}
    response = json_response(fields | {"details": {}, "help": None, "code": status.value}, status)
    response.headers.update(_ADVICE.get(status, {}))
    return response
