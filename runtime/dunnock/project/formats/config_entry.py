"""Reads the options of one pipeline component or policy, and reports those left over."""

import dataclasses
import math
import re
import typing
from typing import Any, TypeVar

from dunnock.project.nodes import Node
from dunnock.project.report import quoted

T = TypeVar("T")

_FRACTION, _POSITIVE = (0, 1), (1, math.inf)
_RANGES: dict[str, tuple[float, float]] = {
    "threshold": _FRACTION,
    "ambiguity_threshold": _FRACTION,
    "core_fallback_threshold": _FRACTION,
    "connection_density": _FRACTION,
    "max_history": _POSITIVE,
    "number_of_attention_heads": (1, 64),
    "number_of_transformer_layers": (0, 24),
    "rnn_size": (1, 1024),
    "transformer_size": (1, 4096),
    "random_seed": (0, 2**32 - 1),
    "priority": (-math.inf, math.inf),
}
_VARIABLE = re.compile(r"\$\{.*\}")


class ConfigEntry:
    """An entry of `pipeline` or `policies`. Reading an option marks it as honoured."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.name = (node["name"] if node.is_mapping else node).name()
        if self.name.startswith("rasa."):
            self.name = self.name.rpartition(".")[2]
        self._asked_for = {"name"}

    def option(self, key: str) -> Node:
        """An option's node, which is null if the option is left out."""
        self._asked_for.add(key)
        node = self.node[key]
        if _VARIABLE.search(node.written):
            message = f"{quoted(key)} is ignored: environment variables are not expanded."
            node.warn(message, "The default applies. Write the value itself.")
            return dataclasses.replace(node, value=None)
        return node

    def number(self, key: str, default: T, kind: type[int] | type[float]) -> Any | T:
        """A number within the option's range."""
        node = self.option(key)
        value = node.number(math.nan)
        if math.isnan(value):
            return default
        low, high = _RANGES.get(key, (0, math.inf))
        if not low <= value <= high or value != kind(value):
            limits = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
            suggestion = f"Give a {'whole number' if kind is int else 'number'} {limits}."
            node.error(f"{quoted(key)} cannot be {node.written}.", suggestion)
            return default
        return kind(value)

    def applied_to(self, config: T, *, without: str = "") -> T:
        """A config dataclass with each field but `without` set by the option of that name."""
        changes: dict[str, Any] = {}
        for key, hint in typing.get_type_hints(type(config)).items():
            if key == without:
                continue
            kind, default = (*typing.get_args(hint), hint)[0], getattr(config, key)
            if kind is bool:
                changes[key] = self.option(key).flag(default)
            elif kind is str:
                changes[key] = self.option(key).text() or default
            else:
                changes[key] = self.number(key, default, kind)
        return dataclasses.replace(typing.cast(Any, config), **changes)

    def ignore_rest(self, instead: str) -> None:
        """Warn about the options that nothing has read, and say what happens in their place."""
        if rest := [node for node in self.node.children() if node.key not in self._asked_for]:
            keys = ", ".join(quoted(node.key) for node in rest)
            message = f"{self.name}: {keys} {'is' if len(rest) == 1 else 'are'} ignored."
            missing = sorted(key for key in self._asked_for if key not in self.node)
            rest[0].unknown(message, rest[0].key, missing, instead)

    def ignore(self, instead: str) -> None:
        """Warn that the whole entry is ignored, and say what happens in its place."""
        self.node.warn(f"{self.name} is ignored.", instead)
