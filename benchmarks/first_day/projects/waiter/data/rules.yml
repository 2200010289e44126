version: "3.1"

rules:
- rule: order
  steps:
  - intent: order
  - action: action_act

- rule: cancel_order
  steps:
  - intent: cancel_order
  - action: action_act

- rule: bring_supply
  steps:
  - intent: bring_supply
  - action: action_act

- rule: clear_table
  steps:
  - intent: clear_table
  - action: action_act

- rule: go_to_table
  steps:
  - intent: go_to_table
  - action: action_act

- rule: request_bill
  steps:
  - intent: request_bill
  - action: action_act

- rule: call_waiter
  steps:
  - intent: call_waiter
  - action: action_act

- rule: stop
  steps:
  - intent: stop
  - action: action_act

- rule: ask_menu
  steps:
  - intent: ask_menu
  - action: utter_menu

- rule: ask_wifi
  steps:
  - intent: ask_wifi
  - action: utter_wifi

- rule: greet
  steps:
  - intent: greet
  - action: utter_greet

- rule: thank
  steps:
  - intent: thank
  - action: utter_thank

