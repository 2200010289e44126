import json
import random
import unicodedata

import pytest
import yaml

from dunnock.bundle.codec import from_json, to_json
from dunnock.errors import ProjectError
from dunnock.schema.domain import Domain

DOMAIN = """\
intents: [greet, café]
responses:
  utter_hi:
  - text: "Héllo 👋"
"""
NLU = "nlu:\n- intent: café\n  examples: |\n    - un\tcafé ☕\n    - à [Zürich](city)\n"


def custom(read, written):
    domain = read(domain=f"responses:\n  utter_hi:\n  - custom:\n      a: {written}\n").domain
    return domain.responses["utter_hi"][0].custom["a"]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("[on, off, yes, no, y]", ["on", "off", "yes", "no", "y"]),
        ("[true, False, 'true', ~, null]", [True, False, "true", None, None]),
        ("[010, 0o10, 0x10, 1e3, -.5, 1_000]", [10, 8, 16, 1000.0, -0.5, 1000]),
        ("[12:30, 2024-02-30, .nan, 1e999]", ["12:30", "2024-02-30", ".nan", "1e999"]),
        ("!!str 5", "5"),
        ("{1: a, true: b}", {"1": "a", "true": "b"}),
        (r'"\ud83d\ude00 \\u00e9"', "😀 \\u00e9"),
        ("[&x {b: 1, c: 2}, {<<: *x, c: 3}]", [{"b": 1, "c": 2}, {"b": 1, "c": 3}]),
        ("9" * 5000, "9" * 5000),
    ],
    ids=lambda value: str(value)[:20],
)
def test_scalars_follow_yaml_1_2_and_fit_in_json(read, written, value):
    assert json.dumps(custom(read, written), allow_nan=False) == json.dumps(value)


def test_names_keep_their_spelling(read):
    domain = read(domain="intents: [no, 007, true, 1.50]").domain
    assert list(domain.intents) == ["no", "007", "true", "1.50"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: f"---\n{text}\n\n---\n".encode(),
    ],
)
def test_files_as_people_save_them(read, save):
    clean = read(domain=DOMAIN, nlu=NLU)
    saved = read(domain=save(DOMAIN), nlu=save(NLU))
    assert saved.domain == clean.domain
    assert [row.text for row in saved.nlu.examples] == ["un\tcafé ☕", "à Zürich"]
    assert saved.nlu.examples[1].entities == clean.nlu.examples[1].entities


@pytest.mark.parametrize(
    ("domain", "line", "cause"),
    [
        (DOMAIN + "  utter_hi:\n  - text: again\n", 5, "'utter_hi' is already on line 3"),
        (DOMAIN + "  utter_bye:\n    -text: bye\n", 6, "space after the dash"),
        (DOMAIN + "\tutter_bye: []\n", 5, "not tabs"),
        (DOMAIN + "# \x07\n", 5, "control character"),
        (DOMAIN + '  utter_bye:\n  - text: "bye\n\nactions: []\n', 6, "quoted scalar"),
        (DOMAIN + "---\nactions: []\n", 6, "second YAML document"),
        ("version:\xa0'3.1'\nintents: [a]\n", 1, "non-breaking"),
        ("```yaml\nintents: [a]\n```\n", 1, "Markdown fence"),
        ("intents: !!python/name:os.getcwd\n", 1, "tag"),
        ("intents: &loop [*loop]\n", 1, "no finished anchor"),
        ("intents: " + "[" * 100_000, 1, "nested more than"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_names_line_and_cause(read, domain, line, cause):
    with pytest.raises(ProjectError) as raised:
        read(domain=domain, stories="stories:\n- story: a\n  steps:\n  - action: utter_hi\n")
    (problem,) = raised.value.problems
    assert str(problem).startswith(f"domain.yml:{line}: error")
    assert cause in str(problem)


def test_alias_explosions_and_towers_are_refused(check):
    bomb = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    assert "Aliases expand" in check(domain="a0: &a0 [laugh out loud]\n" + bomb)
    tower = "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000))
    assert "nested more than" in check(domain="a0: &a0 [x]\n" + tower)


def test_an_oversized_file_is_refused(check):
    assert "larger than 16 MiB" in check(domain=b"#" * (17 << 20))


def test_damaged_projects_give_problems_and_never_a_crash(read):
    files = {
        "domain.yml": """
            intents: [greet, {go: {use_entities: [room]}}]
            entities: [{room: {roles: [to]}}]
            slots:
              room: {type: categorical, values: [a], mappings: [{type: from_entity, entity: room,
                intent: go, conditions: [{active_loop: f}]}]}
            forms: {f: {required_slots: [room], ignored_intents: [greet]}}
            responses:
              utter_hi: [{text: hi, buttons: [{title: a}], condition: [{name: room, value: a}]}]
            session_config: {session_expiration_time: 5}
            """,
        "data/all.yml": """
            nlu: [{intent: go, examples: [{text: "to [a](room)"}]}, {regex: r, examples: "- a"}]
            stories: [{story: s, steps: [{checkpoint: c}, {or: [{intent: go, entities: [{room: a}]},
              {slot_was_set: [{room: a}]}]}, {user: hi}, {bot: hi}, {active_loop: f}]}]
            rules: [{rule: r, condition: [{slot_was_set: [room]}], steps: [{action: f}]}]
            """,
        "config.yml": """
            language: en
            imports: [data]
            pipeline: [{name: DIETClassifier, epochs: 5, transformer_size: 8},
              {name: DucklingEntityExtractor, dimensions: [time], timezone: UTC}, {name: a.B}]
            policies: [{name: RulePolicy, priority: 2}, {name: TEDPolicy, max_history: 2}]
            """,
    }
    oddities = [None, "", "x", "-x", "a\0b", -1, 0.5, 10**99, True, [], {}, [[]], [None], {"a": []}]
    rng = random.Random(0)

    def damaged(value):
        if rng.random() < 0.04:
            return rng.choice(oddities)
        if isinstance(value, dict):
            return {key: damaged(item) for key, item in value.items() if rng.random() > 0.02}
        return [damaged(item) for item in value] if isinstance(value, list) else value

    documents = {name: yaml.safe_load(text) for name, text in files.items()}
    outcomes = set()
    for _ in range(400):
        name = rng.choice(list(files))
        try:
            domain = read(files | {name: json.dumps(damaged(documents[name]))}).domain
        except ProjectError as error:
            assert all(problem.source.file and problem.suggestion for problem in error.problems)
            outcomes.add("refused")
        else:
            assert from_json(Domain, to_json(domain)) == domain
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
