import itertools
import textwrap
from random import Random

import pytest

from dunnock import Assistant
from dunnock.project.reader import read_project
from dunnock.records import Entity, Frame, Intent, Parse
from dunnock_training.train import train

LOOKUP_POLICIES = "policies: [{name: RulePolicy}, {name: MemoizationPolicy}]"

ROBOT_DOMAIN = """
intents: [greet, joke, switch_on, book, inform, stop, halt, affirm, deny, unlock, set_timer,
          timer_done, leave_note, arrived, faq]
entities: [room, number, label]
slots:
  room: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: room}]}
  people:
    type: float
    influence_conversation: false
    mappings: [{type: from_entity, entity: number, intent: [inform, book, stop]}]
  note:
    type: text
    influence_conversation: false
    mappings: [{type: from_text, conditions: [{active_loop: note_form, requested_slot: note}]}]
forms:
  booking_form: {required_slots: [room, people]}
  note_form: {required_slots: [note]}
responses:
  utter_hello: [{text: Hello.}]
  utter_joke: [{text: Knock knock.}]
  utter_done: [{text: Done.}]
  utter_ask_room: [{text: "Which room?"}]
  utter_ask_people: [{text: "For how many?"}]
  utter_ask_note: [{text: "What shall I write?"}]
  utter_booked: [{text: "Booked the {room} for {people}."}]
  utter_noted: [{text: "Noted: {note}"}]
  utter_stopped: [{text: Stopped.}]
  utter_sure: [{text: "Are you sure?"}]
  utter_ring: [{text: Time is up.}]
  utter_faq/hours: [{text: Nine to five.}]
  utter_faq/name: [{text: Dunnock.}]
actions: [action_switch_on, action_book, action_unlock, action_set_timer, action_halt]
"""
ROBOT_DATA = """
rules:
- {rule: greet, steps: [intent: greet, action: utter_hello]}
- {rule: joke, steps: [intent: joke, action: utter_joke]}
- {rule: faq, steps: [intent: faq, action: utter_faq]}
- {rule: light, steps: [intent: switch_on, action: action_switch_on, action: utter_done]}
- {rule: timer, steps: [intent: set_timer, action: action_set_timer]}
- {rule: ring, steps: [intent: timer_done, action: utter_ring]}
- {rule: halt, steps: [intent: halt, action: action_halt]}
- {rule: book, steps: [intent: book, action: booking_form, active_loop: booking_form]}
- rule: booked
  condition: [active_loop: booking_form]
  steps: [action: booking_form, active_loop: null, action: action_book, action: utter_booked]
- {rule: note, steps: [intent: leave_note, action: note_form, active_loop: note_form]}
- rule: noted
  condition: [active_loop: note_form]
  steps: [action: note_form, active_loop: null, action: utter_noted]
- rule: stop
  steps: [intent: stop, action: action_deactivate_loop, active_loop: null, action: utter_stopped]
stories:
- story: unlock
  steps:
  - intent: unlock
  - action: utter_sure
  - intent: affirm
  - action: action_unlock
  - action: utter_done
"""


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def write_project(tmp_path_factory):
    def write(domain, data, config=LOOKUP_POLICIES):
        folder = tmp_path_factory.mktemp("project")
        (folder / "data").mkdir()
        for name, text in {
            "domain.yml": domain,
            "data/all.yml": data,
            "config.yml": config,
        }.items():
            (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
        return folder

    return write


@pytest.fixture(scope="session")
def build(write_project):
    """Trains a project given as YAML texts."""

    def trained(domain, data, config=LOOKUP_POLICIES, **options):
        bundle = train(read_project(write_project(domain, data, config)))
        return Assistant(bundle, random=Random(0), **options)

    return trained


@pytest.fixture(scope="session")
def robot_files():
    return ROBOT_DOMAIN, ROBOT_DATA


@pytest.fixture(scope="session")
def robot_bundle(build):
    return build(ROBOT_DOMAIN, ROBOT_DATA).bundle


@pytest.fixture
def robot(robot_bundle, clock):
    """Makes the test robot. Keyword arguments are options or, by their names, actions."""
    from dunnock import Effect, Remind

    def make(bundle=robot_bundle, **options):
        actions = {
            "action_switch_on": lambda c: Effect("turn_on", {"room": c.entity("room")}),
            "action_book": lambda c: Effect("book", {"people": c.slots["people"]}),
            "action_unlock": lambda c: Effect("unlock"),
            "action_halt": lambda c: Effect("halt"),
            "action_set_timer": lambda c: Remind(
                "timer_done", c.entity("number"), name=c.entity("label")
            ),
        }
        for name in [name for name in options if callable(options[name]) and name != "on_effect"]:
            actions[name] = options.pop(name)
        return Assistant(bundle, actions=actions, clock=clock, **options)

    return make


@pytest.fixture(scope="session")
def heard():
    """Makes a parse as the NLU would. An entity is (name, words) or (name, words, value)."""

    def parse(text, intent, *entities, negated=False, guess=None):
        found = []
        for name, words, value in (itertools.islice((*e, e[1]), 3) for e in entities):
            start, options = text.index(words), value if isinstance(value, tuple) else ()
            span = (name, start, start + len(words))
            found.append(Entity(*span, words if options else value, "test", candidates=options))
        frame = Frame(intent, negated, 0, len(text), tuple(found))
        frames = () if intent == "nlu_fallback" else (frame,)
        ranking = (Intent(guess or intent, 0.9),)
        return Parse(text, Intent(intent, 0.9), ranking, tuple(found), frames)

    return parse


@pytest.fixture(scope="session")
def says():
    """Sends messages in turn, and gives all that the assistant says to the last."""

    def converse(assistant, *messages, **options):
        turns = [assistant.respond(message, **options) for message in messages]
        return " ".join(reply.text for reply in turns[-1].replies)

    return converse
