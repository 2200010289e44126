"""The connection to Home Assistant: failures against small servers, the rest against a real core.

    python3.14 -m venv ha && ha/bin/pip install homeassistant==2026.12.4 \
        hassil==3.13.1 home-assistant-intents==2026.12.1 gazetteer-matcher==1.1.0
    HOME_ASSISTANT_PYTHON=ha/bin/python pytest -m slow tests/assistants/home/test_home_assistant.py
"""

import json
import logging
import os
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
from websockets.sync.client import connect as connect_websocket
from websockets.sync.server import serve

from dunnock import DunnockError

TOKEN = "a-secret-token"


def test_a_bad_token_is_spoken_and_never_logged(connect, caplog):
    def refuse(client):
        client.send('{"type": "auth_required"}')
        client.recv()
        client.send('{"type": "auth_invalid", "message": "Invalid access token or password"}')

    caplog.set_level(logging.DEBUG)
    with serve(refuse, "127.0.0.1", 0, logger=logging.Logger("mock", 100)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home = connect(server.socket.getsockname()[1], TOKEN)
        assert home.say("turn on the kitchen light") == []
    assert home.reply == "Home Assistant did not accept my access token."
    assert caplog.text and TOKEN not in caplog.text


def test_silence_is_spoken_and_the_other_skills_go_on(connect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        home = connect(silent.getsockname()[1], TOKEN, timeout=0.2)
        assert home.say("is the kitchen light on") == []
    assert home.reply == "Home Assistant did not answer in time."
    assert home.say("set a timer for ten minutes") == ["start_timer 600"]


def test_a_server_that_is_down_is_spoken(connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        home = connect(closed.getsockname()[1], TOKEN)
        assert home.say("lock the door") == []
        assert home.reply == "I can't reach Home Assistant."
        assert home.say("help, I've fallen") == ["call_for_help"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (f"url: 'http://127.0.0.1', token: {TOKEN}", "never the token itself"),
        (f"url: 'http://127.0.0.1', token_file: {TOKEN}", "no such file"),
        ("url: 'http://127.0.0.1', token_file: domain.yml", "inside the project"),
        (f"url: 'http://me:{TOKEN}@127.0.0.1', token_file: x", "no address"),
    ],
)
def test_a_token_in_the_project_is_refused_unquoted(with_house, settings, cause):
    with pytest.raises(DunnockError, match=cause) as raised:
        with_house(f"home_assistant: {{{settings}}}\n")
    assert TOKEN not in str(raised.value)


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    if not (python := os.environ.get("HOME_ASSISTANT_PYTHON")):
        pytest.skip("needs HOME_ASSISTANT_PYTHON, an interpreter with Home Assistant")
    script = Path(__file__).with_name("home_assistant_server.py")
    command = [python, script, tmp_path_factory.mktemp("core")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield json.loads(process.stdout.readline())


def record(core, entity_id):
    """An entity as Home Assistant has it, read with none of the assistant's code."""
    with connect_websocket(f"ws://127.0.0.1:{core['port']}/api/websocket", proxy=None) as server:
        for message in (
            {"type": "auth", "access_token": core["token"]},
            {"id": 1, "type": "get_states"},
        ):
            server.recv()
            server.send(json.dumps(message))
        found = next(s for s in json.loads(server.recv())["result"] if s["entity_id"] == entity_id)
    return {"state": found["state"], **found["attributes"]}


@pytest.mark.slow
def test_commands_change_a_real_core(connect, core):
    home = connect(core["port"], core["token"])
    for messages, entity_id, key, value in [
        (["turn off the kitchen lights"], "light.kitchen_lights", "state", "off"),
        (["turn it on"], "light.kitchen_lights", "state", "on"),
        (["set the conservatory lights to 40 percent"], "light.ceiling_lights", "brightness", 102),
        (["make the bedroom light red"], "light.bed_light", "hs_color", [0, 100]),
        (["turn off the glitter ball"], "switch.decorative_lights", "state", "off"),
        (["turn on the living room fan"], "fan.living_room_fan", "state", "on"),
        (["set the hvac to 23 degrees"], "climate.hvac", "temperature", 23),
        (["make it cooler"], "climate.hvac", "temperature", 22),
        (["set the ecobee to 20 degrees"], "climate.ecobee", "target_temp_low", 18.5),
        (["make it warmer"], "climate.ecobee", "target_temp_high", 22.5),
        (["turn off the lights upstairs"], "light.bed_light", "state", "off"),
        (["undo that"], "light.bed_light", "state", "on"),
        (["set the bedroom light to 3500 kelvin"], "light.bed_light", "color_temp_kelvin", 3500),
        (["set the living room fan to 33 percent"], "fan.living_room_fan", "percentage", 33),
        (
            ["start the demo vacuum 0 ground floor"],
            "vacuum.demo_vacuum_0_ground_floor",
            "state",
            "cleaning",
        ),
        (["close the garage door"], "cover.garage_door", "state", "closed"),
        (["open the garage door"], "cover.garage_door", "state", "closed"),
        (["yes"], "cover.garage_door", "state", "open"),
        (["pause the walkman"], "media_player.walkman", "state", "paused"),
        (["set the volume on the walkman to 30"], "media_player.walkman", "volume_level", 0.3),
        (["unlock the front door", "no"], "lock.front_door", "state", "locked"),
        (["activate the leaving scene"], "lock.front_door", "state", "locked"),
        (["unlock the front door", "yes"], "lock.front_door", "state", "unlocked"),
    ]:
        home.say(*messages)
        assert record(core, entity_id)[key] == value, (messages, home.reply)
    home.say("is the conservatory light on")
    assert home.reply == "The conservatory ceiling lights are on, at 40 percent."


@pytest.mark.slow
def test_a_door_is_known_by_any_of_its_names_unless_the_file_says_otherwise(connect, core):
    home = connect(
        core["port"], core["token"], doors="{Cat Door: false, input_boolean.pulse: true}"
    )
    for name in ("garage door relay", "driveway gate switch", "garage door 2", "buzzer", "pulse"):
        assert home.say(f"turn on the {name}") == []
        assert home.reply == f"Do you want me to turn on the {name}?"
    assert home.say("activate the welcome scene") == []
    assert home.say("yes") == ["activate_scene welcome"]
    for name in ("door bell", "cat door"):
        assert home.say(f"turn on the {name}") == [f"turn_on {name}"]


@pytest.mark.slow
def test_a_real_cores_rooms_and_readings(connect, core):
    home = connect(core["port"], core["token"])
    assert home.say("make the counter bulb red") == []
    assert home.reply == "I can't do that with the kitchen counter bulb."
    effects = home.say("turn on the light in here", device_id=core["satellite"])
    assert effects == ["turn_on bed light bedroom"]
    for message, reply in [
        ("what's the humidity outside", "The outside humidity is 54 percent."),
        ("what's the temperature outside", "The outside temperature is 15.6 degrees."),
        ("is the basement floor wet", "The basement floor wet is dry."),
        ("what's the weather like", "It's sunny and 21.6 degrees outside."),
        ("what's the weather in Paris", "Sorry, I know only the weather here."),
    ]:
        assert (home.say(message), home.reply) == ([], reply)
    home.now = time.time()
    home.say("will it rain tomorrow")
    assert home.reply.startswith("Tomorrow will be rainy, with a high of")


@pytest.mark.slow
def test_a_call_for_help_is_an_event_in_a_real_core(connect, core):
    home = connect(core["port"], core["token"])
    with connect_websocket(f"ws://127.0.0.1:{core['port']}/api/websocket", proxy=None) as server:
        for message in (
            {"type": "auth", "access_token": core["token"]},
            {"id": 1, "type": "subscribe_events", "event_type": "dunnock_call_for_help"},
        ):
            server.recv()
            server.send(json.dumps(message))
        server.recv()
        home.say("help, I've fallen", room="Kitchen")
        assert json.loads(server.recv(10))["event"]["data"] == {"room": "kitchen"}


@pytest.mark.slow
def test_a_real_cores_failures_are_spoken(connect, core):
    home = connect(core["port"], core["token"])
    for message, reply in [
        ("turn on the pond pump", "The pond pump is unavailable."),
        ("lock the poorly installed door", "The poorly installed door is jammed."),
        ("lock the kitchen door", "kitchen"),  # it is not exposed
    ]:
        assert home.say(message) == []
        assert reply in home.reply
    home = connect(core["port"], "wrong")
    assert home.say("turn on the kitchen light") == []
    assert home.reply == "Home Assistant did not accept my access token."
    home = connect(core["port"], core["token"], timeout=1.5)
    assert home.say("lock the front door") == []  # the demo's bolt takes two seconds
    assert "did not answer in time" in home.reply
