"""`state_v1` was written in format version 1. It must stay readable, so never write it again."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dunnock import Assistant
from dunnock.state import State, StateError

WRITTEN_AT = 1_800_000_000.0
FIXTURE = Path(__file__).with_name("state_v1")


def test_version_1_is_read(tmp_path, says):
    folder = shutil.copytree(FIXTURE, tmp_path / "state")
    home = Assistant.load("home", state=folder, clock=lambda: WRITTEN_AT + 60)
    assert "milk and eggs" in says(home, "what is on the shopping list")
    assert home.seconds_until_reminder() == pytest.approx(540)
    later = Assistant.load("home", state=folder, clock=lambda: WRITTEN_AT + 86_400)
    timer, alarm = (turn.replies[0].text for _, turn in later.fire_reminders())
    assert "pasta timer" in timer and "alarm" in alarm


def test_version_1_is_written(tmp_path):
    for path in FIXTURE.iterdir():
        State(tmp_path).set(path.stem, json.loads(path.read_bytes())["value"])
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()


def test_reminders_of_another_shape_are_refused(tmp_path, make):
    State(tmp_path).set("reminders", ["call Ann"])
    with pytest.raises(StateError, match="no list of reminders"):
        Assistant.load(make("one"), state=tmp_path)


def test_the_folder_stays_locked_when_one_of_two_users_in_a_process_ends(tmp_path):
    first, second = State(tmp_path), State(tmp_path)
    del first
    program = f"from dunnock.state import State; State({str(second.folder)!r})"
    other = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Another assistant is using" in other.stderr


def test_a_ringing_timer_stays_on_the_disk_while_another_is_set(tmp_path, make):
    def ring(_):
        robot.respond("/set_timer", "bob")
        return " ".join(row["sender"] for row in robot.state.get("reminders")["reminders"])

    now = [WRITTEN_AT]
    options = {"state": tmp_path, "clock": lambda: now[0], "actions": {"utter_ring": ring}}
    robot = Assistant.load(make("one"), **options)
    robot.respond("/set_timer", "ann")
    now[0] += 601
    ((_, turn),) = robot.fire_reminders()
    assert turn.replies[0].text == "ann bob"
    assert [row["sender"] for row in robot.state.get("reminders")["reminders"]] == ["bob"]
