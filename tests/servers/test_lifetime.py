"""Real processes that start, end and are killed: the robot stops, and timers are not lost."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from itertools import islice

import pytest

from dunnock import Assistant
from dunnock.state import State


@pytest.fixture
def motors(tmp_path, monkeypatch):
    """Gives the porter a handler. Tells which effects that has had."""
    (path := tmp_path / "motors").touch()
    monkeypatch.setenv("MOTORS", str(path))
    return lambda: path.read_text().split()


@pytest.fixture
def porter(porter_folder, started, client_for):
    @contextmanager
    def start(*arguments, folder=porter_folder, **options):
        with started(folder, *arguments, **options) as (process, lines):
            client = client_for(lines[-1].split()[-1])
            client.process, client.log = process, "".join(lines[:-1])
            yield client

    return start


def end(server, number=signal.SIGTERM):
    server.process.send_signal(number)
    return server.process.wait(60)


def told(events, count=None):
    """The name of each effect, and the text of each reply."""
    records = (data.get("effect") or data["reply"] for _, data in islice(events, count))
    return [record.get("name") or record["text"] for record in records]


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGTERM, 0), (signal.SIGHUP, 0), (signal.SIGABRT, 134)]
)
def test_a_signal_stops_handlers_and_every_listener(porter, motors, number, status):
    with porter() as server, server.events() as everyone, server.events("?sender=ann") as ann:
        server.say("ann", "/carry")
        assert end(server, number) == status
        assert told(everyone) == told(ann) == motors() == ["carry", "stop"]
        assert ("most recent call first" in server.process.stderr.read()) == bool(status)


def test_the_watchdog_stops_the_robot_although_the_main_thread_hangs(porter, motors, wait_until):
    with porter() as server:
        server.say("ann", "/carry")
        server.process.send_signal(signal.SIGUSR1)
        wait_until(lambda: "hung" in motors())
        server.process.send_signal(signal.SIGABRT)
        wait_until(lambda: motors() == ["carry", "hung", "stop"])
        server.process.kill()
        assert "in hang" in server.process.stderr.read()


def test_under_nohup_a_hangup_changes_nothing(porter, motors):
    with porter(prefix=["nohup"]) as server:
        server.process.send_signal(signal.SIGHUP)
        assert [server.say(name, "/carry") for name in ("ann", "bob")] == [["Follow me."]] * 2
        assert "stop" not in motors()


@pytest.mark.parametrize("arguments", [[], ["--no-state"]])
def test_the_start_after_a_kill_stops_the_robot(porter, motors, arguments):
    with porter(*arguments) as server, server.events() as events:
        server.say("ann", "/carry")
        place = next(number for number, data in events if data["effect"]["name"] == "carry")
        end(server, signal.SIGKILL)
    assert motors()[-1] == "carry"
    with porter(*arguments) as server:
        assert motors()[-2:] == ["carry", "stop"]
        for headers in ({"Last-Event-ID": place}, {"Last-Event-ID": place + "0"}, {}):
            with server.events("?sender=ann", headers) as events:
                assert next(events)[1] == {"sender": "ann", "effect": {"name": "stop", "data": {}}}


def test_the_start_after_a_clean_end_causes_nothing(porter, motors):
    for _ in range(2):
        with porter() as server:
            end(server)
    assert motors() == ["stop", "stop"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_chat_stops_a_moving_robot(porter_folder, motors, state_home, number):
    command = [sys.executable, "-m", "dunnock", "chat", porter_folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as chat:
        chat.stdin.write(b"/carry\n")
        chat.stdin.flush()
        assert b"carry" in chat.stdout.readline()
        chat.send_signal(number)
        assert chat.wait(60) == 128 + number
    assert motors() == ["carry", "stop"] and not state_home.exists()


def timers_in(folder):
    return len(State(folder).get("reminders", {"reminders": []})["reminders"])


def test_each_assistant_keeps_its_timers_in_a_folder_of_its_own(
    porter, porter_folder, state_home, tmp_path
):
    namesake = shutil.copytree(porter_folder, tmp_path / "porter")
    (link := tmp_path / "link").symlink_to(porter_folder)
    for folder in (porter_folder, namesake, link):
        with porter(folder=folder) as server:
            server.say("ann", '/set_timer{"seconds": 600}')
    assert sorted(map(timers_in, state_home.glob("dunnock/porter-*"))) == [1, 2]


def test_a_second_process_says_that_it_keeps_nothing(porter, state_home):
    with porter() as first, porter() as second:
        assert second.say("ann", '/set_timer{"seconds": 600}') == ["Set."]
    assert first.log == "" and "Another assistant" in second.log and "--state" in second.log
    assert list(map(timers_in, state_home.glob("dunnock/*"))) == [0]


@pytest.mark.parametrize("home", ["usable", "missing", "blocked"])
def test_the_state_goes_under_the_home_folder_if_it_can(porter, tmp_path, monkeypatch, home):
    monkeypatch.setenv("XDG_STATE_HOME", "not/absolute")
    monkeypatch.setenv("HOME", str(tmp_path / home))
    (tmp_path / "usable").mkdir()
    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked/.local").touch()
    with porter() as server:
        assert server.say("ann", '/set_timer{"seconds": 600}') == ["Set."]
    kept = list(map(timers_in, tmp_path.glob("*/.local/state/dunnock/*")))
    assert (kept, "--state" in server.log) == (([1], False) if home == "usable" else ([], True))


def test_memory_only_writes_nothing(porter, state_home):
    with porter("--no-state") as server:
        server.say("ann", '/set_timer{"seconds": 600}')
    assert server.log == "" and not state_home.exists()


def test_a_timer_that_nothing_could_receive_waits_for_a_listener(porter):
    with porter() as server, server.events("?sender=bob") as bob:
        server.say("ann", '/set_timer{"seconds": 0}')
        server.say("bob", '/set_timer{"seconds": 0}')
        assert told(bob, 2) == ["ring", "Time is up."]
        end(server)
    with porter() as server, server.events("?sender=ann") as ann:
        assert told(ann, 2) == ["ring", "Time is up."]


def test_a_handler_gets_a_timer_on_time_and_its_reply_is_kept_until_heard(
    porter, motors, wait_until
):
    with porter() as server:
        server.say("ann", '/set_timer{"seconds": 0}')
        wait_until(motors)
        end(server)
    for expected in (["Time is up.", "stop"], ["stop"]):
        with porter() as server, server.events() as events:
            end(server)
            assert told(events) == expected
    assert motors().count("ring") == 1


def test_a_timer_that_is_due_as_the_assistant_closes_rings_in_the_next_run(porter_folder, tmp_path):
    def close(_):
        closing.close()

    closing = Assistant.load(porter_folder, state=tmp_path, actions={"action_ring": close})
    for sender in ("ann", "bob"):
        closing.respond('/set_timer{"seconds": 0}', sender)
    for sender in ("ann", "bob"):
        assert not any(turn.replies for _, turn in closing.fire_reminders(sender))
    fired = Assistant.load(porter_folder, state=tmp_path).fire_reminders()
    assert [turn.replies[0].text for _, turn in fired] == ["Time is up."] * 2


def webhook_request(sender, text):
    body = json.dumps({"sender": sender, "message": text})
    head = "POST /webhooks/rest/webhook HTTP/1.1\r\nHost: localhost\r\n"
    return f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"


def wyoming_request(sender, text):
    data = {"text": text, "context": {"conversation_id": sender}}
    return json.dumps({"type": "transcript", "data": data}) + "\n"


@pytest.mark.parametrize("protocol", ["http", "wyoming"])
def test_of_what_was_sent_to_a_paused_server_and_given_up_only_a_stop_runs(
    started, client_for, protocol
):
    with started("home", "--wyoming-port", 0) as (process, lines):
        home = client_for(lines[-1].split()[-1], lines[-2].split()[-1])
        port = home.port if protocol == "http" else home.wyoming_port
        request = webhook_request if protocol == "http" else wyoming_request
        with home.events() as events:
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            for sender, text in [("ann", "turn on the kitchen light"), ("bob", "stop")]:
                with socket.create_connection(("127.0.0.1", port)) as connection:
                    connection.sendall(request(sender, text).encode())
            process.send_signal(signal.SIGCONT)
            assert told(events, 1) == ["stop"]
            home.say("cy", "turn off the hall light")
            assert told(events, 1) == ["turn_off"]
        process.terminate()
        assert "Dropped a message" in process.stderr.read()


@pytest.mark.parametrize("text", ["never mind", "don't take me to the pharmacy"])
def test_a_client_that_has_left_can_still_call_off_its_task(started, client_for, text):
    with started("mall") as (process, lines):
        mall = client_for(lines[-1].split()[-1])
        with mall.events() as events:
            mall.say("ann", "take me to the pharmacy")
            assert told(events, 1) == ["guide"]
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            with socket.create_connection(("127.0.0.1", mall.port)) as connection:
                connection.sendall(webhook_request("ann", text).encode())
            process.send_signal(signal.SIGCONT)
            assert told(events, 1) == ["stop"]
