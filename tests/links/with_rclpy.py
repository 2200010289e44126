"""`dunnock ros` with real rclpy. `test_ros.py` runs this file in a network namespace."""

import json
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from hri_actions_msgs.msg import Intent
from lifecycle_msgs.srv import ChangeState
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from benchmarks.links.peers import PATIENCE, Command
from benchmarks.links.ros_environment import INSIDE
from benchmarks.links.ros_peer import LATCHED, Navigation, RosPeer
from benchmarks.voice_loop.material import silence, spoken
from benchmarks.voice_loop.virtual_room import VirtualRoom

assert INSIDE in os.environ, "Run tests/links/test_ros.py, which keeps ROS off the network."
NO_NAVIGATION = "I can't drive now. My navigation isn't answering."


@contextmanager
def node(peer, *arguments, **options):
    with peer, Command("ros", *arguments, **options) as command:
        command.wait_for("Ready")
        peer.meet()
        yield command


def drive(peer, place):
    assert peer.ask(f"go to the {place}") == f"Shall I go to the {place}?"
    return peer.ask("yes")


def take(inbox):
    return inbox.get(timeout=PATIENCE)


def test_a_drive_is_a_goal_that_arrives_fails_is_replaced_or_is_cancelled(starter):
    navigation = Navigation(peer := RosPeer())
    with node(peer, starter, "--no-listen") as command:
        assert drive(peer, "living room") == "I'm on my way to the living room."
        goal = take(navigation.goals)
        assert (goal.header.frame_id, goal.pose.position.x, goal.pose.position.y) == ("map", 0.5, 2)
        assert goal.pose.orientation.z == pytest.approx(math.sin(1.57 / 2))
        time.sleep(4)  # longer than a simulated trip
        assert peer.ask("how is your battery") == "I have no reading from my battery."
        assert drive(peer, "hall") == "I'm on my way to the hall."
        take(navigation.goals)
        navigation.is_active = False
        assert drive(peer, "office") == NO_NAVIGATION  # and the trip to the hall goes on
        navigation.is_active = True
        navigation.finish("succeed")
        assert peer.reply() == "I have arrived at the hall."
        drive(peer, "office")
        take(navigation.goals)
        navigation.finish("abort")
        assert peer.reply() == "I can't get to the office."
        for stop in (lambda: peer.speak("stop"), lambda: peer.publish("stop", "")):
            drive(peer, "kitchen")
            stop()
            assert take(navigation.cancellations) and peer.reply() == "Stopping."
        peer.publish("event", "{")
        peer.publish("text", "a" * 100_000)
        command.wait_for("not valid JSON")
        command.wait_for("larger than 64 KiB")
        places = starter / "catalogs/place.csv"
        places.write_text(places.read_text().replace("2.0,-0.5,0", ",,"))
        assert drive(peer, "garage") == "That place isn't on my map."
        peer.put("/battery_state", BatteryState(percentage=0.37))
        time.sleep(0.5)
        assert peer.ask("how is your battery") == "My battery is at 37 percent."
        drive(peer, "kitchen")
        command.process.terminate()
        assert take(navigation.cancellations) and command.process.wait(PATIENCE) == 0
        assert "range is LOCALHOST" in "".join(command.log)


def test_a_navigation_server_that_is_missing_or_killed(starter, checkout):
    (peer := RosPeer()).watch(DiagnosticArray, "/diagnostics", lambda m: m.status[0].message)
    with node(peer, starter, "--no-listen") as command:
        assert drive(peer, "kitchen") == NO_NAVIGATION
        command.wait_for("No navigation server offers 'navigate_to_pose'")
        assert peer.next("diagnostics") == "no navigation server"
        stand_in = [sys.executable, "-m", "benchmarks.links.ros_peer"]
        with subprocess.Popen(stand_in, cwd=checkout) as server:
            try:
                peer.next("diagnostics", lambda summary: summary == "active")
                time.sleep(1)
                assert drive(peer, "kitchen") == "I'm on my way to the kitchen."
                time.sleep(1)
            finally:
                server.kill()
        assert peer.reply() == "I can't get to the kitchen."
        command.wait_for("has stopped answering")
        assert drive(peer, "hall").startswith("I can't")


def test_each_voice_has_its_conversation_and_mere_talk_is_ignored(starter):
    navigation = Navigation(peer := RosPeer())
    with node(peer, starter, "--no-listen") as command:
        peer.track("voices", "ann", "bob", "not a name")
        command.wait_for("unfit for a topic")
        peer.speak("I drove to the office yesterday", "bob")
        peer.speak("go to the hall", "ann")
        assert peer.next("reply")["sender"] == "ann"
        peer.speak("yes", "bob")
        peer.speak("hello", "bob")
        peer.next("reply", lambda reply: reply["text"].startswith("Hello"))
        assert navigation.goals.empty()
        peer.track("voices")
        peer.speak("yes", "ann")
        assert take(navigation.goals).pose.position.x == -0.5
        peer.speak("stop", "bob")
        assert take(navigation.cancellations)


