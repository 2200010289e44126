"""`serve` and `listen` as systemd runs them: notifications, the journal and SIGTERM."""

import asyncio
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

from dunnock import Assistant, FollowUp, Remind, Say, SetLoop, SetSlot
from dunnock.servers.service import Service

SECRET = "zanzibar"
CRASH = f'/crash{{"room": "{SECRET}", "{SECRET}": 1}}'
HANGING = """
import dunnock, os, time

def hang(effect):
    print("HANGING", flush=True)
    while not os.path.exists({gate!r}):
        time.sleep(0.02)

def setup(assistant):
    assistant.add_effect_handler(hang)
"""


class Systemd:
    def __init__(self):
        name = f"dunnock-test-{secrets.token_hex(8)}"
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(f"\0{name}")
        self.env = {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "800000"}

    def next(self):
        self.socket.settimeout(90)
        return self.socket.recv(100).decode()

    def so_far(self):
        self.socket.setblocking(False)
        messages = []
        while True:
            try:
                messages.append(self.socket.recv(100).decode())
            except BlockingIOError:
                return messages


@pytest.fixture
def systemd():
    systemd = Systemd()
    with systemd.socket:
        yield systemd


def test_serve_notifies_and_logs_no_speech(running, make, systemd):
    with running("serve", make("one"), "--port", 0, env=os.environ | systemd.env) as server:
        assert [systemd.next() for _ in range(3)] == ["READY=1", "WATCHDOG=1", "WATCHDOG=1"]
        server.say("ann", CRASH)
        server.say("ann", "/crash")  # With no values of its own to blame, it logs a traceback.
        systemd.so_far()
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
    assert systemd.so_far()[-1] == "STOPPING=1"
    _, warning, *errors = server.log().splitlines()
    assert warning.startswith("<4>") and all(line.startswith("<3>") for line in errors)
    assert "action_crash" in errors[0] and "ValueError" in errors[0]
    assert errors[-1].startswith("<3>TypeError")
    assert SECRET not in server.log()


def test_the_watchdog_starves_when_serve_cannot_answer(make):
    async def count_reports():
        robot, reports, released = Assistant.load(make("one")), [], threading.Event()
        watch = asyncio.create_task(
            Service(robot, None).prove_alive(lambda: reports.append(1), 0.01)
        )
        while not reports:
            await asyncio.sleep(0.01)
        robot.parse = lambda _: released.wait(90)
        await asyncio.sleep(0.1)
        before = len(reports)
        await asyncio.sleep(0.2)
        assert len(reports) <= before + 1  # one may have been on its way
        released.set()
        while len(reports) < before + 3:
            await asyncio.sleep(0.01)
        watch.cancel()

    asyncio.run(asyncio.wait_for(count_reports(), 90))


def test_speech_is_logged_when_asked_for(make):
    command = [sys.executable, "-m", "dunnock", "chat", make("one"), "--log-speech"]
    finished = subprocess.run(command, input=CRASH, capture_output=True, text=True)
    assert finished.stderr.count(SECRET) == 2


def test_a_python_program_logs_no_speech_either(make, caplog, monkeypatch):
    def handler(_):
        try:
            int(SECRET)
        except ValueError as error:
            raise FileNotFoundError(2, "No such file", SECRET) from error

    robot = Assistant.load(make("one"), on_effect=handler)
    for message in (CRASH, "/work"):
        robot.respond(message)
    assert len(caplog.records) == 3 and SECRET not in caplog.text
    assert "ValueError" in caplog.text and "No such file or directory" in caplog.text
    monkeypatch.setenv("DUNNOCK_LOG_SPEECH", "1")
    robot.respond("/work")
    assert SECRET in caplog.text


@pytest.mark.parametrize(
    "output",
    [Say(SECRET), SetSlot(SECRET, 1), SetLoop(SECRET), FollowUp(SECRET), Remind(SECRET, 1)],
)
def test_a_name_that_an_action_made_from_speech_is_not_logged(make, caplog, output):
    robot = Assistant.load(make("one"), actions={"action_crash": lambda _: output})
    robot.respond("/crash")
    assert "--log-speech shows it" in caplog.text and SECRET not in caplog.text


def test_listen_as_a_service(running, room, systemd, copy_of, install, installed, tmp_path):
    """It follows an update, logs names only, starves the watchdog in a hang, and ends cleanly."""
    profile = tmp_path / "profile.toml"
    profile.write_text('activation = "always"\nsynthesizer = "none"\n')
    install("home")
    new = copy_of("home", "new")
    (new / "actions/zz_hanging.py").write_text(HANGING.format(gate=str(tmp_path / "gate")))
    environment = room.environment | systemd.env
    with running("listen", installed, "--json", "--profile", profile, env=environment) as robot:
        assert [systemd.next(), systemd.next()] == ["READY=1", "WATCHDOG=1"]
        install(new)
        robot.wait_for("<6>Switched to release 2.")
        room.say("add bananas to the shopping list")
        robot.wait_for("HANGING")
        systemd.so_far()
        time.sleep(0.8)
        assert systemd.so_far() == []
        robot.process.send_signal(signal.SIGTERM)
        assert systemd.next() == "STOPPING=1"
        (tmp_path / "gate").touch()
        assert robot.process.wait(60) == 0
    assert "<6>Turn: add_to_list; effects: add_to_list." in robot.log()
    assert "banana" not in robot.log().lower() and "thinking" not in robot.log()
