"""Why a message is held back, and what actions and users are told."""

from dataclasses import replace

import pytest

from dunnock import Assistant, Effect, Focus, Refused, Remind, Say
from dunnock.dialogue.policies.model import MODEL_PART, DialogueModel
from dunnock.records import Reason

from .talk import effects_of


def test_an_effect_that_nothing_can_receive_is_refused(courier):
    turn = courier.respond("he has collapsed", delivers_effects=False)
    assert [effect.name for effect in turn.effects if effect.name != "stop"] == []
    assert (turn.replies[0].text, turn.parse.reason) == (
        "Sorry, I couldn't do that.",
        Reason.NO_RECEIVER,
    )
    courier.add_effect_handler(lambda effect: None)
    assert courier.respond("he has collapsed", delivers_effects=False).effects == (Effect("call"),)


@pytest.mark.parametrize(("effect", "is_caused"), [("go", False), ("start_timer", True)])
def test_a_reminder_excuses_no_marked_effect_from_needing_a_receiver(small, effect, is_caused):
    robot = small(action_fall=lambda _: [Effect(effect), Remind("blocked", 60), "Done."])
    turn = robot.trigger("fall", delivers_effects=False)
    assert (Effect(effect) in turn.effects) is is_caused
    assert (turn.replies[0].text == "Done.") is is_caused


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        (["qwzx plmf"], Reason.UNSURE),
        (["don't clean room 5"], Reason.NEGATED),
        (["water room 5"], Reason.NEEDS_YES),
        (["water room 5", "no"], Reason.WITHDRAWN),
        (["water room 5", "yes, after lunch"], Reason.NOT_PLAIN),
        (["drive", "yes"], Reason.NOTHING_ASKED),
        (["tell me a joke"], None),
    ],
)
def test_each_refusal_has_its_reason(courier, messages, reason):
    *_, explanation = map(courier.explain, messages)
    assert explanation.reason is explanation.turn.parse.reason is reason


def test_overheard_talk_is_ignored_unless_it_is_a_clear_command(courier):
    turn = courier.respond("qwzx plmf", overheard=True)
    assert (turn.replies, turn.parse.reason) == ((), Reason.OVERHEARD)
    assert courier.respond("tell me a joke", overheard=True).replies


def test_say_that_again_repeats_words_and_no_effect(courier, says, clock):
    assert says(courier, "what did you say") == "I have nothing to repeat."
    courier.respond("he has collapsed")
    courier.respond("qwzx plmf")
    turn = courier.respond("could you say that again please")
    assert (turn.effects, turn.replies[0].text) == ((), "I'm calling for help.")
    clock.now += 121
    assert says(courier, "pardon") == "I have nothing to repeat."


def test_an_action_gets_the_text_the_last_reply_and_the_focus(robot, heard, clock):
    seen = []

    def note(context):
        seen.append((context.text, context.last_reply and context.last_reply.text, context.focus))

    assistant = robot(action_switch_on=note, action_halt=lambda _: Focus({"lamp": 2}, 10))
    again = heard("and again", "switch_on")
    for message in (
        heard("hall on", "switch_on", ("room", "hall")),
        "/joke",
        again,
        "/halt",
        again,
    ):
        assistant.respond(message)
    clock.now += 121
    assistant.respond(again)
    assert seen == [
        ("hall on", None, {}),
        ("and again", "Knock knock.", {"room": "hall"}),
        ("and again", "Done.", {"lamp": 2}),
        ("and again", None, {}),
    ]


def test_a_timer_and_its_effect_stand_or_fall_together(robot, tmp_path):
    outputs = [Effect("start_timer"), Remind("timer_done", 60, keep=True), "Timer set."]
    refusing = robot(action_set_timer=lambda _: outputs, on_effect=lambda _: False)
    refusing.respond("/set_timer")
    assert refusing.seconds_until_reminder() is None

    handled = []
    full = robot(action_set_timer=lambda _: outputs, on_effect=handled.append, state=tmp_path)
    (tmp_path / ".reminders.state.tmp").symlink_to("/dev/full")
    turn = full.respond("/set_timer")
    assert (turn.effects, handled, turn.replies[0].text) == ((), [], "Sorry, I couldn't do that.")


def test_an_apology_may_be_a_response(robot, says):
    def refuse(context):
        raise Refused(Say("utter_noted", note="no"))

    assert says(robot(action_switch_on=refuse), "/switch_on") == "Noted: no"


