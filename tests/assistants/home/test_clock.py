"""A Pi that was off overnight resumes at last night's time."""

import os
import time
from datetime import datetime
from types import SimpleNamespace

import pytest

from dunnock import Assistant, assistant, clock
from dunnock.device.diagnose import doctor_system
from dunnock.dialogue import reminders

EVENING = datetime(2030, 3, 9, 22, 0).timestamp()
NIGHT = 10 * 3600
UNSURE = "I don't know the time"


@pytest.fixture
def pi(monkeypatch, tmp_path):
    board = SimpleNamespace(time=EVENING, uptime=30.0, boot="first", has_chrony=False)
    board.root = tmp_path / "root"
    (board.root / "proc").mkdir(parents=True)
    (board.root / "proc/device-tree").symlink_to("/sys/firmware/devicetree/base")
    write(board, "run/systemd/units/invocation:systemd-user-sessions.service", at=EVENING - 10)
    clocks = SimpleNamespace(time=lambda: board.time, monotonic=lambda: board.uptime)
    monkeypatch.setattr(assistant, "time", clocks)
    monkeypatch.setattr(clock, "ROOT", board.root)
    monkeypatch.setattr(clock, "kernel_is_synchronized", lambda: board.has_chrony)
    for module in (clock, reminders):
        monkeypatch.setattr(module, "boot_id", lambda: board.boot)
    return board


def write(pi, name, text="", at=0):
    (path := pi.root / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(text))
    os.utime(path, (at, at))


@pytest.fixture
def start(open_home, pi, tmp_path):
    return lambda: open_home(clock=None, state=tmp_path / "state")


def told(home, message="what time is it"):
    home.say(message)
    return home.reply


@pytest.mark.parametrize(
    "evidence",
    [
        lambda pi: write(pi, "run/systemd/timesync/synchronized"),
        lambda pi: setattr(pi, "has_chrony", True),
        lambda pi: write(pi, "sys/class/rtc/rtc1/since_epoch", int(EVENING)),
        lambda pi: setattr(pi, "time", EVENING + 5),
    ],
    ids=["timesyncd", "kernel", "rtc", "date -s"],
)
def test_the_clock_is_trusted_only_on_evidence(start, pi, evidence):
    write(pi, "sys/class/rtc/rtc0/since_epoch", 30)  # a Pi 5 with no battery
    home = start()
    assert UNSURE in told(home) and "the time is 3:15 PM" in home.reply
    assert home.say("wake me at seven", "set a timer for ten minutes") == ["start_timer 600"]
    evidence(pi)
    assert told(home) == "It's 10:00 PM."


def test_a_clock_that_was_set_before_the_start_is_trusted(start, pi):
    pi.time += NIGHT
    assert told(start()) == "It's 8:00 AM."


def test_a_machine_that_is_no_board_needs_no_evidence(start, pi):
    (pi.root / "proc/device-tree").unlink()
    home = start()
    home.say("the time is 8 am on March 10")
    assert told(home) == "It's 10:00 PM."


def test_a_told_time_holds_until_the_next_boot_or_a_better_one(start, pi):
    home = start()
    said = told(home, "it's eight fifteen in the morning on the tenth of march")
    assert said == "I've set my clock to 8:15 AM on Sunday, March 10, 2030."
    home.say("wake me at nine")
    pi.time, pi.uptime = pi.time + 2700, pi.uptime + 2700
    home = start()
    assert told(home) == "It's 9:00 AM."
    assert len(home.assistant.fire_reminders()) == 1
    pi.boot = "second"
    home = start()
    assert UNSURE in told(home)
    home.say("the time is 9 am on march 10")
    pi.has_chrony = True
    assert told(home) == "It's 10:45 PM."


@pytest.mark.parametrize(
    ("message", "asks"),
    [
        ("the time is 8:15 on march 10", True),
        ("it's 8 am", True),
        ("it's 8 am tomorrow", True),
        ("the time is 8 am on sunday", True),
        ("it's christmas", False),
        ("it's not 8 am on march 10", False),
        ("it's 8 am on march 10 in tokyo", False),
    ],
)
def test_less_than_a_whole_time_sets_nothing(start, message, asks):
    home = start()
    assert ("needs the time" in told(home, message)) == asks
    assert not home.assistant.clock.is_trusted()


def test_any_project_can_be_told(pi):
    mall = Assistant.load("mall")
    mall.respond("the time is 3:15 PM on March 10")
    assert "3:15 PM" in mall.respond("what time is it").replies[0].text


def test_a_timer_set_by_a_stale_clock_does_not_ring_early_once_it_is_right(start, pi):
    start().say("set a timer for ten minutes")
    pi.boot, pi.time, pi.has_chrony = "second", EVENING + NIGHT, True
    home = start()
    assert home.assistant.seconds_until_reminder() == 600
    pi.time, pi.uptime = pi.time + 600, pi.uptime + 600
    assert len(home.assistant.fire_reminders()) == 1


def test_the_doctor_warns(pi):
    write(pi, "run/systemd/units/invocation:systemd-user-sessions.service", at=time.time())
    assert doctor_system.clock().status == "warning"
    pi.has_chrony = True
    assert doctor_system.clock().status == "passed"
