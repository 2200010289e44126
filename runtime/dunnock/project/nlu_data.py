"""A project's labelled sentences, synonyms, lookup tables and regexes."""

from dataclasses import dataclass, field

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
class Example:
    """A sentence without its markup. A retrieval intent has its full name, such as `faq/hours`."""

    text: str
    intent: str
    entities: tuple[Annotation, ...] = ()
    source: Source = field(default_factory=Source)


@dataclass(frozen=True, slots=True)
class NluData:
    """Everything under the `nlu` keys of a project."""

    examples: tuple[Example, ...] = ()
    synonyms: dict[str, str] = field(default_factory=dict)
    """Spelling to canonical value, including those given inside examples."""
    lookups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    regexes: dict[str, tuple[str, ...]] = field(default_factory=dict)
