"""What a dialogue turn costs beyond the NLU, early and late in a conversation, and training time.

    python -m benchmarks.dialogue.costs PROJECT [--turns N] [--scale K]

Custom actions are replaced by functions that do nothing. With --scale, the dialogue is trained
again on K times the stories.
"""

import argparse
import logging
import statistics
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.dialogue.bundles import dialogue_bundle
from benchmarks.dialogue.differential import random_conversations
from dunnock import Assistant, Parse
from dunnock.project.domain import Response
from dunnock.project.project import Project
from dunnock.project.reader import read_project
from dunnock.project.stories import ActionStep, UserStep

ROUNDS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", type=Path)
    parser.add_argument("--turns", type=int, default=20_000)
    parser.add_argument("--scale", type=int, default=1)
    options = parser.parse_args()
    logging.disable(logging.CRITICAL)
    project = read_project(options.project)
    import dunnock_training.policy  # noqa: F401  (so that no figure includes importing TensorFlow)

    for scale in sorted({options.scale, 1}, reverse=True):
        started = time.process_time()
        bundle = dialogue_bundle(multiplied(project, scale))
        print(f"training, {scale} x the stories: {time.process_time() - started:.1f} CPU s")

    custom = [name for name in project.domain.actions if not name.startswith("utter_")]
    actions = {name: lambda context: None for name in custom if name != "action_session_start"}
    assistant = Assistant(bundle, actions=actions)
    # Nothing that would empty the tracker, or a late turn would be an early one.
    talk = [m for c in random_conversations(project, 50, Random(0)) for m in c]
    parses = [assistant.parse(m) for m in talk if m not in ("/restart", "/session_start")]
    report_by_policy(assistant, parses)
    report_by_age(assistant, parses, options.turns)


def microseconds(assistant: Assistant, parse: Parse, sender: str) -> float:
    started = time.process_time_ns()
    assistant.respond(parse, sender)
    return (time.process_time_ns() - started) / 1000


def report_by_policy(assistant: Assistant, parses: list[Parse]) -> None:
    costs: dict[str, list[float]] = {}
    # Timed in a conversation of its own, because reading the tracker would cool the caches.
    timed = [microseconds(assistant, parse, "timed") for parse in parses * 4]
    for parse, cost in zip(parses * 4, timed, strict=True):
        assistant.respond(parse, "by policy")
        events = (assistant.tracker("by policy") or {})["events"]
        heard = max(i for i, event in enumerate(events) if event["event"] == "user")
        runs = [event for event in events[heard:] if event["event"] == "action"]
        kind = (
            "rules" if {run["policy"] for run in runs} <= {"RulePolicy", None} else "stories or TED"
        )
        custom = any(
            run["name"] in assistant.domain.actions for run in runs if run["name"][0] != "u"
        )
        in_form = any(run["name"] in assistant.domain.forms for run in runs)
        detail = ", with a form or custom action" if custom or in_form else ", responses only"
        costs.setdefault(kind + detail, []).append(cost)
    for kind, values in sorted(costs.items()):
        print(f"{kind}: median {statistics.median(values):.0f} µs of {len(values)} turns")


def report_by_age(assistant: Assistant, parses: list[Parse], turns: int) -> None:
    """The same twenty messages, as turns 21 to 40 of new conversations and late in a long one."""
    probe = parses[20:40]
    for index in range(turns):
        assistant.respond(parses[index % len(parses)], "long")
    early, late = [], []
    for round_ in range(ROUNDS):
        for sender, costs in ((f"short {round_}", early), ("long", late)):
            for parse in parses[:20]:
                assistant.respond(parse, sender)
            costs.append(statistics.mean(microseconds(assistant, p, sender) for p in probe))
    print(f"after 20 turns: {statistics.median(early):.0f} µs a turn")
    print(f"after {turns:,} turns: {statistics.median(late):.0f} µs a turn")

    tracemalloc.start()
    for count in (20, turns):
        for index in range(count):
            assistant.respond(parses[index % len(parses)], "measured")
        held = tracemalloc.get_traced_memory()[0]
        assistant.end_conversation("measured")
        freed = held - tracemalloc.get_traced_memory()[0]
        print(f"a conversation of {count:,} turns holds {freed / 1024:.0f} KiB")
    tracemalloc.stop()


def multiplied(project: Project, scale: int) -> Project:
    """Copies of the stories, each opened by a turn of its own so that none is a duplicate."""
    stories = list(project.stories)
    intents, responses = dict(project.domain.intents), dict(project.domain.responses)
    for copy in range(1, scale):
        intents[f"copy_{copy}"], responses[f"utter_copy_{copy}"] = (), (Response("Hello."),)
        for story in project.stories:
            source = story.source
            opening: Any = (
                UserStep(source, f"copy_{copy}"),
                ActionStep(source, f"utter_copy_{copy}"),
            )
            stories.append(replace(story, steps=(*opening, *story.steps)))
    domain = replace(project.domain, intents=intents, responses=responses)
    return replace(project, stories=tuple(stories), domain=domain)


if __name__ == "__main__":
    main()
