"""Plays the same random conversations to Dunnock and to Rasa, and compares every turn.

    python -m benchmarks.dialogue.differential [--rasa-env ENV] [--rasa-projects FOLDER] [--sdk]

Projects are generated from seeds; those in FOLDER are added, without TED. Rasa's answers are kept
under benchmarks/work, so a second run, or one that was cut short, asks it only for what is new.
Every slot is marked to be kept, which turns off one deliberate difference. A conversation is
compared up to the first turn that shows another.

With --sdk, which needs the rasa-sdk extra, both products run sdk_actions.py on the real rasa-sdk.
Each message then has metadata, and what the actions saw and said is compared too.
"""

import argparse
import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import Any

import yaml

from benchmarks.dialogue import scripted_actions
from benchmarks.dialogue.bundles import dialogue_bundle
from benchmarks.dialogue.random_projects import ENTITIES, write_project
from benchmarks.versus_rasa.environment import RASA_VARIABLES, WORK, rasa_python
from dunnock import Assistant, Context, Output, Signal, Turn
from dunnock.dialogue.actions.wire import read_event
from dunnock.dialogue.compiling.expansion import expand
from dunnock.dialogue.events import UserSaid
from dunnock.dialogue.turn import MAX_ACTIONS
from dunnock.errors import ProjectError
from dunnock.project.reader import read_project
from dunnock.records import Reason
from dunnock.schema.domain import Domain
from dunnock.schema.project import Project
from dunnock.schema.stories import SlotStep

HERE = Path(__file__).parent
TURNS = 10
Json = dict[str, Any]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rasa-env", type=Path, help="an environment that has Rasa already")
    parser.add_argument("--rasa-projects", type=Path, help="a folder of real projects")
    parser.add_argument("--projects", type=int, default=66, help="how many to generate")
    parser.add_argument("--conversations", type=int, default=60, help="for each project")
    parser.add_argument("--sdk", action="store_true", help="run real rasa-sdk actions")
    options = parser.parse_args()
    if options.sdk and not find_spec("rasa_sdk"):
        parser.error("--sdk needs the rasa-sdk extra")
    if options.sdk and options.rasa_projects:
        parser.error("--sdk has actions for the generated projects only")
    logging.disable(logging.CRITICAL)

    writers = {f"seed-{n}": partial(write_project, seed=n) for n in range(options.projects)}
    for config in (
        sorted(options.rasa_projects.glob("*/config.yml")) if options.rasa_projects else ()
    ):
        writers[config.parent.name] = partial(copy_without_ted, source=config.parent)
    folders = [prepare(name, write, options) for name, write in writers.items()]
    if new := [folder for folder in folders if not (folder / "rasa.json").exists()]:
        print(f"Asking Rasa about {len(new)} projects", file=sys.stderr)
        subprocess.run(
            [rasa_python(options.rasa_env), HERE / "rasa_side.py", *new],
            env=os.environ | RASA_VARIABLES | {"RASA_MAX_CACHE_SIZE": "0", "LOG_LEVEL": "ERROR"},
            cwd=WORK,
            stdout=subprocess.DEVNULL,
            check=True,
        )
    counts = sum(map(compare, folders), Counter())
    for name, count in sorted(counts.items()):
        print(f"{count:7,} {name}")
    print(f"{counts['disagreements']} disagreements")
    return int(counts["disagreements"] > 0)


def copy_without_ted(folder: Path, source: Path) -> None:
    for path in (*source.glob("domain.yml"), *source.glob("d[ao]*/**/*.yml")):
        (folder / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.relative_to(source))
    policies = yaml.safe_load((source / "config.yml").read_text())["policies"]
    kept = [p for p in policies if p["name"].endswith(("RulePolicy", "MemoizationPolicy"))]
    (folder / "config.yml").write_text(yaml.dump({"language": "en", "policies": kept}))


def prepare(name: str, write: Any, options: argparse.Namespace) -> Path:
    """Write a project and its conversations to a folder named after their contents."""
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        write(draft)
        if options.sdk:
            shutil.copyfile(HERE / "sdk_actions.py", draft / "actions.py")
            shutil.copy(HERE / "scripted_actions.py", draft)
        project = read_project(draft)
        conversations = random_conversations(project, options.conversations, Random(name))
        (draft / "conversations.json").write_text(json.dumps(conversations))
        files = [*sorted(filter(Path.is_file, draft.rglob("*"))), HERE / "scripted_actions.py"]
        digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:10]
        folder = WORK / "differential" / f"{name}-{digest}"
        return folder if folder.exists() else Path(shutil.copytree(draft, folder))


def random_conversations(project: Project, count: int, random: Random) -> list[list[str]]:
    """Stretches of the project's own stories and rules, among messages drawn at random."""
    domain = project.domain
    scripts = [
        [
            _message(event.parse.intent.name, {e.entity: e.value for e in event.parse.entities})
            for _, event in path.lines
            if isinstance(event, UserSaid)
        ]
        for written in (project.stories, project.rules)
        for path in expand(written, domain)
    ]
    entities = list(domain.entities)

    def any_message() -> str:
        if random.random() < 0.08:
            return "/" + random.choice(["back", "restart", "session_start", "nlu_fallback"])
        informs = "inform" in domain.intents and random.random() < 0.4
        names = random.sample(entities, min(random.randint(0, 2) + informs, len(entities)))
        values = {name: random.choice(ENTITIES.get(name, ["one", "two"])) for name in names}
        return _message("inform" if informs else random.choice(list(domain.intents)), values)

    conversations = []
    for _ in range(count):
        messages: list[str] = []
        while len(messages) < TURNS:
            for message in random.choice(scripts):
                messages += [any_message(), message] if random.random() < 0.15 else [message]
            messages += [any_message() for _ in range(random.randint(0, 2))]
        conversations.append(messages[:TURNS])
    return conversations


