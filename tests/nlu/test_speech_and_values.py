"""Speech as it is spoken, and values in a project with a handful of examples."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dunnock import Assistant
from dunnock.nlu.understanding import Understanding

WARD = """
nlu:
- intent: go
  examples: |
    - go to room [12](room)
    - drive to room [205](room)
    - go to [ward A](place)
    - head to the [lab]{"entity": "place", "value": "laboratory"}
    - drive to [ward B](place)
    - go to the [pharmacy](place)
- intent: fetch
  examples: |
    - bring me some [towels](item)
    - fetch the [gloves](item)
    - I need a [lab](item)
    - get [water](item)
    - bring [blankets](item) to room [7](room)
- intent: light
  examples: |
    - turn on [lamp 1](lamp)
    - switch on [Noor's lamp](lamp)
    - turn on the [desk lamp](lamp)
    - put the [desk lamp](lamp) on
    - light the [floor lamp](lamp)
- intent: shop
  examples: |
    - add [milk](food) and [eggs](food) to the list
    - add [two litres of juice](food) to the list
    - put [bread](food) on the list
    - add [rice](food) to the list
    - put [jam](food) and [butter](food) on the list
- lookup: place
  examples: |
    - ward C
"""


@pytest.fixture(scope="module")
def ward(train_files):
    return Understanding(train_files({"data/nlu.yml": WARD})[1])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("towels please", "item towels"),
        ("one more blanket for room seven", "item blankets, room 7"),
        ("bring 2 towels to room 14", "item towels, room 14"),
        ("turn on lamp two", "lamp lamp 2"),
        ("could you get Noor's lamp on", "lamp Noor's lamp"),
        ("yeah", ""),
        ("go to never mind", ""),
        ("four eighteen", "room 418"),
        ("No, room 14", "room 14"),
        ("yes but room 14", "room 14"),
        ("go to room uh 31", "room 31"),
        ("go to room zero zero seven", "room 007"),
        ("go to room oh oh seven", "room 007"),
        ("go to room four oh two", "room 402"),
        ("go to ward C please", "place ward C"),
        ("go to ward B, no, C", "place ward C"),
        ("go to room 31 no 32", "room 32"),
        ("go to the lab, no, room 12", "room 12"),
        ("bring towels to room 12, no, gloves to room 14", "item gloves, room 14"),
        ("go to the lab", "place laboratory"),
        ("I need a lab", "item lab"),
        ("add bread, jam and butter to the list", "food bread, food jam, food butter"),
        ("add milk eggs and bread to the list", "food milk, food eggs, food bread"),
        ("add a bag of rice to the list", "food a bag of rice"),
        ("add three tins of soup to the list", "food three tins of soup"),
        ("add oat milk to the list", "food oat milk"),
        ("go to room 4, 0, 2", "room 402"),
        ("go to room three one five, no, six", "room 316"),
        ("go to room 14 at 7:30", "room 14"),
        ("bring towels at eight", "item towels"),
    ],
)
def test_values(ward, text, values):
    assert ", ".join(f"{e.entity} {e.value}" for e in ward.parse(text).entities) == values


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("bring towels, no gloves", "exception"),
        ("bring a water no gloves", "exception"),
        ("go to the pharmacy at six fifteen", "later"),
        ("turn on the third desk lamp", "unknown_name"),
    ],
)
def test_words_beside_a_value_are_not_lost(ward, text, reason):
    parse = ward.parse(text)
    assert (parse.frames, parse.reason) == ((), reason)


@pytest.mark.parametrize(
    ("spoken", "meant"),
    [
        ("wake me at six am, sorry, nine", "wake me at nine am"),
        ("wake me at six am I mean pm", "wake me at six pm"),
        ("set a timer for two hours, I mean minutes", "set a timer for two minutes"),
    ],
)
def test_times_are_corrected(spoken, meant):
    parse = Assistant.load("home", clock=lambda: 0.0).parse
    assert meaning(parse(spoken)) == meaning(parse(meant))


def test_a_name_keeps_its_fillers_and_repeats(porter):
    porter.catalogs.set_values("shop", ["Oh Please", "Door Door"])
    for name in ("Oh Please", "Door Door"):
        assert [entity.value for entity in porter.parse(f"where is {name}").entities] == [name]


def meaning(parse):
    frames = [
        (f.intent, f.negated, f.confidence, [(e.entity, e.value, e.role) for e in f.entities])
        for f in (*parse.frames, *parse.doubted)
    ]
    return replace(parse, text="", entities=(), frames=(), doubted=()), frames


def test_fillers_and_courtesy_never_change_a_parse(porter_bundle):
    porter = Understanding(porter_bundle)
    commands = (
        "turn off the living room light",
        "set the heating to twenty five",
        "take the tray from the bedroom to the office",
        "turn on the hall light and unlock the front door",
        "don't unlock the front door",
        "unlock the front door at seven",
        "show me the way to Paper Moon",
    )
    fillers = st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["um", "uh,", "er...", "erm"])))
    openings = st.sampled_from(
        ["", "please ", "could you ", "excuse me, ", "sorry, can you please "]
    )
    endings = st.sampled_from(["", " please", ", thanks", " thank you", " if that is no bother"])

    @settings(derandomize=True, deadline=None, max_examples=300)
    @given(st.sampled_from(commands), fillers, openings, endings)
    def check(command, hesitations, opening, ending):
        words = command.split()
        for place, filler in hesitations[:4]:
            words.insert(place, filler)
        spoken = porter.parse(opening + " ".join(words) + ending)
        assert meaning(spoken) == meaning(porter.parse(command))

    check()


def test_offsets_always_point_into_the_original_text(porter_bundle):
    porter = Understanding(porter_bundle)
    pieces = (
        "turn on the|hall|kitchen|light|off|um|oh|please|can you|thanks|no|sorry|I mean|not|,|."
    )
    pieces += "|and|the|heat to|21|four|at six|tomorrow|if|she said|except|stop|don't|t-|a|wait|to"

    @settings(derandomize=True, deadline=None, max_examples=1000)
    @given(st.lists(st.sampled_from(pieces.split("|")), min_size=1, max_size=14).map(" ".join))
    def check(text):
        parse = porter.parse(text)
        frames = (*parse.frames, *parse.doubted)
        doubts = [doubt for frame in frames for doubt in frame.doubts]
        entities = [entity for owner in (parse, *frames, *doubts) for entity in owner.entities]
        assert parse.text == text
        assert all(
            0 <= span.start < span.end <= len(text) for span in (*frames, *doubts, *entities)
        )
        assert all(doubt.text == text[doubt.start : doubt.end] for doubt in doubts)
        rooms = [entity for entity in entities if entity.value in ("hall", "kitchen")]
        assert all(text[room.start : room.end] == room.value for room in rooms)
        assert all(frame.doubts for frame in parse.doubted)
        assert not any(frame.doubts for frame in parse.frames)
        is_refused = all(frame.negated for frame in parse.frames)
        assert (parse.intent.name == "nlu_fallback") == is_refused
        assert parse.reason or not is_refused

    check()
