"""Does the text of a story's step mean what the step says: its intent, commands and values?"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from dunnock.assistant import Assistant
from dunnock.dialogue.events import UserSaid
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.records import FALLBACK_INTENT, Entity, Intent, Parse
from dunnock.schema.domain import Domain


class Mismatch(NamedTuple):
    """What a step says, and what was understood in its place."""

    expected: str
    predicted: str
    confidence: float | None = None


def mismatches(assistant: Assistant, written: Parse) -> Iterator[Mismatch]:
    """Intent, then commands, then values. `written` has frames only if its step gives `exactly`."""
    parse = assistant.parse(written.text)
    if not is_text_intent(written.intent.name):
        yield from _of_intent(assistant, written, parse)
    if written.frames:
        meant, heard = _commands(written), _commands(parse)
        # A lone command has been judged as the intent, and a yes or a stop may have no frame.
        if meant != heard and max(len(meant), len(heard)) > 1:
            yield Mismatch(" + ".join(meant), " + ".join(heard) or "no command")
    yield from _of_values(assistant, written, parse)


def _of_intent(assistant: Assistant, written: Parse, parse: Parse) -> Iterator[Mismatch]:
    meant = written.intent.name
    # In a conversation, a yes, a no or a stop is known by its words, with no examples.
    taken = assistant.policies.reader.read(UserSaid(parse))[0].parse
    heard, full_name = parse.intent, parse.retrieval_intent
    if parse.frames and meant != heard.name == FALLBACK_INTENT:  # a negation was understood too
        frame = parse.frames[0]
        heard, full_name = Intent(frame.intent, frame.confidence), frame.retrieval_intent
    if written.retrieval_intent and heard.name == meant:
        meant, heard = written.retrieval_intent, replace(heard, name=full_name or meant)
    if meant not in (heard.name, taken.intent.name):
        yield Mismatch(meant, heard.name, heard.confidence)


def _commands(parse: Parse) -> list[str]:
    """Several of one intent count once. Their values tell them apart."""
    return [name for name, _ in groupby(f.intent for f in parse.frames if not f.negated)]


def _of_values(assistant: Assistant, written: Parse, parse: Parse) -> Iterator[Mismatch]:
    in_frames = (entity for frame in (*parse.frames, *parse.doubted) for entity in frame.entities)
    found = [*parse.entities, *in_frames]
    hits: list[Entity] = []
    for mark in written.entities:
        fitting = [entity for entity in found if _fits(mark, entity, parse.text)]
        if not (fitting or _is_taken_as_text(assistant.domain, written, mark)):
            alike = (entity for entity in found if entity.entity == mark.entity)
            yield Mismatch(_shown([mark]), _shown(alike) or f"no {mark.entity}")
        hits += fitting
    for entity in parse.entities if written.frames else ():
        # Marks cannot overlap or be empty, and the inspector does not offer to mark a quantity.
        is_covered = any(hit.start < entity.end and entity.start < hit.end for hit in hits)
        is_markable = entity.start < entity.end and entity.additional_info is None
        if is_markable and not is_covered and entity.entity in assistant.domain.entities:
            yield Mismatch("no further value", _shown([entity]))


def _fits(mark: Entity, entity: Entity, text: str) -> bool:
    labels = entity.entity, mark.role and entity.role, mark.group and entity.group
    if labels != (mark.entity, mark.role, mark.group):
        return False
    if entity.entity == "time" and entity.additional_info:
        return True  # its value depends on when and where the test runs
    said = text[entity.start : entity.end]
    return str(mark.value).casefold() in ("", str(entity.value).casefold(), said.casefold())


def _is_taken_as_text(domain: Domain, written: Parse, mark: Entity) -> bool:
    """Whether the value is the whole text, and so reaches its slot with no entity found."""
    intent = written.intent.name
    return mark.value == written.text and any(
        mapping.type == "from_text" and (not mapping.intents or intent in mapping.intents)
        for slot in domain.slots.values()
        if any(other.entity == mark.entity for other in slot.mappings)
        for mapping in slot.mappings
    )


def _shown(entities: Iterable[Entity]) -> str:
    shown = (f'{":".join(filter(None, (e.entity, e.role, e.group)))} "{e.value}"' for e in entities)
    return ", ".join(dict.fromkeys(shown))
