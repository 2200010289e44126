"""The model that steers Moonshine, on text alone."""

import random

import pytest

from dunnock.project.reader import read_project
from dunnock.speech.biasing.ngrams import Trigrams
from dunnock.speech.biasing.phrases import PART, speech_parts
from dunnock.speech.biasing.scorer import Steering
from dunnock.speech.biasing.spelling import fold, reverses

SENTENCES = [
    *["take me to |shop|", "where is |shop|", "is |shop| open"] * 3,
    *["wait 15 minutes", "wait fifteen minutes", "unlock the door"] * 3,
]


@pytest.fixture
def mall(book):
    return book(SENTENCES, shop=["Blue Heron", "Café Noir", "Mashed Potato Bar"])


def score(steering, text, expected=()):
    context = steering.start(expected)
    for word in fold(text).split():
        context = steering.after(context, word)
    return steering.final_score(context)


def test_a_value_fits_every_sentence_of_its_entity(mall):
    steering = Steering(mall.phrasebook)
    assert score(steering, "Where is Blue-Heron?") > score(steering, "where is blue herring") + 5
    assert score(steering, "is cafe noir open") == score(steering, "Is Café Noir open?")


def test_no_number_is_preferred_to_another(mall):
    steering = Steering(mall.phrasebook)
    numbers = ["15", "fifteen", "50", "fifty", "three"]
    assert len({score(steering, f"wait {number} minutes") for number in numbers}) == 1


def test_a_negation_costs_less_than_another_unknown_word(mall):
    steering = Steering(mall.phrasebook)
    assert score(steering, "don't unlock the door") > score(steering, "dent unlock the door") + 3


def test_catalogs_are_followed_as_they_change(mall):
    steering = Steering(mall.phrasebook)
    new, old = "where is zyxora", "where is blue heron"
    before = score(steering, new), score(steering, old)
    mall.catalogs.set_values("shop", ["Zyxora", *(f"Shop {n:x}x" for n in range(2000))])
    assert score(steering, new) > before[0] + 1
    assert score(steering, old) < before[1] - 5
    mall.catalogs.set_values("shop", [])
    assert score(steering, new) == pytest.approx(before[0], abs=0.5)


def test_an_open_question_favours_its_bare_answer(mall):
    steering = Steering(mall.phrasebook)
    assert score(steering, "blue heron", ["shop"]) > score(steering, "blue heron") + 2
    assert score(steering, "ten minutes", ["duration"]) > score(steering, "ten minutes") + 2
    command = "unlock the door"
    assert score(steering, command, ["shop"]) == pytest.approx(score(steering, command), abs=0.5)


def test_a_silent_ending_is_put_back_only_in_a_value(mall):
    steering = Steering(mall.phrasebook)
    assert steering.respell("Mash potato bar, not mash peas") == "mashed potato bar, not mash peas"


def test_any_words_get_a_finite_score(mall):
    steering, chance = Steering(mall.phrasebook), random.Random(0)
    words = ["blue", "heron", "is", "not", "7", "twenty", "x" * 400, "ß", "mash", "noir", "%"]
    for _ in range(300):
        assert -1e5 < score(steering, " ".join(chance.choices(words, k=chance.randrange(30)))) < 200


def test_trigram_probabilities_sum_to_one():
    chance = random.Random(0)
    model = Trigrams(["^", *chance.choices("abcde", k=6)] for _ in range(20))
    history = ()
    for symbol in chance.choices("^abcdez", k=100):
        history = model.after(history, symbol)
        prediction = model.predict(history)
        assert prediction.starting_with("") + prediction.unseen == pytest.approx(1)


@pytest.mark.parametrize(
    ("heard", "steered", "is_reversed"),
    [
        ("Don't unlock it", "Unlock it", True),
        ("unlock the door", "lock the door", True),
        ("lock the door", "unlock the door", True),
        ("lights off", "lights on", True),
        ("do not unlock it", "don't unlock it", False),
        ("turn of the lights on the left", "turn off the lights on the left", False),
    ],
)
def test_reversals_are_noticed(heard, steered, is_reversed):
    assert reverses(heard, steered) == is_reversed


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
