"""Several commands in one sentence, from a project that has only single ones."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dunnock import Assistant
from dunnock.nlu.models.classifier import Classifier
from dunnock.nlu.understanding import Understanding


def commands(parse):
    """Each frame as `intent value ...`, after `not` if it is negated."""
    return [
        " ".join(["not"] * frame.negated + [frame.intent, *(str(e.value) for e in frame.entities)])
        for frame in parse.frames
    ]


@pytest.mark.parametrize(
    "joint", [" and ", " and then ", ", then ", " also ", " after that ", ", and also ", ". ", ", "]
)
def test_joined_commands_keep_their_own_words(porter, joint):
    first, second = "set the heating to 21", "turn off the hall light"
    parse = porter.parse(first + joint + second)
    assert commands(parse) == ["heat 21", "lights_off hall"]
    assert [parse.text[frame.start : frame.end] for frame in parse.frames] == [first, second]
    assert parse.intent == parse.intent_ranking[0] == porter.parse(first).intent
    assert parse.entities == parse.frames[0].entities + parse.frames[1].entities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("go ahead and unlock the door", ["unlock"]),
        ("lamp off and unlock the door", ["lights_off", "unlock"]),
        ("unlock the door but first turn on the hall light", ["lights_on hall", "unlock"]),
        ("hall light on, kitchen light off", ["lights_on hall", "lights_off kitchen"]),
        ("turn the hall light on and the office lamp off", ["lights_on hall", "lights_off office"]),
        ("lights on in the hall and kitchen lights off", ["lights_on hall", "lights_off kitchen"]),
        (
            "unlock the door, set the heating to 19 and then turn off the hall and office lights",
            ["unlock", "heat 19", "lights_off hall", "lights_off office"],
        ),
    ],
)
def test_commands_come_in_order(porter, text, expected):
    assert commands(porter.parse(text)) == expected


@pytest.mark.parametrize(
    ("text", "rooms"),
    [
        ("Hall and porch lights off", ["hall", "porch"]),
        ("turn off the porch and hall lights", ["porch", "hall"]),
        ("hall, office and kitchen lights off", ["hall", "office", "kitchen"]),
        ("hall office and kitchen lights off", ["hall", "office", "kitchen"]),
        ("switch off the lights in the lounge and in the hall", ["living room", "hall"]),
        ("turn the hall light off and the kitchen too", ["hall", "kitchen"]),
        ("turn off the hall light and the office lamp", ["hall", "office"]),
        ("turn off the hall light and turn off the office light", ["hall", "office"]),
    ],
)
def test_each_target_gets_a_frame(porter, text, rooms):
    assert commands(porter.parse(text)) == [f"lights_off {room}" for room in rooms]


def test_each_frame_has_its_own_retrieval_intent(porter):
    parse = porter.parse("when is breakfast and what is the wifi password")
    assert [frame.retrieval_intent for frame in parse.frames] == ["faq/breakfast", "faq/wifi"]


def test_names_and_quantities_stay_whole(porter):
    porter.catalogs.set_values(
        "shop", ["Salt and Pepper", "Salt", "Pepper", "Come In and Unlock It"]
    )
    for name in ("Salt and Pepper", "Come In and Unlock It"):
        assert commands(porter.parse(f"where is {name.lower()}")) == [f"find_shop {name}"]
    assert commands(porter.parse("where is salt & pepper and then unlock the door")) == [
        "find_shop Salt and Pepper",
        "unlock",
    ]
    heat, unlock = porter.parse("make it 20 degrees for an hour and a half and let me in").frames
    (duration,) = (entity for entity in heat.entities if entity.entity == "duration")
    assert (duration.additional_info["normalized"]["value"], unlock.entities) == (5400, ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't unlock the door and turn on the light", ["not unlock", "lights_on"]),
        ("turn on the light but don't unlock the door", ["lights_on", "not unlock"]),
        ("turn on the light and do not unlock the door", ["lights_on", "not unlock"]),
        (
            "don't turn on the hall and office lights",
            ["not lights_on hall", "not lights_on office"],
        ),
    ],
)
def test_each_frame_has_its_own_negation(porter, text, expected):
    assert commands(porter.parse(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "good morning turn on the kitchen light please",
        "could you switch off the lights in the bedroom thank you",
        "take my bag from the hall to the office",
        "I can't see turn on the kitchen light",
        "set the thermostat to 22 degrees please",
    ],
)
def test_a_comma_anywhere_in_one_command_changes_nothing(porter, text):
    plain, words = porter.parse(text), text.split()
    for place in range(1, len(words)):
        parse = porter.parse(f"{' '.join(words[:place])}, {' '.join(words[place:])}")
        assert (commands(parse), parse.intent_ranking) == (commands(plain), plain.intent_ranking)


def test_readings_are_bounded(porter, monkeypatch):
    readings, read = [], Classifier.read
    monkeypatch.setattr(Classifier, "read", lambda *a: readings.append(a) or read(*a))
    assert commands(porter.parse("um hello there")) == ["greet"]
    assert not readings  # a short example of an intent without entities needs no network
    porter.parse("turn on the hall light")
    assert len(readings) == 1
    assert len(porter.parse(" and then ".join(["unlock the door", "heat to 20"] * 8)).frames) == 16
    assert len(readings) < 50
    readings.clear()
    assert porter.parse(" and ".join(["unlock the door"] * 60)).intent.name == "nlu_fallback"
    assert porter.parse(", ".join(["door"] * 200)).frames[1:] == ()
    assert len(readings) == 2


def test_any_mixture_gives_sound_frames(porter_bundle):
    porter = Understanding(porter_bundle)
    porter.catalogs.set_values("shop", ["Salt and Pepper", "Joe's"])
    words = "and|and|then|but first|but|,|.|the|hall|kitchen|porch|lights off|turn on|don't|in|too"
    words += "|unlock the door|where is|salt|pepper|joe's|heat to 20|an hour|a half|no|&"

    @settings(derandomize=True, deadline=None, max_examples=400)
    @given(st.lists(st.sampled_from(words.split("|")), min_size=3, max_size=12).map(" ".join))
    def check(text):
        parse = porter.parse(text)
        spans = sorted((frame.start, frame.end) for frame in parse.frames)
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
        assert all(0 <= entity.start < entity.end <= len(text) for entity in parse.entities)
        wanted = [frame.intent for frame in parse.frames if not frame.negated]
        assert parse.intent.name == [*wanted, "nlu_fallback"][0]

    check()


def test_targets_with_their_own_settings_are_no_list():
    parse = Assistant.load("home").parse
    assert commands(parse("set the hall light to 20 percent and the kitchen to 50")) == [
        "set_brightness hall 20",
        "set_brightness kitchen 50",
    ]


CAFE = """
nlu:
- intent: coffee
  examples: |
    - a coffee with [milk](extra) and [sugar](extra)
    - a coffee with [cream](extra)
    - make me a coffee with [sugar](extra) please
    - I would like a coffee with [milk](extra)
    - one coffee please
