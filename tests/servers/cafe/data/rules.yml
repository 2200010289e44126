version: "3.1"
rules:
- {rule: greet, steps: [intent: greet, action: utter_greet]}
- {rule: menu, steps: [intent: menu, action: utter_menu]}
- {rule: fetch, steps: [intent: fetch, action: action_leave, action: action_fetch]}
- {rule: timer, steps: [intent: set_timer, action: action_set_timer]}
- {rule: ring, steps: [intent: timer_done, action: utter_timer_done]}
- {rule: order, steps: [intent: order, action: order_form, active_loop: order_form]}
- rule: serve
  condition: [active_loop: order_form]
  steps: [action: order_form, active_loop: null, action: action_serve, action: utter_served]
