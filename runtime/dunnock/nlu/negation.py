"""Tells "don't unlock the door" from "unlock the door", and both from "I don't want that".

No classifier can learn this from a project, whose examples say what to do and hardly ever what
not to do. So a negation counts against a command unless that intent's own examples use its like.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from dunnock.language.negation_words import ENGLISH, negating_words
from dunnock.nlu.wording import Wording, describe_wording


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
    wording: Wording | None = None


class Role(Enum):
    """What a negation does in its sentence, as far as the words beside it show."""

    ORDER = auto()
    """As in "don't unlock it"."""
    STATEMENT = auto()
    """As in "I don't have a key"."""
    REASON = auto()
    """As in "wake me so that I don't oversleep"."""
    RETRACTION = auto()
    """As in "unlock it, actually no"."""


@dataclass(frozen=True, slots=True)
class Negation:
    """A negating word among the token keys of a sentence."""

    position: int
    is_report: bool
    scope: tuple[str, ...]
    role: Role = Role.ORDER


class Negations:
    """Finds negations in one language."""

    def __init__(self, language: str) -> None:
        self._english = language == "en"
        self.cues = negating_words(language)
        self.signs = self.cues | ENGLISH.signs if self._english else self.cues
        """A sentence with none of these words has no negation."""

    def against(
        self, keys: Sequence[str], own: OwnNegations | None, inside_entities: Container[int]
    ) -> list[Negation]:
        """The negations in a sentence that are not the way of the intent that `own` describes."""
        return [
            negation
            for negation in (*self._find(keys), *(retractions(keys) if self._english else ()))
            if not _is_own(negation, own)
            # A name, such as a song's, may hold a negation; but not as the first word said.
            and (
                negation.position not in inside_entities
                or ENGLISH.lead_ins.issuperset(keys[: negation.position])
            )
        ]

    def learn(self, examples: Sequence[Sequence[str]]) -> OwnNegations | None:
        """Describe the examples of one intent. None if there is nothing to know of them."""
        wording = describe_wording(examples) if self._english else None
        found = [[n for n in self._find(keys) if n.role is not Role.REASON] for keys in examples]
        negative = [
            bool(negations) or keys[0] in ENGLISH.refusals
            for keys, negations in zip(examples, found, strict=True)
        ]
        if not any(negative):
            return OwnNegations(False, False, (), (), wording) if wording else None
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
            wording=wording,
        )

    def _find(self, keys: Sequence[str]) -> Iterator[Negation]:
        for position, key in enumerate(keys):
            if key not in self.signs:
                continue
            if not self._english:
                # Word order differs too much to tell the scope, so it is the whole sentence.
                yield Negation(position, False, tuple(k for k in keys if k not in self.cues))
            elif negation := _english_negation(keys, position):
                yield negation


def _is_own(negation: Negation, own: OwnNegations | None) -> bool:
    if own is None:
        return False
    if own.always or (negation.is_report and own.reports):
        return True
    return any(word in own.negated_words for word in negation.scope) and not any(
        word in own.plain_words for word in negation.scope
    )


def _english_negation(keys: Sequence[str], position: int) -> Negation | None:
    before = [word for word in keys[:position] if word not in ENGLISH.adverbs]
    cue, after = keys[position], [w for w in keys[position + 1 :] if w not in ENGLISH.adverbs]
    # "Do not", and "don't" with a slip for its apostrophe.
    if before and (whole := before[-1] + cue.replace("not", "nt")) in ENGLISH.contractions:
        before, cue = before[:-1], whole
    if cue == "not" and before[-1:] == ["can"]:
        before, cue = before[:-1], "cannot"
    previous, following = before[-1] if before else "", after[0] if after else ""
    if (
        not (
            ENGLISH.weak[cue](previous, following)
            if cue in ENGLISH.weak
            else cue in negating_words("en")
        )
        or not ENGLISH.idioms.isdisjoint((f"{cue}-{following}", f"{previous}-{cue}"))
        or _gives_circumstance(previous, cue, after)
    ):
        return None
    is_report = (
        (cue in ENGLISH.reports or (cue == "not" and previous in ENGLISH.copulas))
        and previous != "you"
        and following not in ENGLISH.telling
    )
    if cue in ENGLISH.exceptions:
        return Negation(position, False, (cue,))  # whatever it is that the examples leave out
    role = Role.STATEMENT if is_report or previous in ENGLISH.subjects else Role.ORDER
    is_late = len(before) > 3 and not ENGLISH.reasons.isdisjoint(before[-3:])
    if is_late and role is Role.STATEMENT and "you" not in after[:2]:
        role = Role.REASON
    scope = tuple(word for word in after if word not in ENGLISH.filler)[:4]
    return Negation(position, is_report, scope or ("",), role)


def _gives_circumstance(previous: str, cue: str, after: list[str]) -> bool:
    """Whether it is like "I can't see", and unlike "I can't see why you would"."""
    if not after:
        return False
    verb, *rest = after[:5]
    if f"{cue}-{verb}" == "not-sure":
        return not _doubts(rest)
    # With no subject, "don't read that" is an order.
    is_told = cue in ENGLISH.reports or verb in ("know", "understand")
    if verb not in ENGLISH.circumstances or not (
        previous in ("i", "we") or (is_told and not previous)
    ):
        return False
    if rest[:1] and rest[0] in ENGLISH.telling:
        return False  # "I don't remember asking"
    if rest[1:2] in (["reason"], ["need"], ["point"]):
        return rest[0] not in ("a", "any", "the")
    return not (rest and rest[0] in ENGLISH.clause_openers and _doubts(rest[:3]))


def _doubts(words: list[str]) -> bool:
    """Whether words question what the listener should do. "Can you" begins a request instead."""
    return any(
        word in ("should", "want", "youd") or (word == "you" and previous not in ENGLISH.modals)
        for previous, word in zip(["", *words], words, strict=False)
    )


def retractions(keys: Sequence[str]) -> Iterator[Negation]:
    """The first words that take back what was said before them, if there are any."""
    said = [key not in ENGLISH.asides for key in keys]
    if not any(said) or keys[0] in ("stop", "halt"):
        return
    for position in range(said.index(True) + 1, len(keys)):
        pair = "-".join(keys[position : position + 2])
        if pair in ENGLISH.retractions or keys[position] in ENGLISH.retractions:
            is_retraction = keys[position - 1] not in ("not", "no")  # "I'm not kidding"
        else:
            # These count only at the end, and not in "cancel my order, cancel it" or "say no".
            is_retraction = (
                keys[position] in ENGLISH.last_words
                and not any(said[position:])
                and keys[position - 1] not in ENGLISH.before_an_answer
                and ENGLISH.undoing.isdisjoint(keys[:position])
            )
        if is_retraction:
            yield Negation(position, False, (), Role.RETRACTION)
            return
