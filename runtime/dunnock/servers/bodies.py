"""Request bodies in, within their limits; JSON out."""

import asyncio
import dataclasses
import json
from http import HTTPStatus
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError

from dunnock.servers.limits import (
    MAX_JSON_BYTES,
    MAX_JSON_DEPTH,
    MAX_UPLOAD_BYTES,
    RECEIVE_SECONDS,
    RequestError,
)

JSON = "application/json"
_KINDS = {str: "text", dict: "an object", list: "a list", int: "a whole number"}
_TOO_DEEP = f"The JSON is nested more than {MAX_JSON_DEPTH} deep."


def _plain(value: Any) -> Any:
    """An action may put anything in a slot. The turn has happened, so it must be reported."""
    if dataclasses.is_dataclass(value):
        return {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}
    return str(value)


encode = json.JSONEncoder(default=_plain, skipkeys=True).encode
_encode_strictly = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def json_response(value: Any, status: int = HTTPStatus.OK) -> web.Response:
    return web.Response(body=encode(value).encode(), status=status, content_type=JSON)


def is_recording(request: web.Request) -> bool:
    kind = request.content_type
    # aiohttp reports a missing type as octet-stream.
    is_binary = kind == "application/octet-stream" and "Content-Type" in request.headers
    return kind.startswith("audio/") or is_binary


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
    """A page of another site cannot send this content type without asking first."""
    if request.content_type != JSON:
        message = f"Send the header 'Content-Type: {JSON}'."
        raise RequestError(message, HTTPStatus.UNSUPPORTED_MEDIA_TYPE)


async def read_json(request: web.Request, limit: int = MAX_JSON_BYTES) -> Any:
    require_json(request)
    return decode(await read_body(request, limit))


def decode(body: bytes) -> Any:
    """Only JSON that can be stored in a slot, copied and written out again."""
    try:
        value = json.loads(body)
        _encode_strictly(value).encode()  # refuses NaN and half characters
    except RecursionError:
        raise RequestError(_TOO_DEEP) from None
    except ValueError as error:
        raise RequestError(f"The body is not valid JSON in UTF-8: {error}.") from None
    if body.count(b"[") + body.count(b"{") > MAX_JSON_DEPTH:
        _check_depth(value)
    return value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = [item for item in level if isinstance(item, list | dict)]
        level = [inner for n in nested for inner in (n.values() if isinstance(n, dict) else n)]
    if nested:
        raise RequestError(_TOO_DEEP)


def field(fields: Any, name: str, kind: type, *, required: bool = True) -> Any:
    """One field of a JSON object. An optional one that is absent or null gives None."""
    if not isinstance(fields, dict):
        raise RequestError(f"Expected a JSON object with the field '{name}'.")
    value = fields.get(name)
    if not isinstance(value, kind) and (required or value is not None):
        raise RequestError(f"The field '{name}' must be {_KINDS[kind]}.")
    return value
