"""Projects of other shapes and languages, and what `config.yml` can choose."""

import numpy as np
import pytest

from dunnock.errors import DunnockError
from dunnock.nlu.understanding import Understanding

LAMP = """
nlu:
- intent: lamp
  examples: |
    - turn on the [kitchen](room) lamp
    - switch the [hall](room) lamp on
    - lamp on in the [office](room)
    - please turn on the lamp
- intent: goodbye
  examples: |
    - bye
    - see you later
- lookup: room
  examples: |
    - boot room
"""


def pipeline(*components, nlu=LAMP):
    config = "pipeline:\n" + "".join(f"- {component}\n" for component in components)
    return {"data/nlu.yml": nlu, "config.yml": config}


def test_one_intent_still_rejects(train_files):
    _, bundle = train_files({"data/nlu.yml": LAMP.partition("- intent: goodbye")[0]})
    parse = Understanding(bundle).parse
    assert parse("switch on the office lamp").intent.name == "lamp"
    for text in ("what a nice day", "brrk zzof", "42", "turn left", "order me a sandwich"):
        assert parse(text).intent.name == "nlu_fallback", text


def test_chinese_with_or_without_spaces(train_files):
    rooms = ("厨房", "卧室", "客厅")
    nlu = "nlu:\n" + "".join(
        f"- intent: {intent}\n  examples: |\n"
        + "".join(f"    - {form.format(f'[{room}](room)')}\n" for form in forms for room in rooms)
        for intent, forms in {
            "on": ("打开{}的灯", "请把{}的灯打开"),
            "off": ("关掉{}的灯", "请把{}的灯关掉"),
        }.items()
    )
    parse = Understanding(train_files({"data/nlu.yml": nlu, "config.yml": "language: zh"})[1]).parse
    joined, spaced = parse("请打开厨房的灯。"), parse("请 打开 厨 房 的 灯")
    assert joined.intent == spaced.intent
    assert joined.intent.name == "on"
    assert [(e.value, e.start, e.end) for e in joined.entities] == [("厨房", 3, 5)]
    assert [(e.value, e.start, e.end) for e in spaced.entities] == [("厨房", 5, 8)]
    assert [(f.intent, f.negated) for f in parse("不要打开厨房的灯").frames] == [("on", True)]


def test_a_seed_fixes_the_bundle(train_files):
    files = pipeline("{name: DIETClassifier, epochs: 5}")
    first, again, other = (train_files(files, seed=seed)[1].manifest for seed in (1, 1, 2))
    assert first == again
    assert first.checksums != other.checksums


def test_intents_only(train_files):
    _, bundle = train_files(
        pipeline("{name: DIETClassifier, entity_recognition: false, epochs: 60}")
    )
    parse = Understanding(bundle).parse("turn on the hall lamp")
    assert (parse.intent.name, parse.entities) == ("lamp", ())


def test_entities_from_diet_and_intents_from_logistic_regression(train_files):
    diet = "{name: DIETClassifier, intent_classification: false, epochs: 100}"
    _, bundle = train_files(pipeline(diet, "name: LogisticRegressionClassifier"))
    parse = Understanding(bundle).parse("turn on the hall lamp")
    assert (parse.intent.name, [entity.value for entity in parse.entities]) == ("lamp", ["hall"])


def test_keywords_and_lookup_extraction(train_files):
    _, bundle = train_files(pipeline("name: KeywordIntentClassifier", "name: RegexEntityExtractor"))
    parse = Understanding(bundle).parse
    assert parse("well, bye for now").intent.name == "goodbye"
    assert parse("byelaws").intent.name == "nlu_fallback"
    (entity,) = parse("bye to the Boot Room").entities
    assert (entity.value, entity.extractor) == ("boot room", "RegexEntityExtractor")


def test_an_explicit_threshold_applies(train_files):
    strict = "{name: FallbackClassifier, threshold: 0.99}"
    _, bundle = train_files(pipeline("name: LogisticRegressionClassifier", strict))
    parse = Understanding(bundle).parse("would you turn that lamp on for us")
    assert (parse.intent.name, parse.intent_ranking[0].name) == ("nlu_fallback", "lamp")
    assert 0.5 < parse.intent_ranking[0].confidence < 0.99


def test_word_vectors_teach_words_that_no_example_has(train_files):
    random = np.random.default_rng(0)
    lines = [
        " ".join([word, *map(str, centre + random.normal(0, 0.05, 16))])
        for group in ("lamp lantern", "bye farewell later", "the", "on", "turn", "you", "see", "in")
        for centre in [random.normal(size=16)]
        for word in group.split()
    ]
    files = pipeline(
        "{name: WordVectorFeaturizer, source: vectors.txt}",
        "{name: DIETClassifier, connection_density: 0.5, epochs: 60}",
    )
    parse = Understanding(train_files(files | {"vectors.txt": "\n".join(lines)})[1]).parse
    assert parse("farewell").intent_ranking[0].name == "goodbye"
    assert parse("lantern").intent_ranking[0].name == "lamp"


def test_the_documented_component(train_files, checkout):
    page = (
        (checkout / "docs/understanding.md")
        .read_text("utf-8")
        .partition("## Your own component")[2]
    )
    code, config = (page.split(f"```{kind}\n")[1].split("```")[0] for kind in ("python", "yaml"))
    config = config.replace("DIETClassifier", "LogisticRegressionClassifier")
    folder, bundle = train_files({"data/nlu.yml": LAMP, "config.yml": config, "urgency.py": code})
    text = "turn on the lamp quickly"
    assert [e.value for e in Understanding(bundle, folder=folder).parse(text).entities] == [
        "quickly"
    ]
    assert Understanding(bundle).parse(text).entities == ()

    # Whatever a component does, the intent names only a command to carry out.
    head = "from dataclasses import replace\nclass Urgency:\n  def __init__(self, words): pass\n"
    for change, intent, reason in (
        ("intent=p.intent_ranking[0]", "nlu_fallback", "negated"),
        ("frames=(replace(p.frames[0], negated=False),)", "lamp", None),
    ):
        code = f"{head}  def process(self, p): return replace(p, {change})\n"
        (folder / "urgency.py").write_text(code)
        parse = Understanding(bundle, folder=folder).parse("don't turn on the lamp")
        assert (parse.intent.name, parse.reason) == (intent, reason)

    (folder / "urgency.py").write_text("class Urgency: pass\n")
    with pytest.raises(DunnockError, match=r"urgency\.py: cannot load Urgency"):
        Understanding(bundle, folder=folder)


@pytest.mark.parametrize(("language", "day"), [("en", "03-05"), ("en-GB", "05-03")])
def test_the_languages_region_decides_the_order_of_a_date(train_files, language, day):
    nlu = "nlu: [{intent: book, examples: '- book it'}, {intent: greet, examples: '- hello'}]"
    pipeline = "[name: KeywordIntentClassifier, name: DucklingEntityExtractor]"
    files = {"data/nlu.yml": nlu, "config.yml": f"language: {language}\npipeline: {pipeline}"}
    (time,) = Understanding(train_files(files)[1]).parse("book it on 3/5/2040").entities
    assert time.value.startswith(f"2040-{day}")
