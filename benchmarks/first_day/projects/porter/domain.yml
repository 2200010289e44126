version: "3.1"

intents:
  - go_to
  - fetch
  - follow
  - stop
  - resume
  - dock
  - open_drawer
  - close_drawer
  - ask_battery
  - ask_position
  - greet
  - thank

entities:
  - place
  - room
  - item

responses:
  utter_battery:
    - text: "My battery is at 80 percent."
  utter_position:
    - text: "I'm in the main corridor."
  utter_greet:
    - text: "Hello! What can I do for you?"
  utter_thank:
    - text: "You're welcome."

actions:
  - action_act
