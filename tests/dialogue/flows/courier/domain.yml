# A first-day robot. Each of its five errands is confirmed in another way.
intents:
- drive   # a form, then a story that follows `affirm`
- fetch   # a form whose last slot is the yes
- clean   # the action returns Confirm
- water   # the effect is marked
- inspect: {confirm: true}
- fall: {urgent: true}
- resume
- stop
- inform
- affirm
- deny
- joke
- goodbye
- arrived
- blocked
entities: [room: {influence_conversation: false}]

effects:
- drive: {done: arrived, failed: blocked}
- water: {confirm: true}

slots:
  room:
    type: text
    influence_conversation: false
    mappings: [{type: from_entity, entity: room}]
  is_sure:
    type: bool
    mappings:
    - type: from_intent
      intent: affirm
      value: true
      conditions: [{active_loop: fetch_form, requested_slot: is_sure}]
    - type: from_intent
      intent: deny
      value: false
      conditions: [{active_loop: fetch_form, requested_slot: is_sure}]

forms:
  drive_form: {required_slots: [room]}
  fetch_form: {required_slots: [room, is_sure]}
  clean_form: {required_slots: [room]}
  water_form: {required_slots: [room]}
  inspect_form: {required_slots: [room]}

actions:
- action_drive
- action_fetch
- action_clean
- action_water
- action_inspect
- action_resume
- action_call

responses:
  utter_ask_room: [{text: "Where to?"}]
  utter_confirm_drive: [{text: "Shall I drive to room {room}?"}]
  utter_ask_is_sure: [{text: "Shall I fetch the post from room {room}?"}]
  utter_shall_i_water: [{text: "Shall I water room {room}?"}]
  utter_done: [{text: Done.}]
  utter_off: [{text: Off we go.}]
  utter_cancelled: [{text: Cancelled.}]
  utter_stopped: [{text: Stopped.}]
  utter_joke: [{text: Knock knock.}]
  utter_goodbye: [{text: Goodbye.}]
  utter_arrived: [{text: Here we are.}]
  utter_blocked: [{text: I am stuck.}]
