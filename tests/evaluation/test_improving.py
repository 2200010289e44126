"""Editing a project, training again, and finding out what that did."""

import json
import os
import shutil

import pytest

from dunnock import Assistant

EXAMPLES = {
    "greet": ["hello", "hello there", "good morning", "hi robot", "nice to meet you"],
    "clean": ["clean up", "vacuum the floor", "sweep the floor", "mop here", "tidy the room"],
    "faq/hours": ["when do you open", "opening hours", "when do you close"],
    "faq/name": ["what is your name", "your name please", "who are you"],
}
GREETING = [{"intent": "greet"}, {"action": "utter_hi"}]


def write(path, **sections):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(sections, indent=1))


def write_examples(path, examples):
    listed = {name: "".join(f"- {text}\n" for text in texts) for name, texts in examples.items()}
    write(path, nlu=[{"intent": name, "examples": texts} for name, texts in listed.items()])


def write_stories(path, **stories):
    write(path, stories=[{"story": name, "steps": steps} for name, steps in stories.items()])


@pytest.fixture
def project(tmp_path, run):
    folder = tmp_path / "shop"
    policies = [{"name": "MemoizationPolicy"}]
    pipeline = [{"name": "LogisticRegressionClassifier"}]
    pipeline.append({"name": "FallbackClassifier", "threshold": 0.7})
    write(folder / "config.yml", pipeline=pipeline, policies=policies)
    responses = {
        f"utter_{name}": [{"text": "Hi."}] for name in ("hi", "faq", "faq/hours", "faq/name")
    }
    write(folder / "domain.yml", intents=["greet", "clean", "faq", "stop"], responses=responses)
    write_examples(folder / "data/nlu.yml", EXAMPLES)
    faq, stop = [{"intent": "faq"}, {"action": "utter_faq"}], [{"intent": "stop"}, GREETING[1]]
    write_stories(folder / "data/stories.yml", hello=GREETING, faq=faq, stop=stop)
    write_examples(folder / "tests/nlu.yml", {"greet": ["good morning!"], "clean": ["hoover"]})
    assert "Tests compared" not in run("train", folder).out
    return folder


def mislabel(project):
    """Teaches one test sentence, and spoils the other."""
    greetings = [text for text in EXAMPLES["greet"] if text != "good morning"]
    cleaning = [*EXAMPLES["clean"], "hoover it", "hoover now", "hoover", "good morning"]
    write_examples(project / "data/nlu.yml", EXAMPLES | {"greet": greetings, "clean": cleaning})


def test_training_tells_what_it_fixed_and_broke_and_against_fails(run, project, tmp_path):
    old = shutil.copy(project / "assistant.bundle", tmp_path / "old.bundle")
    assert run("test", project, "--against", old).status == 0
    steps = [{"user": "good morning", "intent": "greet"}, GREETING[1]]
    write_stories(project / "tests/stories.yml", morning=steps)
    mislabel(project)
    trained = run("train", project)
    fixed, broken = trained.out.split("Broken:")
    assert trained.status == 0
    assert "1 fixed and 2 broken, of 3" in fixed
    assert '"hoover"' in fixed and "also a training sentence" in fixed
    assert "Now: expected greet, got clean" in broken and "the story 'morning'" in broken

    (project / "tests/stories.yml").unlink()
    assert run("test", project).status == 0
    tested = run("test", project, "--against", old, "--json", "--junit", tmp_path / "out.xml")
    assert tested.status == 1
    assert [change["test"] for change in tested.record["against"]["broken"]] == ['"good morning!"']
    assert "good morning!" in (tmp_path / "out.xml").read_text().partition('name="against"')[2]
    assert run("test", project, "--against", old, "--max-broken", "50%").status == 0
    assert run("test", project, "--against", tmp_path / "none.bundle").status == 2


@pytest.mark.parametrize("damaged", ["assistant.bundle", "tests/nlu.yml", "actions.py"])
def test_what_cannot_be_compared_does_not_stop_training(run, project, damaged):
    (project / damaged).write_text("[")
    trained = run("train", project)
    assert trained.status == 0 and "not compared" in trained.err


