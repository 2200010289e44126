version: "3.1"

intents:
  - water
  - mow
  - switch_on
  - switch_off
  - open_vents
  - close_vents
  - take_photo
  - stop
  - ask_temperature
  - ask_moisture
  - greet
  - goodbye

entities:
  - bed
  - device
  - area

responses:
  utter_temperature:
    - text: "It's 24 degrees in the greenhouse."
  utter_moisture:
    - text: "The soil moisture is 40 percent."
  utter_greet:
    - text: "Hello! What needs doing in the garden?"
  utter_goodbye:
    - text: "Goodbye!"

actions:
  - action_act
