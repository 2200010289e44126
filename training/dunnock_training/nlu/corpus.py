"""A project's examples as token sequences with tags."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from dunnock.nlu.crf import OUTSIDE, tags_of
from dunnock.nlu.features import Patterns
from dunnock.nlu.model import MAX_TOKENS, EntityKind
from dunnock.nlu.numbers import NumberReader
from dunnock.nlu.tokens import Token, phrase_key, tokenize, touching
from dunnock.project.nlu_data import Annotation, Example, NluData


@dataclass(frozen=True, slots=True)
class Sentence:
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
        self.examples = [example for example in data.examples if tokenize(example.text)]
        self.labels = sorted({example.intent for example in self.examples})
        marked = {_kind(mark) for example in self.examples for mark in example.entities}
        self.kinds = sorted(marked, key=repr)
        self._label_index = {label: index for index, label in enumerate(self.labels)}
        self._kind_index = {kind: index for index, kind in enumerate(self.kinds)}
        self.sentences = [self._labelled(example) for example in self.examples]

    @property
    def no_intent(self) -> int:
        """The label of talk that is not meant for the assistant."""
        return len(self.labels)

    def tokens(self, text: str) -> list[Token]:
        """The tokens of a text, with numbers joined."""
        return self._numbers.merge(text, tokenize(text))

    def phrase_key(self, text: str) -> str:
        """What all spellings of a phrase have in common."""
        return phrase_key(self.tokens(text))

    def sentence(self, text: str, label: int, marks: Iterable[Annotation] = ()) -> Sentence:
        """Any text as a training sentence."""
        tokens = self.tokens(text)[:MAX_TOKENS]
        patterns = defaultdict(tuple, self._patterns.features(text, tokens))
        tags = [OUTSIDE] * len(tokens)
        for mark in marks:
            # A mark that cuts a number, as in "[twenty] five", takes the whole number.
            if span := touching(tokens, mark.start, mark.end):
                tags[span.start : span.stop] = tags_of(self._kind_index[_kind(mark)], len(span))
        keys = tuple(token.key for token in tokens)
        return Sentence(label, keys, tuple(patterns[i] for i in range(len(keys))), tuple(tags))

    def _labelled(self, example: Example) -> Sentence:
        return self.sentence(example.text, self._label_index[example.intent], example.entities)


def _kind(mark: Annotation) -> EntityKind:
    return EntityKind(mark.entity, mark.role, mark.group)
