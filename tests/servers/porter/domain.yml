version: "3.1"
intents: [carry, arrived, blocked, set_timer, timer_done, {emergency: {urgent: true}}]
entities: [seconds, room]
effects:
- carry: {done: arrived, failed: blocked}
actions: [action_carry, action_call_staff, action_set_timer, action_ring]
responses:
  utter_arrived: [{text: Here we are.}]
  utter_blocked: [{text: The way is blocked.}]
