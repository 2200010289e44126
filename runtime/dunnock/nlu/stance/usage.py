"""Statistics of each intent's examples, against which negation and doubt are judged.

"I'm cold" is only a statement, unless the examples of its intent are worded like that.
"""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from enum import Enum, auto
from functools import cached_property
from itertools import chain, pairwise

from dunnock.language.grammar import NEGATING, STATING, Grammar, Mark, Sign, is_value
from dunnock.language.tokens import Token, phrase_key, words
from dunnock.language.words import STOP_INTENTS, Kind
from dunnock.nlu.model import NluModel

_REPLIES = words("affirm confirm yes deny no inform")
_TALK = words("greet goodbye thank thanks thankyou thank_you chitchat repeat out_of_scope")
_QUANTITIES = {"<time>": Sign.TIME, "<date>": Sign.TIME, "<duration>": Sign.LENGTH}
_FREE_SHARE = 0.55
"""An intent is free if more of its examples than this are statements or questions."""
_STEM = 4
_REPLYING = Kind.YES | Kind.NO | Kind.FAREWELL | Kind.REPEAT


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

    def __init__(self, label: str, project: "Usages") -> None:
        self._label, self.project, self.grammar = label, project, project.grammar
        self.examples = list(filter(None, map(str.split, project.model.wordings.get(label, ()))))
        self.words = frozenset(chain(*self.examples))

    @cached_property
    def manner(self) -> Manner:
        """What kind of thing the intent is, by its name, its rules and its examples."""
        model, half = self.project.model, len(self.examples) / 2
        intent = model.intents[model.labels.index(self._label)]
        if intent in model.urgent_intents:
            return Manner.URGENT
        if self._label == self.project.stop_label:
            return Manner.STOP
        if intent in _REPLIES or sum(map(self._is_reply, self.examples)) > half:
            return Manner.REPLY
        is_answered = intent != self._label or intent in model.answering_intents or intent in _TALK
        if is_answered or self._questions > half:
            return Manner.QUESTION
        loose = sum(_asks(marks) or self._states(keys, marks) for keys, marks in self._marked)
        is_free = loose > _FREE_SHARE * len(self.examples) or self._is_habit(self._questions, 0.2)
        return Manner.FREE if is_free else Manner.COMMAND

    @cached_property
    def is_asked_by_question(self) -> bool:
        """Whether a question is one way to ask for it: "is anyone there" for `call_staff`."""
        return self._is_habit(self._questions)

    @property
    def is_for_answers(self) -> bool:
        """Whether it only answers, or is as free as chat and a third of it questions."""
        is_asked = self.manner is Manner.FREE and 3 * self._questions > len(self.examples)
        return is_asked or self.manner is Manner.QUESTION

    @cached_property
    def names_freely(self) -> bool:
        """Whether examples keep bringing new names that are no entities: "my *visa* account"."""
        counts, grammar = Counter(chain(*self.examples)), self.grammar
        rare = {key for key, n in counts.items() if n == 1 and key not in grammar.plain}
        triples = (each for k in self.examples for each in zip(k, k[1:], k[2:], strict=False))
        named = (c for a, b, c in triples if a in grammar.determiners and b in rare)
        return self._is_habit(sum(thing not in grammar.small_words for thing in named))

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The words that open its orders: "water" for "water the roses"."""
        found: set[str] = set()
        small_words = self.grammar.small_words
        for keys, marks in self._marked:
            if marks and marks[0].start == 0:
                keys = keys[marks[0].stop :] if marks[0].sign is Sign.REQUEST else []
            if keys and not is_value(keys[0]) and small_words.issuperset(keys[1:2]):
                found.add(keys[0])
        return frozenset(found - small_words)

    @cached_property
    def things(self) -> frozenset[str]:
        """What the examples act on, in the singular: "door" for "lock the front doors"."""
        grammar = self.grammar
        found: set[str] = set()
        for keys in self.examples:
            for index in (i for i, key in enumerate(keys, 1) if key in grammar.determiners):
                found.update(key.removesuffix("s") for key in keys[index : index + 2])
        return frozenset(found - self.verbs - grammar.small_words - grammar.hollow)

    @cached_property
    def names_things(self) -> bool:
        """Whether most examples say what to act on."""
        return 2 * self.share(self.things | {thing + "s" for thing in self.things}) > 1

    @cached_property
    def modifiers(self) -> frozenset[str]:
        """The entities that only say which thing, as in "the <room> light"."""
        pairs = (pair for keys in self.examples for pair in pairwise(keys) if pair[0][0] == "<")
        small_words = self.grammar.small_words | self.grammar.hollow
        counts = Counter(value for value, after in pairs if after not in small_words)
        return frozenset(value for value, n in counts.items() if 12 * n > len(self.examples))

    @cached_property
    def names_places(self) -> bool:
        """Whether examples end like "in the <room>"."""
        ends = (keys[-3:] for keys in self.examples if keys[-1][0] == "<")
        return any(not self.grammar.locating.isdisjoint(end) for end in ends)

    @cached_property
    def poles(self) -> Counter[str]:
        """How many examples ask for each word that has an opposite."""
        return Counter(pole for keys in self.examples for pole in self.grammar.poles(keys))

    @cached_property
    def stop_pairs(self) -> frozenset[tuple[str, str]]:
        """The neighbouring words of the examples that say stop."""
        return _pairs(filter(self.grammar.words.has_stop, self.examples))

    @cached_property
    def is_negative(self) -> bool:
        """Whether most examples are negative, as those of `deny` are."""
        kinds = self.grammar.words.kinds
        count = sum(
            kinds(keys[:1]) == Kind.NO or any(mark.sign in NEGATING for mark in marks)
            for keys, marks in self._marked
        )
        return 2 * count >= len(self.examples) > 0

    def has(self, keys: Sequence[str], mark: Mark) -> bool:
        """Whether the examples have a marked phrase, and have it beside both its neighbours."""
        before = self._plain(keys[max(mark.start - 3, 0) : mark.start])[-1:] or [""]
        after = self._plain(keys[mark.stop : mark.stop + 3])[:1] or [""]
        if mark.sign is Sign.SUBJECT and mark.stop > mark.start + 2:
            after = []  # once "I need to" asks for this intent, any verb may follow it
        return self._pairs.issuperset(pairwise([*before, *keys[mark.start : mark.stop], *after]))

    def says(self, phrase: Sequence[str]) -> bool:
        """Whether the examples have a phrase."""
        return phrase[0] in self.words and self._pairs.issuperset(pairwise(phrase))

    def knows(self, key: str) -> bool:
        """Whether the examples have a word or a form of it, as "dock" is of "docking"."""
        return key in self.words or (len(key) > _STEM and key[:_STEM] in self._stems)

    def share(self, some: Set[str]) -> float:
        """The share of the examples that hold one of these words."""
        return sum(not some.isdisjoint(keys) for keys in self.examples) / (len(self.examples) or 1)

    def takes(self, sign: Sign, share: float = 0.1) -> bool:
        """Whether a kind of phrase is part of the command, as a time is of setting an alarm."""
        return self._sign_counts[sign] >= share * len(self.examples) > 0

    def negates_alike(self, keys: list[str], mark: Mark) -> bool:
        """Whether a negation is a way to ask for this intent, as "don't move" is for `stop`."""
        scope, forbidden = self._scope(keys, mark), self._negated_words[True]
        if mark.start and mark.sign is Sign.REFUSAL and self.takes(mark.sign):
            return self.says(keys[mark.start : mark.stop])  # "can I use oil instead of butter"
        if self.grammar.is_detailed and self.grammar.is_order(keys, mark):
            # "I don't know the way, take me" must never excuse "don't take me".
            return scope[0] in {words[0] for words in forbidden}
        negated = set(chain(*forbidden, *self._negated_words[False]))
        only_asked = self._asked_words - negated
        is_alike = not negated.isdisjoint(scope) and only_asked.isdisjoint(scope)
        return is_alike or self.is_negative or (self.manner is Manner.FREE and self.has(keys, mark))

    def needs_a_verb_for(self, keys: list[str]) -> bool:
        """Whether words only name a thing, and the examples say what to do with it."""
        return keys[0] not in self.grammar.verbs and self._is_bare(keys) and self._needs_verbs

    @cached_property
    def _needs_verbs(self) -> bool:
        is_fetched = 4 * self.share(self.grammar.fetching) >= 1
        return not (is_fetched or any(map(self._is_bare, self.examples)))

    @cached_property
    def _marked(self) -> list[tuple[list[str], list[Mark]]]:
        return [(keys, self.grammar.marks(keys)) for keys in self.examples]

    @cached_property
    def _questions(self) -> int:
        return sum(_asks(marks) for _, marks in self._marked)

    def _is_habit(self, count: int, share: float = 0.07) -> bool:
        return count >= max(3, share * len(self.examples))

    @cached_property
    def _pairs(self) -> frozenset[tuple[str, str]]:
        return _pairs(map(self._plain, self.examples))

    @cached_property
    def _stems(self) -> frozenset[str]:
        return frozenset(word[:_STEM] for word in self.words)

    @cached_property
    def _sign_counts(self) -> Counter[Sign | None]:
        each = ({*map(_QUANTITIES.get, keys), *(m.sign for m in ms)} for keys, ms in self._marked)
        return Counter(chain(*each))

    @cached_property
    def _negated_words(self) -> dict[bool, list[list[str]]]:
        """What each negation bears on, for those that are orders and for the others."""
        scopes: dict[bool, list[list[str]]] = {True: [], False: []}
        for keys, marks in self._marked:
            for mark in (mark for mark in marks if mark.sign in NEGATING):
                scopes[self.grammar.is_order(keys, mark)].append(self._scope(keys, mark))
        return scopes

    @cached_property
    def _asked_words(self) -> set[str]:
        plain = (k for k, marks in self._marked if all(m.sign not in NEGATING for m in marks))
        return set(chain(*plain))

    def _scope(self, keys: list[str], mark: Mark) -> list[str]:
        return [keys[index] for index in self.grammar.scope(keys, mark)] or [""]

    def _plain(self, keys: Sequence[str]) -> list[str]:
        """Without words of degree, so that "I'm cold" accounts for "I'm so cold"."""
        return [key for key in keys if key not in self.grammar.degrees]

    def _is_bare(self, keys: list[str]) -> bool:
        unnamed = self.grammar.determiners | self.grammar.hollow
        named = [key for key in keys if key not in unnamed]
        return bool(named) and all(k[0] == "<" or k.removesuffix("s") in self.things for k in named)

    def _is_reply(self, keys: list[str]) -> bool:
        if any(key[0] == "<" for key in keys):
            return all(key[0] == "<" or key in self.grammar.small_words for key in keys)
        return self.grammar.is_only(keys, _REPLYING)

    def _states(self, keys: list[str], marks: list[Mark]) -> bool:
        signs = {mark.sign for mark in marks}
        is_order = keys[0] in self.verbs or keys[0] in self.grammar.verbs or Sign.REQUEST in signs
        return not (is_order or signs.isdisjoint(STATING))


class Usages(dict[str, Usage]):
    """Each label's usage."""

    def __init__(self, model: NluModel, grammar: Grammar) -> None:
        self.model, self.grammar = model, grammar

    def __missing__(self, label: str) -> Usage:
        return self.setdefault(label, Usage(label, self))

    @cached_property
    def text(self) -> str:
        """All examples, each on a line that begins with a space."""
        return "\n ".join(["", *chain(*self.model.wordings.values())]) + "\n"

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words of all examples, apart from those of their values."""
        return words(self.text)

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The words that examples put first, before an article: "water" of "water the roses"."""
        pairs = (example.split()[:2] for example in self._all_examples if " " in example)
        found = {first for first, second in pairs if second in self.grammar.articles}
        marks = {key: self.grammar.marks([key]) for key in found - self.grammar.plain}
        return frozenset(k for k in marks if all(m.sign is Sign.CANCELLING for m in marks[k]))

    @cached_property
    def stop_label(self) -> str | None:
        """The intent that is named as a stop, or else the one whose examples are plain stops."""
        if named := [name for name in STOP_INTENTS if name in self.model.labels]:
            return named[0]
        for label, examples in self.model.wordings.items():
            short = (example.split() for example in examples if example.count(" ") < 4)
            if 3 * sum(map(self.grammar.words.is_plain_stop, short)) >= len(examples) > 0:
                return label
        return None

    def are_rivals(self, first: str, second: str) -> bool:
        """Whether an intent takes one `<entity>` or the other, as a drive a place or a room."""
        if first[0] != "<" or second[0] != "<":
            return False
        has_both = any(first in line and second in line for line in self.text.split("\n"))
        texts = map("".join, self.model.wordings.values())
        return not has_both and any(first in text and second in text for text in texts)

    def is_example(self, tokens: Sequence[Token]) -> bool:
        """Whether a sentence is a short example, or one without values."""
        key = phrase_key(tokens)
        return key in self.model.examples or key in self._all_examples

    @cached_property
    def _all_examples(self) -> frozenset[str]:
        return frozenset(chain(*self.model.wordings.values()))


def _pairs(examples: Iterable[list[str]]) -> frozenset[tuple[str, str]]:
    return frozenset(pair for keys in examples for pair in pairwise(["", *keys, ""]))


def _asks(marks: list[Mark]) -> bool:
    """Whether an example is like "where is it", "is it on" or "tell me the time"."""
    if not marks or marks[0].sign is Sign.REQUEST:
        return any(mark.sign is Sign.QUESTION for mark in marks)
    is_inverted = marks[0].start == 0 and marks[0].sign in (Sign.VERB, Sign.QUERY)
    return is_inverted or marks[0].sign is Sign.QUESTION
