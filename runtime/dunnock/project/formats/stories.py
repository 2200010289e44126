"""Reads stories, rules and test stories."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from dunnock.project.formats.markup import parse_markup
from dunnock.project.nodes import Node
from dunnock.project.report import quoted
from dunnock.schema.domain import BUILT_IN_SLOTS, Domain, Slot, Variation
from dunnock.schema.stories import (
    ActionStep,
    CheckpointStep,
    LoopStep,
    OrStep,
    Rule,
    SlotStep,
    Step,
    Story,
    StoryEntity,
    UserStep,
)

_USER_KEYS = ("intent", "user", "entities", "aside", "exactly")
_STEP_KEYS = {
    "intent": _USER_KEYS,
    "user": _USER_KEYS,
    "or": ("or",),
    "action": ("action",),
    "bot": ("bot",),
    "checkpoint": ("checkpoint", "slot_was_set"),
    "slot_was_set": ("slot_was_set",),
    "active_loop": ("active_loop",),
}
"""The key that decides a step's kind, with the keys that may go with it."""
_NEED_A_NAME = ("intent", "user", "action", "bot", "checkpoint")
_RULE_KEYS = ("rule", "condition", "steps", "conversation_start", "wait_for_user_input", "metadata")
_STAND_INS: dict[str, Any] = {"text": "filled", "list": ["filled"]}
_INTENT_MESSAGE = re.compile(r"/(?P<intent>[^\s{@]+)(?:@[0-9.]+)?\s*(?P<entities>\{.*\})?")


def read_stories(
    story_sections: Iterable[Node], rule_sections: Iterable[Node], domain: Domain
) -> tuple[tuple[Story, ...], tuple[Rule, ...], Domain]:
    """The stories, the rules, and the domain with a response for the words of each `bot` step."""
    reader = _StoryReader(domain)
    stories = tuple(story for section in story_sections for story in reader.stories(section))
    rules = tuple(rule for section in rule_sections for rule in reader.rules(section))
    return stories, rules, replace(domain, responses=reader.responses | domain.responses)


