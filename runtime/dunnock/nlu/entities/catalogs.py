"""Entity values that change on the robot without retraining, and finding them in a sentence."""

import threading
from bisect import bisect_left
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from dunnock.language.names import fold, variants, without_article
from dunnock.language.tokens import Token
from dunnock.nlu.entities import near_misses
from dunnock.project.catalog_values import (
    MAX_SPELLING_LENGTH,
    CatalogError,
    CatalogValue,
    Values,
    checked_values,
    read_catalog_folder,
)

_CACHED_WORDS, _CACHED_NAMES = 4096, 256
_VALUE, _ALIAS, _VARIANT = range(3)


class Match(NamedTuple):
    """`tokens[start:end]` spell a value, or several that share the spelling."""

    entity: str
    start: int
    end: int
    value: str | None
    """The canonical value, or None if there are `candidates`."""
    candidates: tuple[str, ...] = ()


class Resolution(NamedTuple):
    """The canonical value that was meant, or None and the `candidates` that fit about equally."""

    value: str | None
    candidates: tuple[str, ...] = ()


def _resolution(values: tuple[str, ...]) -> Resolution:
    return Resolution(values[0]) if len(values) == 1 else Resolution(None, values)


def _words(tokens: Sequence[Token]) -> list[str]:
    return [word for token in tokens if (word := fold(token.key))]


class _Catalog:
    """One entity's values by their folded spellings, which have no spaces. It never changes."""

    def __init__(
        self, entity: str, values: list[CatalogValue], read_tokens: Callable[[str], list[Token]]
    ) -> None:
        self.entity, self.given = entity, tuple(values)
        shared: dict[str, dict[str, None]] = {}
        self.values: dict[str, tuple[str, ...]] = {}
        ranks: dict[str, int] = {}
        written: dict[str, None] = {}
        spaced: dict[str, str] = {}

        def add(words: list[str], value: str, rank: int) -> None:
            """A value's own name comes before another's alias, and that before a variant."""
            key = "".join(words)
            if rank < ranks.get(key, _VARIANT + 1):
                ranks[key], self.values[key] = rank, (value,)
                shared.pop(key, None)
            elif rank == ranks[key]:
                shared.setdefault(key, dict.fromkeys(self.values[key]))[value] = None
            if rank != _VARIANT:
                spaced.setdefault(key, " ".join(without_article(words)))

        for item in values:
            for position, spelling in enumerate((item.value, *item.aliases, *item.sounds_like)):
                written[spelling] = None
                if words := _words(read_tokens(spelling)):
                    add(words, item.value, _ALIAS if position else _VALUE)
                    for variant in variants(words, spelling):
                        add(variant, item.value, _VARIANT)
        self.values |= {key: tuple(owners) for key, owners in shared.items()}
        self.spellings = tuple(written)
        self._sorted = sorted(self.values)
        self._keys, self._spaced = list(spaced), list(spaced.values())
        self._vocabulary = frozenset(" ".join(self._spaced).split())
        self._shortlist = near_misses.Shortlist([name.replace(" ", "") for name in self._spaced])

    def has_prefix(self, prefix: str) -> bool:
        index = bisect_left(self._sorted, prefix)
        return index < len(self._sorted) and self._sorted[index].startswith(prefix)

    def matches_from(self, tokens: Sequence[Token], start: int) -> Iterator[Match]:
        said = ""
        for index in range(start, len(tokens)):
            token = tokens[index]
            before, said = said, said + fold(token.key)
            values = self.values.get(said)
            if values is None and (owner := _owner(token)):  # "the baker's hours"
                values = self.values.get(before + owner)
            if values:
                yield Match(self.entity, start, index + 1, *_resolution(values))
            if not self.has_prefix(said):
                return

    def nearest(self, words: list[str], known_words: Container[str]) -> Resolution | None:
        for form in (words, without_article(words)):
            if values := self.values.get("".join(form)):
                return _resolution(values)

        def is_word(word: str) -> bool:
            return word in self._vocabulary or word in known_words

        words = without_article(words)
        costs: dict[str, float] = {}
        for index in self._shortlist.closest("".join(words)):
            cost = near_misses.distance(words, self._spaced[index].split(), is_word)
            if cost is not None:
                for value in self.values[self._keys[index]]:
                    costs[value] = min(cost, costs.get(value, cost))
        if not costs:
            return None
        best = min(costs.values())
        close = best and best + near_misses.SAME_SOUND
        return _resolution(tuple(sorted(value for value in costs if costs[value] <= close)))


