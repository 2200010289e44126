"""How a project words each intent. What an intent's own examples do is a way to ask for it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import chain, pairwise

from dunnock.language.grammar import STATING, Grammar, Mark, Sign, word_at
from dunnock.language.tokens import Token, phrase_key, words
from dunnock.language.words import STOP_INTENTS, Kind
from dunnock.nlu.model import NluModel

_REPLIES = words("affirm confirm yes deny no inform")
_TALK = words(
    "greet goodbye thank thanks thankyou thank_you chitchat repeat out_of_scope nlu_fallback"
)
_FREE_SHARE = 0.55
"""An intent is free if more of its examples than this are statements or questions."""
_TIMES = {Sign.TIME: words("<time> <date>"), Sign.LENGTH: words("<time> <duration>")}


class Manner(Enum):
    """What kind of thing an intent is. Only a command is doubted."""

    COMMAND = auto()
    FREE = auto()
    """Its examples are as varied as chat."""
    QUESTION = auto()
    """It only answers."""
    REPLY = auto()
    """A yes, a no, a greeting or a bare value."""
    STOP = auto()
    URGENT = auto()


class Usage:
    """The examples of one label. Each statistic is worked out when it is first needed."""

    def __init__(self, model: NluModel, label: str, grammar: Grammar, stop: str | None) -> None:
        self._model, self._label, self._grammar, self._stop = model, label, grammar, stop
        self.examples = [example.split() for example in model.wordings.get(label, ())]
        self.words = frozenset(chain(*self.examples))

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        """Words that are neighbours. "" stands before the first and after the last."""
        return frozenset(
            pair for keys in self.examples for pair in pairwise(["", *self._plain(keys), ""])
        )

    @cached_property
    def marks(self) -> list[list[Mark]]:
        """Those of each example."""
        return list(map(self._grammar.marks, self.examples))

    @cached_property
    def things(self) -> frozenset[str]:
        """What the examples act on, in the singular: "door" for "lock the front doors"."""
        grammar = self._grammar
        named = (
            keys[i : i + 2] for keys in self.examples for i in _after(grammar.determiners, keys)
        )
        return (
            frozenset(key.removesuffix("s") for key in chain(*named))
            - self.verbs
            - (grammar.small_words | {"please"})
        )

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The words that open its orders: "water" for "water the roses"."""
        grammar = self._grammar
        objects = grammar.determiners | grammar.particles | grammar.prepositions
        starts = (
            keys[marks[0].stop :] if marks and marks[0][:2] == (Sign.REQUEST, 0) else keys
            for keys, marks in zip(self.examples, self.marks, strict=True)
            if not marks or marks[0].start or marks[0].sign is Sign.REQUEST
        )
        found = {keys[0] for keys in starts if keys and objects.issuperset(keys[1:2])}
        return frozenset(key for key in found - grammar.small_words if key[0] != "<")

    @cached_property
    def poles(self) -> Counter[str]:
        """How many examples ask for each word that has an opposite."""
        return Counter(pole for keys in self.examples for pole in self._grammar.poles(keys))

    @cached_property
    def manner(self) -> Manner:
        intent = self._model.intents[self._model.labels.index(self._label)]
        if intent in self._model.urgent_intents:
            return Manner.URGENT
        if self._label == self._stop:
            return Manner.STOP
        if intent in _REPLIES or 2 * sum(map(self._is_reply, self.examples)) > len(self.examples):
            return Manner.REPLY
        if intent != self._label or intent in self._model.answering_intents or intent in _TALK:
            return Manner.QUESTION
        questions = sum(map(_asks, self.examples, self.marks))
        if 2 * questions > len(self.examples):
            return Manner.QUESTION
        loose = sum(map(self._is_loose, self.examples, self.marks))
        return Manner.FREE if loose > _FREE_SHARE * len(self.examples) else Manner.COMMAND

    def has(self, keys: Sequence[str], mark: Mark) -> bool:
        """Whether the examples have a marked phrase, and have it beside both its neighbours."""
        before, after = self._plain(keys[: mark.start]), self._plain(keys[mark.stop :])
        around = [
            word_at(before, len(before) - 1),
            *keys[mark.start : mark.stop],
            word_at(after, 0),
        ]
        return all(pair in self.pairs for pair in pairwise(around))

    def says(self, phrase: Sequence[str]) -> bool:
        """Whether the examples have a phrase."""
        return phrase[0] in self.words and self.pairs.issuperset(pairwise(phrase))

    def share(self, some: frozenset[str]) -> float:
        """The share of the examples that hold one of these words."""
        return sum(not some.isdisjoint(keys) for keys in self.examples) / (len(self.examples) or 1)

    def takes(self, sign: Sign, share: float = 0.1) -> bool:
        """Whether a kind of phrase is part of the command, as a time is of setting an alarm."""
        named = _TIMES.get(sign, frozenset())
        count = sum(
            not named.isdisjoint(keys) or any(mark.sign is sign for mark in marks)
            for keys, marks in zip(self.examples, self.marks, strict=True)
        )
        return count >= share * len(self.examples) > 0

    def _plain(self, keys: Sequence[str]) -> list[str]:
        """Without words of degree, so that "I'm cold" accounts for "I'm so cold"."""
        return [key for key in keys if key not in self._grammar.degrees]

    def _is_reply(self, keys: list[str]) -> bool:
        grammar = self._grammar
        said = [key for key in keys if key not in grammar.greetings]
        if any(key[0] == "<" for key in keys):
            return all(key[0] == "<" or key in grammar.small_words for key in said)
        return not grammar.words.kinds(said) & ~(Kind.YES | Kind.NO | Kind.FAREWELL | Kind.REPEAT)

    def _is_loose(self, keys: list[str], marks: list[Mark]) -> bool:
        signs = {mark.sign for mark in marks}
        is_order = keys[0] in self.verbs or keys[0] in self._grammar.verbs or Sign.REQUEST in signs
        return _asks(keys, marks) or not (is_order or signs.isdisjoint(STATING))


