version: "3.1"

# None of these conversations is in data/stories.yml.
stories:
- story: from offers to a shop, with small talk and the time
  steps:
  - intent: ask_offers
  - action: action_tell_offer
  - slot_was_set: [asked: null]
  - intent: ask_time
  - action: action_tell_time
  - intent: another
  - action: action_tell_offer
  - intent: ask_way
  - action: action_tell_way
  - slot_was_set: [asked: escort]
  - intent: chat
  - action: utter_chat
  - action: action_ask_again
  - intent: affirm
  - action: action_guide
  - slot_was_set: [asked: null]

- story: a name after hours, out of scope and small talk
  steps:
  - intent: find_place
  - action: action_find_place
  - slot_was_set: [asked: escort]
  - intent: another
  - action: action_find_another
  - slot_was_set: [asked: escort]
  - intent: ask_hours
  - action: action_tell_hours
  - slot_was_set: [asked: null]
  - intent: out_of_scope
  - action: utter_out_of_scope
  - intent: chat
  - action: utter_chat
  - intent: inform
  - action: action_tell_hours

- story: stop, and then yes means nothing
  steps:
  - intent: find_place
  - action: action_find_place
  - slot_was_set: [asked: escort]
  - intent: another
  - action: action_find_another
  - slot_was_set: [asked: escort]
  - intent: stop
  - action: action_stop
  - slot_was_set: [asked: null]
  - intent: affirm
  - action: utter_okay

- story: where to go, after a step-free request
  steps:
  - intent: step_free
  - action: action_tell_way
  - slot_was_set: [asked: null]
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked: destination]
  - intent: chat
  - action: utter_chat
  - action: action_ask_again
  - intent: inform
  - action: action_guide
  - slot_was_set: [asked: null]
  - intent: arrived
  - action: action_arrive
  - intent: ask_hours
  - action: action_tell_hours
  - slot_was_set: [asked: null]

- story: an emergency in the middle of a task
  steps:
  - intent: find_place
  - action: action_find_place
  - slot_was_set: [asked: escort]
  - intent: emergency
  - action: action_call_staff
  - slot_was_set: [asked: null]
  - intent: thank
  - action: action_accept_thanks
  - slot_was_set: [asked: null]
  - intent: chat
  - action: utter_chat
