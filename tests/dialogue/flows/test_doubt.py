"""What the robot does with messages that are negated, ambiguous or not understood."""

from dataclasses import replace
from random import Random

import pytest

from dunnock import Effect

PARDON = "Sorry, I didn't understand that."
ROOMS = ("front bedroom", "back bedroom")


def test_a_negated_command_does_nothing_and_fills_no_slot(robot, heard):
    message = heard("don't light the hall", "switch_on", ("room", "hall"), negated=True)
    turn = robot().respond(message)
    assert (turn.effects, turn.actions, turn.slots["room"]) == ((), (), None)
    assert turn.replies[0].text == "All right, I won't."


@pytest.mark.parametrize("chat", [[], ["/joke"]])
def test_negating_a_command_withdraws_its_confirmation(robot, heard, says, chat):
    assistant = robot()
    says(assistant, "/unlock", *chat)
    assistant.respond(heard("no don't unlock it", "unlock", negated=True))
    assert assistant.respond("/affirm").effects == ()
    says(assistant, "/unlock")
    assert assistant.respond("/affirm").effects == (Effect("unlock"),)


def test_negating_a_command_closes_its_form(robot, heard, says):
    assistant = robot()
    says(assistant, '/book{"room": "hall"}', heard("don't book it", "book", negated=True))
    assert not assistant.awaits_answer()
    assert assistant.respond('/inform{"number": 2}').effects == ()


def test_a_negated_answer_has_the_question_asked_again(robot, heard, says):
    answer = heard("not the hall", "inform", ("room", "hall"), negated=True)
    assert says(robot(), "/book", answer) == "All right. Which room?"


@pytest.mark.parametrize("intent", ["switch_on", "stop"])
def test_a_negated_free_text_answer_stays_an_answer(robot, heard, intent):
    assistant = robot()
    assistant.respond("/leave_note")
    turn = assistant.respond(heard("never in the {hall}", intent, ("room", "hall"), negated=True))
    assert turn.replies[0].text == "Noted: never in the {hall}"
    assert (turn.effects, turn.slots["room"]) == ((), None)


def test_a_rejected_message_gets_a_spoken_default_and_fills_no_slot(robot, heard):
    turn = robot().respond(heard("the hall of fame", "nlu_fallback", ("room", "hall")))
    assert ([reply.text for reply in turn.replies], turn.slots["room"]) == ([PARDON], None)


@pytest.mark.parametrize("outputs", [[Effect("turn_on"), "On."], []])
def test_no_rule_can_give_a_rejected_message_an_effect_or_silence(build, outputs):
    assistant = build(
        "actions: [action_guess]",
        "rules: [{rule: guess, steps: [intent: nlu_fallback, action: action_guess]}]",
        actions={"action_guess": lambda context: outputs},
    )
    turn = assistant.respond("qwzx plmf")
    assert (turn.effects, [reply.text for reply in turn.replies]) == ((), [PARDON])


def test_bare_answers_fill_the_requested_slot(robot, heard, says):
    assistant = robot()
    says(assistant, "/book", heard("the kitchen", "nlu_fallback", ("room", "kitchen")))
    turn = assistant.respond(heard("five", "nlu_fallback", ("number", "five", 5)))
    assert turn.effects == (Effect("book", {"people": 5}),)


@pytest.mark.parametrize("text", ["my cousin sells five boats a week", "not five"])
def test_other_rejected_talk_does_not_answer_a_form(robot, heard, says, text):
    assistant = robot()
    message = heard(text, "nlu_fallback", ("number", "five", 5))
    assert says(assistant, '/book{"room": "hall"}', message) == PARDON
    assert assistant.awaits_answer()


@pytest.fixture
def asked_which(robot, heard):
    assistant = robot()
    turn = assistant.respond(heard("bedroom light on", "switch_on", ("room", "bedroom", ROOMS)))
    assert turn.replies[0].text == "Did you mean front bedroom or back bedroom?"
    assert (turn.effects, turn.slots["room"]) == ((), None)
    assert assistant.awaits_answer() and assistant.expected_entities() == ("room",)
    return assistant


@pytest.mark.parametrize(
    "text", ["back bedroom", "the back one", "The second.", "the last one please"]
)
def test_the_command_runs_once_the_user_has_chosen(asked_which, text):
    assert asked_which.respond(text).effects == (Effect("turn_on", {"room": "back bedroom"}),)


@pytest.mark.parametrize(
    "text", ["not the back one", "bedroom", "yes", "neither", "", "the fourth"]
)
def test_an_answer_that_chooses_nothing_does_nothing(asked_which, text):
    turn = asked_which.respond(text)
    assert turn.effects == () and turn.replies


def test_a_new_command_drops_the_choice(asked_which, heard, says):
    book = heard("book the back bedroom", "book", ("room", "back bedroom"))
    assert says(asked_which, book) == "For how many?"


def test_a_choice_is_not_taken_long_after_the_question(asked_which, clock):
    clock.now += 600
    assert asked_which.respond("the first").effects == ()


@pytest.fixture(scope="module")
def two_stage_bundle(build, robot_files):
    domain, data = robot_files
    rule = """rules:
- rule: doubt
  steps:
  - intent: nlu_fallback
  - action: action_two_stage_fallback
  - active_loop: action_two_stage_fallback
"""
    return build(domain, data.replace("rules:\n", rule)).bundle


