"""Two small robots: `courier` is trained for real, and `small` has rules alone."""

from pathlib import Path

import pytest

from dunnock import Assistant, Confirm, Effect
from dunnock.project.reader import read_project
from dunnock_training.train import train

FOLDER = Path(__file__).with_name("courier")


@pytest.fixture(scope="session")
def bundle():
    return train(read_project(FOLDER))


@pytest.fixture
def courier(bundle, clock):
    return Assistant(bundle, FOLDER, clock=clock)


SMALL_DOMAIN = """
intents: [go, pay, tell, inform, affirm, stop, blocked, fall: {urgent: true}]
entities: [room]
effects: [go: {failed: blocked}, lift: {failed: blocked}, pay: {confirm: true}]
slots:
  room: {type: any, mappings: [{type: from_entity, entity: room}]}
  is_sure: {type: any, mappings: [{type: from_intent, intent: affirm, value: true}]}
  words: {type: any, mappings: [{type: from_text, conditions: [{active_loop: tell_form, requested_slot: words}]}]}
forms:
  go_form: {required_slots: [room, is_sure]}
  pay_form: {required_slots: [is_sure]}
  tell_form: {required_slots: [room, words]}
responses:
  utter_ask_room: [text: "Where?"]
  utter_ask_is_sure: [text: "Room {room}? Say yes to go or no to cancel."]
  utter_ask_words: [text: "What?"]
  utter_more: [text: "Anything else?"]
actions: [action_go, action_pay, action_tell, action_stop, action_fall]
"""  # noqa: E501

SMALL_RULES = "rules:\n" + "".join(
    f"- {{rule: {name}, steps: [intent: {name}, action: {name}_form, active_loop: {name}_form]}}\n"
    f"- {{rule: do {name}, condition: [active_loop: {name}_form], steps: [action: {name}_form, "
    f"active_loop: null, action: action_{name}, action: utter_more]}}\n"
    for name in ("go", "pay", "tell")
)

SMALL_RULES += "- {rule: stop, steps: [intent: stop, action: action_stop]}\n"

SMALL_RULES += "- {rule: fall, steps: [intent: fall, action: action_fall]}\n"


@pytest.fixture
def small(build):
    """Makes a robot of rules alone. Keyword arguments replace its actions."""

    def tell(context):
        data = {name: context.slots[name] for name in ("room", "words")}
        return Confirm(f"Tell {data['room']}: {data['words']}?", Effect("tell", data))

    usual = {
        "action_go": lambda _: Effect("go"),
        "action_pay": lambda _: Effect("pay", {"euros": 90}),
        "action_tell": tell,
        "action_stop": lambda _: "Stopped.",
        "action_fall": lambda _: Confirm("Shall I call someone?", Effect("call")),
    }
    return lambda **actions: build(SMALL_DOMAIN, SMALL_RULES, actions=usual | actions)
