"""The closed classes of words that change what a sentence does: subjects, conditions, times.

They are the `marks`, `grammar` and `cues` sections of a language's word list. A language without
these has only its negations.
"""

from collections.abc import Sequence
from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from dunnock.language.phrase_index import PhraseIndex
from dunnock.language.tokens import Token
from dunnock.language.words import Kind, WordSets, words_of

POLITE = "\x1f"
"""A space that stands where "please" or "can you" was taken out of a text."""


class Sign(StrEnum):
    """What a marked phrase is a sign of. Each is the list of that name."""

    REQUEST = auto()
    HARMLESS = auto()
    """It only looks like another sign, as "when you can" does."""
    QUERY = auto()
    """It asks for an answer, as "tell me" does."""
    SUBJECT = auto()
    VERB = auto()
    """One that no order has, such as "is" or "went", or a word for the past."""
    LONG_AGO = auto()
    QUESTION = auto()
    SUPPOSING = auto()
    SAYING = auto()
    CONDITION = auto()
    TIME = auto()
    LENGTH = auto()
    EXCEPTION = auto()
    CHOICE = auto()
    CANCELLING = auto()
    NEGATION = auto()
    DENIAL = auto()
    """A negation that states something: "it isn't working"."""
    REFUSAL = auto()
    """One that always forbids: "no need to"."""
    RETRACTION = auto()


STATING = (Sign.SUBJECT, Sign.VERB, Sign.LONG_AGO, Sign.QUESTION, Sign.SUPPOSING, Sign.DENIAL)
NEGATING = (Sign.NEGATION, Sign.DENIAL, Sign.REFUSAL)
NUMBER = "0"
"""Stands for every number among the keys that a grammar reads."""
_SCOPE = 4


class Mark(NamedTuple):
    """`keys[start:stop]` are a sign."""

    sign: Sign
    start: int
    stop: int


