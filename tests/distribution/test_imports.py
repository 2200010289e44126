"""What a robot loads decides how fast it starts and how much memory it needs."""

import subprocess
import sys

TRAINING = {"tensorflow", "keras", "dunnock_training"}
AUDIO = {"onnxruntime", "vosk", "sounddevice", "soundfile", "piper"}
# Only a robot has these, so they are stood in for.
ROS = """rclpy rclpy.action rclpy.exceptions rclpy.executors rclpy.lifecycle rclpy.qos
action_msgs.msg action_msgs.srv diagnostic_msgs.msg hri_msgs.msg nav2_msgs.action
rcl_interfaces.msg sensor_msgs.msg std_msgs.msg"""


def loaded_by(code, stdin=""):
    report = "import sys; print(*sys.modules, file=sys.stderr)"
    finished = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], input=stdin, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr
    return set(finished.stderr.split())


def test_no_runtime_module_imports_tensorflow():
    modules = loaded_by(
        "import dunnock, importlib, pkgutil, sys, unittest.mock\n"
        f"sys.modules |= {{name: unittest.mock.MagicMock() for name in {ROS.split()}}}\n"
        "for module in pkgutil.walk_packages(dunnock.__path__, 'dunnock.'):\n"
        "    if module.name != 'dunnock.__main__':\n"
        "        importlib.import_module(module.name)"
    )
    assert {"dunnock.cli.train", "dunnock.bundle.graph", "dunnock.speech.recognizer"} <= modules
    assert not modules & TRAINING


def test_a_text_answer_loads_no_project_reader_audio_or_network_code():
    modules = loaded_by(
        "from dunnock.cli.main import main; assert main(['chat', 'home']) == 0",
        stdin="turn on the kitchen light\n",
    )
    assert "dunnock.bundle.graph" in modules
    assert not modules & (TRAINING | AUDIO | {"yaml", "dunnock.project.reader", "http.client"})
    assert not modules & {"_hashlib", "_ssl", "regex"}, "OpenSSL alone takes a tenth of the memory"


def test_check_needs_no_tensorflow(checkout):
    home = str(checkout / "models/home")
    modules = loaded_by(f"from dunnock.cli.main import main; assert main(['check', {home!r}]) == 0")
    assert not modules & TRAINING
