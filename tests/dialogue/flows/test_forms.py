import pytest

from dunnock import Refused, SetSlot

BOOK_HALL = '/book{"room": "hall"}'


def test_a_form_asks_for_what_is_missing_and_submits(robot, says):
    assistant = robot()
    assert says(assistant, "/book") == "Which room?"
    assert assistant.awaits_answer() and assistant.expected_entities() == ("room",)
    assert says(assistant, '/inform{"room": "hall"}') == "For how many?"
    turn = assistant.respond('/inform{"number": 0}')
    assert turn.actions == ("booking_form", "action_book", "utter_booked")
    assert turn.replies[0].text == "Booked the hall for 0."
    assert not assistant.awaits_answer() and assistant.expected_entities() == ()


def test_an_interruption_is_answered_and_the_question_asked_once_again(robot, says):
    assistant = robot()
    assert says(assistant, BOOK_HALL, "/joke") == "Knock knock. For how many?"
    assert says(assistant, '/inform{"number": 2}') == "Booked the hall for 2."


@pytest.mark.parametrize(
    "messages", [(BOOK_HALL, "/stop"), (BOOK_HALL, '/stop{"number": 3}'), ("/leave_note", "/stop")]
)
def test_a_rule_that_ends_a_form_wins_even_if_the_message_fills_a_slot(robot, messages):
    assistant = robot()
    _, turn = map(assistant.respond, messages)
    assert turn.actions == ("action_deactivate_loop", "utter_stopped")
    assert not turn.effects and turn.slots["note"] is None


def test_a_second_run_asks_again_except_for_values_set_since(robot, says):
    assistant = robot()
    says(assistant, '/book{"room": "hall", "number": 2}')
    assert says(assistant, "/book") == "Which room?"
    says(assistant, '/inform{"room": "den", "number": 3}', '/switch_on{"room": "loft"}')
    assert says(assistant, "/book", '/inform{"number": 4}') == "Booked the loft for 4."


def test_a_new_session_does_not_make_old_values_fresh(robot, says, clock):
    assistant = robot()
    says(assistant, '/book{"room": "hall", "number": 2}')
    clock.now += 7200
    assert says(assistant, "/book") == "Which room?"


def test_a_kept_slot_is_not_asked_again(build, robot, robot_files, says):
    domain, data = robot_files
    assistant = robot(build(domain.replace("room: {type", "room: {keep: true, type"), data).bundle)
    assert says(assistant, '/book{"room": "hall", "number": 2}', "/book") == "For how many?"


def test_a_validator_corrects_values_and_has_bad_ones_asked_again(robot, says):
    def validate(context):
        if "room" in context.candidates:
            yield SetSlot("room", context.candidates["room"].title())
        if context.candidates.get("people", 0) > 8:
            yield from ("Too many.", SetSlot("people", None))

    assistant = robot(validate_booking_form=validate)
    assert says(assistant, BOOK_HALL, '/inform{"number": 9}') == "Too many. For how many?"
    assert says(assistant, '/inform{"number": 8}') == "Booked the Hall for 8."


def test_a_value_that_could_not_be_validated_is_never_submitted(robot, says):
    def validate(context):
        if context.candidates.get("people") == 99:
            raise Refused("The diary is down.")

    assistant = robot(validate_booking_form=validate)
    assert says(assistant, BOOK_HALL, '/inform{"number": 99}') == "The diary is down."
    turn = assistant.respond('/inform{"room": "den"}')
    assert not turn.effects and turn.replies[0].text == "For how many?"


def test_a_validator_chooses_the_next_question_or_ends_the_form(robot, says):
    def validate(context):
        return SetSlot("requested_slot", None if context.slots["people"] else "people")

    assistant = robot(validate_booking_form=validate)
    assert says(assistant, "/book") == "For how many?"
    assert says(assistant, '/inform{"number": 2}') == "Booked the for 2."


def test_one_entity_fills_only_the_slot_that_was_asked_for(build):
    assistant = build(
        """
        intents: [travel, inform]
        entities: [place]
        slots:
          goal: {type: text, mappings: [{type: from_entity, entity: place}]}
          origin: {type: text, mappings: [{type: from_entity, entity: place}]}
        forms: {trip: {required_slots: [goal, origin]}}
        responses: {utter_ask_goal: [text: To?], utter_ask_origin: [text: From?]}
        """,
        "rules: [{rule: go, steps: [intent: travel, action: trip, active_loop: trip]}]",
    )
    assistant.respond("/travel")
    slots = assistant.respond('/inform{"place": "Leeds"}').slots
    assert (slots["goal"], slots["origin"]) == ("Leeds", None)


def test_an_external_event_is_no_answer_to_a_form(robot, says):
    assistant = robot()
    says(assistant, "/leave_note")
    turn = assistant.trigger("timer_done")
    assert [reply.text for reply in turn.replies] == ["Time is up.", "What shall I write?"]
    assert turn.slots["note"] is None
