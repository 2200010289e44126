"""Request bodies in, within their limits; JSON out."""

import asyncio
from http import HTTPStatus
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError

from dunnock.servers.fields import decode, encode
from dunnock.servers.limits import (
    MAX_JSON_BYTES,
    MAX_UPLOAD_BYTES,
    RECEIVE_SECONDS,
    RequestError,
)

JSON = "application/json"


def json_response(value: Any, status: int = HTTPStatus.OK) -> web.Response:
    return web.Response(body=encode(value).encode(), status=status, content_type=JSON)


def is_recording(request: web.Request) -> bool:
    kind = request.content_type
    # aiohttp reports a missing type as octet-stream.
    is_binary = kind == "application/octet-stream" and "Content-Type" in request.headers
    return kind.startswith("audio/") or is_binary


def is_closed(request: web.Request) -> bool:
    """Whether the client has gone away."""
    return request.transport is None or request.transport.is_closing()


async def read_body(request: web.Request, limit: int = MAX_UPLOAD_BYTES) -> bytes:
    """The bytes of a body, which must be whole, small enough and on time."""
    if request.headers.get("Content-Encoding", "identity") != "identity":
        raise RequestError("Send the body uncompressed.", HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
    content, body = request.content, bytearray()
    try:
        body += content.read_nowait()  # nearly always all of it, which saves setting a timer
        if not content.at_eof() and (request.content_length or 0) <= limit:
            async with asyncio.timeout(RECEIVE_SECONDS):
                while len(body) <= limit and (chunk := await content.readany()):
                    body += chunk
    except TimeoutError:
        message = f"The body took more than {RECEIVE_SECONDS:g} seconds to arrive."
        raise RequestError(message, HTTPStatus.REQUEST_TIMEOUT) from None
    except (OSError, HttpProcessingError, web.RequestPayloadError):
        raise RequestError("The body was cut short.") from None
    if max(len(body), request.content_length or 0) > limit:
        message = f"The body is larger than {limit >> 10} KiB."
        raise RequestError(message, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    return bytes(body)


def require_json(request: web.Request) -> None:
    """A page of another site cannot send this content type without a CORS preflight."""
    if request.content_type != JSON:
        message = f"Send the header 'Content-Type: {JSON}'."
        raise RequestError(message, HTTPStatus.UNSUPPORTED_MEDIA_TYPE)


async def read_json(request: web.Request, limit: int = MAX_JSON_BYTES) -> Any:
    require_json(request)
    return decode(await read_body(request, limit))
