"""`dunnock test`: what counts, what decides the exit status, and what CI gets."""

import json
import shutil
from xml.etree import ElementTree

import pytest

RUDE = (
    'stories:\n- story: "rude \\e[31m \\0 <&>"\n  steps:\n  - intent: greet\n  - action: utter_hi\n'
    "  - intent: go\n  - action: utter_clean\n"
)


def sentences(path, *rows):
    path.write_text("".join(json.dumps({"text": t, "intent": i}) + "\n" for t, i in rows))
    return path


def failed_cases(path):
    root = ElementTree.parse(path).getroot()
    names = [case.get("name") for case in root.iterfind(".//testcase[failure]")]
    assert int(root.get("failures")) == len(names)
    return names


def test_training_sentences_are_left_out_even_for_a_bundle_alone(run, robot):
    record = run("test", robot / "assistant.bundle", robot / "tests", "--json").record
    assert (record["nlu"]["examples"], record["also_trained_on"]["examples"]) == (3, 1)
    assert record["also_trained_on"]["sources"][0].endswith("test_nlu.yml:5")
    included = run("test", robot, "--include-trained")
    assert "Sentences: 4." in included.out
    assert "no held-out score" in included.out


def test_the_training_data_gets_no_score(run, robot):
    finished = run("test", robot, robot / "tests/../data")
    assert (finished.status, finished.out) == (2, "")
    assert "every test sentence is also a training sentence" in finished.err
    assert "These are training stories" in finished.err
    assert "Stories: " in run("test", robot, robot / "data", "--include-trained").out


def test_a_training_sentence_is_known_by_the_short_name_of_its_retrieval_intent(run, tmp_path):
    (tmp_path / "config.yml").write_text("pipeline: [name: LogisticRegressionClassifier]")
    (tmp_path / "domain.yml").write_text(
        "{intents: [faq, greet], responses: {utter_faq/hours: [text: At nine.]}}"
    )
    sentences(tmp_path / "train.jsonl", ("when do you open", "faq/hours"), ("hello", "greet"))
    assert run("train", tmp_path).status == 0
    file = sentences(tmp_path / "test.jsonl", ("when do you open", "faq"), ("hello you", "greet"))
    record = run("test", tmp_path, file, "--json").record
    assert (record["nlu"]["examples"], record["also_trained_on"]["examples"]) == (1, 1)


def test_it_says_when_the_bundle_is_not_of_the_files_at_hand(run, robot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = shutil.copytree(robot, tmp_path / "mall")
    assert run("test", "./mall").err == ""
    assert "write ./mall" in run("test", "mall", folder / "tests/test_stories.yml").err
    sentences(folder / "data/more.jsonl", ("howdy", "greet"))
    assert "has changed since" in run("test", "./mall").err


def test_the_projects_setup_knows_that_it_is_a_rehearsal(run, robot, tmp_path):
    folder = shutil.copytree(
        robot, tmp_path / "robot", ignore=shutil.ignore_patterns("*.checkpoint")
    )
    with (folder / "actions.py").open("a") as file:
        file.write(
            "\ndef setup(assistant):\n    if not assistant.is_rehearsal:\n        action_go(0)\n"
        )
    assert run("test", folder, "--report", tmp_path / "with-bench.html").status == 0
    assert not (folder / "moved").exists()


def test_tables_line_up_in_chinese(run, robot, tmp_path):
    file = sentences(tmp_path / "t.jsonl", ("hello there", "打招呼"))
    lines = run("test", robot, file).out.splitlines()
    assert "  intent  tested  precision  recall    F1" in lines
    assert "  打招呼       1          -    0.0%  0.0%" in lines


def test_a_training_sentence_with_another_label_is_a_test(run, robot, tmp_path):
    file = sentences(tmp_path / "t.jsonl", ("hello there", "go"))
    assert run("test", robot, file, "--json").record["nlu"]["intent_accuracy"] == 0


@pytest.mark.parametrize(
    ("option", "limit", "failures"),
    [
        ("--min-intent-accuracy", "50%", []),
        ("--min-intent-accuracy", "0.51", ["min-intent-accuracy"]),
        ("--min-intent-f1", "0.5", ["min-intent-f1", "go"]),
        ("--max-calibration-error", "0.01", ["max-calibration-error"]),
        ("--max-rejected", "1", []),
        # None of these is measured.
        ("--min-entity-f1", "0", ["min-entity-f1"]),
        ("--min-stories", "0", ["min-stories"]),
        ("--min-recordings", "0", ["min-recordings"]),
    ],
)
def test_thresholds_set_the_status(run, robot, tmp_path, option, limit, failures):
    file = sentences(tmp_path / "t.jsonl", ("hello there you", "greet"), ("good morning", "go"))
    finished = run("test", robot, file, option, limit, "--junit", tmp_path / "new/junit.xml")
    assert finished.status == bool(failures)
    assert ("FAILED" in finished.out) == bool(failures)
    assert ("not measured" in finished.out) == (limit == "0")
    assert failed_cases(tmp_path / "new/junit.xml") == failures


@pytest.mark.parametrize("limit", ["90", "nan", "-1", "0,9", ""])
def test_a_threshold_must_be_a_fraction(run, limit):
    finished = run("test", "home", f"--min-intent-accuracy={limit}")
    assert finished.status == 2
    assert "from 0 to 1" in finished.err


def test_a_failed_story_shows_its_turn_and_cannot_break_the_xml(run, robot, tmp_path):
    (tmp_path / "rude.yml").write_text(RUDE)
    arguments = "test", robot, tmp_path / "rude.yml", "--junit", tmp_path / "junit.xml"
    finished = run(*arguments)
    assert finished.status == 1
    assert "at turn 2 (go), expected utter_clean" in finished.out
    assert "\x1b" not in finished.out
    assert failed_cases(tmp_path / "junit.xml") == ["min-stories", r"rude \x1b[31m \x00 <&>"]
    (failure,) = run(*arguments, "--json").record["stories"]["failures"]
    assert [(t["intent"], t["actions"]) for t in failure["lead_up"]] == [
        ("greet", ["utter_hi"]),
        ("go", []),
    ]

    assert run(*arguments, "--min-stories", 0).status == 0
    assert failed_cases(tmp_path / "junit.xml") == []


@pytest.mark.parametrize(
    ("command", "option"),
    [("test", "--junit"), ("test", "--report"), ("bench", "--chart"), ("bench", "--report")],
)
def test_a_bad_output_is_refused_before_any_work(run, tmp_path, command, option):
    (precious := tmp_path / "tests.yml").write_text("mine")
    for output in (precious, precious / "under-a-file", tmp_path):
        finished = run(command, "home", option, output)
        assert (finished.status, finished.out) == (2, "")
        assert str(output) in finished.err
    assert precious.read_text() == "mine"


def test_a_warning_about_a_training_file_is_given_once(run, robot, tmp_path, caplog):
    folder = shutil.copytree(robot, tmp_path / "robot")
    with (folder / "data/nlu.yml").open("ab") as file:
        file.write("    - hello café\n".encode("cp1252"))
    assert "has changed" in run("test", folder).err
    assert caplog.text.count("read as Windows-1252") == 1
