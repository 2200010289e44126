version: "3.1"

rules:
- rule: find out where to go
  steps:
  - intent: go
  - action: go_form
  - active_loop: go_form

- rule: go there
  condition:
  - active_loop: go_form
  steps:
  - action: go_form
  - active_loop: null
  - action: action_go

- rule: a place alone is an offer to go there
  condition:
  - active_loop: null
  steps:
  - intent: inform
  - action: go_form
  - active_loop: go_form

- rule: stop
  steps:
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_stop

- rule: a no drops the form
  steps:
  - intent: deny
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_okay

- rule: a yes that answers nothing
  steps:
  - intent: affirm
  - action: utter_okay

- rule: go on after a stop
  steps:
  - intent: resume
  - action: action_resume

- rule: report an arrival
  steps:
  - intent: arrived
  - action: action_report_trip

- rule: report a failure
  steps:
  - intent: blocked
  - action: action_report_trip

- rule: note the battery's level
  steps:
  - intent: battery_level
  - action: action_note_battery

- rule: tell the battery's level
  steps:
  - intent: ask_battery
  - action: action_tell_battery

- rule: list the places
  steps:
  - intent: ask_places
  - action: action_tell_places

- rule: greet
  steps:
  - intent: greet
  - action: utter_greet

- rule: take thanks
  steps:
  - intent: thank
  - action: utter_welcome

- rule: decline all else
  steps:
  - intent: out_of_scope
  - action: utter_out_of_scope
