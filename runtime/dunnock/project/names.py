"""The names that a domain defines, for checking each place that uses one."""

import re
from collections.abc import Collection, Iterable

from dunnock.errors import Source
from dunnock.project.nodes import Node
from dunnock.project.report import Report
from dunnock.records import ANSWER_INTENT
from dunnock.schema.domain import BUILT_IN_ACTIONS, BUILT_IN_INTENTS, BUILT_IN_SLOTS, Domain

CLASS_PATH = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)+")
"""`module.Class`, the name of a user's own component, policy or slot type."""


class Names:
    """Intents, entities, slots, forms and actions, the built-in ones included."""

    def __init__(
        self,
        report: Report,
        *,
        intents: Iterable[str],
        entities: Iterable[str],
        slots: Iterable[str],
        forms: Collection[str],
        actions: Iterable[str],
        responses: Collection[str],
    ) -> None:
        self._report = report
        retrieval_actions = (response.partition("/")[0] for response in responses)
        self._known = {
            "intent": {*intents, *BUILT_IN_INTENTS, ANSWER_INTENT},
            "entity": set(entities),
            "slot": {*slots, *BUILT_IN_SLOTS},
            "form": {*forms, "action_two_stage_fallback"},
            "action": {*actions, *forms, *responses, *retrieval_actions, *BUILT_IN_ACTIONS},
        }

    @classmethod
    def of(cls, domain: Domain, report: Report) -> "Names":
        """The names in a finished domain."""
        return cls(
            report,
            intents=domain.intents,
            entities=domain.entities,
            slots=domain.slots,
            forms=domain.forms,
            actions=domain.actions,
            responses=domain.responses,
        )

    def known(self, kind: str) -> set[str]:
        """All names of one kind."""
        return self._known[kind]

    def check(self, kind: str, name: str, source: Source, *, is_error: bool = False) -> bool:
        """Whether a name is defined. Reports it if not."""
        known = self._known[kind]
        if name and name not in known:
            shown = "response" if kind == "action" and name.startswith("utter_") else kind
            self._report.undefined(source, shown, name, known, is_error=is_error)
        return name in known

    def optional(self, kind: str, node: Node) -> str | None:
        """The name in a node, checked, or None for null."""
        name = (node.text() or "").strip()
        self.check(kind, name, node.source)
        return name or None

    def listed(self, kind: str, node: Node, *, is_error: bool = False) -> tuple[str, ...]:
        """The names in a node that holds one or a list, each checked."""
        for item in node.name_nodes():
            self.check(kind, item.name(), item.source, is_error=is_error)
        return node.names()
