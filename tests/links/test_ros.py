"""What can be tested of `dunnock ros` without ROS, and the run of `with_rclpy.py`."""

import json
import platform
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.links import ros_environment
from dunnock import DunnockError, Effect
from dunnock.links.ros.intents import intent_fields
from dunnock.links.ros.places import read_places


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the ROS wheels are for x86")
def test_with_real_rclpy(require_program):
    for program in ("unshare", "ip", "cmake", "g++"):
        require_program(program)
    assert (
        ros_environment.run_inside("-m", "pytest", Path(__file__).with_name("with_rclpy.py")) == 0
    )


@pytest.mark.skipif(find_spec("rclpy") is not None, reason="ROS is installed")
def test_without_ros_it_says_what_to_do(dunnock):
    refused = dunnock("ros", "home", "--ros-args", "-p", "frame:=odom")
    assert refused.returncode == 2 and "setup.bash" in refused.stderr


@pytest.mark.parametrize(
    ("effect", "options", "intent", "roles", "priority"),
    [
        (Effect("stop"), {}, "stop_activity", {}, 255),
        (Effect("drive"), {"goal": "hall", "owner": "ann"}, "move_to", {"goal": "hall"}, 128),
        (Effect("greet", {"recipient": "ann"}), {}, "greet", {"recipient": "ann"}, 128),
        (Effect("dim", {"to": 4}), {}, "start_activity", {"object": "dim", "to": 4}, 128),
        (Effect("call"), {"is_urgent": True}, "start_activity", {"object": "call"}, 255),
    ],
)
def test_effects_become_ros4hri_intents(effect, options, intent, roles, priority):
    fields = intent_fields(effect, **options)
    assert (fields["intent"], fields["priority"]) == (f"__intent_{intent}__", priority)
    assert json.loads(fields["data"]) == roles


def test_places_are_read_as_a_spreadsheet_saves_them(tmp_path):
    (path := tmp_path / "p.csv").write_text(
        "Places\nName;X;Y;Yaw\nLiving  Room;1;-2.5;3.14\nloft;;;\n"
    )
    assert read_places(path) == {"living room": (1, -2.5, 3.14), "loft": None}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("hall,1,nan,0", "'y' must be a number"),
        ("hall,1,,0", "'y' must be a number"),
        ("hall,1,2,90", "in radians"),
        ("Dock,1,2,0", "an earlier row"),
    ],
)
def test_a_bad_place_is_named_with_its_line(tmp_path, row, cause):
    (path := tmp_path / "p.csv").write_text(f"name,x,y,yaw\ndock,0,0,0\n{row}\n")
    with pytest.raises(DunnockError, match=rf"p\.csv:3: .*{cause}"):
        read_places(path)
