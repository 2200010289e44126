"""Marks for frames and dialogue acts."""

import json

import pytest

HERMIT = "pipeline: [{name: HermitClassifier, rnn_size: 32}]"


def nlu(line, act=""):
    return f"nlu:\n- intent: any\n{act}  examples: |\n    - {line}\n"


def described(example):
    return [
        (c.text, c.intent, c.act, [c.text[mark.start : mark.end] for mark in c.entities])
        for c in example.commands()
    ]


def test_frames_hold_entities_and_acts(read):
    line = 'please {go to the [hall]{"entity": "room"}}(go) and {[Ann](name) is in}(tell:inform)!'
    project = read(nlu=nlu(line, "  act: command\n"), config=HERMIT)
    (example,) = project.nlu.examples
    assert (example.text, example.intent) == ("please go to the hall and Ann is in!", "go")
    assert described(example) == [
        ("please go to the hall", "go", "command", ["hall"]),
        ("Ann is in!", "tell", "inform", ["Ann"]),
    ]
    assert list(project.domain.intents) == ["go", "tell"]
    assert (project.config.nlu.classifier, project.config.nlu.hermit.rnn_size) == ("hermit", 32)
    assert project.problems == ()


def test_other_braces_are_text(read):
    (example,) = read(nlu=nlu("what does {name} mean")).nlu.examples
    assert (example.text, example.frames) == ("what does {name} mean", ())


def test_json_lines_with_overlapping_frames(read):
    row = {
        "text": "you go and take it",
        "intents": ["Motion", "Taking"],
        "frames": [
            {"start": 0, "end": 6, "label": "Motion"},
            {"start": 0, "end": 18, "intent": "Taking", "act": "ask", "trigger": {"start": 11}},
        ],
        "arguments": [{"start": 16, "end": 18, "label": "Theme"}],
    }
    (example,) = read({"data/rows.jsonl": json.dumps(row)}, nlu=None).nlu.examples
    assert described(example) == [
        ("you go", "Motion", None, []),
        ("take it", "Taking", "ask", ["it"]),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"data/nlu.yml": nlu("{go}() and {stop}(stop)")}, "has no intent"),
        ({"data/nlu.yml": nlu("{go}(go) { }(stop)")}, "has no words of its own"),
        ({"data/nlu.yml": nlu("{go {now}(a) home}(b)")}, "mark no frame"),
        ({"data/nlu.yml": nlu("{go} (go)")}, "mark no frame"),
        ({"data/nlu.yml": nlu("go", "  act: command\n")}, "Only HERMIT learns dialogue acts"),
        ({"data/a.jsonl": '{"text": "go", "frames": [{"start": 0, "end": 9}]}'}, "marks no part"),
        ({"data/a.jsonl": '{"text": "go", "frames": [{"start": 0, "end": 2}]}'}, "has no intent"),
    ],
)
def test_mistakes_are_reported_once(check, files, message):
    (problem,) = check(files).splitlines()
    assert message in problem


def test_a_frame_that_cuts_a_word_is_reported(check):
    nlu = "nlu:\n- intent: go\n  examples: |\n    - {go ho}(go)me and {stop}(stop)\n"
    assert "nlu.yml:4: warning: The frame 'go' on 'go ho' cuts a word." in check(nlu=nlu)
