version: "3.1"

# TED learns from these which form to go back to after small talk, if any. The engine takes the
# yes or no to a confirmation, so neither is here.
stories:
- story: small talk after a command
  steps:
  - or:
    - intent: unlock
    - intent: open
    - intent: turn_off
  - action: action_read_command
  - action: device_form
  - active_loop: device_form
  - active_loop: null
  - action: action_carry_out
  - intent: chat
  - action: utter_chat
  - intent: chat
  - action: utter_chat
  - intent: chat
  - action: utter_chat

- story: small talk after clearing the list
  steps:
  - intent: clear_list
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_clear_list
  - intent: chat
  - action: utter_chat

- story: small talk with nothing asked
  steps:
  - intent: chat
  - action: utter_chat
  - intent: chat
  - action: utter_chat

- story: small talk while a device is wanted
  steps:
  - or:
    - intent: turn_on
    - intent: turn_off
    - intent: dim
    - intent: brighten
    - intent: activate_scene
    - intent: warmer
    - intent: cooler
    - intent: lock
    - intent: unlock
    - intent: open
    - intent: close
    - intent: play
    - intent: pause
    - intent: next_track
    - intent: previous_track
    - intent: louder
    - intent: quieter
    - intent: unmute
    - intent: faster
    - intent: slower
    - intent: start_vacuum
    - intent: dock_vacuum
  - action: action_read_command
  - action: device_form
  - active_loop: device_form
  - intent: chat
  - action: utter_chat
  - action: device_form
  - active_loop: null
  - action: action_carry_out

- story: small talk while a setting is wanted
  steps:
  - or:
    - intent: set_brightness
    - intent: set_color
    - intent: set_temperature
    - intent: set_volume
    - intent: set_fan_speed
  - action: action_read_command
  - action: setting_form
  - active_loop: setting_form
  - intent: chat
  - action: utter_chat
  - action: setting_form
  - active_loop: null
  - action: action_carry_out

- story: small talk while a length is wanted
  steps:
  - intent: start_timer
  - action: timer_form
  - active_loop: timer_form
  - intent: chat
  - action: utter_chat
  - action: timer_form
  - active_loop: null
  - action: action_start_timer

- story: small talk while a time is wanted
  steps:
  - or:
    - intent: set_alarm
    - intent: move_alarm
    - intent: set_reminder
  - action: alarm_form
  - active_loop: alarm_form
  - intent: chat
  - action: utter_chat
  - action: alarm_form
  - active_loop: null
  - action: action_set_alarm

- story: small talk while an item is wanted
  steps:
  - intent: add_to_list
  - action: list_form
  - active_loop: list_form
  - intent: chat
  - action: utter_chat
  - action: list_form
  - active_loop: null
  - action: action_add_to_list
