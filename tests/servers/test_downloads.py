import random

from dunnock import Assistant
from dunnock.evaluation.stories import score_stories
from dunnock.project.reader import read_tests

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
