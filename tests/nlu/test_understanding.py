from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dunnock.nlu.understanding import Understanding


def values(parse):
    return [(entity.entity, entity.value) for entity in parse.entities]


@pytest.mark.parametrize(
    ("text", "intent", "entities"),
    [
        ("please switch on the bedroom light", "lights_on", [("room", "bedroom")]),
        ("turn the hall lamp off", "lights_off", [("room", "hall")]),
        ("turn on the lounge light", "lights_on", [("room", "living room")]),
        ("turn off the wine cellar light", "lights_off", [("room", "wine cellar")]),
        ("turn on the sleeping room light", "lights_on", [("room", "bedroom")]),
        ("my booking is PT4821", "booking", [("code", "PT4821")]),
        ("where is Marlowe's entrance", "find_shop", [("shop", "Marlowe")]),
        ("👋", "greet", []),
    ],
)
def test_understands_new_sentences(porter, text, intent, entities):
    parse = porter.parse(text)
    assert (parse.intent.name, values(parse)) == (intent, entities)
    assert parse.intent == parse.intent_ranking[0]
    assert [(frame.intent, frame.entities) for frame in parse.frames] == [(intent, parse.entities)]


def test_roles(porter):
    parse = porter.parse("take the tray from the bedroom to the office")
    assert [(e.value, e.role) for e in parse.entities] == [("bedroom", "from"), ("office", "to")]


def test_retrieval_intents_share_one_name(porter):
    parse = porter.parse("tell me the wifi password")
    assert (parse.intent.name, parse.retrieval_intent) == ("faq", "faq/wifi")
    assert [intent.name for intent in parse.intent_ranking].count("faq") == 1


def test_case_and_punctuation_change_only_offsets(porter):
    plain, typed = "turn on the kitchen light", "  Turn ON, the “KITCHEN” light!?"
    first, second = porter.parse(plain), porter.parse(typed)
    assert first.intent_ranking == second.intent_ranking
    assert values(first) == values(second) == [("room", "kitchen")]
    assert typed[second.entities[0].start : second.entities[0].end] == "KITCHEN"


@pytest.mark.parametrize(("words", "digits"), [("twenty five", "25"), ("seventeen", "17")])
def test_spoken_and_written_numbers_parse_alike(porter, words, digits):
    spoken, written = (porter.parse(f"set the heating to {number}") for number in (words, digits))
    assert spoken.intent_ranking == written.intent_ranking
    assert values(spoken) == values(written) == [("degrees", digits)]


def test_a_declared_quantity_is_read_without_examples(porter):
    parse = porter.parse("make it 20 degrees for two hours")
    (duration,) = (entity for entity in parse.entities if entity.entity == "duration")
    assert duration.additional_info["normalized"]["value"] == 7200


@pytest.mark.parametrize(
    "text",
    [
        *("", "  ", "?!", "[unk]", "qwzx plmf", "nine eight seven", "21"),
        *("my cousin sells boats", "she found it hard to believe", "door " * 300, "a" * 10**6),
    ],
    ids=lambda text: text[:20],
)
def test_rejects(porter, text):
    parse = porter.parse(text)
    assert (parse.intent.name, parse.frames) == ("nlu_fallback", ())


def test_a_rejected_message_keeps_its_ranking(porter):
    ranking = porter.parse("qwzx plmf").intent_ranking
    assert len(ranking) == 10
    assert "nlu_fallback" not in [intent.name for intent in ranking]


def test_the_wording_of_an_order_is_no_order_without_something_to_order(train_files):
    openings = ("give me a", "can i have a", "i want a", "get me a", "make me a")
    drinks = ("latte", "mocha", "coffee", "cappuccino", "americano")
    lines = [f"    - {opening} [{drink}](drink)\n" for opening in openings for drink in drinks]
    files = {
        "data/nlu.yml": "nlu:\n- intent: order\n  examples: |\n" + "".join(lines),
        "config.yml": "pipeline:\n- name: LogisticRegressionClassifier\n",
    }
    parse = Understanding(train_files(files)[1]).parse
    assert parse("give me a minute").intent_ranking[0].confidence > 0.5
    for text in ("give me a minute", "can i have a word", "get me a taxi"):
        assert parse(text).frames == ()
    assert parse("please give me a mocha").intent.name == "order"


