"""One entity's values as biasing reads them."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Mapping

from dunnock.speech.biasing.ngrams import PrefixTable
from dunnock.speech.biasing.spelling import symbols

_ELIDED_SHARE = 0.3
_WORD_BEFORE_A_WORD = re.compile(r"\b([A-Za-z]+)(?=[ -]([A-Za-z]+))")


class Values(PrefixTable):
    """Values as words that each end in a space, with their probabilities.

    An "-ed" before a consonant is silent in running speech, so "mash potatoes" also counts, unless
    "mash" is one of the project's `known` words.
    """

    def __init__(
        self,
        spellings: Collection[str],
        marked: Mapping[str, int],
        known: Container[str],
        common: Container[str],
    ) -> None:
        used = {spelling for spelling, count in marked.items() if count}
        weights: dict[str, float] = defaultdict(float)
        for spelling in spellings:
            if words := symbols(spelling):
                # A long list must not drown the values that the examples use.
                share = 1 / len(spellings) + (1 / len(used) if spelling in used else 0)
                weights[" ".join(words) + " "] += share
        self._elided: dict[tuple[str, str], str] = {}
        self.words = vocabulary = set("".join(weights).split())
        letters = sum(map(len, vocabulary)) or 1
        self.rarity = sum(len(word) for word in vocabulary if word not in common) / letters
        """From 0 for everyday words to 1 for names, by which words are `common` in English."""
        for value in [value for value in weights if "ed " in value[:-1]]:
            words = value.split()
            for index, word in enumerate(words[:-1]):
                if len(word) < 4 or not word.endswith("ed") or words[index + 1][0] in "aeiou#":
                    continue
                for stem in (word[:-1], word[:-2]):
                    if stem not in vocabulary and f"{stem} " not in known:
                        self._elided[stem, words[index + 1]] = word
                        variant = " ".join([*words[:index], stem, *words[index + 1 :], ""])
                        weights[variant] += _ELIDED_SHARE * weights[value]
        total = sum(weights.values())
        super().__init__({value: weight / total for value, weight in weights.items()})

    def respell(self, text: str) -> str:
        """The text with each silent "-ed" of a value put back."""

        def restored(pair: re.Match[str]) -> str:
            return self._elided.get((pair[1].lower(), pair[2].lower()), pair[1])

        return _WORD_BEFORE_A_WORD.sub(restored, text) if self._elided else text
