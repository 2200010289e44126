"""Messages that name their intent: `/intent@0.8{"entity": "value"}`, and external events."""

import json
import logging
import re
from collections.abc import Mapping
from typing import Any

from dunnock.dialogue.events import UserSaid
from dunnock.records import FALLBACK_INTENT, Entity, Frame, Intent, Parse
from dunnock.schema.domain import BUILT_IN_INTENTS, Domain
from dunnock.system.logs import quoted

MAX_PAYLOAD_CHARACTERS = 10_000
MAX_PAYLOAD_BRACKETS = 100
_EXTRACTOR = "RegexMessageHandler"
_MESSAGE = re.compile(r"\s*/([^{@]+)(?:@([0-9]*\.?[0-9]*))?\s*(\{.*\})?", re.DOTALL)
_log = logging.getLogger(__name__)


def is_intent(domain: Domain, name: str) -> bool:
    """Whether a message may have this intent, which may be a retrieval intent's full name."""
    base = domain.base_intent(name)
    return base in domain.intents or base in BUILT_IN_INTENTS


def has_known_intents(domain: Domain, parse: Parse) -> bool:
    """Whether a parse, perhaps an older model's, names only intents of this domain."""
    names = (parse.intent.name, *(frame.intent for frame in (*parse.frames, *parse.doubted)))
    return all(is_intent(domain, name) for name in names)


def is_stated(parse: Parse) -> bool:
    """Whether a message named its own intent, as a button does, so that its words mean nothing."""
    return parse.intent.name != FALLBACK_INTENT and parse.text.lstrip().startswith("/")


def with_intent(parse: Parse, name: str) -> Parse:
    """The same words as one command of another intent, with no values."""
    frames = () if name == FALLBACK_INTENT else (Frame(name, False, 0, len(parse.text), ()),)
    intent = Intent(name, 1.0)
    return Parse(parse.text, intent, parse.intent_ranking, (), frames, None, parse.supported)


def read_intent_message(domain: Domain, text: str) -> Parse | None:
    """The parse that a text spells out. None if it names no known intent."""
    match = _MESSAGE.match(text) if len(text) <= MAX_PAYLOAD_CHARACTERS else None
    if not match or not is_intent(domain, name := match[1].strip()):
        return None
    confidence = min(float(match[2]), 1.0) if (match[2] or "").strip(".") else 1.0
    values = {}
    if payload := match[3]:
        try:
            if payload.count("[") + payload.count("{") > MAX_PAYLOAD_BRACKETS:
                raise ValueError(f"more than {MAX_PAYLOAD_BRACKETS} lists and objects")
            values = json.loads(payload)
        except ValueError as error:
            _log.warning("Ignored the entities of a /%s message, for bad JSON: %s", name, error)
    if unknown := values.keys() - domain.entities.keys():
        _log.warning(
            "Ignored entities that the domain lacks: %s", quoted(", ".join(sorted(unknown)))
        )
    entities = tuple(
        Entity(entity, *match.span(3), item, _EXTRACTOR)
        for entity, value in values.items()
        if entity in domain.entities
        for item in (value if isinstance(value, list) else [value])
    )
    return stated_parse(domain, text, Intent(name, confidence), entities)


def external_message(
    domain: Domain, intent: str, values: Mapping[str, Any] | None = None
) -> UserSaid:
    """The message for an event that no one spoke."""
    entities = tuple(
        Entity(name, 0, 0, value, "external") for name, value in (values or {}).items()
    )
    parse = stated_parse(domain, f"EXTERNAL: {intent}", Intent(intent, 1.0), entities)
    return UserSaid(parse, external=True)


def stated_parse(domain: Domain, text: str, named: Intent, entities: tuple[Entity, ...]) -> Parse:
    """A whole parse record for a known meaning."""
    base = domain.base_intent(named.name)
    intent = Intent(base, named.confidence)
    frames = () if base == FALLBACK_INTENT else (Frame(base, False, 0, len(text), entities),)
    retrieval = named.name if named.name != base else None
    return Parse(text, intent, (intent,), entities, frames, retrieval)
