version: "3.1"
rules:
- {rule: carry, steps: [intent: carry, action: action_carry]}
- {rule: arrive, steps: [intent: arrived, action: utter_arrived]}
- {rule: give up, steps: [intent: blocked, action: utter_blocked]}
- {rule: call, steps: [intent: emergency, action: action_call_staff]}
- {rule: timer, steps: [intent: set_timer, action: action_set_timer]}
- {rule: ring, steps: [intent: timer_done, action: action_ring]}
