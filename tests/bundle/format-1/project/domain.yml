version: "3.1"
intents: [greet, guide, inform, thank]
entities: [room]
slots:
  room:
    type: text
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: room}
forms:
  guide_form:
    required_slots: [room]
responses:
  utter_greet: [text: Grüß dich.]
  utter_ask_room: [text: Wohin?]
  utter_follow: [text: "Folge mir: {room}."]
  utter_welcome: [text: Gern.]
