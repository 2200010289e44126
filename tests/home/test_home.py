"""The shipped project, its house file, and what holds in any conversation."""

import json
import random

import pytest
from dunnock.assistants.home import house

from dunnock import Assistant, DunnockError, Refused
from dunnock.bundle.archive import Bundle
from dunnock.dialogue.contradictions import find_contradictions
from dunnock.evaluation.nlu import score_nlu
from dunnock.evaluation.stories import score_stories
from dunnock.project.reader import check_project, read_project, read_tests

COTTAGE = """\
robot_room: Snug
rooms:
  snug: [den]
  scullery:
devices:
- {kind: light, name: light, room: snug}
- {kind: light, name: reading lamp, room: snug}
- {kind: light, name: light, room: scullery}
- {kind: switch, name: zorbulator}
- {kind: switch, name: side gate}
"""


@pytest.fixture(scope="module")
def project(checkout):
    return read_project(checkout / "models/home")


def test_every_shipped_bundle_was_built_from_its_sources(checkout):
    folders = [bundle.parent for bundle in checkout.glob("models/*/assistant.bundle")]
    assert folders
    for folder in folders:
        built_from = Bundle.open(folder / "assistant.bundle").manifest.fingerprint
        assert built_from == read_project(folder).fingerprint, "Run: make bundles"
        assert (folder / "assistant.bundle").stat().st_size <= 6_000_000


def test_the_snapshot_is_of_the_shipped_house(project):
    from dunnock.assistants.home.house.reader import read_house

    path = project.folder / "house.yml"
    expected = {"fingerprint": house.fingerprint(path), "house": read_house(path)}
    assert json.loads(house.SNAPSHOT.read_text()) == expected, "Run: make bundles"


def test_the_project_has_no_problem(project):
    assert check_project(project.folder) + find_contradictions(project) == []


def test_its_own_tests_pass(home, project):
    tests = read_tests([project.folder / "tests"], project.domain)
    trained_on = {example.text.lower() for example in project.nlu.examples}
    assert not {example.text.lower() for example in tests.examples} & trained_on
    assert score_stories(home.assistant, tests.stories).failures == ()
    scores = score_nlu(home.assistant.parse, tests.examples)
    assert scores.intent_accuracy > 0.85
    assert scores.entity_f1 > 0.9


def test_an_effect_that_the_robot_refuses_is_not_believed(open_home):
    def refuse(effect):
        raise Refused("The bulb does not answer.")

    home = open_home(on_effect=refuse)
    assert home.say("turn on the hall light") == []
    assert home.reply == "The bulb does not answer."
    home.say("is the hall light on")
    assert home.reply == "The hall light is off."


def test_the_robots_room_follows_the_robot(home):
    home.assistant.trigger("arrived", {"room": "Office"})
    assert home.say("turn on the light") == ["turn_on light office"]
    assert home.say("turn on the hall light") == ["turn_on light hall"]
    home.assistant.trigger("arrived", {"room": "garden"})
    assert home.say("turn off the light") == []
    assert home.reply == "In which room?"


def test_a_yes_counts_when_more_commands_came_with_the_question(home):
    assert "unlock front door" not in home.say("unlock the door and turn on the hall light")
    assert home.say("yes")[0] == "unlock front door"


@pytest.mark.parametrize("saved", [COTTAGE, "\ufeff" + COTTAGE.replace("\n", "\r\n")])
def test_another_house_needs_no_training(with_house, saved):
    home = with_house(saved)
    assert home.say("lights on") == ["turn_on light snug", "turn_on reading lamp snug"]
    assert home.say("turn off the reading lamp") == ["turn_off reading lamp snug"]
    assert home.say("turn on the scullery light") == ["turn_on light scullery"]
    assert home.say("switch the zorbulator on") == ["turn_on zorbulator"]
    assert home.say("turn on the side gate") == []
    assert home.reply == "Do you want me to turn on the side gate?"
    assert home.say("turn on the kitchen light", "make it warmer", "pause the music") == []


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("room: scullery}", "room: sculery}", r"house.yml:8: .*Did you mean 'scullery'"),
        ("kind: switch, name: z", "kind: plug, name: z", r"house.yml:9: .*one of: light"),
        ("name: reading lamp", "name: Light", r"house.yml:7: .*already a 'snug light'"),
        ("name: zorbulator", "name: fan, level: 300", r"house.yml:9: .*0 to 100"),
        (COTTAGE, "", "no devices"),
        ("robot_room", "robots_room", r"house.yml:1: .*Did you mean 'robot_room'"),
    ],
)
def test_a_wrong_house_is_refused_with_its_line(with_house, right, wrong, message):
    with pytest.raises(DunnockError, match=message):
        with_house(COTTAGE.replace(right, wrong))


def test_with_the_clock_unset_it_tells_no_time_and_sets_no_alarm(home):
    home.now = 86400.0
    for message in ("what time is it", "what's the date", "wake me at seven"):
        assert home.say(message) == []
        assert home.reply == "I don't know the time, because my clock has not been set."
    assert home.say("set a timer for ten minutes") == ["start_timer 600"]


def test_any_message_is_answered_and_only_a_yes_opens_a_door(home, project, caplog):
    chance, sentences = random.Random(0), {}
    for example in project.nlu.examples:
        sentences.setdefault(example.intent.partition("/")[0], []).append(example.text)
    intents = [*sentences, *["unlock", "open", "affirm", "inform", "same_again"] * 4]
    openings = 0
    for intent in chance.choices(intents, k=2000):
        before, message = home.reply, chance.choice(sentences[intent])
        effects = home.say(message)
        assert home.reply, (before, message)
        if intent.startswith("ask_") or intent in ("chat", "out_of_scope"):
            assert effects == [], (before, message)
        if any(effect.startswith(("unlock", "open garage")) for effect in effects):
            assert intent == "affirm"
            assert before.endswith("door?")
            openings += 1
    assert openings > 5
    assert not caplog.records


@pytest.mark.parametrize("name", ["home", "mall"])
def test_gibberish_is_not_taken_for_a_bare_name(name):
    assistant = Assistant.load(name)
    for text in ("qwzx plmf", "zzz", "brrk zzof"):
        assert assistant.parse(text).intent.name == "nlu_fallback", text
