version: "3.1"

# TED learns from these what "yes" and "the bedroom too" mean after each turn, and which
# question to go back to after small talk.
stories:
- story: yes unlocks, once
  steps:
  - intent: unlock
  - action: action_confirm_unlock
  - intent: affirm
  - action: action_unlock
  - intent: affirm
  - action: utter_okay

- story: yes turns every light off, once
  steps:
  - intent: turn_off_everywhere
  - action: action_confirm_all_off
  - intent: affirm
  - action: action_all_off
  - intent: affirm
  - action: utter_okay

- story: after no, yes means nothing
  steps:
  - intent: unlock
  - action: action_confirm_unlock
  - intent: deny
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_okay
  - intent: affirm
  - action: utter_okay

- story: after stop, yes means nothing
  steps:
  - intent: turn_off_everywhere
  - action: action_confirm_all_off
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_stop
  - intent: affirm
  - action: utter_okay

- story: small talk before unlocking
  steps:
  - intent: unlock
  - action: action_confirm_unlock
  - intent: chat
  - action: utter_chat
  - action: action_confirm_unlock
  - intent: chat
  - action: utter_chat
  - action: action_confirm_unlock
  - intent: affirm
  - action: action_unlock
  - intent: chat
  - action: utter_chat

- story: small talk before turning every light off
  steps:
  - intent: turn_off_everywhere
  - action: action_confirm_all_off
  - intent: chat
  - action: utter_chat
  - action: action_confirm_all_off
  - intent: chat
  - action: utter_chat
  - action: action_confirm_all_off
  - intent: affirm
  - action: action_all_off
  - intent: chat
  - action: utter_chat

- story: small talk, then no
  steps:
  - intent: unlock
  - action: action_confirm_unlock
  - intent: chat
  - action: utter_chat
  - action: action_confirm_unlock
  - intent: deny
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_okay
  - intent: chat
  - action: utter_chat

- story: the newer question counts
  steps:
  - intent: unlock
  - action: action_confirm_unlock
  - intent: turn_off_everywhere
  - action: action_confirm_all_off
  - intent: affirm
  - action: action_all_off
  - intent: turn_off_everywhere
  - action: action_confirm_all_off
  - intent: unlock
  - action: action_confirm_unlock
  - intent: affirm
  - action: action_unlock

- story: another command drops the question
  steps:
  - intent: unlock
  - action: action_confirm_unlock
  - intent: lock
  - action: action_lock
  - intent: affirm
  - action: utter_okay
  - intent: turn_off_everywhere
  - action: action_confirm_all_off
  - intent: ask_light
  - action: action_report_lights
  - intent: affirm
  - action: utter_okay

- story: nothing was asked
  steps:
  - intent: affirm
  - action: utter_okay
  - intent: chat
  - action: utter_chat
  - intent: chat
  - action: utter_chat
  - intent: affirm
  - action: utter_okay
  - intent: same_for_room
  - action: action_repeat_light_command

- story: a command carries over to more rooms
  steps:
  - or:
    - intent: turn_on
    - intent: turn_off
    - intent: dim
    - intent: brighten
  - action: action_read_light_command
  - action: light_form
  - active_loop: light_form
  - active_loop: null
  - action: action_change_lights
  - intent: same_for_room
  - action: action_repeat_light_command
  - intent: same_for_room
  - action: action_repeat_light_command
  - intent: chat
  - action: utter_chat
  - intent: affirm
  - action: utter_okay

- story: a brightness carries over to another room
  steps:
  - intent: set_brightness
  - action: action_read_light_command
  - action: brightness_form
  - active_loop: brightness_form
  - active_loop: null
  - action: action_change_lights
  - intent: same_for_room
  - action: action_repeat_light_command

- story: a question carries over to more rooms
  steps:
  - or:
    - intent: ask_light
    - intent: ask_about_room
  - action: action_report_lights
  - intent: same_for_room
  - action: action_report_lights
  - intent: same_for_room
  - action: action_report_lights
  - intent: chat
  - action: utter_chat

- story: a question after a command
  steps:
  - intent: turn_on
  - action: action_read_light_command
  - action: light_form
  - active_loop: light_form
  - active_loop: null
  - action: action_change_lights
  - intent: ask_light
  - action: action_report_lights
  - intent: same_for_room
  - action: action_report_lights
  - intent: turn_off
  - action: action_read_light_command
  - action: light_form
  - active_loop: light_form
  - active_loop: null
  - action: action_change_lights
  - intent: same_for_room
  - action: action_repeat_light_command

- story: small talk or yes while a room is wanted
  steps:
  - or:
    - intent: turn_on
    - intent: turn_off
    - intent: dim
    - intent: brighten
  - action: action_read_light_command
  - action: light_form
  - active_loop: light_form
  - intent: chat
  - action: utter_chat
  - action: light_form
  - intent: affirm
  - action: light_form
  - active_loop: null
  - action: action_change_lights

- story: small talk or yes while a level is wanted
  steps:
  - intent: set_brightness
  - action: action_read_light_command
  - action: brightness_form
  - active_loop: brightness_form
  - intent: affirm
  - action: brightness_form
  - intent: chat
  - action: utter_chat
  - action: brightness_form
  - active_loop: null
  - action: action_change_lights

- story: small talk or yes while a length is wanted
  steps:
  - intent: start_timer
  - action: timer_form
  - active_loop: timer_form
  - intent: chat
  - action: utter_chat
  - action: timer_form
  - or:
    - intent: affirm
    - intent: same_for_room
  - action: timer_form
  - active_loop: null
  - action: action_start_timer
  - intent: affirm
  - action: utter_okay
