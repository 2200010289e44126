"""Splits labelled sentences for cross-validation, evenly by intent and without leaks."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from dunnock.errors import DunnockError
from dunnock.evaluation.held_out import sentence_key
from dunnock.schema.nlu_data import Example


class Folds:
    """Sentences that the models cannot tell apart stay together, whatever their labels."""

    def __init__(self, examples: Sequence[Example], language: str, count: int, seed: int) -> None:
        self.count = count
        self._language = language
        self._groups: dict[str, list[Example]] = defaultdict(list)
        for example in examples:
            self._groups[sentence_key(example.text, language)].append(example)
        # Sorted first, so that moving examples between files does not change the folds.
        self._by_intent: dict[str, list[str]] = defaultdict(list)
        for key, group in sorted(self._groups.items()):
            self._by_intent[min(example.intent for example in group)].append(key)
        random = Random(seed)
        for keys in self._by_intent.values():
            random.shuffle(keys)

        self.untested_intents = tuple(
            sorted(intent for intent, keys in self._by_intent.items() if len(keys) == 1)
        )
        """With its only example held out, such an intent could not be learned at all."""
        self._fold_of: dict[str, int] = {}
        sizes: Counter[int] = Counter()
        for keys in (keys for keys in self._by_intent.values() if len(keys) > 1):
            own: Counter[int] = Counter()
            for key in keys:
                fold = min(range(count), key=lambda fold: (own[fold], sizes[fold]))
                self._fold_of[key] = fold
                own[fold] += len(self._groups[key])
                sizes[fold] += len(self._groups[key])
        if len(self._fold_of) < count:
            raise DunnockError(
                f"{count} folds need at least {count} different sentences, in intents that have "
                f"two or more. The project has {len(self._fold_of)}."
            )

    def tested(self, fold: int) -> list[list[Example]]:
        """A fold's test sentences, with duplicates together."""
        return [group for key, group in self._groups.items() if self._fold_of.get(key) == fold]

    def trained(self, fold: int, share: float = 1.0) -> list[Example]:
        """A share of each intent's other sentences. A larger share holds every smaller one."""
        held_out = {key for group in self.tested(fold) for key in self._keys(group)}
        chosen = set()
        for keys in self._by_intent.values():
            others = [key for key in keys if held_out.isdisjoint(self._keys(self._groups[key]))]
            chosen.update(others[: math.ceil(share * len(others))])
        return [example for key in sorted(chosen) for example in self._groups[key]]

    def _keys(self, group: list[Example]) -> set[str]:
        """Each command of a longer sentence is learned by itself too."""
        texts = {part.text for example in group for part in (example, *example.commands())}
        return {sentence_key(text, self._language) for text in texts}
