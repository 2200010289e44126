"""Only a plain yes, straight after its question, releases an effect."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

import pytest

from dunnock import Assistant, Confirm, Effect, SetSlot

from .talk import GO, effects_of

ERRANDS = {
    "drive": "drive",
    "fetch": "fetch the post",
    "clean": "clean",
    "water": "water the plants",
    "inspect": "inspect",
}

YESES = ["yes", "yeah", "sure", "Um, yes please.", "go ahead", "yep, that's right"]

each_errand = pytest.mark.parametrize("errand", ERRANDS)


@pytest.fixture
def asked(courier, says, errand):
    """The robot has asked whether to do the errand in room 12."""
    assert says(courier, ERRANDS[errand]) == "Where to?"
    assert is_question_about(says(courier, "room 12"), errand, "12")
    return courier


def is_question_about(text, errand, room):
    return bool(re.search(rf"Shall I [^?]*{errand}[^?]* {room}\?$", text))


def test_a_value_that_is_ruled_out_answers_no_form(courier):
    assert effects_of(courier, "water the plants", "not room 12", "yes") == []


@each_errand
@pytest.mark.parametrize("yes", YESES)
def test_a_plain_yes_releases_the_effect_once(asked, errand, yes):
    turn = asked.respond(yes)
    assert (turn.effects, turn.parse.reason) == ((Effect(errand, {"room": "12"}),), None)
    assert asked.respond(yes).effects == ()


@pytest.mark.parametrize("errand", ["clean", "water", "inspect"])
def test_the_rest_of_the_rule_waits_for_the_yes(courier, says, errand):
    assert "Done." not in says(courier, ERRANDS[errand], "room 12")
    assert says(courier, "yes").endswith("Done.")


@each_errand
def test_a_yes_to_where_to_has_it_asked_again(courier, errand):
    courier.respond(ERRANDS[errand])
    turn = courier.respond("yes")
    assert (turn.effects, turn.replies[-1].text) == ((), "Where to?")
    assert "Off we go." not in [reply.text for reply in turn.replies]


@each_errand
@pytest.mark.parametrize("answer", ["yes but room 14", "no, room 14", "no I meant room 14"])
def test_a_correction_is_asked_about(asked, errand, answer):
    turn = asked.respond(answer)
    assert turn.effects == () and is_question_about(turn.replies[-1].text, errand, "14")
    assert effects_of(asked, "yes") == [Effect(errand, {"room": "14"})]


@each_errand
@pytest.mark.parametrize(
    "answer",
    [
        "yes, after lunch",
        "yes if you are sure",
        "yes but not now",
        "ok, wait",
        "okay, thanks",
        "is that right",
        "yeah, no",
    ],
)
def test_a_yes_with_a_catch_releases_nothing(asked, says, answer):
    turn = asked.respond(answer)
    assert turn.effects == ()
    assert "Off we go." not in [reply.text for reply in turn.replies]


@each_errand
@pytest.mark.parametrize("between", ["nope", "never mind", "please stop now", 121])
def test_a_closed_question_takes_no_yes(asked, clock, errand, between):
    if isinstance(between, int):
        clock.now += between
    else:
        asked.respond(between)
    assert effects_of(asked, "yes") == []


@each_errand
def test_goodbye_closes_the_question(asked):
    assert effects_of(asked, "goodbye", "yes") == []


@each_errand
@pytest.mark.parametrize("aside", ["tell me a joke", "qwzx plmf", "sorry, say that again"])
def test_the_question_is_put_again_after_an_aside(asked, says, errand, aside):
    assert is_question_about(says(asked, aside), errand, "12")
    assert effects_of(asked, "yes") == [Effect(errand, {"room": "12"})]


@pytest.mark.parametrize("errand", ["drive", "water"])
def test_a_question_lapses_when_its_value_changes(asked):
    asked.apply_events([SetSlot("room", "99")])
    assert effects_of(asked, "yes") == []


@pytest.mark.parametrize("errand", ["clean"])
def test_the_robot_does_not_nag(asked, says):
    replies = [says(asked, "tell me a joke") for _ in range(4)]
    assert replies[0].endswith("?") and replies[-1] == "Knock knock."
    assert effects_of(asked, "yes") == []


@pytest.fixture
def served(bundle, clock):
    """The same project with an action server, and the errands that the server has run."""
    done = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name, room = request["next_action"], request["tracker"]["slots"]["room"]
            done.append(Effect(name.removeprefix("action_"), {"room": room}))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/webhook"
        yield Assistant(bundle, action_endpoint=url, clock=clock), done
        server.shutdown()


def play_at_random(assistant, clock, errands, turns, done_by_server=None):
    """Whatever is said, an errand needs a plain yes, straight after the question that named it."""
    random, last_reply, asked_at, count = Random(0), "", 0, 0
    rooms = ["12", "14", "7"]
    others = ["no", "nope", "never mind", "stop", "please stop now", "goodbye", "tell me a joke"]
    others += ["yes, after lunch", "yes but not yet", "qwzx", "say that again", "/back", "okay so"]
    for _ in range(turns):
        room, errand = random.choice(rooms), ERRANDS[random.choice(errands)]
        choices = [errand, f"{errand} room {room}", f"don't {errand}", f"room {room}"]
        choices += [f"no, room {room}", f"yes but room {room}", *random.choices(YESES, k=3)]
        message = random.choice([*choices, *random.choices(others, k=3)])
        clock.now += random.choice([1] * 12 + [60, 121, 4000])
        turn = assistant.respond(message)
        for effect in [*turn.effects, *(done_by_server or ())]:
            if effect.name in ERRANDS:
                count += 1
                assert message in [*YESES, "okay so"], (last_reply, message)
                assert is_question_about(last_reply, effect.name, effect.data["room"]), last_reply
                assert clock.now - asked_at <= 120
        if done_by_server:
            done_by_server.clear()
        last_reply, asked_at = turn.replies[-1].text if turn.replies else "", clock.now
    return count


def test_no_confirmed_effect_happens_without_a_plain_yes_to_its_question(courier, clock):
    assert play_at_random(courier, clock, list(ERRANDS), 3000) > 50


def test_nor_is_an_action_server_called_without_one(served, clock):
    assistant, done = served
    assert play_at_random(assistant, clock, ["drive", "fetch", "inspect"], 1200, done) > 20


@pytest.mark.parametrize("make", [lambda: Confirm(5, []), lambda: Confirm("Sure?", [object()])])
def test_a_malformed_confirmation_is_a_failure(robot, says, make):
    assert says(robot(action_switch_on=lambda _: make()), "/switch_on").startswith("Sorry")


def test_a_rule_that_follows_yes_needs_a_question_too(build):
    assistant = build(
        """{intents: [go, affirm], actions: [action_go],
            responses: {utter_ask: [text: Say yes to set off.]}}""",
        """rules: [{rule: ask, steps: [intent: go, action: utter_ask]},
                   {rule: go, steps: [intent: affirm, action: action_go]}]""",
        actions={"action_go": lambda context: Effect("go")},
    )
    assert effects_of(assistant, "/affirm") == []
    assert effects_of(assistant, "/go", "sure") == [Effect("go")]


def test_a_yes_fills_no_slot_that_is_yet_to_be_asked_for(small):
    assistant = small()
    assert effects_of(assistant, "/affirm", "/go", "yes", '/inform{"room": "12"}') == []
    assert effects_of(assistant, "yes") == [Effect("go")]


@pytest.mark.parametrize("answer", ["okay, cancel", "no, okay", '/affirm{"room": "14"}'])
def test_the_questions_own_words_and_other_values_make_no_yes(small, answer):
    assert effects_of(small(), GO, answer) == []


def test_a_yes_button_may_carry_the_values(small):
    assert effects_of(small(), GO, '/affirm{"room": "12"}') == [Effect("go")]


def test_a_yes_to_something_else_does_not_do_for_a_mark(small, says):
    assert says(small(), "/pay", "yes") == "Shall I do this now: pay, 90?"


def test_a_correction_leaves_dictated_words_alone(small, says, heard):
    correction = heard("no, room 14", "nlu_fallback", ("room", "14"))
    assert says(small(), '/tell{"room": "12"}', "lunch time", correction) == "Tell 14: lunch time?"


@pytest.mark.parametrize("errand", ERRANDS)
def test_a_late_yes_has_the_question_put_again(asked, says, clock, errand):
    clock.now += 121
    assert is_question_about(says(asked, "yep"), errand, "12")
    assert effects_of(asked, "yep") == [Effect(errand, {"room": "12"})]
