"""Scores understanding on labelled sentences, the way the DIET and HERMIT papers do."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from dunnock.errors import DunnockError
from dunnock.language.tokens import Token, tokenize
from dunnock.nlu.entities import LEARNED
from dunnock.project.nlu_data import Annotation, Example
from dunnock.records import FALLBACK_INTENT, Entity, Parse


@dataclass(frozen=True, slots=True)
class Mistake:
    """A sentence whose intent or entities came out wrong. Entities are written `[words](name)`."""

    source: str
    text: str
    expected_intent: str
    predicted_intent: str
    missed_entities: tuple[str, ...]
    extra_entities: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NluScores:
    """Fractions from 0 to 1. With no entity marked and none found, the entity scores are 1."""

    examples: int
    intent_accuracy: float
    """By the best learned intent, whether or not the sentence was then rejected."""
    rejected: float
    entities: int
    """How many are marked."""
    entity_f1: float
    """A hit has the same type and the same words, in the same place."""
    entity_f1_overlap: float
    """A hit has the same type and any word in common."""
    mistakes: tuple[Mistake, ...]


class _Span(NamedTuple):
    """Counted in tokens, so that a space or comma at the edge of a mark does not matter."""

    entity: str
    positions: tuple[int, ...]


def score_nlu(parse: Callable[[str], Parse], examples: Iterable[Example]) -> NluScores:
    """Parse every example and compare. Entity counts are pooled over all sentences."""
    counts: Counter[str] = Counter()
    mistakes = []
    for example in examples:
        result = parse(example.text)
        tokens = tokenize(example.text)
        learned = (entity for entity in result.entities if entity.extractor == LEARNED)
        marked, found = _spans(example.entities, tokens), _spans(learned, tokens)
        intent = _predicted_intent(result, example.intent)
        counts.update(
            examples=1,
            right=intent == example.intent,
            rejected=result.intent.name == FALLBACK_INTENT,
            marked=len(marked),
            found=len(found),
            exact=len(set(marked) & set(found)),
            overlapping=_count_overlapping(marked, found, tokens),
        )
        if intent != example.intent or set(marked) != set(found):
            missed = tuple(_markup(span, tokens) for span in marked if span not in found)
            extra = tuple(_markup(span, tokens) for span in found if span not in marked)
            mistakes.append(
                Mistake(str(example.source), example.text, example.intent, intent, missed, extra)
            )
    if not counts["examples"]:
        raise DunnockError("There are no labelled sentences to score.")
    spans = counts["marked"] + counts["found"]
    return NluScores(
        examples=counts["examples"],
        intent_accuracy=counts["right"] / counts["examples"],
        rejected=counts["rejected"] / counts["examples"],
        entities=counts["marked"],
        entity_f1=2 * counts["exact"] / spans if spans else 1.0,
        entity_f1_overlap=2 * counts["overlapping"] / spans if spans else 1.0,
        mistakes=tuple(mistakes),
    )


def _predicted_intent(result: Parse, expected: str) -> str:
    if expected == FALLBACK_INTENT or not result.intent_ranking:
        return result.intent.name
    if "/" in expected and result.retrieval_intent:
        return result.retrieval_intent
    return result.intent_ranking[0].name


def _spans(entities: Iterable[Annotation | Entity], tokens: list[Token]) -> list[_Span]:
    return [
        _Span(
            entity.entity,
            tuple(i for i, t in enumerate(tokens) if t.start < entity.end and t.end > entity.start),
        )
        for entity in entities
    ]


def _count_overlapping(marked: list[_Span], found: list[_Span], tokens: list[Token]) -> int:
    """Each marked entity pairs with at most one that was found; exact hits pair first."""
    exact = set(marked) & set(found)
    unpaired = [span for span in found if span not in exact]
    hits = len(exact)
    for span in (span for span in marked if span not in exact):
        words = {tokens[i].key for i in span.positions}
        for other in unpaired:
            if other.entity == span.entity and any(tokens[i].key in words for i in other.positions):
                unpaired.remove(other)
                hits += 1
                break
    return hits


def _markup(span: _Span, tokens: list[Token]) -> str:
    return f"[{' '.join(tokens[i].key for i in span.positions)}]({span.entity})"
