"""What the policies see of a conversation: one state before each action."""

from typing import Any, NamedTuple

from dunnock.dialogue.events import LISTEN
from dunnock.records import Parse
from dunnock.schema.domain import Domain, Slot

OTHER_CATEGORY = "__other__"
SlotFeatures = frozenset[tuple[str, str]]
"""Each slot that is set and influences the conversation, with what the policies see of it."""


class DialogueState(NamedTuple):
    """The last message, the last action, the active form and the slots."""

    intent: str | None
    entities: tuple[str, ...]
    previous: str | None
    loop: str | None
    slots: SlotFeatures


def slot_feature(slot: Slot, value: Any) -> str | None:
    """What the policies see of a value. None if they see the slot as unset."""
    if value is None or not slot.influence_conversation:
        return None
    match slot.type:
        case "text":
            return "set"
        case "list":
            return "set" if value else None
        case "bool":
            return _truth(value)
        case "categorical":
            spelling = str(value).lower()
            known = any(spelling == str(option).lower() for option in slot.values)
            return spelling if known else OTHER_CATEGORY
        case "float":
            try:
                clipped = max(slot.min_value, min(slot.max_value, float(value)))
            except (TypeError, ValueError, OverflowError):
                return None
            return repr((clipped - slot.min_value) / (slot.max_value - slot.min_value or 1))
    return None


def _truth(value: Any) -> str | None:
    if isinstance(value, int | float):
        return "true" if value == 1 else "false"
    if not isinstance(value, str):
        return None
    if value.isdecimal():
        return "true" if float(value) == 1 else "false"
    word = value.strip().lower()
    return word if word in ("true", "false") else None


def entity_features(domain: Domain, parse: Parse) -> tuple[str, ...]:
    """The kinds of entity in a message, with their roles and groups. Values never count."""
    if not parse.entities:
        return ()
    used = domain.intents.get(parse.intent.name, domain.entities)
    names = set()
    for entity in parse.entities:
        if entity.entity in used and (declared := domain.entities.get(entity.entity)):
            names.add(entity.entity)
            if entity.role in declared.roles:
                names.add(f"{entity.entity}#{entity.role}")
            if entity.group in declared.groups:
                names.add(f"{entity.entity}#{entity.group}")
    return tuple(sorted(names))


class StoryView(NamedTuple):
    """The latest states as memoization and TED see them.

    As in Rasa, they skip the turns of rules that no story has. So "what time is it?" in the
    middle of a booking does not take the conversation off the booking's story.
    """

    states: tuple[DialogueState, ...] = ()
    hiding: bool = False
    """Whether the latest states are being skipped."""
    previous: str | None = None
    """The last action before the turns that are being hidden."""


class StoryFilter(NamedTuple):
    """Builds story views. It keeps `length` states, which is all that any policy reads."""

    length: int = 0
    rule_only_slots: frozenset[str] = frozenset()
    rule_only_loops: frozenset[str] = frozenset()

    def extend(
        self, view: StoryView, state: DialogueState, hidden: bool, forced: bool
    ) -> StoryView:
        """The view after one more state. `hidden` and `forced` describe the action taken in it."""
        previous = view.previous if view.hiding else state.previous
        # A follow-up action, or the wait after a form's question, belongs to the action before it.
        is_continuation = forced or state.previous == state.loop
        if view.hiding if is_continuation else hidden:
            return view if view.hiding else StoryView(view.states, True, previous)
        intent, entities, _, loop, slots = state
        if view.states and state.previous != LISTEN:
            intent, entities = view.states[-1][:2]
        if loop in self.rule_only_loops:
            loop = None
        if slots and self.rule_only_slots:
            slots = frozenset([pair for pair in slots if pair[0] not in self.rule_only_slots])
        seen = DialogueState(intent, entities, previous or state.previous, loop, slots)
        return StoryView((*view.states, seen)[-self.length :])
