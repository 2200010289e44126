"""The gate, confirmation, tasks and stopping, in a small project that is trained for real."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from random import Random

import pytest

from dunnock import Assistant, Confirm, DunnockError, Effect, Focus, Refused, Remind, Say, SetSlot
from dunnock.project.reader import read_project
from dunnock.records import Reason, TaskState
from dunnock_training.train import train

FOLDER = Path(__file__).with_name("courier")
ERRANDS = {
    "drive": "drive",
    "fetch": "fetch the post",
    "clean": "clean",
    "water": "water the plants",
    "inspect": "inspect",
}
YESES = ["yes", "yeah", "sure", "Um, yes please.", "go ahead", "yep, that's right"]
each_errand = pytest.mark.parametrize("errand", ERRANDS)


@pytest.fixture(scope="module")
def bundle():
    return train(read_project(FOLDER))


@pytest.fixture
def courier(bundle, clock):
    return Assistant(bundle, FOLDER, clock=clock)


@pytest.fixture
def asked(courier, says, errand):
    """The robot has asked whether to do the errand in room 12."""
    assert says(courier, ERRANDS[errand]) == "Where to?"
    assert is_question_about(says(courier, "room 12"), errand, "12")
    return courier


def is_question_about(text, errand, room):
    return bool(re.search(rf"Shall I [^?]*{errand}[^?]* {room}\?$", text))


def effects_of(assistant, *messages):
    return [effect for message in messages for effect in assistant.respond(message).effects]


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


@pytest.fixture
def driving(courier):
    assert effects_of(courier, "drive to room 12", "yes") == [Effect("drive", {"room": "12"})]
    assert courier.moving
    return courier


@pytest.mark.parametrize(
    "words",
    [
        "please stop now",
        "stop, you are going the wrong way",
        "don't drive to room 12",
        "never mind",
    ],
)
def test_a_moving_robot_stops_though_its_rule_only_talks(driving, words):
    assert effects_of(driving, words) == [Effect("stop")]
    assert not driving.moving and driving.tasks[0].state is TaskState.CANCELLED
    assert effects_of(driving, "resume") == [Effect("drive", {"room": "12"})]


def test_dont_stop_does_not(driving):
    assert effects_of(driving, "don't stop") == [] and driving.moving


def test_a_stop_word_starts_nothing_whatever_it_is_read_as(driving, heard):
    driving.interrupt()
    assert effects_of(driving, heard("please stop now", "resume")) == []


def test_an_urgent_intent_leaves_the_form_and_stops_the_robot(driving):
    driving.respond("clean")
    assert effects_of(driving, "he has collapsed") == [Effect("call"), Effect("stop")]
    assert not driving.awaits_answer()


@pytest.mark.parametrize("words", ["please stop", "halt", "I have fallen"])
def test_a_stop_or_an_urgent_intent_overtakes_a_handler_that_blocks(courier, wait_until, words):
    stopped = threading.Event()

    def drive(effect):
        return stopped.wait(60) if effect.name == "drive" else stopped.set()

    courier.add_effect_handler(drive)
    courier.respond("drive to room 12")
    with ThreadPoolExecutor() as pool:
        pool.submit(courier.respond, "yes")
        wait_until(lambda: courier.moving)
        courier.respond(words)
    assert stopped.is_set() and not courier.moving


@pytest.mark.parametrize(("failed", "reply"), [(False, "Here we are."), (True, "I am stuck.")])
def test_the_end_of_a_task_goes_to_its_owner(courier, failed, reply):
    for message in ("drive to room 12", "yes"):
        courier.respond(message, "ann")
    owner, turn = courier.end_task("drive", failed=failed)
    assert (owner, turn.replies[0].text, courier.moving) == ("ann", reply, False)
    assert courier.tasks[0].state == ("failed" if failed else "done")
    assert courier.end_task("drive") is None
    with pytest.raises(DunnockError, match="no effect 'water' as a task"):
        courier.end_task("water")


def test_the_intent_that_reports_a_task_ends_it(driving):
    driving.trigger("blocked", sender="robot")
    assert not driving.moving and driving.tasks[0].state is TaskState.FAILED


def test_a_refused_task_leaves_the_running_one_going(driving):
    driving.add_effect_handler(lambda effect: effect.data != {"room": "14"})
    assert effects_of(driving, "drive to room 14", "yes") == []
    assert driving.moving and driving.tasks[0].data == {"room": "12"}


def test_a_task_and_a_question_survive_a_reload(driving, bundle, tmp_path):
    bundle.write(tmp_path / "assistant.bundle")
    (tmp_path / "actions.py").write_bytes((FOLDER / "actions.py").read_bytes())
    driving.respond("drive to room 14")
    driving.reload(tmp_path)
    assert driving.moving and driving.tasks[0].owner == "default"
    assert effects_of(driving, "yes") == [Effect("drive", {"room": "14"})]


def test_an_effect_that_nothing_can_receive_is_refused(courier):
    turn = courier.respond("he has collapsed", delivers_effects=False)
    assert [effect.name for effect in turn.effects if effect.name != "stop"] == []
    assert (turn.replies[0].text, turn.parse.reason) == (
        "Sorry, I couldn't do that.",
        Reason.NO_RECEIVER,
    )
    courier.add_effect_handler(lambda effect: None)
    assert courier.respond("he has collapsed", delivers_effects=False).effects == (Effect("call"),)


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        (["qwzx plmf"], Reason.UNSURE),
        (["don't clean room 5"], Reason.NEGATED),
        (["water room 5"], Reason.NEEDS_YES),
        (["water room 5", "no"], Reason.WITHDRAWN),
        (["water room 5", "yes, after lunch"], Reason.NOT_PLAIN),
        (["drive", "yes"], Reason.NOTHING_ASKED),
        (["tell me a joke"], None),
    ],
)
def test_each_refusal_has_its_reason(courier, messages, reason):
    *_, explanation = map(courier.explain, messages)
    assert explanation.reason is explanation.turn.parse.reason is reason


def test_overheard_talk_is_ignored_unless_it_is_a_clear_command(courier):
    turn = courier.respond("qwzx plmf", overheard=True)
    assert (turn.replies, turn.parse.reason) == ((), Reason.OVERHEARD)
    assert courier.respond("tell me a joke", overheard=True).replies


def test_say_that_again_repeats_words_and_no_effect(courier, says, clock):
    assert says(courier, "what did you say") == "I have nothing to repeat."
    courier.respond("he has collapsed")
    courier.respond("qwzx plmf")
    turn = courier.respond("could you say that again please")
    assert (turn.effects, turn.replies[0].text) == ((), "I'm calling for help.")
    clock.now += 121
    assert says(courier, "pardon") == "I have nothing to repeat."


def test_an_action_gets_the_text_the_last_reply_and_the_focus(robot, heard, clock):
    seen = []

    def note(context):
        seen.append((context.text, context.last_reply and context.last_reply.text, context.focus))

    assistant = robot(action_switch_on=note, action_halt=lambda _: Focus({"lamp": 2}, 10))
    again = heard("and again", "switch_on")
    for message in (
        heard("hall on", "switch_on", ("room", "hall")),
        "/joke",
        again,
        "/halt",
        again,
    ):
        assistant.respond(message)
    clock.now += 121
    assistant.respond(again)
    assert seen == [
        ("hall on", None, {}),
        ("and again", "Knock knock.", {"room": "hall"}),
        ("and again", "Done.", {"lamp": 2}),
        ("and again", None, {}),
    ]


def test_a_timer_and_its_effect_stand_or_fall_together(robot, tmp_path):
    outputs = [Effect("start_timer"), Remind("timer_done", 60, keep=True), "Timer set."]
    refusing = robot(action_set_timer=lambda _: outputs, on_effect=lambda _: False)
    refusing.respond("/set_timer")
    assert refusing.seconds_until_reminder() is None

    handled = []
    full = robot(action_set_timer=lambda _: outputs, on_effect=handled.append, state=tmp_path)
    (tmp_path / ".reminders.state.tmp").symlink_to("/dev/full")
    turn = full.respond("/set_timer")
    assert (turn.effects, handled, turn.replies[0].text) == ((), [], "Sorry, I couldn't do that.")


def test_an_apology_may_be_a_response(robot, says):
    def refuse(context):
        raise Refused(Say("utter_noted", note="no"))

    assert says(robot(action_switch_on=refuse), "/switch_on") == "Noted: no"


@pytest.mark.parametrize("make", [lambda: Confirm(5, []), lambda: Confirm("Sure?", [object()])])
def test_a_malformed_confirmation_is_a_failure(robot, says, make):
    assert says(robot(action_switch_on=lambda _: make()), "/switch_on").startswith("Sorry")


@pytest.mark.parametrize(
    ("language", "yes", "no", "stop", "sorry"),
    [
        ("de", "ja bitte", "nee", "bitte anhalten", "Entschuldigung"),
        ("fr", "oui, s'il vous plaît", "non merci", "arrête-toi", "Pardon"),
        ("es", "sí, claro", "mejor no", "para, por favor", "Perdón"),
        ("it", "va bene", "no grazie", "fermati", "Mi scusi"),
        ("nl", "ja graag", "liever niet", "sta stil", "Sorry, dat"),
    ],
)
def test_other_languages_answer_with_no_intents_for_it(build, says, language, yes, no, stop, sorry):
    assistant = build(
        "{intents: [go], actions: [action_go], effects: [go: {confirm: true, task: true}]}",
        "rules: [{rule: go, steps: [intent: go, action: action_go]}]",
        f"{{language: {language}, policies: [name: RulePolicy]}}",
        actions={"action_go": lambda context: Effect("go")},
    )
    assert effects_of(assistant, "/go", no, yes) == []
    assert effects_of(assistant, "/go", yes, stop) == [Effect("go"), Effect("stop")]
    assert says(assistant, "qwzx").startswith(sorry)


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


SMALL_DOMAIN = """
intents: [go, pay, tell, inform, affirm, stop, blocked, fall: {urgent: true}]
entities: [room]
effects: [go: {failed: blocked}, lift: {failed: blocked}, pay: {confirm: true}]
slots:
  room: {type: any, mappings: [{type: from_entity, entity: room}]}
  is_sure: {type: any, mappings: [{type: from_intent, intent: affirm, value: true}]}
  words: {type: any, mappings: [{type: from_text, conditions: [{active_loop: tell_form, requested_slot: words}]}]}