def _owner(token: Token) -> str:
    """The folded word before "'s", if the token has one: its text is longer than its key."""
    key = token.key
    return fold(key[:-1]) if key[-1] == "s" and token.end - token.start > len(key) else ""


class Catalogs:
    """Every entity's current values. Any thread may change them while others parse.

    `known_words` are token keys, such as the training vocabulary, that are never taken for typos.
    """

    def __init__(
        self, read_tokens: Callable[[str], list[Token]], known_words: Container[str] = ()
    ) -> None:
        self._read_tokens = read_tokens
        self._known_words = known_words
        self._catalogs: dict[str, _Catalog] = {}
        self._changing = threading.Lock()
        self.version = 0
        """Grows with every change."""

    def __contains__(self, entity: object) -> bool:
        return entity in self._catalogs

    def __iter__(self) -> Iterator[str]:
        return iter(self._catalogs)

    def spellings(self) -> dict[str, tuple[str, ...]]:
        """Each entity's values, aliases and sounds-like spellings, as they were written."""
        return {entity: catalog.spellings for entity, catalog in self._catalogs.items()}

    def values(self) -> dict[str, tuple[CatalogValue, ...]]:
        """Each entity's values, as `set_values` takes them."""
        return {entity: catalog.given for entity, catalog in self._catalogs.items()}

    def set_values(self, entity: str, values: Values) -> None:
        """Replace an entity's values: strings, `CatalogValue`s, or mappings of their fields."""
        if not isinstance(entity, str) or not entity.strip():
            raise CatalogError("Catalog", f"the entity must be a name, not {entity!r:.60}.")
        self._replace({entity: values})

    def load(self, folder: Path | str) -> None:
        """Replace the values of each entity that has a file. One bad file changes nothing."""
        if found := read_catalog_folder(Path(folder)):
            self._replace(found)

    def _replace(self, changes: Mapping[str, Values]) -> None:
        built = {
            entity: _Catalog(entity, checked_values(entity, values), self._read_tokens)
            for entity, values in changes.items()
        }
        with self._changing:
            # Readers need no lock: each takes one of these, and a change replaces it whole.
            self._catalogs = catalogs = self._catalogs | built
            self._opened_by = lru_cache(_CACHED_WORDS)(partial(_opened_by, catalogs))
            self._nearest = lru_cache(_CACHED_NAMES)(partial(_nearest, catalogs, self._known_words))
            self.version += 1

    def find(self, tokens: Sequence[Token]) -> list[Match]:
        """The exact spellings in a sentence, in order. Where two overlap, the longer wins.

        Words that name a value of two entities give a match for each.
        """
        if not self.version:
            return []
        found: list[Match] = []
        opened_by = self._opened_by
        for start, token in enumerate(tokens):
            for catalog in opened_by(token.key[:MAX_SPELLING_LENGTH]):
                found += catalog.matches_from(tokens, start)
        return _longest(found) if len(found) > 1 else found

    def resolve(self, entity: str, said: Sequence[Token]) -> Resolution | None:
        """The value that some words name, exactly or nearly. None if nothing is safely close."""
        words = _words(said) if self.version and entity in self else []
        is_short = 0 < sum(map(len, words)) <= 2 * MAX_SPELLING_LENGTH
        return self._nearest(entity, *words) if is_short else None


def _opened_by(catalogs: dict[str, _Catalog], key: str) -> list[_Catalog]:
    """The catalogs that have a name beginning with a word."""
    word, owner = fold(key), fold(key.removesuffix("s"))
    return [c for c in catalogs.values() if word and (c.has_prefix(word) or owner in c.values)]


def _nearest(
    catalogs: dict[str, _Catalog], known_words: Container[str], entity: str, *words: str
) -> Resolution | None:
    return catalogs[entity].nearest(list(words), known_words) if entity in catalogs else None


def _longest(matches: list[Match]) -> list[Match]:
    taken: dict[int, range] = {}
    kept = []
    for match in sorted(matches, key=lambda match: match.start - match.end):
        span = range(match.start, match.end)
        if all(taken.get(index, span) == span for index in span):
            taken.update(dict.fromkeys(span, span))
            kept.append(match)
    return sorted(kept, key=lambda match: match.start)
