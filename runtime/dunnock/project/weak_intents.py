"""Finds intents that are likely to be learned badly, from their examples and without training."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from dunnock.errors import Problem
from dunnock.language.tokens import phrase_key, tokenize, touching
from dunnock.language.words import STOP_INTENTS
from dunnock.project.report import quoted
from dunnock.schema.domain import BUILT_IN_INTENTS
from dunnock.schema.nlu_data import Example, single_commands

MIN_EXAMPLES = 5
_NEED_NO_EXAMPLES = ("affirm", "deny", *STOP_INTENTS, *BUILT_IN_INTENTS)
_CONFUSED_SHARE = 0.25
_CONFUSED_EXAMPLES = 3
_MIN_COSINE = 0.3
"""Below this cosine an example is unlike every intent, and the nearest one is chance."""


def find_weak_intents(examples: Sequence[Example]) -> Iterator[Problem]:
    """Warnings of intents with few examples, and of those that are worded like another."""
    distinct: dict[str, dict[str, Example]] = defaultdict(dict)
    for example in single_commands(examples):
        distinct[example.intent].setdefault(phrase_key(tokenize(example.text)), example)
    groups = {intent: list(found.values()) for intent, found in distinct.items()}
    for intent, group in groups.items():
        if len(group) < MIN_EXAMPLES and intent not in _NEED_NO_EXAMPLES:
            count = "one example" if len(group) == 1 else f"{len(group)} different examples"
            message = f"The intent {quoted(intent)} has only {count}."
            suggestion = f"Give it at least {MIN_EXAMPLES}, in different words."
            yield Problem(group[0].source, message, suggestion, is_error=False)
    for (intent, other), strays in _strays(groups).items():
        total = len(groups[intent])
        if len(strays) >= max(_CONFUSED_EXAMPLES, _CONFUSED_SHARE * total):
            message = (
                f"The intent {quoted(intent)} is easily confused with {quoted(other)}: "
                f"{len(strays)} of its {total} examples are worded more like that one's, "
                f"such as {quoted(strays[0].text)}."
            )
            suggestion = "Add examples with the words that set them apart, or merge the two."
            yield Problem(strays[0].source, message, suggestion, is_error=False)


def _strays(groups: dict[str, list[Example]]) -> dict[tuple[str, str], list[Example]]:
    """By pair of intents, the examples that are nearer to the other's mean than to their own.

    Words are weighted by TF-IDF, and each example is left out of its own intent's mean.
    """
    intents, vocabulary = list(groups), dict[str, int]()
    rows = [
        (own, example, [vocabulary.setdefault(word, len(vocabulary)) for word in _words(example)])
        for own, group in enumerate(groups.values())
        for example in group
    ]
    counts = Counter(word for *_, words in rows for word in words)
    idf = np.log1p(len(rows) / np.array([counts[word] for word in vocabulary.values()]))
    vectors = [idf[words] / (np.linalg.norm(idf[words]) or 1) for *_, words in rows]
    sums = np.zeros((len(vocabulary), len(intents)), np.float32)
    for (own, _, words), vector in zip(rows, vectors, strict=True):
        sums[words, own] += vector
    squares = np.einsum("wi,wi->i", sums, sums)

    strays = defaultdict(list)
    for (own, example, words), vector in zip(rows, vectors, strict=True):
        products, lengths = vector @ sums[words], squares.copy()
        lengths[own] += 1 - 2 * products[own]
        products[own] -= 1
        cosines = products / np.sqrt(np.maximum(lengths, 1))
        if cosines[nearest := cosines.argmax()] > max(cosines[own], _MIN_COSINE):
            strays[intents[own], intents[nearest]].append(example)
    return strays


def _words(example: Example) -> list[str]:
    """The distinct words. A marked value counts as its entity, since any value would do."""
    tokens = tokenize(example.text)
    words = [token.key for token in tokens]
    for entity in example.entities:
        for place in touching(tokens, entity.start, entity.end):
            words[place] = f"[{entity.entity}]"
    return list(dict.fromkeys(words))
