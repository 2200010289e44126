"""An example, however it is marked up, is read soundly or reported with its file and line."""

import json

from dunnock.errors import ProjectError
from dunnock.project.reader import read_project

EXAMPLES = (
    "turn on the [hall](room) light",
    'go to the [den]{"entity": "room", "value": "study", "role": "to"} now',
    'a [big one][{"entity": "size"}, {"entity": "thing", "group": "1"}] for [me](who:self)',
    "{go to the [hall](room)}(go:order) and {is [it](thing) open}(hours:ask)",
    "please {stop}(stop), {打开[灯](device)}(on)",
)
PIECES = (
    *'[](){}:,"\\ \t-#', "](", "}(", "]{", "][", '{"entity": ', "null", "1e999", "\\ud800", "é",
    *("e\u0301", "\u200d", "👍", "[" * 300, '{"a":' * 1200, "9" * 5000),
)  # fmt: skip
ODD_VALUES = (None, True, -1, 3, 99, 1.5, 10**30, "", " ", "3", "\ud800", [], {}, [None], [{}])


def check(path, lines):
    """Gives whether the file was accepted."""
    try:
        project = read_project(path)
    except ProjectError as error:
        problems, examples = error.problems, ()
    else:
        problems, examples = project.problems, project.nlu.examples
    for problem in problems:
        assert problem.source.file == str(path)
        assert problem.source.line in lines
        assert problem.message and problem.suggestion
        assert len(str(problem).encode()) < 1500
    for example in examples:
        for part in (example, *example.commands()):
            part.text.encode()
            assert part.intent
            for mark in (*part.entities, *part.frames):
                assert 0 <= mark.start < mark.end <= len(part.text), example
    return bool(examples)


def test_yaml_markup(tmp_path, chance, scramble, effort):
    path, accepted = tmp_path / "nlu.yml", 0
    for _ in range(400 * effort):
        line = "".join(scramble(chance.choice(EXAMPLES), PIECES))
        path.write_text(f"nlu:\n- intent: a\n  examples: |\n    - fine\n    - {line}\n", "utf-8")
        accepted += check(path, lines=[5])
    assert 0 < accepted < 400 * effort


def test_json_rows(tmp_path, chance, effort):
    path, accepted = tmp_path / "nlu.jsonl", 0
    for _ in range(300 * effort):
        entity = {"entity": "room", "start": 6, "end": 10, "value": "hall", "role": "to"}
        first = {"intent": "go", "start": 0, "end": 10, "trigger": {"start": 0}}
        second = {"intent": "stop", "start": 15, "end": 19, "act": "order"}
        row = {"text": "go to hall and stop", "entities": [entity], "frames": [first, second]}
        for _ in range(chance.randint(1, 3)):
            part = chance.choice((row, entity, first, second))
            part[chance.choice([*part, "intent", "act"])] = chance.choice(ODD_VALUES)
        path.write_text(f'{{"text": "fine", "intent": "a"}}\n{json.dumps(row)}\n')
        accepted += check(path, lines=[2])
    assert 0 < accepted < 300 * effort
