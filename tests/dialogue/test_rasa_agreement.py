"""Turns on which Dunnock once disagreed with Rasa 3.6.21. The expected actions are Rasa's."""

import pytest

FORM_THEN_STORY = """
rules:
- {rule: start, steps: [intent: order, action: order_form, active_loop: order_form]}
- rule: submit
  condition: [active_loop: order_form]
  steps: [action: order_form, active_loop: null, action: utter_ordered]
stories:
- {story: tell, steps: [intent: tell, action: utter_told]}
- story: doubt
  steps: [intent: order, action: order_form, active_loop: order_form, intent: doubt,
          action: utter_told, action: order_form, active_loop: order_form]
"""
DOMAIN = """
intents: [order, tell, doubt]
entities: [item]
slots:
  item: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: item}]}
forms: {order_form: {required_slots: [item]}}
responses: {utter_ordered: [text: Done.], utter_told: [text: Told.], utter_ask_item: [text: What?]}
"""
AUGMENTED = "policies: [{name: RulePolicy}, {name: AugmentedMemoizationPolicy, max_history: 3}]"


@pytest.mark.parametrize(
    ("data", "messages", "actions"),
    [
        pytest.param(
            FORM_THEN_STORY,
            ['/order{"item": "tea"}', "/tell"],
            ("utter_told",),
            id="a story starts after a turn whose second half is hidden",
        ),
    ],
)
def test_the_last_turn_is_as_in_rasa(build, data, messages, actions):
    assistant = build(DOMAIN, data, AUGMENTED)
    assert [assistant.respond(message).actions for message in messages][-1] == actions
