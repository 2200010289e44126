import gc
import subprocess
import sys
import threading

import pytest

from dunnock import (
    Assistant,
    DunnockError,
    Effect,
    FollowUp,
    Refused,
    Say,
    SetLoop,
    SetSlot,
    action,
)

APOLOGY = "Sorry, I couldn't do that."
LIGHT = '/switch_on{"room": "hall"}'


def texts(turn):
    return [reply.text for reply in turn.replies]


def test_an_action_returns_effects_replies_and_events(robot):
    def switch_on(context):
        yield Say("utter_booked", people=2)
        yield Effect("turn_on", {"room": context.entity("room"), "for": context.sender})
        yield SetSlot("people", 5)

    handled = []
    turn = robot(action_switch_on=switch_on, on_effect=handled.append).respond(LIGHT, "ann")
    assert handled == list(turn.effects) == [Effect("turn_on", {"room": "hall", "for": "ann"})]
    assert texts(turn) == ["Booked the hall for 2.", "Done."]
    assert turn.slots["people"] == 5


def test_an_action_may_be_a_coroutine(robot, says):
    async def switch_on(context):
        return ["Soon."]

    assert says(robot(action_switch_on=switch_on), LIGHT) == "Soon. Done."


def crash_after_an_effect(context):
    yield from (Effect("turn_on"), "It is on.", SetSlot("people", 1))
    raise RuntimeError


@pytest.mark.parametrize(
    "failing",
    [
        crash_after_an_effect,
        lambda context: sys.exit(),
        lambda context: [Effect("turn_on"), {"event": "slot"}],
        lambda context: [Effect("turn_on"), Say("utter_no_such_thing")],
        lambda context: [Effect("turn_on"), SetLoop("no_such_form")],
    ],
)
def test_a_failed_action_ends_the_turn_with_an_apology(robot, failing, says):
    assistant = robot(action_switch_on=failing)
    turn = assistant.respond(LIGHT)
    assert (texts(turn), turn.effects, turn.slots["people"]) == ([APOLOGY], (), None)
    assert says(assistant, "/greet") == "Hello."


def test_an_action_that_the_bundle_lacks_fails_like_any_other(robot_bundle, says):
    assert says(Assistant(robot_bundle), LIGHT) == APOLOGY


def test_a_late_effect_is_discarded(robot):
    release, returned, handled = threading.Event(), threading.Event(), []

    @action(seconds=0.02)
    def slow(context):
        release.wait()
        returned.set()
        return Effect("turn_on")

    assistant = robot(action_switch_on=slow, on_effect=handled.append)
    assert texts(assistant.respond(LIGHT)) == [APOLOGY]
    release.set()
    returned.wait()
    assert assistant.respond("/greet").effects == () and handled == []


def test_an_action_that_always_hangs_takes_few_threads(robot):
    release, calls = threading.Event(), []
    assistant = robot(action_switch_on=lambda c: calls.append(release.wait()), action_seconds=0.01)
    before = threading.active_count()
    assert all(texts(assistant.respond(LIGHT)) == [APOLOGY] for _ in range(30))
    assert threading.active_count() <= before + 4
    release.set()


def jam(effect):
    raise Refused("It is jammed.")


@pytest.mark.parametrize(
    ("handler", "said"),
    [(lambda e: False, APOLOGY), (lambda e: 1 / 0, APOLOGY), (jam, "It is jammed.")],
)
def test_the_robot_never_says_done_after_a_refused_effect(robot, handler, said):
    assistant = robot(action_switch_on=lambda c: ["On.", Effect("turn_on")], on_effect=handler)
    turn = assistant.respond(LIGHT)
    assert (texts(turn), turn.effects) == ([said], ())


def test_a_handler_cannot_start_a_turn_within_its_own(robot, says, caplog):
    assistant = robot(on_effect=lambda effect: assistant.trigger("halt"))
    assert says(assistant, LIGHT) == APOLOGY
    assert "inside the turn" in caplog.text


def test_effects_before_a_refused_one_are_reported(robot):
    assistant = robot(
        action_switch_on=lambda c: [Effect("a"), Effect("b"), Effect("c")],
        on_effect=lambda effect: effect.name != "b",
    )
    assert assistant.respond(LIGHT).effects == (Effect("a"),)


