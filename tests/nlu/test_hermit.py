"""HERMIT, from marked examples to replies."""

import numpy as np
import pytest

from dunnock import Assistant
from dunnock.bundle.graph import Graph

SHOPS, SIDES = ("bakery", "bank", "chemist"), ("left", "right")
ROOMS, THINGS = ("kitchen", "hall", "office"), ("cup", "book", "towel")


def entry(intent, act, *forms):
    lines = {
        form.replace("SHOP", f"[{SHOPS[n % 3]}](shop)")
        .replace("SIDE", f"[{SIDES[n % 2]}](side)")
        .replace("ROOM", f"[{ROOMS[n % 3]}](room)")
        .replace("THING", f"[{THINGS[n % 3]}](thing)"): None
        for form in forms
        for n in range(3)
    }
    return f"- intent: {intent}\n  act: {act}\n  examples: |\n" + "".join(
        f"    - {line}\n" for line in lines
    )


GUIDE = {
    "config.yml": "pipeline: [{name: HermitClassifier, rnn_size: 32, epochs: 100}]\n"
    "policies: [{name: RulePolicy}]",
    "data/nlu.yml": "nlu:\n"
    + entry("place", "ask", "where is the SHOP", "is the SHOP on the SIDE", "where's the SHOP")
    + entry("place", "inform", "the SHOP is on the SIDE", "the SHOP is to your SIDE")
    + entry("go", "command", "go to the ROOM", "drive to the ROOM please", "move to the ROOM")
    + entry("bring", "command", "bring me a THING", "fetch the THING", "get me my THING")
    + entry(
        "several",
        "command",
        "{go to the ROOM}(go) {bring me a THING}(bring)",
        "{the SHOP is on the SIDE}(place:inform) so {go to the ROOM}(go)",
    ),
    "domain.yml": """
intents: [place, go, bring]
entities: [shop, side, room, thing, {act: {influence_conversation: false}}]
slots:
  act:
    type: categorical
    values: [ask, inform, command]
    mappings: [{type: from_entity, entity: act}]
responses:
  utter_directions: [{text: This way.}]
  utter_noted: [{text: Noted.}]
""",
    "data/rules.yml": """
rules:
- rule: answer
  steps: [{intent: place}, {slot_was_set: [{act: ask}]}, {action: utter_directions}]
- rule: learn
  steps: [{intent: place}, {slot_was_set: [{act: inform}]}, {action: utter_noted}]
""",
}


@pytest.fixture(scope="module")
def guide(train_files):
    folder, bundle = train_files(GUIDE)
    bundle.write(folder / "assistant.bundle")
    return Assistant.load(folder)


def meanings(parse):
    return [
        (frame.act, frame.intent, *(e.value for e in frame.entities if e.entity != "act"))
        for frame in parse.frames
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the bakery is on the right", [("inform", "place", "bakery", "right")]),
        ("is the bakery on the right", [("ask", "place", "bakery", "right")]),
        (
            "fetch the towel move to the hall",
            [("command", "bring", "towel"), ("command", "go", "hall")],
        ),
        (
            "where is the bank and then get me my cup",
            [("ask", "place", "bank"), ("command", "bring", "cup")],
        ),
        ("go to the hall and the office", [("command", "go", "hall"), ("command", "go", "office")]),
        ("my cousin sells boats", []),
    ],
)
def test_acts_frames_and_arguments(guide, text, expected):
    assert meanings(guide.parse(text)) == expected


def test_a_negation_between_tagged_frames_is_kept(guide):
    for text in ("fetch the cup don't go to the hall", "fetch the cup so never go to the hall"):
        frames = guide.parse(text).frames
        assert [frame.negated for frame in frames if frame.intent == "go"] == [True], frames


def test_rules_tell_teaching_from_asking(guide):
    texts = ["the bakery is on the left", "where is the bakery", "the bank is to your right"]
    replies = [reply.text for text in texts for reply in guide.respond(text).replies]
    assert replies == ["Noted.", "This way.", "Noted."]


def test_a_parse_does_not_depend_on_the_one_before(guide):
    first = guide.parse("where is the bank")
    guide.parse("go to the hall " * 40)
    guide.parse("bring me a cup")
    assert guide.parse("where is the bank") == first


def test_the_exported_lstm_is_the_trained_one():
    from dunnock_training.graphs import graph_parts
    from dunnock_training.nlu.networks.bilstm import BiLstm
    from dunnock_training.quiet import tf

    random = np.random.default_rng(0)
    lstm, x = BiLstm(5, 3, random), random.normal(size=(8, 5)).astype(np.float32)
    inputs = [
        tf.TensorSpec([None, 5]),
        tf.TensorSpec([None], tf.int32),
        tf.TensorSpec([1], tf.int32),
    ]
    graph = Graph(graph_parts("lstm", lstm.looped, inputs)["lstm"], "lstm")
    for count in (1, 6, 8):
        exported = graph(x, np.arange(8, dtype=np.int32), np.array([count], np.int32))
        trained = lstm(tf.constant(x[None]), [count]).numpy()[0]
        assert exported[:count] == pytest.approx(trained[:count], abs=1e-5)
