"""Project files made from conversations: a test story, and a training example.

They are written by hand because PyYAML quotes for YAML 1.1, and projects are read as YAML 1.2.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from dunnock.dialogue.actions.wire import Json
from dunnock.dialogue.policies.ensemble import Policies
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.language.tokens import MAX_CHARACTERS
from dunnock.schema.stories import ActionStep, LoopStep, SlotStep
from dunnock.servers.http.retelling import NEW_SESSION, Message, retold
from dunnock.servers.limits import RequestError

_HEADER = 'version: "3.1"\n\n'
_TAKES_BACK = {"rewind": ("user", "action"), "undo": ("action",)}
_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)$)[a-z_][\w/]*", re.ASCII | re.I)
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_LIKE_MARKUP = re.compile(r"[\]}]\s*[({\[]|\)[\[{]")
_ROUND_BRACKETS = str.maketrans("[]{}", "()()")


def applied_events(events: Iterable[Json]) -> list[Json]:
    """The events of the last session that no rewind or undo took back."""
    applied: list[Json] = []
    for event in events:
        for kind in _TAKES_BACK.get(event["event"], ()):
            while applied and applied.pop()["event"] != kind:
                pass
        if event["event"] in NEW_SESSION:
            applied = []
        elif event["event"] not in _TAKES_BACK:
            applied.append(event)
    return applied


def story_yaml(name: str, events: Iterable[Json], policies: Policies) -> str:
    """A test story for each session in a tracker's or the inspector's events."""
    if not (sessions := retold(events, policies)):
        raise RequestError("The conversation has no message to make a story of.")
    lines = ["stories:"]
    for number, session in enumerate(sessions, 1):
        title = f"{name}, session {number}" if len(sessions) > 1 else name
        lines += [f"- story: {_yaml(title)}", "  steps:"]
        for message in session:
            lines += [f"  {line}" for line in _message_lines(message)]
    return _HEADER + "\n".join(lines) + "\n"


def _message_lines(message: Message) -> Iterator[str]:
    if message.intent:
        yield from _user_step(message)
        if message.is_aside:
            yield "  aside: true"
    for step in message.steps:
        match step:
            case ActionStep():
                yield f"- action: {_yaml(step.action)}"
            case LoopStep():
                yield f"- active_loop: {_yaml(step.form)}"
            case SlotStep():
                yield "- slot_was_set:"
                yield from (f"  - {_yaml(name)}: {_yaml(value)}" for name, value in step.slots)


def _user_step(message: Message) -> Iterator[str]:
    text, entities = message.text[: MAX_CHARACTERS + 1], message.entities
    if is_text_intent(message.intent):
        yield f"- user: {_yaml(marked_up(text, []))}"
        return
    is_stated = text.lstrip().startswith(("/", "EXTERNAL: "))
    marks = _markable(entities)
    can_mark = message.is_aside or len(marks) == len(entities)
    if text and not (is_stated or can_mark):
        # A step with text takes its entities from the marks, so the text gets a step of its own.
        yield from _user_step(replace(message, is_aside=True))
        yield "  aside: true"
    yield f"- intent: {_yaml(message.intent)}"
    if text and can_mark and not is_stated and (sentence := marked_up(text, marks)):
        yield "  user: |"
        yield f"    {sentence}"
        if message.commands:
            yield f"  exactly: [{', '.join(map(_yaml, message.commands))}]"
    elif entities:
        yield "  entities:"
        for entity in entities:
            yield f"  - {_yaml(entity['entity'])}: {_yaml(entity['value'])}"
            yield from (f"    {k}: {_yaml(entity[k])}" for k in ("role", "group") if entity.get(k))


def _markable(entities: list[Json]) -> list[Json]:
    """Markup cannot overlap, and holds only plain values. Quantities give way."""
    marks: list[Json] = []
    for entity in sorted(entities, key=lambda entity: "additional_info" in entity):
        if isinstance(entity["value"], str | int | float) and _are_apart([*marks, entity]):
            marks.append(entity)
    return marks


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
