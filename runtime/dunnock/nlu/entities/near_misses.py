"""Decides whether words are a slip of the ear or finger for a name, or name something else.

Each differing word is judged alone: "north entrance" is two letters from "south entrance", and
the long word that they share is no evidence that they are one place.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from dunnock.language.names import HEARD_FOR_AND, consonants, initials, sound

SAME_SOUND = 0.5
ONE_SLIP = 1.0
"""What one differing word adds to the distance."""
_VOWELS = re.compile(r"[aeiouAEIOU]+")
_NUMBERS = re.compile(r"[-#.\d]+")
_LABEL = re.compile(r".{0,2}|[ivx]+")  # "gate b", "henry viii"
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_ALIKE = ("aeiouy", "mn", "bp", "bv", "dt", "gk", "fv", "sz", "lr")
_SHORTLISTED = 6

IsWord = Callable[[str], bool]


def distance(said: Sequence[str], name: Sequence[str], is_word: IsWord) -> float | None:
    """How far folded words are from a name, or None if they may well mean something else.

    What `is_word` accepts is taken as meant: it can match by its sound, but is never a typo.
    """
    left, right = "".join(said), "".join(name)
    if left == right:
        return 0.0
    if _NUMBERS.findall(left) != _NUMBERS.findall(right):
        return None
    if len(said) == len(name):
        total = 0.0
        for heard, meant in zip(said, name, strict=True):
            cost = _word_distance(heard, meant, is_word)
            if cost is None:
                return None
            total += cost
        return total if total <= 2 * ONE_SLIP else None
    # The words are divided differently, so cut away whole words of either that both share.
    head = _shared(said, name, _common_start(left, right))
    tail = _shared(said[::-1], name[::-1], _common_start(left[head:][::-1], right[head:][::-1]))
    heard, meant = left[head : len(left) - tail], right[head : len(right) - tail]
    cost = _word_distance(heard, meant, is_word)
    if cost is not None or (heard in said and meant in name) or min(len(heard), len(meant)) < 3:
        return cost
    return SAME_SOUND if sound(left) == sound(right) else None  # "kit chin"


def _common_start(left: str, right: str) -> int:
    length, shorter = 0, min(len(left), len(right))
    while length < shorter and left[length] == right[length]:
        length += 1
    return length


def _shared(said: Sequence[str], name: Sequence[str], letters: int) -> int:
    """How many of some common letters make up whole words of either."""
    ends = (*accumulate(map(len, said)), *accumulate(map(len, name))) if letters else ()
    return max((end for end in ends if end <= letters), default=0)


def _word_distance(heard: str, meant: str, is_word: IsWord) -> float | None:
    if heard == meant:
        return 0.0
    if meant == "and" and heard in HEARD_FOR_AND:
        return SAME_SOUND
    short, long = (heard, meant) if len(heard) <= len(meant) else (meant, heard)
    if len(long) - len(short) > 3 or _LABEL.fullmatch(heard) or _LABEL.fullmatch(meant):
        return None
    if long in (short + "s", short + "es", short[:-1] + "ies") or sound(heard) == sound(meant):
        return SAME_SOUND
    # "clock" is not "lock", nor "fryer" "dryer".
    if len(long) < 5 or heard[0] != meant[0] or is_word(heard):
        return None
    if _one_slip(short, long):
        return ONE_SLIP
    same_consonants = _VOWELS.sub("", sound(heard)) == _VOWELS.sub("", sound(meant))
    if len(short) >= 8 and same_consonants and (heard[:3], heard[-1]) == (meant[:3], meant[-1]):
        return 2 * ONE_SLIP
    return None


def _one_slip(short: str, long: str) -> bool:
    """Whether one letter was dropped, added, swapped with the next, or replaced by a likely one."""
    at = _common_start(short, long)
    if len(short) < len(long):
        # "Laos" is not "Lagos", nor "German" "Germany".
        is_ending = at == len(short) and long[-1] in "aioy"
        return len(short) >= 5 and not is_ending and short[at:] == long[at + 1 :]
    if short[at + 1 :] != long[at + 1 :]:
        return short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    pair = short[at] + long[at]
    alike = any(pair[0] in letters and pair[1] in letters for letters in _ALIKE)
    beside = any(pair in row or pair[::-1] in row for row in _KEYBOARD)
    return len(long) >= 8 or (len(long) >= 6 and (alike or beside))


class Shortlist:
    """Picks the few spellings worth judging.

    A near miss begins with the same letter or sound as its name. Where many names do, those with
    the most letter triples and consonant sounds in common are picked.
    """

    def __init__(self, spellings: Sequence[str]) -> None:
        self._spellings = spellings
        self._by_initial: dict[str, list[int]] = {}
        for index, spelling in enumerate(spellings):
            for initial in initials(spelling):
                self._by_initial.setdefault(initial, []).append(index)
        if all(len(alike) <= _SHORTLISTED for alike in self._by_initial.values()):
            return
        self._lengths = np.array([len(spelling) + 2 for spelling in spellings], np.int32)
        triples = _triples("\n\n".join(spellings))[: self._lengths.sum()]  # [letters]
        owners = np.repeat(np.arange(len(spellings), dtype=np.int32), self._lengths)
        order = np.argsort(triples, kind="stable")
        self._triples, self._owners = triples[order], owners[order]
        sounds = consonants("\n".join(spellings)).split("\n")[: len(spellings)]
        self._sounds = np.array(list(map(hash, sounds)), np.int64)

    def closest(self, spelling: str) -> list[int]:
        """The indices of the likeliest spellings."""
        own = initials(spelling)
        alike = [self._by_initial.get(initial, []) for initial in own]
        if max(map(len, alike)) <= _SHORTLISTED:
            return list(set().union(*alike))
        triples, sounds = _fingerprint(spelling)
        starts = self._triples.searchsorted(triples, "left").tolist()
        ends = self._triples.searchsorted(triples, "right").tolist()
        owners = np.concatenate([self._owners[a:b] for a, b in zip(starts, ends, strict=True)])
        shared = np.bincount(owners, minlength=len(self._lengths))  # [spellings]
        shared[self._sounds == sounds] += len(triples)
        likely = (shared > shared.max() // 3).nonzero()[0]
        if len(likely) > _SHORTLISTED:
            scores = shared[likely] / (self._lengths[likely] + len(triples))
            likely = likely[np.argpartition(-scores, _SHORTLISTED)[:_SHORTLISTED]]
        return [index for index in likely.tolist() if own & initials(self._spellings[index])]


@lru_cache(maxsize=4)
def _fingerprint(spelling: str) -> tuple[np.ndarray, int]:
    """Cached, since the same words are tried in every catalog."""
    return _triples(spelling), hash(consonants(spelling))


def _triples(text: str) -> np.ndarray:
    """A 16-bit hash of every three letters in a row, with two line ends on each side."""
    letters = np.frombuffer(f"\n\n{text}\n\n".encode("utf-32-le"), "<u4")
    return (letters[:-2] * 1369 + letters[1:-1] * 37 + letters[2:]).astype(np.uint16)
