"""`dunnock bench`, on the workstation and as on a robot."""

import contextlib
import io
import json
import os
import shutil
import sys
from xml.etree import ElementTree

import pytest

from dunnock.bundle.archive import Bundle
from dunnock.cli.main import main
from dunnock.device.board import describe_board, read_throttling


@pytest.fixture(scope="module")
def exported(robot, tmp_path_factory):
    """The folder of a run on the workstation: `modes/`, `chart.svg` and `bench.json`."""
    folder = tmp_path_factory.mktemp("bench")
    options = ["--modes", "int4", "--export", folder / "modes", "--chart", folder / "chart.svg"]
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(["bench", str(robot), "--json", *map(str, options)]) == 0
    (folder / "bench.json").write_text(output.getvalue())
    return folder


def fake_program(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def test_each_mode_is_measured_against_float32_and_no_action_runs(exported, robot, run):
    record = json.loads((exported / "bench.json").read_text())
    reference, small = record["modes"]
    assert (reference["mode"], small["mode"]) == ("float32", "int4")
    assert small["size_bytes"] == (exported / "modes/int4.bundle").stat().st_size
    assert small["size_bytes"] < reference["size_bytes"]
    assert set(reference["agreement"].values()) == {1}
    assert None not in small["agreement"].values()
    assert set(small["latency"]) == {
        "understanding",
        "nlu_network",
        "dialogue",
        "policy_network",
        "turn",
    }
    # This process holds TensorFlow, whose memory the measured one must not inherit.
    assert "tensorflow" in sys.modules
    assert 10 < small["memory_mib"] < 150
    tested = run("test", exported / "modes/int4.bundle", robot / "tests", "--json").record
    assert record["held_out_sentences"] == tested["nlu"]["examples"]
    assert small["accuracy"]["intents"] == tested["nlu"]["intent_accuracy"]
    assert not (robot / "moved").exists()
    assert "int4" in "".join(ElementTree.parse(exported / "chart.svg").getroot().itertext())


def test_the_robot_needs_no_tensorflow_and_tells_what_it_cannot_run(
    dunnock, exported, robot, tmp_path
):
    modes = shutil.copytree(exported / "modes", tmp_path / "modes")
    small = Bundle.open(modes / "int4.bundle")
    small.changed({"nlu/diet.tflite": b"no graph"}, "int4").write(modes / "int4.bundle")
    (modes / "int8.bundle").write_text("cut short")
    (tmp_path / "tensorflow.py").write_text("raise SystemExit('TensorFlow was imported')")
    fake_program(tmp_path, "vcgencmd", "echo throttled=0x50005")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PATH": str(tmp_path)}

    finished = dunnock("bench", modes / "int4.bundle", "--bundles", modes, env=environment)
    assert finished.returncode == 0, finished.stderr
    rows = [line.split(maxsplit=1) for line in finished.stdout.splitlines() if line[:2] == "  "]
    assert "cannot load nlu/diet.tflite" in next(rest for mode, rest in rows if mode == "int4")
    assert "damaged" in next(rest for mode, rest in rows if mode == "int8")
    assert "After: undervoltage and throttled" in finished.stdout
    assert "The board was slowed" in finished.stdout
    assert "no held-out test sentences" in finished.stdout


def test_without_a_checkpoint_the_bundle_itself_is_measured(run, checkout):
    record = run("bench", "home", checkout / "models/home/tests/test_nlu.yml", "--json").record
    (mode,) = record["modes"]
    assert mode["accuracy"]["intents"] > 0.9
    assert set(mode["agreement"].values()) == {None}
    assert "dunnock init home" in record["notes"][0]


def test_a_benchmark_that_measured_nothing_fails(run, robot, tmp_path):
    shutil.copy(robot / "assistant.bundle", tmp_path)
    crash = f"import os\nif os.getpid() != {os.getpid()}:\n    os._exit(3)\n"
    (tmp_path / "actions.py").write_text((robot / "actions.py").read_text() + crash)
    finished = run("bench", tmp_path)
    assert finished.status == 1
    assert "ended early (status 3)" in finished.out


def test_a_report_takes_a_saved_benchmark_of_the_same_training_only(run, exported, robot, tmp_path):
    report, saved = tmp_path / "report.html", exported / "bench.json"
    assert "another training" in run("test", "home", "--report", report, "--bench", saved).err
    assert "is not from" in run("test", robot, "--report", report, "--bench", __file__).err
    record = json.loads(saved.read_text())
    record["training"][1] += 1
    (reseeded := tmp_path / "reseeded.json").write_text(json.dumps(record))
    assert "another training" in run("test", robot, "--report", report, "--bench", reseeded).err
    assert not report.exists()
    run("test", robot, "--report", report, "--bench", saved)
    assert "Same intents as float32" in report.read_text()


def test_a_raspberry_pi_is_described(tmp_path, monkeypatch):
    for name, text in {
        "proc/device-tree/model": "Raspberry Pi 4 Model B Rev 1.4\0",
        "sys/class/thermal/thermal_zone0/temp": "81234\n",
        "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "600000\n",
        "sys/class/hwmon/hwmon1/name": "rpi_volt\n",
        "sys/class/hwmon/hwmon1/in0_lcrit_alarm": "1\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert describe_board(tmp_path).model == "Raspberry Pi 4 Model B Rev 1.4"
    assert str(read_throttling(tmp_path)).startswith("undervoltage, 81 °C, 600 MHz")
    fake_program(tmp_path, "vcgencmd", "echo throttled=0xa0008")
    state = read_throttling(tmp_path)
    assert state.now == ("soft temperature limit",)
    assert state.since_boot == ("frequency capped", "soft temperature limit")
