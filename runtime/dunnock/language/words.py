"""The words that every layer must agree on, such as yes, no and stop: one record per language.

The lists are in `word_lists/LANGUAGE.toml`. A phrase is kept as its token keys, joined by spaces.
"""

import tomllib
from collections.abc import Iterator, Sequence
from enum import Flag, auto
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dunnock.language.phrase_index import PhraseIndex
from dunnock.language.tokens import MAX_CHARACTERS, phrase_key, tokenize, words

STOP_INTENTS = ("stop", "halt", "emergency_stop")
_FOLDER = Path(__file__).with_name("word_lists")


class Kind(Flag):
    """What a phrase does. Each kind before OTHER is the list of that name."""

    YES = auto()
    GO_AHEAD = auto()
    """A yes only if a question is open. Otherwise "go on" may be a command."""
    NO = auto()
    HESITATION = auto()
    """It spoils a yes, as in "okay, wait", but not a stop or a correction."""
    STOP = auto()
    LONE_STOP = auto()
    """A stop only if nothing else is said, as "freeze" is."""
    NEVER_MIND = auto()
    REPEAT = auto()
    FAREWELL = auto()
    HELP = auto()
    FILLERS = auto()
    """Sounds of hesitation."""
    COURTESY = auto()
    PADDING = auto()
    """Words that add nothing to a short answer, as in "yes, that's it" and "just stop now"."""
    OPENERS = auto()
    """A yes, unless it only leads into thanks or a command: "okay, thanks"."""
    THANKS = auto()
    OTHER = auto()
    EMPTY = FILLERS | COURTESY | PADDING | OPENERS | THANKS


_LISTED = {str(kind.name).lower(): kind for kind in Kind if kind is not Kind.OTHER}
_STOPS = Kind.STOP | Kind.LONE_STOP
_BESIDE_A_STOP = Kind.YES | Kind.NO | Kind.NEVER_MIND | Kind.HESITATION


