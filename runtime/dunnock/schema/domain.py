"""What an assistant knows about: intents, entities, slots, responses, forms and actions."""

from dataclasses import dataclass, field
from typing import Any

BUILT_IN_INTENTS = ("restart", "back", "session_start", "out_of_scope", "nlu_fallback")
BUILT_IN_SLOTS = ("requested_slot", "session_started_metadata")
BUILT_IN_ACTIONS = (
    "action_listen",
    "action_restart",
    "action_session_start",
    "action_default_fallback",
    "action_deactivate_loop",
    "action_revert_fallback_events",
    "action_default_ask_affirmation",
    "action_default_ask_rephrase",
    "action_two_stage_fallback",
    "action_unlikely_intent",
    "action_back",
    "action_extract_slots",
    "action_repeat",
)


@dataclass(frozen=True, slots=True)
class MappingCondition:
    """When a slot mapping applies. No `active_loop` means that no form is active."""

    active_loop: str | None = None
    requested_slot: str | None = None


@dataclass(frozen=True, slots=True)
class SlotMapping:
    """One way to fill a slot from a message."""

    type: str
    """from_entity, from_text, from_intent, from_trigger_intent or custom."""
    entity: str | None = None
    role: str | None = None
    group: str | None = None
    intents: tuple[str, ...] = ()
    not_intents: tuple[str, ...] = ()
    value: Any = None
    action: str | None = None
    conditions: tuple[MappingCondition, ...] = ()


@dataclass(frozen=True, slots=True)
class Slot:
    """A named value that a conversation remembers."""

    type: str
    """text, bool, float, categorical, list or any."""
    influence_conversation: bool
    mappings: tuple[SlotMapping, ...] = ()
    initial_value: Any = None
    values: tuple[Any, ...] = ()
    min_value: float = 0.0
    max_value: float = 1.0
    keep: bool = False
    """Whether a form that runs again may reuse the value from its last completed run."""


@dataclass(frozen=True, slots=True)
class Variation:
    """One of a response's alternatives, with `{slot}` placeholders still in it."""

    text: str = ""
    buttons: tuple[dict[str, Any], ...] = ()
    image: str | None = None
    attachment: Any = None
    custom: Any = None
    channel: str | None = None
    conditions: tuple[tuple[str, Any], ...] = ()
    """Slot names, each with the value that it must have."""


@dataclass(frozen=True, slots=True)
class Form:
    """Slots to ask for, in order."""

    required_slots: tuple[str, ...] = ()
    ignored_intents: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class EntityType:
    """A declared entity."""

    roles: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Marks:
    """How the domain says that an intent or an effect is to be treated."""

    confirm: bool = False
    urgent: bool = False
    handles: tuple[str, ...] = ()
    """For an intent: the reasons for doubt that its action deals with by itself."""
    task: bool = False
    """For an effect: whether it takes time, during which the robot counts as moving."""
    done: str | None = None
    failed: str | None = None
    """For a task: the intents that report its end."""


UNMARKED = Marks()


@dataclass(frozen=True, slots=True)
class Domain:
    """All domain files merged, in the order written, without built-in intents, slots or actions."""

    intents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The entities that policies see with each intent, after `use_entities` and the like."""
    entities: dict[str, EntityType] = field(default_factory=dict)
    slots: dict[str, Slot] = field(default_factory=dict)
    responses: dict[str, tuple[Variation, ...]] = field(default_factory=dict)
    forms: dict[str, Form] = field(default_factory=dict)
    actions: tuple[str, ...] = ()
    session_minutes: float = 60.0
    carry_over_slots: bool = True
    store_entities_as_slots: bool = True
    """Whether the entities of a story's user step imply slot values."""
    intent_marks: dict[str, Marks] = field(default_factory=dict)
    effect_marks: dict[str, Marks] = field(default_factory=dict)

    @property
    def urgent_intents(self) -> list[str]:
        """The intents that overtake everything else, in the order written."""
        return [name for name, marks in self.intent_marks.items() if marks.urgent]

    @property
    def retrieval_intents(self) -> list[str]:
        """The intents that have responses such as `utter_faq/hours`."""
        names = (name.removeprefix("utter_") for name in self.responses if "/" in name)
        return sorted({base for name in names if (base := self.base_intent(name)) != name})

    def base_intent(self, name: str) -> str:
        """`faq` for the retrieval intent `faq/hours`. Any other name stays as it is."""
        base = name.partition("/")[0]
        return base if base in self.intents and name not in self.intents else name