@pytest.mark.parametrize(
    ("code", "is_compared"),
    [
        ("open(__file__ + '.moved', 'w')", False),
        ("import os; os._exit(0)", False),
        ("import threading; threading.Event().wait()", False),
        ("import threading as t; t.Thread(target=t.Event().wait).start(); print('noise')", True),
        ("import rasa_sdk, an_absent_package", True),
    ],
)
def test_the_projects_code_cannot_disturb_training(run, project, monkeypatch, code, is_compared):
    if code.endswith("wait()"):
        monkeypatch.setattr("dunnock.device.diagnose.sealed_answers.MAX_SECONDS", 1)
    (project / "actions.py").write_text(code)
    trained = run("train", project)
    assert trained.status == 0 and "noise" not in trained.out
    assert ("Tests compared" in trained.out) == is_compared != ("not compared" in trained.err)
    assert not list(project.glob("*.moved"))


@pytest.mark.parametrize(
    ("text", "intent", "action", "status"),
    [
        ("hello there", "greet", "utter_hi", 0),
        ("vacuum the floor", "greet", "utter_hi", 1),
        ("opening hours", "faq/hours", "utter_faq", 0),
        ("opening hours", "faq/name", "utter_faq", 1),
        ("stop", "stop", "utter_hi", 0),  # which needs no examples
    ],
)
def test_a_story_needs_its_text_understood(run, project, text, intent, action, status):
    steps = [{"user": text, "intent": intent}, {"action": action}]
    write_stories(project / "tests/stories.yml", one=steps)
    tested = run("test", project)
    assert (tested.status, "but the NLU chose" in tested.out) == (status, bool(status))


def test_copied_training_stories_are_not_scored(run, project):
    new = [{"user": "hello", "intent": "greet"}, GREETING[1]]
    write_stories(project / "tests/stories.yml", renamed=GREETING, new=new)
    tested = run("test", project, "--json")
    assert [story["story"] for story in tested.record["stories"]["runs"]] == ["new"]
    assert "training stories, and were left out: 1 in" in tested.err
    assert run("test", project, "--json", "--include-trained").record["stories"]["total"] == 2


def test_a_draft_has_full_retrieval_intents(run, dunnock, project, tmp_path):
    assistant = Assistant.load(project, state=tmp_path / "state", rejected_kib=4)
    assert assistant.respond("opening floor").parse.reason == "unsure"
    record = tmp_path / "state/rejected.jsonl"
    line = json.loads(record.read_text())
    assert "faq/hours" in line["guesses"]
    record.write_text(json.dumps(line | {"guesses": ["faq/hours"]}))
    assert "- intent: faq/hours\n" in run("rejected", record).out
    asked = dunnock("rejected", record, "--ask", project, stdin="faq\nfaq/name\n")
    assert "faq/hours, faq/name" in asked.stderr and "- intent: faq/name\n" in asked.stdout


def test_chat_warns_of_edits_but_not_of_a_touched_file(dunnock, project):
    os.utime(project / "assistant.bundle", (1, 1))
    assert dunnock("chat", project).stderr == ""
    mislabel(project)
    assert f"Run: dunnock train {project}" in dunnock("chat", project).stderr


def test_check_names_intents_with_few_or_confusable_examples(run, project):
    rooms = ("hall", "attic", "porch", "garage")
    alike = {
        "greet": ["hello", *(f"please tidy the {room} floor" for room in rooms)],
        "clean": [*EXAMPLES["clean"], *(f"please tidy the {room} floor now" for room in rooms)],
    }
    before = run("check", project).out
    assert "'faq/name' has only 3 different examples" in before
    assert "'greet'" not in before
    write_examples(project / "data/nlu.yml", EXAMPLES | alike)
    checked = run("check", project)
    assert checked.status == 0
    assert "'clean' is easily confused with 'greet'" in checked.out