def test_a_plea_a_reminder_and_a_taught_exception_are_not_negated(train_files):
    examples = {
        "help": ["I have lost my son", "I must find my son", "help me find my daughter"],
        "remind": ["remind me to call Ann", "remind me to be there", "set a reminder"],
        "off": ["all lights off except the hall", "kitchen lights off", "all lights off"],
    }
    nlu = "nlu:\n" + "".join(
        f"- intent: {name}\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines)
        for name, lines in examples.items()
    )
    config = "pipeline:\n- name: LogisticRegressionClassifier\n"
    config += "- {name: FallbackClassifier, threshold: 0.2}\n"
    parse = Understanding(train_files({"data/nlu.yml": nlu, "config.yml": config})[1]).parse
    for text, intent in (
        ("I can't find my son", "help"),
        ("remind me not to be late", "remind"),
        ("all lights off except the kitchen", "off"),
    ):
        assert [(frame.intent, frame.negated) for frame in parse(text).frames] == [(intent, False)]


def test_a_value_that_is_a_word_of_the_request_is_not_named_by_it(porter):
    porter.catalogs.set_values("shop", ["Me", "Where", "Next"])
    for text, name in (("take me to next", "Next"), ("where is marlowe", "Marlowe")):
        assert values(porter.parse(text)) == [("shop", name)]


def test_a_new_catalog_value_is_understood_like_an_old_one(porter):
    porter.catalogs.set_values("shop", ["Blue Heron", "Lights Off", "Not Just Socks"])
    for name in ("Blue Heron", "Lights Off", "Not Just Socks"):
        parse = porter.parse(f"where can i find {name.lower()}")
        assert (parse.intent.name, values(parse)) == ("find_shop", [("shop", name)])
        assert parse.text[parse.entities[0].start : parse.entities[0].end] == name.lower()
        assert not parse.frames[0].negated
    parse = porter.parse("kitchen lights off")
    assert (parse.intent.name, values(parse)) == ("lights_off", [("room", "kitchen")])


def test_near_misses_resolve_unless_two_are_close(porter):
    porter.catalogs.set_values("shop", ["Blue Heron", "Marco", "Marko"])
    assert values(porter.parse("where is blue herron")) == [("shop", "Blue Heron")]
    (entity,) = porter.parse("where is marcko").entities
    assert (entity.value, entity.candidates) == ("marcko", ("Marco", "Marko"))


def test_a_stray_possessive_has_sound_offsets(porter):
    porter.catalogs.set_values("shop", ["Joe's"])
    assert all(entity.start < entity.end for entity in porter.parse("where is 's").entities)


def test_threads_get_the_same_answers(porter):
    texts = [f"set the heating to {n}" + " please" * (n % 12) for n in range(200)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(porter.parse, texts)) == list(map(porter.parse, texts))


def test_any_text_gives_a_sound_record(porter_bundle):
    porter = Understanding(porter_bundle)
    porter.catalogs.set_values("shop", ["Blue Heron", "Joe's"])
    words = st.sampled_from(["where is", "blue heron", "joe's", "'s", "don't", "25", "hall", "-"])

    @settings(derandomize=True, deadline=None, max_examples=300)
    @given(st.lists(words | st.text(max_size=6), max_size=8).map(" ".join))
    def check(text):
        parse = porter.parse(text)
        assert parse.text == text
        assert sum(intent.confidence for intent in parse.intent_ranking) <= 1.0001
        assert all(0 <= entity.start < entity.end <= len(text) for entity in parse.entities)

    check()
