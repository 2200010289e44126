import pytest

COUNTS = range(5, -1, -1)
DOMAIN = f"""
intents: [start, next, bot, stranger]
responses:
  utter_bot: [text: bot]
{"".join(f"  utter_count_{n}: [text: '{n}']{chr(10)}" for n in COUNTS)}
"""
SEEN = [(), (5,), (3,), (1,)]
UNSEEN = [(4,), (2,), (4, 2), (5, 4, 3, 2, 1), (4, 4), (2, 2, 2)]


def countdown(interruptions):
    """Messages and replies, with "are you a bot?" after each count that is listed."""
    for count in COUNTS:
        yield "start" if count == COUNTS[0] else "next", str(count)
        yield from [("bot", "bot")] * interruptions.count(count)


def stories():
    lines = ["stories:"]
    for interruptions in SEEN:
        lines += [f"- story: interrupted after {interruptions}", "  steps:"]
        for intent, reply in countdown(interruptions):
            action = "utter_bot" if reply == "bot" else f"utter_count_{reply}"
            lines += [f"  - intent: {intent}", f"  - action: {action}"]
    return "\n".join(lines)


def counts_down(assistant, says, interruptions):
    turns = countdown(interruptions)
    return all(says(assistant, f"/{i}", sender=str(interruptions)) == reply for i, reply in turns)


@pytest.fixture(scope="module")
def counter(build):
    return build(
        DOMAIN, stories(), "policies: [{name: TEDPolicy, max_history: 10}, {name: RulePolicy}]"
    )


@pytest.mark.parametrize("interruptions", SEEN + UNSEEN)
def test_ted_keeps_counting_through_interruptions_that_it_never_saw(counter, says, interruptions):
    assert counts_down(counter, says, interruptions)


def test_ted_does_not_guess_after_an_intent_that_no_story_has(counter):
    assert counter.respond("/stranger").actions == ("action_default_fallback",)


def test_ted_cannot_count_with_a_history_of_one(build, says):
    forgetful = build(DOMAIN, stories(), "policies: [{name: TEDPolicy, max_history: 1}]")
    assert not any(counts_down(forgetful, says, interruptions) for interruptions in UNSEEN)


def test_ted_shows_what_it_attended_to(counter, says):
    says(counter, "/start", "/bot", sender="watched")
    decision = counter.explain("/next", "watched").decisions[0]
    assert (decision.action, decision.policy) == ("utter_count_4", "TEDPolicy")
    assert [step.label for step in decision.attention] == [
        "start", "user: start", "robot: utter_count_5", "user: bot", "robot: utter_bot",
        "user: next",
    ]  # fmt: skip
    assert sum(step.weight for step in decision.attention) == pytest.approx(1, abs=1e-3)
    assert max(decision.attention[:-1], key=lambda step: step.weight).label.endswith("count_5")
