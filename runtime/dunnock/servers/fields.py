"""Decodes and checks the JSON that clients send, and encodes records, for every protocol."""

import dataclasses
import json
from typing import Any

from dunnock.servers.limits import MAX_JSON_DEPTH, RequestError

_KINDS = {str: "text", dict: "an object", list: "a list", int: "a whole number"}
_TOO_DEEP = f"The JSON is nested more than {MAX_JSON_DEPTH} deep."


def plain(value: Any) -> Any:
    """A record's fields. Anything else becomes text, since an action may put anything in a slot."""
    if dataclasses.is_dataclass(value):
        return {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}
    return str(value)


encode = json.JSONEncoder(default=plain, skipkeys=True).encode
_encode_strictly = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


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
