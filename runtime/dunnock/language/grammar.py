"""The closed classes of words that change what a sentence does: subjects, conditions, times.

They are the `marks` and `grammar` sections of a language's word list. A language without these has
only its negations.
"""

from collections.abc import Sequence
from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from dunnock.language.tokens import Token, words
from dunnock.language.words import Kind, words_of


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
NEGATING = (Sign.NEGATION, Sign.DENIAL, Sign.REFUSAL)
NUMBER = "0"
"""Stands for every number among the keys that a grammar reads."""
_SCOPE = 4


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
        self.counting = self.determiners | listed("counting") | {NUMBER}
        self.delaying = listed("delaying")
        self.summoning, self.harms = listed("summoning"), listed("harms")
        self.greetings = listed("greetings")
        self.descriptions = listed("descriptions")
        """Before a thing, these name no other thing: "the *fresh* towels"."""
        self.plain_words = self.small_words | self.lead_ins | self.descriptions
        self.is_detailed = bool(self.persons)
        self.corrections = lists.phrases("corrections", "grammar") or lists.phrases("no")[:1]
        self.rejections = lists.phrases("rejections", "grammar")
        cues = (*self.corrections, *self.rejections)
        self.cue_words = frozenset(phrase.partition(" ")[0] for phrase in cues)
        self.fillers = frozenset(lists.phrases("fillers"))
        courtesy = lists.phrases("courtesy")
        self.courtesy_openers = frozenset(phrase.partition(" ")[0] for phrase in courtesy)
        stops = (*lists.stop, *lists.phrases("lone_stop"))
        self.stop_openers = frozenset(phrase.partition(" ")[0] for phrase in stops)
        self.opposites: dict[str, frozenset[str]] = {}
        for word, opposite in lists.opposites:
            if {word, opposite}.isdisjoint(("am", *stops, *lists.phrases("no"))):
                self.opposites[word] = self.opposites.get(word, frozenset()) | {opposite}

        self._describing = self.determiners | self.copulas
        hollow = self.small_words | self.wishes | self.copulas | {"please", "be", "do"}
        self._hollow = hollow - {"on", "off"}
        signs = dict.fromkeys(courtesy, Sign.HARMLESS)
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
            may_mark = key in self._by_first_word or key in self.avoiding or key[-1] in "sd0"
            if may_mark and start >= stop and (mark := self._mark_at(keys, start)):
                found.append(mark)
                stop = mark.stop
        return found

    def scope(self, keys: list[str], negation: Mark) -> list[int]:
        """The places of the first few words of substance that a negation bears on."""
        if not self.is_detailed:  # word order differs too much to tell
            return [i for i, key in enumerate(keys) if key not in self.words.negations]
        following = range(negation.stop, min(negation.stop + 3 * _SCOPE, len(keys)))
        return [index for index in following if keys[index] not in self._hollow][:_SCOPE]

    def is_only(self, keys: Sequence[str], kinds: Kind) -> bool:
        """Whether words are of these kinds, with at most greetings and courtesy beside."""
        return not self.words.kinds([key for key in keys if key not in self.greetings]) & ~kinds

    def poles(self, keys: list[str]) -> dict[str, int]:
        """The words with an opposite that are asked for, such as "lock" and "on", by place."""
        found: dict[str, int] = {}
        if keys[0] not in ("keep", "leave") and self.opposites.keys().isdisjoint(keys):
            return found
        for index, key in enumerate(keys):
            if keys[0] in ("keep", "leave") and key.endswith("ed"):  # "keep it locked"
                key = key[:-2] if key[:-2] in self.opposites else key[:-1]
            # After "the" or "is" it is a thing or a state, and "on" is mostly a preposition.
            if key in self.opposites and word_at(keys, index - 1) not in self._describing:
                is_particle = key in self.small_words or (len(key) < 4 and not self.is_detailed)
                if not is_particle or index == len(keys) - 1 or not self.switching.isdisjoint(keys):
                    found[key] = index
        return found

    def _mark_at(self, keys: list[str], start: int) -> Mark | None:
        key, before, after = keys[start], word_at(keys, start - 1), word_at(keys, start + 1)
        is_avoided = key in self.avoiding and is_gerund(after)
        for phrase, sign in self._by_first_word.get(key, ()):
            if keys[start : start + len(phrase)] == phrase and not (
                is_avoided and len(phrase) == 1
            ):
                # After an article these are other words: "the shed", "a can", "my left hand".
                is_noun = sign in STATING and before in self.articles
                return None if is_noun else Mark(sign, start, start + len(phrase))
        if is_avoided:
            return Mark(Sign.REFUSAL, start, start + 1)
        if not self.is_detailed:
            return None
        if key == "no" and after[:1] == "<" and before and before not in self.lead_ins:
            return Mark(Sign.EXCEPTION, start, start + 1)  # "a tea, no milk"
        if key == NUMBER:
            is_bare = after in ("", NUMBER) or after in self.small_words or after in self.verbs
            is_time = after == "am" or (before == "at" and is_bare)
            return Mark(Sign.TIME, start, start + 1) if is_time else None
        is_past = key.endswith("ed") and len(key) > 4 and not key.endswith("eed")
        is_finite = is_past or (key[-1] == "s" and not self.verbs.isdisjoint((key[:-1], key[:-2])))
        is_verb = is_finite and before and before not in self.determiners
        return Mark(Sign.VERB, start, start + 1) if is_verb else None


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
