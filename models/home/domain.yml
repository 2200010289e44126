version: "3.1"

# After two quiet minutes, an open question is dropped. Timers carry on.
session_config:
  session_expiration_time: 2
  carry_over_slots_to_new_session: true

intents:
- turn_on
- turn_off
- turn_off_everywhere
- set_brightness
- dim
- brighten
- ask_light
- same_for_room
- ask_about_room
- lock
- unlock
- ask_lock
- start_timer
- cancel_timer
- ask_timer
- timer_done  # sent by a timer, not by a person
- ask_time
- ask_date
- inform
- affirm
- deny
- stop
- greet
- goodbye
- thank
- chat
- other_device
- out_of_scope

# The actions read the entities, so rules and stories need not mention them.
entities:
- room: {influence_conversation: false}
- preset: {influence_conversation: false}
- device: {influence_conversation: false}
- every: {influence_conversation: false}
- number: {influence_conversation: false}
- duration: {influence_conversation: false}

slots:
  light_command:
    type: any
    mappings:
    - type: custom
  rooms:
    type: list
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: room
      intent: [inform, same_for_room]
      conditions:
      - active_loop: light_form
      - active_loop: brightness_form
  percent:
    type: any
    mappings:
    - type: from_entity
      entity: number
      intent: inform
      conditions:
      - active_loop: brightness_form
    - type: from_entity
      entity: preset
      intent: inform
      conditions:
      - active_loop: brightness_form
  seconds:
    type: any
    mappings:
    - type: from_entity
      entity: duration
      intent: [inform, start_timer]
      conditions:
      - active_loop: timer_form
  timers:
    type: any
    mappings:
    - type: custom

forms:
  light_form:
    required_slots: [rooms]
  brightness_form:
    required_slots: [rooms, percent]
  timer_form:
    required_slots: [seconds]

actions:
- action_read_light_command
- action_change_lights
- action_repeat_light_command
- action_report_lights
- action_confirm_all_off
- action_all_off
- action_lock
- action_confirm_unlock
- action_unlock
- action_report_lock
- action_start_timer
- action_cancel_timer
- action_report_timers
- action_timer_done
- action_tell_time
- action_tell_date
- action_stop
- validate_light_form
- validate_brightness_form
- validate_timer_form

# A reply that ends with a question mark keeps the microphone open for the answer.
responses:
  utter_ask_rooms:
  - text: In which room?
  utter_ask_percent:
  - text: How bright, from 0 to 100 percent?
  utter_unknown_room:
  - text: I don't have a light in the {room}. I know the {known}.
  utter_bad_percent:
  - text: I need one number from 0 to 100.
  utter_lights_are:
  - text: The {names} {lights_are} {state}.
  utter_no_lights_on:
  - text: All the lights are off.
  utter_ask_all_off:
  - text: Shall I turn off every light in the house?
  utter_nothing_to_repeat:
  - text: Tell me what to do there, such as turn on the light.

  utter_lock_is:
  - text: The front door is {state}.
  utter_ask_unlock:
  - text: Do you want me to unlock the front door?

  utter_ask_seconds:
  - text: For how many seconds, minutes or hours?
  utter_bad_duration:
  - text: I need one length of time, from a second to a day.
  utter_timer_started:
  - text: Timer set for {length}.
  utter_timer_done:
  - text: Your timer for {length} is up.
  utter_timer_cancelled:
  - text: I cancelled the timer for {length}.
  utter_timer_left:
  - text: The timer for {length} has {left} to go.
  utter_no_timers:
  - text: No timer is running.
  utter_which_timer:
  - text: I have timers for {lengths}. Say, for example, cancel the timer for {example}, or cancel all timers.
  utter_too_many_timers:
  - text: I can run only {most} timers at once.

  utter_time:
  - text: It's {time}.
  utter_date:
  - text: It's {date}.
  utter_clock_unset:
  - text: I don't know, because my clock has not been set.

  utter_other_device:
  - text: I can't control that. I work the lights, the front door lock and timers.
  utter_only_now:
  - text: I can't do that at a later time, only right now.
  utter_one_at_a_time:
  - text: Please tell me one thing at a time, with only the rooms to change.
  utter_need_yes_or_no:
  - text: I need a plain yes or no.
  utter_not_confirmed:
  - text: I've changed nothing. Ask me again if you still want that.
  utter_out_of_scope:
  - text: Sorry, I can't help with that. I work the lights, the front door lock and timers.
  utter_default:
  - text: Sorry, I didn't understand that.
  utter_okay:
  - text: Okay.
  utter_stopped:
  - text: Stopped.
  utter_greet:
  - text: Hello.
  - text: Hello there.
  utter_goodbye:
  - text: Goodbye.
  utter_welcome:
  - text: You're welcome.
  - text: Any time.
  utter_chat/help:
  - text: >-
      I can switch and dim the lights in the kitchen, living room, bedroom, office and hall,
      lock and unlock the front door, run timers and tell the time.
  utter_chat/identity:
  - text: I'm a robot, not a person. My name is Dunnock.
  utter_chat/wellbeing:
  - text: All my parts are working, thank you.
  utter_chat/privacy:
  - text: I work out what you say right here, without the internet, and I keep no recordings.
  utter_chat/joke:
  - text: I would tell you one about timers, but you'd have to wait for it.
  - text: I asked the lamp how it was. It said it had been a bit up and down, but mostly light.
