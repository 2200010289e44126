"""Whether two configurations differ by more than chance would make them."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from dunnock.evaluation.studies import Difference

_LEVEL = 0.95


def fold_difference(
    measure: str, first: Sequence[np.ndarray], second: Sequence[np.ndarray]
) -> Difference:
    """Compare a ratio, given each fold's numerators and denominators [distinct sentences, 2].

    The margin is the wider of two. One is for the choice of test sentences. The other is for the
    spread between folds, widened as Nadeau and Bengio (2003) do, since folds share training data.
    """
    pooled = np.concatenate(first), np.concatenate(second)
    before, after = map(_ratio, pooled)
    # How far each sentence moves the difference, to first order.
    influence = _influence(pooled[1]) - _influence(pooled[0])
    of_sentences = stats.norm.ppf((1 + _LEVEL) / 2) * np.sqrt(np.sum(influence**2))

    count = len(first)
    gaps = [_ratio(theirs) - _ratio(ours) for ours, theirs in zip(first, second, strict=True)]
    variance = (1 / count + 1 / (count - 1)) * np.var(gaps, ddof=1)
    of_folds = stats.t.ppf((1 + _LEVEL) / 2, count - 1) * np.sqrt(variance)
    margin = float(min(max(of_sentences, of_folds), 1))
    return Difference(measure, before, after, margin, abs(after - before) > margin)


def paired_difference(measure: str, first: Sequence[bool], second: Sequence[bool]) -> Difference:
    """Compare passes on the same tests, by McNemar's exact test."""
    changes = [theirs for ours, theirs in zip(first, second, strict=True) if ours != theirs]
    chance = stats.binomtest(sum(changes), len(changes)).pvalue if changes else 1.0
    shares = sum(first) / len(first), sum(second) / len(second)
    return Difference(measure, *shares, None, bool(chance < 1 - _LEVEL))


def _ratio(terms: np.ndarray) -> float:
    top, bottom = terms.sum(axis=0)
    return float(top / bottom) if bottom else 1.0


def _influence(terms: np.ndarray) -> np.ndarray:
    return (terms[:, 0] - _ratio(terms) * terms[:, 1]) / max(terms[:, 1].sum(), 1)
