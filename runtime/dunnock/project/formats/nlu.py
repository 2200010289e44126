"""Reads the `nlu` key of YAML files, and gathers the NLU data of all files."""

from collections.abc import Iterator

from dunnock.errors import Source
from dunnock.language.regexes import Regex
from dunnock.project.formats.markup import marked_example
from dunnock.project.nodes import Node
from dunnock.project.report import Report, quoted
from dunnock.schema.nlu_data import Example, NluData

_KINDS = ("intent", "synonym", "regex", "lookup")


class NluReader:
    """Examples, synonyms, lookup tables and regexes, from any number of files."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self._examples: list[Example] = []
        self._synonyms: dict[str, tuple[str, str, Source]] = {}
        """By the spelling in lower case: the spelling, its value and where it was given."""
        self._lookups: dict[str, dict[str, None]] = {}
        self._regexes: dict[str, dict[str, None]] = {}

    def data(self) -> NluData:
        """All that has been read."""
        return NluData(
            tuple(self._examples),
            {spelling: value for spelling, value, _ in self._synonyms.values()},
            {name: tuple(values) for name, values in self._lookups.items()},
            {name: tuple(patterns) for name, patterns in self._regexes.items()},
        )

    def read(self, section: Node) -> None:
        """Add the entries under an `nlu` key."""
        for entry in section.items():
            kind = next((kind for kind in _KINDS if kind in entry), None)
            if kind is None:
                entry.allow_keys((*_KINDS, "examples", "metadata"), "an `nlu` entry")
                if entry.is_mapping:
                    suggestion = f"Start it with one of: {', '.join(_KINDS)}."
                    entry.warn("This entry has no kind, and is left out.", suggestion)
                continue
            keys = (kind, "examples", "metadata", *(["act"] if kind == "intent" else []))
            entry.allow_keys(keys, f"an entry with `{kind}`")
            act = entry["act"].trimmed() if kind == "intent" else None
            if not (name := entry[kind].trimmed()):
                entry.warn(f"This {kind} has no name, and is left out.", "Give it one.")
                continue
            read_lines = _listed_lines if type(entry["examples"].value) is list else _block_lines
            if not (lines := list(read_lines(entry["examples"]))):
                message = f"The {kind} {quoted(name)} has no examples."
                entry.warn(message, "List some under `examples: |`, each after `- `.")
            for line, source in lines:
                if kind == "intent":
                    self.add_example(marked_example(line, name, act or None, source, self.report))
                elif kind == "synonym":
                    self.add_synonym(line, name, source)
                elif kind == "regex":
                    self.add_regex(name, line, source)
                else:
                    self.add_lookup(name, line)

    def add_example(self, example: Example) -> None:
        """Add a sentence, and the synonyms that its entities give."""
        self._examples.append(example)
        for entity in example.entities:
            if entity.value is not None:
                spelling = example.text[entity.start : entity.end]
                self.add_synonym(spelling, entity.value, example.source)

    def add_synonym(self, spelling: str, value: str, source: Source) -> None:
        """Map a spelling to a value. As in Rasa, case does not count and the last one wins."""
        _, earlier, place = self._synonyms.get(spelling.lower(), (spelling, value, source))
        if earlier != value:
            meanings = f"{quoted(value)} here, but {quoted(earlier)} at {place}"
            message = f"{quoted(spelling)} means {meanings}."
            self.report.warn(source, message, "Keep one of them: this one wins.")
        self._synonyms[spelling.lower()] = spelling, value, source

    def add_lookup(self, name: str, value: str) -> None:
        """Add a value to a lookup table."""
        self._lookups.setdefault(name, {})[value] = None

    def add_regex(self, name: str, pattern: str, source: Source) -> None:
        """Add a pattern, if it compiles."""
        try:
            Regex(pattern)
        except ValueError as error:
            message = f"The regex {quoted(pattern)} is not valid: {error}."
            self.report.error(source, message, "Use the syntax of Python's `re` module.")
        else:
            self._regexes.setdefault(name, {})[pattern] = None


def _block_lines(examples: Node) -> Iterator[tuple[str, Source]]:
    block = examples.text() or ""
    is_literal = examples.style == "|"
    if not is_literal and " - " in block and "\n" not in block.strip():
        message = "These examples are joined into one line, and are read as one."
        examples.warn(message, "Write `examples: |`, which keeps the lines apart.")
    for number, line in enumerate(map(str.strip, block.split("\n")), examples.line + 1):
        source = Source(examples.file, number) if is_literal else examples.source
        if line.startswith("-"):
            if content := line[1:].lstrip():
                yield content, source
        elif line and not line.startswith("#"):
            message = f"The line {quoted(line)} is not an example, and is left out."
            examples.report.warn(source, message, "Start it with `- `.")


def _listed_lines(examples: Node) -> Iterator[tuple[str, Source]]:
    for item in examples.items():
        if item.is_mapping:
            item.allow_keys(("text", "metadata"), "an example")
        text = item["text"] if item.is_mapping else item
        if content := text.trimmed():
            yield content, Source(text.file, text.line + (text.style in ("|", ">")))
        else:
            item.warn("This example has no text, and is left out.", "Give it a `text`.")
