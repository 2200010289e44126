version: "3.1"

intents:
  - order
  - cancel_order
  - bring_supply
  - clear_table
  - go_to_table
  - request_bill
  - call_waiter
  - stop
  - ask_menu
  - ask_wifi
  - greet
  - thank

entities:
  - dish
  - table
  - supply

responses:
  utter_menu:
    - text: "We have coffee, tea, orange juice, milk, soup, sandwiches, cheesecake and croissants."
  utter_wifi:
    - text: "The wifi password is on the card on your table."
  utter_greet:
    - text: "Hello! What can I get you?"
  utter_thank:
    - text: "You're welcome!"

actions:
  - action_act
