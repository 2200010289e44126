"""The shipped assistant, with its real bundle and actions."""

import random
from datetime import datetime

import pytest

from dunnock import Assistant, Refused
from dunnock.bundle.archive import Bundle
from dunnock.dialogue.contradictions import find_contradictions
from dunnock.evaluation.nlu import score_nlu
from dunnock.evaluation.stories import score_stories
from dunnock.project.reader import check_project, read_project, read_tests

ROOMS = ["kitchen", "living room", "bedroom", "office", "hall"]


class Home:
    """A conversation with a clock that the test moves."""

    def __init__(self, **options):
        self.now = datetime(2030, 3, 9, 19, 5).timestamp()
        self.assistant = Assistant.load("home", clock=lambda: self.now, **options)

    def say(self, *messages):
        """Gives the effects of all the messages, and keeps the reply to the last."""
        turns = [self.assistant.respond(message) for message in messages]
        self.reply = " ".join(reply.text for reply in turns[-1].replies)
        effects = [effect for turn in turns for effect in turn.effects]
        return [(e.name, *(v for k, v in e.data.items() if k != "device")) for e in effects]

    def wait(self, seconds):
        self.now += seconds
        return [reply.text for _, turn in self.assistant.fire_reminders() for reply in turn.replies]


@pytest.fixture
def home():
    return Home()


@pytest.fixture(scope="module")
def project(checkout):
    return read_project(checkout / "models/home")


def test_every_shipped_bundle_was_built_from_its_sources(checkout):
    folders = [domain.parent for domain in checkout.glob("models/*/domain.yml")]
    assert folders
    for folder in folders:
        built_from = Bundle.open(folder / "assistant.bundle").manifest.fingerprint
        assert built_from == read_project(folder).fingerprint, "Run: make bundles"


def test_the_project_has_no_problem(project):
    assert check_project(project.folder) + find_contradictions(project) == []


def test_its_own_tests_pass(home, project):
    tests = read_tests([project.folder / "tests"], project.domain)
    assert not {e.text.lower() for e in tests.examples} & {
        e.text.lower() for e in project.nlu.examples
    }
    assert score_stories(home.assistant, tests.stories).failures == ()
    scores = score_nlu(home.assistant.parse, tests.examples)
    assert scores.intent_accuracy > 0.85
    assert scores.entity_f1 > 0.9


@pytest.mark.parametrize(
    ("messages", "effects"),
    [
        (["Turn on the kitchen light."], [("turn_on", "kitchen")]),
        (["switch the lounge lamp off"], [("turn_off", "living room")]),
        (["turn off the hall and office lights"], [("turn_off", "hall"), ("turn_off", "office")]),
        (["set the hall light to thirty five percent"], [("set_brightness", "hall", 35)]),
        (["set the hall light to 0 percent"], [("turn_off", "hall")]),
        (["turn on the light", "the bedroom"], [("turn_on", "bedroom")]),
        (["turn on the light", "what time is it", "office"], [("turn_on", "office")]),
        (["turn on the light", "tell me a joke", "office"], [("turn_on", "office")]),
        (["turn on the light", "the garage", "the hall"], [("turn_on", "hall")]),
        (["turn on the light", "turn off the hall light"], [("turn_off", "hall")]),
        (["change the brightness", "office", "150", "half"], [("set_brightness", "office", 50)]),
        (["is the office light on", "turn it on"], [("turn_on", "office")]),
        (["hall light on", "and the office too"], [("turn_on", "hall"), ("turn_on", "office")]),
        (["hall light on", "dim it"], [("turn_on", "hall"), ("set_brightness", "hall", 75)]),
        (["turn off all the lights", "yes"], [("turn_off", room) for room in ROOMS]),
        (
            ["turn on the kitchen light and turn off the hall light"],
            [("turn_on", "kitchen"), ("turn_off", "hall")],
        ),
        (["lock the front door"], [("lock",)]),
        (["unlock the front door", "Yes, please."], [("unlock",)]),
        (["unlock the door", "are you a robot", "yes", "yes"], [("unlock",)]),
        (["turn on the light", "unlock the door", "yes"], [("unlock",)]),
        (["set a timer for an hour and a half"], [("start_timer", 5400)]),
        (["set a timer", "ten", "ten minutes"], [("start_timer", 600)]),
        (["set a timer", "stop", "ten minutes"], [("stop",)]),
    ],
    ids=lambda value: " / ".join(value) if isinstance(value[0], str) else "",
)
def test_commands(home, messages, effects):
    assert home.say(*messages) == effects


