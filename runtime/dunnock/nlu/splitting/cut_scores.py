"""Weighs a cut: how well do the two pieces read, beside the same words read as one command?"""

import math
from operator import mul
from typing import NamedTuple

from dunnock.language.numbers import is_number
from dunnock.nlu.commands import ParsedCommand
from dunnock.nlu.models.feature_table import FeatureTable
from dunnock.nlu.models.features import UNKNOWN_WORD, pair_features
from dunnock.nlu.splitting.connectors import Join


class Evidence(NamedTuple):
    """What speaks for or against a cut. Each is about 1 in size."""

    punctuation: float
    plain: float
    stronger: float
    """One of these three is 1, by the connector."""
    left_confidence: float
    right_confidence: float
    weaker_margin: float
    crowding: float
    """The more intents there are, the likelier any few words are to read as one of them."""
    whole_confidence: float
    whole_margin: float
    same_intent: float
    parallel: float
    """They share an intent, and each has a number or a value of the same entity."""
    rival: float
    """Their intents differ, and each has a value of the same entity."""
    affinity: float
    """The log probability that one piece has the other's intent."""
    opens: float
    """Examples begin with the right piece's first word."""
    opens_with_pair: float
    closes: float
    """Examples end in the left piece's last word."""
    runs_on: float
    """Examples have the pairs of words that the cut would part."""
    cuts_entity: float
    left_shortness: float
    right_shortness: float


# Logistic regressions, fitted once on projects of several sizes and used for every project.
# `python -m benchmarks.accuracy.fit_cuts` prints them.
AT_WORDS = Evidence(
    punctuation=0.0,
    plain=-2.0,
    stronger=-0.2,
    left_confidence=1.0,
    right_confidence=3.2,
    weaker_margin=-0.8,
    crowding=-2.5,
    whole_confidence=-3.1,
    whole_margin=0.6,
    same_intent=2.4,
    parallel=-1.1,
    rival=1.2,
    affinity=-4.4,
    opens=2.2,
    opens_with_pair=0.4,
    closes=1.1,
    runs_on=-5.6,
    cuts_entity=-1.3,
    left_shortness=-2.5,
    right_shortness=0.2,
)
AT_PUNCTUATION = Evidence(
    punctuation=-1.2,
    plain=0.0,
    stronger=0.0,
    left_confidence=2.7,
    right_confidence=1.3,
    weaker_margin=0.0,
    crowding=-4.4,
    whole_confidence=-2.5,
    whole_margin=0.0,
    same_intent=0.6,
    parallel=1.2,
    rival=0.9,
    affinity=-4.4,
    opens=4.2,
    opens_with_pair=-0.8,
    closes=2.0,
    runs_on=-6.4,
    cuts_entity=-1.4,
    left_shortness=-5.0,
    right_shortness=-4.4,
)


def weigh(evidence: Evidence) -> float:
    """The log odds that a cut is right."""
    return sum(map(mul, AT_PUNCTUATION if evidence.punctuation else AT_WORDS, evidence))


def gather(
    features: FeatureTable,
    join: Join,
    left: ParsedCommand,
    right: ParsedCommand,
    whole: ParsedCommand,
) -> Evidence:
    """The evidence on cutting `whole` into `left` and `right`."""
    before, after = left.keys, right.keys
    between = [token.key for token in whole.tokens if left.end <= token.start < right.start]
    parted = pair_features([before[-1], *between, after[0]])
    opening = pair_features(after[:2])
    same_intent = left.label == right.label
    kinds = {entity.entity for entity in left.entities}
    shares_entity = any(entity.entity in kinds for entity in right.entities)
    has_numbers = any(map(is_number, before)) and any(map(is_number, after))
    swapped = max(
        left.reading.probabilities.item(right.reading.label),
        right.reading.probabilities.item(left.reading.label),
    )

    def share(pair: str, word: str) -> float:
        """From 0 for a pair that no example has, to 1 if the word is never without it."""
        count = features.count(pair)
        of_word = max(count, features.count(UNKNOWN_WORD + word))
        return count and math.log1p(count) / math.log1p(of_word)

    return Evidence(
        punctuation=join is Join.PUNCTUATION,
        plain=join is Join.PLAIN,
        stronger=join > Join.PLAIN,
        left_confidence=left.confidence,
        right_confidence=right.confidence,
        weaker_margin=min(left.reading.margin, right.reading.margin, 1),
        crowding=math.log(len(whole.reading.probabilities)) / 4,
        whole_confidence=whole.confidence,
        whole_margin=whole.reading.margin - min(max(left.reading.margin, right.reading.margin), 2),
        same_intent=same_intent,
        parallel=same_intent and (shares_entity or has_numbers),
        rival=shares_entity and not same_intent,
        affinity=math.log(swapped + 1e-8) / 10,
        opens=share(opening[0], after[0]),
        opens_with_pair=features.count(opening[0]) > 0 and features.count(opening[1]) > 0,
        closes=share(pair_features(before[-1:])[1], before[-1]),
        runs_on=(share(parted[1], before[-1]) + share(parted[-2], after[0])) / 2,
        cuts_entity=any(e.start < left.end and e.end > right.start for e in whole.entities),
        left_shortness=1 / len(before),
        right_shortness=1 / len(after),
    )
