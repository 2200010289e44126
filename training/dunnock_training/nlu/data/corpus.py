"""A project's examples as token sequences with tags."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import MAX_TOKENS, Token, phrase_key, tokenize, touching
from dunnock.nlu.model import EntityKind
from dunnock.nlu.models.crf import OUTSIDE, tags_of
from dunnock.nlu.models.features import Patterns
from dunnock.schema.nlu_data import Annotation, Example, NluData


@dataclass(frozen=True, slots=True)
class TaggedSentence:
    """One training sentence. The last three fields have an item per token."""

    label: int
    keys: tuple[str, ...]
    patterns: tuple[tuple[str, ...], ...]
    tags: tuple[int, ...]


class Corpus:
    """The sentences of a project, read by the same tokenizer and patterns as on the robot."""

    def __init__(self, data: NluData, language: str) -> None:
        self.data = data
        self.language = language
        self._numbers = NumberReader(language)
        self.lookups = {
            name: tuple(dict.fromkeys(filter(None, map(self.phrase_key, values))))
            for name, values in data.lookups.items()
        }
        self._patterns = Patterns(self.lookups, data.regexes)
        self.examples: list[Example] = []
        """Single commands. One that is a frame of several examples is here once."""
        written = self._take_apart(data.examples)
        self.acts = (None, *sorted({example.act for example in self.examples if example.act}))
        self.labels = sorted({example.intent for example in self.examples})
        marked = {_kind(mark) for example in self.examples for mark in example.entities}
        self.kinds = sorted(marked, key=repr)
        self._label_index = {label: index for index, label in enumerate(self.labels)}
        self._kind_index = {kind: index for index, kind in enumerate(self.kinds)}
        self.sentences = [self._labelled(example) for example in self.examples]
        read_gap = cache(lambda text: self.sentence(text, self.no_intent))
        self.passages = [
            tuple(read_gap(part) if isinstance(part, str) else part for part in parts)
            for parts in written
        ]
        """Each example as indices of `sentences`, with the words between them."""
        self.gaps = [p for parts in self.passages for p in parts if isinstance(p, TaggedSentence)]

    def _take_apart(self, examples: Iterable[Example]) -> list[list[int | str]]:
        """Fill `self.examples`, and give each example as indices into it and the text between."""
        places: dict[tuple[object, ...], int] = {}
        passages = []
        for example in examples:
            commands = example.commands()
            parts: list[int | str] = []
            for number, command in enumerate(commands):
                if not tokenize(command.text):
                    continue
                if parts:
                    before, frame = example.frames[number - 1 : number + 1]
                    parts.append(example.text[before.end : frame.start])
                content = command.text, command.intent, command.entities, command.act
                if len(commands) == 1 or content not in places:
                    places[content] = len(self.examples)
                    self.examples.append(command)
                parts.append(places[content])
            if parts:
                passages.append(parts)
        return passages

    @property
    def no_intent(self) -> int:
        """The label of talk that is not meant for the assistant."""
        return len(self.labels)

    def tokens(self, text: str) -> list[Token]:
        """The tokens of a text, with numbers joined."""
        return self._numbers.tokens(text)

    def phrase_key(self, text: str) -> str:
        """What all spellings of a phrase have in common."""
        return phrase_key(self.tokens(text))

    def sentence(self, text: str, label: int, marks: Iterable[Annotation] = ()) -> TaggedSentence:
        """Any text as a training sentence."""
        tokens = self.tokens(text)[:MAX_TOKENS]
        patterns = defaultdict(tuple, self._patterns.features(text, tokens))
        tags = [OUTSIDE] * len(tokens)
        for mark in marks:
            # A mark that cuts a number, as in "[twenty] five", takes the whole number.
            if span := touching(tokens, mark.start, mark.end):
                tags[span.start : span.stop] = tags_of(self._kind_index[_kind(mark)], len(span))
        keys = tuple(token.key for token in tokens)
        return TaggedSentence(
            label, keys, tuple(patterns[i] for i in range(len(keys))), tuple(tags)
        )

    def _labelled(self, example: Example) -> TaggedSentence:
        return self.sentence(example.text, self._label_index[example.intent], example.entities)


def _kind(mark: Annotation) -> EntityKind:
    return EntityKind(mark.entity, mark.role, mark.group)
