"""Turns the scores of DIET and the linear model into the probability that an intent is meant."""

import math
from dataclasses import dataclass

import numpy as np

DEFAULT_THRESHOLD = 0.35


@dataclass(frozen=True, slots=True)
class Calibration:
    """Weights fitted once, on projects of many sizes, and used for every project."""

    margin: float
    similarity: float
    scope_bias: float
    scope_margin: float
    scope_similarity: float
    scope_unknown: float


BOTH = Calibration(5.0, 0.5, 2.0, 5.0, 0.3, -3.0)
LINEAR_ALONE = Calibration(6.0, 0.0, 3.0, 6.0, 0.0, -3.0)


def probabilities(
    calibration: Calibration, margins: np.ndarray, similarities: np.ndarray | None, unknown: float
) -> np.ndarray:
    """For each label: the chance that the message is in scope at all, times the label's share."""
    logits = margins * calibration.margin
    if similarities is not None:
        logits += similarities[:-1] * calibration.similarity
    best = logits.argmax()
    evidence = (
        calibration.scope_bias
        + calibration.scope_margin * margins.item(best)
        + calibration.scope_unknown * unknown
    )
    if similarities is not None:
        evidence += calibration.scope_similarity * (similarities.item(best) - similarities.item(-1))
    shares = np.exp(logits - logits[best])
    return shares * (0.5 * (1 + math.tanh(evidence / 2)) / float(np.add.reduce(shares)))
