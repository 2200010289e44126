"""A project's labelled sentences, synonyms, lookup tables and regexes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from dunnock.errors import Source


@dataclass(frozen=True, slots=True)
class Annotation:
    """A marked entity. Offsets count characters of the example's text, end exclusive."""

    entity: str
    start: int
    end: int
    value: str | None = None
    """The canonical value, where the markup gives one."""
    role: str | None = None
    group: str | None = None


@dataclass(frozen=True, slots=True)
class FrameMark:
    """A marked command. Offsets count characters of the example's text, end exclusive."""

    intent: str
    start: int
    end: int
    act: str | None = None


@dataclass(frozen=True, slots=True)
class Example:
    """A sentence without its markup. A retrieval intent has its full name, such as `faq/hours`."""

    text: str
    intent: str
    entities: tuple[Annotation, ...] = ()
    source: Source = field(default_factory=Source)
    frames: tuple[FrameMark, ...] = ()
    """In order and without overlaps, if any are marked. `intent` is then the first one's."""

    @property
    def act(self) -> str | None:
        """The dialogue act of its first command."""
        return self.frames[0].act if self.frames else None

    def commands(self) -> list["Example"]:
        """An example for each frame. Words before the first and after the last go with those."""
        if len(self.frames) < 2:
            return [self]
        commands = []
        for place, frame in enumerate(self.frames, 1):
            start = frame.start if place > 1 else 0
            end = frame.end if place < len(self.frames) else len(self.text)
            entities = tuple(
                replace(mark, start=mark.start - start, end=min(mark.end, end) - start)
                for mark in self.entities
                if start <= mark.start < end
            )
            whole = (replace(frame, start=0, end=end - start),) if frame.act else ()
            text = self.text[start:end]
            commands.append(Example(text, frame.intent, entities, self.source, whole))
        return commands


def single_commands(examples: Iterable[Example]) -> list[Example]:
    """The examples, with those of several frames taken apart."""
    return [command for example in examples for command in example.commands()]


@dataclass(frozen=True, slots=True)
class NluData:
    """Everything under the `nlu` keys of a project."""

    examples: tuple[Example, ...] = ()
    synonyms: dict[str, str] = field(default_factory=dict)
    """Spelling to canonical value, including those given inside examples."""
    lookups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    regexes: dict[str, tuple[str, ...]] = field(default_factory=dict)
