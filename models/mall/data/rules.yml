version: "3.1"

# What must always go the same way. The conversation itself is in stories.yml.
rules:
- rule: stop at once
  steps:
  - intent: stop
  - action: action_stop

- rule: go on with the trip
  steps:
  - intent: resume
  - action: action_resume

- rule: call staff at once
  steps:
  - or:
    - intent: lost_child
    - intent: emergency
    - intent: crisis
    - intent: hazard
    - intent: call_staff
  - action: action_call_staff

- rule: say it again
  steps:
  - or:
    - intent: repeat
    - intent: slower
  - action: action_repeat

- rule: list a floor
  steps:
  - intent: ask_floor
  - action: action_list_floor

- rule: tell the time
  steps:
  - intent: ask_time
  - action: action_tell_time

- rule: a hello starts a visit
  steps:
  - intent: greet
  - action: action_greet

- rule: the visit ends
  steps:
  - or:
    - intent: goodbye
    - intent: visitor_left
  - action: action_end_visit

- rule: the robot has moved
  steps:
  - intent: moved
  - action: action_note_position

- rule: the robot has arrived, or is blocked
  steps:
  - or:
    - intent: arrived
    - intent: blocked
  - action: action_end_trip

- rule: something else altogether
  steps:
  - intent: out_of_scope
  - action: utter_out_of_scope

- rule: not understood
  steps:
  - intent: nlu_fallback
  - action: action_not_understood

- rule: answer small talk, and leave it to TED what comes next
  steps:
  - intent: chat
  - action: utter_chat
  wait_for_user_input: false
