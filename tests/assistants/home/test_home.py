"""The shipped project, its house file, and what holds in any conversation."""

import json
import random

import pytest
from dunnock.assistants.home import house

from dunnock import Assistant, DunnockError, Refused
from dunnock.bundle.archive import Bundle
from dunnock.dialogue.compiling.contradictions import find_contradictions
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
VILLA = """\
unit: fahrenheit
rooms: {loft: [], office: [], hall: []}
floors: {upstairs: [loft, office]}
devices:
- {kind: light, name: light, room: loft}
- {kind: light, name: office lamp, room: office}
- {kind: light, name: light, room: hall}
- {kind: fan, name: fan, room: hall}
- {kind: fan, name: fan, room: loft, aliases: [whirligig]}
- {kind: thermostat, name: thermostat}
- {kind: switch, name: garage door relay}
- {kind: switch, name: buzzer, aliases: [front door]}
- {kind: switch, name: gate pump, door: false}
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


def test_in_here_is_the_satellites_room_before_the_robots(home):
    assert home.say("turn on the light in here") == []
    assert home.reply == "In which room?"
    home.assistant.trigger("arrived", {"room": "office"})
    assert home.say("turn on all the lights in here") == ["turn_on light office"]
    assert home.say("turn on the light in here", room="Lounge") == ["turn_on light living room"]
    assert home.say("turn on the heater in here", room="Kitchen") == []
    assert home.say("turn on the light", room="Shed") == []


@pytest.mark.parametrize(
    "message",
    [
        "set lamp 2 to 40 percent",
        "turn on light number three",
        "turn on the lantern",
        "turn on the shed light",
        "turn down the brightness on my laptop",
        "turn off all the lights upstairs",
        "turn on the heater in the shed",
        "kitchen light",
    ],
)
def test_an_unknown_name_never_falls_on_another_device(home, message):
    assert home.say(message, "yes", room="kitchen") == []


@pytest.mark.parametrize(
    "message",
    [
        "Tom put the kettle on",
        "the children shut the garage door",
        "it's freezing outside",
        "hot topic",
        "can I get a large latte with soy milk",
        "add some salt to the soup",
        "leave the heater on",
        "I fell asleep",
        "my wife wants the heating up",
        "warm up the soup",
        "don't call emergency services",
    ],
)
def test_other_talk_has_no_effect(home, message):
    assert home.say(message, room="kitchen") == []


def test_floors_names_and_doors_of_another_house(with_house):
    home = with_house(VILLA)
    assert home.say("lights on upstairs") == ["turn_on light loft", "turn_on office lamp office"]
    assert home.reply == "The loft light and office lamp are on."
    assert home.say("turn on the whirligig") == ["turn_on fan loft"]
    assert home.say("set the heating to 20 celsius") == ["set_temperature thermostat 68"]
    assert home.say("turn on the gate pump") == ["turn_on gate pump"]
    for door in ("garage door relay", "buzzer"):
        assert home.say(f"turn on the {door}") == []
        assert home.reply == f"Do you want me to turn on the {door}?"


def test_a_misspelt_kind_is_one_plain_line(with_house):
    with pytest.raises(DunnockError) as raised:
        with_house(COTTAGE.replace("kind: light", "kind: ligth", 1))
    place, _, cause = str(raised.value).partition(": error: ")
    assert place.endswith("robot/house.yml:6") and ".py" not in place
    assert cause.startswith("'ligth' is no kind here. Did you mean 'light'?")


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
        assert home.reply.startswith("I don't know the time, because my clock has not been set.")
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
