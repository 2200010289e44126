"""`dunnock mqtt` against mosquitto. What ROS shares with it is tested here too."""

import signal
import subprocess
from contextlib import contextmanager

import pytest

from benchmarks.links.peers import Command, Mosquitto, MqttPeer

BLOCKING_GUARD = """
stopped = []

def guard(effect):
    if effect.data.get("place") == "office":
        pathlib.Path(__file__).with_name("blocking").touch()
        while not stopped:
            time.sleep(0.01)
    stopped[:] = [True] * (effect.name == "stop")
    return effect.data.get("place") != "garage"
"""
SETUP = """
import os, pathlib, time
fill_places = setup

def setup(assistant):
    fill_places(assistant)
    assistant.add_effect_handler(guard)
"""


def add_handler(project, guard):
    with (project / "actions.py").open("a") as actions:
        actions.write(SETUP + guard)


@pytest.fixture
def broker(require_program, tmp_path):
    require_program("mosquitto")
    with Mosquitto(tmp_path) as running:
        yield running


@contextmanager
def linked(assistant, broker, topics="effect reply state status"):
    options = ["--broker", broker.url, "--state", broker.folder / "state"]
    with MqttPeer(broker, topics) as peer, Command("mqtt", assistant, *options) as command:
        peer.next("status", lambda status: status == "online")
        yield peer, command


def drive(peer, place):
    assert peer.ask(f"go to the {place}") == f"Shall I go to the {place}?"
    assert peer.ask("yes") == f"I'm on my way to the {place}."
    effect = peer.next("effect")
    assert (effect["name"], effect["data"]) == ("drive", {"place": place})
    return effect["id"]


def restart(broker, command):
    broker.__exit__()
    command.wait_for("cannot be reached")
    broker.__enter__()


def test_a_drive_ends_only_by_its_own_result_or_a_stop(starter, broker):
    with linked(starter, broker) as (peer, command):
        assert peer.ask("how is your battery") == "I have no reading from my battery."
        first, second = drive(peer, "kitchen"), drive(peer, "hall")
        state = peer.next("state", lambda state: second in [t["id"] for t in state["tasks"]])
        assert state["moving"]
        peer.send("result", task="drive", state="done", id=first)
        command.wait_for("That task is not running")
        peer.send("result", task="drive", state="failed", id=second)
        assert peer.reply() == "I can't get to the hall."
        drive(peer, "office")
        peer.send("result", task="drive", state="done")
        assert peer.reply() == "I have arrived at the office."
        for topic, payload in (("text", "stop"), ("stop", "")):
            drive(peer, "kitchen")
            peer.publish(topic, payload)
            assert (peer.next("effect")["name"], peer.reply()) == ("stop", "Stopping.")
        peer.send("event", intent="battery_level", entities={"percent": 41})
        assert peer.ask("how is your battery") == "My battery is at 41 percent."
        drive(peer, "kitchen")
    assert command.process.returncode == 0


def test_bad_and_retained_messages_are_logged_and_change_nothing(starter, broker):
    with MqttPeer(broker) as early:
        early.publish("text", "go to the hall", retain=True)
    with linked(starter, broker) as (peer, command):
        command.wait_for("It is retained")
        assert peer.ask("go to the kitchen") == "Shall I go to the kitchen?"
        peer.publish("text", "yes", retain=True)
        command.wait_for("It is retained", 2)
        for topic, payload, cause in [
            ("text", "secret " * 100_000, "larger than 64 KiB"),
            ("text", b"secret \xff", "not UTF-8"),
            ("text", '{"text": "secret', "not valid JSON"),
            ("text", '{"text": 1}', "'text' must be text"),
            ("text", '{"text": "no", "sender": []}', "'sender' must be text"),
            ("event", "[" * 5000, "nested more than"),
            ("event", "[]", "Expected a JSON object"),
            ("event", '{"intent": "fly"}', "no intent 'fly'"),
            ("result", '{"task": "drive", "state": "ok"}', "'done' or 'failed'"),
            ("result", '{"task": "swim", "state": "done"}', "not running"),
        ]:
            peer.publish(topic, payload)
            command.wait_for(cause)
        assert peer.inbox["effect"].empty() and "secret" not in "".join(command.log)
        assert peer.ask("yes") == "I'm on my way to the kitchen."


def test_an_effect_that_nobody_gets_is_refused_and_a_kill_leaves_a_will(starter, broker):
    with linked(starter, broker, "reply status") as (peer, command):
        peer.ask("go to the kitchen")
        assert peer.ask("yes") == "I can't do that now. My base isn't answering."
        command.wait_for("Nothing receives the effect 'drive'")
        command.process.kill()
        assert peer.next("status") == "offline"
    with linked(starter, broker) as (peer, _):
        assert peer.next("effect")["name"] == "stop"  # the killed run may have left it moving


