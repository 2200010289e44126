version: "3.1"
intents: [light_on, guide, inform, start_timer, timer_done, ask_name, stop]
entities: [room]
slots:
  room:
    type: text
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: room}
forms:
  light_form:
    required_slots: [room]
actions: [action_light_on, action_guide, action_start_timer, action_stop]
responses:
  utter_ask_room:
  - text: Which room?
  utter_name:
  # The wake word and a command, so that a robot that hears itself gives itself away.
  - text: You can say, Hey robot, take me to the kitchen.
  utter_timer_done:
  - text: The timer has finished.
  utter_default:
  - text: Sorry.