class Usages(dict[str, Usage]):
    """Each label's usage."""

    def __init__(self, model: NluModel, grammar: Grammar) -> None:
        self._model, self.grammar, self.labels = model, grammar, model.labels

    def __missing__(self, label: str) -> Usage:
        usage = self[label] = Usage(self._model, label, self.grammar, self.stop_label)
        return usage

    @cached_property
    def text(self) -> str:
        """All examples, each on a line that begins with a space."""
        return "\n ".join(["", *chain(*self._model.wordings.values())]) + "\n"

    def is_example(self, tokens: Sequence[Token]) -> bool:
        """Whether a sentence is a short example, or one without values."""
        return (
            phrase_key(tokens) in self._model.examples or f"\n {phrase_key(tokens)}\n" in self.text
        )

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words of all examples, apart from those of their values."""
        return words(self.text)

    @cached_property
    def stop_label(self) -> str | None:
        """The intent that is named as a stop, or else the one whose examples are plain stops."""
        if named := [name for name in STOP_INTENTS if name in self._model.labels]:
            return named[0]
        words = self.grammar.words
        for label, examples in self._model.wordings.items():
            short = (example.split() for example in examples if example.count(" ") < 4)
            if 3 * sum(map(words.is_plain_stop, short)) >= len(examples):
                return label
        return None


def _after(some: frozenset[str], keys: Sequence[str]) -> Iterable[int]:
    return (index for index, key in enumerate(keys, 1) if key in some)


def _asks(keys: list[str], marks: list[Mark]) -> bool:
    """Whether an example is like "where is it", "is it on" or "tell me the time"."""
    if not marks or marks[0].sign is Sign.REQUEST:
        return any(mark.sign is Sign.QUESTION for mark in marks)
    return marks[0].sign is Sign.QUESTION or (
        marks[0].start == 0 and (marks[0].sign is Sign.VERB or keys[0] == "tell")
    )