- intent: bill
  examples: |
    - bring the bill
    - can I have the bill
    - I want to pay
- intent: table
  examples: |
    - clean the table
    - please wipe the table
    - wipe this table
- intent: bill+table
  examples: |
    - bring the bill and clean the table
    - can I have the bill and wipe the table
    - I want to pay and please wipe this table
"""


def test_a_projects_own_lists_and_pairs_stay_whole(train_files):
    parse = Understanding(train_files({"data/nlu.yml": CAFE})[1]).parse
    assert commands(parse("a coffee with sugar and cream")) == ["coffee sugar cream"]
    assert commands(parse("bring the bill and then wipe the table")) == ["bill+table"]
    assert commands(parse("make me a coffee with milk and sugar and then bring the bill")) == [
        "coffee milk sugar",
        "bill",
    ]


@pytest.mark.parametrize(
    ("language", "light", "door", "joint", "negation"),
    [
        ("de", "mach das Licht an", "öffne die Tür", " und dann ", "{} nicht"),
        ("es", "enciende la luz", "abre la puerta", " y luego ", "no {}"),
        ("ru", "включи свет", "открой дверь", ", а потом ", "не {}"),
        ("zh", "打开电灯", "锁上大门", "然后", "别{}"),
    ],
)
def test_other_languages(train_files, language, light, door, joint, negation):
    nlu = f"nlu:\n- intent: light\n  examples: |\n    - {light}\n"
    nlu += f"- intent: door\n  examples: |\n    - {door}\n"
    config = f"language: {language}\npipeline: [{{name: LogisticRegressionClassifier}}]"
    parse = Understanding(train_files({"data/nlu.yml": nlu, "config.yml": config})[1]).parse
    assert commands(parse(door + joint + light)) == ["door", "light"]
    assert commands(parse(negation.format(light) + joint + door)) == ["not light", "not door"]
