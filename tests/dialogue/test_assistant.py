import asyncio
import json
import shutil
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from dunnock import Assistant, CancelReminders, DunnockError, Effect, Remind, SetSlot, Signal
from dunnock.project.reader import read_project
from dunnock_training.train import train

PARDON = "Sorry, I didn't understand that."


def test_an_intent_message_gives_confidence_and_entities(robot):
    parse = robot().parse(' /book@0.5{"room": ["hall", "den"], "unknown": 1} ')
    assert (parse.intent.name, parse.intent.confidence) == ("book", 0.5)
    assert [entity.value for entity in parse.entities] == ["hall", "den"]


@pytest.mark.parametrize("payload", ['{"room": hall}', '{"room":' + "[" * 3000 + "}"])
def test_bad_json_keeps_the_intent(robot, payload):
    parse = robot().parse(f"/book{payload}")
    assert (parse.intent.name, parse.entities) == ("book", ())


def test_no_text_breaks_a_turn(robot):
    assistant, random = robot(), Random(0)
    pieces = [
        "/",
        "book",
        "inform",
        "@",
        ".",
        "9",
        "{",
        "}",
        '"room"',
        '"number"',
        ":",
        "[",
        "]",
        " ",
        "null",
    ]
    for _ in range(2000):
        assert assistant.respond("".join(random.choices(pieces, k=random.randrange(9)))).replies


def test_a_transcript_is_never_an_intent_message(robot):
    turn = robot().respond("/halt", spoken=True)
    assert (turn.parse.intent.name, turn.effects) == ("nlu_fallback", ())


def test_a_retrieval_intent_picks_its_response(robot, says):
    assert says(robot(), "/faq/hours") == "Nine to five."


def test_a_session_expires_keeping_slots_and_ending_the_form(robot, says, clock):
    assistant = robot()
    says(assistant, '/book{"room": "hall"}')
    clock.now += 3601
    turn = assistant.respond("/greet")
    assert (turn.actions, turn.slots["room"]) == (("utter_hello",), "hall")
    assert assistant.respond("/restart").slots["room"] is None


def test_back_forgets_the_last_message_but_repeats_no_action(robot, says):
    assistant = robot()
    says(assistant, '/switch_on{"room": "hall"}', '/switch_on{"room": "den"}')
    turn = assistant.respond("/back")
    assert (turn.actions, turn.slots["room"]) == (("action_back",), "hall")


def test_a_paused_conversation_is_silent_until_restarted(robot, says):
    assistant = robot(action_halt=lambda context: Signal.PAUSE)
    assert says(assistant, "/halt", "/greet") == says(assistant, "gibberish") == ""
    assert says(assistant, "/restart", "/greet") == "Hello."


def test_reminders_fire_once_in_order_and_outlive_the_session(robot, clock):
    assistant = robot()
    assert assistant.seconds_until_reminder() is None
    assistant.respond('/set_timer{"number": 9000}', "ann")
    assistant.respond('/set_timer{"number": 10, "label": "egg"}', "bob")
    assistant.respond('/set_timer{"number": 60, "label": "egg"}', "bob")
    assert (assistant.seconds_until_reminder(), assistant.fire_reminders()) == (60, [])
    clock.now += 9000
    assert assistant.due_senders() == ["bob", "ann"]
    fired = [(sender, turn.replies[0].text) for sender, turn in assistant.fire_reminders()]
    assert fired == [("bob", "Time is up."), ("ann", "Time is up.")]
    assert assistant.fire_reminders() == []


def test_reminders_are_cancelled_by_name_or_by_a_message(robot):
    assistant = robot(
        action_halt=lambda context: CancelReminders("egg"),
        action_switch_on=lambda context: Remind("greet", 5, cancel_on_message=True),
    )
    for message in ('/set_timer{"number": 9, "label": "egg"}', "/switch_on"):
        assistant.respond(message)
    assert assistant.seconds_until_reminder() == 5
    assistant.respond("/halt")
    assert assistant.seconds_until_reminder() is None


def test_a_reminder_without_a_time_is_a_failure(robot, says):
    assert says(robot(), "/set_timer") == "Sorry, I couldn't do that."


def test_the_robots_code_can_set_slots(robot, says):
    assistant = robot()
    assistant.apply_events([SetSlot("room", "hall")])
    with pytest.raises(DunnockError, match="no intent"):
        assistant.apply_events([SetSlot("room", "den"), Remind("explode", 1)])
    assert says(assistant, '/book{"number": 2}') == "Booked the hall for 2."
    assistant.apply_events([SetSlot("people", 3)], replace=True)
    assert says(assistant, "/book") == "Which room?"


def test_an_unknown_external_event_is_an_error(robot):
    with pytest.raises(DunnockError, match="no intent 'explode'"):
        robot().trigger("explode")


@pytest.mark.parametrize("opening", ["/leave_note", "/unlock"])
def test_stop_passes_ahead_of_forms_and_confirmations(robot, opening):
    assistant = robot()
    assistant.respond(opening)
    assert assistant.interrupt("halt").effects == (Effect("halt"),)
    assert not assistant.awaits_answer()
    assert assistant.respond("/affirm").effects == ()


def test_stop_without_a_rule_is_the_stop_effect(robot):
    assert robot().interrupt("freeze").effects == (Effect("stop"),)


