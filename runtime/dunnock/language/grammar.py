"""The closed classes of words that change what a sentence does: subjects, conditions, times.

They are the `marks` and `grammar` sections of a language's word list. A language without these has
only its negations.
"""

from collections.abc import Sequence
from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from dunnock.language.tokens import Token, words
from dunnock.language.words import words_of


class Sign(StrEnum):
    """What a marked phrase is a sign of. Each is the list of that name."""

    REQUEST = auto()
    HARMLESS = auto()
    """It only looks like another sign, as "when you can" does."""
    SUBJECT = auto()
    VERB = auto()
    """One that no order has, such as "is" or "went", or a word for the past."""
    QUESTION = auto()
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


STATING = (Sign.SUBJECT, Sign.VERB, Sign.QUESTION, Sign.DENIAL)


class Mark(NamedTuple):
    """`keys[start:stop]` are a sign."""

    sign: Sign
    start: int
    stop: int


class Grammar:
    """One language's closed classes, as token keys."""

    def __init__(self, language: str) -> None:
        self.words = lists = words_of(language)

        def listed(name: str) -> frozenset[str]:
            return words(" ".join(lists.phrases(name, "grammar")))

        self.persons = listed("persons")
        self.articles = frozenset(lists.phrases("articles", "connectors"))
        self.determiners = listed("determiners")
        self.prepositions = listed("prepositions")
        self.particles = listed("particles")
        self.degrees = listed("degrees")
        self.small_words = (
            self.determiners | self.prepositions | self.particles | listed("joiners") | self.degrees
        )
        self.lead_ins = listed("lead_ins")
        self.reasons = listed("reasons")
        self.copulas = listed("copulas")
        """Before "not", these state something."""
        self.verbs = listed("verbs")
        self.fetching = listed("fetching")
        """With these verbs, to name a thing is enough: "the bill"."""
        self.switching = listed("switching")
        self.wishes = listed("wishes")
        """After a negation, these make it a refusal: "I didn't *ask* for it"."""
        self.embedding = listed("embedding")
        """What follows these is not asked for: "I *bet* you can open it"."""
        self.avoiding = listed("avoiding")
        """These negate a gerund: "avoid unlocking it"."""
        self.last_words = listed("last_words")
        """At the end of a command, these take it back."""
        self.ending = listed("ending")
        self.delaying = listed("delaying")
        self.summoning, self.harms = listed("summoning"), listed("harms")
        self.greetings = listed("greetings")
        self.descriptions = listed("descriptions")
        """Before a thing, these name no other thing: "the *fresh* towels"."""
        self.is_detailed = bool(self.persons)
        self.corrections = lists.phrases("corrections", "grammar") or lists.phrases("no")[:1]
        self.rejections = lists.phrases("rejections", "grammar")
        self.correction_openers = frozenset(p for p in self.corrections if " " not in p)
        stops = (*lists.stop, *lists.phrases("lone_stop"))
        self.stop_openers = frozenset(phrase.partition(" ")[0] for phrase in stops)
        self.opposites: dict[str, frozenset[str]] = {}
        for word, opposite in lists.opposites:
            if {word, opposite}.isdisjoint(("am", *stops, *lists.phrases("no"))):
                self.opposites[word] = self.opposites.get(word, frozenset()) | {opposite}

        signs = dict.fromkeys(lists.phrases("courtesy"), Sign.HARMLESS)
        signs |= dict.fromkeys(lists.negations, Sign.NEGATION)
        signs |= {phrase: sign for sign in Sign for phrase in lists.phrases(sign, "marks")}
        self._by_first_word: dict[str, list[tuple[list[str], Sign]]] = {}
        for phrase in sorted(signs, key=len, reverse=True):
            keys = phrase.split()
            self._by_first_word.setdefault(keys[0], []).append((keys, signs[phrase]))

    def marks(self, keys: list[str]) -> list[Mark]:
        """The signs among some token keys, in order and without overlaps."""
        found: list[Mark] = []
        stop = 0
        for start, key in enumerate(keys):
            if start < stop:
                continue
            if sign := self._inflected(keys, start):
                found.append(Mark(sign, start, stop := start + 1))
                continue
            for phrase, sign in self._by_first_word.get(key, ()):
                # After an article these are other words: "the shed", "a can", "my left hand".
                is_noun = sign in STATING and word_at(keys, start - 1) in self.articles
                if keys[start : start + len(phrase)] == phrase and not is_noun:
                    found.append(Mark(sign, start, stop := start + len(phrase)))
                    break
        return found

    def poles(self, keys: list[str]) -> dict[str, int]:
        """The words with an opposite that are asked for, such as "lock" and "on", by place."""
        found = {}
        for index, key in enumerate(keys):
            if keys[0] in ("keep", "leave") and key.endswith("ed"):  # "keep it locked"
                key = key[:-2] if key[:-2] in self.opposites else key[:-1]
            # After "the" or "is" it is a thing or a state, and "on" is mostly a preposition.
            before = word_at(keys, index - 1)
            if key in self.opposites and before not in self.determiners | self.copulas:
                is_particle = key in self.small_words or (len(key) < 4 and not self.is_detailed)
                if not is_particle or index == len(keys) - 1 or not self.switching.isdisjoint(keys):
                    found[key] = index
        return found

    def _inflected(self, keys: list[str], index: int) -> Sign | None:
        """The sign that no list can hold, as it lies in the form of a word or its neighbour."""
        key = keys[index]
        if key in self.avoiding:
            return Sign.REFUSAL if is_gerund(word_at(keys, index + 1)) else None
        if not self.is_detailed or key in self._by_first_word:
            return None
        before = word_at(keys, index - 1)
        if key == NUMBER:
            after = word_at(keys, index + 1)
            is_bare = not after or after == NUMBER or after in self.small_words | self.verbs
            return Sign.TIME if after == "am" or (before == "at" and is_bare) else None
        is_finite = (key.endswith("ed") and len(key) > 4 and key[-3] != "e") or (
            key[-1] == "s" and (key[:-1] in self.verbs or key.removesuffix("es") in self.verbs)
        )
        return Sign.VERB if is_finite and before and before not in self.determiners else None


NUMBER = "0"
"""Stands for every number among the keys that a grammar reads."""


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


def is_gerund(key: str) -> bool:
    """Whether an English word is like "unlocking", and unlike "everything" and "ring"."""
    return key.endswith("ing") and len(key) > 4 and not key.endswith("thing")
