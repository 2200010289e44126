"""Dialogue: many stories, many conversations, long conversations, custom actions and timers."""

import json
import tracemalloc
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.scale.frame import WORK, call_seconds, case, command_seconds, training_seconds
from benchmarks.server import conversation
from dunnock import Assistant, Remind, SetSlot

_INTENTS, _TURNS = 60, 5
_MALL_VISIT = ("hello", "i need a charger", "is there another one", "when does it close", "bye")


def story_intents(count: int) -> list[list[str]]:
    random = Random(0)
    return [[f"ask_{random.randrange(_INTENTS)}" for _ in range(_TURNS)] for _ in range(count)]


def story_project(count: int) -> Path:
    """So many stories of five turns, and a rule for every tenth. It needs no network to train."""
    folder = WORK / f"stories-{count}"
    if folder.exists():
        return folder
    asked = [f"ask_{number}" for number in range(_INTENTS)]
    ruled = [f"rule_{number}" for number in range(count // 10)]
    responses = {f"utter_{name}": [{"text": f"This answers {name}."}] for name in asked + ruled}

    def scripts(kind: str, all_intents: list[list[str]]) -> Iterator[str]:
        for number, intents in enumerate(all_intents):
            yield f"- {kind}: {kind} {number}\n  steps:\n"
            yield from (f"  - intent: {name}\n  - action: utter_{name}\n" for name in intents)

    policies = [{"name": "RulePolicy"}, {"name": "AugmentedMemoizationPolicy", "max_history": 6}]
    files = {
        "domain.yml": json.dumps({"intents": asked + ruled, "responses": responses}, indent=1),
        "config.yml": json.dumps({"policies": policies}),
        "data/stories.yml": "".join(["stories:\n", *scripts("story", story_intents(count))]),
        "data/rules.yml": "".join(["rules:\n", *scripts("rule", [[name] for name in ruled])]),
    }
    (folder / "data").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def story_assistant(count: int, **options: Any) -> Assistant:
    training_seconds(story_project(count))
    return Assistant.load(story_project(count), **options)


def turn_seconds(assistant: Assistant, texts: Any, senders: Iterator[str]) -> float:
    """The mean turn of a conversation, without the NLU. Each call takes the next sender."""
    parses = [assistant.parse(text) for text in texts]

    def converse() -> None:
        sender = next(senders)
        for parse in parses:
            assistant.respond(parse, sender)

    converse()
    return call_seconds(converse) / len(parses)


def home_texts() -> list[str]:
    return [text for text, _ in conversation(0)]


@case("stories: dunnock check", 200, "stories")
def check(size: int) -> float:
    return command_seconds("check", story_project(size))


@case("stories: dunnock train, rules and memoization", 200, "stories")
def compile_stories(size: int) -> float:
    return command_seconds("train", story_project(size))


@case("stories: Assistant.load", 200, "stories")
def load(size: int) -> float:
    folder = story_assistant(size).folder
    assert folder
    return call_seconds(lambda: Assistant.load(folder))


@case("stories: a turn by memoization", 200, "stories")
def story_turn(size: int) -> float:
    assistant, intents = story_assistant(size), story_intents(size)[-1]
    texts = ["/restart", *(f"/{name}" for name in intents)]
    actions = [assistant.respond(text).actions for text in texts]
    assert actions[1:] == [(f"utter_{name}",) for name in intents], actions
    return turn_seconds(assistant, texts, cycle(["one"]))


@case("stories: a turn by rule", 20, "rules")
def rule_turn(size: int) -> float:
    return turn_seconds(story_assistant(size * 10), [f"/rule_{size - 1}"], cycle(["one"]))


@case("dialogue: home's turn, forms and custom actions", 100, "live conversations")
def home_turn(size: int) -> float:
    return _among_conversations(Assistant.load("home"), home_texts(), size)


@case("dialogue: mall's turn, TED and custom actions", 100, "live conversations")
def mall_turn(size: int) -> float:
    return _among_conversations(Assistant.load("mall"), _MALL_VISIT, size)


def _among_conversations(assistant: Assistant, texts: Any, count: int) -> float:
    senders = [f"sender {number}" for number in range(count)]
    for sender in senders:
        assistant.respond(texts[0], sender)
    return turn_seconds(assistant, texts, cycle(senders))


@case("dialogue: home's turn, late in a conversation", 1_000, "earlier turns")
def late_turn(size: int) -> float:
    assistant = Assistant.load("home")
    parses = cycle([assistant.parse(text) for text in home_texts()])
    for _ in range(size):
        assistant.respond(next(parses), "long")
    return turn_seconds(assistant, home_texts(), cycle(["long"]))


@case("dialogue: a turn with one custom action", 10, "events returned")
def custom_action(size: int) -> float:
    events = [SetSlot("requested_slot", None)] * size
    assistant = Assistant.load("home", actions={"action_tell_time": lambda _: events})
    return turn_seconds(assistant, ["what time is it"], cycle(["one"]))


@case("dialogue: a turn, and a look for due timers", 100, "conversations with a timer")
def timers(size: int) -> float:
    assistant = story_assistant(200)
    for number in range(size):
        assistant.apply_events([Remind("rule_0", 3600)], f"sender {number}")
    parse = assistant.parse("/rule_0")
    return call_seconds(lambda: (assistant.respond(parse), assistant.due_senders()))


def conversation_bytes(turns: int) -> int:
    """The memory that one of home's conversations holds after so many turns."""
    assistant, texts = Assistant.load("home"), cycle(home_texts())
    tracemalloc.start()
    for _ in range(turns):
        assistant.respond(next(texts))
    held = tracemalloc.get_traced_memory()[0]
    assistant.end_conversation()
    held -= tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held


if __name__ == "__main__":
    for count in (20, 200, 2_000):
        print(f"A conversation of {count:,} turns holds {conversation_bytes(count) >> 10} KiB.")
