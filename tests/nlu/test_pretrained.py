"""What a project of five examples an intent gains from pre-training."""

from random import Random

import numpy as np
import pytest

from dunnock.bundle.tables import name_table
from dunnock.nlu.models.word_table import WordTable
from dunnock.nlu.understanding import Understanding
from dunnock.project.reader import read_project

EXAMPLES = {
    "turn_on": "turn on the [lamp](device); switch the [fan](device) on; [radio](device) on; "
    "put the [heater](device) on; please switch on the [lamp](device)",
    "turn_off": "turn off the [fan](device); switch the [lamp](device) off; [heater](device) off; "
    "shut the [radio](device) off; please switch off the [fan](device)",
    "lock": "lock the door; lock up; please lock the front door; lock it; make sure it is locked",
    "unlock": "unlock the door; let me in; please unlock the back door; unlock it; open the lock",
    "stop": "stop; stop moving; halt; stand still; please stop now",
    "resume": "resume; carry on; keep going; continue; you can move again",
    "fetch": "bring me a [coffee](item); fetch the [newspaper](item); I would like some "
    "[water](item); get me a [sandwich](item); can you bring a [towel](item)",
    "weather": "what is the weather like; will it rain; is it cold outside; weather forecast; "
    "how warm is it today",
}
NLU = "nlu:\n" + "".join(
    f"- intent: {intent}\n  examples: |\n" + "".join(f"    - {e}\n" for e in examples.split("; "))
    for intent, examples in EXAMPLES.items()
)


@pytest.fixture(scope="module")
def parse(train_files):
    return Understanding(train_files({"data/nlu.yml": NLU})[1]).parse


@pytest.mark.parametrize(
    ("text", "intent", "values"),
    [
        ("turn on the lantern", "turn_on", ["lantern"]),
        ("switch the television off", "turn_off", ["television"]),
        ("could you get me some lemonade", "fetch", ["lemonade"]),
        ("fetch a blanket for me", "fetch", ["blanket"]),
        ("is it snowing", "weather", []),
        ("will it be sunny", "weather", []),
    ],
)
def test_words_that_no_example_has(parse, text, intent, values):
    result = parse(text)
    assert (result.intent.name, [entity.value for entity in result.entities]) == (intent, values)


@pytest.mark.parametrize("text", ["unlock the window", "turn on the shed lamp"])
def test_a_new_name_is_doubted_if_the_action_might_take_it_for_another(parse, text):
    assert parse(text).reason == "unknown_name"


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("turn the radio on", "turn_on"),
        ("turn the radio off", "turn_off"),
        ("shut off the lamp", "turn_off"),
        ("lock the back door", "lock"),
        ("unlock the front door", "unlock"),
        ("stop going", "stop"),
        ("continue moving", "resume"),
    ],
)
def test_opposites_stay_apart(parse, text, intent):
    best = parse(text).intent_ranking[0]
    assert best.name == intent and best.confidence > 0.5


@pytest.mark.parametrize(
    "text",
    [
        "my sister got married in june",
        "who won the election",
        "translate this into spanish",
        "the invoice is overdue",
        "brrk zzof",
    ],
)
def test_unrelated_talk_is_rejected(parse, text):
    assert parse(text).intent.name == "nlu_fallback"


@pytest.mark.parametrize("pretrained", [True, False])
def test_one_epoch_still_learns_the_examples(train_files, pretrained):
    config = f"pipeline: [{{name: DIETClassifier, epochs: 1, pretrained: {pretrained}}}]"
    folder, bundle = train_files({"data/nlu.yml": NLU, "config.yml": config})
    assert (len(bundle.array("nlu/vectors.npy")) > 0) == pretrained
    parse = Understanding(bundle).parse
    for example in read_project(folder).nlu.examples:
        result = parse(example.text)
        assert result.intent.name == example.intent, example.text
        spans = [[(e.start, e.end) for e in found.entities] for found in (result, example)]
        assert spans[0] == spans[1], example.text


@pytest.mark.parametrize(("text", "intent"), [("wetaher", "weather"), ("contionue", "resume")])
def test_a_slip_of_the_finger_is_still_the_word(parse, text, intent):
    assert parse(text).intent.name == intent


def test_every_word_of_a_table_is_found_and_no_other():
    random = Random(0)
    spelt = {"".join(random.choices("abé#", k=random.randint(1, 6))) for _ in range(3000)}
    for size in (0, 1, 32, 33, 500):
        listed = sorted(random.sample(sorted(spelt), size))
        table = WordTable(name_table(listed), np.zeros((size, 2), np.int8), np.ones(size), 2)
        rows = {word: row for row, word in enumerate(listed)}
        assert all(table.find(word) == rows.get(word) for word in spelt)