forms:
  go_form: {required_slots: [room, is_sure]}
  pay_form: {required_slots: [is_sure]}
  tell_form: {required_slots: [room, words]}
responses:
  utter_ask_room: [text: "Where?"]
  utter_ask_is_sure: [text: "Room {room}? Say yes to go or no to cancel."]
  utter_ask_words: [text: "What?"]
  utter_more: [text: "Anything else?"]
actions: [action_go, action_pay, action_tell, action_stop, action_fall]
"""  # noqa: E501
SMALL_RULES = "rules:\n" + "".join(
    f"- {{rule: {name}, steps: [intent: {name}, action: {name}_form, active_loop: {name}_form]}}\n"
    f"- {{rule: do {name}, condition: [active_loop: {name}_form], steps: [action: {name}_form, "
    f"active_loop: null, action: action_{name}, action: utter_more]}}\n"
    for name in ("go", "pay", "tell")
)
SMALL_RULES += "- {rule: stop, steps: [intent: stop, action: action_stop]}\n"
SMALL_RULES += "- {rule: fall, steps: [intent: fall, action: action_fall]}\n"


@pytest.fixture
def small(build):
    """Makes a robot of rules alone. Keyword arguments replace its actions."""

    def tell(context):
        data = {name: context.slots[name] for name in ("room", "words")}
        return Confirm(f"Tell {data['room']}: {data['words']}?", Effect("tell", data))

    usual = {
        "action_go": lambda _: Effect("go"),
        "action_pay": lambda _: Effect("pay", {"euros": 90}),
        "action_tell": tell,
        "action_stop": lambda _: "Stopped.",
        "action_fall": lambda _: Confirm("Shall I call someone?", Effect("call")),
    }
    return lambda **actions: build(SMALL_DOMAIN, SMALL_RULES, actions=usual | actions)


GO = '/go{"room": "12"}'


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


def test_a_stop_is_not_dictated(small):
    assistant = small()
    assistant.respond('/tell{"room": "12"}')
    turn = assistant.respond("stop")
    assert (turn.replies[0].text, turn.slots["words"]) == ("Stopped.", None)


def test_a_correction_leaves_dictated_words_alone(small, says, heard):
    correction = heard("no, room 14", "nlu_fallback", ("room", "14"))
    assert says(small(), '/tell{"room": "12"}', "lunch time", correction) == "Tell 14: lunch time?"


def test_the_robot_stops_before_the_projects_code_runs_and_only_once(small):
    was_moving = []

    def stop(context):
        was_moving.append(assistant.moving)
        return Effect("stop")

    assistant = small(action_stop=stop)
    assert effects_of(assistant, GO, "yes", "stop") == [Effect("go"), Effect("stop")]
    assert was_moving == [False]


def test_a_stop_rule_starts_no_task(small):
    assistant = small(action_stop=lambda _: [Effect("go"), "Going home."])
    for turn in (assistant.interrupt(), assistant.respond("stop")):
        assert (turn.effects, turn.replies[-1].text) == ((Effect("stop"),), "All right.")


def test_never_mind_stops_a_task_though_a_harmless_question_is_open(small):
    assert effects_of(small(), GO, "yes", "never mind") == [Effect("go"), Effect("stop")]


def test_another_senders_stop_ends_the_turn_that_is_driving(small, wait_until):
    assistant, stopped, handled = (
        small(action_go=lambda _: [Effect("go")] * 2),
        threading.Event(),
        [],
    )

    def drive(effect):
        handled.append(effect.name)
        return stopped.wait(60) if effect.name == "go" else None

    assistant.add_effect_handler(drive)
    assistant.respond(GO)
    with ThreadPoolExecutor() as pool:
        driving = pool.submit(assistant.respond, "yes")
        wait_until(lambda: handled)
        assistant.interrupt(sender="passer-by")
        stopped.set()
    assert (handled, driving.result().replies, assistant.moving) == (["go", "stop"], (), False)


def test_ending_one_task_leaves_another_with_the_same_intent(small):
    assistant = small(action_go=lambda _: [Effect("go"), Effect("lift")])
    effects_of(assistant, GO, "yes")
    assistant.end_task("lift", failed=True)
    assert [task.state for task in assistant.tasks] == ["started", "failed"]


def test_an_urgent_intent_may_ask_and_a_new_session_forgets_it(small, says):
    assistant = small()
    assistant.interrupt(assistant.parse("/fall"))
    assert effects_of(assistant, "yes") == [Effect("call")]
    assistant.respond("/fall")
    assistant.trigger("session_start")
    assert says(assistant, "say that again") == "I have nothing to repeat."
    assert effects_of(assistant, "yes") == []


@pytest.mark.parametrize("errand", ERRANDS)
def test_a_late_yes_has_the_question_put_again(asked, says, clock, errand):
    clock.now += 121
    assert is_question_about(says(asked, "yep"), errand, "12")
    assert effects_of(asked, "yep") == [Effect(errand, {"room": "12"})]


@pytest.mark.parametrize("warning", ["hang on", "careful, the door", "wait, I forgot my keys"])
def test_a_warning_stops_a_robot_only_while_it_moves(courier, warning):
    assert effects_of(courier, warning) == []
    courier.moving = True
    assert effects_of(courier, "don't wait") == []
    assert effects_of(courier, warning) == [Effect("stop")]
