"""Turns the parts of a format-1 bundle into those of the present format.

Format 2 stores each intent's wordings: its sentences, with entities and numbers masked. Format 1
has the sentences but not their intents. Those are recovered by running its linear model on each
sentence, and checking the likeliest against its digests of (intent, sentence). Features and
digests are computed here as format 1 did, whatever later formats do.
"""

import json
from collections import Counter, defaultdict
from functools import cache
from itertools import chain, islice, pairwise, product
from typing import Any, Protocol
from zlib import crc32

import numpy as np

from dunnock.bundle.tables import names_of, row_reader, sorted_word_parts
from dunnock.language.grammar import NUMBER
from dunnock.language.numbers import NumberReader, is_number

_MODEL = "nlu/model.json"
_LIKELY, _TRIES = 4, 40
"""How many labels, and how many choices of values, are checked against the digests."""


class _OldBundle(Protocol):
    def __contains__(self, name: str) -> bool: ...
    def record(self, name: str, kind: Any) -> Any: ...
    def array(self, name: str, shape: tuple[int | None, ...] | None = None) -> np.ndarray: ...


def upgraded_parts(old: _OldBundle, language: str) -> dict[str, Any]:
    """The parts that differ."""
    if _MODEL not in old:
        return {}
    model = old.record(_MODEL, dict[str, Any])
    del model["negations"]
    labels = model["labels"]
    model["wordings"] = _wordings(old, labels, NumberReader(language)) if labels else {}
    model["answering_intents"] = _answering(old.record("dialogue/model.json", dict[str, Any]))
    model["urgent_intents"] = []
    parts: dict[str, Any] = {_MODEL: json.dumps(model).encode()}
    if labels and (words := names_of(old.array("nlu/vector_words.npy"))):
        vectors = old.array("nlu/vectors.npy", (len(words), None))
        parts |= sorted_word_parts(words, vectors, old.array("nlu/vector_scales.npy"))
    return parts


def _answering(dialogue: dict[str, Any]) -> list[str]:
    """The intents after which rules and memorized stories only ever utter responses."""
    actions = defaultdict(set)
    for states, action, *_ in (*dialogue["rules"], *dialogue["memories"]):
        if states and action != "action_listen":
            actions[dialogue["states"][states[-1]][0]].add(str(action).startswith("utter_"))
    return sorted(intent for intent, utters in actions.items() if intent and all(utters))


def _wordings(old: _OldBundle, labels: list[str], numbers: NumberReader) -> dict[str, list[str]]:
    keys_of = cache(lambda text: [token.key for token in numbers.tokens(text)])
    index = {name: row for row, name in enumerate(names_of(old.array("nlu/features.npy")))}
    idf, bias = old.array("nlu/rarity.npy"), old.array("nlu/bias.npy")
    scales = idf * old.array("nlu/weight_scales.npy")
    weights = row_reader(old.array("nlu/weights.npy"), len(labels))

    @cache
    def scores(feature: str) -> np.ndarray:
        """[each label's score | squared length] for a word with its n-grams, or for a pair."""
        names, shares = [feature], [0.7]
        if feature.startswith("w:") and not is_number(feature[2:]):
            word = f" {feature[2:42]} "
            grams = {word[i : i + n]: None for n in (2, 3, 4, 5) for i in range(len(word) - n + 1)}
            names, shares = [feature, *grams], [1.0] + [1.1 * len(grams) ** -0.25] * len(grams)
        rows = np.array([index.get(name, len(index)) for name in names])
        lengths = idf[rows] * shares
        return np.append((scales[rows] * shares) @ weights(rows), lengths @ lengths)

    digests = set(old.array("nlu/trained.npy").cumsum(dtype=np.int64).tolist())
    phrases = old.record("speech/phrases.json", dict[str, Any])
    values = {
        entity: [keys_of(said) for said, count in Counter(counts).most_common() if count]
        for entity, counts in phrases["values"].items()
    }

    def confirmed(parts: tuple[str, ...], likely: np.ndarray) -> set[str]:
        """The labels under which the sentence, with some values, has a digest in the bundle."""
        starts = {labels[i]: crc32(f"{labels[i]}\n".encode()) for i in likely}
        choices = [values[part] if i % 2 else [keys_of(part)] for i, part in enumerate(parts)]
        keys = [" ".join(chain(*each)).encode() for each in islice(product(*choices), _TRIES)]
        return {name for name, start in starts.items() for k in keys if crc32(k, start) in digests}

    found: dict[str, dict[str, None]] = defaultdict(dict)
    for parts in dict.fromkeys(map(tuple, phrases["sentences"])):
        wording: list[str] = []
        for place, part in enumerate(parts):
            # Words and the names of entities alternate.
            keys = [f"<{part}>"] if place % 2 else keys_of(part)
            wording += [NUMBER if is_number(key) else key for key in keys]
        if wording:
            # Which value stood in an entity is not stored, so only the other words count.
            pairs = (f"p:{first} {second}" for first, second in pairwise(["", *wording, ""]))
            words = (f"w:{key}" for key in wording if key[0] != "<")
            total = np.add.reduce([*map(scores, words), *map(scores, pairs)])
            likely = np.argsort(-(total[:-1] / total[-1] ** 0.5 + bias))
            for label in sorted(confirmed(parts, likely[:_LIKELY])) or [labels[likely[0]]]:
                found[label][" ".join(wording)] = None
    return {label: list(wordings) for label, wordings in found.items()}
