"""Several commands in one sentence."""

from dataclasses import replace
from random import Random

import pytest

from dunnock import Effect, Refused
from dunnock.records import Entity, Frame, Intent, Parse

HALL = ("switch_on", "hall light on", {"room": "hall"})
PORCH = ("switch_on", "porch light on", {"room": "porch"})
VAGUE = ("switch_on", "bed light on", {"room": ("bedroom one", "bedroom two")})
BOOK = ("book", "book the den", {"room": "den"})
FOUR = ("inform", "for four", {"number": 4})
UNLOCK, YES, NO = ("unlock", "unlock the door"), ("affirm", "yes"), ("deny", "no")
STOP, HALT, JOKE = ("stop", "stop"), ("halt", "halt"), ("joke", "tell a joke")


def sentence(*commands):
    """A parse of (intent, words, entities) joined by "and". Words with "don't" are negated."""
    frames, start = [], 0
    for intent, words, *values in commands:
        span = start, start + len(words)
        entities = tuple(
            Entity(name, *span, value, "test", candidates=value if type(value) is tuple else ())
            for name, value in dict(*values).items()
        )
        frames.append(Frame(intent, "don't" in words, *span, entities))
        start = span[1] + len(" and ")
    text = " and ".join(command[1] for command in commands)
    entities = tuple(entity for frame in frames for entity in frame.entities)
    return Parse(text, Intent(frames[0].intent, 1.0), (), entities, tuple(frames))


def done(turn):
    return [effect.data.get("room") or effect.name for effect in turn.effects]


def said(turn):
    return " ".join(reply.text for reply in turn.replies)


def refuse_hall(effect):
    if effect.data.get("room") == "hall":
        raise Refused("The bulb is out.")


def test_commands_run_in_order_each_with_its_own_entities(robot):
    turn = robot().respond(sentence(PORCH, JOKE, HALL))
    assert (done(turn), said(turn)) == (["porch", "hall"], "Done. Knock knock. Done.")


def test_only_the_negated_command_is_left_out(robot):
    turn = robot().respond(sentence(("switch_on", "don't light the den", {"room": "den"}), HALL))
    assert (done(turn), said(turn)) == (["hall"], "All right, I won't. Done.")


def test_each_command_has_its_own_retrieval_intent(robot):
    parse = sentence(("faq", "your name"), ("faq", "your hours"))
    names = zip(parse.frames, ("faq/name", "faq/hours"), strict=True)
    frames = tuple(replace(frame, retrieval_intent=name) for frame, name in names)
    assert said(robot().respond(replace(parse, frames=frames))) == "Dunnock. Nine to five."


def test_a_failure_drops_the_rest(robot):
    turn = robot(on_effect=refuse_hall).respond(sentence(HALL, PORCH))
    assert done(turn) == []
    assert said(turn) == "The bulb is out. I haven't done this part: porch light on."


def test_a_command_that_no_policy_follows_drops_the_rest(robot):
    turn = robot().respond(sentence(("arrived", "we are here"), PORCH))
    assert done(turn) == [] and said(turn).endswith("this part: porch light on.")


@pytest.mark.parametrize(
    ("command", "question", "answer", "effect"),
    [
        (BOOK, "For how many?", FOUR, "book"),
        (UNLOCK, "Are you sure?", YES, "unlock"),
        (VAGUE, "Did you mean bedroom one or bedroom two?", ("inform", "the last"), "bedroom two"),
    ],
)
def test_later_commands_wait_for_the_answer(robot, command, question, answer, effect):
    assistant = robot()
    turn = assistant.respond(sentence(PORCH, command, HALL))
    assert done(turn) == ["porch"] and assistant.awaits_answer()
    assert said(turn) == f"Done. This part will have to wait: hall light on. {question}"
    assert done(assistant.respond(sentence(answer, PORCH))) == [effect, "hall", "porch"]
    assert "hall" not in done(assistant.respond(sentence(answer)))


def test_commands_wait_through_several_questions_and_a_mumble(robot, heard, says):
    assistant = robot()
    assistant.respond(sentence(("book", "book"), HALL))
    assistant.respond(heard("mm hm hm", "nlu_fallback"))
    assert says(assistant, '/inform{"room": "den"}') == "For how many?"
    assert done(assistant.respond(sentence(FOUR))) == ["book", "hall"]


@pytest.mark.parametrize("first", [UNLOCK, BOOK, VAGUE])
@pytest.mark.parametrize("instead", [NO, JOKE, PORCH, STOP])
def test_anything_but_an_answer_drops_what_waits(robot, first, instead):
    assistant = robot()
    assistant.respond(sentence(first, HALL))
    turns = [assistant.respond(sentence(command)) for command in (instead, YES, FOUR)]
    assert not any("hall" in done(turn) for turn in turns)
    assert "I haven't done this part: hall light on." in said(turns[0])


@pytest.mark.parametrize(("seconds", "is_told"), [(31, True), (600, False)])
def test_a_late_answer_releases_nothing(robot, clock, seconds, is_told):
    assistant = robot()
    assistant.respond(sentence(BOOK, HALL))
    clock.now += seconds
    turn = assistant.respond(sentence(FOUR))
    assert done(turn) == ["book"] and ("hall" in said(turn)) == is_told


