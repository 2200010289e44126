version: "3.1"

# None of these conversations is in data/stories.yml.
stories:
- story: unlock after a command and three rounds of small talk
  steps:
  - intent: dim
  - action: action_read_command
  - action: device_form
  - active_loop: device_form
  - active_loop: null
  - action: action_carry_out
  - intent: unlock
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

- story: small talk after the door is locked asks nothing
  steps:
  - intent: unlock
  - action: action_read_command
  - action: device_form
  - active_loop: device_form
  - active_loop: null
  - action: action_carry_out
  - intent: lock
  - action: action_read_command
  - action: device_form
  - active_loop: device_form
  - active_loop: null
  - action: action_carry_out
  - intent: chat
  - action: utter_chat
  - intent: affirm
  - action: utter_okay

- story: small talk and a stray yes after clearing the list
  steps:
  - intent: greet
  - action: utter_greet
  - intent: clear_list
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_clear_list
  - intent: chat
  - action: utter_chat
  - intent: affirm
  - action: utter_okay

- story: a question, a command, and the same again
  steps:
  - intent: ask_state
  - action: action_report
  - intent: same_again
  - action: action_same_again
  - intent: set_color
  - action: action_read_command
  - action: setting_form
  - active_loop: setting_form
  - active_loop: null
  - action: action_carry_out
  - intent: same_again
  - action: action_same_again
  - intent: same_again
  - action: action_same_again
  - intent: ask_about_another
  - action: action_report
  - intent: same_again
  - action: action_same_again

- story: a command that no story carries over
  steps:
  - intent: quieter
  - action: action_read_command
  - action: device_form
  - active_loop: device_form
  - active_loop: null
  - action: action_carry_out
  - intent: same_again
  - action: action_same_again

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
  - intent: ring
  - action: action_ring

- story: stop in the middle of a command
  steps:
  - intent: close
  - action: action_read_command
  - action: device_form
  - active_loop: device_form
  - intent: chat
  - action: utter_chat
  - action: device_form
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_stop
  - intent: affirm
  - action: utter_okay
