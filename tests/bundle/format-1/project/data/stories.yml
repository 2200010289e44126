version: "3.1"
rules:
- rule: start guiding
  steps: [intent: guide, action: guide_form, active_loop: guide_form]
- rule: guide
  condition: [active_loop: guide_form]
  steps: [action: guide_form, active_loop: null, action: utter_follow]
stories:
- story: greet and thank
  steps: [intent: greet, action: utter_greet, intent: thank, action: utter_welcome]