class Grammar(WordSets):
    """One language's closed classes, as token keys. Each list of `[grammar]` is an attribute."""

    def __init__(self, language: str) -> None:
        super().__init__(language, "grammar")
        self.words = lists = words_of(language)
        self.is_detailed = bool(self.persons)
        """Whether the language has a `[grammar]` section, which the finer rules need."""
        self.articles = frozenset(lists.phrases("articles", "connectors"))
        self.small_words = self.determiners.union(
            self.prepositions, self.particles, self.joiners, self.degrees
        )
        self.plain = self.small_words | self.lead_ins | self.descriptions
        """The words that can be no part of a name."""
        self.corrections = lists.phrases("corrections", "cues") or lists.phrases("no")[:1]
        self.rejections = lists.phrases("rejections", "cues")
        self.fillers = frozenset(lists.phrases("fillers"))
        courtesy = (*lists.phrases("courtesy"), *lists.phrases("thanks"))
        stops = (*lists.stop, *lists.phrases("lone_stop"))
        self.cue_openers = _first_words((*self.corrections, *self.rejections))
        self.thanks_openers = _first_words(lists.phrases("thanks"))
        self.courtesy_openers, self.stop_openers = _first_words(courtesy), _first_words(stops)
        self.opposites: dict[str, frozenset[str]] = {}
        for word, opposite in lists.opposites:
            if {word, opposite}.isdisjoint((*self.clock, *stops, *lists.phrases("no"))):
                self.opposites[word] = self.opposites.get(word, frozenset()) | {opposite}
        skipped = self.small_words.union(self.wishes, self.copulas, self.hollow)
        self._outside_scope = skipped.difference(self.opposites)

        signs = dict.fromkeys(courtesy, Sign.HARMLESS)
        signs |= dict.fromkeys(lists.negations, Sign.NEGATION)
        signs |= {phrase: sign for sign in Sign for phrase in lists.phrases(sign, "marks")}
        self._signs = PhraseIndex(signs)
        self._mark_openers = self._signs.first_words | self.avoiding | {NUMBER}

    def marks(self, keys: list[str]) -> list[Mark]:
        """The signs among some token keys, in order and without overlaps."""
        found: list[Mark] = []
        stop = 0
        for start, key in enumerate(keys):
            may_mark = key in self._mark_openers or key[-1] in "sd"  # "opens", "opened"
            if may_mark and start >= stop and (mark := self._mark_at(keys, start)):
                found.append(mark)
                stop = mark.stop
        return found

    def scope(self, keys: list[str], negation: Mark) -> list[int]:
        """The places of the first few words of substance that a negation bears on."""
        if not self.is_detailed:  # word order differs too much to tell
            return [i for i, key in enumerate(keys) if key not in self.words.negations]
        following = range(negation.stop, min(negation.stop + 3 * _SCOPE, len(keys)))
        return [index for index in following if keys[index] not in self._outside_scope][:_SCOPE]

    def is_order(self, keys: list[str], negation: Mark) -> bool:
        """Whether a negation has no subject, as in "don't go" and "no need to go"."""
        before = word_at(keys, negation.start - 1)
        has_subject = before in self.persons or before in self.copulas
        return negation.sign is Sign.REFUSAL or (negation.sign is Sign.NEGATION and not has_subject)

    def is_statement(self, keys: list[str], mark: Mark) -> bool:
        """Whether a mark is a negation that refuses nothing, as in "I don't have a key"."""
        is_wish = not self.wishes.isdisjoint(keys[mark.stop : mark.stop + 2])
        is_refusal = is_wish or word_at(keys, mark.start - 1) in self.listener
        return mark.sign in NEGATING and not (is_refusal or self.is_order(keys, mark))

    def is_only(self, keys: Sequence[str], kinds: Kind = Kind.EMPTY) -> bool:
        """Whether words are of these kinds, with at most greetings and courtesy beside."""
        said = [key for key in keys if key not in self.greetings]
        return not self.words.kinds(said) & ~kinds

    def poles(self, keys: list[str]) -> dict[str, int]:
        """The words with an opposite that are asked for, such as "lock" and "on", by place."""
        found: dict[str, int] = {}
        if keys[0] not in self.keeping and self.opposites.keys().isdisjoint(keys):
            return found
        for index, key in enumerate(keys):
            if keys[0] in self.keeping and key.endswith("ed"):  # "keep it locked"
                key = key[:-2] if key[:-2] in self.opposites else key[:-1]
            # After "the" or "is" it is a thing or a state, and "on" is mostly a preposition.
            before = word_at(keys, index - 1)
            if key in self.opposites and not (before in self.determiners or before in self.copulas):
                is_particle = key in self.small_words or (len(key) < 4 and not self.is_detailed)
                if not is_particle or index == len(keys) - 1 or not self.switching.isdisjoint(keys):
                    found[key] = index
        return found

    def _mark_at(self, keys: list[str], start: int) -> Mark | None:
        key, before, after = keys[start], word_at(keys, start - 1), word_at(keys, start + 1)
        is_avoided = key in self.avoiding and is_gerund(after)
        if (listed := self._signs.longest(keys, start)) and listed[1] > start + is_avoided:
            sign, stop = listed
            # After an article these are other words: "the shed", "a can", "my left hand".
            return None if before in self.articles and sign in STATING else Mark(sign, start, stop)
        if is_avoided:
            return Mark(Sign.REFUSAL, start, start + 1)
        if not self.is_detailed:
            return None
        if key in self.noes and after[:1] == "<" and before and before not in self.lead_ins:
            return Mark(Sign.EXCEPTION, start, start + 1)  # "a tea, no milk"
        if key == NUMBER:
            is_bare = after in ("", NUMBER) or after in self.small_words or after in self.verbs
            is_time = after in self.clock or (before == "at" and is_bare)
            return Mark(Sign.TIME, start, start + 1) if is_time else None
        is_past = key.endswith("ed") and len(key) > 4 and not key.endswith("eed")
        is_finite = is_past or (key[-1] == "s" and not self.verbs.isdisjoint((key[:-1], key[:-2])))
        is_verb = is_finite and before and before not in self.determiners
        return Mark(Sign.VERB, start, start + 1) if is_verb else None


def _first_words(phrases: Sequence[str]) -> frozenset[str]:
    return frozenset(phrase.partition(" ")[0] for phrase in phrases)


@cache
def grammar_of(language: str) -> Grammar:
    """The grammar of a language, such as `en`."""
    return Grammar(language)


def masked(tokens: Sequence[Token]) -> list[str]:
    """The keys of some tokens, with NUMBER for each number."""
    return [token.key if token.number is None else NUMBER for token in tokens]


def word_at(keys: Sequence[str], index: int) -> str:
    """A key, or "" beyond either end."""
    return keys[index] if 0 <= index < len(keys) else ""


def is_value(key: str) -> bool:
    """Whether a key is NUMBER or `<entity>`."""
    return key == NUMBER or key[0] == "<"


def is_gerund(key: str) -> bool:
    """Whether an English word is like "unlocking", and unlike "everything" and "ring"."""
    return key.endswith("ing") and len(key) > 4 and not key.endswith("thing")