def test_the_projects_handler_has_its_say_first_and_a_stop_overtakes_all(
    starter, broker, wait_until
):
    add_handler(starter, BLOCKING_GUARD)
    with linked(starter, broker) as (peer, command):
        peer.ask("go to the garage")
        assert peer.ask("yes") == "Sorry, I couldn't do that."
        peer.ask("go to the office", "ann")
        for text in ["yes", *["go to the hall", "yes"] * 20]:
            peer.send("text", text=text, sender="ann")
        wait_until((starter / "blocking").exists)
        assert peer.ask("stop", "bob") == "Stopping."
        assert peer.ask("hello", "ann") == "Hello. Tell me where to go."
        command.process.terminate()
        peer.next("status")
        effects = peer.inbox["effect"]
        assert {effects.get()["name"] for _ in range(effects.qsize())} == {"stop"}


def test_a_restart_of_the_broker_keeps_the_task_and_replays_no_command(starter, broker):
    with linked(starter, broker) as (peer, command):
        number = drive(peer, "kitchen")
        assert peer.ask("go to the hall", "ann") == "Shall I go to the hall?"
        restart(broker, command)
        with MqttPeer(broker) as peer:
            assert peer.next("status") == "online"
            assert [task["id"] for task in peer.next("state")["tasks"]] == [number]
            peer.send("result", task="drive", state="done", id=number)
            assert peer.reply() == "I have arrived at the kitchen."
            assert peer.inbox["effect"].empty()
            assert peer.ask("yes", "ann") == "I'm on my way to the hall."


def test_a_drive_that_a_dying_broker_swallows_becomes_a_stop(starter, broker):
    freeze = f"os.kill({broker.process.pid}, {signal.SIGSTOP:d})"
    add_handler(starter, f"def guard(effect):\n    if effect.name == 'drive':\n        {freeze}")
    with linked(starter, broker) as (peer, command):
        peer.ask("go to the hall")
        peer.publish("text", "yes")
        command.wait_for("Nothing confirmed the effect 'drive'")
        restart(broker, command)
        with MqttPeer(broker) as peer:
            assert peer.next("effect")["name"] == "stop"
            assert not peer.next("state")["moving"]


@pytest.mark.slow
def test_a_timer_waits_for_a_listener(broker, wait_until):
    with linked("home", broker, "effect status") as (peer, _):
        peer.publish("text", "set a timer for 1 second")
        assert peer.next("effect")["name"] == "start_timer"
        stored = broker.folder / "state" / "dunnock_announcements.state"
        wait_until(stored.exists)
        with MqttPeer(broker, "reply") as late:
            assert "timer" in late.reply().lower()


@pytest.mark.slow
def test_tls_and_a_password(starter, require_program, tmp_path):
    key, certificate, users, password = (tmp_path / name for name in ("k", "c", "u", "p"))
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([require_program("openssl"), *request.split(), *names], check=True)
    add_user = [require_program("mosquitto_passwd"), "-b", "-c", users, "rover", "open sesame"]
    subprocess.run(add_user, check=True)
    settings = f"certfile {certificate}", f"keyfile {key}", f"password_file {users}"
    with Mosquitto(tmp_path, *settings) as broker:
        options = ["--broker", broker.url.replace("mqtt", "mqtts"), "--no-state"]
        options += ["--username", "rover", "--password-file", password]
        for text, trust, outcome in [
            ("open sesame\r\n", [], "certificate verify failed"),
            ("wrong", ["--ca-file", certificate], "refuses the connection: Not authorized"),
            ("open sesame\r\n", ["--ca-file", certificate], "is connected"),
        ]:
            password.write_text(text)
            with Command("mqtt", starter, *options, *trust) as command:
                command.wait_for(outcome)
                assert "sesame" not in "".join(command.log)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--broker mqtt://me:pass@127.0.0.1", "with no password"),
        ("--broker mqtt://127.0.0.1:99999", "--broker"),
        ("--prefix a/#", "words parted by /"),
        ("--password-file p", "needs --username"),
        ("--broker mqtts://127.0.0.1 --ca-file none.pem", "none.pem"),
    ],
)
def test_bad_options(dunnock, options, cause):
    refused = dunnock("mqtt", "no-such-assistant", *options.split())
    assert refused.returncode == 2 and cause in refused.stderr
