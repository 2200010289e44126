version: "3.1"

# TED learns from these what "another one" and a bare name mean after each turn. The engine takes
# the yes or no to an offer, so neither is here. Training also joins stories end to end, so each
# one ends with no question open.
stories:
- story: take me there sets off
  steps:
  - or:
    - intent: find_place
    - intent: lost_property
    - intent: inform
  - action: action_find_place
  - intent: guide
  - action: action_guide
  - intent: affirm
  - action: utter_okay
  - intent: thank
  - action: utter_welcome

- story: yes and no with no offer open
  steps:
  - intent: find_place
  - action: action_find_place
  - intent: affirm
  - action: utter_okay
  - intent: chat
  - action: utter_chat
  - intent: deny
  - action: action_decline

- story: another one, and another
  steps:
  - intent: find_place
  - action: action_find_place
  - intent: another
  - action: action_find_another
  - intent: another
  - action: action_find_another
  - intent: another
  - action: action_find_another
  - intent: affirm
  - action: utter_okay
  - or:
    - intent: ask_way
    - intent: step_free
  - action: action_tell_way

- story: the way again, without steps
  steps:
  - intent: find_place
  - action: action_find_place
  - or:
    - intent: ask_way
    - intent: step_free
  - action: action_tell_way
  - or:
    - intent: ask_way
    - intent: step_free
  - action: action_tell_way
  - intent: another
  - action: action_find_another
  - intent: chat
  - action: utter_chat
  - intent: thank
  - action: utter_welcome

- story: a change of mind
  steps:
  - intent: inform
  - action: action_find_place
  - or:
    - intent: find_place
    - intent: lost_property
    - intent: inform
  - action: action_find_place
  - intent: inform
  - action: action_find_place
  - intent: thank
  - action: utter_welcome
  - intent: another
  - action: action_find_another

- story: nothing is found, so nothing is offered
  steps:
  - or:
    - intent: find_place
    - intent: lost_property
    - intent: inform
  - action: action_find_place
  - intent: chat
  - action: utter_chat
  - intent: affirm
  - action: utter_okay
  - intent: inform
  - action: action_find_place
  - intent: another
  - action: action_find_another
  - intent: inform
  - action: action_find_place
  - intent: guide
  - action: action_guide
  - intent: deny
  - action: action_decline

- story: step-free from the start
  steps:
  - or:
    - intent: ask_way
    - intent: step_free
  - action: action_tell_way
  - intent: inform
  - action: action_find_place
  - intent: chat
  - action: utter_chat
  - intent: ask_way
  - action: action_tell_way
  - intent: thank
  - action: utter_welcome

- story: small talk after an offer
  steps:
  - intent: find_place
  - action: action_find_place
  - intent: chat
  - action: utter_chat
  - intent: chat
  - action: utter_chat
  - intent: chat
  - action: utter_chat
  - intent: chat
  - action: utter_chat
  - intent: chat
  - action: utter_chat
  - intent: affirm
  - action: utter_okay
  - intent: thank
  - action: utter_welcome

- story: small talk, then something else
  steps:
  - intent: chat
  - action: utter_chat
  - intent: find_place
  - action: action_find_place
  - intent: chat
  - action: utter_chat
  - intent: another
  - action: action_find_another
  - intent: chat
  - action: utter_chat
  - intent: inform
  - action: action_find_place
  - intent: chat
  - action: utter_chat

- story: a name answers where to go
  steps:
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: inform
  - action: action_guide
  - slot_was_set: [asked_where: false]
  - intent: inform
  - action: action_find_place

- story: back to where to go, after small talk
  steps:
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: chat
  - action: utter_chat
  - action: utter_ask_destination
  - intent: chat
  - action: utter_chat
  - action: utter_ask_destination
  - intent: inform
  - action: action_guide
  - slot_was_set: [asked_where: false]
  - intent: chat
  - action: utter_chat

- story: where to go is not answered
  steps:
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: affirm
  - slot_was_set: [asked_where: false]
  - action: utter_okay
  - intent: inform
  - action: action_guide
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: deny
  - slot_was_set: [asked_where: false]
  - action: action_decline
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: thank
  - slot_was_set: [asked_where: false]
  - action: utter_welcome
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: find_place
  - slot_was_set: [asked_where: false]
  - action: action_find_place
  - intent: guide
  - action: action_guide
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - or:
    - intent: ask_way
    - intent: step_free
  - slot_was_set: [asked_where: false]
  - action: action_tell_way
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: another
  - slot_was_set: [asked_where: false]
  - action: action_find_another
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: guide
  - slot_was_set: [asked_where: false]
  - action: action_guide

