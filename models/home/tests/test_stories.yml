version: "3.1"

# None of these conversations is in data/stories.yml.
stories:
- story: unlock after a command and three rounds of small talk
  steps:
  - intent: dim
  - action: action_read_light_command
  - action: light_form
  - active_loop: light_form
  - active_loop: null
  - action: action_change_lights
  - intent: unlock
  - action: action_confirm_unlock
  - intent: chat
  - action: utter_chat
  - action: action_confirm_unlock
  - intent: chat
  - action: utter_chat
  - action: action_confirm_unlock
  - intent: chat
  - action: utter_chat
  - action: action_confirm_unlock
  - intent: affirm
  - action: action_unlock

- story: small talk after the door is locked asks nothing
  steps:
  - intent: unlock
  - action: action_confirm_unlock
  - intent: affirm
  - action: action_unlock
  - intent: lock
  - action: action_lock
  - intent: chat
  - action: utter_chat
  - intent: affirm
  - action: utter_okay

- story: no to darkening the house
  steps:
  - intent: greet
  - action: utter_greet
  - intent: turn_off_everywhere
  - action: action_confirm_all_off
  - intent: chat
  - action: utter_chat
  - action: action_confirm_all_off
  - intent: deny
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_okay
  - intent: affirm
  - action: utter_okay

- story: from one question to the other
  steps:
  - intent: turn_off_everywhere
  - action: action_confirm_all_off
  - intent: chat
  - action: utter_chat
  - action: action_confirm_all_off
  - intent: unlock
  - action: action_confirm_unlock
  - intent: affirm
  - action: action_unlock

- story: a question, a command, and the same again
  steps:
  - intent: ask_light
  - action: action_report_lights
  - intent: same_for_room
  - action: action_report_lights
  - intent: set_brightness
  - action: action_read_light_command
  - action: brightness_form
  - active_loop: brightness_form
  - active_loop: null
  - action: action_change_lights
  - intent: same_for_room
  - action: action_repeat_light_command
  - intent: same_for_room
  - action: action_repeat_light_command
  - intent: ask_about_room
  - action: action_report_lights
  - intent: same_for_room
  - action: action_report_lights

- story: the time in the middle of a timer
  steps:
  - intent: start_timer
  - action: timer_form
  - active_loop: timer_form
  - intent: ask_time
  - action: action_tell_time
  - action: timer_form
  - intent: chat
  - action: utter_chat
  - action: timer_form
  - active_loop: null
  - action: action_start_timer
  - intent: timer_done
  - action: action_timer_done

- story: stop in the middle of a command
  steps:
  - intent: turn_off
  - action: action_read_light_command
  - action: light_form
  - active_loop: light_form
  - intent: chat
  - action: utter_chat
  - action: light_form
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_stop
  - intent: affirm
  - action: utter_okay
