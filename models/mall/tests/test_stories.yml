version: "3.1"

# None of these conversations is in data/stories.yml.
stories:
- story: from offers to a shop, with small talk and the time
  steps:
  - intent: ask_offers
  - action: action_tell_offer
  - intent: ask_time
  - action: action_tell_time
  - intent: another
  - action: action_tell_offer
  - intent: ask_way
  - action: action_tell_way
  - intent: chat
  - action: utter_chat

- story: a name after hours, out of scope and small talk
  steps:
  - intent: find_place
  - action: action_find_place
  - intent: another
  - action: action_find_another
  - intent: ask_hours
  - action: action_tell_hours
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
  - intent: another
  - action: action_find_another
  - intent: stop
  - action: action_stop
  - intent: affirm
  - action: utter_okay

- story: where to go, after a step-free request
  steps:
  - intent: step_free
  - action: action_tell_way
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: chat
  - action: utter_chat
  - action: utter_ask_destination
  - intent: inform
  - action: action_guide
  - slot_was_set: [asked_where: false]
  - intent: arrived
  - action: action_end_trip
  - intent: ask_hours
  - action: action_tell_hours

- story: an emergency in the middle of a task
  steps:
  - intent: find_place
  - action: action_find_place
  - intent: emergency
  - action: action_call_staff
  - intent: thank
  - action: utter_welcome
  - intent: chat
  - action: utter_chat
