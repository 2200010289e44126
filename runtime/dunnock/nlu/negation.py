"""Tells "don't unlock the door" from "unlock the door", and both from "I don't want that".

No classifier can learn this from a project, whose examples say what to do and hardly ever what
not to do. So a negation counts against a command unless that intent's own examples use its like.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from dunnock.nlu.negation_words import ENGLISH, NEGATIONS


@dataclass(frozen=True, slots=True)
class OwnNegations:
    """How the examples of one intent use negation."""

    always: bool
    """Most of them are negative, as those of `deny` are."""
    reports: bool
    """Some say what is not so: "my email isn't working"."""
    negated_words: tuple[str, ...]
    """Words that they forbid: "don't *move*"."""
    plain_words: tuple[str, ...]
    """Words that they only ever ask for."""


@dataclass(frozen=True, slots=True)
class _Negation:
    position: int
    is_report: bool
    scope: tuple[str, ...]


class Negations:
    """Finds negations in one language."""

    def __init__(self, language: str) -> None:
        self._english = language == "en"
        self.cues = NEGATIONS.get(language, frozenset())

    def forbids(
        self, keys: Sequence[str], own: OwnNegations | None, inside_entities: Container[int]
    ) -> bool:
        """Whether a sentence negates the intent whose examples `own` describes."""
        return any(
            not _is_own(negation, own)
            for negation in self._find(keys)
            # A name, such as a song's, may hold a negation; but not as the first word said.
            if negation.position == 0 or negation.position not in inside_entities
        )

    def learn(self, examples: Sequence[Sequence[str]]) -> OwnNegations | None:
        """Describe the examples of one intent. None if they use no negation."""
        found = [list(self._find(keys)) for keys in examples]
        negative = [
            bool(negations) or keys[0] in ENGLISH.refusals
            for keys, negations in zip(examples, found, strict=True)
        ]
        if not any(negative):
            return None
        every = [negation for negations in found for negation in negations]
        negated = {word for negation in every if not negation.is_report for word in negation.scope}
        plain = {
            word for keys, no in zip(examples, negative, strict=True) if not no for word in keys
        }
        return OwnNegations(
            always=2 * sum(negative) >= len(examples),
            reports=any(negation.is_report for negation in every),
            negated_words=tuple(sorted(negated)),
            plain_words=tuple(sorted(plain - negated)),
        )

    def _find(self, keys: Sequence[str]) -> Iterator[_Negation]:
        for position, key in enumerate(keys):
            if key not in self.cues:
                continue
            if not self._english:
                # Word order differs too much to tell the scope, so it is the whole sentence.
                yield _Negation(position, False, tuple(k for k in keys if k not in self.cues))
            elif negation := _english_negation(keys, position):
                yield negation


def _is_own(negation: _Negation, own: OwnNegations | None) -> bool:
    if own is None:
        return False
    if own.always or (negation.is_report and own.reports):
        return True
    return any(word in own.negated_words for word in negation.scope or [""]) and not any(
        word in own.plain_words for word in negation.scope
    )


def _english_negation(keys: Sequence[str], position: int) -> _Negation | None:
    before, cue, after = list(keys[:position]), keys[position], keys[position + 1 :]
    following = next((word for word in after if word not in ENGLISH.adverbs), "")
    if cue == "not" and before and before[-1] + "nt" in ENGLISH.contractions:
        cue = before.pop() + "nt"
    previous = before[-1] if before else ""
    if cue in ENGLISH.weak and not ENGLISH.weak[cue](previous, following):
        return None
    if f"{cue}-{following}" in ENGLISH.idioms or f"{previous}-{cue}" in ENGLISH.idioms:
        return None
    if following in ENGLISH.circumstances and previous in ("i", "we", ""):
        return None  # "I can't see" gives the reason for a command
    if len(before) > 3 and previous != "you" and not ENGLISH.reasons.isdisjoint(before[-3:]):
        return None  # "... so that I don't oversleep"
    is_report = (
        (cue in ENGLISH.reports or (cue == "not" and previous in ENGLISH.copulas))
        and previous != "you"
        and following not in ENGLISH.telling
    )
    scope = tuple(word for word in after if word not in ENGLISH.filler)[:4]
    return _Negation(position, is_report, scope or ("",))
