"""What an assistant made of one labelled sentence. Every score is a sum over these."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from dunnock.language.quantities.reader import EXTRACTOR as QUANTITIES
from dunnock.language.tokens import Token, tokenize, touching
from dunnock.records import FALLBACK_INTENT, Entity, Frame, Parse
from dunnock.schema.nlu_data import Annotation, Example


@dataclass(frozen=True, slots=True)
class Span:
    """A marked or a found entity. It covers whole words, so a comma at its edge does not matter."""

    entity: str
    start: int
    end: int
    role: str | None
    group: str | None
    is_hit: bool = False
    """Whether the other side has the same type in the same place."""

    @property
    def place(self) -> tuple[str, int, int]:
        return self.entity, self.start, self.end

    @property
    def label(self) -> str:
        """The type, with its role and group."""
        return ":".join(filter(None, (self.entity, self.role, self.group)))


@dataclass(frozen=True, slots=True)
class Outcome:
    """A sentence and its parse, compared. One with `faults` is listed as a mistake."""

    source: str
    text: str
    expected_intent: str
    predicted_intent: str
    """The intent that a component chose, or else the best learned one, even if it was rejected."""
    confidence: float | None
    """Of that intent. None if there is none, as when the sentence has no words."""
    is_best_right: bool
    """Whether the best learned intent is right. `faq` is right for `faq/hours`."""
    rejected: bool
    overridden_by: str | None
    marked: tuple[Span, ...]
    found: tuple[Span, ...]
    overlapping: int
    """How many marked entities pair with a found one that has the type and a word in common."""
    marked_commands: tuple[str, ...]
    """The intents that the example marks, if it has several."""
    found_commands: tuple[str, ...]
    faults: tuple[str, ...] = ()
    """Each thing that is wrong, in words."""

    def __str__(self) -> str:
        return f'{self.source}: "{self.text}": {"; ".join(self.faults)}.'

    @property
    def is_right(self) -> bool:
        return self.predicted_intent == self.expected_intent

    @property
    def is_understood(self) -> bool:
        """Whether the intent is right, and was not rejected unless it may be."""
        may_be_rejected = self.predicted_intent in (FALLBACK_INTENT, "out_of_scope")
        return self.is_right and (may_be_rejected or not self.rejected)

    @property
    def hits(self) -> int:
        return sum(span.is_hit for span in self.marked)

    @property
    def has_right_commands(self) -> bool:
        """Several of one intent need no marks: "dim the hall and the porch"."""
        marked, found = self.marked_commands, self.found_commands
        if not marked:
            return len(set(found)) < 2
        return len(marked) == len(found) and all(map(_fits, marked, found))

    def roles(self) -> list[tuple[Span, Span]]:
        """Each exact hit that has a role or group on either side, as marked and as found."""
        found = {span.place: span for span in self.found}
        pairs = [(span, found[span.place]) for span in self.marked if span.is_hit]
        return [pair for pair in pairs if any(span.role or span.group for span in pair)]


def observe(parse: Callable[[str], Parse], examples: Iterable[Example]) -> list[Outcome]:
    """Parse every example and compare."""
    return [_compare(example, parse(example.text)) for example in examples]


def _compare(example: Example, result: Parse) -> Outcome:
    entities = _scored_entities(example, result)
    tokens = tokenize(example.text) if entities or example.entities else []
    marked, found = _spans(example.entities, tokens), _spans(entities, tokens)
    both = {span.place for span in marked} & {span.place for span in found}
    marked, found = (
        tuple(replace(span, is_hit=span.place in both) for span in side) for side in (marked, found)
    )
    if result.overridden_by and result.intent.name != FALLBACK_INTENT:
        result = replace(result, intent_ranking=(result.intent,))
    # Where no keyword matches, every intent has 0, and the first of them is no answer.
    best = next((intent for intent in result.intent_ranking[:1] if intent.confidence), None)
    outcome = Outcome(
        source=str(example.source),
        text=example.text,
        expected_intent=example.intent,
        predicted_intent=_predicted_intent(result, example.intent) if best else result.intent.name,
        confidence=best.confidence if best else None,
        is_best_right=best is not None and _fits(best.name, example.intent),
        rejected=result.intent.name == FALLBACK_INTENT,
        overridden_by=result.overridden_by,
        marked=marked,
        found=found,
        overlapping=len(both) + _count_near_hits(marked, found, tokens),
        marked_commands=tuple(f.intent for f in example.frames if len(example.frames) > 1),
        found_commands=tuple(f.retrieval_intent or f.intent for f in _frames(result)),
    )
    return replace(outcome, faults=tuple(_faults(outcome)))


def _faults(outcome: Outcome) -> Iterator[str]:
    def markup(span: Span) -> str:
        return f"[{outcome.text[span.start : span.end]}]({span.label})"

    if not outcome.is_right:
        yield f"expected {outcome.expected_intent}, got {outcome.predicted_intent}"
    elif not outcome.is_understood:
        yield f"rejected, although {outcome.predicted_intent} came first"
    elif not outcome.has_right_commands:
        wanted = " + ".join(outcome.marked_commands) or outcome.expected_intent
        yield f"expected {wanted}, got {' + '.join(outcome.found_commands) or 'no command'}"
    yield from (f"missed {markup(span)}" for span in outcome.marked if not span.is_hit)
    yield from (f"added {markup(span)}" for span in outcome.found if not span.is_hit)
    yield from (f"took {markup(a)} for {b.label}" for a, b in outcome.roles() if a != b)


def _frames(result: Parse) -> tuple[Frame, ...]:
    return *result.frames, *result.doubted


def _scored_entities(example: Example, result: Parse) -> list[Entity]:
    """Entities with a span. Tests seldom mark quantities, so those count only where marked."""
    held_back = [frame for frame in _frames(result) if frame.negated or frame.doubts]
    every = chain(result.entities, *(frame.entities for frame in held_back))
    entities = [entity for entity in every if entity.start < entity.end]
    others = {entity.entity for entity in entities if entity.extractor != QUANTITIES}
    wanted = {mark.entity for mark in example.entities} - others
    return [e for e in entities if e.extractor != QUANTITIES or e.entity in wanted]


def _fits(name: str, label: str) -> bool:
    """`faq` fits `faq/hours`."""
    return label == name or label.startswith(f"{name}/")


def _predicted_intent(result: Parse, expected: str) -> str:
    if expected == FALLBACK_INTENT:
        return result.intent.name
    held_back = (frame.retrieval_intent for frame in _frames(result))
    if "/" in expected and (full_name := result.retrieval_intent or next(held_back, None)):
        return full_name
    return result.intent_ranking[0].name


def _spans(entities: Iterable[Annotation | Entity], tokens: list[Token]) -> tuple[Span, ...]:
    spans = {}
    for entity in entities:
        start, end = entity.start, entity.end
        if words := touching(tokens, start, end):
            start, end = tokens[words[0]].start, tokens[words[-1]].end
        span = Span(entity.entity, start, end, entity.role, entity.group)
        spans[start, end, span.entity] = span
    return tuple(spans[place] for place in sorted(spans))


def _count_near_hits(marked: Iterable[Span], found: Iterable[Span], tokens: list[Token]) -> int:
    """Each missed entity pairs with at most one of those found in excess."""

    def words(span: Span) -> set[str]:
        return {tokens[index].key for index in touching(tokens, span.start, span.end)}

    unpaired = [span for span in found if not span.is_hit]
    count = len(unpaired)
    for span in (span for span in marked if not span.is_hit):
        for other in unpaired:
            if other.entity == span.entity and words(span) & words(other):
                unpaired.remove(other)
                break
    return count - len(unpaired)
