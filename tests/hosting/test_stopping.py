"""Neither an update nor the end of the program leaves the robot moving."""

import gc
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from dunnock import Assistant, DunnockError
from dunnock.dialogue import conversations
from dunnock.hosting import host

# The effect `work` blocks until `stop`, as a handler that drives to a goal would.
DRIVER = """
import threading
halted = threading.Event()

def note(what):
    with open({path!r}, "a") as file:
        print(VERSION, what, file=file)

def drive(effect):
    note(effect.name)
    if effect.name == "work":
        halted.wait(90)
    elif effect.name == "stop":
        halted.set()
    elif effect.name == "unlock":
        assistant.moving = True

def setup(given):
    global assistant
    assistant = given
    assistant.add_effect_handler(drive)

def teardown():
    note("teardown")
"""


@pytest.fixture
def motors(make, tmp_path):
    (path := tmp_path / "motors").touch()
    return SimpleNamespace(
        project=lambda version, code="": make(version, code=DRIVER.format(path=str(path)) + code),
        log=lambda: path.read_text().splitlines(),
    )


def test_a_stop_cancels_a_command_that_an_update_is_holding_back(make, monkeypatch, wait_until):
    monkeypatch.setattr(conversations, "_HOLD_SECONDS", 2.0)
    effects, began, may_end = [], threading.Event(), threading.Event()

    def handler(effect):
        effects.append(effect.name)
        if len(effects) == 1:
            began.set()
            may_end.wait(90)

    robot, new = Assistant.load(make("one"), on_effect=handler), make("two")
    held = robot._host.conversations
    with ThreadPoolExecutor() as pool:
        pool.submit(robot.respond, "/work", "bob")
        assert began.wait(90)
        pool.submit(robot.reload, new)
        wait_until(lambda: held._hold)
        pool.submit(robot.respond, "/work", "ann")
        wait_until(lambda: robot.conversation_count == 2)
        time.sleep(0.05)
        robot.interrupt("stop", "ann")
        may_end.set()
    assert effects == ["work", "stop"]


def test_a_stop_reaches_a_handler_that_outlasted_the_update(motors, monkeypatch, wait_until):
    monkeypatch.setattr(host, "PATIENCE_SECONDS", 0)
    robot = Assistant.load(motors.project("one"))
    with ThreadPoolExecutor() as pool:
        pool.submit(robot.respond, "/work")
        wait_until(motors.log)
        robot.reload(motors.project("two"))
        assert motors.log() == ["one work"]
        robot.interrupt()
    wait_until(lambda: len(motors.log()) == 4)
    assert motors.log()[1] == "one stop"
    assert sorted(motors.log()[2:]) == ["one teardown", "two stop"]


def test_an_update_waits_until_the_robot_stands_still(
    motors, install, installed, says, wait_until, monkeypatch
):
    monkeypatch.setattr(host, "POLL_SECONDS", 0.01)
    install(motors.project("one"))
    robot = Assistant.load(installed)
    robot.follow_updates()
    # It sets off while the new release is loading.
    install(motors.project("two", "\nimport time; note('loading'); time.sleep(0.5)"))
    wait_until(motors.log)
    says(robot, "/unlock", "/affirm")
    wait_until(lambda: "two teardown" in motors.log())
    assert robot.moving and says(robot, "/version") == "one"
    robot.moving = False
    wait_until(lambda: says(robot, "/version") == "two")
    assert motors.log().count("two loading") == 2


def test_closing_stops_a_blocking_handler_and_then_tears_down(motors, wait_until):
    robot = Assistant.load(motors.project("one"))
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(robot.respond, "/work")
        wait_until(motors.log)
        robot.close(stops=False)
    robot.close()
    assert turn.result().effects[0].name == "work"
    assert motors.log() == ["one work", "one stop", "one teardown"]
    with pytest.raises(DunnockError, match="closed"):
        robot.reload()


def test_an_old_versions_thread_can_still_report_its_arrival(make):
    robot = Assistant.load(make("one", code="def setup(given): given.state.kept = given"))
    robot.reload(make("two"))
    gc.collect()
    assert robot.state.kept.trigger("version").replies[0].text == "two"


def test_a_setup_that_fails_is_torn_down(motors):
    with pytest.raises(DunnockError, match="ZeroDivisionError"):
        Assistant.load(motors.project("one", "def setup(given): 1 / 0"))
    assert motors.log() == ["one teardown"]


@pytest.mark.parametrize(
    ("lines", "log"),
    [("/version", []), ("/unlock\n/affirm", ["one unlock", "one stop"])],
)
def test_chat_stops_only_a_robot_that_is_moving(dunnock, motors, lines, log):
    assert dunnock("chat", motors.project("one"), stdin=lines).returncode == 0
    assert motors.log() == [*log, "one teardown"]


def test_serve_stops_the_robot_on_sigterm(running, motors):
    with running("serve", motors.project("one"), "--port", 0) as server:
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
    assert motors.log() == ["one stop", "one teardown"]


@pytest.mark.slow
def test_listen_stops_a_handler_that_drives_on_after_sigterm(
    running, room, copy_of, tmp_path, wait_until
):
    (profile := tmp_path / "profile.toml").write_text('activation = "always"\nsynthesizer = "none"')
    (log := tmp_path / "motors").touch()
    project = copy_of("home", "home")
    driver = DRIVER.format(path=str(log)).replace('"work"', '"add_to_list"')
    (project / "actions/zz_driver.py").write_text(f"import dunnock\nVERSION = 'one'\n{driver}")
    with running("listen", project, "--profile", profile, env=room.environment) as robot:
        room.say("add bananas to the shopping list")
        wait_until(log.read_text)
        robot.process.send_signal(signal.SIGTERM)
        assert robot.process.wait(60) == 0
    lines = log.read_text().splitlines()
    assert (lines[:2], lines[-1]) == (["one add_to_list", "one stop"], "one teardown")


def test_listen_stops_the_robot_after_a_kill_and_at_a_hangup(running, room, motors, tmp_path):
    (profile := tmp_path / "profile.toml").write_text('activation = "always"\nsynthesizer = "none"')
    command = "listen", motors.project("one"), "--profile", profile
    with running(*command, env=room.environment):
        assert motors.log() == []
    with running(*command, env=room.environment) as robot:
        assert motors.log() == ["one stop"]
        robot.process.send_signal(signal.SIGHUP)
        assert robot.process.wait(60) == 0
    assert motors.log() == ["one stop", "one stop", "one teardown"]


def test_a_closed_assistant_sets_nothing_going(motors):
    robot = Assistant.load(motors.project("one"))
    robot.respond("/unlock")
    robot.close()
    assert robot.respond("/affirm").effects == ()


def test_the_voice_loop_stops_a_moving_robot_when_it_can_hear_no_more(can_speak, monkeypatch):
    from dunnock.profile import Profile
    from dunnock.speech import live
    from dunnock.speech.loop import VoiceLoop

    def fail():
        raise KeyboardInterrupt

    effects, mall = [], Assistant.load("mall")
    monkeypatch.setattr(live, "SoundCard", lambda *_: SimpleNamespace(read=fail, close=list))
    loop = VoiceLoop(
        mall, Profile(activation="always", synthesizer="none"), on_effect=effects.append
    )
    mall.moving = True
    with pytest.raises(KeyboardInterrupt):
        live.listen(loop)
    assert [effect.name for effect in effects] == ["stop"]