def _message(intent: str, entities: Json) -> str:
    return f"/{intent}{json.dumps(entities) if entities else ''}"


def scripted(name: str, context: Context) -> list[Output | None]:
    events = scripted_actions.run(
        name, context.parse.intent.name, context.slots, context.candidates
    )
    return [Signal.REJECT] if events is None else [read_event(event, 0) for event in events]


def compare(folder: Path) -> Counter[str]:
    project, recorded = read_project(folder), json.loads((folder / "rasa.json").read_text())
    slots = {name: replace(slot, keep=True) for name, slot in project.domain.slots.items()}
    domain = replace(project.domain, slots=slots)
    try:
        bundle = dialogue_bundle(replace(project, domain=domain))
    except ProjectError as error:
        if isinstance(recorded, str):
            return Counter(["projects that both refuse"])
        if has_rule_on_unset_list(project):
            return Counter(["projects left out: Rasa misreads `null` for a list slot"])
        print(f"{folder}: only Dunnock refuses it: {error}")
        return Counter(["disagreements"])
    if isinstance(recorded, str):
        print(f"{folder}: only Rasa refuses it: {recorded}")
        return Counter(["disagreements"])

    custom = [name for name in domain.actions if name != "action_session_start"]
    actions = {name: partial(scripted, name) for name in custom if not name.startswith("utter_")}
    uses_sdk = (folder / "actions.py").exists()
    assistant = Assistant(bundle, folder) if uses_sdk else Assistant(bundle, actions=actions)
    counts = Counter(["projects"])
    conversations = json.loads((folder / "conversations.json").read_text())
    for sender, (messages, expected_turns) in enumerate(zip(conversations, recorded, strict=True)):
        counts["conversations"] += 1
        actions_so_far: list[str] = []
        for number, (message, expected) in enumerate(zip(messages, expected_turns, strict=True)):
            form_before = _open_form(assistant, str(sender))
            metadata = scripted_actions.metadata(number) if uses_sdk else None
            turn = assistant.respond(message, str(sender), metadata=metadata)
            actions_so_far += turn.actions
            set_slots = {name: value for name, value in turn.slots.items() if value is not None}
            found = {"actions": list(turn.actions), "slots": set_slots}
            if uses_sdk:
                found["reports"] = scripted_actions.reports(
                    assistant.tracker(str(sender))["events"]
                )
                counts["reports by actions"] += len(found["reports"])
            if found == expected:
                counts["turns that agree"] += 1
                continue
            reason = deliberate_difference(turn, expected, form_before, actions_so_far, domain)
            counts[f"conversations cut short: {reason}" if reason else "disagreements"] += 1
            if not reason:
                print(folder, *messages[: number + 1], expected, found, sep="\n  ")
            break
    return counts


def _open_form(assistant: Assistant, sender: str) -> str | None:
    tracker = assistant.tracker(sender)
    return tracker and tracker["active_loop"].get("name")


def deliberate_difference(
    turn: Turn, expected: Json, form: str | None, so_far: list[str], domain: Domain
) -> str | None:
    """Which of the differences in docs/coming-from-rasa.md a turn shows, if any."""
    rasa_actions = expected["actions"]
    if len(rasa_actions) >= MAX_ACTIONS and list(turn.actions[:MAX_ACTIONS]) == rasa_actions:
        return "Rasa stops after ten actions"
    if (
        rasa_actions[:1] == [form] != list(turn.actions[:1])
        and "action_deactivate_loop" in turn.actions
    ):
        return "a rule ends the form"
    is_held = turn.parse.reason in (Reason.NOTHING_ASKED, Reason.STOP_WORD)
    if (
        "reports" in expected
        and is_held
        and list(turn.actions) == rasa_actions[: len(turn.actions)]
    ):
        return "a stray yes, or a stop that completes a form, starts no rasa-sdk action"
    if turn.parse.intent.name == "nlu_fallback" and turn.parse.entities:
        return "a rejected message fills no slot"
    intent = turn.parse.intent.name
    unfilled = {name: v for name, v in expected["slots"].items() if turn.slots.get(name) != v}
    if intent == "stop" and any(
        v in (turn.parse.text, [turn.parse.text]) for v in unfilled.values()
    ):
        return "a stop is no text"
    required = {name for other in domain.forms.values() for name in other.required_slots}
    # The core fallback unsets the slot again, so Rasa's record may not show it.
    filled = required if rasa_actions == ["action_default_fallback"] else required & unfilled.keys()
    if intent == "affirm" and any(
        mapping.type == "from_intent" and intent in mapping.intents
        for name in filled
        for mapping in domain.slots[name].mappings
    ):
        return "a yes fills no slot that is yet to be asked for"
    if rasa_actions == list(turn.actions) == ["action_session_start"] and "action_clear" in so_far:
        return "Rasa's new session brings back slots that were reset"
    return None


def has_rule_on_unset_list(project: Project) -> bool:
    return any(
        value is None and project.domain.slots[name].type == "list"
        for rule in project.rules
        for condition in rule.conditions
        if isinstance(condition, SlotStep)
        for name, value in condition.slots
    )


if __name__ == "__main__":
    sys.exit(main())