@pytest.mark.parametrize(
    "meanwhile",
    [lambda a: a.interrupt(), lambda a: a.end_conversation(), lambda a: a.trigger("timer_done")],
)
def test_nothing_waits_through_a_stop_an_event_or_a_change_of_visitor(robot, meanwhile):
    assistant = robot()
    assistant.respond(sentence(UNLOCK, HALL))
    meanwhile(assistant)
    assert "hall" not in done(assistant.respond(sentence(YES)))


@pytest.mark.parametrize("first", [UNLOCK, BOOK, VAGUE, HALL])
def test_stop_runs_whatever_holds_up_the_sentence(robot, first):
    assistant = robot(on_effect=refuse_hall)
    turn = assistant.respond(sentence(first, PORCH, HALT))
    assert turn.effects == (Effect("halt"),)
    assert said(turn).endswith("porch light on.") and "?" not in said(turn)
    assert not assistant.awaits_answer()
    assert not any(assistant.respond(sentence(answer)).effects for answer in (YES, FOUR))


def test_a_stop_beside_the_answer_drops_what_waits(robot):
    assistant = robot()
    assistant.respond(sentence(BOOK, HALL))
    assert done(assistant.respond(sentence(FOUR, HALT))) == ["book", "halt"]


def test_stop_does_not_wait_for_a_question_about_a_later_command(robot):
    turn = robot().respond(sentence(HALT, VAGUE))
    assert done(turn) == ["halt"] and said(turn).endswith("?")


def test_an_interruption_may_have_several_commands(robot):
    assert done(robot().interrupt(sentence(HALT, HALL))) == ["halt", "hall"]


@pytest.mark.parametrize("prompt", ["Are you sure?", "Say so if you are sure."])
@pytest.mark.parametrize("consent", ["affirm", "go_ahead"])
def test_no_one_agrees_to_a_question_before_hearing_it(build, robot, robot_files, prompt, consent):
    domain, data = (text.replace("affirm", consent) for text in robot_files)
    assistant = robot(build(domain.replace("Are you sure?", prompt), data).bundle)
    turn = assistant.respond(sentence(UNLOCK, (consent, "go ahead")))
    assert (done(turn), said(turn)) == ([], prompt)
    assert done(assistant.respond(f"/{consent}")) == ["unlock"]


@pytest.mark.parametrize(
    "commands",
    [(("affirm", "okay"), JOKE), (YES, NO), (YES, ("unlock", "don't unlock it")), (JOKE, YES)],
)
def test_a_yes_that_is_not_plainly_the_answer_confirms_nothing(robot, commands):
    assistant = robot()
    assistant.respond("/unlock")
    assert not assistant.respond(sentence(*commands)).effects


def test_a_waiting_yes_answers_no_later_question(robot):
    assistant = robot()
    assistant.respond(sentence(BOOK, UNLOCK, YES))
    turn = assistant.respond(sentence(FOUR, YES))
    assert done(turn) == ["book"] and said(turn).endswith("Are you sure?")


def test_a_sentence_can_take_back_its_own_command(robot):
    assistant = robot()
    turn = assistant.respond(sentence(UNLOCK, ("unlock", "don't unlock it"), HALL))
    assert (done(turn), said(turn)) == (["hall"], "All right, I won't. Done.")
    assert not assistant.respond(sentence(YES)).effects


def test_a_greeting_that_ends_in_a_question_holds_nothing_up(build, robot, robot_files):
    domain, data = robot_files
    assistant = robot(build(domain.replace("Hello.", '"How can I help?"'), data).bundle)
    assert done(assistant.respond(sentence(("greet", "hi"), HALL))) == ["hall"]
    assert not assistant.awaits_answer()


def test_dictated_text_stays_whole(robot):
    assistant = robot()
    assistant.respond("/leave_note")
    turn = assistant.respond(sentence(JOKE, HALL))
    assert (done(turn), said(turn)) == ([], "Noted: tell a joke and hall light on")


def test_an_answer_may_fill_two_slots_but_another_command_fills_none(robot):
    assistant = robot()
    assert said(assistant.respond(sentence(("book", "book"), HALL))).endswith("Which room?")
    turn = assistant.respond(sentence(("inform", "the den", {"room": "den"}), FOUR))
    assert said(turn) == "Booked the den for 4. Done."


def test_in_any_conversation_stop_runs_and_only_a_leading_yes_unlocks(robot, clock):
    random, assistant = Random(0), robot(on_effect=refuse_hall)
    pool = [HALL, PORCH, VAGUE, BOOK, FOUR, UNLOCK, YES, NO, HALT, JOKE, ("leave_note", "note")]
    pool += [("unlock", "don't unlock"), ("book", "don't book"), ("inform", "the first")]
    for _ in range(3000):
        clock.now += random.choice([1, 1, 1, 40])
        commands = random.choices(pool, k=random.randint(2, 4))
        effects = done(assistant.respond(sentence(*commands)))
        assert "halt" in effects or HALT not in commands[1:]
        assert "unlock" not in effects or commands[0] == YES
