import pytest

DOMAIN = """
intents: [hi, menu, bye]
entities: [name, tier]
slots:
  name: {type: any, mappings: [{type: from_entity, entity: name}]}
  tier: {type: any, mappings: [{type: from_entity, entity: tier}]}
responses:
  utter_hi:
  - text: "Hi {name}!"
  - text: "Hi stranger!"
    channel: lobby
  - text: "Welcome back, {name}."
    condition: [{type: slot, name: tier, value: gold}]
  utter_bye: [text: "Bye {name}.", text: Goodbye.]
  utter_menu:
  - text: Choose.
    buttons:
    - {title: "{name}", payload: '/hi{{"name": "{name}"}}'}
    - {title: x, payload: '/hi{"tier": "x"}'}
    custom: {card: {lines: ["{name}", 3]}}
"""
DATA = """
rules:
- {rule: hi, steps: [intent: hi, action: utter_hi]}
- {rule: bye, steps: [intent: bye, action: utter_bye]}
- {rule: menu, steps: [intent: menu, action: utter_menu]}
"""


@pytest.fixture(scope="module")
def assistant(build):
    return build(DOMAIN, DATA)


@pytest.mark.parametrize(
    ("message", "channel", "said"),
    [
        ('/hi{"name": "Ann"}', None, "Hi Ann!"),
        ("/hi", None, "Hi!"),
        ('/hi{"name": "{tier}"}', None, "Hi {tier}!"),
        ('/hi{"name": "Ann", "tier": "GOLD"}', "phone", "Welcome back, Ann."),
        ('/hi{"name": "Ann", "tier": "gold"}', "lobby", "Hi stranger!"),
    ],
)
def test_wording_follows_channel_conditions_and_slots(assistant, says, message, channel, said):
    assert says(assistant, "/restart", message, channel=channel) == said


def test_a_wording_with_an_unset_slot_is_passed_over(assistant, says):
    assert {says(assistant, "/restart", "/bye") for _ in range(20)} == {"Goodbye."}
    assert {says(assistant, '/bye{"name": "Al"}') for _ in range(20)} == {"Goodbye.", "Bye Al."}


def test_buttons_and_payloads_are_filled(assistant):
    (reply,) = assistant.respond('/menu{"name": "Ann"}').replies
    assert [button["payload"] for button in reply.buttons] == [
        '/hi{"name": "Ann"}',
        '/hi{"tier": "x"}',
    ]
    assert reply.custom == {"card": {"lines": ["Ann", 3]}}