@pytest.mark.parametrize("effects", [[], [Effect("turn_on")]])
def test_a_loop_is_cut_off_without_repeating_an_effect(robot, says, effects):
    assistant = robot(action_switch_on=lambda c: [*effects, FollowUp("action_switch_on")])
    turn = assistant.respond(LIGHT)
    assert list(turn.effects) == effects and len(turn.actions) <= 10
    assert texts(turn) == [APOLOGY]
    assert says(assistant, "/greet") == "Hello."


def test_a_rule_may_repeat_an_effect_on_purpose(build):
    assistant = build(
        "{intents: [honk], actions: [action_beep]}",
        f"rules: [{{rule: honk, steps: [intent: honk, {'action: action_beep, ' * 12}]}}]",
        actions={"action_beep": lambda context: Effect("beep")},
    )
    assert len(assistant.respond("/honk").effects) == 12


def test_changing_a_slot_in_place_reaches_no_conversation(build):
    assistant = build(
        """
        intents: [add]
        slots: {basket: {type: list, initial_value: [], mappings: []}}
        actions: [action_add]
        """,
        "rules: [{rule: add, steps: [intent: add, action: action_add]}]",
        actions={"action_add": lambda context: context.slots["basket"].append("tea")},
    )
    assistant.respond("/add", "ann").slots["basket"].append("milk")
    assert assistant.respond("/add", "bob").slots["basket"] == []


@pytest.fixture
def folder(robot_bundle, tmp_path):
    robot_bundle.write(tmp_path / "assistant.bundle")
    return tmp_path


def test_a_folder_brings_its_actions_and_each_assistant_has_its_own_state(folder, says):
    (folder / "house.py").write_text("lit = []\n")
    (folder / "actions.py").write_text(
        "from dunnock import Effect, action\n"
        "from .house import lit\n"
        "def setup(assistant):\n"
        "    assistant.add_effect_handler(lit.append)\n"
        "@action('action_switch_on')\n"
        "def switch_on(context):\n"
        "    return [Effect('turn_on'), f'{len(lit)} before.']\n"
    )
    modules = len(sys.modules)
    assert says(Assistant.load(folder), LIGHT, LIGHT) == "1 before. Done."
    assert says(Assistant.load(folder), LIGHT) == "0 before. Done."
    assert says(Assistant.load(folder / "assistant.bundle"), LIGHT) == APOLOGY
    gc.collect()
    assert len(sys.modules) <= modules + 1


def test_a_module_is_imported_whatever_words_it_holds(folder, says):
    (folder / "actions/env").mkdir(parents=True)
    (folder / "base.py").write_text("from dunnock import action")
    (folder / "actions/light.py").write_text(
        "from ..base import action\n@action\ndef action_switch_on(context): return 'On.'"
    )
    for apart in ("__main__.py", ".draft.py", "env/pyvenv.cfg", "env/site.py"):
        (folder / "actions" / apart).write_text("raise SystemExit")
    assert says(Assistant.load(folder), LIGHT) == "On. Done."


@pytest.mark.parametrize("line", ["def broken(:", "import no_such_module", "def setup(a): 1 / 0"])
def test_a_broken_actions_file_is_named_with_its_line(folder, line):
    (folder / "actions.py").write_text(f"import dunnock\n{line}\n")
    with pytest.raises(DunnockError, match=r"actions\.py:2"):
        Assistant.load(folder)


class NoErrors(Exception):
    def __len__(self):
        return 0


@pytest.mark.parametrize("error", [StopIteration, SystemExit, NoErrors])
def test_any_exception_of_an_action_is_apologized_for_and_traced(robot, says, caplog, error):
    def failing_action(_):
        raise error

    assert says(robot(action_halt=failing_action), "/halt") == "Sorry, I couldn't do that."
    assert "in failing_action" in caplog.text and error.__name__ in caplog.text


def test_a_hung_action_does_not_keep_the_process_alive(folder):
    script = (
        "import sys, time, dunnock\n"
        "hang = {'action_halt': lambda context: time.sleep(600)}\n"
        "assistant = dunnock.Assistant.load(sys.argv[1], actions=hang, action_seconds=0.01)\n"
        "print(assistant.respond('/halt').replies[0].text)"
    )
    done = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, timeout=120)
    assert done.stdout.decode().strip() == APOLOGY
