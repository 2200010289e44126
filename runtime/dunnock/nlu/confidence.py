"""Turns the scores of a network and the linear model into the chance that an intent is meant.

The weights were chosen on dev data, mostly by maximum likelihood, for projects of 1 to 150 intents
with ten or more examples each, and are the same for every project.
"""

import math

import numpy as np

DEFAULT_THRESHOLD = 0.5
_FAINT_MARGIN = -0.4
_GIBBERISH_CONFIDENCE = 0.25


class Calibration:
    """The weights for a project of a given size."""

    def __init__(self, labels: int, examples_per_label: float) -> None:
        # The network deserves more say the more examples it had.
        plenty = math.log(min(max(examples_per_label, 3), 250) / 10)
        self._margin_weight = 6.1 - 1.4 * plenty
        self._similarity_weight = 0.44 + 0.14 * plenty
        self._margin_weight_alone = 8.3 - 0.8 * plenty
        # The more intents there are, the more of what is said is in scope.
        self._scope_bias = 4.2 + 0.18 * math.log(labels + 1)
        # Few intents with many examples leave little that is in scope and yet scores low.
        self._scope_bias -= 0.35 * max(plenty, 0) / math.sqrt(labels)

    def probabilities(
        self, margins: np.ndarray, similarities: np.ndarray | None, is_gibberish: bool
    ) -> np.ndarray:
        """For each label: the chance that the message is in scope at all, times its share."""
        if similarities is None:
            logits = margins * self._margin_weight_alone
        else:
            logits = margins * self._margin_weight + similarities[:-1] * self._similarity_weight
        best = logits.argmax()
        in_scope = 0.5 * (1 + math.tanh((self._scope_bias + 6 * margins.item(best)) / 2))
        if is_gibberish and margins.item(best) < _FAINT_MARGIN:
            # An intent of bare names, such as `inform`, would win these for want of a rival.
            in_scope *= _GIBBERISH_CONFIDENCE
        shares = np.exp(logits - logits[best])
        return shares * (in_scope / float(np.add.reduce(shares)))
