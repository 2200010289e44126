"""Fixtures that make, install and run assistants, for the tests of `hosting` and `device`."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from dunnock.device.update import update
from dunnock.hosting.locating import locate
from dunnock.project.reader import read_project
from dunnock.speech.audio import resample
from dunnock.speech.synthesis import Espeak
from dunnock.system.published import is_downloaded
from dunnock_training.train import train

DOMAIN = """
intents: [version, book, inform, unlock, affirm, set_timer, ring, work, crash, teach]
entities: [room, people]
slots:
  room: {type: text, mappings: [{type: from_entity, entity: room}]}
  people: {type: any, mappings: [{type: from_entity, entity: people}]}
forms:
  booking_form: {required_slots: [room, people]}
responses:
  utter_ask_room: [{text: "Which room?"}]
  utter_ask_people: [{text: "For how many?"}]
  utter_booked: [{text: "Booked the {room}."}]
  utter_sure: [{text: "Are you sure?"}]
  utter_ring: [{text: Time is up.}]
actions: [action_version, action_unlock, action_set_timer, action_work, action_crash, action_teach]
"""
FORM_RULES = """
- {rule: book, steps: [intent: book, action: booking_form, active_loop: booking_form]}
- rule: booked
  condition: [active_loop: booking_form]
  steps: [action: booking_form, active_loop: null, action: utter_booked]
"""
RING_RULE = "- {rule: ring, steps: [intent: ring, action: utter_ring]}\n"
DATA = f"""
stories:
- story: unlock
  steps: [intent: unlock, action: utter_sure, intent: affirm, action: action_unlock]
rules:
- {{rule: version, steps: [intent: version, action: action_version]}}
- {{rule: timer, steps: [intent: set_timer, action: action_set_timer]}}
- {{rule: work, steps: [intent: work, action: action_work]}}
- {{rule: crash, steps: [intent: crash, action: action_crash]}}
- {{rule: teach, steps: [intent: teach, action: action_teach]}}
{RING_RULE}{FORM_RULES}"""
ACTIONS = """
from dunnock import Effect, Remind, action

VERSION = "{version}"
seen = []

def setup(given):
    global assistant
    assistant = given
    assistant.add_effect_handler(lambda effect: seen.append(effect.name))

def hand_over():
    return list(seen)

def take_over(earlier):
    seen[:0] = earlier

@action
def action_version(context):
    return f"{{VERSION}} {{len(seen)}}" if context.entity("people") else VERSION

@action
def action_unlock(context):
    return Effect("unlock")

@action
def action_set_timer(context):
    return Remind("ring", 600, keep=True)

@action
def action_work(context):
    return [Effect("work"), VERSION]

@action
def action_crash(context):
    return int(context.entity("room"))

@action
def action_teach(context):
    assistant.set_values("room", [context.entity("room")])
"""
WITHOUT_FORM = (("forms:\n  booking_form: {required_slots: [room, people]}", ""), (FORM_RULES, ""))
CHANGES = {
    "same": (),
    "no form": WITHOUT_FORM,
    "no people": (("  people: {type: any", "  guests: {type: any"), ("ask_people", "ask_guests"),
                  ("required_slots: [room, people]", "required_slots: [room, guests]")),
    "no room": (*WITHOUT_FORM, ("room: {type", "hall: {type"), ("{room}", "{hall}")),
    "room list": (("room: {type: text", "room: {type: list"),),
    "no ring": ((" ring, work", " work"), (RING_RULE, "")),
    "german": (("language: en", "language: de"),),
}  # fmt: skip


@pytest.fixture(scope="session")
def make(tmp_path_factory):
    """Makes a small trained project with no network in it. `/version` answers with `version`."""
    bundles = {}

    def project(version, change="same", code=""):
        folder = tmp_path_factory.mktemp("project")
        (folder / "data").mkdir()
        config = "language: en\npolicies: [{name: RulePolicy}, {name: AugmentedMemoizationPolicy}]"
        for name, text in {
            "domain.yml": DOMAIN,
            "data/all.yml": DATA,
            "config.yml": config,
        }.items():
            for old, new in CHANGES[change]:
                text = text.replace(old, new)
            (folder / name).write_text(text)
        if change not in bundles:
            bundles[change] = train(read_project(folder))
        bundles[change].write(folder / "assistant.bundle")
        (folder / "actions.py").write_text(ACTIONS.format(version=version) + code)
        return folder

    return project


@pytest.fixture
def copy_of(tmp_path):
    """Copies a shipped assistant. Copies with different names differ."""

    def copy(shipped, name):
        ignored = shutil.ignore_patterns("__pycache__", "*.checkpoint")
        folder = shutil.copytree(locate(shipped)[1], tmp_path / name, ignore=ignored)
        (folder / "name.txt").write_text(name)
        return folder

    return copy


@pytest.fixture
def installed(tmp_path):
    return tmp_path / "installed"


@pytest.fixture
def install(installed):
    """Updates with no self-test, which the tests of the command cover."""
    return lambda source: update(installed, source, lambda _: None)


@pytest.fixture(scope="session")
def says():
    def converse(assistant, *messages, sender="default"):
        turns = [assistant.respond(message, sender) for message in messages]
        return " ".join(reply.text for reply in turns[-1].replies)

    return converse


@pytest.fixture
def running(tmp_path, wait_until):
    """Starts a command as systemd would, with both its outputs in one "journal"."""

    @contextmanager
    def start(*arguments, env=os.environ, prefix=()):
        path = tmp_path / "journal"
        with path.open("w") as journal:
            status = os.fstat(journal.fileno())
            process = subprocess.Popen(
                [*map(str, prefix), sys.executable, "-m", "dunnock", *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=journal,
                stderr=journal,
                env={**env, "JOURNAL_STREAM": f"{status.st_dev}:{status.st_ino}"},
                start_new_session=True,
            )

        def wait_for(text):
            wait_until(lambda: text in path.read_text() or process.poll() is not None)
            assert text in path.read_text()
            return next(line for line in path.read_text().splitlines() if text in line)

        def say(sender, message):
            body = json.dumps({"sender": sender, "message": message}).encode()
            request = urllib.request.Request(
                f"{ready.split()[-1]}/webhooks/rest/webhook",
                body,
                {"Content-Type": "application/json"},
            )
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(request, timeout=90) as answer:
                return " ".join(reply["text"] for reply in json.load(answer))

        try:
            ready = wait_for("Ready")
            yield SimpleNamespace(process=process, log=path.read_text, wait_for=wait_for, say=say)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, 9)
            process.wait()

    return start


@pytest.fixture(scope="session")
def can_speak(require_program, unavailable):
    require_program("espeak-ng")
    if not is_downloaded("moonshine-base"):
        unavailable("needs: dunnock download")


@pytest.fixture
def room(checkout, require_program, can_speak):
    """A private sound server with robot_microphone and robot_speaker. `room.say` speaks in it."""

    def say(*parts):
        sounds = [resample(s.samples / np.float32(32768), s.rate) for s in map(Espeak(), parts)]
        room.speak(np.concatenate([np.pad(sound, (8000, 0)) for sound in sounds]))

    for program in ("pulseaudio", "pactl", "paplay"):
        require_program(program)
    rig = runpy.run_path(str(checkout / "benchmarks/voice_loop/virtual_room.py"))
    # pytest's own folders can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder, rig["VirtualRoom"](Path(folder)) as room:
        room.say = say
        yield room
