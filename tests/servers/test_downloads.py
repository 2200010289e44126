import random

import pytest

from dunnock import Assistant
from dunnock.evaluation.stories import score_stories
from dunnock.project.formats.writing import project_yaml
from dunnock.project.reader import read_tests
from dunnock.schema.stories import UserStep
from dunnock.yaml_files import checked_yaml

PIECES = [
    "tea",
    "no",
    "1e3",
    "é",
    "打开",
    "😀",
    " ",
    "\n",
    "\t",
    "\x00",
    "\u2028",
    "<b>",
    "- ",
    "#",
]
PIECES += ["[", "]", "(", ")", "{", "}", '"', "'", ": ", "|", "\\", "[tea](drink)"]


def loaded(text, domain, folder):
    (folder / "test_saved.yml").write_text(text, encoding="utf-8")
    tests = read_tests([folder / "test_saved.yml"], domain)
    assert not tests.problems, text
    return tests


def words(text):
    return "".join(filter(str.isalnum, text))


def test_any_sentence_comes_back_with_its_words_and_entity(cafe, cafe_assistant, tmp_path):
    rng, domain = random.Random(0), cafe_assistant().domain
    for _ in range(200):
        before, inside, after = ("".join(rng.choices(PIECES, k=rng.randrange(4))) for _ in range(3))
        name = f"a{inside}z"
        text, span = before + name + after, {"start": len(before), "end": len(before + name)}
        entities = rng.choice([[], [{"entity": "drink", **span}]])
        body = {"text": text, "intent": "order", "entities": entities}
        (example,) = loaded(cafe.post("/inspector/example", body).text, domain, tmp_path).examples
        assert (example.intent, words(example.text)) == ("order", words(text))
        marked = [words(example.text[e.start : e.end]) for e in example.entities]
        assert marked == [words(name)] * len(entities)


def test_any_value_is_read_back_as_it_was_written(tmp_path):
    rng = random.Random(0)
    texts = ["".join(rng.choices([*PIECES, "\\u00e9"], k=rng.randrange(5))) for _ in range(2000)]
    texts += ["null", "True", "~", "0o17", "089", "1_000", "<<", "2030-01-01", "\x85", "\ufeff"]
    values = [*({text: text} for text in texts), 1e17, -3, True, None, [[], {}]]
    (tmp_path / "values.yml").write_text(project_yaml("values", values), encoding="utf-8")
    with checked_yaml(tmp_path / "values.yml") as root:
        assert root["values"].plain() == values


def test_entities_that_overlap_or_stick_out_are_refused(cafe):
    for spans in ([(0, 3), (2, 5)], [(4, 99)], [(-1, 2)], [(2, 2)]):
        entities = [{"entity": "drink", "start": start, "end": end} for start, end in spans]
        body = {"text": "one tea", "intent": "order", "entities": entities}
        assert cafe.post("/inspector/example", body).status == 400


def test_a_conversation_passes_as_its_own_test_story(cafe, cafe_assistant, tmp_path):
    messages = ["/greet", "/restart", '/order{"drink": "1e3"}', "/menu", '/inform{"table": "no"}']
    for message in [*messages, "gibberish", "/greet"]:
        cafe.say("ann", message)
    assistant, text = cafe_assistant(), cafe.get("/conversations/ann/story").text
    stories = loaded(text, assistant.domain, tmp_path).stories
    score = score_stories(assistant, stories)
    assert (score.passed, score.total) == (2, 2)
    values = [e.value for step in stories[1].steps for e in getattr(step, "entities", ())]
    assert values == ["1e3", "no"]
    assert "is_regular: true" in text


def test_a_story_keeps_more_turns_than_the_tracker(home, tmp_path):
    events = []
    for text in ["turn on the kitchen light", "set a timer", "ten minutes", "thank you"] * 5:
        trace = home.post("/inspector/conversations/long/turn", {"text": text}).json
        events += trace["events"]
    assert "seconds" not in trace["turn"]["parse"]
    assistant = Assistant.load("home")
    text = home.post("/inspector/story", {"name": "yes: no", "events": events}).text
    (story,) = loaded(text, assistant.domain, tmp_path).stories
    assert story.name == "yes: no"
    assert text.count("turn on the [kitchen](room)") == 5
    assert score_stories(assistant, [story]).passed == 1


