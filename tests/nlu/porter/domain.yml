version: "3.1"
intents: [greet, deny, unlock, lights_on, lights_off, heat, carry, find_shop, broken, faq, booking]
entities:
- room: {roles: [from, to]}
- degrees
- shop
- code
- duration
responses:
  utter_faq/breakfast: [{text: From seven.}]
  utter_faq/wifi: [{text: It is on your key card.}]
