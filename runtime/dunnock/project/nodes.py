"""YAML values that know their file and line.

An accessor that finds the wrong kind of value reports it and returns an empty one, so readers
carry on and find the other problems too.
"""

import contextlib
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from dunnock.errors import Source
from dunnock.project.report import Report, quoted


@dataclass(slots=True)
class Node:
    """A scalar, a list of nodes, or a mapping from text to nodes."""

    report: Report
    file: str
    line: int
    value: Any = None
    written: str = ""
    """A scalar as it is spelled, so that the name `007` is not the number 7."""
    style: str = ""
    """`|` or `>` for a block of text, which starts on the line after `line`."""
    key: str = ""
    """The key that this value is under."""

    @property
    def source(self) -> Source:
        """Where the value, or its key, is written."""
        return Source(self.file, self.line)

    @property
    def is_mapping(self) -> bool:
        """Whether the value has keys."""
        return isinstance(self.value, dict)

    def error(self, message: str, suggestion: str) -> None:
        """Report an error at this value."""
        self.report.error(self.source, message, suggestion)

    def warn(self, message: str, suggestion: str) -> None:
        """Report a warning at this value."""
        self.report.warn(self.source, message, suggestion)

    def unknown(
        self, message: str, name: str, known: Iterable[str], fix: str, *, is_error: bool = False
    ) -> None:
        """Report that `name` is not among `known`, and suggest the one that it most resembles."""
        self.report.unknown(self.source, message, name, known, fix, is_error=is_error)

    def __contains__(self, key: str) -> bool:
        return self.is_mapping and key in self.value

    def __getitem__(self, key: str) -> "Node":
        """The value under a key. A missing one is null."""
        return self.value[key] if key in self else Node(self.report, self.file, self.line, key=key)

    def entries(self) -> dict[str, "Node"]:
        """A mapping's values by key. Null is empty."""
        if self.is_mapping:
            return self.value
        if self.value is not None:
            self._expected("a mapping", "Write `key: value` lines, with a space after the colon.")
        return {}

    def items(self) -> list["Node"]:
        """A list's items. Null is empty."""
        if isinstance(self.value, list):
            return self.value
        if self.value is not None:
            first = next(iter(self.value.values())) if self.is_mapping and self.value else self
            start = first.key if self.is_mapping else self.written
            if start.startswith("-"):
                first.error(f"{quoted(start)} is not a list item.", "Put a space after the dash.")
            elif self.value != {}:
                self._expected("a list", "Start each item with `- ` on a line of its own.")
        return []

    def text(self) -> str | None:
        """A scalar as written, or None for null."""
        if isinstance(self.value, dict | list):
            self._expected("text", "Put it in quotes if it holds a colon or starts with a bracket.")
            return None
        return None if self.value is None else self.written

    def trimmed(self) -> str:
        """Text without the spaces round it. Null is empty."""
        return (self.text() or "").strip()

    def name(self) -> str:
        """Text that must be there."""
        name = self.trimmed()
        if not name and not isinstance(self.value, dict | list):
            self.error(f"{self._subject()} is missing or empty.", "Fill it in.")
        return name

    def name_nodes(self) -> list["Node"]:
        """The items of a list of names, for which a single name may stand."""
        nodes = [self] if isinstance(self.value, str) and self.value[:1] != "-" else self.items()
        for node in nodes:
            if isinstance(node.value, dict | list):
                message = "This item is not a name, and is left out."
                node.warn(message, "Remove its colon or bracket.")
        return [node for node in nodes if node.value is not None and node.written.strip()]

    def names(self) -> tuple[str, ...]:
        """A name or a list of names, each once."""
        return tuple(dict.fromkeys(node.name() for node in self.name_nodes()))

    def flag(self, default: bool) -> bool:
        """True or false, in quotes or not."""
        if (word := self.written.lower()) in ("true", "false"):
            return word == "true"
        if self.value is not None:
            self._expected("true or false", "In YAML 1.2, words such as `yes` and `off` are text.")
        return default

    def number(self, default: float) -> float:
        """A whole or decimal number, in quotes or not. YAML's `.inf` is a very large one."""
        if isinstance(self.value, int | float) and not isinstance(self.value, bool):
            return float(self.value)
        with contextlib.suppress(ValueError):
            if math.isfinite(number := float(self.written.lower().replace(".inf", "1e300"))):
                return number
        if self.value is not None:
            self._expected("a number", "Write it like 12 or 0.5.")
        return default

    def children(self) -> Iterable["Node"]:
        """A mapping's values or a list's items. A scalar has none."""
        if isinstance(self.value, dict):
            return self.value.values()
        return self.value if isinstance(self.value, list) else ()

    def plain(self) -> Any:
        """The value as dicts, lists and scalars, all of which JSON can hold."""
        if self.is_mapping:
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def allow_keys(self, known: Collection[str], where: str, *, is_error: bool = True) -> None:
        """Report each key of a mapping that is not in `known`."""
        for key, node in self.entries().items():
            if key not in known:
                outcome = "does not belong" if is_error else "is ignored"
                message = f"The key {quoted(key)} {outcome} in {where}."
                suggestion = f"The keys are: {', '.join(known)}."
                node.unknown(message, key, known, suggestion, is_error=is_error)

    def _subject(self) -> str:
        return quoted(self.key) if self.key else "This entry"

    def _expected(self, kind: str, suggestion: str) -> None:
        if isinstance(self.value, dict | list):
            found = "a mapping" if self.is_mapping else "a list"
        else:
            found = quoted(self.written)
        self.error(f"{self._subject()} should be {kind}, not {found}.", suggestion)
