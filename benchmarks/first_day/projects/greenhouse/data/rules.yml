version: "3.1"

rules:
- rule: water
  steps:
  - intent: water
  - action: action_act

- rule: mow
  steps:
  - intent: mow
  - action: action_act

- rule: switch_on
  steps:
  - intent: switch_on
  - action: action_act

- rule: switch_off
  steps:
  - intent: switch_off
  - action: action_act

- rule: open_vents
  steps:
  - intent: open_vents
  - action: action_act

- rule: close_vents
  steps:
  - intent: close_vents
  - action: action_act

- rule: take_photo
  steps:
  - intent: take_photo
  - action: action_act

- rule: stop
  steps:
  - intent: stop
  - action: action_act

- rule: ask_temperature
  steps:
  - intent: ask_temperature
  - action: utter_temperature

- rule: ask_moisture
  steps:
  - intent: ask_moisture
  - action: utter_moisture

- rule: greet
  steps:
  - intent: greet
  - action: utter_greet

- rule: goodbye
  steps:
  - intent: goodbye
  - action: utter_goodbye

