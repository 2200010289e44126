version: "3.1"

rules:
- rule: go_to
  steps:
  - intent: go_to
  - action: action_act

- rule: fetch
  steps:
  - intent: fetch
  - action: action_act

- rule: follow
  steps:
  - intent: follow
  - action: action_act

- rule: stop
  steps:
  - intent: stop
  - action: action_act

- rule: resume
  steps:
  - intent: resume
  - action: action_act

- rule: dock
  steps:
  - intent: dock
  - action: action_act

- rule: open_drawer
  steps:
  - intent: open_drawer
  - action: action_act

- rule: close_drawer
  steps:
  - intent: close_drawer
  - action: action_act

- rule: ask_battery
  steps:
  - intent: ask_battery
  - action: utter_battery

- rule: ask_position
  steps:
  - intent: ask_position
  - action: utter_position

- rule: greet
  steps:
  - intent: greet
  - action: utter_greet

- rule: thank
  steps:
  - intent: thank
  - action: utter_thank

