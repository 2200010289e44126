"""Tasks, stops and urgent intents."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dunnock import DunnockError, Effect
from dunnock.records import TaskState

from .talk import GO, effects_of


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
    (tmp_path / "actions.py").write_bytes((driving.folder / "actions.py").read_bytes())
    driving.respond("drive to room 14")
    driving.reload(tmp_path)
    assert driving.moving and driving.tasks[0].owner == "default"
    assert effects_of(driving, "yes") == [Effect("drive", {"room": "14"})]


def test_a_stop_is_not_dictated(small):
    assistant = small()
    assistant.respond('/tell{"room": "12"}')
    turn = assistant.respond("stop")
    assert (turn.replies[0].text, turn.slots["words"]) == ("Stopped.", None)


def test_the_robot_stops_before_the_projects_code_runs_and_only_once(small):
    was_moving = []

    def stop(context):
        was_moving.append(assistant.moving)
        return Effect("stop")

    assistant = small(action_stop=stop)
    assert effects_of(assistant, GO, "yes", "stop") == [Effect("go"), Effect("stop")]
    assert was_moving == [False]


def test_an_overheard_warning_stops_a_moving_robot_that_has_no_stop_intent(build, heard):
    robot = build(
        "intents: [greet]", "rules: [{rule: a, steps: [intent: greet, action: action_listen]}]"
    )
    warning = heard("hang on", "nlu_fallback")
    assert robot.find_call(warning) is None
    robot.moving = True
    assert robot.interrupt(robot.find_call(warning)).effects == (Effect("stop"),)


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


@pytest.mark.parametrize("warning", ["hang on", "careful, the door", "wait, I forgot my keys"])
def test_a_warning_stops_a_robot_only_while_it_moves(courier, warning):
    assert effects_of(courier, warning) == []
    courier.moving = True
    assert effects_of(courier, "don't wait") == []
    assert effects_of(courier, warning) == [Effect("stop")]
