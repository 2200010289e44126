"""Whether confidence can be believed, and what a threshold on it would buy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dunnock.evaluation.outcomes import Outcome

_BANDS = 10
_THRESHOLD_STEPS = 20


@dataclass(frozen=True, slots=True)
class Band:
    """The sentences whose confidence is from `start` up to `end`."""

    start: float
    end: float
    right: int
    wrong: int
    confidence: float | None
    """Their mean."""


@dataclass(frozen=True, slots=True)
class Trade:
    """What would happen if only confidence under `threshold` rejected a sentence."""

    threshold: float
    rejected: float
    accepted_accuracy: float | None


def confidence_bands(outcomes: Sequence[Outcome]) -> tuple[Band, ...]:
    """Ten bands of equal width. A sentence with no best intent is in none."""
    confidence, right = _arrays(outcomes, lambda outcome: outcome.is_best_right)
    band_of = np.minimum(confidence * _BANDS, _BANDS - 1).astype(int)
    bands = []
    for band in range(_BANDS):
        inside = band_of == band
        count, hits = int(inside.sum()), int(right[inside].sum())
        mean = float(confidence[inside].mean()) if count else None
        bands.append(Band(band / _BANDS, (band + 1) / _BANDS, hits, count - hits, mean))
    return tuple(bands)


def calibration_error(bands: Sequence[Band]) -> float | None:
    """The gap between confidence and accuracy in each band, averaged over the sentences."""
    count = sum(band.right + band.wrong for band in bands)
    gaps = (abs((b.confidence or 0) * (b.right + b.wrong) - b.right) for b in bands)
    return sum(gaps) / count if count else None


def rejection_curve(outcomes: Sequence[Outcome]) -> tuple[Trade, ...]:
    """A trade for each threshold from 0 to 0.95."""
    # Confidence speaks of `faq`, but an answer is right only with the right `faq/hours`.
    confidence, right = _arrays(outcomes, lambda o: o.is_best_right and o.is_right)
    trades = []
    for threshold in (step / _THRESHOLD_STEPS for step in range(_THRESHOLD_STEPS)):
        accepted = right[confidence >= threshold]
        accuracy = float(accepted.mean()) if len(accepted) else None
        trades.append(Trade(threshold, 1 - len(accepted) / len(outcomes), accuracy))
    return tuple(trades)


def _arrays(
    outcomes: Sequence[Outcome], is_right: Callable[[Outcome], bool]
) -> tuple[np.ndarray, np.ndarray]:
    read = [outcome for outcome in outcomes if outcome.confidence is not None]
    confidence = np.array([outcome.confidence for outcome in read], float)
    return confidence, np.array(list(map(is_right, read)), bool)
