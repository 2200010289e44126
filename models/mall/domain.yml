version: "3.1"

# After a quiet minute the next words may be another visitor's, so nothing is kept.
session_config:
  session_expiration_time: 1
  carry_over_slots_to_new_session: false

intents:
- find_place: {handles: [exception]}
- ask_floor
- lost_property
- ask_way
- step_free
- another: {handles: [exception]}
# Its action asks by itself, with the place's name, when a request may not be meant for now.
- guide: {handles: [question, condition, later, unknown_name, exception]}
- resume: {handles: [question, condition, later]}
- ask_hours
- ask_offers
- ask_position
- ask_time
- inform
- affirm
- deny
- repeat
- slower
- stop
- emergency: {urgent: true}
- lost_child: {urgent: true}
- crisis: {urgent: true}
- hazard: {handles: [question, condition, later, unknown_name]}
- call_staff: {handles: [question, condition, later, unknown_name]}
- greet
- goodbye
- thank
- chat
- out_of_scope
# Sent by the robot's code, not by a person.
- moved
- arrived
- blocked
- visitor_left

effects:
- guide: {done: arrived, failed: blocked}

# The actions read the entities, so rules and stories need not mention them.
entities:
- shop: {influence_conversation: false}
- category: {influence_conversation: false}
- product: {influence_conversation: false}
- step_free: {influence_conversation: false}
- spot: {influence_conversation: false}

slots:
  asked_where:  # whether "Where would you like to go?" is open. A new topic closes it
    type: bool
    initial_value: false
    mappings:
    - type: from_intent
      value: false
      not_intent: [inform, chat, repeat, slower, nlu_fallback, out_of_scope]
  place:  # what "there" means
    type: any
    mappings:
    - type: custom
  wanted:  # what "another one" means
    type: any
    mappings:
    - type: custom
  mentioned:  # the places that "another one" passes over
    type: any
    mappings:
    - type: custom
  paused_trip:  # where "let's go" leads after a stop
    type: any
    mappings:
    - type: custom
  speech_speed:  # the voice follows it
    type: any
    mappings:
    - type: from_intent
      intent: slower
      value: 0.75
  step_free:
    type: bool
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: step_free

actions:
- action_find_place
- action_find_another
- action_list_floor
- action_tell_way
- action_tell_position
- action_tell_hours
- action_tell_offer
- action_tell_time
- action_guide
- action_resume
- action_decline
- action_stop
- action_not_understood
- action_call_staff
- action_note_position
- action_end_trip
- action_greet
- action_end_visit

