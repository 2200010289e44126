from unittest.mock import ANY

import pytest

from dunnock.errors import ProjectError
from dunnock.project.reader import read_tests
from dunnock.schema.stories import (
    ActionStep,
    CheckpointStep,
    LoopStep,
    OrStep,
    Rule,
    SlotStep,
    StoryEntity,
    UserStep,
)

DOMAIN = """
intents: [greet, faq]
entities: [{room: {roles: [to]}}]
slots:
  room: {type: text, mappings: []}
  items: {type: list, mappings: []}
  power: {type: categorical, values: [on, off], mappings: []}
forms: {trip: {required_slots: []}}
responses:
  utter_hi: [{text: Hi}]
  utter_faq/hours: [{text: Nine}]
"""


def story(*steps):
    return "stories:\n- story: one\n  steps:\n" + "".join(f"  - {step}\n" for step in steps)


def user(intent, *entities, **more):
    return UserStep(ANY, intent, tuple(StoryEntity(*entity) for entity in entities), **more)


@pytest.mark.parametrize(
    ("written", "step"),
    [
        (
            "{intent: greet, entities: [room, {room: hall, role: to}]}",
            user("greet", ("room", ""), ("room", "hall", "to")),
        ),
        ("intent: faq/hours", user("faq", retrieval_intent="faq/hours")),
        ("user: to the [den](room:study)", user(None, ("room", "study"), text="to the den")),
        ("""user: '/greet{"room": 1}'""", user("greet", ("room", 1), text='/greet{"room": 1}')),
        ("action: utter_faq", ActionStep(ANY, "utter_faq")),
        (
            "slot_was_set: [room, items, power: on, requested_slot: null]",
            SlotStep(
                ANY,
                (
                    ("room", "filled"),
                    ("items", ["filled"]),
                    ("power", "on"),
                    ("requested_slot", None),
                ),
            ),
        ),
        ("active_loop: null", LoopStep(ANY, None)),
        (
            "or: [intent: greet, slot_was_set: [power: on, power: off]]",
            OrStep(
                ANY,
                (
                    user("greet"),
                    SlotStep(ANY, (("power", "on"),)),
                    SlotStep(ANY, (("power", "off"),)),
                ),
            ),
        ),
    ],
)
def test_steps(read, written, step):
    project = read(domain=DOMAIN.replace(", faq]", "]"), stories=story(written), nlu=FAQ)
    assert project.stories[0].steps == (step,)
    assert project.stories[0].steps[0].source.line == 4
    assert project.problems == ()


FAQ = "nlu:\n- {intent: faq/hours, examples: '- when'}\n- {intent: greet, examples: '- hi'}\n"


def test_checkpoints_rules_and_bot_text(read):
    project = read(
        domain=DOMAIN,
        nlu=FAQ,
        stories="""
        stories:
        - {story: a, steps: [intent: greet, checkpoint: met]}
        - {story: b, steps: [{checkpoint: met, slot_was_set: [power: on]}, bot: Yes/no?]}
        rules:
        - rule: c
          condition: [active_loop: trip]
          steps: [action: trip]
          conversation_start: true
          wait_for_user_input: false
        """,
    )
    entry, said = project.stories[1].steps
    assert entry == CheckpointStep(ANY, "met", (("power", "on"),))
    assert project.domain.responses[said.action][0].text == "Yes/no?"
    steps, conditions = (ActionStep(ANY, "trip"),), (LoopStep(ANY, "trip"),)
    assert project.rules == (Rule(ANY, "c", steps, conditions, True, False),)
    assert project.problems == ()


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("action: utter_hii", "error: The response 'utter_hii' is not in the domain. Did you"),
        ("active_loop: trips", "error: The form 'trips' is not in the domain. Did you"),
        ("intent: gret", "warning: The intent 'gret' is not in the domain. Did you mean 'greet'"),
        ("slot_was_set: [rooms]", "warning: The slot 'rooms' is not in the domain"),
        ("slot_was_set: [power: dim]", "warning: The slot 'power' has no value 'dim'"),
        ("slot_was_set: [power]", "warning: The categorical slot 'power' has no value"),
        (
            "{intent: greet, entities: [{room: a, role: x}]}",
            "warning: The entity 'room' has no role",
        ),
        ("checkpoint: lost", "warning: No story goes on from the checkpoint 'lost'"),
        ("entities: [room]", "warning: This step names no intent or action"),
        ("intnet: greet", "error: The key 'intnet' does not belong in a step. Did you mean"),
        ("intent:greet", "error: 'intent:greet' is not a step"),
        ("{intent: greet, action: utter_hi}", "error: One step holds both"),
        ("or: [action: utter_hi]", "error: `or` holds only"),
    ],
)
def test_faulty_steps(check, step, expected):
    (found,) = check(domain=DOMAIN, nlu=FAQ, stories=story("intent: greet", step)).splitlines()
    assert found.startswith(f"data/stories.yml:5: {expected}")


def test_an_unknown_action_may_open_a_rule_as_in_rasa(read):
    rules = "rules: [{rule: a, steps: [action: gone, action: utter_hi]}]"
    (problem,) = read(domain=DOMAIN, nlu=FAQ, stories=rules).problems
    assert "'gone' is not in the domain" in problem.message


def test_stories_need_no_domain(read):
    steps = story("{intent: go, entities: [room]}", "action: action_go")
    domain = read(stories=steps).domain
    assert domain.intents == {"greet": ("room",), "go": ("room",)}
    assert domain.actions == ("action_go",)


def test_three_kinds_of_test(read, tmp_path):
    files = {
        "tests/test_stories.yml": story("{user: 'to [hall](room)', intent: greet}", "action: x"),
        "tests/nlu.yml": FAQ,
        "tests/rows.jsonl": """
            {"text": "boats", "intent": null}
            {"audio": "audio/a.wav", "intent": "greet", "slots": {"room": "hall"}}
            {"audio": "audio/a.wav", "intent": null}
            """,
        "tests/audio/a.wav": b"RIFF",
        "tests/test_actions.py": "",
        "tests/more.csv": "a,b",
    }
    project = read(files, domain=DOMAIN, nlu=FAQ)
    assert project.stories == ()
    tests = read_tests([tmp_path / "tests", "tests/nlu.yml"], project.domain)
    assert [example.intent for example in tests.examples] == ["faq/hours", "greet", "nlu_fallback"]
    assert tests.stories[0].steps[0] == user("greet", ("room", "hall"), text="to hall")
    assert [(row.audio, row.intent, row.slots) for row in tests.recordings] == [
        (tmp_path / "tests/audio/a.wav", "greet", {"room": "hall"}),
        (tmp_path / "tests/audio/a.wav", "nlu_fallback", {}),
    ]
    messages = [problem.message for problem in tests.problems]
    assert messages == ["This file is not read.", "The action 'x' is not in the domain."]


def test_a_broken_test_fails_the_check_but_not_training(read, check):
    files = {"tests/a.jsonl": '{"audio": "gone.wav", "intent": "greet"}'}
    assert "tests/a.jsonl:1: error: The recording 'gone.wav' does not exist" in check(files)
    domain = read(files).domain
    with pytest.raises(ProjectError, match="no such file"):
        read_tests(["nowhere"], domain)


def test_a_recording_with_an_unknown_intent(check):
    found = check({"tests/a.jsonl": '{"audio": "a.wav", "intent": "gret"}', "tests/a.wav": b"RIFF"})
    assert found.startswith("tests/a.jsonl:1: warning: The intent 'gret' is not in the domain")