def test_the_mall_gives_intents_and_forgets_those_who_leave():
    peer = RosPeer("reply")
    settings = "drive_effect:=guide", "place_field:=spot", "departure_intent:=visitor_left"
    settings += "arrival_intent:=greet", "urgent_effects:=[call_staff]"
    parameters = [part for setting in settings for part in ("-p", setting)]
    with node(peer, "mall", "--no-listen", "--ros-args", *parameters) as command:
        assert peer.ask("take me to Inkwell").startswith("Sorry")
        command.wait_for("Nothing receives the effect 'guide'")
        peer.watch(Intent, "/intents")
        time.sleep(1)
        peer.track("voices", "v1")
        peer.track("persons", "p1")
        assert peer.reply()
        peer.put("/humans/persons/p1/voice_id", String(data="v1"), LATCHED)
        peer.speak("take me to Inkwell", "v1")
        guide = peer.next("intents")
        assert (guide.intent, guide.modality) == ("__intent_guide__", Intent.MODALITY_SPEECH)
        assert (
            json.loads(guide.data).items()
            >= {"goal": "the reading corner", "recipient": "v1"}.items()
        )
        peer.track("persons")
        assert peer.next("intents").intent == "__intent_stop_activity__"
        peer.speak("there's a fire")
        call = peer.next("intents")
        assert (json.loads(call.data)["object"], call.priority) == ("call_staff", 255)


def test_with_no_optional_interfaces_effects_are_json(starter, tmp_path):
    hidden = ["hri_msgs", "hri_actions_msgs", "nav2_msgs"]
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys; sys.modules |= dict.fromkeys({hidden})"
    )
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}"}
    with node(peer := RosPeer(), starter, "--no-listen", env=environment):
        drive(peer, "hall")
        effect = peer.next("effect")
        assert effect["data"] == {"place": "hall"} and not peer.node.count_publishers("/intents")
        peer.send("result", task="drive", state="done", id=effect["id"])
        assert peer.reply() == "I have arrived at the hall."


def test_the_launch_files_command_and_the_lifecycle(starter):
    launch = ElementTree.parse(starter / "ros.launch.xml")
    values = {arg.get("name"): arg.get("default") for arg in launch.iter("arg")}
    values |= {"listen": "--no-listen", "autostart": "false"}
    line = re.sub(r"\$\(var (\w+)\)", lambda m: values[m[1]], launch.find("executable").get("cmd"))
    navigation = Navigation(peer := RosPeer())
    client = peer.node.create_client(ChangeState, "/dunnock/change_state")

    def change(label):
        request = ChangeState.Request()
        request.transition.label = label
        assert client.wait_for_service(PATIENCE) and client.call(request, PATIENCE).success

    with node(peer, *shlex.split(line.replace("$(dirname)", str(starter)))[2:]) as command:
        peer.publish("text", "hello")
        time.sleep(0.5)
        change("configure")
        change("activate")
        assert drive(peer, "hall") == "I'm on my way to the hall."
        change("deactivate")
        assert take(navigation.cancellations)
        change("shutdown")
        assert command.process.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("-p places:=none.csv", "none.csv"), ("-p frame:=1", "frame"), ("--nonsense", "nonsense")],
)
def test_bad_ros_arguments(dunnock, starter, arguments, cause):
    refused = dunnock("ros", starter, "--no-listen", "--ros-args", *arguments.split())
    assert refused.returncode == 2 and cause in refused.stderr


def test_from_a_spoken_command_to_a_goal_and_a_spoken_arrival(starter, tmp_path):
    (profile := tmp_path / "patient.toml").write_text("answer_seconds = 60\necho_seconds = 0.6\n")
    navigation = Navigation(peer := RosPeer())

    def hear(reply, then):
        assert peer.reply() == reply
        for state in ("speaking", then):
            peer.next("state", lambda shown, state=state: shown["voice"] == state)

    with (
        tempfile.TemporaryDirectory() as folder,
        VirtualRoom(Path(folder)) as room,
        node(peer, starter, "--profile", profile, env=room.environment),
    ):
        room.speak(np.concatenate([spoken("Hey robot"), silence(0.5), spoken("go to the kitchen")]))
        hear("Shall I go to the kitchen?", "listening")
        room.speak(spoken("yes please"))
        hear("I'm on my way to the kitchen.", "idle")
        assert take(navigation.goals).pose.position.x == 2
        with room.recording() as heard:
            navigation.finish("succeed")
            hear("I have arrived at the kitchen.", "idle")
            assert np.count_nonzero(np.abs(heard()) > 0.02) > 4000
