import pytest

from dunnock.schema.config import (
    ComponentConfig,
    Config,
    LearnedPolicyConfig,
    MemoizationConfig,
    PoliciesConfig,
    RulesConfig,
)


@pytest.mark.parametrize("config", [None, "", "recipe: default.v1\npipeline: null\npolicies: []"])
def test_defaults(read, config):
    project = read(config=config)
    assert (project.config, project.problems) == (Config(), ())


def test_honoured_settings(read):
    project = read(
        {"vectors.txt": "hello 0.1 0.2", "parts/shout.py": "raise SystemExit"},
        config="""
        language: en-GB
        pipeline:
        - name: WhitespaceTokenizer
        - {name: WordVectorFeaturizer, source: vectors.txt}
        - {name: DIETClassifier, epochs: 7, connection_density: 0.5, ranking_length: 3,
           pretrained: false}
        - {name: RegexEntityExtractor, use_regexes: false}
        - {name: DucklingEntityExtractor, dimensions: [time, number], timezone: Europe/London}
        - {name: FallbackClassifier, threshold: 0.6, ambiguity_threshold: 0.1}
        - {name: parts.shout.Shout, volume: 11}
        policies:
        - {name: AugmentedMemoizationPolicy, max_history: 4}
        - {name: rasa.core.policies.ted_policy.TEDPolicy, epochs: 9}
        - {name: RulePolicy, core_fallback_threshold: 0.4, restrict_rules: false}
        """,
    )
    nlu = project.config.nlu
    assert project.problems == ()
    assert project.config.language == "en"
    assert (nlu.diet.epochs, nlu.diet.connection_density, nlu.ranking_length) == (7, 0.5, 3)
    assert (nlu.extract_regexes, nlu.extract_lookups) == (False, True)
    assert (nlu.quantities, nlu.timezone) == (("time", "number"), "Europe/London")
    assert (nlu.threshold, nlu.ambiguity_threshold, nlu.word_vectors) == (0.6, 0.1, "vectors.txt")
    assert nlu.components == (ComponentConfig("parts.shout.Shout", {"volume": 11}),)
    assert project.config.policies == PoliciesConfig(
        RulesConfig(core_fallback_threshold=0.4, restrict_rules=False),
        MemoizationConfig(max_history=4, augmented=True),
        LearnedPolicyConfig(max_history=None, epochs=9),
    )


@pytest.mark.parametrize(
    ("pipeline", "classifier", "diet_intents", "entities"),
    [
        ("{name: DIETClassifier, entity_recognition: false}", "diet", True, False),
        ("{name: DIETClassifier, intent_classification: false}", "diet", False, True),
        ("name: LogisticRegressionClassifier", "logistic", False, False),
        ("name: SklearnIntentClassifier, name: CRFEntityExtractor", "logistic", False, True),
        ("name: KeywordIntentClassifier", "keyword", False, False),
        ("name: DIETClassifier, name: KeywordIntentClassifier", "diet", True, True),
        ("name: DucklingEntityExtractor", "diet", True, True),
    ],
)
def test_what_is_learned(read, pipeline, classifier, diet_intents, entities):
    nlu = read(config=f"pipeline: [{pipeline}]").config.nlu
    learned = nlu.classifier, nlu.diet.intent_classification, nlu.diet.entity_recognition
    assert learned == (classifier, diet_intents, entities)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("name: SpacyNLP", "warning: SpacyNLP is ignored. Sparse features"),
        ("name: ResponseSelector", "warning: ResponseSelector is ignored. The intent classifier"),
        ("{name: DIETClassifier, epoch: 5}", "'epoch' is ignored. Did you mean 'epochs'?"),
        ("{name: DIETClassifier, epochs: '${N}'}", "environment variables are not expanded"),
        (
            "{name: DucklingEntityExtractor, dimensions: time, url: x}",
            "'url' is ignored. Quantities are read in",
        ),
        ("{name: DucklingEntityExtractor, dimensions: [url]}", "The dimension 'url' is ignored"),
        (
            "{name: DucklingEntityExtractor, dimensions: time, timezone: ../x}",
            "time zone '../x' is unknown",
        ),
        ("{name: DIETClassifier, transformer_size: 256}", "DIET is not pre-trained. Remove it"),
        (
            "{name: LanguageModelFeaturizer, model_name: bert, model_weights: rasa/LaBSE}",
            "'rasa/LaBSE' are ignored. all-MiniLM-L6-v2 is used",
        ),
        ("{name: LanguageModelFeaturizer, folder: ../x}", "error: '../x' is not the name of a"),
        ("{name: WordVectorFeaturizer, source: org/encoder}", "use LanguageModelFeaturizer"),
        ("name: missing.Thing", "warning: missing.Thing is ignored. Its module is not"),
        ("name: old.Thing", "warning: old.Thing is ignored. It is written for Rasa"),
        ("name: DietClassifier", "error: There is no component 'DietClassifier'. Did you mean"),
        ("{name: FallbackClassifier, threshold: 70}", "error: 'threshold' cannot be 70"),
        ("{name: WordVectorFeaturizer, source: gone.txt}", "error: The word vectors 'gone.txt'"),
    ],
)
def test_what_is_not_honoured_is_reported(check, entry, expected):
    config = f"pipeline:\n- name: DIETClassifier\n- {entry}\n"
    (found,) = check({"old.py": "from rasa.engine import graph"}, config=config).splitlines()
    assert found.startswith("config.yml:3: ")
    assert expected in found


def test_data_that_no_policy_uses(check):
    found = check(
        config="policies: [name: TEDPolicy, name: UnexpecTEDIntentPolicy]",
        domain="intents: [greet]\nforms: {trip: {required_slots: []}}",
        stories="rules: [{rule: a, steps: [intent: greet, action: trip]}]",
    )
    assert "config.yml:1: warning: UnexpecTEDIntentPolicy is ignored" in found
    assert "data/stories.yml:1: warning: No policy follows the rules" in found
    assert "domain.yml:2: error: Forms need RulePolicy" in found


def test_a_quantity_that_the_language_lacks_is_reported(read):
    duckling = "{name: DucklingEntityExtractor, dimensions: [time, number]}"
    project = read(config=f"language: de\npipeline: [name: DIETClassifier, {duckling}]")
    assert project.config.nlu.quantities == ("number",)
    assert [problem.message for problem in project.problems] == ["The dimension 'time' is ignored."]
