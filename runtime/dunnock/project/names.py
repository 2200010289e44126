"""Checks each use of an intent, entity, slot, form or action against the domain."""

import re
from collections.abc import Iterable, Sequence

from dunnock.errors import Source
from dunnock.project.nodes import Node
from dunnock.project.report import Report, quoted
from dunnock.records import ANSWER_INTENT
from dunnock.schema.domain import BUILT_IN_ACTIONS, BUILT_IN_INTENTS, BUILT_IN_SLOTS, Domain
from dunnock.schema.nlu_data import Annotation, Example, single_commands
from dunnock.schema.stories import (
    ActionStep,
    LoopStep,
    Rule,
    Story,
    StoryEntity,
    UserStep,
    all_steps,
)

CLASS_PATH = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)+")
"""`module.Class`, the name of a user's own component, policy or slot type."""


class Names:
    """The names that a domain defines, the built-in ones included."""

    def __init__(self, domain: Domain, report: Report) -> None:
        self._domain = domain
        self._report = report
        spoken = {*domain.responses, *(name.partition("/")[0] for name in domain.responses)}
        self.known = {
            "intent": {*domain.intents, *BUILT_IN_INTENTS, ANSWER_INTENT},
            "entity": set(domain.entities),
            "slot": {*domain.slots, *BUILT_IN_SLOTS},
            "form": {*domain.forms, "action_two_stage_fallback"},
            "response": spoken,
            "action": {*domain.actions, *domain.forms, *spoken, *BUILT_IN_ACTIONS},
        }

    def check(self, kind: str, name: str, source: Source, *, is_error: bool = False) -> bool:
        """Whether a name is defined. Reports it if not."""
        known = self.known[kind]
        if name and name not in known:
            shown = "response" if kind == "action" and name.startswith("utter_") else kind
            self._report.undefined(source, shown, name, known, is_error=is_error)
        return name in known

    def optional(self, kind: str, node: Node) -> str | None:
        """The name in a node, checked, or None for null."""
        self.check(kind, name := node.trimmed(), node.source)
        return name or None

    def listed(self, kind: str, node: Node, *, is_error: bool = False) -> tuple[str, ...]:
        """The names in a node that holds one or a list, each checked."""
        for item in node.name_nodes():
            self.check(kind, item.name(), item.source, is_error=is_error)
        return node.names()

    def check_examples(self, examples: Iterable[Example]) -> None:
        """Warn of each unknown intent, entity, role and group, at its first example."""
        domain = self._domain
        seen: set[object] = set()
        for example in single_commands(examples):
            if (intent := example.intent) not in seen:
                seen.add(intent)
                self.check("intent", base := domain.base_intent(intent), example.source)
                if base != intent and (response := f"utter_{intent}") not in domain.responses:
                    self._report.undefined(example.source, "response", response, domain.responses)
            for entity in example.entities:
                if (label := (entity.entity, entity.role, entity.group)) not in seen:
                    seen.add(label)
                    self._check_entity(entity, example.source)

    def check_stories(self, stories: Sequence[Story | Rule], *, for_training: bool) -> None:
        """Report unknown names. An unknown action or form is an error where it must be learned."""
        # The action that opens a rule is matched and never predicted, so Rasa lets it be unknown.
        openers = {story.steps[0].source for story in stories if isinstance(story, Rule)}
        for step in all_steps(stories):
            if isinstance(step, ActionStep):
                is_predicted = for_training and step.source not in openers
                self.check("action", step.action, step.source, is_error=is_predicted)
            elif isinstance(step, UserStep):
                for intent in dict.fromkeys((step.intent or "", *step.exactly)):
                    self.check("intent", intent, step.source)
                for entity in step.entities:
                    self._check_entity(entity, step.source)
            # A custom action may run a loop of its own.
            elif isinstance(step, LoopStep) and step.form not in self.known["action"]:
                self.check("form", step.form or "", step.source, is_error=for_training)

    def _check_entity(self, entity: Annotation | StoryEntity, source: Source) -> None:
        if not self.check("entity", entity.entity, source):
            return
        declared = self._domain.entities[entity.entity]
        labels = ("role", entity.role, declared.roles), ("group", entity.group, declared.groups)
        for kind, label, known in labels:
            if label is not None and label not in known:
                message = f"The entity {quoted(entity.entity)} has no {kind} {quoted(label)}."
                suggestion = f"If it is new, add it to the entity's `{kind}s` in the domain."
                self._report.unknown(source, message, label, known, suggestion)
