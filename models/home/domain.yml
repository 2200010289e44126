version: "3.1"

# After two quiet minutes, an open question is dropped. Timers carry on.
session_config:
  session_expiration_time: 2
  carry_over_slots_to_new_session: true

intents:
# The action deals with these doubts itself: it reports, schedules, leaves out, or declines.
- turn_on: &device_command {handles: [question, later, exception, unknown_name]}
- turn_off: *device_command
- set_brightness: *device_command
- dim: *device_command
- brighten: *device_command
- set_color: *device_command
- activate_scene: *device_command
- set_temperature: *device_command
- warmer: *device_command
- cooler: *device_command
- lock: *device_command
- unlock: *device_command
- open: *device_command
- close: *device_command
- play: *device_command
- pause: *device_command
- next_track: *device_command
- previous_track: *device_command
- set_volume: *device_command
- louder: *device_command
- quieter: *device_command
- unmute: *device_command
- set_fan_speed: *device_command
- faster: *device_command
- slower: *device_command
- start_vacuum: *device_command
- dock_vacuum: *device_command
- same_again
- undo
- ask_state
- ask_temperature: {handles: [unknown_name]}
- ask_sensor
- ask_weather: {handles: [unknown_name]}
- ask_playing
- ask_about_another
- start_timer
- extend_timer
- shorten_timer
- change_timer
- pause_timer
- resume_timer
- cancel_timer: {handles: [unknown_name]}
- ask_timer
- set_alarm
- move_alarm
- snooze: {handles: [later]}
- cancel_alarm: {handles: [unknown_name]}
- ask_alarm
- set_reminder: {handles: [unknown_name]}
- cancel_reminder: {handles: [unknown_name]}
- ask_reminder
- cancel_command: {handles: [unknown_name]}
- ask_command
- call_for_help: {urgent: true}
- may_need_help
- ask_time
- ask_date
- add_to_list: {handles: [exception]}
- remove_from_list
- read_list
- clear_list
- inform
- affirm
- deny
- stop
- hear_again
- greet
- goodbye
- thank
- chat
- out_of_scope
# No one says these. A timer sends the first, and the robot's code the second.
- ring
- arrived

effects:
- call_for_help: {urgent: true}

# The actions read the entities, so rules and stories need not mention them.
entities:
- room: {influence_conversation: false}
- device: {influence_conversation: false}
- scene: {influence_conversation: false}
- color: {influence_conversation: false}
- preset: {influence_conversation: false}
- label: {influence_conversation: false}
- item: {influence_conversation: false}
- number: {influence_conversation: false}
- duration: {influence_conversation: false}
- time: {influence_conversation: false}

slots:
  # The last command for a device: its intent, its devices and its level or colour.
  command:
    type: any
    mappings:
    - type: custom
  targets:
    type: list
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: room
      intent: [inform, same_again]
      conditions: &asked_for_targets
      - {active_loop: device_form, requested_slot: targets}
      - {active_loop: setting_form, requested_slot: targets}
    - type: from_entity
      entity: device
      intent: [inform, same_again]
      conditions: *asked_for_targets
    - type: from_entity
      entity: scene
      intent: inform
      conditions: *asked_for_targets
  setting:
    type: any
    mappings:
    - type: from_entity
      entity: number
      intent: inform
      conditions: &in_setting_form
      - active_loop: setting_form
    - type: from_entity
      entity: preset
      intent: inform
      conditions: *in_setting_form
    - type: from_entity
      entity: color
      intent: inform
      conditions: *in_setting_form
  # When that command is to run, and for how long.
  timing:
    type: any
    mappings:
    - type: custom
  # The devices that "In which room?" chooses among.
  options:
    type: any
    mappings:
    - type: custom
  seconds:
    type: any
    mappings:
    - type: from_entity
      entity: duration
      intent: [inform, start_timer]
      conditions:
      - active_loop: timer_form
  alarm_time:
    type: any
    mappings:
    - type: from_entity
      entity: time
      intent: [inform, set_alarm, move_alarm, set_reminder]
      conditions:
      - active_loop: alarm_form
    - type: from_entity
      entity: duration
      intent: inform
      conditions:
      - active_loop: alarm_form
    - type: from_entity
      entity: number
      intent: inform
      conditions:
      - active_loop: alarm_form
  # What else has been said about that alarm or reminder.
  draft:
    type: any
    mappings:
    - type: custom
  label:
    type: any
    mappings:
    - type: custom
  items:
    type: list
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: item
      intent: [inform, add_to_list]
      conditions:
      - active_loop: list_form

