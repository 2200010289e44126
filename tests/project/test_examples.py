import gzip
import json
import random

import pytest

from dunnock.errors import Source
from dunnock.project.reader import read_project
from dunnock.schema.domain import EntityType
from dunnock.schema.nlu_data import Annotation


def block(*lines, head="intent: go"):
    return f"nlu:\n- {head}\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines)


def rows(*objects):
    return "".join(json.dumps(row) + "\n" for row in objects)


@pytest.mark.parametrize(
    ("marked", "text", "entities"),
    [
        ("kitchen, turn [it](ref) on", "kitchen, turn it on", [("ref", 14, 16)]),
        ("[den](room:study) now", "den now", [("room", 0, 3, "study")]),
        ("[hall ](room)please", "hall please", [("room", 0, 4)]),
        ("[hall](room), please", "hall, please", [("room", 0, 4)]),
        ("the [baker](shop)'s hours", "the baker's hours", [("shop", 4, 9)]),
        ("打开[厨房](room)的灯", "打开厨房的灯", [("room", 2, 4)]),
        ('[a]{"entity": "e", "role": "to", "group": 1}', "a", [("e", 0, 1, None, "to", "1")]),
        ('[two]{"entity": "n", "value": 2}!', "two!", [("n", 0, 3, "2")]),
        ('[a]{"entity": "e", "value": "{x}"} b', "a b", [("e", 0, 1, "{x}")]),
        ("an [aside], of sorts", "an [aside], of sorts", []),
    ],
)
def test_markup(read, marked, text, entities):
    project = read(nlu=block(marked))
    (example,) = project.nlu.examples
    assert (example.text, example.entities) == (text, tuple(Annotation(*e) for e in entities))
    assert example.source == Source("data/nlu.yml", 4)
    assert project.problems == ()


def test_several_labels_on_one_span(read):
    project = read(nlu=block('to [Rome][{"entity": "city"}, {"entity": "goal"}] now'))
    (example,) = project.nlu.examples
    assert example.text == "to Rome now"
    assert example.entities == (Annotation("city", 3, 7), Annotation("goal", 3, 7))
    assert "overlaps" in project.problems[0].message


def test_offsets_come_from_the_position_of_the_markup(read):
    rng = random.Random(0)
    forms = ["{}", "[{}](e)", "[{}](e:v)", '[{}]{{"entity": "e"}}', '[{}][{{"entity": "e"}}]']
    lines, expected = [], []
    for _ in range(300):
        words = rng.choices(["it", "it", "é", "बत्ती", "a b", "😀", "#1:"], k=rng.randint(1, 6))
        chosen = rng.choices(forms, k=len(words))
        lines.append(" ".join(form.format(w) for form, w in zip(chosen, words, strict=True)))
        ends = [len(" ".join(words[: n + 1])) for n in range(len(words))]
        spans = zip(words, ends, chosen, strict=True)
        expected.append((" ".join(words), [(e - len(w), e) for w, e, f in spans if f != "{}"]))
    examples = read(nlu=block(*lines)).nlu.examples
    assert [(row.text, [(e.start, e.end) for e in row.entities]) for row in examples] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("the [bed](room)room", "warning: The entity 'room' on 'bed' cuts the tokens ['bedroom']"),
        ("the [hall] (room)", "warning: The brackets"),
        ("[hall]{“entity”: “room”}", "error: What follows '[hall]' is not valid JSON"),
        ('[hall]{"value": "x"}', "error: The entity on 'hall' has no name"),
        ('[a]{"entity": "e", "rol": "x"}', "warning: The entity attribute 'rol' is ignored. Did"),
        ("?!", "warning: The example '?!' has no words"),
        ("word " * 300, "warning: Only the first 256 words"),
        ("[" * 20_000, "error: The example is longer"),
    ],
    ids=lambda value: value[:20],
)
def test_faulty_examples(check, line, expected):
    assert f"data/nlu.yml:5: {expected}" in check(nlu=block("fine", line))


@pytest.mark.parametrize(
    ("pattern", "is_refused"),
    [
        (r"((a{999}){999}){999}", True),
        (r"\d{99999999}", True),
        ("(" * 3000, True),
        (r"[\w.]+@(\w+\.)+\w{2,}", False),
        (r"\b(\d{4} ?){4}\b", False),
    ],
    ids=range(5),
)
def test_a_regex_too_large_to_compile_is_refused(check, pattern, is_refused):
    found = check(nlu=block("fine") + f"- regex: code\n  examples: |\n    - {pattern}\n")
    assert ("nlu.yml:7: error: The regex" in found) == is_refused


