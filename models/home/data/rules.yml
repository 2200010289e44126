version: "3.1"

# What always goes the same way. What depends on earlier turns is in stories.yml.
rules:
- rule: switch or dim a light, asking for the room if need be
  steps:
  - or:
    - intent: turn_on
    - intent: turn_off
    - intent: dim
    - intent: brighten
  - action: action_read_light_command
  - action: light_form
  - active_loop: light_form

- rule: the room is known
  condition:
  - active_loop: light_form
  steps:
  - action: light_form
  - active_loop: null
  - action: action_change_lights

- rule: set a brightness, asking for the room and the level if need be
  steps:
  - intent: set_brightness
  - action: action_read_light_command
  - action: brightness_form
  - active_loop: brightness_form

- rule: the room and the level are known
  condition:
  - active_loop: brightness_form
  steps:
  - action: brightness_form
  - active_loop: null
  - action: action_change_lights

- rule: say how the lights are
  steps:
  - or:
    - intent: ask_light
    - intent: ask_about_room
  - action: action_report_lights

- rule: ask before darkening the whole house
  steps:
  - intent: turn_off_everywhere
  - action: action_confirm_all_off

- rule: lock the door
  steps:
  - intent: lock
  - action: action_lock

- rule: ask before unlocking
  steps:
  - intent: unlock
  - action: action_confirm_unlock

- rule: say how the lock is
  steps:
  - intent: ask_lock
  - action: action_report_lock

- rule: start a timer, asking for how long if need be
  steps:
  - intent: start_timer
  - action: timer_form
  - active_loop: timer_form

- rule: the length of the timer is known
  condition:
  - active_loop: timer_form
  steps:
  - action: timer_form
  - active_loop: null
  - action: action_start_timer

- rule: cancel a timer
  steps:
  - intent: cancel_timer
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_cancel_timer

- rule: say how long is left
  steps:
  - intent: ask_timer
  - action: action_report_timers

- rule: a timer fires
  steps:
  - intent: timer_done
  - action: action_timer_done

- rule: tell the time
  steps:
  - intent: ask_time
  - action: action_tell_time

- rule: tell the date
  steps:
  - intent: ask_date
  - action: action_tell_date

- rule: stop, whatever is going on
  steps:
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_stop

- rule: no drops any open question
  steps:
  - intent: deny
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_okay

- rule: say goodbye
  steps:
  - intent: goodbye
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_goodbye

- rule: say hello
  steps:
  - intent: greet
  - action: utter_greet

- rule: accept thanks
  steps:
  - intent: thank
  - action: utter_welcome

- rule: answer small talk, and leave it to TED what comes next
  steps:
  - intent: chat
  - action: utter_chat
  wait_for_user_input: false

- rule: a device that is not connected
  steps:
  - intent: other_device
  - action: utter_other_device

- rule: something else altogether
  steps:
  - intent: out_of_scope
  - action: utter_out_of_scope

- rule: not understood, or an answer to no question
  steps:
  - or:
    - intent: nlu_fallback
    - intent: inform
  - action: utter_default
