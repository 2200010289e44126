"""Dataclasses to JSON and back, driven by their type annotations."""

import dataclasses
import json
import math
import types
import typing
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_Decoder = Callable[[Any], Any]


def to_json(value: Any) -> str:
    """One line of JSON for dataclasses, containers and plain values."""
    return json.dumps(value, default=_fields, ensure_ascii=False)


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def from_json(kind: type[T], text: str | bytes) -> T:
    """Rebuild a `kind`. Raises ValueError or TypeError where the JSON has another shape.

    Fields may be dataclasses, tuples, lists, dicts with string keys, `X | None` and plain values.
    """
    return _decoder(typing.cast(Any, kind))(json.loads(text))


@cache
def _decoder(kind: Any) -> _Decoder:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return lambda value: value
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _dataclass_decoder(kind)
    if origin is types.UnionType:
        (present,) = (_decoder(option) for option in arguments if option is not types.NoneType)
        return lambda value: None if value is None else present(value)
    if origin is dict:
        entry = _decoder(arguments[1])
        return lambda value: {key: entry(item) for key, item in _checked(value, dict).items()}
    if origin is list or (origin is tuple and arguments[-1] is Ellipsis):
        element = _decoder(arguments[0])
        if arguments[0] in (int, str):  # long lists of these are checked in one go
            plain = {arguments[0]}
            return lambda value: origin(
                value if plain.issuperset(map(type, _checked(value, list))) else map(element, value)
            )
        return lambda value: origin(map(element, _checked(value, list)))
    if origin is tuple:
        parts = [_decoder(argument) for argument in arguments]
        return lambda value: tuple(part(item) for part, item in zip(parts, value, strict=True))
    return _finite if kind is float else lambda value: _checked(value, kind)


def _dataclass_decoder(kind: type) -> _Decoder:
    fields = {name: _decoder(hint) for name, hint in typing.get_type_hints(kind).items()}

    def decode(value: Any) -> Any:
        if unknown := _checked(value, dict).keys() - fields.keys():
            raise TypeError(f"{kind.__name__} has no field {min(unknown)!r}")
        return kind(**{name: fields[name](item) for name, item in value.items()})

    return decode


def _finite(value: Any) -> float:
    if not math.isfinite(_checked(value, (int, float))):
        raise ValueError(f"unexpected {value}")
    return value


def _checked(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"unexpected {type(value).__name__}")
    return value
