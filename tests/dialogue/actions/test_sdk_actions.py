"""rasa-sdk actions in process. Its pins keep it out of the `dev` extra: see test_installs.py."""

import socket
import sys
import textwrap
import threading
from importlib.util import find_spec

import pytest

from dunnock import Assistant, DunnockError
from dunnock.cli.main import main

APOLOGY = "Sorry, I couldn't do that."
LIGHT = '/switch_on{"room": "hall"}'
FILES = {
    "shop.py": "NAME = 'first'",
    "actions/__init__.py": "",
    "actions/store/lights.py": "lit = []\ndef setup(): raise SystemExit",
    "actions/actions.py": """
        import threading
        import actions.store.lights
        from rasa_sdk import Action, ActionExecutionRejection, FormValidationAction
        from rasa_sdk.events import SlotSet

        class SwitchOn(Action):
            def name(self):
                return "action_switch_on"

            def run(self, dispatcher, tracker, domain):
                from shop import NAME
                from actions.store.lights import lit

                room = next(tracker.get_latest_entity_values("room"))
                if room == "crash":
                    raise OSError(room)
                if room == "reject":
                    raise ActionExecutionRejection(self.name())
                if room == "slow":
                    threading.Event().wait(2)
                lit.append(room)
                dispatcher.utter_message(f"{NAME} {len(actions.store.lights.lit)}.")
                if room == "past":
                    dispatcher.utter_message(str(sum(e["event"] == "user" for e in tracker.events)))
                domain["forms"].clear()
                return [SlotSet("people", 7)]

        class Unlock(Action):
            def name(self):
                return "action_unlock"

            async def run(self, dispatcher, tracker, domain):
                dispatcher.utter_message("Open.")

        class ValidateBooking(FormValidationAction):
            def name(self):
                return "validate_booking_form"

            def validate_room(self, value, dispatcher, tracker, domain):
                return {"room": None if value == "hall" else value}
    """,
}


@pytest.fixture
def project(build, robot_files, write_project):
    domain, data = robot_files
    domain = domain.replace("actions: [", "actions: [validate_booking_form, ")
    data = data.replace(
        "rules:", "rules:\n- {rule: bye, steps: [intent: deny, action: utter_done]}"
    )
    bundle = build(domain, data).bundle

    def write(changed=()):
        folder = write_project(domain, data)
        bundle.write(folder / "assistant.bundle")
        for name, text in (FILES | dict(changed)).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(textwrap.dedent(text))
        return folder

    return write


@pytest.mark.skipif(not find_spec("rasa_sdk"), reason="needs the rasa-sdk extra")
class TestWithTheExtra:
    def test_actions_and_validators_run_and_open_no_connection(self, project, says, monkeypatch):
        monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("connected"))
        threads = set(threading.enumerate())
        assistant = Assistant.load(project())
        assert assistant.missing_actions() == ("action_book", "action_halt", "action_set_timer")
        assert says(assistant, LIGHT) == "first 1. Done."
        assert says(assistant, "/book") == "Which room?"
        assert says(assistant, '/inform{"room": "bar"}') == APOLOGY  # action_book has no code
        assert assistant.tracker()["slots"]["people"] == 7
        assert not {name.partition(".")[0] for name in sys.modules} & {"opentelemetry", "grpc"}
        assert {thread.name for thread in set(threading.enumerate()) - threads} <= {"dunnock"}

    def test_each_assistant_has_its_own_modules(self, project, says):
        first = Assistant.load(project())
        second = Assistant.load(project({"shop.py": "NAME = 'second'"}))
        assert says(first, LIGHT, LIGHT) == "first 2. Done."
        assert says(second, LIGHT) == "second 1. Done."
        assert "actions" not in sys.modules

    def test_a_crash_or_a_late_answer_is_an_apology(self, project, says, caplog):
        assistant = Assistant.load(project(), action_seconds=0.5)
        assert says(assistant, '/switch_on{"room": "crash"}') == APOLOGY
        assert "failed: crash" not in caplog.text
        assert says(assistant, '/switch_on{"room": "slow"}') == APOLOGY
        assert assistant.tracker()["slots"]["people"] is None
        assert says(assistant, LIGHT) == "first 1. Done."

    def test_a_rejection_leaves_the_choice_to_the_policies(self, project):
        turn = Assistant.load(project()).respond('/switch_on{"room": "reject"}')
        assert turn.actions == ("action_default_fallback",)

    @pytest.mark.parametrize("between", [(), ("/stop",), ("/deny",)])
    def test_the_gate_decides_before_an_action_starts(self, project, says, between):
        said = says(Assistant.load(project()), "/unlock", *between, "/affirm")
        assert ("Open." in said) == (not between)

    def test_an_action_sees_only_the_present_session(self, project, says):
        messages = ("/greet", "/session_start", "/greet", '/switch_on{"room": "past"}')
        assert says(Assistant.load(project()), *messages) == "first 1. 2 Done."

    def test_a_rehearsal_runs_none(self, project, says):
        assistant = Assistant.load(project(), rehearsal=True)
        assert says(assistant, LIGHT) == "Done."
        assert "action_switch_on" not in assistant.missing_actions()

    @pytest.mark.parametrize(
        ("line", "named"),
        [("import no_such", r"more\.py:2.*no_such"), ("class Odd(Action): ...", r"more\.py.*Odd")],
    )
    def test_a_broken_module_is_named(self, project, line, named):
        with pytest.raises(DunnockError, match=named):
            Assistant.load(project({"actions/more.py": f"from rasa_sdk import Action\n{line}"}))


def test_with_a_server_its_modules_are_not_imported(project, says):
    own = "from dunnock import action\n@action\ndef action_halt(context): return 'Halted.'"
    folder = project({"actions/database.py": "raise SystemExit", "actions/own.py": own})
    assert says(Assistant.load(folder, action_endpoint="http://127.0.0.1:1"), "/halt") == "Halted."


def test_without_the_extra_each_action_and_the_fix_are_named(project, monkeypatch, capsys, caplog):
    monkeypatch.setitem(sys.modules, "rasa_sdk", None)
    own = "from dunnock import action\n@action\ndef action_halt(context): ..."
    folder = project({"actions/own.py": own})
    assert main(["check", str(folder)]) == 0
    found = [line for line in capsys.readouterr().out.splitlines() if "'.[rasa-sdk]'" in line]
    assert {line.split("'")[1] for line in found} == {
        *("action_switch_on", "action_unlock", "validate_booking_form"),
        *("action_book", "action_set_timer"),
    }
    assert any("actions.py:9: warning: The action 'action_switch_on'" in line for line in found)
    assert "action_switch_on" in Assistant.load(folder).missing_actions()
    assert "actions.py" in caplog.text and "'.[rasa-sdk]'" in caplog.text
