"""Cross-validation, learning curves and comparisons."""

from collections import Counter

import numpy as np
import pytest

from dunnock.errors import DunnockError
from dunnock.schema.nlu_data import Example, FrameMark
from dunnock_training.studies.folds import Folds
from dunnock_training.studies.significance import fold_difference, paired_difference

EXAMPLES = [Example(f"{name} number {n}", name) for name in "abc" for n in range(ord(name) - 80)]
LINEAR = "pipeline: [name: LogisticRegressionClassifier]\n"


def held_out(folds):
    return [[e for group in folds.tested(fold) for e in group] for fold in range(folds.count)]


def test_folds_are_stratified_and_test_each_sentence_once():
    tested = held_out(Folds(EXAMPLES, "en", 5, 0))
    assert Counter(e for fold in tested for e in fold) == Counter(EXAMPLES)
    for intent in ("a", "b", "c", "abc"):
        sizes = [sum(e.intent in intent for e in fold) for fold in tested]
        assert max(sizes) - min(sizes) <= 1


def test_only_the_seed_changes_the_folds():
    def split(examples, seed):
        return [set(fold) for fold in held_out(Folds(examples, "en", 3, seed))]

    assert split(EXAMPLES, 1) == split(EXAMPLES[::-1], 1) != split(EXAMPLES, 2)


@pytest.mark.parametrize("seed", range(5))
def test_a_sentence_is_never_on_both_sides(seed):
    frames = FrameMark("a", 0, 10), FrameMark("b", 15, 25)
    twins = {
        Example("a number 5", "a"),
        Example("A number five!", "a"),
        Example("a  number 5", "b"),
        Example("a number 5 and b number 1", "a", frames=frames),
    }
    folds = Folds([*EXAMPLES, *sorted(twins, key=str)], "en", 3, seed)
    for fold, tested in enumerate(held_out(folds)):
        assert twins.isdisjoint(tested) or twins.isdisjoint(folds.trained(fold))


def test_smaller_shares_are_nested_and_keep_every_intent():
    folds = Folds([*EXAMPLES, Example("alone", "d")], "en", 3, 0)
    small, half, whole = (set(folds.trained(0, share)) for share in (0.01, 0.5, 1))
    assert small < half < whole
    assert sorted(example.intent for example in small) == list("abcd")
    assert folds.untested_intents == ("d",)
    with pytest.raises(DunnockError, match="3 folds need"):
        Folds(EXAMPLES[:2], "en", 3, 0)


def test_noise_seldom_passes_for_a_difference_and_a_real_one_is_found():
    random = np.random.default_rng(0)

    def side(accuracy):
        return [np.stack([random.random(200) < accuracy, np.ones(200)], 1) for _ in range(5)]

    def found(accuracy):
        return sum(
            fold_difference("", side(0.8), side(accuracy)).is_beyond_noise for _ in range(100)
        )

    assert found(0.8) <= 5
    assert found(0.95) >= 90


def test_a_few_stories_prove_nothing():
    passes = [True, False] * 10
    assert not paired_difference("", passes, passes).is_beyond_noise
    assert not paired_difference("", [False] * 5, [True] * 5).is_beyond_noise
    assert paired_difference("", [False] * 6, [True] * 6).is_beyond_noise


@pytest.fixture
def untrained(write_robot, tmp_path):
    (write_robot(tmp_path) / "config.yml").write_text(LINEAR + "policies: [name: RulePolicy]\n")
    nlu = tmp_path / "data/nlu.yml"
    nlu.write_text(nlu.read_text().replace("[", "").replace("](place)", ""))
    return tmp_path


def test_all_three_share_their_trainings_and_write_no_bundle(run, untrained):
    (other := untrained / "keywords.yml").write_text(
        "pipeline: [name: KeywordIntentClassifier]\npolicies: [name: MemoizationPolicy]\n"
    )
    studies = "--cross-validate", "--learning-curve", "--compare", other, "--folds", 3
    report = untrained / "report.html"
    finished = run("test", untrained, *studies, "--json", "--report", report, "--min-intent-f1", 1)
    record = finished.record
    assert finished.err.count("training on") == 3 * 5
    assert not list(untrained.glob("assistant.*"))
    assert record["nlu"]["examples"] == 42
    assert [fold["trained_on"] for fold in record["cross_validation"]["folds"]] == [28] * 3
    assert [point["trained_on"] for point in record["learning_curve"]] == [5, 7, 14, 28]
    accuracy, *_, stories = record["comparison"]["differences"]
    whole = record["learning_curve"][-1]
    assert accuracy["first"] == whole["intent_accuracy"] == record["nlu"]["intent_accuracy"]
    # Keywords know only the sentences that they were trained on, so any leak would show here.
    assert (accuracy["second"], accuracy["is_beyond_noise"]) == (0, True)
    assert (stories["first"], stories["second"], stories["is_beyond_noise"]) == (0, 1, False)
    assert finished.status == (record["nlu"]["intent_accuracy"] < 1)
    assert all(title in report.read_text() for title in ("Learning curve", "Comparison", "Folds"))


def test_studies_that_cannot_tell_anything_are_refused(run, untrained):
    for arguments, cause in [
        (("--compare", untrained / "config.yml"), "differ in no setting"),
        (("--compare", untrained / "missing.yml"), "no config file"),
        (("--cross-validate", "--folds", 50), "50 folds need"),
        (("--cross-validate", untrained / "tests"), "would ignore"),
        (("--folds", 3), "need --cross-validate"),
    ]:
        finished = run("test", untrained, *arguments)
        assert (finished.status, finished.out) == (2, "")
        assert cause in finished.err


def test_the_ways_through_one_story_are_one_piece_of_evidence(run, untrained):
    (other := untrained / "memory.yml").write_text(LINEAR + "policies: [name: MemoizationPolicy]\n")
    ways = ", ".join(["intent: greet"] * 6)
    stories = untrained / "tests/test_stories.yml"
    stories.write_text(f"stories: [{{story: hi, steps: [or: [{ways}], action: utter_hi]}}]")
    record = run("test", untrained, "--compare", other, "--json").record
    (passed,) = record["comparison"]["differences"]
    assert (passed["first"], passed["second"], passed["is_beyond_noise"]) == (0, 1, False)

    stories.write_text("stories: [{story: lost, steps: [checkpoint: nowhere, intent: greet]}]")
    assert "no test stories" in run("test", untrained, "--compare", other).err