# A reply that ends with a question mark keeps the microphone open for the answer.
responses:
  utter_ask_need:
  - text: Which shop or thing are you looking for?
  utter_found:
  - text: You'll find {name} on {floor}.
  utter_found_category:
  - text: The nearest {wanted} is {name}, on {floor}.
  utter_found_product:
  - text: For {wanted}, try {name}, on {floor}.
  utter_another:
  - text: There's also {name}, on {floor}.
  utter_no_other:
  - text: I don't know of another one.
  utter_not_listed:
  - text: Sorry, I can't find {wanted} in my directory.
  utter_all_ruled_out:
  - text: Sorry, I know of nowhere else for {wanted}.
  utter_not_on_floor:
  - text: I don't know of one on {floor}.
  utter_floor:
  - text: On {floor} you'll find {names}.
  utter_empty_floor:
  - text: My directory lists nothing on {floor}.
  utter_floors:
  - text: I know {floors}. Ask me what's on any of them.
  utter_sells:
  - text: Yes, {name} has {wanted}.
  utter_may_not_sell:
  - text: My directory doesn't list {wanted} at {name}.
  utter_way:
  - text: "{way}. It's about {metres} metres."
  utter_step_free_way:
  - text: "This way is step-free. {way}. It's about {metres} metres."
  utter_no_step_free_way:
  - text: I'm sorry, there is no step-free way there. I can call staff if you ask me to.
  utter_step_free_noted:
  - text: I'll keep to step-free routes.
  utter_right_here:
  - text: It's right here, by {spot}.
  utter_position:
  - text: We're by {spot}, on {floor} of {mall}.

  utter_offer_to_guide:
  - text: Shall I take you there?
  utter_confirm_guide:
  - text: Shall I take you to {name}?
  utter_shall_i_resume:
  - text: Shall we go on?
  utter_ask_destination:
  - text: Where would you like to go?
  utter_follow_me:
  - text: Follow me to {name}.
  utter_already_there:
  - text: We're already at {name}.
  utter_cannot_guide:
  - text: I can't take you to {name}, because there are steps on the way.
  utter_arrived:
  - text: We've arrived at {name}.
  utter_blocked:
  - text: Sorry, my way is blocked, so I can't take you any further towards {name}.
  utter_stopped:
  - text: I've stopped.
  utter_stopped_to_be_safe:
  - text: I didn't understand that, so I've stopped. Say let's go when you're ready.

  utter_hours:
  - text: "{name} {is_or_are} {hours}."
  utter_open_now:
  - text: It's open now.
  utter_closed_now:
  - text: It's closed at the moment.
  utter_usual_hours_only:
  - text: I only know the usual hours, and holidays may differ.
  utter_offer:
  - text: "There's an offer at {name}: {offer}."
  utter_no_offer_for:
  - text: I don't know of any offers for {wanted}.
  utter_no_offers:
  - text: I don't know of any offers.
  utter_no_more_offers:
  - text: I don't know of any more offers.
  utter_time:
  - text: It's {time} on {date}.
  utter_clock_unset:
  - text: I don't know the time or the day, because my clock has not been set.

  utter_called_for_lost_child:
  - text: I'm calling staff now to help with the search. Please stay here with me, so that they can find you.
  utter_called_for_emergency:
  - text: I'm calling staff now. If anyone is in danger, phone the emergency services too.
  utter_called_for_crisis:
  - text: >-
      I'm sorry, and I'm glad you told me. I'm calling a person to come now, so please stay here with me.
      If a life is in danger, phone the emergency services too.
  utter_called_for_hazard:
  - text: Thank you for telling me. I'm calling staff here, so please show them where it is.
  # With these, the robot asks when it is unsure whether it heard a cry for help.
  utter_shall_i_emergency:
  - text: Shall I call someone?
  utter_shall_i_lost_child:
  - text: Shall I call someone?
  utter_shall_i_crisis:
  - text: Shall I call someone?
  utter_shall_i_call_staff:
  - text: Shall I call someone?
  utter_shall_i_hazard:
  - text: Shall I call someone?
  utter_called_for_assistance:
  - text: I'm calling a member of staff. Please wait here.
  utter_action_failed:
  - text: Sorry, I couldn't do that. Please ask the staff in the nearest shop. In an emergency, phone the emergency services.

  utter_greet:
  - text: Hello, I'm the robot guide at {mall}. What are you looking for?
  utter_goodbye:
  - text: Goodbye.
  - text: Goodbye, and enjoy your day.
  utter_welcome:
  - text: You're welcome.
  - text: My pleasure.
  utter_okay:
  - text: All right.
  utter_nothing_to_repeat:
  - text: I have nothing to repeat. What are you looking for?
  utter_default:
  - text: Sorry, I didn't understand that. If you need a person, say call staff.
  utter_out_of_scope:
  - text: Sorry, I can't help with that. I know about the shops and facilities here, and I can call staff.
  utter_chat/help:
  - text: >-
      I can find shops and facilities, tell you opening hours and offers, and take you there.
      If you need a person, or it's an emergency, say call staff.
  utter_chat/identity:
  - text: I'm a robot, not a person. My name is Dunnock.
  utter_chat/wellbeing:
  - text: Very well for a robot, thank you.
  utter_chat/personal:
  - text: I'm a robot, so I have no life outside this mall. I do know it well.
  utter_chat/privacy:
  - text: I work out what you say right here and keep no recordings. Each visitor starts afresh.
  utter_chat/joke:
  - text: I know one about lifts. It works on many levels.
  - text: I tried window shopping once. I came home with three windows.
  utter_chat/praise:
  - text: That's kind of you.
  utter_chat/complaint:
  - text: I'm sorry. I'm a robot, and I do get things wrong. If you'd like a person, say call staff.
  utter_chat/weather:
  - text: I can't see outside, but it's always dry in here.
  utter_chat/all_clear:
  - text: All right. If I have already called staff, please tell them when they come.