def test_synonyms_lookups_regexes_and_metadata(read):
    project = read(
        nlu=r"""
        nlu:
        - intent: go+stop
          metadata: {by: me}
          examples:
          - text: |
              to the [den]{"entity": "room", "value": "study", "role": "to"}
            metadata: {mood: calm}
        - synonym: 007
          examples: |
            - Bond
        - lookup: room
          examples: |
            - hall

            # upstairs
            - loft
        - lookup: room
          examples: |
            - hall
            - porch
        - regex: code
          examples: |
            - \d{3}#[a-z]: x
            - abc(?i)
        """
    )
    assert project.problems == ()
    assert project.nlu.examples[0].source.line == 6
    assert project.nlu.synonyms == {"den": "study", "Bond": "007"}
    assert project.nlu.lookups == {"room": ("hall", "loft", "porch")}
    assert project.nlu.regexes == {"code": (r"\d{3}#[a-z]: x", "abc(?i)")}
    assert project.domain.intents == {"go+stop": ("room",)}
    assert project.domain.entities == {"room": EntityType(roles=("to",))}


def test_doubtful_data_is_reported_all_at_once(check):
    found = check(
        nlu="""
        nlu:
        - intent: greet
          examples: |
            - hello
            good day
        - intent: bye
          examples: |
            - Hello
            - [den](room:study) and [den](room:lair)
        - intent: folded
          examples: >
            - one
            - two
        - regex: code
          examples: |
            - (open
        """
    ).splitlines()
    expected = [
        "5: warning: The line 'good day'",
        "8: warning: 'Hello' is also an example of 'greet', at data/nlu.yml:4",
        "9: warning: 'den' means 'lair' here",
        "11: warning: These examples are joined",
        "16: error: The regex '(open'",
    ]
    for line, start in zip(found, expected, strict=True):
        assert line.startswith(f"data/nlu.yml:{start}")


def test_a_slash_makes_a_retrieval_intent_only_where_it_has_responses(read):
    project = read(
        {"data/faq.yml": block("when", head="intent: faq/hours")},
        nlu=block("rain?", head="intent: weather/find")
        + "responses:\n  utter_faq/hours:\n  - text: At nine.\n",
    )
    assert list(project.domain.intents) == ["faq", "weather/find"]
    assert project.domain.base_intent("faq/hours") == "faq"
    assert project.domain.base_intent("weather/find") == "weather/find"
    assert project.problems == ()


def test_json_lines(write):
    span = {"entity": "room", "start": 2.0, "end": "5", "value": "study"}
    content = rows(
        {"text": "a den", "intent": "go", "entities": [span], "fold": 1},
        {"text": "go\u2028and stop", "intents": ["go", "stop"]},
    )
    saved = ("\ufeff" + content.replace("\\u2028", "\u2028") + "\n").replace("\n", "\r\n").encode()
    write({"a.jsonl": saved, "b.jsonl.gz": gzip.compress(saved)}, nlu=None)
    for name in ("a.jsonl", "b.jsonl.gz"):
        first, second = read_project(name).nlu.examples
        assert first.entities == (Annotation("room", 2, 5, "study"),)
        assert (second.intent, second.source) == ("go+stop", Source(name, 2))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a", ', "not valid JSON"),
        ('{"text": "a"}', "no intent"),
        ('{"intent": "a"}', 'no "text"'),
        ('{"text": "a", "intent": "b", "intent": "c"}', "given twice"),
        ('{"text": "\\ud83d", "intent": "a"}', "half of a character"),
        ('{"text": "a", "intent": "b", "entities": [{"start": 0, "end": 2}]}', "marks no part"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_faulty_rows(check, line, cause):
    found = check({"data/a.jsonl": rows({"text": "hi", "intent": "greet"}) + line})
    assert found.startswith("data/a.jsonl:2: error")
    assert cause in found


def test_a_flood_of_errors_is_cut_short(check):
    found = check({"data/a.jsonl": "{}\n" * 1000})
    assert len(found.splitlines()) == 201
    assert "Only the first 200 errors" in found


def test_rasa_json(read):
    data = {
        "common_examples": [{"text": "hi", "intent": "greet"}],
        "entity_synonyms": [{"value": "study", "synonyms": ["den"]}],
        "regex_features": [{"name": "code", "pattern": "[0-9]+"}],
        "lookup_tables": [{"name": "room", "elements": ["hall"]}],
    }
    nlu = read({"data/nlu.json": json.dumps({"rasa_nlu_data": data})}, nlu=None).nlu
    assert [example.text for example in nlu.examples] == ["hi"]
    assert nlu.synonyms == {"den": "study"}
    assert (nlu.regexes, nlu.lookups) == ({"code": ("[0-9]+",)}, {"room": ("hall",)})
