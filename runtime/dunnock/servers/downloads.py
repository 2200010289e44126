"""Project files made from conversations: a test story, and a training example.

They are written by hand because PyYAML quotes for YAML 1.1, and projects are read as YAML 1.2.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from dunnock.dialogue.events import LISTEN, SESSION_START
from dunnock.dialogue.story_texts import is_text_intent
from dunnock.dialogue.wire import Json
from dunnock.project.domain import Domain
from dunnock.servers.limits import RequestError

_HEADER = 'version: "3.1"\n\n'
_NEW_SESSION = ("restart", "session_started")
# A story cannot go on after a restart, so the turn that asked for one is left out too.
_TAKES_BACK = {"rewind": ("user", "action"), "undo": ("action",), "restart": ("user",)}
_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)[a-z_][\w/]*", re.ASCII | re.I)
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_LIKE_MARKUP = re.compile(r"[\]}]\s*[({\[]|\)[\[{]")
_ROUND_BRACKETS = str.maketrans("[]{}", "()()")


def applied_events(events: Iterable[Json]) -> list[Json]:
    """The events of the last session that no rewind or undo took back."""
    return _sessions(events)[-1]


def _sessions(events: Iterable[Json]) -> list[list[Json]]:
    sessions: list[list[Json]] = [[]]
    for event in events:
        applied = sessions[-1]
        for kind in _TAKES_BACK.get(event["event"], ()):
            while applied and applied.pop()["event"] != kind:
                pass
        if event["event"] in _NEW_SESSION:
            sessions.append([])
        elif event["event"] not in _TAKES_BACK:
            applied.append(event)
    return sessions


def story_yaml(name: str, events: Iterable[Json], domain: Domain) -> str:
    """A test story for each session in a tracker's events."""
    sessions = [s for s in _sessions(events) if any(event["event"] == "user" for event in s)]
    if not sessions:
        raise RequestError("The conversation has no understood message to make a story of.")
    lines = ["stories:"]
    for number, session in enumerate(sessions, 1):
        title = f"{name}, session {number}" if len(sessions) > 1 else name
        lines += [f"- story: {_yaml(title)}", "  steps:"]
        lines += [f"  {line}" for event in session for line in _step(event, domain)]
    return _HEADER + "\n".join(lines) + "\n"


def _step(event: Json, domain: Domain) -> Iterator[str]:
    name = event.get("name")
    match event["event"]:
        case "user":
            yield from _user_step(event["parse_data"], domain)
        case "action" if name not in (LISTEN, SESSION_START):
            yield f"- action: {_yaml(name)}"
        case "active_loop":
            yield f"- active_loop: {_yaml(name)}"
        case "slot" if name in domain.slots and domain.slots[name].influence_conversation:
            yield "- slot_was_set:"
            yield f"  - {_yaml(name)}: {_yaml(event['value'])}"
        case "followup":
            yield f"# An action chose {_yaml(name)} to follow it. A test asks only the policies."


def _user_step(parse: Json, domain: Domain) -> Iterator[str]:
    text = parse["text"]
    entities = [entity for entity in parse["entities"] if entity["entity"] in domain.entities]
    if is_text_intent(parse["intent"]["name"]):
        yield f"- user: {_yaml(marked_up(text, []))}"
        return
    yield f"- intent: {_yaml(parse['intent']['name'])}"
    is_stated = text.lstrip().startswith(("/", "EXTERNAL: "))
    # Markup cannot overlap, and holds only plain values.
    can_mark = _are_apart(entities) and all(
        isinstance(entity["value"], str | int | float) for entity in entities
    )
    if can_mark and not is_stated and (sentence := marked_up(text, entities)):
        yield "  user: |"
        yield f"    {sentence}"
    elif entities:
        yield "  entities:"
        for entity in entities:
            yield f"  - {_yaml(entity['entity'])}: {_yaml(entity['value'])}"
            yield from (f"    {k}: {_yaml(entity[k])}" for k in ("role", "group") if entity.get(k))


def example_yaml(text: str, intent: str, entities: list[Json]) -> str:
    """A file of NLU data with one example."""
    if not _are_apart(entities) or any(entity["end"] > len(text) for entity in entities):
        raise RequestError("Entities must lie within the sentence, and must not overlap.")
    if not any(map(str.isalnum, text)):
        raise RequestError("The sentence has no words.")
    entry = f"- intent: {_yaml(intent)}\n  examples: |\n    - {marked_up(text, entities)}\n"
    return f"{_HEADER}nlu:\n{entry}"


def _are_apart(entities: list[Json]) -> bool:
    edges = [edge for span in sorted((e["start"], e["end"]) for e in entities) for edge in span]
    return [0, *edges] == sorted([0, *edges]) and all(e["start"] < e["end"] for e in entities)


def marked_up(text: str, entities: list[Json]) -> str:
    """A sentence on one line, with its entities marked."""
    if entities or _LIKE_MARKUP.search(text):
        text = text.translate(_ROUND_BRACKETS)  # markup has no escapes
    text = _UNWRITABLE.sub(" ", text)
    for entity in sorted(entities, key=lambda entity: -entity["start"]):
        words = text[entity["start"] : entity["end"]]
        label = {key: entity[key] for key in ("entity", "role", "group") if entity.get(key)}
        if entity.get("value") not in (None, words):
            label["value"] = entity["value"]
        is_short = len(label) == 1 and _PLAIN.fullmatch(label["entity"])
        mark = f"({label['entity']})" if is_short else _json(label)
        text = f"{text[: entity['start']]}[{words}]{mark}{text[entity['end'] :]}"
    return text.strip()


def _yaml(value: Any) -> str:
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else _json(value)


def _json(value: Any) -> str:
    written = json.dumps(value, ensure_ascii=False, default=str)
    return _UNWRITABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
