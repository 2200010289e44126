version: "3.1"

intents:
- greet
- goodbye

responses:
  utter_greet:
  - text: Hello.
  utter_goodbye:
  - text: Goodbye.
