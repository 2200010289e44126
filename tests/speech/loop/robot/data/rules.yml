version: "3.1"
rules:
- rule: ask for the room
  steps:
  - intent: light_on
  - action: light_form
  - active_loop: light_form
- rule: switch the light
  condition:
  - active_loop: light_form
  steps:
  - action: light_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: action_light_on
- rule: guide
  steps: [{intent: guide}, {action: action_guide}]
- rule: start a timer
  steps: [{intent: start_timer}, {action: action_start_timer}]
- rule: ring
  steps: [{intent: timer_done}, {action: utter_timer_done}]
- rule: name
  steps: [{intent: ask_name}, {action: utter_name}]
- rule: stop
  steps: [{intent: stop}, {action: action_stop}]
