"""REDP and the LSTM policy, explanations, and stories that give text in place of an intent."""

import pytest

from dunnock import Assistant, Effect
from dunnock.dialogue.compiling.contradictions import find_contradictions
from dunnock.dialogue.events import LISTEN
from dunnock.evaluation.stories import score_stories
from dunnock.project.reader import check_project, read_project
from dunnock_training.train import train

DOMAIN = """
intents: [taxi, hotel, inform, chat]
responses:
  utter_chat: [text: chat]
  utter_ask_date: [text: date]
  utter_ask_price: [text: price]
  utter_done_taxi: [text: taxi]
  utter_done_hotel: [text: hotel]
"""
STORIES = """
stories:
- story: taxi
  steps: [intent: taxi, action: utter_ask_date, intent: chat, action: utter_chat,
          action: utter_ask_date, intent: inform, action: utter_ask_price, intent: inform,
          action: utter_done_taxi]
- story: hotel
  steps: [intent: hotel, action: utter_ask_date, intent: inform, action: utter_ask_price,
          intent: chat, action: utter_chat, action: utter_ask_price, intent: inform,
          action: utter_done_hotel]
"""
TEXT_DOMAIN = """
intents: [greet]
responses:
  utter_hello: [text: Hello.]
  utter_near: [text: Two minutes on foot.]
  utter_hours: [text: Until nine.]
  utter_sure: [text: "Are you sure?"]
actions: [action_open]
"""
TEXT_STORIES = """
rules:
- {rule: greet, steps: [intent: greet, action: utter_hello]}
stories:
- {story: far, steps: [user: Is the bakery far from here?, action: utter_near]}
- {story: hours, steps: [user: How late is the bakery open?, action: utter_hours]}
- story: gate
  steps: [user: open the garden gate, action: utter_sure, user: go right ahead,
          action: action_open]
"""


@pytest.fixture(
    scope="module",
    params=[
        ("REDPPolicy", "int8"),
        ("LSTMPolicy", "int8"),
        pytest.param(("REDPPolicy", "float32"), marks=pytest.mark.slow),
        pytest.param(("LSTMPolicy", "float32"), marks=pytest.mark.slow),
    ],
    ids=" ".join,
)
def booker(request, write_project):
    name, quantization = request.param
    config = f"policies: [{{name: {name}, epochs: 100, augmentation: false}}]"
    project = read_project(write_project(DOMAIN, STORIES, config))
    return name, project, Assistant(train(project, quantization=quantization))


def test_a_recurrent_policy_follows_its_stories(booker):
    name, project, assistant = booker
    assert score_stories(assistant, project.stories).passed == 2
    decisions = assistant.explain("/taxi", "explained").decisions
    assert [(d.action, d.policy) for d in decisions] == [("utter_ask_date", name), (LISTEN, name)]
    assert bool(decisions[-1].attention) == (name == "REDPPolicy")


def test_redp_forgets_digressions_that_outlast_its_history(booker, says):
    name, _, assistant = booker
    if name != "REDPPolicy":
        pytest.skip("only REDP rewinds")
    says(assistant, "/taxi", "/chat", "/chat", "/chat", "/inform")
    last = assistant.explain("/inform")
    assert last.turn.actions == ("utter_done_taxi",)
    assert not any("chat" in step.label for step in last.decisions[0].attention)


def test_rules_are_explained_and_an_explained_turn_is_an_ordinary_one(robot):
    plain, explained = robot(), robot()
    for message in ("/book", "/joke", "/unlock", "/arrived"):
        explanation = explained.explain(message)
        assert explanation.turn == plain.respond(message)
        chosen = [d.action for d in explanation.decisions if d.action != LISTEN]
        assert tuple(chosen) == explanation.turn.actions
    (first, _) = robot().explain("/joke").decisions
    assert (first.policy, first.confidence, first.attention) == ("RulePolicy", 1.0, ())


@pytest.fixture(scope="module")
def by_text_bundle(build):
    config = "policies: [{name: RulePolicy}, {name: TEDPolicy, epochs: 20}]"
    return build(TEXT_DOMAIN, TEXT_STORIES, config).bundle


@pytest.fixture
def by_text(by_text_bundle):
    return Assistant(by_text_bundle, actions={"action_open": lambda _: Effect("open")})


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("is the bakery far from here", "Two minutes on foot."),
        ("Is it far from here?", "Two minutes on foot."),
        ("how late is it open", "Until nine."),
        ("/greet", "Hello."),
        ("purple monkeys", "Sorry, I didn't understand that."),
    ],
)
def test_ted_answers_text_that_is_like_a_story_s(by_text, says, text, reply):
    assert says(by_text, text) == reply


@pytest.mark.parametrize(
    ("messages", "opens"),
    [
        (["Please open the garden gate.", "go right ahead"], True),
        (["go right ahead"], False),
        (["open the garden gate", "don't go right ahead"], False),
        (["open the garden gate", "go right back"], False),
    ],
)
def test_text_causes_an_effect_only_where_a_story_has_it(by_text, messages, opens):
    effects = [effect for message in messages for effect in by_text.respond(message).effects]
    assert effects == [Effect("open")] * opens


def test_a_mere_resemblance_calls_no_custom_action(by_text_bundle, says):
    called = []
    assistant = Assistant(by_text_bundle, actions={"action_open": called.append})
    assert "understand" in says(assistant, "open the garden gate", "go right back")
    assert not called


def test_the_nlu_keeps_a_message_that_only_resembles_a_story_s_text(by_text, heard, says):
    assert says(by_text, heard("is the sky far from here", "greet")) == "Hello."
    assert says(by_text, heard("is the bakery far from here", "greet")) == "Two minutes on foot."


def test_text_stories_pass_as_tests_and_need_a_learned_policy(by_text, write_project):
    folder = write_project(TEXT_DOMAIN, TEXT_STORIES)
    assert score_stories(by_text, read_project(folder).stories).passed == 3
    problems = find_contradictions(read_project(folder))
    assert sum("text but no intent" in str(problem) for problem in problems) == 3


def test_a_second_learned_policy_is_reported(write_project):
    folder = write_project(DOMAIN, STORIES, "policies: [{name: REDPPolicy}, {name: TEDPolicy}]")
    assert read_project(folder).config.policies.learned.name == "REDPPolicy"
    assert any("REDPPolicy comes first" in str(problem) for problem in check_project(folder))
