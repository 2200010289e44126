rules:
- {rule: clean, steps: [intent: clean, action: clean_form, active_loop: clean_form]}
- rule: clean there
  condition: [active_loop: clean_form]
  steps: [action: clean_form, active_loop: null, action: action_clean, action: utter_done]
- {rule: water, steps: [intent: water, action: water_form, active_loop: water_form]}
- rule: water there
  condition: [active_loop: water_form]
  steps: [action: water_form, active_loop: null, action: action_water, action: utter_done]
- {rule: inspect, steps: [intent: inspect, action: inspect_form, active_loop: inspect_form]}
- rule: inspect there
  condition: [active_loop: inspect_form]
  steps: [action: inspect_form, active_loop: null, action: action_inspect, action: utter_done]
- rule: fetch
  steps: [intent: fetch, action: fetch_form, active_loop: fetch_form]
  wait_for_user_input: false
- rule: fetch is true
  condition: [active_loop: fetch_form]
  steps:
  - action: fetch_form
  - active_loop: null
  - slot_was_set: [is_sure: true]
  - action: action_fetch
- rule: fetch is false
  condition: [active_loop: fetch_form]
  steps:
  - action: fetch_form
  - active_loop: null
  - slot_was_set: [is_sure: false]
  - action: utter_cancelled
- {rule: resume, steps: [intent: resume, action: action_resume]}
- {rule: fall, steps: [intent: fall, action: action_call]}
- {rule: joke, steps: [intent: joke, action: utter_joke]}
- {rule: goodbye, steps: [intent: goodbye, action: utter_goodbye]}
- {rule: arrived, steps: [intent: arrived, action: utter_arrived]}
- {rule: blocked, steps: [intent: blocked, action: utter_blocked]}
- rule: stop
  steps: [intent: stop, action: action_deactivate_loop, active_loop: null, action: utter_stopped]

stories:
- story: drive, and affirm
  steps:
  - intent: drive
  - action: drive_form
  - active_loop: drive_form
  - active_loop: null
  - action: utter_confirm_drive
  - intent: affirm
  - action: utter_off
  - action: action_drive
- story: drive, and deny
  steps:
  - intent: drive
  - action: drive_form
  - active_loop: drive_form
  - active_loop: null
  - action: utter_confirm_drive
  - intent: deny
  - action: utter_cancelled