class _StoryReader:
    """Turns steps into typed ones. It leaves out slots that the domain lacks, as Rasa does."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.responses: dict[str, tuple[Variation, ...]] = {}

    def stories(self, section: Node) -> Iterator[Story]:
        for node in section.items():
            node.allow_keys(("story", "steps", "metadata"), "a story")
            if steps := self._steps(node, "story"):
                yield Story(node.source, node["story"].text() or "", steps)

    def rules(self, section: Node) -> Iterator[Rule]:
        for node in section.items():
            node.allow_keys(_RULE_KEYS, "a rule")
            steps, conditions = self._steps(node, "rule"), []
            for item in node["condition"].items():
                if isinstance(step := self._step(item), SlotStep | LoopStep):
                    conditions.append(step)
                elif step is not None:
                    message = "A condition is `slot_was_set` or `active_loop`."
                    item.error(message, "Move it to `steps`.")
            for source in (step.source for step in steps if isinstance(step, CheckpointStep)):
                node.report.error(source, "A rule cannot hold a checkpoint.", "Use a story.")
            if steps:
                name = node["rule"].text() or ""
                at_start = node["conversation_start"].flag(False)
                waits = node["wait_for_user_input"].flag(True)
                yield Rule(node.source, name, steps, tuple(conditions), at_start, waits)

    def _steps(self, node: Node, kind: str) -> tuple[Step, ...]:
        if node.is_mapping and node["steps"].value in (None, []):
            node.warn(f"This {kind} has no steps, and is left out.", "List them under `steps`.")
        return tuple(filter(None, map(self._step, node["steps"].items())))

    def _step(self, node: Node) -> Step | None:
        source = node.source
        match _kind_of_step(node):
            case "intent" | "user":
                return self._user(node)
            case "or":
                return self._alternatives(node)
            case "action":
                return ActionStep(source, node["action"].name())
            case "bot":
                text = node["bot"].name()
                name = "utter_" + text.replace("/", " ")
                self.responses[name] = (Variation(text),)
                return ActionStep(source, name)
            case "checkpoint":
                slots = self._slots(node["slot_was_set"])
                return CheckpointStep(source, node["checkpoint"].name(), slots)
            case "slot_was_set":
                slots = self._slots(node["slot_was_set"])
                return SlotStep(source, slots) if slots else None
            case "active_loop":
                return LoopStep(source, node["active_loop"].text() or None)
        return None

    def _alternatives(self, node: Node) -> OrStep | None:
        options: list[UserStep | SlotStep] = []
        for item in node["or"].items():
            step = self._step(item)
            if isinstance(step, SlotStep):
                # In Rasa, each slot of the list is an alternative of its own.
                options += [SlotStep(step.source, (slot,)) for slot in step.slots]
            elif isinstance(step, UserStep):
                options.append(step)
            elif step is not None:
                message = "`or` holds only `intent` and `slot_was_set` steps."
                item.error(message, "Write a story for each alternative.")
        if not node["or"].value:
            node.warn("This `or` is empty, and is left out.", "Indent its alternatives below it.")
        return OrStep(node.source, tuple(options)) if options else None

    def _user(self, node: Node) -> UserStep:
        text = node["user"].trimmed() or None
        intent = node["intent"].trimmed() if text else node["intent"].name()
        entities = tuple(filter(None, map(_entity, node["entities"].items())))
        if text and (message := _INTENT_MESSAGE.fullmatch(text)):
            intent = intent or message["intent"]
            entities = _message_entities(message["entities"], node["user"]) or entities
        elif text:
            text, marked = parse_markup(text, node["user"].source, node.report)
            if entities and not marked:
                warning = "`entities` is ignored in a step with `user` text."
                node["entities"].warn(warning, "Mark them in the text, like [hall](room).")
            entities = tuple(
                StoryEntity(m.entity, m.value or text[m.start : m.end], m.role, m.group)
                for m in marked
            )
        intent = intent.removeprefix("/")
        base = self._domain.base_intent(intent)
        full_name, is_aside = intent if base != intent else None, node["aside"].flag(False)
        exactly = tuple(self._domain.base_intent(n.name()) for n in node["exactly"].name_nodes())
        return UserStep(node.source, base or None, entities, text, full_name, is_aside, exactly)

    def _slots(self, section: Node) -> tuple[tuple[str, Any], ...]:
        known = self._domain.slots
        slots = []
        for item in section.items():
            if item.is_mapping:
                given = [(node.key, node.plain(), node) for node in item.value.values()]
            else:
                given = [(item.name(), self._stand_in(item), item)]
            for name, value, node in given:
                if name in known or name in BUILT_IN_SLOTS:
                    slots.append((name, value))
                    self._check_category(name, value, node)
                elif name:
                    node.report.undefined(node.source, "slot", name, (*known, *BUILT_IN_SLOTS))
        return tuple(slots)

    def _stand_in(self, item: Node) -> Any:
        """The value that a bare slot name implies."""
        name = item.name()
        slot = self._domain.slots.get(name, Slot("text", False))
        if slot.type not in _STAND_INS and slot.influence_conversation:
            message = f"The {slot.type} slot {quoted(name)} has no value, so it counts as unset."
            item.warn(message, f"Write `{name}:` and its value.")
        return _STAND_INS.get(slot.type)

    def _check_category(self, name: str, value: Any, node: Node) -> None:
        slot = self._domain.slots.get(name)
        if slot and slot.type == "categorical" and slot.influence_conversation:
            values = [str(known).lower() for known in slot.values]
            if value is not None and (spelling := str(value).lower()) not in (*values, "__other__"):
                message = f"The slot {quoted(name)} has no value {quoted(value)}."
                suggestion = "Until it is under the slot's `values`, it matches any unlisted value."
                node.unknown(message, spelling, values, suggestion)


def _kind_of_step(step: Node) -> str | None:
    """A key of `_STEP_KEYS`, or None for a step that is left out. Reports stray keys."""
    kind = next((key for key in _STEP_KEYS if key in step), None)
    is_nameless = kind is None or (kind in _NEED_A_NAME and step[kind].value in (None, ""))
    if step.value is not None and not step.is_mapping:
        suggestion = "Write it like `- intent: greet`, with a space after the colon."
        step.error(f"{quoted(step.written)} is not a step.", suggestion)
    elif is_nameless and step.entries().keys() <= {kind, "entities", "metadata"}:
        suggestion = "Give it a name, or join it to the step above by removing its dash."
        step.warn("This step names no intent or action, and is left out.", suggestion)
        return None
    elif kind is None:
        step.allow_keys((*_STEP_KEYS, "entities", "metadata"), "a step")
    elif len(step.value) > 1:
        keys = (*_STEP_KEYS[kind], "metadata")
        if second := next((key for key in _STEP_KEYS if key in step and key not in keys), None):
            message = f"One step holds both `{kind}` and `{second}`."
            step[second].error(message, "Start each step with `- `.")
        else:
            step.allow_keys(keys, f"a step with `{kind}`")
    return kind


def _entity(node: Node) -> StoryEntity | None:
    if not node.is_mapping:
        return StoryEntity(node.name(), "")
    names = [key for key in node.value if key not in ("role", "group")]
    if "entity" in names and "value" in names:
        name, value = node["entity"].name(), node["value"].plain()
    elif names:
        name, value = names[-1], node[names[-1]].plain()
        if len(names) > 1:
            message = f"One item names several entities; only {quoted(name)} counts."
            node.warn(message, "Start each entity with `- `.")
    elif len(node.value) == 1:
        # With nothing else in the item, `role` or `group` is the entity's own name.
        ((name, given),) = node.value.items()
        return StoryEntity(name, given.plain())
    else:
        node.warn("This item names no entity, and is left out.", "Write it like `- room: hall`.")
        return None
    return StoryEntity(name, value, node["role"].text(), node["group"].text())


def _message_entities(written: str | None, node: Node) -> tuple[StoryEntity, ...]:
    try:
        values = json.loads(written or "{}", parse_constant=str)
    except (ValueError, RecursionError):
        message = f"{quoted(written)} is not valid JSON, so the message has no entities."
        node.warn(message, 'Write it like /inform{"room": "hall"}.')
        return ()
    return tuple(
        StoryEntity(name, value)
        for name, given in values.items()
        for value in (given if isinstance(given, list) else [given])
    )