- story: a question in place of where to go
  steps:
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: ask_hours
  - slot_was_set: [asked_where: false]
  - action: action_tell_hours
  - intent: inform
  - action: action_tell_hours
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: ask_offers
  - slot_was_set: [asked_where: false]
  - action: action_tell_offer
  - intent: inform
  - action: action_tell_offer
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: ask_position
  - slot_was_set: [asked_where: false]
  - action: action_tell_position
  - intent: inform
  - action: action_find_place

- story: an unclear request is confirmed
  steps:
  - intent: guide
  - action: action_guide
  - intent: guide
  - action: action_guide
  - intent: inform
  - action: action_find_place
  - intent: ask_position
  - action: action_tell_position
  - intent: affirm
  - action: utter_okay
  - intent: thank
  - action: utter_welcome

- story: after hours, a name asks for its hours
  steps:
  - intent: ask_hours
  - action: action_tell_hours
  - intent: inform
  - action: action_tell_hours
  - intent: inform
  - action: action_tell_hours
  - intent: chat
  - action: utter_chat
  - intent: inform
  - action: action_tell_hours
  - intent: affirm
  - action: utter_okay
  - or:
    - intent: ask_way
    - intent: step_free
  - action: action_tell_way

- story: hours in the middle of finding a shop
  steps:
  - intent: find_place
  - action: action_find_place
  - intent: ask_hours
  - action: action_tell_hours
  - intent: chat
  - action: utter_chat
  - intent: inform
  - action: action_tell_hours
  - intent: another
  - action: action_find_another
  - intent: ask_hours
  - action: action_tell_hours
  - intent: guide
  - action: action_guide
  - intent: ask_hours
  - action: action_tell_hours
  - intent: find_place
  - action: action_find_place
  - intent: inform
  - action: action_find_place

- story: hours, then on to something else
  steps:
  - intent: ask_hours
  - action: action_tell_hours
  - intent: another
  - action: action_find_another
  - intent: inform
  - action: action_find_place
  - intent: ask_hours
  - action: action_tell_hours
  - intent: ask_offers
  - action: action_tell_offer
  - intent: inform
  - action: action_tell_offer
  - intent: ask_hours
  - action: action_tell_hours
  - intent: inform
  - action: action_tell_hours
  - intent: thank
  - action: utter_welcome
  - intent: ask_position
  - action: action_tell_position

- story: after offers, a name or another one asks for offers
  steps:
  - intent: ask_offers
  - action: action_tell_offer
  - or:
    - intent: another
    - intent: inform
  - action: action_tell_offer
  - or:
    - intent: another
    - intent: inform
  - action: action_tell_offer
  - intent: chat
  - action: utter_chat
  - or:
    - intent: another
    - intent: inform
  - action: action_tell_offer
  - intent: affirm
  - action: utter_okay
  - or:
    - intent: ask_way
    - intent: step_free
  - action: action_tell_way

- story: offers in the middle of finding a shop
  steps:
  - intent: find_place
  - action: action_find_place
  - intent: ask_offers
  - action: action_tell_offer
  - intent: chat
  - action: utter_chat
  - or:
    - intent: another
    - intent: inform
  - action: action_tell_offer
  - intent: guide
  - action: action_guide
  - intent: ask_offers
  - action: action_tell_offer
  - intent: find_place
  - action: action_find_place
  - intent: another
  - action: action_find_another
  - intent: inform
  - action: action_find_place
  - intent: ask_offers
  - action: action_tell_offer
  - intent: deny
  - action: action_decline
  - intent: ask_position
  - action: action_tell_position

- story: questions on the way
  steps:
  - intent: guide
  - action: action_guide
  - intent: another
  - action: action_find_another
  - intent: chat
  - action: utter_chat
  - intent: ask_way
  - action: action_tell_way
  - intent: ask_position
  - action: action_tell_position
  - intent: chat
  - action: utter_chat
  - intent: ask_hours
  - action: action_tell_hours
  - intent: deny
  - action: action_decline
  - intent: guide
  - action: action_guide
  - intent: another
  - action: action_find_another

- story: talk with no task
  steps:
  - intent: affirm
  - action: utter_okay
  - intent: deny
  - action: action_decline
  - intent: chat
  - action: utter_chat
  - intent: thank
  - action: utter_welcome
  - intent: another
  - action: action_find_another
  - intent: ask_position
  - action: action_tell_position
  - intent: thank
  - action: utter_welcome

- story: lost property, whatever came before
  steps:
  - intent: ask_hours
  - action: action_tell_hours
  - intent: lost_property
  - action: action_find_place
  - intent: chat
  - action: utter_chat
  - intent: guide
  - action: action_guide
  - slot_was_set: [asked_where: true]
  - intent: lost_property
  - slot_was_set: [asked_where: false]
  - action: action_find_place
