version: "3.1"

stories:
- story: a trip that is stopped, resumed and finished
  steps:
  - intent: go
  - action: go_form
  - active_loop: go_form
  - active_loop: null
  - action: action_go
  - intent: stop
  - action: action_deactivate_loop
  - active_loop: null
  - action: action_stop
  - intent: resume
  - action: action_resume
  - intent: arrived
  - action: action_report_trip

- story: a question in the middle of the form
  steps:
  - intent: go
  - action: go_form
  - active_loop: go_form
  - intent: ask_places
  - action: action_tell_places
  - action: go_form
