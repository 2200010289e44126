"""Disagreements with Rasa 3.6.21 that the differential run has found."""

from dunnock import Signal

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


def test_as_in_rasa_a_story_starts_after_a_turn_whose_second_half_is_hidden(build, says):
    assistant = build(DOMAIN, FORM_THEN_STORY, AUGMENTED)
    assert says(assistant, '/order{"item": "tea"}', "/tell") == "Told."


def test_unlike_in_rasa_a_new_session_leaves_reset_slots_reset(robot):
    assistant = robot(action_halt=lambda context: Signal.RESET_SLOTS)
    for message in ('/switch_on{"room": "hall"}', "/halt", "/session_start"):
        turn = assistant.respond(message)
    assert turn.slots["room"] is None


def test_unlike_in_rasa_null_means_unset_for_a_list_slot(build, says):
    assistant = build(
        """
        intents: [list]
        entities: [item]
        slots: {items: {type: list, mappings: [{type: from_entity, entity: item}]}}
        responses: {utter_empty: [text: Empty.], utter_items: [text: "{items}"]}
        """,
        """
        rules:
        - rule: empty
          condition: [slot_was_set: [items: null]]
          steps: [intent: list, action: utter_empty]
        - rule: full
          condition: [slot_was_set: [items]]
          steps: [intent: list, action: utter_items]
        """,
    )
    assert says(assistant, "/list") == "Empty."
    assert says(assistant, '/list{"item": ["tea", "jam"]}') == "tea, jam"
