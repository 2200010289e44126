import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from dunnock.device import layout
from dunnock.device.diagnose import doctor_audio, doctor_system
from dunnock.device.diagnose.checks import attempt
from dunnock.device.diagnose.doctor_audio import level
from dunnock.device.unit import drop_in
from dunnock.errors import AudioError, DunnockError
from dunnock.profile import Profile
from dunnock.speech.devices import SoundCard

RATE = 16_000


@pytest.fixture
def doctor(dunnock, room, tmp_path):
    def run(settings="", *arguments, **variables):
        (tmp_path / "p.toml").write_text(settings)
        command = ["doctor", *arguments, "--profile", tmp_path / "p.toml", "--seconds=0.5"]
        return dunnock(*command, env=room.environment | variables)

    return run


def by_name(finished):
    checks = {check["name"]: check for check in json.loads(finished.stdout)["checks"]}
    assert all(c["fix"] for c in checks.values() if c["status"] in ("failed", "warning"))
    return checks


def write(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def test_a_sound_machine_passes_with_the_level_of_what_is_played(doctor, room, tmp_path):
    tone = 0.1 * 2**0.5 * np.sin(np.arange(120 * RATE) * 0.2)
    tone.astype("<f4").tofile(tmp_path / "tone")
    with room.hum(tmp_path / "tone") as playing:
        finished = doctor('microphone = "robot_mic"', "--json")
        playing.kill()
    checks = by_name(finished)
    assert finished.returncode == 0, checks
    assert [name for name, check in checks.items() if check["status"] != "passed"] == ["state"]
    assert "loudest -20 dBFS" in checks["microphone level"]["message"]


def test_each_of_several_faults_gets_its_own_fix(doctor, tmp_path):
    settings = (
        'speaker = "Gramophone"\nwake_word = "robot.tflite"\nvoice = "xx-none"\nstate = "p.toml"'
    )
    finished = doctor(settings, "--json", DUNNOCK_MODELS=str(tmp_path))
    assert finished.returncode == 1
    fixes = {name: c["fix"] for name, c in by_name(finished).items() if c["status"] == "failed"}
    expected = {
        "state": "Set `state`",
        "speech model": "Run: dunnock download",
        "wake word": "Give a phrase",
        "synthesizer": "`voice`",
        "microphone level": "mute",
        "speaker": "robot_speaker",
    }
    assert fixes.keys() == expected.keys()
    assert all(expected[name] in fix for name, fix in fixes.items()), fixes


def test_a_valid_wake_phrase_is_not_blamed_for_a_missing_speech_model(doctor, tmp_path):
    checks = by_name(doctor("", "--json", DUNNOCK_MODELS=str(tmp_path)))
    assert (checks["speech model"]["status"], checks["wake word"]["status"]) == (
        "failed",
        "skipped",
    )


def test_an_engine_that_fails_unforeseen_is_a_finding(doctor, tmp_path):
    write(tmp_path, "sounddevice.py", "raise RuntimeError('no host API')")
    found = by_name(doctor("", "--json", PYTHONPATH=str(tmp_path)))["audio devices"]
    assert found["status"] == "failed" and "no host API" in found["message"]


def test_an_errors_own_fix_is_shown_apart_by_the_doctor_alone():
    def fail():
        raise DunnockError("The fuse has blown.", fix="Replace it.")

    doctors, selftests = attempt("fuse", fail, "Look."), attempt("fuse", fail)
    assert (doctors.message, doctors.fix) == ("The fuse has blown.", "Replace it.")
    assert (selftests.message, selftests.fix) == ("The fuse has blown. Replace it.", "")


def test_a_busy_microphone_is_blamed_on_the_process_that_holds_it(tmp_path, monkeypatch):
    def absent(*_):
        raise AudioError("There is no default microphone.")

    write(tmp_path, "proc/asound/card0/pcm0c/sub0/status", "closed\n")
    write(tmp_path, "proc/asound/card0/pcm1c/sub0/status", "state: RUNNING\nowner_pid   : 412\n")
    monkeypatch.setattr(doctor_audio, "ROOT", tmp_path)
    monkeypatch.setattr(doctor_audio, "list_devices", list)
    monkeypatch.setattr(doctor_audio, "SoundCard", absent)
    _, microphone, speaker = doctor_audio.devices(Profile(), 1)
    assert "Process 412" in microphone.fix and "systemctl stop dunnock" in microphone.fix
    assert speaker.fix == "Check its cable. Set `speaker` in the profile to part of its name."


def test_a_damaged_assistant_and_a_missing_microphone_are_told_in_text(doctor, tmp_path):
    (tmp_path / "cut.bundle").write_bytes(b"PK")
    lines = doctor('microphone = "Gramophone"', tmp_path / "cut.bundle").stdout.splitlines()
    failures = [number for number, line in enumerate(lines) if line.startswith("failed")]
    assert [lines[number].split()[1] for number in failures] == ["assistant:", "microphone:"]
    assert all(lines[number + 1].split()[0] == "fix:" for number in failures)


def test_an_installed_profile_is_tested_as_the_service_and_without_the_desktop(room, tmp_path):
    if os.geteuid():
        pytest.skip("needs root, to become another user")
    program = """
import os, sys
from dunnock.cli import doctor
from dunnock.cli.main import main
from dunnock.device.diagnose import doctor_system
from dunnock.device import layout
from dunnock.profile import board_file, load_profile

def examine(*_, **__):
    yield doctor_system.account()
    print(os.geteuid(), *os.environ, file=sys.stderr)

# This Python may be in root's home, so it loads first all that it will need.
os.access = lambda *_: True
load_profile('pi4'), doctor.describe_board()
layout.USER, layout.PROFILE, doctor.examine = "nobody", board_file("pi4.toml"), examine
main(["doctor"])
"""
    command = [sys.executable, "-c", program]
    finished = subprocess.run(command, env=room.environment, capture_output=True, text=True)
    user, *variables = finished.stderr.split()
    assert int(user) > 0 and "passed   user: nobody" in finished.stdout
    assert not {"PULSE_SERVER", "ALSA_CONFIG_PATH", "XDG_RUNTIME_DIR"} & set(variables)


@pytest.mark.parametrize(
    ("microphone", "speaker", "chosen"),
    [
        ("Jabra", "", "Jabra"),
        ("Jabra", "HDMI", "HDMI"),
        ("Webcam", "", "HDMI"),
        ("dsnoop", "", "HDMI"),
    ],
)
def test_with_no_speaker_named_the_microphones_card_plays(microphone, speaker, chosen, monkeypatch):
    cards = {"HDMI (hw:0,0)": (0, 2), "Jabra (hw:1,0)": (1, 2), "Webcam (hw:2,0)": (1, 0)}
    devices = [
        {"name": name, "max_input_channels": inputs, "max_output_channels": outputs}
        for name, (inputs, outputs) in (cards | {"dsnoop": (1, 2)}).items()
    ]
    portaudio = SimpleNamespace(
        query_devices=lambda kind=None: devices[0] if kind else devices, PortAudioError=OSError
    )
    monkeypatch.setitem(sys.modules, "sounddevice", portaudio)
    monkeypatch.setattr(SoundCard, "_open_microphone", lambda _: None)
    assert SoundCard(microphone, speaker).speaker_name.startswith(chosen)


def test_a_numpy_that_does_not_load_is_a_finding(doctor, tmp_path):
    write(tmp_path, "numpy.py", "raise ImportError('libblas.so.3: cannot open')")
    found = by_name(doctor("", "--json", PYTHONPATH=str(tmp_path)))["interpreter"]
    assert found["status"] == "failed" and "libblas.so.3" in found["message"]


@pytest.mark.parametrize(
    ("gain", "offset", "status", "advice"),
    [
        (0, 0, "failed", "mute"),
        (0, 0.3, "failed", "mute"),
        (0.001, 0.3, "warning", "raise its gain"),
        (0.1, 0, "passed", ""),
        (1, 0, "warning", "Lower its gain"),
    ],
)
def test_the_microphones_level_is_judged(gain, offset, status, advice):
    samples = (np.random.default_rng(0).normal(0, gain, RATE) + offset).clip(-1, 1)
    found = level(samples.astype(np.float32))
    assert found.status == status and advice in found.fix


@pytest.mark.parametrize(
    ("total", "free", "status"), [(416, 300, "failed"), (900, 300, "warning"), (900, 700, "passed")]
)
def test_memory_is_held_against_the_budget(total, free, status, tmp_path):
    write(tmp_path, "proc/meminfo", f"MemTotal: {total << 10} kB\nMemAvailable: {free << 10} kB\n")
    assert doctor_system.memory(Profile(memory_budget_mib=512), False, tmp_path).status == status


def test_a_pis_disabled_memory_controller_and_a_stale_unit_are_found(tmp_path):
    write(tmp_path, layout.DROP_IN.relative_to("/"), drop_in(profile := Profile(state="/data")))
    write(tmp_path, "sys/fs/cgroup/cgroup.controllers", "cpuset cpu io pids\n")
    unit, limit = doctor_system.service(Profile(state="/data", memory_limit_mib=900), tmp_path)
    assert "sudo dunnock install" in unit.fix and "cgroup_enable=memory" in limit.fix

    write(tmp_path, "sys/fs/cgroup/cgroup.controllers", "cpuset cpu io memory pids\n")
    assert [found.fix for found in doctor_system.service(profile, tmp_path)] == ["", ""]


def test_undervoltage_is_found(tmp_path):
    write(tmp_path, "sys/class/hwmon/hwmon1/name", "rpi_volt\n")
    write(tmp_path, "sys/class/hwmon/hwmon1/in0_lcrit_alarm", "1\n")
    (found,) = doctor_system.power(tmp_path)
    assert "power supply" in found.fix


def test_state_under_an_overlay_root_is_said_not_to_last(tmp_path):
    profile = Profile(state=str(tmp_path / "data/state"))
    write(tmp_path, "proc/mounts", "overlayroot / overlay rw 0 0\n")
    found = doctor_system.state(profile, False, tmp_path)
    assert found.status == "warning" and not (tmp_path / "data").exists()

    write(tmp_path, "proc/mounts", f"overlayroot / overlay rw 0 0\n/dev/sda {tmp_path} ext4 rw 0 0")
    found = doctor_system.state(profile, False, tmp_path)
    assert found.status == "passed"
