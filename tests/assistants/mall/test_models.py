"""What the mall's models have learned, and what holds when they are wrong."""

import random
from collections import Counter

import numpy as np
import pytest

from dunnock.dialogue.compiling.contradictions import find_contradictions
from dunnock.dialogue.policies.learned import Guess, LearnedPolicy
from dunnock.evaluation.nlu import score_nlu
from dunnock.evaluation.stories import score_stories
from dunnock.project.reader import check_project, read_project, read_tests


@pytest.fixture(scope="module")
def project(checkout):
    return read_project(checkout / "models/mall")


@pytest.fixture(scope="module")
def sentences(project):
    by_intent = {}
    for example in project.nlu.examples:
        by_intent.setdefault(example.intent.partition("/")[0], []).append(example.text)
    return by_intent


def test_the_project_is_sound_and_small(project, sentences):
    assert check_project(project.folder) + find_contradictions(project) == []
    assert min(map(len, sentences.values())) >= 35
    assert (project.folder / "assistant.bundle").stat().st_size <= 6_000_000


def test_its_own_tests_pass(visit, project):
    tests = read_tests([project.folder / "tests"], project.domain)
    trained = {example.text.lower() for example in project.nlu.examples}
    assert not trained & {example.text.lower() for example in tests.examples}
    assert score_stories(visit.assistant, tests.stories).failures == ()
    assert score_nlu(visit.assistant.parse, tests.examples).intent_accuracy > 0.85


def test_ted_carries_any_conversation_and_moves_only_when_asked(visit, sentences):
    chance, guided, policies = random.Random(0), 0, Counter()
    intents = [*sentences, *["find_place", "affirm", "inform", "chat", "another"] * 3]
    visit.reply = ""
    for intent in chance.choices(intents, k=800):
        before, message = visit.reply, chance.choice(sentences[intent])
        visit.say(message)
        assert visit.reply, (before, message)
        assert "couldn't do that" not in visit.reply, (before, message)
        if any(effect.name == "guide" for effect in visit.effects):
            guided += 1
            question = {"affirm": "Shall I take you", "inform": "Where would you like to go?"}
            assert intent in ("guide", "resume") or question[intent] in before, (before, message)
        events = visit.assistant.tracker()["events"]
        policies.update({event.get("policy") for event in events[-8:]})
    assert guided > 10
    assert policies["TEDPolicy"] > policies["RulePolicy"]
    assert policies["fallback"] == 0


@pytest.mark.parametrize("opening", ["where is Inkwell", "when does Inkwell close", "guide me"])
def test_a_ted_that_always_chooses_to_guide_moves_nothing(visit, sentences, monkeypatch, opening):
    def always_guide(_policy, states, excluded):
        action = "action_guide" if states[-1].previous == "action_listen" else "action_listen"
        return Guess(action, 1.0, states, np.zeros(len(states)))

    chance = random.Random(0)
    answers = {"where is Inkwell": ["affirm", "resume"], "guide me": ["inform"]}  # "go ahead"
    for intent in sorted(sentences.keys() - {"guide", *answers.get(opening, ())}):
        for message in chance.sample(sentences[intent], 4):
            visit.assistant.end_conversation()
            visit.say(opening)
            with monkeypatch.context() as patch:
                patch.setattr(LearnedPolicy, "predict", always_guide)
                visit.say(message)
            assert "guide" not in [effect.name for effect in visit.effects], message
