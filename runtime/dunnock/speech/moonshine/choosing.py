"""Chooses a transcript and its meaning together, and tells how likely that meaning is.

This is a log-linear model over the search's transcripts and one more class, "none of these".
Transcripts that mean the same add up. `python -m benchmarks.hearing fit` fits the weights.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from dunnock.language.words import Kind, keys_of, words_of
from dunnock.profile import MOONSHINES
from dunnock.records import Parse
from dunnock.speech.biasing.spelling import fold, reverses, spoken_length
from dunnock.speech.moonshine.search import Ending, shortfall

_MOST_BIASED = 6
_SHORT_WORD = 5
_CLEARLY_BETTER = 2.0
"""In nats. A transcript whose acoustic score beats the greedy one's by this may reverse it."""


# For Moonshine base and then tiny: the weight of each piece of evidence in a transcript that the
# assistant understands, and in one that it makes nothing of.
WEIGHTS = {
    "constant": (1.22, -0.1, 1.45, 0.2),
    "acoustic": (0.35, 0.56, 0.34, 0.33),
    "clarity": (1.67, -2.07, 2.03, -0.83),
    "behind_likeliest": (-0.13, 0.45, -0.09, 0.2),
    "behind_most_usual": (-0.14, -0.08, -0.18, -0.12),
    "bias_reward": (0.3, 0.24, 0.21, 0.52),
    "bias_cost": (-0.1, 0.02, -0.08, 0.04),
    "letters": (0.07, 0.01, 0.04, -0.01),
    "shortfall": (0.1, -0.08, 0.09, -0.03),
    "is_unbiased": (0.34, 1.05, 0.2, 0.59),
    "unknown_words": (0.05, 0.23, 0.21, 0.25),
    "rare_words": (-0.67, -0.13, -0.85, -0.12),
    "confidence": (2.5, 1.98, 2.59, 2.03),
    "is_short_answer": (1.75, 0.0, 1.11, 0.0),
    "is_stop": (-0.04, 0.0, 0.81, 0.0),
}


class CandidateTranscript(NamedTuple):
    ending: Ending
    meaning: Hashable
    evidence: dict[str, float]
    is_reversed: bool
    """Biasing dropped a negation or swapped opposites. It can take odds from others, never win."""


def candidates_of(
    endings: Sequence[Ending], seconds: float, parse: Callable[[str], Parse]
) -> list[CandidateTranscript]:
    """The unbiased transcript, which must come first, and the best of those with other words."""
    plain, *biased = endings
    # Biasing may change words. But "can you help me carry this" must not become a cry for help.
    least = spoken_length(plain.text) - _SHORT_WORD
    biased = [e for e in biased if spoken_length(e.text) > least or e.acoustic > plain.acoustic]
    likeliest = max([plain, *biased], key=lambda ending: ending.acoustic)
    most_usual = max(ending.bias for ending in (plain, *biased))
    biased.sort(key=lambda e: shortfall(e.text, seconds) - e.acoustic - e.bias)
    distinct: dict[tuple[str, ...], Ending] = {}
    for ending in (plain, *biased):
        if len(distinct) <= _MOST_BIASED:
            distinct.setdefault(tuple(fold(ending.text).split()), ending)
    found: list[CandidateTranscript] = []
    for ending in distinct.values():
        meaning = meaning_of(parsed := parse(ending.text))
        # A negated or doubted command counts too, or its plain twin would be favoured.
        frames = (*parsed.frames, *parsed.doubted)
        evidence = {
            "constant": 1,
            "acoustic": ending.acoustic,
            "clarity": max(likeliest.acoustic / likeliest.tokens, -3),
            "behind_likeliest": likeliest.acoustic - ending.acoustic,
            "behind_most_usual": most_usual - ending.bias,
            "bias_reward": max(ending.bias, 0),
            "bias_cost": max(-ending.bias, 0),
            "letters": spoken_length(ending.text),
            "shortfall": shortfall(ending.text, seconds),
            "is_unbiased": ending is plain,
            "unknown_words": ending.unknown_words,
            "rare_words": ending.rare_words,
            "confidence": min((frame.confidence for frame in frames), default=0),
            "is_short_answer": isinstance(meaning, Kind),
            "is_stop": meaning is Kind.STOP,
        }
        if ending is plain:
            may_be_negated = not (meaning and parsed.frames) or parsed.reason is not None
        is_harmless = isinstance(meaning, Kind) and not is_yes(meaning)
        is_slip = ending.acoustic >= plain.acoustic + _CLEARLY_BETTER
        is_reversed = reverses(plain.text, ending.text, is_negated=may_be_negated)
        is_reversed &= not (is_harmless or is_slip)
        found.append(CandidateTranscript(ending, meaning, evidence, is_reversed))
    return found


def meaning_of(parse: Parse) -> Hashable:
    """Equal for sentences that the assistant would treat alike. None if it makes nothing of one."""
    words, keys = words_of("en"), keys_of(parse.text)
    kinds = words.kinds(keys)
    if kinds and Kind.OTHER not in kinds:
        return kinds
    commands = tuple(
        (frame.retrieval_intent or frame.intent, frame.negated, bool(frame.doubts))
        for frame in (*parse.frames, *parse.doubted)
        if frame.intent != "out_of_scope"
    )
    values = frozenset((e.entity, e.role, str(e.value).casefold()) for e in parse.entities)
    # A value alone may answer a question.
    is_bare = sum(e.end - e.start for e in parse.entities) > len(parse.text) / 2
    if commands or is_bare:
        return commands, values
    return Kind.STOP if words.has_stop(keys) else None  # A moving robot heeds it in any talk.


def is_yes(meaning: Hashable) -> bool:
    return isinstance(meaning, Kind) and bool(meaning & (Kind.YES | Kind.GO_AHEAD))


def choose(
    candidates: Sequence[CandidateTranscript], size: str
) -> tuple[CandidateTranscript, float]:
    """The best transcript of the likeliest meaning, and the probability of that meaning."""
    scores = [_score(candidate, size) for candidate in candidates]
    top = max(0.0, *scores)  # "None of these" scores zero.
    odds = [math.exp(score - top) for score in scores]
    by_meaning: dict[Hashable, float] = defaultdict(float)
    for candidate, share in zip(candidates, odds, strict=True):
        by_meaning[candidate.meaning] += share * (not candidate.is_reversed)

    def rank(candidate: CandidateTranscript) -> tuple[bool, float, float]:
        ending, lacking = candidate.ending, candidate.evidence["shortfall"]
        merit = ending.acoustic + (ending.bias - lacking) / 2
        return not candidate.is_reversed, by_meaning[candidate.meaning], merit

    best = max(candidates, key=rank)
    probability = by_meaning[best.meaning] / (sum(odds) + math.exp(-top))
    # "On" is at best an even bet while "off" sounds as likely, whichever pass found that.
    rivals = (
        c.ending for c in candidates if c.meaning and c.ending.acoustic > best.ending.acoustic
    )
    is_contested = any(reverses(rival.text, best.ending.text, is_negated=False) for rival in rivals)
    return best, probability / 2 if is_contested else probability


def _score(candidate: CandidateTranscript, size: str) -> float:
    column = 2 * MOONSHINES.index(size) + (candidate.meaning is None)
    return sum(WEIGHTS[name][column] * value for name, value in candidate.evidence.items())
