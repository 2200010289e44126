version: "3.1"

# What always goes the same way. What follows small talk is in stories.yml.
rules:
- rule: work a device, asking which if need be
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

- rule: the device is known
  condition:
  - active_loop: device_form
  steps:
  - action: device_form
  - active_loop: null
  - action: action_carry_out

- rule: set a level or a colour, asking for what is missing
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

- rule: the device and the setting are known
  condition:
  - active_loop: setting_form
  steps:
  - action: setting_form
  - active_loop: null
  - action: action_carry_out

- rule: the last command or question again, for another device
  steps:
  - intent: same_again
  - action: action_same_again

- rule: a yes that answers nothing
  steps:
  - intent: affirm
  - action: utter_okay

- rule: say how a device is
  steps:
  - or:
    - intent: ask_state
    - intent: ask_temperature
    - intent: ask_sensor
    - intent: ask_playing
    - intent: ask_about_another
  - action: action_report

- rule: the robot has moved to another room
  steps:
  - intent: arrived
  - action: action_note_room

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

- rule: set or move an alarm or a reminder, asking for when if need be
  steps:
  - or:
    - intent: set_alarm
    - intent: move_alarm
    - intent: set_reminder
  - action: alarm_form
  - active_loop: alarm_form

- rule: the time of the alarm is known
  condition:
  - active_loop: alarm_form
  steps:
  - action: alarm_form
  - active_loop: null
  - action: action_set_alarm

- rule: change or cancel something that is pending
  steps:
  - or:
    - intent: cancel_timer
    - intent: cancel_alarm
    - intent: cancel_reminder
    - intent: cancel_command
    - intent: extend_timer
    - intent: shorten_timer
    - intent: change_timer
    - intent: pause_timer
    - intent: resume_timer
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_manage

- rule: an answer that no form asked for may say which one, or how long
  steps:
  - intent: inform
  - action: action_answer_which

- rule: say what is pending
  steps:
  - or:
    - intent: ask_timer
    - intent: ask_alarm
    - intent: ask_reminder
    - intent: ask_command
  - action: action_report_timers

- rule: a timer or an alarm rings
  steps:
  - intent: ring
  - action: action_ring

- rule: snooze
  steps:
  - intent: snooze
  - action: action_snooze

- rule: take the last change back
  steps:
  - intent: undo
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_undo

- rule: call for help, or offer to
  steps:
  - or:
    - intent: call_for_help
    - intent: may_need_help
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_call_for_help

- rule: tell the weather
  steps:
  - intent: ask_weather
  - action: action_report_weather

- rule: tell the time
  steps:
  - intent: ask_time
  - action: action_tell_time

- rule: tell the date
  steps:
  - intent: ask_date
  - action: action_tell_date

- rule: add to the shopping list, asking what if need be
  steps:
  - intent: add_to_list
  - action: list_form
  - active_loop: list_form

- rule: the items are known
  condition:
  - active_loop: list_form
  steps:
  - action: list_form
  - active_loop: null
  - action: action_add_to_list

- rule: take something off the shopping list
  steps:
  - intent: remove_from_list
  - action: action_remove_from_list

- rule: read the shopping list
  steps:
  - intent: read_list
  - action: action_read_list

- rule: clear the shopping list
  steps:
  - intent: clear_list
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_clear_list

- rule: stop, whatever is going on
  steps:
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_stop

- rule: no leaves any form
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

- rule: say the last reply again
  steps:
  - intent: hear_again
  - action: action_repeat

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

- rule: something else altogether
  steps:
  - intent: out_of_scope
  - action: utter_out_of_scope

- rule: not understood
  steps:
  - intent: nlu_fallback
  - action: utter_default

- rule: a yes is no answer to device_form, which asks again
  condition:
  - active_loop: device_form
  steps:
  - or:
    - intent: affirm
    - intent: same_again
  - action: utter_default
  - action: device_form
  - active_loop: device_form

- rule: a yes is no answer to setting_form, which asks again
  condition:
  - active_loop: setting_form
  steps:
  - or:
    - intent: affirm
    - intent: same_again
  - action: utter_default
  - action: setting_form
  - active_loop: setting_form

- rule: a yes is no answer to timer_form, which asks again
  condition:
  - active_loop: timer_form
  steps:
  - or:
    - intent: affirm
    - intent: same_again
  - action: utter_default
  - action: timer_form
  - active_loop: timer_form

- rule: a yes is no answer to alarm_form, which asks again
  condition:
  - active_loop: alarm_form
  steps:
  - or:
    - intent: affirm
    - intent: same_again
  - action: utter_default
  - action: alarm_form
  - active_loop: alarm_form

- rule: a yes is no answer to list_form, which asks again
  condition:
  - active_loop: list_form
  steps:
  - or:
    - intent: affirm
    - intent: same_again
  - action: utter_default
  - action: list_form
  - active_loop: list_form
