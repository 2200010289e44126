"""Timers, alarms and lists through restarts, clock jumps and bad disks."""

import errno
import os
import subprocess
import sys
import time
from datetime import datetime

import pytest

from dunnock.dialogue import reminders
from dunnock.state import State, StateError

EVENING = datetime(2030, 3, 9, 17, 5).timestamp()


class Board:
    """A machine whose time of day, uptime and boot the test sets."""

    def __init__(self):
        self.clock, self.uptime, self.boot = EVENING, 500.0, "first"

    def run_for(self, seconds):
        self.clock += seconds
        self.uptime += seconds

    def reboot(self, clock):
        self.clock, self.uptime, self.boot = clock, 20.0, self.boot + " again"


@pytest.fixture
def board(monkeypatch):
    from dunnock import assistant

    board = Board()
    clocks = type(time)("time")
    clocks.time, clocks.monotonic = lambda: board.clock, lambda: board.uptime
    monkeypatch.setattr(assistant, "time", clocks)
    monkeypatch.setattr(reminders, "boot_id", lambda: board.boot)
    return board


@pytest.fixture
def start(open_home, board, tmp_path):
    return lambda: open_home(clock=None, state=tmp_path / "state")


def test_a_jump_moves_alarms_and_leaves_timers(start, board):
    home = start()
    home.say("set a timer for ten minutes", "set an alarm for 8 pm")
    board.clock += 2 * 3600
    assert home.wait(0) == []
    board.run_for(600)
    assert home.wait(0) == ["Your timer for 10 minutes is up."]
    assert home.assistant.seconds_until_reminder() == pytest.approx(45 * 60)
    board.clock -= 3600
    assert home.assistant.seconds_until_reminder() == pytest.approx(105 * 60)


def test_a_restart_after_a_jump_keeps_the_time_left(start, board):
    start().say("set a pasta timer for ten minutes")
    board.run_for(60)
    board.clock += 86400
    home = start()
    home.say("how long is left")
    assert home.reply == "The pasta timer has 9 minutes to go."


def test_a_timer_that_ended_with_the_power_off_rings_once(start, board):
    start().say("set a timer for ten minutes")
    board.reboot(EVENING + 3600)
    assert start().wait(0) == ["Your timer for 10 minutes is up."]
    assert start().wait(0) == []


def test_after_a_reboot_with_no_clock_timers_run_on_and_catch_up(start, board):
    start().say("set a timer for an hour", "set an alarm for 8 pm")
    board.reboot(clock=20.0)
    home = start()
    assert home.assistant.seconds_until_reminder() == pytest.approx(3600)
    board.clock = EVENING + 3000
    assert home.assistant.seconds_until_reminder() == pytest.approx(600)
    board.run_for(3 * 3600)
    assert home.wait(0) == ["Your timer for 1 hour is up.", "This is your alarm for 8:00 PM."]


def test_a_timer_set_before_the_clock_was_survives_both(start, board):
    board.reboot(clock=20.0)
    home = start()
    home.say("set a timer for an hour")
    board.clock = EVENING
    assert home.wait(0) == []
    board.reboot(EVENING + 600)
    assert start().assistant.seconds_until_reminder() == pytest.approx(3000)


def test_a_command_for_later_and_a_paused_timer_survive_a_reboot(start, board):
    start().say("turn on the heater in ten minutes", "set a timer for an hour", "pause the timer")
    board.reboot(EVENING + 600)
    home = start()
    ((_, turn),) = home.assistant.fire_reminders()
    assert [(effect.name, effect.data["device"]) for effect in turn.effects] == [
        ("turn_on", "heater")
    ]
    assert home.say("resume the timer") == ["resume_timer 3600 3600"]


def test_long_after_its_time_a_command_only_switches_off(start, board):
    start().say("turn on the heater in ten minutes for an hour", "unlock the door at 6 pm", "yes")
    board.reboot(EVENING + 8 * 3600)
    assert sorted(start().wait(0)) == [
        "I missed the time to turn on the office heater, so I have left it.",
        "I missed the time to unlock the front door, so I have left it.",
        "The office heater is off.",
    ]


def test_a_cancelled_timer_stays_cancelled(start):
    start().say("set a timer for an hour", "cancel the timer")
    assert start().assistant.seconds_until_reminder() is None


def test_a_full_disk_is_spoken_and_loses_nothing(start, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    home = start()
    home.say("add milk to the list", "set a timer for an hour")
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fail)
        assert home.say("add eggs to the list") == []
        assert home.reply == "I couldn't save the shopping list."
        home.say("set a timer for five minutes")
        assert home.reply == "Sorry, I couldn't do that."
    for assistant in (home, start()):
        assistant.say("read the list")
        assert assistant.reply == "The shopping list has milk."
        assert assistant.assistant.seconds_until_reminder() == pytest.approx(3600)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:20], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace("milk", "silk"), "checksum"),
        (lambda text: text.replace('version": 1', 'version": 2'), "Upgrade"),
    ],
)
def test_a_damaged_file_is_named_and_kept(tmp_path, damage, cause):
    State(tmp_path).set("shopping_list", ["milk"])
    path = tmp_path / "shopping_list.state"
    path.write_text(damaged := damage(path.read_text()))
    with pytest.raises(StateError, match=f"shopping_list.state .*{cause}"):
        State(tmp_path)
    assert path.read_text() == damaged


def test_bad_names_and_values_are_refused(tmp_path):
    for name, value in [("../up", 1), ("a", {1, 2}), ("a", float("nan")), ("a", "x" * 2**20)]:
        with pytest.raises(StateError):
            State(tmp_path).set(name, value)


def test_what_chat_acknowledged_survives_a_kill(dunnock, tmp_path):
    command = [sys.executable, "-m", "dunnock", "chat", "home", "--json", "--state", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as chat:
        chat.stdin.write(b"add milk to the list\nset a pasta timer for an hour\n")
        chat.stdin.flush()
        assert b"I added" in chat.stdout.readline() and b"set for" in chat.stdout.readline()
        with pytest.raises(StateError, match="Another assistant"):
            State(tmp_path)
        chat.kill()
    again = dunnock("chat", "home", "--state", tmp_path, stdin="read the list\nlist my timers\n")
    assert "has milk" in again.stdout
    assert "pasta timer has" in again.stdout
