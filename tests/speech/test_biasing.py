"""The model that biases Moonshine, on text alone."""

import random

import pytest

from dunnock.project.reader import read_project
from dunnock.speech.biasing.ngrams import Trigrams
from dunnock.speech.biasing.phrases import PART, speech_parts
from dunnock.speech.biasing.scorer import BiasModel
from dunnock.speech.biasing.spelling import fold, reverses

SENTENCES = [
    *["take me to |shop|", "where is |shop|", "is |shop| open"] * 3,
    *["wait 15 minutes", "wait fifteen minutes", "unlock the door"] * 3,
]


@pytest.fixture
def mall(book):
    return book(SENTENCES, shop=["Blue Heron", "Café Noir", "Mashed Potato Bar"])


def score(bias, text, expected=()):
    context = bias.start(expected)
    for word in fold(text).split():
        context = bias.after(context, word)
    return bias.final_score(context)


def test_a_value_fits_every_sentence_of_its_entity(mall):
    bias = BiasModel(mall.phrasebook)
    assert score(bias, "Where is Blue-Heron?") > score(bias, "where is blue herring") + 5
    assert score(bias, "is cafe noir open") == score(bias, "Is Café Noir open?")


def test_no_number_is_preferred_to_another(mall):
    bias = BiasModel(mall.phrasebook)
    numbers = ["15", "fifteen", "50", "fifty", "three"]
    assert len({score(bias, f"wait {number} minutes") for number in numbers}) == 1


def test_a_negation_costs_less_than_another_unknown_word(mall):
    bias = BiasModel(mall.phrasebook)
    assert score(bias, "don't unlock the door") > score(bias, "dent unlock the door") + 3


def test_catalogs_are_followed_as_they_change(mall):
    bias = BiasModel(mall.phrasebook)
    new, old = "where is zyxora", "where is blue heron"
    before = score(bias, new), score(bias, old)
    mall.catalogs.set_values("shop", ["Zyxora", *(f"Shop {n:x}x" for n in range(2000))])
    assert score(bias, new) > before[0] + 1
    assert score(bias, old) < before[1] - 5
    mall.catalogs.set_values("shop", [])
    assert score(bias, new) == pytest.approx(before[0], abs=0.5)


def test_an_open_question_favours_its_bare_answer(mall):
    bias = BiasModel(mall.phrasebook)
    assert score(bias, "blue heron", ["shop"]) > score(bias, "blue heron") + 2
    assert score(bias, "ten minutes", ["duration"]) > score(bias, "ten minutes") + 2
    command = "unlock the door"
    assert score(bias, command, ["shop"]) == pytest.approx(score(bias, command), abs=0.5)


def test_a_silent_ending_is_put_back_only_in_a_value(mall):
    bias = BiasModel(mall.phrasebook)
    assert bias.respell("Mash potato bar, not mash peas") == "mashed potato bar, not mash peas"


def test_any_words_get_a_finite_score(mall):
    bias, chance = BiasModel(mall.phrasebook), random.Random(0)
    words = ["blue", "heron", "is", "not", "7", "twenty", "x" * 400, "ß", "mash", "noir", "%"]
    for _ in range(300):
        assert -1e5 < score(bias, " ".join(chance.choices(words, k=chance.randrange(30)))) < 200


def test_trigram_probabilities_sum_to_one():
    chance = random.Random(0)
    model = Trigrams(["^", *chance.choices("abcde", k=6)] for _ in range(20))
    history = ()
    for symbol in chance.choices("^abcdez", k=100):
        history = model.after(history, symbol)
        prediction = model.predict(history)
        assert prediction.starting_with("") + prediction.unseen == pytest.approx(1)


@pytest.mark.parametrize(
    ("heard", "biased", "is_reversed"),
    [
        ("Don't unlock it", "Unlock it", True),
        ("unlock the door", "lock the door", True),
        ("lock the door", "unlock the door", True),
        ("lights off", "lights on", True),
        ("do not unlock it", "don't unlock it", False),
        ("turn of the lights on the left", "turn off the lights on the left", False),
    ],
)
def test_reversals_are_noticed(heard, biased, is_reversed):
    assert reverses(heard, biased) == is_reversed


def test_the_bundle_holds_sentences_values_lookups_and_synonyms(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "nlu.yml").write_text("""
nlu:
- intent: go
  examples: |
    - go to the [lounge](room) now
- lookup: room
  examples: |
    - attic
- synonym: lounge
  examples: |
    - front room
""")
    phrases = speech_parts(read_project(tmp_path))[PART]
    assert phrases.sentences == (("go to the ", "room", " now"),)
    assert phrases.values == {"room": {"lounge": 1, "attic": 0, "front room": 0}}
