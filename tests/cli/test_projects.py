"""The commands that work on a project: init, check, train and test."""

import json
import os

import pytest

from dunnock.bundle.archive import Bundle

NLU = """\
nlu:
- intent: wave
  examples: |
    - wave your hand
    - give us a wave
    - wave please
- intent: sit
  examples: |
    - sit down
    - take a seat
    - please sit
"""
CLASHING_RULE = """
- rule: a second way to greet
  steps:
  - intent: greet
  - action: utter_goodbye
"""


@pytest.fixture
def robot(dunnock, tmp_path):
    assert dunnock("init", tmp_path / "robot").returncode == 0
    return tmp_path / "robot"


def append(path, text):
    path.write_text(path.read_text() + text)


def test_init_gives_a_folder_that_checks_and_chats_with_its_own_actions(dunnock, tmp_path):
    assert "dunnock chat ./home" in dunnock("init", "home", "home", cwd=tmp_path).stdout
    checked = dunnock("check", "home", cwd=tmp_path)
    assert (checked.returncode, checked.stdout) == (0, "")
    changes = tmp_path / "home/actions/telling.py"
    changes.write_text(changes.read_text().replace('"lock": "locked"', '"lock": "bolted"'))
    assert "bolted" in dunnock("chat", "./home", stdin="lock the door", cwd=tmp_path).stdout
    assert "is locked" in dunnock("chat", "home", stdin="lock the door", cwd=tmp_path).stdout


def test_init_overwrites_nothing(dunnock, tmp_path):
    (tmp_path / "domain.yml").write_text("mine")
    for target in (tmp_path, tmp_path / "domain.yml", tmp_path / "domain.yml/inside"):
        assert dunnock("init", target).returncode == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("addition", "named"),
    [(CLASHING_RULE, "utter_goodbye"), (CLASHING_RULE.replace("_goodbye", "_gret"), "utter_greet")],
    ids=["contradiction", "misspelling"],
)
def test_check_and_train_name_the_error_and_keep_the_bundle(dunnock, robot, addition, named):
    append(robot / "data/rules.yml", addition)
    before = (robot / "assistant.bundle").read_bytes()
    checked = dunnock("check", robot)
    assert checked.returncode == 1
    assert "rules.yml:" in checked.stdout
    assert named in checked.stdout

    trained = dunnock("train", robot, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert trained.returncode == 2
    assert checked.stdout.splitlines()[0] in trained.stderr
    assert "tensorflow" not in trained.stderr
    assert (robot / "assistant.bundle").read_bytes() == before


def test_train_refuses_an_output_that_it_should_not_write(dunnock, robot):
    domain = (robot / "domain.yml").read_text()
    for output in (robot / "domain.yml", robot, robot / "missing/a.bundle"):
        assert dunnock("train", robot, "-o", output).returncode == 2
    assert (robot / "domain.yml").read_text() == domain


def test_train_is_repeatable_and_prints_only_warnings_and_progress(dunnock, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/nlu.yml").write_text(NLU)
    (tmp_path / "config.yml").write_text(
        "pipeline:\n- name: SpacyNLP\n- name: DIETClassifier\n  epochs: 20\n"
    )
    first = dunnock("train", tmp_path, "--seed", 3)
    assert first.returncode == 0, first.stderr
    assert first.stdout.startswith("Wrote")
    warning, *progress, check = filter(None, first.stderr.splitlines())
    assert "config.yml:2: warning" in warning
    assert check.startswith("int8 against float32")
    assert progress and all("%|" in line for line in progress), progress

    dunnock("train", tmp_path, "--seed", 3, "-o", tmp_path / "again.bundle")
    assert (tmp_path / "again.bundle").read_bytes() == (tmp_path / "assistant.bundle").read_bytes()
    assert Bundle.open(tmp_path / "again.bundle").manifest.seed == 3
    parse = json.loads(dunnock("parse", tmp_path, stdin="sit down").stdout)
    assert parse["intent_ranking"][0]["name"] == "sit"

    untested = dunnock("test", tmp_path)
    assert (untested.returncode, untested.stdout) == (2, "")
    assert "no test data" in untested.stderr


def test_test_scores_text_stories_and_recordings(dunnock, recordings):
    finished = dunnock("test", "home", "--json")
    result = json.loads(finished.stdout)
    assert finished.returncode == 0
    assert result["stories"]["passed"] == result["stories"]["total"] > 0
    assert {"intent_accuracy", "entity_f1", "entity_f1_overlap"} <= result["nlu"].keys()
    assert result["recordings"]["passed"] == result["recordings"]["total"] == 2


def test_noise_reaches_the_recordings(dunnock, recordings, tmp_path):
    import numpy
    import soundfile

    soundfile.write(tmp_path / "hiss.wav", numpy.random.default_rng(0).uniform(-1, 1, 16000), 16000)
    labels = recordings / "recordings.jsonl"
    finished = dunnock("test", "home", labels, "--noise", tmp_path / "hiss.wav", "--snr", -30)
    assert finished.stdout.startswith("Recordings: 0 of 2")


def test_without_a_speech_model_the_other_tests_still_run(dunnock, tmp_path):
    finished = dunnock("test", "home", "--json", env=os.environ | {"DUNNOCK_MODELS": str(tmp_path)})
    assert json.loads(finished.stdout).keys() == {
        "stories",
        "nlu",
        "skipped_recordings",
        "thresholds",
    }
    assert "Skipped 2 recordings" in finished.stderr
    assert "dunnock download" in finished.stderr


def test_a_failed_story_gives_status_1_and_its_line(dunnock, tmp_path):
    (tmp_path / "wrong.yml").write_text(
        "stories:\n- story: rude\n  steps:\n  - intent: greet\n  - action: utter_goodbye\n"
    )
    finished = dunnock("test", "home", tmp_path / "wrong.yml")
    assert finished.returncode == 1
    assert "0 of 1 passed" in finished.stdout
    assert "wrong.yml:5" in finished.stdout


def test_download_names_the_models_that_exist(dunnock, tmp_path):
    finished = dunnock("download", "whisper", env=os.environ | {"DUNNOCK_MODELS": str(tmp_path)})
    assert finished.returncode == 2
    assert "moonshine-base" in finished.stderr
