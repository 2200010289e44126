"""Slot mappings: which slots a message fills."""

from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from dunnock.dialogue.events import SetSlot, UserSaid
from dunnock.dialogue.tracking.tracker import Tracker
from dunnock.language.tokens import tokenize
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT, Entity, Parse
from dunnock.schema.domain import Domain, Form, SlotMapping

_WORDS_AROUND_A_BARE_ANSWER = 3


class _Candidate(NamedTuple):
    slot: str
    mapping: SlotMapping
    entity: str | None
    ignored_intents: tuple[str, ...]


class Mappings:
    """A domain's slot mappings. Those in force are worked out once for each form and question."""

    def __init__(self, domain: Domain, negation_words: Container[str]) -> None:
        self._domain = domain
        self._negation_words = negation_words
        self.slot_entities = {m.entity for slot in domain.slots.values() for m in slot.mappings}
        """The entities that fill some slot."""
        self._in_force: dict[tuple[str | None, str | None, bool], list[_Candidate]] = {}

    def fill(self, tracker: Tracker, is_yes: bool) -> Iterator[SetSlot | str]:
        """For the last message: slot values, and the names of custom actions that extract more."""
        message, filled, called = tracker.message, None, set()
        intent = message.parse.intent.name
        entities = {None, *[entity.entity for entity in message.parse.entities]}
        for name, mapping, entity, ignored in self._candidates(tracker):
            if entity not in entities or name == filled or not _suits(mapping, ignored, intent):
                continue
            if mapping.type == "custom" and mapping.action:
                if mapping.action not in called:
                    called.add(mapping.action)
                    yield mapping.action
            elif values := self._values(name, mapping, tracker, message):
                value = values if self._domain.slots[name].type == "list" else values[-1]
                if value is not None or tracker.slots[name] is not None:
                    filled = name
                    if not (is_yes and self._is_yet_to_be_asked(tracker, name, value)):
                        yield SetSlot(name, value)

    def _is_yet_to_be_asked(self, tracker: Tracker, slot: str, value: Any) -> bool:
        """A yes to "Where to?" must not fill the slot of a form's later "Are you sure?"."""
        mappings = self._domain.slots[slot].mappings
        return (
            slot != tracker.slots.get(REQUESTED_SLOT)
            and any(slot in form.required_slots for form in self._domain.forms.values())
            and any(m.type == "from_intent" and m.value == value for m in mappings)
        )

    def answers_in(self, tracker: Tracker, parse: Parse) -> list[Entity]:
        """The entities of a message that would answer the open form's question."""
        expected = self.expected_entities(tracker) if parse.entities else ()
        return [entity for entity in parse.entities if entity.entity in expected]

    def takes_text(self, tracker: Tracker, parse: Parse) -> bool:
        """Whether the open form would take this message's text as the answer to its question."""
        requested = self._requested(tracker)
        return any(
            name == requested
            and mapping.type == "from_text"
            and _suits(mapping, ignored, parse.intent.name)
            for name, mapping, _, ignored in self._candidates(tracker)
        )

    def takes_intent(self, tracker: Tracker) -> bool:
        """Whether an intent alone, such as a yes, can answer the open form's question."""
        requested = self._requested(tracker)
        candidates = self._candidates(tracker)
        return any(c.slot == requested and c.mapping.type == "from_intent" for c in candidates)

    def expected_entities(self, tracker: Tracker) -> tuple[str, ...]:
        """The entities that would answer the open form's question."""
        requested = self._requested(tracker)
        candidates = self._candidates(tracker)
        return tuple(
            dict.fromkeys(c.entity for c in candidates if c.entity and c.slot == requested)
        )

    def _requested(self, tracker: Tracker) -> str | None:
        name = tracker.slots.get(REQUESTED_SLOT) if tracker.form else None
        return name if isinstance(name, str) and name in self._domain.slots else None

    def _candidates(self, tracker: Tracker) -> list[_Candidate]:
        form = tracker.form
        key = (form.name, self._requested(tracker), form.rejected) if form else (None, None, False)
        if key not in self._in_force:
            self._in_force[key] = list(self._sifted(*key))
        return self._in_force[key]

    def _sifted(
        self, loop: str | None, requested: str | None, rejected: bool
    ) -> Iterator[_Candidate]:
        """The mappings whose conditions hold, in the order of the domain."""
        slots, form = self._domain.slots, self._domain.forms.get(loop or "", Form())
        for name, slot in slots.items():
            for mapping in slot.mappings if name != REQUESTED_SLOT else ():
                asked = [c.requested_slot for c in mapping.conditions if c.active_loop == loop]
                if mapping.type == "from_trigger_intent":
                    holds = loop is not None and bool(asked or not mapping.conditions)
                elif mapping.conditions and loop:
                    holds = (None in asked or requested in asked) and not (
                        rejected and name == requested
                    )
                else:
                    holds = bool(asked or not mapping.conditions)
                entity = mapping.entity if mapping.type == "from_entity" else None
                if entity and name != requested and name in form.required_slots:
                    # An entity that would suit two of a form's slots fills only the one asked for.
                    holds &= sum(mapping in slots[s].mappings for s in form.required_slots) == 1
                is_idle = mapping.type == "custom" and not mapping.action
                if holds and not is_idle and (entity is None or entity in self._domain.entities):
                    yield _Candidate(
                        name, mapping, entity, mapping.not_intents + form.ignored_intents
                    )

    def _values(
        self, name: str, mapping: SlotMapping, tracker: Tracker, message: UserSaid
    ) -> list[Any]:
        parse = message.parse
        rejected = parse.intent.name == FALLBACK_INTENT
        match mapping.type:
            case "from_text":
                is_said = parse.supported and not message.external
                return [message.text] if is_said and message.text.strip() else []
            case "from_intent" | "from_trigger_intent":
                return [] if rejected and not mapping.intents else [mapping.value]
            case "from_entity" if rejected:
                if not tracker.form or tracker.slots.get(REQUESTED_SLOT) != name:
                    return []
                answers = [e for e in parse.entities if e.entity == mapping.entity]
                return [e.value for e in answers] if self.is_bare(parse.text, answers) else []
            case "from_entity":
                wanted = (mapping.entity, mapping.role, mapping.group)
                return [e.value for e in parse.entities if (e.entity, e.role, e.group) == wanted]
        return []

    def is_bare(self, text: str, entities: list[Entity]) -> bool:
        """Whether a text is little more than these entities, and denies none of them."""
        if not entities:
            return False
        around = [
            token.key
            for token in tokenize(text)
            if not any(entity.start <= token.start < entity.end for entity in entities)
        ]
        is_denial = any(word in self._negation_words for word in around)
        return len(around) <= _WORDS_AROUND_A_BARE_ANSWER and not is_denial


def _suits(mapping: SlotMapping, ignored: tuple[str, ...], intent: str) -> bool:
    """Whether a mapping applies to a message of this intent."""
    # A bare answer such as "room 12" is often rejected, so it cannot be held to a list of intents.
    if mapping.intents and not (intent == FALLBACK_INTENT and mapping.type == "from_entity"):
        return intent in mapping.intents
    return intent not in ignored
