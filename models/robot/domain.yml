version: "3.1"

intents:
- go
- inform
- stop
- resume
- affirm
- deny
- ask_battery
- ask_places
- greet
- thank
- out_of_scope
# Sent by the robot's base, not by a person.
- arrived
- blocked
- battery_level

effects:
# A drive waits for a plain yes, and lasts until the base reports its end or someone says "stop".
- drive: {confirm: true, done: arrived, failed: blocked}

entities:
- place: {influence_conversation: false}  # its values are in catalogs/place.csv
- percent: {influence_conversation: false}

slots:
  place:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: place
      intent: [go, inform]

forms:
  go_form:
    required_slots:
    - place

actions:
- validate_go_form
- action_go
- action_stop
- action_resume
- action_report_trip
- action_tell_places
- action_tell_battery
- action_note_battery

responses:
  utter_ask_place:
  - text: Where to?
  utter_unknown_place:
  - text: I don't know that place.
  utter_shall_i_drive:
  - text: Shall I go to the {place}?
  utter_on_my_way:
  - text: I'm on my way to the {place}.
  utter_arrived:
  - text: I have arrived at the {place}.
  utter_blocked:
  - text: I can't get to the {place}.
  utter_stopped:
  - text: Stopping.
  utter_nothing_to_resume:
  - text: I have no trip to go on with.
  utter_places:
  - text: I can go to the {places}.
  utter_battery:
  - text: My battery is at {percent} percent.
  utter_battery_unknown:
  - text: I have no reading from my battery.
  utter_greet:
  - text: Hello. Tell me where to go.
  utter_welcome:
  - text: You're welcome.
  utter_okay:
  - text: All right.
  utter_out_of_scope:
  - text: I can't help with that.
  # `dunnock ros` and `dunnock mqtt` refuse an effect with these.
  utter_no_navigation:
  - text: I can't drive now. My navigation isn't answering.
  utter_no_pose:
  - text: That place isn't on my map.
  utter_no_receiver:
  - text: I can't do that now. My base isn't answering.
