"""Tokens in; the probability of each label, and the tagged entities, out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.nlu.confidence import BOTH, LINEAR_ALONE, probabilities
from dunnock.nlu.diet import GRAPH_PART, Diet, padded_length
from dunnock.nlu.features import Patterns
from dunnock.nlu.lexicon import Lexicon
from dunnock.nlu.model import EntityKind, NluModel
from dunnock.nlu.tokens import Token


class Mention(NamedTuple):
    """An entity that DIET tagged, in characters of the text."""

    kind: EntityKind
    start: int
    end: int


class Reading(NamedTuple):
    """What the models make of a sentence."""

    probabilities: np.ndarray
    """[labels]. What they lack of 1 is the chance that no intent is meant."""
    label: int
    mentions: list[Mention]

    @property
    def confidence(self) -> float:
        """The probability of the best label."""
        return self.probabilities.item(self.label)


class Classifier:
    """DIET and the linear model together, or whichever classifier the project chose."""

    def __init__(self, bundle: Bundle, model: NluModel) -> None:
        config = model.config
        self.lexicon = Lexicon(bundle)
        self.patterns = Patterns(model.lookups, model.regexes)
        self._kinds = model.kinds if config.diet.entity_recognition else ()
        self._diet = Diet(bundle) if GRAPH_PART in bundle else None
        self._diet_classifies = config.classifier == "diet" and config.diet.intent_classification
        index = {label: place for place, label in enumerate(model.labels)}
        self._examples = {key: index[label] for key, label in model.examples.items()}
        self._keywords = (
            Patterns({key: [key] for key in model.examples}, {})
            if config.classifier == "keyword"
            else None
        )

    def read(self, text: str, tokens: Sequence[Token]) -> Reading:
        """Score a sentence of at least one token."""
        lexicon = self.lexicon
        keys = [token.key for token in tokens]
        found = list(map(lexicon.row, keys))
        for index, patterns in self.patterns.features(text, tokens).items():
            found[index] = lexicon.row(keys[index], patterns)
        found += [lexicon.blank] * (padded_length(len(keys)) - len(keys))
        rows = np.array(found)  # [padded length, row width]

        margins, unknown = lexicon.linear_scores(keys, rows)
        similarities = emissions = None
        if self._diet:
            similarities, emissions = self._diet(rows[:, : lexicon.input_width], len(keys))
        if self._diet_classifies:
            chances = probabilities(BOTH, margins, similarities, unknown)
        else:
            chances = probabilities(LINEAR_ALONE, margins, None, unknown)
        certain = self._listed_label(keys)
        if certain is not None or self._keywords:
            chances *= 0
            chances[certain or 0] = certain is not None
        label = int(chances.argmax())

        mentions = []
        if self._diet and emissions is not None and self._kinds:
            mentions = [
                Mention(self._kinds[kind], tokens[span[0]].start, tokens[span[-1]].end)
                for kind, span in self._diet.entities(emissions, label)
            ]
        return Reading(chances, label, mentions)

    def _listed_label(self, keys: list[str]) -> int | None:
        """The label of the short example that this is, or of the longest keyword that it holds."""
        if self._keywords:
            phrases = [phrase for phrase, _ in self._keywords.lookups(keys)]
            return self._examples.get(max(phrases, key=len, default=""))
        return self._examples.get(" ".join(keys))