class Words:
    """One language's words. A language with no file has "stop", and the English replies."""

    def __init__(self, language: str) -> None:
        self.language = language
        path = _FOLDER / f"{language}.toml"
        is_listed = language.isalpha() and path.is_file()
        self._lists: dict[str, Any] = tomllib.loads(path.read_text("utf-8")) if is_listed else {}
        self._phrases: dict[tuple[str, str | None], tuple[str, ...]] = {}
        self.negations = frozenset(self.phrases("negations"))
        self.stop = self.phrases("stop") or ("stop",)
        self.yes: str = self._lists.get("yes", "").partition(",")[0]
        """The usual word, as it is written."""

    def phrases(self, name: str, section: str | None = None) -> tuple[str, ...]:
        """One of the file's lists. It is empty if the file lacks it."""
        if (name, section) not in self._phrases:
            written = (self.section(section) if section else self._lists).get(name, "")
            self._phrases[name, section] = tuple(filter(None, map(_key, written.split(","))))
        return self._phrases[name, section]

    def section(self, name: str) -> dict[str, str]:
        """One of the file's tables, as it is written. It is empty if the file lacks it."""
        return self._lists.get(name, {})

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Words for waiting or danger, which stop a robot only while it moves."""
        return self.phrases("warnings")

    @cached_property
    def opposites(self) -> frozenset[tuple[str, str]]:
        """Pairs such as ("on", "off"), each in both orders."""
        pairs = [pair.partition(" ")[::2] for pair in self.phrases("opposites")]
        return frozenset([*pairs, *((second, first) for first, second in pairs)])

    @cached_property
    def places(self) -> dict[str, int]:
        """Words that pick from a list, with their index: 0 for "first", -1 for "last"."""
        groups = self.phrases("places")
        indices = [*range(len(groups) - 1), -1]
        return {w: i for i, group in zip(indices, groups, strict=False) for w in group.split()}

    @cached_property
    def choosing(self) -> frozenset[str]:
        """Words that only point at a value, as in "I meant the one in the hall"."""
        return frozenset(self.phrases("choosing"))

    @cached_property
    def correcting(self) -> frozenset[str]:
        """Words that put one value in place of another, as in "but make it two instead"."""
        return frozenset((*self.phrases("correcting"), *self.phrases("contrast", "connectors")))

    @property
    def replies(self) -> dict[str, str]:
        """What the dialogue engine says of its own accord, by the name of the response."""
        return self.section("replies") or words_of("en").replies

    @property
    def clock_replies(self) -> dict[str, str]:
        """Only a language whose times can be read has them."""
        return self.section("clock_replies")

    def lacking(self) -> list[str]:
        """The parts of the record that this language's file does not have."""
        names = ("yes", "no", "stop", "never_mind", "negations", "opposites", "fillers", "courtesy")
        return [name for name in (*names, "replies") if name not in self._lists]

    def segments(self, keys: Sequence[str]) -> Iterator[tuple[Kind, range]]:
        """Cut token keys into the longest listed phrases, and single words of the kind OTHER."""
        start = 0
        while start < len(keys):
            kind, stop = self.index.longest(keys, start) or (Kind.OTHER, start + 1)
            yield kind, range(start, stop)
            start = stop

    def kinds(self, keys: Sequence[str]) -> Kind:
        """What a sentence opens with, up to its first unlisted word, apart from empty words.

        "Um, yes please" gives YES, and "yes, after lunch" gives YES | OTHER.
        """
        if keys and keys[0] not in self.index.first_words:
            return Kind.OTHER
        found = Kind(0)
        for kind, _ in self.segments(keys):
            found |= kind
            if kind is Kind.OTHER:
                break
        if Kind.OPENERS in found and Kind.THANKS not in found:
            found |= Kind.YES
        return found & ~Kind.EMPTY

    def is_plain_stop(self, keys: Sequence[str]) -> bool:
        """Whether words say stop and no more, as "no, please stop now" does."""
        kinds = self.kinds(keys)
        if not kinds & _STOPS or kinds & ~(_STOPS | _BESIDE_A_STOP):
            return False
        return bool(kinds & Kind.LONE_STOP) or self.has_stop(keys)

    def has_stop(self, keys: Sequence[str], more: Sequence[str] = ()) -> bool:
        """Whether a stop word, or one of `more`, occurs with no negation right next to it."""
        return self.has(keys, (*self.stop, *map(_key, more)))

    def has(self, keys: Sequence[str], phrases: Sequence[str]) -> bool:
        """Whether one of these phrases occurs with no negation right next to it."""
        for phrase in map(str.split, phrases):
            for start in (place for place, key in enumerate(keys) if [key] == phrase[:1]):
                end = start + len(phrase)
                # English puts it before, "don't stop"; French after, "n'arrête pas".
                beside = [*keys[:start][-1:], *keys[end:][: self.language != "en"]]
                if list(keys[start:end]) == phrase and self.negations.isdisjoint(beside):
                    return True
        return False

    @cached_property
    def index(self) -> PhraseIndex[Kind]:
        """The kind of every listed phrase. "Stop" is a stop in any language."""
        listed = {phrase: kind for name, kind in _LISTED.items() for phrase in self.phrases(name)}
        return PhraseIndex(listed | {"stop": Kind.STOP})


class WordSets:
    """A section of a language's file whose lists hold single words. Each list is an attribute.

    `en.toml` has every list, and explains it. One that a language lacks is empty.
    """

    def __init__(self, language: str, section: str) -> None:
        own = words_of(language).section(section)
        for name in words_of("en").section(section):
            setattr(self, name, words(own.get(name, "").replace("'", "")))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> frozenset[str]: ...


@cache
def words_of(language: str) -> Words:
    """The record of a language, such as `en`."""
    return Words(language)


def base_language(language: str) -> str:
    """The language without its region: "pt" for "pt-BR"."""
    return language.lower().replace("_", "-").partition("-")[0]


def keys_of(text: str) -> list[str]:
    """The token keys of a text. One that is too long to be read has none."""
    return [token.key for token in tokenize(text)] if len(text) <= MAX_CHARACTERS else []


def _key(phrase: str) -> str:
    # A thousand phrases are read at every start, and most are their own keys already.
    parts = phrase.split()
    is_plain = phrase.isascii() and phrase.islower() and all(map(str.isalpha, parts))
    return " ".join(parts) if is_plain else phrase_key(tokenize(phrase))
