"""Which sentences are carried out, and why the others are not."""

import re
from datetime import datetime
from itertools import cycle
from pathlib import Path

import pytest

from dunnock import Assistant
from dunnock.nlu.understanding import Understanding
from dunnock.project.reader import read_project


def table():
    decision = None
    for line in Path(__file__).with_name("decisions.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            decision = line.strip("[]")
        elif line and not line.startswith("#"):
            yield line, decision


def decided(parse):
    wanted = [frame for frame in parse.frames if not frame.negated]
    if not wanted:
        assert (parse.intent.name, parse.retrieval_intent) == ("nlu_fallback", None)
        return parse.reason
    assert parse.intent.name == wanted[0].intent
    return "; ".join(" ".join([f.intent, *(str(e.value) for e in f.entities)]) for f in wanted)


@pytest.mark.parametrize(("text", "decision"), list(table()))
def test_each_sentence_gets_its_decision(porter, text, decision):
    parse = porter.parse(text)
    assert decided(parse) == (parse.reason if decision == "nothing" else decision)
    assert parse.frames or decision != "negated"


def test_a_doubted_command_keeps_its_values_and_gives_those_of_its_doubts(porter_bundle):
    noon = datetime(2030, 1, 7, 12).timestamp()
    parse = Understanding(porter_bundle, clock=lambda: noon).parse(
        "turn off the lights except the hall at 7 pm"
    )
    (frame,) = parse.doubted
    exception, later = frame.doubts
    assert (parse.frames, parse.reason, frame.intent) == ((), "exception", "lights_off")
    assert parse.intent_ranking[0].name == "lights_off"
    assert [entity.value for entity in frame.entities] == ["hall"]
    assert exception.entities == frame.entities
    assert (later.reason, later.text) == ("later", "at 7 pm")
    assert later.entities[0].value.startswith("2030-01-07T19:00")


def test_the_top_of_a_parse_is_the_first_command_to_carry_out(porter):
    parse = porter.parse("don't turn on the hall light but turn off the kitchen light")
    assert [frame.negated for frame in parse.frames] == [True, False]
    assert (parse.intent.name, parse.intent_ranking[0].name) == ("lights_off", "lights_off")
    assert ([entity.value for entity in parse.entities], parse.reason) == (["kitchen"], "negated")


@pytest.mark.parametrize(("text", "reason"), [("qwzx", "unsure"), ("door " * 300, "too_long")])
def test_a_rejection_has_its_reason(porter, text, reason):
    assert porter.parse(text).reason == reason


ROBOT = {
    "brake": ["stop", "stop now", "halt", "wait there"],
    "resume": ["go on now", "please carry on now", "continue", "please start now"],
    "follow": ["follow me", "start following me", "come along"],
    "pause": ["stop the music", "pause the music", "hold the song"],
    "alarm": ["call an ambulance", "he is not breathing", "she is bleeding", "he is having a fit"],
    "find": ["where is the bank", "where is the cafe", "how do I get to the bus stop"],
    "joke": ["tell a joke", "make me laugh", "say something funny"],
}


@pytest.fixture(scope="module")
def robot(train_files):
    nlu = "nlu:\n" + "".join(
        f"- intent: {name}\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines)
        for name, lines in ROBOT.items()
    )
    others = ", ".join(name for name in ROBOT if name != "alarm")
    files = {
        "data/nlu.yml": nlu + "rules:\n- rule: joke\n  steps: [intent: joke, action: utter_joke]\n",
        "domain.yml": f"intents: [{others}, alarm: {{urgent: true}}]\n"
        "responses: {utter_joke: [text: Knock knock.]}\n",
        "config.yml": "pipeline: [{name: LogisticRegressionClassifier}]\n"
        "policies: [{name: RulePolicy}]\n",
    }
    return Understanding(train_files(files)[1])


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        *((text, "brake") for text in ("please stop now", "no, just stop", "stop following me")),
        ("don't stop now", "negated"),
        ("please carry on now stop", "stop_word"),
        ("stop the song", "pause"),
        ("where is the bus stop", "find"),
        ("I don't have cash where is the bank", "find"),
        ("she said make me laugh tomorrow", "joke"),
        ("he isn't breathing", "alarm"),
        ("oh no she's bleeding", "alarm"),
        ("she won't stop bleeding", "alarm"),
        ("she said call an ambulance if he is having a fit", "alarm"),
        ("he is not bleeding, he is having a fit", "alarm"),
        ("I don't want to worry you but she is bleeding", "alarm"),
        ("where is the bank and call an ambulance", "alarm; find"),
        ("she was bleeding last year and now he is having a fit", "alarm"),
        ("he was having a fit last year", "statement"),
        ("what happens if she is bleeding", "question"),
        ("don't call an ambulance", "negated"),
        ("she is not bleeding", "negated"),
    ],
)
def test_stops_alarms_and_answers_are_not_held_back(robot, text, decision):
    assert decided(robot.parse(text)) == decision


@pytest.mark.parametrize("name", ["home", "mall"])
def test_no_example_is_carried_out_when_it_is_forbidden(checkout, name):
    parse = Assistant.load(name).parse
    verbs = ("take", "turn", "open", "lock", "call", "get", "set", "add", "show", "lead", "play")
    examples = read_project(checkout / "models" / name).nlu.examples
    texts = [example.text for example in examples if example.text.split()[0] in verbs]
    orders = [text for text in texts if not re.search(r",| (and|so|then) ", text)]
    assert len(orders) > 50
    negated = 0
    for text, negation in zip(orders, cycle(["don't", "never", "please do not"])):
        frames = parse(f"{negation} {text}").frames
        assert {f.intent for f in frames if not f.negated} <= {"deny", "stop"}, f"{negation} {text}"
        negated += any(frame.negated for frame in frames)
    assert negated > len(orders) / 2  # most are understood as negated, and not merely rejected


def test_an_answer_is_not_given_for_an_unknown_place():
    parse = Assistant.load("home").parse("are the lights on in Paris")
    assert (parse.reason, parse.doubted[0].doubts[0].text) == ("unknown_name", "Paris")


def test_a_topic_alone_is_no_command():
    turn = Assistant.load("home").respond("I'd like a big bowl of soup with bread and some cheese")
    assert turn.effects == ()


def test_a_plain_stop_is_certain(robot):
    assert robot.parse("um please stop right now").intent.confidence == 1