@pytest.mark.parametrize(
    ("language", "yes", "no", "stop", "sorry"),
    [
        ("de", "ja bitte", "nee", "bitte anhalten", "Entschuldigung"),
        ("fr", "oui, s'il vous plaît", "non merci", "arrête-toi", "Pardon"),
        ("es", "sí, claro", "mejor no", "para, por favor", "Perdón"),
        ("it", "va bene", "no grazie", "fermati", "Mi scusi"),
        ("nl", "ja graag", "liever niet", "sta stil", "Sorry, dat"),
    ],
)
def test_other_languages_answer_with_no_intents_for_it(build, says, language, yes, no, stop, sorry):
    assistant = build(
        "{intents: [go], actions: [action_go], effects: [go: {confirm: true, task: true}]}",
        "rules: [{rule: go, steps: [intent: go, action: action_go]}]",
        f"{{language: {language}, policies: [name: RulePolicy]}}",
        actions={"action_go": lambda context: Effect("go")},
    )
    assert effects_of(assistant, "/go", no, yes) == []
    assert effects_of(assistant, "/go", yes, stop) == [Effect("go"), Effect("stop")]
    assert says(assistant, "qwzx").startswith(sorry)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("water the plants in room 5 if it stays dry", Reason.CONDITION),
        ("my boss said water the plants in room 5", Reason.REPORTED),
    ],
)
def test_a_doubted_command_runs_no_action_until_its_yes(courier, message, reason):
    turn = courier.respond(message)
    assert (turn.parse.reason, turn.actions, turn.slots["room"]) == (reason, (), None)
    assert turn.replies[-1].text.endswith("?")
    assert courier.respond("yes").actions[0] == "water_form"


@pytest.mark.parametrize(("marks", "effects"), [("{urgent: true}", [Effect("beep")]), ("{}", [])])
def test_only_an_urgent_effect_can_follow_a_rejected_message(build, heard, marks, effects):
    robot = build(
        f"intents: [nlu_fallback]\neffects: [beep: {marks}]\nactions: [action_beep]",
        "rules: [{rule: lost, steps: [intent: nlu_fallback, action: action_beep]}]",
        actions={"action_beep": lambda _: Effect("beep")},
    )
    assert effects_of(robot, heard("aargh", "nlu_fallback")) == effects


def test_a_stop_that_holds_a_forms_last_value_does_not_submit_it(build, heard):
    robot = build(
        """
        intents: [go, stop]
        entities: [room]
        slots: {room: {type: any, mappings: [{type: from_entity, entity: room}]}}
        forms: {go_form: {required_slots: [room]}}
        responses: {utter_ask_room: [text: "Where?"]}
        actions: [action_go]
        """,
        """
        rules:
        - {rule: ask, steps: [intent: go, action: go_form, active_loop: go_form]}
        - rule: go
          condition: [active_loop: go_form]
          steps: [action: go_form, active_loop: null, action: action_go]
        """,
        actions={"action_go": lambda _: Effect("go")},
    )
    stop = heard("stop, that is the cellar", "stop", ("room", "cellar"))
    assert effects_of(robot, "/go", stop) == [Effect("stop")]


def test_a_learned_policys_guess_at_a_confirmed_action_has_no_effect(build):
    """TED is taught to unlock at `push`, and the gate is then told that no story does so."""
    bundle = build(
        "intents: [unlock, affirm, push]\nresponses: {utter_sure: [text: 'Sure?']}\n"
        "actions: [action_unlock]",
        """
        stories:
        - {story: a, steps: [intent: unlock, action: utter_sure, intent: affirm, action: action_unlock]}
        - {story: b, steps: [intent: push, action: action_unlock]}
        """,  # noqa: E501
        "policies: [{name: TEDPolicy}]",
    ).bundle
    model = replace(bundle.record(MODEL_PART, DialogueModel), confirmed_actions=("action_unlock",))
    actions = {"action_unlock": lambda _: Effect("unlock")}
    assert effects_of(Assistant(bundle, actions=actions), "/push") == [Effect("unlock")]
    wary = Assistant(bundle.changed({MODEL_PART: model}, "int8"), actions=actions)
    assert effects_of(wary, "/push") == []
    assert effects_of(wary, "/restart", "/unlock", "/affirm") == [Effect("unlock")]
