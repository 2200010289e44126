"""What an assistant is scored on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dunnock.errors import Problem, Source
from dunnock.schema.nlu_data import Example
from dunnock.schema.stories import Story


@dataclass(frozen=True, slots=True)
class Recording:
    """An audio file with what it should be understood as."""

    audio: Path
    intent: str
    """`nlu_fallback` for talk that the assistant should ignore."""
    slots: dict[str, Any] = field(default_factory=dict)
    """Entity or slot names, each with its value."""
    source: Source = field(default_factory=Source)


@dataclass(frozen=True, slots=True)
class LabelledData:
    """The contents of test files."""

    examples: tuple[Example, ...] = ()
    stories: tuple[Story, ...] = ()
    recordings: tuple[Recording, ...] = ()
    problems: tuple[Problem, ...] = ()
    """Warnings, such as a file that was not read."""