def saved_story(client, sender, texts):
    turns = [client.post(f"/inspector/conversations/{sender}/turn", {"text": t}) for t in texts]
    events = [event for turn in turns for event in turn.json["events"]]
    return client.post("/inspector/story", {"name": sender, "events": events}).text


def passing_steps(name, text, folder):
    assistant = Assistant.load(name)
    stories = loaded(text, assistant.domain, folder).stories
    score = score_stories(assistant, stories)
    assert (score.passed, score.misunderstood) == (len(stories), ()), text
    return [step for story in stories for step in story.steps if isinstance(step, UserStep)]


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        (
            "home",
            "hello|don't turn on the kitchen light|unlock the front door|yes|unlock the front door"
            "|no|turn on the kitchen light and set a timer for ten minutes|say that again|xq zzk"
            "|she told me to turn off the kitchen light|yes|set a timer|never mind|stop"
            "|take the lights down some and get the kettle going|the kitchen",
        ),
        (
            "mall",
            "hello|where can i buy shoes|yes|stop|don't take me there|is there wifi|hello"
            "|when do you close|any route without an escalator|goodbye",
        ),
    ],
)
def test_a_story_holds_each_sentence_once_and_passes(serve, tmp_path, name, texts):
    text = saved_story(serve(Assistant.load(name)), "every", texts.split("|"))
    steps = passing_steps(name, text, tmp_path)
    assert [step.text for step in steps if step.text] == texts.split("|")
    assert sum(not step.is_aside for step in steps) >= 4, text


def test_a_story_holds_every_command_of_a_long_sentence(home, tmp_path, monkeypatch):
    monkeypatch.setattr("dunnock.dialogue.tracking.tracker.LOGGED_EVENTS", 10)
    sentence = " and ".join(["turn on the kitchen light", "turn off the kitchen light"] * 3)
    steps = passing_steps("home", saved_story(home, "six", [sentence]), tmp_path)
    assert [step.intent for step in steps if not step.is_aside] == ["turn_on", "turn_off"] * 3


def faults(text, folder):
    assistant = Assistant.load("home")
    score = score_stories(assistant, loaded(text, assistant.domain, folder).stories)
    return [(mistake.expected, mistake.predicted) for mistake in score.failures]


@pytest.mark.parametrize(
    ("marks", "fault"),
    [
        ({"room": (12, 19)}, []),
        ({"device": (12, 25)}, [('device "kitchen light"', "no device")]),
        ({}, [("no further value", 'room "kitchen"')]),
    ],
)
def test_a_story_holds_a_correction_of_values(home, tmp_path, marks, fault):
    said = {"text": "turn on the kitchen light"}
    events = home.post(f"/inspector/conversations/{tmp_path.name}/turn", said).json["events"]
    entities = [{"entity": name, "start": at[0], "end": at[1]} for name, at in marks.items()]
    events[0]["correction"] = said | {"intent": "turn_on", "entities": entities}
    text = home.post("/inspector/story", {"name": "corrected", "events": events}).text
    assert faults(text, tmp_path) == fault


@pytest.mark.parametrize(
    ("second", "old", "new"),
    [
        ("turn off the hall light", "turn off", "dim"),
        ("don't turn off the hall light", "don't ", ""),
        ("what time is it", " and what time is it", ""),
        ("set a timer for ten minutes", "[ten minutes]", "[two minutes]"),
    ],
)
def test_a_story_notices_a_later_command_that_changes(home, tmp_path, second, old, new):
    text = saved_story(home, tmp_path.name, [f"turn on the kitchen light and {second}"])
    assert not faults(text, tmp_path)
    assert faults(text.replace(old, new), tmp_path), text


def test_a_story_with_a_time_passes_on_another_day(home, tmp_path):
    text = saved_story(home, "alarm", ["wake me at seven in the morning"])
    assistant = Assistant.load("home", clock=lambda: 2e9)
    assert '"time"' in text
    assert score_stories(assistant, loaded(text, assistant.domain, tmp_path).stories).passed == 1


def test_a_story_notices_a_negation_that_is_lost(home, tmp_path):
    text = saved_story(home, "negation", ["don't turn on the kitchen light"])
    assistant = Assistant.load("home")
    stories = loaded(text.replace("don't ", ""), assistant.domain, tmp_path).stories
    (mistake,) = score_stories(assistant, stories).misunderstood
    assert (mistake.expected, mistake.predicted) == ("nlu_fallback", "turn_on")
