"""Slot mappings: which slots a message fills."""

from collections.abc import Container, Iterator
from typing import Any

from dunnock.dialogue.events import REQUESTED_SLOT, SetSlot, UserSaid
from dunnock.dialogue.tracker import Tracker
from dunnock.nlu.tokens import tokenize
from dunnock.project.domain import Domain, SlotMapping
from dunnock.records import FALLBACK_INTENT, Entity, Parse

_WORDS_AROUND_A_BARE_ANSWER = 3


class Mappings:
    """A domain's mappings, indexed so that a message visits only the slots it could fill."""

    def __init__(self, domain: Domain, negation_words: Container[str]) -> None:
        self._domain = domain
        self.negation_words = negation_words
        self._order = {name: place for place, name in enumerate(domain.slots)}
        self._by_entity: dict[str | None, set[str]] = {}
        self._by_form: dict[str | None, set[str]] = {form: set() for form in (None, *domain.forms)}
        for name, slot in domain.slots.items():
            for mapping in slot.mappings if name != REQUESTED_SLOT else ():
                if mapping.type == "from_entity":
                    if mapping.entity in domain.entities:
                        self._by_entity.setdefault(mapping.entity, set()).add(name)
                elif mapping.type != "custom" or mapping.action:
                    forms = [condition.active_loop for condition in mapping.conditions]
                    for form in forms or list(self._by_form):
                        self._by_form.setdefault(form, set()).add(name)

    def fill(self, tracker: Tracker) -> Iterator[SetSlot | str]:
        """For the last message: slot values, and the names of custom actions that extract more."""
        message = tracker.message
        names = self._by_form.get(tracker.form.name if tracker.form else None, self._by_form[None])
        for entity in message.parse.entities:
            names = names.union(self._by_entity.get(entity.entity, ()))
        for name in sorted(names, key=self._order.__getitem__):
            slot = self._domain.slots[name]
            for mapping in slot.mappings:
                if not self._applies(name, mapping, tracker, message.parse.intent.name):
                    continue
                if mapping.type == "custom" and mapping.action:
                    yield mapping.action
                elif values := self._values(name, mapping, tracker, message):
                    value = values if slot.type == "list" else values[-1]
                    if value is not None or tracker.slots[name] is not None:
                        yield SetSlot(name, value)
                        break

    def takes_text(self, tracker: Tracker, parse: Parse) -> bool:
        """Whether the open form would take this message's text as the answer to its question."""
        return any(
            mapping.type == "from_text" and self._applies(name, mapping, tracker, parse.intent.name)
            for name, mapping in self._of_requested_slot(tracker)
        )

    def expected_entities(self, tracker: Tracker) -> tuple[str, ...]:
        """The entities that would answer the open form's question."""
        mappings = (mapping for _, mapping in self._of_requested_slot(tracker))
        return tuple(dict.fromkeys(mapping.entity for mapping in mappings if mapping.entity))

    def _of_requested_slot(self, tracker: Tracker) -> list[tuple[str, SlotMapping]]:
        name = tracker.slots.get(REQUESTED_SLOT) if tracker.form else None
        if not isinstance(name, str) or name not in self._domain.slots:
            return []
        return [(name, mapping) for mapping in self._domain.slots[name].mappings]

    def _applies(self, name: str, mapping: SlotMapping, tracker: Tracker, intent: str) -> bool:
        open_form = tracker.form
        loop = open_form.name if open_form else None
        requested = tracker.slots.get(REQUESTED_SLOT)
        form = self._domain.forms.get(loop or "")
        in_scope = not mapping.conditions or any(c.active_loop == loop for c in mapping.conditions)
        if not in_scope:
            return False
        # A bare answer has too few words for any intent, so it cannot be held to a list of them.
        if mapping.intents and not (intent == FALLBACK_INTENT and mapping.type == "from_entity"):
            if intent not in mapping.intents:
                return False
        elif intent in mapping.not_intents or (form and intent in form.ignored_intents):
            return False
        if mapping.type == "from_trigger_intent":
            return open_form is not None
        if open_form and mapping.conditions:
            if open_form.rejected and requested == name:
                return False
            if not any(
                c.active_loop == loop and c.requested_slot in (None, requested)
                for c in mapping.conditions
            ):
                return False
        if mapping.type == "from_entity" and form and requested != name:
            # An entity that would suit two of a form's slots fills only the one asked for.
            suited = [s for s in form.required_slots if mapping in self._domain.slots[s].mappings]
            return name not in suited or len(suited) == 1
        return True

    def _values(
        self, name: str, mapping: SlotMapping, tracker: Tracker, message: UserSaid
    ) -> list[Any]:
        parse = message.parse
        rejected = parse.intent.name == FALLBACK_INTENT
        match mapping.type:
            case "from_text":
                return [parse.text] if parse.text.strip() and not message.external else []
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
        is_denial = any(word in self.negation_words for word in around)
        return len(around) <= _WORDS_AROUND_A_BARE_ANSWER and not is_denial
