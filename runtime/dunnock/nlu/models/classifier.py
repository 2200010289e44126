"""Tokens in; the probability of each label, and the tagged entities, out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.language.phrase_index import PhraseIndex
from dunnock.language.tokens import Token
from dunnock.nlu.model import EntityKind, NluModel
from dunnock.nlu.models.confidence import Calibration
from dunnock.nlu.models.diet import DietGraph, padded_length
from dunnock.nlu.models.feature_table import FeatureTable
from dunnock.nlu.models.features import Patterns

if TYPE_CHECKING:
    from dunnock.nlu.models.hermit import HermitGraph


class Mention(NamedTuple):
    """An entity that the network tagged, in characters of the text."""

    kind: EntityKind
    start: int
    end: int


class Reading(NamedTuple):
    """What the models make of a sentence."""

    probabilities: np.ndarray
    """[labels]. What they lack of 1 is the chance that no intent is meant."""
    label: int
    mentions: list[Mention]
    margin: float
    """The linear model's score for `label`."""
    similarities: np.ndarray | None = None
    """[labels + 1]: the network's own scores."""
    act: str | None = None
    frames: Sequence[tuple[int, int, "Reading"]] = ()
    """Where HERMIT tags several frames: the characters of each, and its own reading."""

    @property
    def confidence(self) -> float:
        """The probability of the best label."""
        return self.probabilities.item(self.label)


class Classifier:
    """DIET or HERMIT and the linear model together, or whichever classifier the project chose."""

    def __init__(self, bundle: Bundle, model: NluModel) -> None:
        config = model.config
        self.features = FeatureTable(bundle, len(model.labels), model.is_pretrained)
        self.patterns = Patterns(model.lookups, model.regexes)
        self._dense = None
        if config.sentence_encoder:
            from dunnock.nlu.models.sentence_encoder import dense_scores

            self._dense = dense_scores(bundle, config.sentence_encoder, len(model.labels))
        self._model = model
        self._hermit, self._diet = None, None
        if is_hermit := config.classifier == "hermit":
            from dunnock.nlu.models.hermit import HermitGraph

            self._hermit = HermitGraph(bundle, model)
        elif self.features.has_embeddings:
            self._diet = DietGraph(bundle, model)
        self._diet_tags = bool(model.kinds) and config.diet.entity_recognition
        self._diet_classifies = config.classifier == "diet" and config.diet.intent_classification
        self._calibration = Calibration(model, has_similarities=is_hermit or self._diet_classifies)
        index = {label: place for place, label in enumerate(model.labels)}
        self._examples = {key: index[label] for key, label in model.examples.items()}
        self._labels_without_values = {
            label for label, examples in model.wordings.items() if "<" not in "".join(examples)
        }
        self._keywords = None
        if config.classifier == "keyword":
            self._keywords = PhraseIndex({key: key for key in model.examples})

    def recall(self, tokens: Sequence[Token]) -> Reading | None:
        """The reading of a short example whose intent has no entities, such as "yes".

        Its label is certain and there is nothing to tag, so the network need not run.
        """
        keys = [token.key for token in tokens]
        label = self._model.examples.get(" ".join(keys))
        if self._hermit or label not in self._labels_without_values:  # HERMIT also finds the act
            return None
        return self._weigh(keys, self.features.rows(keys, {}, len(keys)), None)

    def read(self, text: str, tokens: Sequence[Token]) -> Reading:
        """Score a sentence of at least one token."""
        keys, patterns = [token.key for token in tokens], self.patterns.features(text, tokens)
        rows = self.features.rows(keys, patterns, padded_length(len(keys)))
        if self._hermit:
            return self._read_levels(self._hermit, tokens, keys, rows)
        if not self._diet:
            return self._weigh(keys, rows, None)
        similarities, emissions = self._diet(rows[:, : self.features.input_width], len(keys))
        reading = self._weigh(keys, rows, similarities if self._diet_classifies else None)
        if self._diet_tags:
            spans = self._diet.entities(emissions, reading.label)
            reading.mentions.extend(self._named(spans, tokens) if spans else ())
        return reading

    def _read_levels(
        self, network: "HermitGraph", tokens: Sequence[Token], keys: list[str], rows: np.ndarray
    ) -> Reading:
        """A frame's scores are the mean of its tokens' scores."""
        model = self._model
        levels = network(rows[:, : self.features.input_width], len(keys))
        tagged = network.frames(levels) if model.tags_frames else []
        spans = [range(len(keys)), *(tagged if len(tagged) > 1 else ())]
        acts = network.acts(levels, spans) if len(model.acts) > 1 else [0] * len(spans)
        labels, readings = np.zeros(len(keys), int), []
        for span, act in zip(spans, acts, strict=True):
            part = slice(span.start, span.stop)
            reading = self._weigh(keys[part], rows[part], levels.labels[part].mean(axis=0))
            labels[part] = reading.label
            start, end = tokens[span[0]].start, tokens[span[-1]].end
            readings.append((start, end, reading._replace(act=model.acts[act])))
        mentions = self._named(network.arguments(levels, labels), tokens)
        return readings[0][2]._replace(mentions=mentions, frames=readings[1:])

    def _weigh(self, keys: list[str], rows: np.ndarray, similarities: np.ndarray | None) -> Reading:
        """A reading without mentions, from the linear model's scores and the network's."""
        margins = self.features.linear_scores(keys, rows)
        if self._dense:
            margins += self._dense(keys)
        certain = self._listed_label(keys)
        if certain is not None or self._keywords:
            chances = np.zeros_like(margins)
            chances[certain or 0] = certain is not None
        else:
            is_gibberish = self.features.is_gibberish(keys)
            chances = self._calibration.probabilities(margins, similarities, is_gibberish)
        label = int(chances.argmax())
        return Reading(chances, label, [], margins.item(label), similarities)

    def _named(self, spans: list[tuple[int, range]], tokens: Sequence[Token]) -> list[Mention]:
        kinds = self._model.kinds
        found = (Mention(kinds[k], tokens[s[0]].start, tokens[s[-1]].end) for k, s in spans)
        return [mention for mention in found if mention.start < mention.end]  # if words were moved

    def _listed_label(self, keys: list[str]) -> int | None:
        """The label of the short example that this is, or of the longest keyword that it holds."""
        if self._keywords:
            found = (self._keywords.longest(keys, start) for start in range(len(keys)))
            phrases = [phrase for phrase, _ in filter(None, found)]
            return self._examples.get(max(phrases, key=len, default=""))
        return self._examples.get(" ".join(keys))