forms:
  device_form:
    required_slots: [targets]
  setting_form:
    required_slots: [targets, setting]
  timer_form:
    required_slots: [seconds]
  alarm_form:
    required_slots: [alarm_time]
  list_form:
    required_slots: [items]

actions:
- action_read_command
- action_ask_targets
- action_ask_setting
- action_carry_out
- action_same_again
- action_report
- action_report_weather
- action_undo
- action_call_for_help
- action_negated
- action_note_room
- action_start_timer
- action_set_alarm
- action_snooze
- action_manage
- action_answer_which
- action_report_timers
- action_ring
- action_tell_time
- action_tell_date
- action_add_to_list
- action_remove_from_list
- action_read_list
- action_clear_list
- action_stop
- validate_device_form
- validate_setting_form
- validate_timer_form
- validate_alarm_form

# A reply that ends with a question mark keeps the microphone open for the answer.
responses:
  utter_which_room:
  - text: In which room?
  utter_which_device:
  - text: "Which one: {names}?"
  utter_how_bright:
  - text: How bright, from 0 to 100 percent?
  utter_how_loud:
  - text: How loud, from 0 to 100 percent?
  utter_how_fast:
  - text: How fast, from 0 to 100 percent?
  utter_how_open:
  - text: How far open, from 0 to 100 percent?
  utter_how_warm:
  - text: To how many degrees?
  utter_which_color:
  - text: Which colour?
  utter_state:
  - text: The {names} {be} {state}.
  utter_doing:
  - text: "{doing} the {names}."
  utter_all_are:
  - text: All the {things} are {state}.
  utter_temperature:
  - text: It's {degrees} degrees at the {name}.
  utter_no_device:
  - text: I don't know of any {name}.
  utter_none_there:
  - text: I don't know of any {name} in the {room}.
  utter_name_the_device:
  - text: I'm not sure which device you mean. Please say that again with its name.
  utter_unknown_name:
  - text: I don't know what "{name}" means here. Please say that again with the device's name.
  utter_name_the_exception:
  - text: I'm not sure what to leave out. Please say that again with its name.
  utter_no_exceptions:
  - text: I can't leave anything out of that. Please name only what you want.
  utter_nothing_left:
  - text: That leaves nothing to change.
  utter_say_it_plainly:
  - text: If you want me to do that now, please say it as a command.
  utter_up_or_down:
  - text: Please say that again with up or down.
  utter_in_degrees:
  - text: Please give me the temperature in degrees.
  utter_in_percent:
  - text: Please give me the speed in percent, or as low, medium or high.
  utter_one_room:
  - text: I can send the vacuum to one room or one floor at a time.
  utter_nothing_to_undo:
  - text: There is nothing that I can undo.
  utter_no_sensor:
  - text: I don't know of a sensor for that.
  utter_weather:
  - text: It's {report} outside.
  utter_forecast:
  - text: "{day} will be {report}."
  utter_no_weather:
  - text: Sorry, I can't help with that. I have no weather report for it.
  utter_only_local_weather:
  - text: Sorry, I know only the weather here.
  utter_cannot:
  - text: I can't do that with the {name}.
  utter_out_of_range:
  - text: I need a number from {lowest} to {highest}.
  utter_unknown_color:
  - text: I don't know that colour.
  utter_nothing_to_repeat:
  - text: Tell me what to do there, such as turn on the light.
  utter_only_now:
  - text: I can't schedule that.
  utter_will:
  - text: I will {what} {when}.
  utter_missed:
  - text: I missed the time to {what}, so I have left it.
  utter_time_has_passed:
  - text: That time has passed.
  utter_no_way_back:
  - text: I can't do that for a while, because I couldn't put it back afterwards.
  utter_one_at_a_time:
  - text: Please tell me one thing at a time, with only the devices to change.

  utter_confirm:
  - text: Do you want me to {what}?
  utter_confirm_now:
  - text: To do that later I need one time of day or a delay. Do you want me to {what} now?
  utter_confirm_add:
  - text: Do you want me to add {items} to the shopping list?
  utter_shall_i_call_for_help:
  - text: Shall I call for help?
  utter_calling_for_help:
  - text: Help! Someone needs help {where}! I can't phone, so ring the emergency number if you can.
  utter_confirm_clear:
  - text: Do you want me to clear the whole shopping list?

  utter_ask_seconds:
  - text: For how many seconds, minutes or hours?
  utter_bad_duration:
  - text: I need one length of time, from a second to a day.
  utter_timer_started:
  - text: "{timer} set for {length}."
  utter_timer_done:
  - text: Your {name} is up.
  utter_timer_left:
  - text: The {name} has {left} to go.
  utter_timer_paused:
  - text: The {name} is paused, with {left} to go.
  utter_pause_lapsed:
  - text: I dropped the {name}, which was paused a week ago.
  utter_bad_change:
  - text: The timer has {left} to go, and must keep between a second and a day.
  utter_ask_alarm_time:
  - text: For when, such as tomorrow at 7 AM?
  utter_bad_alarm_time:
  - text: I need one time of day that is still to come, with AM or PM.
  utter_no_repeats:
  - text: I can't repeat a command, only do it once.
  utter_only_weekly:
  - text: I can repeat that only on given days of the week.
  utter_name_the_alarm:
  - text: I have {names}. Please say that again with the one to move.
  utter_skipped:
  - text: I will skip the {name} once.
  utter_nothing_rang:
  - text: Nothing has just rung.
  utter_reminder_set:
  - text: "I will remind you {when}: {message}."
  utter_reminder_done:
  - text: "Here is your reminder: {message}."
  utter_alarm_set:
  - text: "{alarm} set for {when}."
  utter_alarm_done:
  - text: This is your {name}.
  utter_alarm_is:
  - text: Your {alarm} is set for {when}.
  utter_cancelled:
  - text: I cancelled the {name}.
  utter_none_set:
  - text: No {kind} is set.
  utter_no_such_timer:
  - text: I don't have that one, only {names}.
  utter_too_many:
  - text: I can keep only {most} timers, alarms, reminders and commands at once.
  utter_time:
  - text: It's {time}.
  utter_date:
  - text: It's {date}.
  utter_clock_unset:
  - text: I don't know the time, because my clock has not been set.

  utter_ask_items:
  - text: What shall I add?
  utter_added:
  - text: I added {items} to the shopping list.
  utter_removed:
  - text: I took {items} off the shopping list.
  utter_list:
  - text: The shopping list has {items}.
  utter_already_listed:
  - text: The shopping list already has {items}.
  utter_not_listed:
  - text: The shopping list doesn't have {items}.
  utter_list_empty:
  - text: The shopping list is empty.
  utter_list_full:
  - text: The shopping list is full.
  utter_name_the_item:
  - text: Tell me what to take off, as in take milk off the list.
  utter_only_shopping:
  - text: The only list that I keep is the shopping list.

  utter_out_of_scope:
  - text: Sorry, I can't help with that. I work the devices in the house, timers, alarms and the shopping list.
  utter_default:
  - text: Sorry, I didn't understand that.
  utter_okay:
  - text: Okay.
  utter_never_mind:
  - text: Okay.
  utter_stopped:
  - text: Stopped.
  utter_greet:
  - text: Hello.
  - text: Hello there.
  utter_goodbye:
  - text: Goodbye.
  utter_welcome:
  - text: You're welcome.
  - text: Any time.
  utter_chat/help:
  - text: >-
      I can work the lights, switches, heating, blinds, locks, scenes and music, and tell you how they are.
      I also keep timers, alarms, reminders and the shopping list, and tell the time.
      In an emergency, say "call for help".
  utter_chat/identity:
  - text: I'm a robot, not a person. My name is Dunnock.
  utter_chat/wellbeing:
  - text: All my parts are working, thank you.
  utter_chat/privacy:
  - text: I work out what you say right here, without the internet, and I keep no recordings.
  utter_chat/joke:
  - text: I would tell you one about timers, but you'd have to wait for it.
  - text: I asked the lamp how it was. It said it had been a bit up and down, but mostly light.
