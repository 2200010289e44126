"""What people are likely to say to an assistant: its sentences, and the values that fit them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from dunnock.language.words import words_of

if TYPE_CHECKING:
    from dunnock.assistant import Assistant
    from dunnock.schema.nlu_data import Example
    from dunnock.schema.project import Project

PART = "speech/phrases.json"
_SHORT_ANSWERS = ("yes", "no", "never_mind", "repeat", "help", *["stop"] * 4)
"""Lists of the language's words. A stop counts more often, so that the rest cannot crowd it out."""


@dataclass(frozen=True, slots=True)
class Phrases:
    """The part of a bundle that biases speech-to-text."""

    sentences: tuple[tuple[str, ...], ...]
    """Each example as text, entity name, text, entity name, ..., text."""
    values: dict[str, dict[str, int]]
    """For each entity, how many examples mark each spelling: 0 for a mere lookup or synonym."""


def speech_parts(project: "Project") -> dict[str, Phrases]:
    """The bundle's parts for speech."""
    values: dict[str, Counter[str]] = defaultdict(Counter)
    # Sorted, they compress a sixth smaller.
    sentences = tuple(sorted(tuple(_split(example, values)) for example in project.nlu.examples))
    for entity, table in project.nlu.lookups.items():
        values[entity].update(dict.fromkeys(table, 0))
    synonyms = project.nlu.synonyms
    for counts in values.values():
        meant = {synonyms.get(spelling, spelling) for spelling in counts}
        counts.update({spelling: 0 for spelling, value in synonyms.items() if value in meant})
    return {PART: Phrases(sentences, {entity: dict(counts) for entity, counts in values.items()})}


def _split(example: "Example", values: dict[str, Counter[str]]) -> Iterator[str]:
    position = 0
    for mark in sorted(example.entities, key=lambda mark: (mark.start, -mark.end)):
        values[mark.entity][example.text[mark.start : mark.end]] += 1
        if mark.start >= position:
            yield example.text[position : mark.start]
            yield mark.entity
            position = mark.end
    yield example.text[position:]


class Spellings(Protocol):
    """What biasing needs of an assistant's catalogs."""

    @property
    def version(self) -> object: ...

    def spellings(self) -> Mapping[str, Iterable[str]]: ...


class Phrasebook:
    """An assistant's sentences, with the values that its catalogs hold at this moment."""

    def __init__(
        self, phrases: Phrases, catalogs: Spellings, language: str, owner: "Assistant | None" = None
    ) -> None:
        self.sentences, self.annotated, self.language = phrases.sentences, phrases.values, language
        self._catalogs, self._owner = catalogs, owner

    @classmethod
    def of(cls, assistant: "Assistant") -> "Phrasebook":
        catalogs, bundle = assistant.catalogs, assistant.bundle
        return cls(bundle.record(PART, Phrases), catalogs, bundle.manifest.language, assistant)

    def successor(self) -> "Phrasebook | None":
        """Another phrasebook, if an update has replaced this one's sentences and catalogs."""
        owner = self._owner
        return self.of(owner) if owner and owner.catalogs is not self._catalogs else None

    def short_answers(self) -> list[str]:
        """What the dialogue understands in any project, whether or not its examples have it.

        Only each list's first phrase and its single words are taken. With longer phrases, other
        words are too easily heard as a yes: "up" becomes "all right".
        """
        lists = map(words_of(self.language).phrases, _SHORT_ANSWERS)
        return [p for phrases in lists for p in phrases if " " not in p or p == phrases[0]]

    @property
    def version(self) -> object:
        """Changes whenever `values` does."""
        return self._catalogs.version

    def values(self) -> dict[str, tuple[str, ...]]:
        """Each entity's spellings: its catalog's, or without one, the project's."""
        spellings = {**self.annotated, **self._catalogs.spellings()}
        return {entity: tuple(values) for entity, values in spellings.items()}
