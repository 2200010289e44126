"""`dunnock init robot` and `dunnock init blank`."""

import pytest

from dunnock import Assistant


def say(assistant, *texts):
    return [reply.text for text in texts for reply in assistant.respond(text).replies]


def test_the_robot_passes_its_own_checks_and_is_short(dunnock, starter):
    checked = dunnock("check", starter)
    assert (checked.returncode, checked.stdout) == (0, "")
    tested = dunnock("test", starter)
    assert tested.returncode == 0 and "Intent accuracy 100.0%" in tested.stdout
    assert sum(len(path.read_text().splitlines()) for path in starter.rglob("*.py")) < 80


def test_the_simulated_robot_asks_drives_stops_resumes_and_arrives(starter, wait_until):
    assistant = Assistant.load(starter, simulate=True)
    assert say(assistant, "go to the attic", "the lounge", "yes, after lunch", "no") == [
        "I don't know that place.",
        "Where to?",
        "Shall I go to the living room?",
        "I need a plain yes or no.",
        "Shall I go to the living room?",
        "All right.",
    ]
    assert say(assistant, "go somewhere") == ["Where to?"] and not assistant.tasks
    say(assistant, "the garage", "yes")
    assert assistant.moving
    assert say(assistant, "stop", "carry on") == ["Stopping.", "Shall I go to the garage?"]
    assert not assistant.moving
    assert say(assistant, "no", "how is your battery", "can you climb stairs")[1:] == [
        "My battery is at 80 percent.",
        "No, I stay on one floor.",
    ]
    say(assistant, "go to the kitchen", "yes")
    wait_until(assistant.due_senders)
    ((_, turn),) = assistant.fire_reminders()
    assert [reply.text for reply in turn.replies] == ["I have arrived at the kitchen."]
    assert say(assistant, "carry on") == ["I have no trip to go on with."]


@pytest.mark.parametrize("base", ["none", "the caller's", "the project's"])
def test_nothing_is_simulated_where_a_real_robot_may_be(starter, base):
    if base == "the project's":
        actions = starter / "actions.py"
        setup = "def setup(assistant: Assistant) -> None:\n"
        added = "    assistant.add_effect_handler(print)\n"
        actions.write_text(actions.read_text().replace(setup, setup + added))
    on_effect = print if base == "the caller's" else None
    assistant = Assistant.load(starter, simulate=base != "none", on_effect=on_effect)
    assert say(assistant, "how is your battery") == ["I have no reading from my battery."]


def test_chat_simulates_unless_a_program_reads_it(dunnock, starter):
    assert "80 percent" in dunnock("chat", starter, stdin="how is your battery").stdout
    assert "no reading" in dunnock("chat", starter, "--json", stdin="how is your battery").stdout


@pytest.mark.release
def test_the_blank_project_trains_and_talks(dunnock, tmp_path):
    assert "Next:\n  dunnock train" in dunnock("init", "blank", tmp_path).stdout
    assert dunnock("check", tmp_path).stdout == ""
    assert dunnock("train", tmp_path).returncode == 0
    assert dunnock("chat", tmp_path, stdin="hi there\nbye bye").stdout == "Hello.\nGoodbye.\n"
