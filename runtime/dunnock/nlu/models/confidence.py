"""Turns the scores of a network and the linear model into the chance that an intent is meant.

The weights were chosen on dev data, mostly by maximum likelihood, for projects of 1 to 150 intents
with five or more examples each, and are the same for every project.
"""

import math

import numpy as np

from dunnock.nlu.model import NluModel

DEFAULT_THRESHOLD = 0.5
_FAINT_MARGIN = -0.4
_GIBBERISH_CONFIDENCE = 0.25


class Calibration:
    """The weights for a project of a given size. Each pair is for margins and for similarities."""

    def __init__(self, model: NluModel, *, has_similarities: bool) -> None:
        plenty = math.log(min(max(model.examples_per_label, 3), 250) / 10)
        labels = len(model.labels)
        if has_similarities and model.is_pretrained:
            # The network knows what unrelated talk is like, and has the main say from the start.
            self._choice = (3.0, 0.85) if model.config.sentence_encoder else (1.3, 1.3)
            self._scope = 2.15, 1.03
            self._scope_bias = -0.85 - 0.33 * math.log(labels + 1) - plenty
            return
        # A network that starts from nothing deserves more say the more examples it had.
        together = 6.1 - 1.4 * plenty, 0.44 + 0.14 * plenty
        self._choice = together if has_similarities else (8.3 - 0.8 * plenty, 0.0)
        self._scope = 6.0, 0.0
        # The more intents there are, the more of what is said is in scope.
        self._scope_bias = 4.2 + 0.18 * math.log(labels + 1)
        # Few intents with many examples leave little that is in scope and yet scores low.
        self._scope_bias -= 0.35 * max(plenty, 0) / math.sqrt(labels)

    def probabilities(
        self, margins: np.ndarray, similarities: np.ndarray | None, is_gibberish: bool
    ) -> np.ndarray:
        """For each label: the chance that the message is in scope at all, times its share."""
        if similarities is None:
            similarities = np.zeros(len(margins) + 1, np.float32)
        logits = margins * self._choice[0] + similarities[:-1] * self._choice[1]
        best = logits.argmax()
        fit = self._scope[0] * margins.item(best) + self._scope[1] * similarities.item(best)
        in_scope = 0.5 * (1 + math.tanh((self._scope_bias + fit) / 2))
        if is_gibberish and margins.item(best) < _FAINT_MARGIN:
            # An intent of bare names, such as `inform`, would win these for want of a rival.
            in_scope *= _GIBBERISH_CONFIDENCE
        shares = np.exp(logits - logits[best])
        return shares * (in_scope / float(np.add.reduce(shares)))
