"""Rules and stories: unfolding, contradictions, memoization and scoring."""

import subprocess
import sys

import pytest

from dunnock import Assistant
from dunnock.dialogue.compiling.contradictions import find_contradictions
from dunnock.errors import ProjectError
from dunnock.evaluation.stories import score_stories
from dunnock.project.reader import read_project, read_tests
from dunnock_training.train import train

DOMAIN = """
intents: [a, b, c, d, faq]
entities: [mood]
slots:
  mood: {type: categorical, values: [good, bad], mappings: [{type: from_entity, entity: mood}]}
responses: {utter_a: [text: A], utter_b: [text: B], utter_c: [text: C], utter_faq: [text: FAQ]}
"""
FAQ = "rules: [{rule: faq, steps: [intent: faq, action: utter_faq]}]\n"
STORY = "stories: [{story: ab, steps: [intent: a, action: utter_a, intent: b, action: utter_b]}]\n"
PARDON = "Sorry, I didn't understand that."


def test_a_story_survives_any_number_of_rule_turns(build, says):
    assert says(build(DOMAIN, FAQ + STORY), "/a", *["/faq"] * 100, "/b") == "B"


def test_only_augmented_memoization_starts_a_story_anew(build, says):
    augmented = "policies: [{name: RulePolicy}, {name: AugmentedMemoizationPolicy}]"
    assert says(build(DOMAIN, STORY), "/a", "/b", "/a") == PARDON
    assert says(build(DOMAIN, STORY, augmented), "/a", "/b", "/a", "/b") == "B"


def test_the_more_specific_rule_wins(build, says):
    assistant = build(
        DOMAIN,
        """
        rules:
        - {rule: any, steps: [intent: a, action: utter_a]}
        - {rule: first, conversation_start: true, steps: [intent: b, action: utter_c]}
        - {rule: later, steps: [intent: b, action: utter_b]}
        - {rule: glum, condition: [slot_was_set: [mood: bad]], steps: [intent: a, action: utter_b]}
        """,
    )
    messages = ["/b", "/b", '/a{"mood": "good"}', '/a{"mood": "BAD"}']
    assert [says(assistant, message) for message in messages] == ["C", "B", "A", "B"]


def test_checkpoints_or_steps_and_cycles_unfold(build, says):
    assistant = build(
        DOMAIN,
        """
        stories:
        - {story: open, steps: [or: [intent: a, intent: d], action: utter_a, checkpoint: hub]}
        - {story: again, steps: [checkpoint: hub, intent: b, action: utter_b, checkpoint: hub]}
        - {story: close, steps: [checkpoint: hub, intent: c, action: utter_c]}
        """,
    )
    assert says(assistant, "/d", "/b", "/b", "/c") == "C"
    assert says(assistant, "/restart", "/a", "/c") == "C"
    assert says(assistant, "/restart", "/c") == PARDON


def branching(levels):
    stories = ["- {story: open, steps: [intent: a, action: utter_a, checkpoint: c0]}"]
    stories += [
        f"- {{story: {i}{n}, steps: [checkpoint: c{n}, intent: {i}, "
        f"action: utter_a, checkpoint: c{n + 1}]}}"
        for n in range(levels)
        for i in "abc"
    ]
    return "\n".join(["stories:", *stories])


@pytest.mark.parametrize(
    "data",
    [
        branching(40),
        f"stories: [{{story: s, steps: [{'or: [intent: a, intent: b], action: utter_a, ' * 60}]}}]",
    ],
    ids=["checkpoints", "or"],
)
def test_an_explosion_is_refused(write_project, data):
    project = read_project(write_project(DOMAIN, data))
    (problem,) = find_contradictions(project)
    assert "multiply" in problem.message and problem.source.line


def test_a_contradiction_names_both_places_and_stops_training(write_project):
    rule = "rules:\n- {rule: other, steps: [intent: b, action: utter_c]}\n"
    project = read_project(write_project(DOMAIN, rule + STORY))
    (problem,) = find_contradictions(project)
    assert problem.source.line == 3 and "all.yml:2" in problem.message and problem.suggestion
    with pytest.raises(ProjectError, match="utter_c"):
        train(project)


@pytest.mark.parametrize(
    ("rule", "finding"),
    [
        ("[intent: faq, action: utter_a]", "but the rule 'faq'"),
        ("[intent: a, action: utter_a, intent: b, action: utter_b]", "more than one user turn"),
        ("[intent: a, action: utter_faq, slot_was_set: [mood: bad]]", "sets mood"),
    ],
)
def test_faulty_rules_are_reported(write_project, rule, finding):
    data = FAQ.replace("}]\n", f"}}, {{rule: second, steps: {rule}}}]")
    problems = find_contradictions(read_project(write_project(DOMAIN, data)))
    assert any(finding in problem.message for problem in problems)


def test_finding_contradictions_needs_no_tensorflow():
    script = "import sys, dunnock.dialogue.compiling.contradictions\n"
    script += "sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_test_stories_are_scored_with_the_step_that_went_wrong(build, tmp_path):
    assistant, file = build(DOMAIN, FAQ + STORY), tmp_path / "test_stories.yml"
    file.write_text(
        "stories:\n"
        "- {story: good, steps: [intent: a, action: utter_a, intent: faq, action: utter_faq]}\n"
        "- story: bad\n  steps:\n  - intent: faq\n  - action: utter_b\n"
    )
    score = score_stories(assistant, read_tests([file], assistant.domain).stories)
    assert (score.passed, score.total) == (1, 2)
    (failure,) = score.failures
    assert (failure.source.line, failure.expected, failure.predicted) == (6, "utter_b", "utter_faq")


@pytest.mark.parametrize(
    ("mapping", "text", "passed"),
    [
        ("", "[fine](mood)", 0),
        (", {type: from_text}", "[fine](mood)", 1),
        (", {type: from_text}", "I am [fine](mood)", 0),
    ],
)
def test_a_marked_value_must_reach_its_slot(build, tmp_path, mapping, text, passed):
    assistant = build(DOMAIN.replace("entity: mood}", "entity: mood}" + mapping), FAQ)
    (file := tmp_path / "test.yml").write_text(f"stories: [{{story: s, steps: [user: '{text}']}}]")
    score = score_stories(assistant, read_tests([file], assistant.domain).stories)
    assert [step.predicted for step in score.misunderstood] == ["no mood"] * (1 - passed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "total", "missed"),
    [
        ("financial-demo", 48, []),
        ("helpdesk-assistant", 12, []),
        # A known miss: a Dutch remark that holds an intent's keyword is accepted, not rejected.
        ("virtual-coach", 10, ["Test fallback in sentence with keyword"]),
    ],
)
def test_real_projects_train_unedited_and_pass_their_stories(shared, name, total, missed):
    project = read_project(shared / "rasa_projects" / name)
    stories = read_tests([project.folder / "tests"], project.domain).stories
    score = score_stories(Assistant(train(project)), stories)
    assert [failure.story for failure in score.failures] == missed
    assert (score.passed, score.total) == (total - len(missed), total)


def test_a_story_may_open_with_an_action_that_a_rule_chooses(build, says):
    story = "stories: [{story: more, steps: [action: utter_faq, intent: b, action: utter_b]}]"
    policies = (
        "[{name: RulePolicy}, {name: AugmentedMemoizationPolicy}, {name: TEDPolicy, epochs: 1}]"
    )
    assistant = build(DOMAIN, FAQ + story, f"policies: {policies}")
    assert says(assistant, "/faq", "/faq", "/b") == "B"
    assert assistant.tracker()["events"][-3]["policy"] == "MemoizationPolicy"
