"""Merges domain files, and the responses in data files, into one domain."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace

from dunnock.project.formats.responses import read_variations
from dunnock.project.formats.slots import read_slot
from dunnock.project.migration import MIGRATE_DOMAIN
from dunnock.project.names import Names
from dunnock.project.nodes import Node
from dunnock.project.report import Report, quoted
from dunnock.schema.domain import UNMARKED, Domain, EntityType, Form, Marks, Slot
from dunnock.schema.nlu_data import NluData, single_commands

DOMAIN_KEYS = (
    "intents",
    "entities",
    "slots",
    "responses",
    "forms",
    "actions",
    "effects",
    "session_config",
    "config",
)
# Rasa adds these slots to a domain that lists `action_query_knowledge_base`.
_KNOWLEDGE_BASE_SLOTS = (
    "knowledge_base_listed_objects",
    "knowledge_base_last_object",
    "knowledge_base_last_object_type",
)
_INFLUENCE = "influence_conversation"
_SESSION_KEYS = ("session_expiration_time", "carry_over_slots_to_new_session")
_INTENT_MARKS = ("confirm", "urgent", "handles")
_EFFECT_MARKS = ("confirm", "urgent", "task", "done", "failed")
_CAN_BE_HANDLED = ("question", "condition", "later", "exception", "unknown_name")


class DomainReader:
    """Gathers every definition first, since one file may use what another defines."""

    def __init__(
        self, documents: Sequence[Node], data_responses: Iterable[Node], report: Report
    ) -> None:
        self._report = report
        self._documents = documents
        self.intents = _merged("intent", self._listed("intents"))
        self._entities = _merged("entity", self._listed("entities"))
        self._actions = _merged("action", self._listed("actions"))
        self._effects = _merged("effect", self._listed("effects"))
        self._slots = _merged("slot", self._keyed("slots"))
        self.forms = _merged("form", self._keyed("forms"))
        # As in Rasa, a response in a data file replaces the domain's.
        in_data = [node for section in data_responses for node in section.entries().values()]
        self._responses = _merged("response", [*in_data, *self._keyed("responses")])

    def _listed(self, section: str) -> Iterator[Node]:
        """The settings of each `- name` or `- name: settings` item, with the name as its key."""
        for document in self._documents:
            for item in document[section].items():
                if not item.is_mapping:
                    if name := item.trimmed():
                        yield replace(item, value=None, key=name)
                    continue
                entries = list(item.value.values())
                for named in entries[:1]:
                    if named.value is not None and not named.is_mapping:
                        message = f"What follows {quoted(named.key)} is ignored."
                        named.warn(message, "Write its settings as `key: value`, without dashes.")
                    yield named if named.is_mapping else replace(named, value=None, written="")
                for stray in entries[1:]:
                    message = f"{quoted(stray.key)} is ignored: it is level with the name above."
                    stray.warn(message, "Indent it further, or start it with `- ` if it is a name.")

    def _keyed(self, section: str) -> Iterator[Node]:
        for document in self._documents:
            if section == "forms" and isinstance(document[section].value, list):
                if document[section].value:
                    document[section].error("`forms` is a list, as before Rasa 3.", MIGRATE_DOMAIN)
            elif document[section].value != []:
                yield from document[section].entries().values()

    def domain(self, nlu: NluData, action_words: Set[str]) -> Domain:
        """The merged domain. Without domain files, the examples supply intents and entities."""
        entities = {name: _entity(node) for name, node in self._entities.items()}
        if not self._documents:
            entities = _marked_entities(nlu)
        intents = self._intent_names(nlu)
        added = _KNOWLEDGE_BASE_SLOTS if "action_query_knowledge_base" in self._actions else ()
        # Only the names in this outline count. The definitions are checked against them.
        outline = Domain(
            intents=dict.fromkeys(intents, ()),
            entities=entities,
            slots=dict.fromkeys((*added, *self._slots), Slot("any", False)),
            responses=dict.fromkeys(self._responses, ()),
            forms=dict.fromkeys(self.forms, Form()),
            actions=tuple(name for name in self._actions if name not in self.forms),
        )
        names = Names(outline, self._report)
        slots = outline.slots | {name: read_slot(node, names) for name, node in self._slots.items()}
        hidden = {n.key for n in self._entities.values() if not n[_INFLUENCE].flag(True)}
        influential = tuple(name for name in entities if name not in hidden)
        domain = replace(
            outline,
            intents={i: _used_entities(self.intents.get(i), influential, names) for i in intents},
            slots=slots,
            responses={
                name: read_variations(node, names, action_words)
                for name, node in self._responses.items()
            },
            forms={name: _form(node, names) for name, node in self.forms.items()},
            intent_marks=_marked(self.intents, _INTENT_MARKS, names),
            effect_marks=_marked(self._effects, _EFFECT_MARKS, names),
        )
        for node in self._effects.values():
            node.allow_keys(_EFFECT_MARKS, "an effect")
        for name, node in self._actions.items():
            node.allow_keys(("send_domain",), "an action", is_error=False)
            if name.startswith("utter_"):
                names.check("response", name, node.source)
        return self._with_settings(domain)

    def _intent_names(self, nlu: NluData) -> list[str]:
        answered = {name.partition("/")[0] for name in self._responses if "/" in name}
        intents = list(self.intents)
        for intent in dict.fromkeys(example.intent for example in single_commands(nlu.examples)):
            base = intent.partition("/")[0]
            if f"utter_{base}" in answered and base != intent:
                # A domain that lists `faq/hours` in full still means the retrieval intent `faq`.
                intents = [name for name in intents if name != intent] + [base]
            elif not self._documents:
                intents.append(intent)
        return list(dict.fromkeys(intents))

    def _with_settings(self, domain: Domain) -> Domain:
        expiry, carry_over = self._settings("session_config", _SESSION_KEYS)
        (store,) = self._settings("config", ("store_entities_as_slots",))
        if (minutes := expiry.number(domain.session_minutes)) < 0:
            expiry.error("The time is negative.", "Give minutes, or 0 for no expiry.")
        return replace(
            domain,
            session_minutes=minutes,
            carry_over_slots=carry_over.flag(True),
            store_entities_as_slots=store.flag(True),
        )

    def _settings(self, section: str, keys: Sequence[str]) -> list[Node]:
        """The value of each key, which is null if no file gives it."""
        for document in self._documents:
            document[section].allow_keys(keys, f"`{section}`", is_error=False)
        given = _merged("setting", (node for node in self._keyed(section) if node.key in keys))
        return [given.get(key) or Node(self._report, "", 0) for key in keys]


def _merged(kind: str, definitions: Iterable[Node]) -> dict[str, Node]:
    """The first definition of each name. A bare mention gives way to one with settings."""
    merged: dict[str, Node] = {}
    for node in definitions:
        first = merged.setdefault(node.key, node)
        if first.value is None and node.value is not None:
            merged[node.key] = node
        elif first is not node and node.value is not None and first.plain() != node.plain():
            message = f"The {kind} {quoted(node.key)} is defined differently at {first.source}."
            node.warn(message, "Keep one definition: that one is used.")
    return merged


def _entity(node: Node) -> EntityType:
    node.allow_keys(("roles", "groups", _INFLUENCE), "an entity", is_error=False)
    return EntityType(node["roles"].names(), node["groups"].names())


def _marked_entities(nlu: NluData) -> dict[str, EntityType]:
    labels: dict[str, tuple[dict[str | None, None], dict[str | None, None]]] = {}
    for example in nlu.examples:
        for entity in example.entities:
            roles, groups = labels.setdefault(entity.entity, ({}, {}))
            roles[entity.role] = groups[entity.group] = None
    return {
        name: EntityType(tuple(filter(None, roles)), tuple(filter(None, groups)))
        for name, (roles, groups) in labels.items()
    }


def _used_entities(
    intent: Node | None, influential: tuple[str, ...], names: Names
) -> tuple[str, ...]:
    if intent is None or intent.value is None:
        return influential
    if "triggers" in intent:
        message = "`triggers` belongs to MappingPolicy, which Rasa 3 removed."
        intent["triggers"].warn(message, "It is ignored. Write a rule in its place.")
    keys = ("use_entities", "ignore_entities", "is_retrieval_intent", "triggers", *_INTENT_MARKS)
    intent.allow_keys(keys, "an intent", is_error=False)
    use, ignore = intent["use_entities"], intent["ignore_entities"]
    if "use_entities" not in intent or use.value is True:
        used = influential
    else:
        # Projects write `use_entities: None`, which YAML reads as text, to mean none.
        used = () if use.value in (False, None, "None") else names.listed("entity", use)
        if "ignore_entities" not in intent:
            used = tuple(name for name in used if name in influential)
    ignored = names.listed("entity", ignore) if ignore.value else ()
    return tuple(name for name in used if name not in ignored)


def _marked(nodes: dict[str, Node], keys: Sequence[str], names: Names) -> dict[str, Marks]:
    """The intents or effects that set any of `keys`, each with its marks."""
    marked = {}
    for name, whole in nodes.items():
        node = replace(whole, value={key: whole[key] for key in keys if key in whole})
        for item in node["handles"].name_nodes():
            if item.name() not in _CAN_BE_HANDLED:
                choices = f"The choices are: {', '.join(_CAN_BE_HANDLED)}."
                item.error(f"An intent cannot handle {quoted(item.name())}.", choices)
        done, failed = (names.listed("intent", node[k], is_error=True) for k in ("done", "failed"))
        marks = Marks(
            confirm=node["confirm"].flag(False),
            urgent=node["urgent"].flag(False),
            handles=node["handles"].names(),
            task=node["task"].flag(bool(done or failed)),
            done=next(iter(done), None),
            failed=next(iter(failed), None),
        )
        if marks.confirm and marks.urgent:
            node.error(f"{quoted(name)} cannot both be urgent and wait for a yes.", "Keep one.")
        if marks != UNMARKED:
            marked[name] = marks
    return marked


def _form(node: Node, names: Names) -> Form:
    required = node["required_slots"]
    has_mappings = any(
        isinstance(entry.value, list) and any(item.is_mapping for item in entry.value)
        for key, entry in node.entries().items()
        if key not in ("required_slots", "ignored_intents")
    )
    if has_mappings or (required.is_mapping and any(key[:1] != "-" for key in required.value)):
        message = f"The form {quoted(node.key)} holds slot mappings, as in Rasa 2."
        node.error(message, MIGRATE_DOMAIN)
        return Form()
    node.allow_keys(("required_slots", "ignored_intents"), "a form")
    slots = names.listed("slot", required, is_error=True)
    for item in required.name_nodes() if node.report.names_are_known else ():
        slot = item.name()
        asked = slot, f"{node.key}_{slot}"
        prompts = (f"{kind}_ask_{name}" for kind in ("utter", "action") for name in asked)
        if slot in names.known["slot"] and names.known["action"].isdisjoint(prompts):
            message = f"The form {quoted(node.key)} has no question for the slot {quoted(slot)}."
            item.warn(message, f"Add the response `utter_ask_{slot}`.")
    return Form(slots, names.listed("intent", node["ignored_intents"]))
