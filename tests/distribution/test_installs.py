"""Dunnock as a user gets it: installed outside the checkout, with no TensorFlow."""

import json
import os
import subprocess
import sys
from configparser import ConfigParser

import pytest

pytestmark = pytest.mark.release


def run(*command, stdin="", cwd):
    return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=cwd)


@pytest.fixture
def git_url(sources, tmp_path, require_program):
    repository = tmp_path / "dunnock.git"
    git = [require_program("git"), f"--git-dir={repository}"]
    subprocess.run([*git, "init", "--quiet", "--bare"], check=True)
    git += [f"--work-tree={sources}", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "add", "."], check=True, cwd=sources)
    subprocess.run([*git, "commit", "--quiet", "--message=Release"], check=True, cwd=sources)
    # Older versions of pip refuse a URL without a host.
    return f"git+file://localhost{repository}"


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_a_recording_is_answered(origin, request, new_environment, tmp_path):
    address = request.getfixturevalue(origin)
    address = address.as_uri() if origin == "wheel" else address
    programs = new_environment([f"dunnock[voice] @ {address}"])
    dunnock = programs / "dunnock"
    assert run(programs / "python", "-c", "import tensorflow", cwd=tmp_path).returncode == 1

    assert run(dunnock, "init", "robot", cwd=tmp_path).returncode == 0
    recording = "robot/tests/kitchen_light.wav"
    heard = run(dunnock, "listen", "home", recording, "--json", cwd=tmp_path)
    assert heard.returncode == 0, heard.stderr
    turn = json.loads(heard.stdout)
    assert turn["effects"] == [{"name": "turn_on", "data": {"device": "light", "room": "kitchen"}}]
    assert "kitchen" in turn["replies"][0]["text"]


def test_the_plain_install_chats_and_names_each_missing_extra(wheel, new_environment, tmp_path):
    dunnock = new_environment([wheel]) / "dunnock"
    assert run(dunnock, "init", "robot", cwd=tmp_path).returncode == 0
    assert run(dunnock, "check", "robot", cwd=tmp_path).returncode == 0
    assert "locked" in run(dunnock, "chat", "robot", stdin="lock the door\n", cwd=tmp_path).stdout
    for extra, command in (
        ("train", ["train", "robot"]),
        ("voice", ["listen", "robot", "robot/tests/kitchen_light.wav"]),
        ("voice", ["parse", "robot", "--audio", "robot/tests/kitchen_light.wav"]),
    ):
        refused = run(dunnock, *command, cwd=tmp_path)
        assert refused.returncode == 2
        assert len(refused.stderr.splitlines()) == 1
        assert f".[{extra}]" in refused.stderr


def test_rasa_sdk_actions_run_with_the_extra(checkout, tmp_path):
    """Its pins would downgrade packages of the `dev` extra, so they go in a folder ahead of it."""
    (setup := ConfigParser()).read(checkout / "setup.cfg")
    packages = setup["options.extras_require"]["rasa-sdk"].split()
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", tmp_path]
    subprocess.run([*pip, *packages], check=True)
    tests = [sys.executable, "-m", "pytest", "-q", "tests/dialogue/actions/test_sdk_actions.py"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    finished = subprocess.run(tests, env=environment, cwd=checkout, capture_output=True, text=True)
    assert finished.returncode == 0 and "skipped" not in finished.stdout, finished.stdout


@pytest.fixture
def old_python(wheel, checkout, new_environment, unavailable):
    """What a 32-bit board has: the old interpreter and Debian 12's NumPy."""
    if sys.version_info >= (3, 12) or sys.platform != "linux":
        unavailable("tflite-runtime needs Linux and Python 3.11")
    (setup := ConfigParser()).read(checkout / "setup.cfg")
    needs = setup["options"]["install_requires"].strip().splitlines()
    on_every_machine = [need for need in needs if "platform_machine" not in need]
    programs = new_environment(
        ["--no-deps", wheel], ["tflite-runtime==2.14.0", "numpy==1.24.*", *on_every_machine]
    )
    return programs / "python"


def test_every_export_agrees_in_both_interpreters(old_python, checkout, dunnock, tmp_path):
    from dunnock.bundle.modes import QUANTIZATIONS
    from dunnock_training.checkpoint import Checkpoint
    from dunnock_training.export import export

    home = checkout / "models/home"
    bundles = [home / "assistant.bundle"]
    assert dunnock("train", home, "-o", tmp_path / "trained.bundle").returncode == 0
    checkpoint = Checkpoint.open(tmp_path / "trained.checkpoint")
    for mode in QUANTIZATIONS:
        bundles.append(tmp_path / f"{mode}.bundle")
        export(checkpoint, mode).write(bundles[-1])

    script = checkout / "tests/distribution/record_outputs.py"
    for bundle in bundles:
        runs = [
            run(python, script, bundle, home / "tests", cwd=tmp_path)
            for python in (sys.executable, old_python)
        ]
        assert [finished.returncode for finished in runs] == [0, 0], [each.stderr for each in runs]
        new, old = (json.loads(finished.stdout) for finished in runs)
        assert new["interpreter"].startswith("ai_edge_litert")
        assert old["interpreter"].startswith("tflite_runtime")
        assert new["graphs_run"] == old["graphs_run"] == new["graphs"]
        assert len(new["graphs"]) >= 2
        assert old["stories"] == new["stories"]
        assert old["meanings"] == new["meanings"], bundle.name
        assert old["confidences"] == pytest.approx(new["confidences"], abs=0.05), bundle.name


def test_recurrent_policies_run_in_the_old_interpreter(old_python, checkout, dunnock, tmp_path):
    project = tmp_path / "counter"
    (project / "data").mkdir(parents=True)
    (project / "domain.yml").write_text(
        "{intents: [next], responses: {utter_one: [text: one], utter_two: [text: two]}}"
    )
    (project / "data/stories.yml").write_text(
        "stories: [{story: count, steps:"
        " [intent: next, action: utter_one, intent: next, action: utter_two]}]"
    )
    script = checkout / "tests/distribution/record_outputs.py"
    for policy in ("REDPPolicy", "LSTMPolicy"):
        (project / "config.yml").write_text(f"policies: [name: {policy}]")
        for command, mode in (("train", "int8"), ("export", "float32")):
            assert dunnock(command, project, "--quantize", mode).returncode == 0
            bundle = project / "assistant.bundle"
            finished = run(old_python, script, bundle, project / "data", cwd=tmp_path)
            assert finished.returncode == 0, finished.stderr
            assert json.loads(finished.stdout)["stories"] == [1, 1]