@pytest.mark.parametrize("yes", ["Yes, please.", "/affirm", "/switch_on"])
def test_two_stage_fallback_asks_in_words_and_takes_yes(robot, two_stage_bundle, heard, says, yes):
    assistant = robot(two_stage_bundle)
    mumble = heard("erm hall", "nlu_fallback", ("room", "hall"), guess="switch_on")
    assert says(assistant, mumble) == "Did you mean switch on?"
    assert assistant.respond(yes).effects == (Effect("turn_on", {"room": "hall"}),)


def test_two_stage_fallback_asks_for_other_words_then_gives_up(
    robot, two_stage_bundle, heard, says
):
    assistant, mumble = robot(two_stage_bundle), heard("erm", "nlu_fallback", guess="joke")
    assert says(assistant, mumble, "no") == "Could you say that another way?"
    assert says(assistant, mumble) == "Did you mean joke?"
    assert says(assistant, "no") == PARDON
    assert not assistant.awaits_answer()
    assert says(assistant, mumble, mumble) == PARDON
    assert says(assistant, mumble, "/greet") == "Hello."


def test_in_any_conversation_doubtful_messages_cause_no_effect(
    robot, two_stage_bundle, heard, clock
):
    random = Random(0)
    for assistant in (robot(), robot(two_stage_bundle)):
        intents = [*assistant.domain.intents, "back", "restart", "session_start"]
        for _ in range(3000):
            intent, room = random.choice(intents), ("room", "room", random.choice(["den", ROOMS]))
            clock.now += random.choice([1] * 30 + [5000])
            match random.randrange(8):
                case 0:
                    turn = assistant.respond(heard("no room", intent, room, negated=True))
                    assert turn.effects == () and turn.replies
                case 1:
                    text = "they had a room by the sea"
                    turn = assistant.respond(heard(text, "nlu_fallback", room, guess=intent))
                    assert turn.effects == () and turn.replies
                case 2:
                    assert assistant.interrupt("halt").effects == (Effect("halt"),)
                case 3:
                    assistant.fire_reminders()
                case _:
                    turn = assistant.respond(heard("room 4", intent, room, ("number", "4", 4)))
                    assert all(e.data.get("room") in (None, "den") for e in turn.effects)


@pytest.mark.parametrize(
    ("question", "words"), [("confirm", "yes"), ("choose", "the first"), ("text", "buy milk")]
)
def test_words_that_the_sound_does_not_support_answer_nothing(
    robot, two_stage_bundle, heard, question, words
):
    opening = {
        "confirm": heard("erm", "nlu_fallback", guess="switch_on"),
        "choose": heard("light the bedroom", "switch_on", ("room", "bedroom", ROOMS)),
        "text": "/leave_note",
    }[question]
    assistant = robot(two_stage_bundle)
    for supported in (True, False):
        assistant.respond(opening, str(supported))
        answer = replace(heard(words, "nlu_fallback"), supported=supported)
        turn = assistant.respond(answer, str(supported))
        assert bool(turn.effects or turn.slots["note"]) == supported


def test_a_rejected_text_that_looks_like_the_yes_button_is_no_yes(robot, two_stage_bundle, heard):
    assistant = robot(two_stage_bundle)
    assistant.respond(heard("erm", "nlu_fallback", guess="switch_on"))
    assert assistant.respond(heard("/switch_on", "nlu_fallback")).effects == ()


@pytest.mark.parametrize("between", ["/stop", "/deny", "/affirm", "/back", 121, "negation"])
def test_a_yes_to_a_closed_question_causes_no_effect(robot, clock, heard, says, between):
    handled = []
    assistant = robot(on_effect=handled.append)
    assistant.respond("/unlock")
    assistant.respond("/joke")
    if between == "negation":
        assistant.respond(heard("don't unlock it", "unlock", negated=True))
    elif isinstance(between, int):
        clock.now += between
    else:
        assistant.respond(between)
    handled.clear()
    assert says(assistant, "/affirm") != "Done." and handled == []


def test_a_question_stays_open_through_small_talk_and_noise(robot, heard, says):
    assert says(robot(), "/unlock", "/joke", heard("erm", "nlu_fallback"), "/affirm") == "Done."


def test_ted_does_not_act_on_a_yes_that_answers_nothing(build, robot, robot_files, says):
    config = "policies: [{name: RulePolicy}, {name: TEDPolicy, epochs: 100}]"
    assistant = robot(build(*robot_files, config).bundle)
    stray = assistant.respond("/affirm")
    assert (stray.actions, stray.effects) == (("action_unlock",), ())
    assert says(assistant, "/unlock", "/affirm") == "Done."
    assert says(assistant, "/affirm") == PARDON


@pytest.mark.parametrize(("question", "said"), [("Are you sure?", "Done."), ("More?", PARDON)])
def test_a_yes_is_for_the_latest_question(robot, says, question, said):
    assistant = robot(action_set_timer=lambda _: question)
    assert says(assistant, "/unlock", "/set_timer", "/affirm") == said


def test_the_confirmed_action_may_ask_once_more(build, robot, robot_files, says):
    domain, data = robot_files
    story = "[intent: unlock, action: utter_sure, intent: affirm, action: action_unlock]"
    data = f"{data.partition('stories:')[0]}stories: [{{story: unlock, steps: {story}}}]"
    config = "policies: [{name: RulePolicy}, {name: MemoizationPolicy, max_history: 1}]"
    outputs = iter(["Really?", [Effect("unlock"), "Open. More?"], Effect("unlock")])
    assistant = robot(build(domain, data, config).bundle, action_unlock=lambda _: next(outputs))
    assert says(assistant, "/unlock", "/affirm", "/affirm") == "Open. More?"
    assert says(assistant, "/affirm") == PARDON