def test_the_robot_stops_even_if_the_stop_rule_only_talks_or_its_action_fails(robot):
    turn = robot().interrupt("stop")
    assert (turn.effects, turn.replies[0].text) == ((Effect("stop"),), "Stopped.")
    assert robot(action_halt=lambda _: 1 / 0).interrupt("halt").effects == (Effect("stop"),)
    refused = robot(on_effect=lambda _: False).interrupt("stop")
    assert [reply.text for reply in refused.replies] == ["Sorry, I couldn't do that."]


def test_stopping_an_action_that_hangs_does_not_pile_up_threads(robot):
    release, calls = threading.Event(), []

    def hang(context):
        calls.append(context)
        threading.Thread(target=assistant.interrupt).start()
        release.wait()

    assistant = robot(action_switch_on=hang, action_seconds=600)
    for _ in range(12):
        assistant.respond("/switch_on")
    release.set()
    assert len(calls) == 4


def test_a_cancelled_action_fails_at_once_and_can_run_again(robot):
    calls = []

    async def cancelled(context):
        calls.append(context)
        raise asyncio.CancelledError

    assistant = robot(action_switch_on=cancelled)
    for _ in range(6):
        assert assistant.respond("/switch_on").replies[0].text == "Sorry, I couldn't do that."
    assert len(calls) == 6


def test_a_timer_that_cannot_be_saved_is_not_called_set(robot, tmp_path):
    outputs = ["Timer set.", Remind("timer_done", 60, keep=True)]
    assistant = robot(action_set_timer=lambda _: outputs, state=tmp_path / "state")
    shutil.rmtree(tmp_path / "state", ignore_errors=True)
    (tmp_path / "state").touch()
    replies = assistant.respond("/set_timer").replies
    assert [reply.text for reply in replies] == ["Sorry, I couldn't do that."]


def test_stop_overtakes_a_running_action_and_queued_commands(robot):
    started, release, handled = threading.Event(), threading.Event(), []

    def slow(context):
        started.set()
        release.wait()
        return Effect("turn_on")

    assistant = robot(action_switch_on=slow, on_effect=handled.append, action_seconds=600)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(assistant.respond, "/switch_on")
        started.wait()
        queued = pool.submit(assistant.respond, "/switch_on")
        with pytest.raises(TimeoutError):
            queued.result(0.3)
        assistant.interrupt("halt")
        assert running.result().replies == queued.result().actions == ()
    release.set()
    assert handled == [Effect("halt")]


def test_idle_and_surplus_conversations_are_evicted(robot, clock):
    assistant = robot(max_conversations=50)
    for visitor in range(200):
        assistant.respond("/greet", str(visitor))
    assert assistant.conversation_count == 50
    assistant.respond('/set_timer{"number": 999999, "room": "den"}', "cook")
    clock.now += 2 * 86400
    assistant.respond("/greet")
    assert assistant.conversation_count == 2
    assert assistant.tracker("cook")["slots"]["room"] == "den"
    assistant.end_conversation("cook")
    assert (assistant.tracker("cook"), assistant.seconds_until_reminder()) == (None, None)


def test_memory_is_flat_and_old_slots_survive(robot):
    assistant = robot()
    assistant.respond('/switch_on{"room": "attic"}')
    cycle = ["/greet", "/leave_note", "/joke", "mumble", "/joke"]
    tracemalloc.start()
    used = []
    for count in (40, 160):
        for message in cycle * count:
            turn = assistant.respond(message)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] - used[0] < 20_000
    assert turn.slots["room"] == "attic"


def test_threads_never_cross_conversations(robot, says):
    assistant = robot()

    def book(number):
        room, people = f'/book{{"room": "r{number}"}}', f'/inform{{"number": {number}}}'
        shared = says(assistant, "/greet", sender="shared")
        return shared, says(assistant, room, "/joke", people, sender=str(number))

    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(book, range(300)))
    assert replies == [("Hello.", f"Booked the r{n} for {n}.") for n in range(300)]


def test_the_tracker_is_json_in_rasas_shape(robot):
    assistant = robot()
    assistant.respond('/book{"room": "hall"}')
    tracker = json.loads(json.dumps(assistant.tracker()))
    assert tracker["active_loop"] == {"name": "booking_form"}
    assert [event["event"] for event in tracker["events"][3:6]] == ["user", "slot", "action"]


def test_a_project_of_examples_alone_responds_and_loads_its_catalogs(tmp_path, says):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "nlu.yml").write_text(
        "nlu:\n- intent: find\n  examples: |\n    - find [boots](shop)\n    - find [lush](shop)\n"
    )
    (tmp_path / "config.yml").write_text("pipeline: [{name: KeywordIntentClassifier}]")
    train(read_project(tmp_path)).write(tmp_path / "assistant.bundle")
    (tmp_path / "catalogs").mkdir()
    (tmp_path / "catalogs" / "shop.txt").write_text("Blue Heron\n")
    assistant = Assistant.load(tmp_path)
    assert "shop" in assistant.catalogs
    turn = assistant.respond("find boots")
    assert (turn.parse.intent.name, turn.replies) == ("find", ())
    assert says(assistant, "") == PARDON


def test_what_cannot_be_loaded_is_explained(tmp_path):
    with pytest.raises(DunnockError, match="dunnock train"):
        Assistant.load(tmp_path)
    with pytest.raises(DunnockError, match="no assistant at"):
        Assistant.load(tmp_path / "home")