@pytest.mark.parametrize(
    "messages",
    [
        ["turn on the light"],
        ["turn off all the lights"],
        ["turn on the garage light"],
        ["turn on the kitchen fan"],
        ["turn off the kitchen light in ten minutes"],
        ["turn on the bedroom light tomorrow"],
        ["turn off all the lights except the kitchen", "yes"],
        ["do not turn on the hall light"],
        ["is the kitchen light on", "and the hall too", "what about the office"],
        ["is the kitchen light on", "turn on the light"],
        ["turn on the light", "no", "the kitchen"],
        ["is the door unlocked", "yes"],
        ["unlock the door"],
        ["unlock the door", "no", "yes"],
        ["unlock the door", "yes but not now"],
        ["unlock the door", "okay and what time is it"],
        ["unlock the door", "don't unlock the door", "yes"],
        ["unlock the door", "what time is it", "yes"],
        ["unlock the back door", "yes"],
        ["do not unlock the door", "yes"],
        ["set a timer for 3 days"],
        ["nine eight seven", "qwzx plmf", "", "?!"],
    ],
    ids=" / ".join,
)
def test_nothing_happens_but_it_answers(home, messages):
    assert home.say(*messages) == []
    assert home.reply


def test_each_command_without_a_room_asks_again(home):
    home.say("turn on the light", "the kitchen")
    assert home.say("turn off the light") == []
    assert home.reply == "In which room?"


def test_a_late_answer_does_nothing(home):
    home.say("unlock the door")
    home.wait(45)
    assert home.say("yes", "turn on the light") == []
    home.wait(600)
    assert home.say("the kitchen") == []


def test_answers_follow_what_was_done(home):
    home.say("set the office light to 40 percent", "which lights are on")
    assert home.reply == "The office light is on, at 40 percent."
    home.say("unlock the door", "yes", "is the door locked")
    assert home.reply == "The front door is unlocked."


def test_an_effect_that_the_robot_refuses_is_not_believed():
    def refuse(effect):
        raise Refused("The bulb does not answer.")

    home = Home(on_effect=refuse)
    assert home.say("turn on the hall light") == []
    assert home.reply == "The bulb does not answer."
    home.say("is the hall light on")
    assert home.reply == "The hall light is off."


def test_timers_speak_once_when_they_fire_unless_cancelled(home):
    home.say(*(f"set a timer for {length}" for length in ("5 minutes", "10 minutes", "an hour")))
    assert home.say("cancel the timer") == []
    assert home.say("cancel the ten minute timer") == [("cancel_timer", 600)]
    assert home.wait(299) == []
    assert home.wait(1) == ["Your timer for 5 minutes is up."]
    assert home.say("stop the timer") == []
    assert home.wait(1500) == []
    home.say("how long is left")
    assert home.reply == "The timer for 1 hour has 30 minutes to go."
    assert home.wait(1800) == ["Your timer for 1 hour is up."]
    assert home.wait(3600) == []


def test_the_time_is_told_only_by_a_clock_that_is_set(home):
    home.say("what time is it")
    assert home.reply == "It's 7:05 PM."
    home.now = 86400.0
    home.say("what time is it")
    assert "not been set" in home.reply


def test_in_any_conversation_every_message_is_answered_and_only_a_yes_unlocks(home, project):
    chance, sentences = random.Random(0), {}
    for example in project.nlu.examples:
        sentences.setdefault(example.intent.partition("/")[0], []).append(example.text)
    intents = [*sentences, *["unlock", "affirm", "chat"] * 4]
    unlocks, home.reply = 0, ""
    for intent in chance.choices(intents, k=1500):
        before = home.reply
        effects = home.say(chance.choice(sentences[intent]))
        assert home.reply, (before, intent)
        if intent.startswith("ask_") or intent in ("chat", "other_device", "out_of_scope"):
            assert effects == []
        if ("unlock",) in effects:
            assert intent == "affirm"
            assert before.endswith("unlock the front door?")
            unlocks += 1
    assert unlocks > 5
