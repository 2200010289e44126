version: "3.1"
intents: [greet, menu, order, inform, fetch, set_timer, timer_done]
entities: [drink, table, seconds]
slots:
  drink: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: drink}]}
  table: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: table}]}
  is_regular: {type: bool, mappings: [{type: custom}]}
forms:
  order_form: {required_slots: [drink, table]}
actions: [action_serve, action_leave, action_fetch, action_set_timer]
responses:
  utter_greet: [{text: "Hello.\n\nWhat can I get you?"}]
  utter_menu:
  - text: We have these.
    buttons: [{title: Tea, payload: '/order{"drink": "tea"}'}]
    image: menu.png
    custom: {screen: menu}
  utter_ask_drink: [{text: "Which drink?"}]
  utter_ask_table: [{text: "Where shall I bring the {drink}?"}]
  utter_served: [{text: "One {drink} for {table}."}]
  utter_timer_done: [{text: Time is up.}]
