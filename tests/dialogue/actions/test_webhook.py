import contextlib
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from dunnock import Assistant, DunnockError

APOLOGY = "Sorry, I couldn't do that."
SDK = "rasa-sdk==3.21.1"


@pytest.fixture(scope="module")
def bundle(build, robot_files):
    domain, data = robot_files
    return build(domain.replace("actions: [", "actions: [validate_booking_form, "), data).bundle


@pytest.fixture(scope="module")
def sdk_endpoint(tmp_path_factory):
    folder, uv = tmp_path_factory.mktemp("sdk"), [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder, SDK], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = Path(__file__).with_name("sdk_server.py")
    with subprocess.Popen([folder / "bin/python", script, str(port)], cwd=folder) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            assert server.poll() is None
            yield f"http://127.0.0.1:{port}/webhook"
        finally:
            server.kill()


@pytest.mark.slow
class TestRealServer:
    @pytest.fixture
    def assistant(self, bundle, sdk_endpoint):
        return Assistant(bundle, action_endpoint=sdk_endpoint, action_seconds=30)

    def test_replies_and_events_come_back(self, assistant):
        turn = assistant.respond('/switch_on{"room": "hall"}', "ann")
        first, second = turn.replies
        assert (first.text, first.custom) == ("ann switch_on hall", {"a": 1})
        assert (second.text, second.buttons) == ("Booked the hall for all.", ({"title": "OK"},))
        assert (turn.actions, turn.slots["people"]) == (("action_switch_on",), 7)

    def test_a_form_is_validated(self, assistant, says):
        too_many = ('/book{"room": "hall"}', '/inform{"number": 9}')
        assert says(assistant, *too_many) == "Too many. For how many?"
        assert says(assistant, "/joke") == "Knock knock. For how many?"
        assert says(assistant, '/inform{"number": 2}') == "Booked the Hall for 2."

    def test_a_reminder_is_scheduled_and_dropped_by_a_message(self, assistant):
        assistant.respond("/set_timer")
        assert 900 < assistant.seconds_until_reminder() < 1100
        assistant.respond("/greet")
        assert assistant.seconds_until_reminder() is None

    def test_a_rejection_leaves_the_choice_to_the_policies(self, assistant):
        turn = assistant.respond('/switch_on{"room": "reject"}')
        assert turn.actions == ("action_default_fallback",)

    @pytest.mark.parametrize("message", ['/switch_on{"room": "crash"}', "/halt"])
    def test_a_crashing_or_unknown_action_fails(self, assistant, says, message):
        assert says(assistant, message) == APOLOGY

    def test_a_slow_action_times_out(self, bundle, sdk_endpoint, says):
        assistant = Assistant(bundle, action_endpoint=sdk_endpoint, action_seconds=0.2)
        assert says(assistant, '/switch_on{"room": "slow"}') == APOLOGY


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (200, b'{"responses": [{"text": "On."}], "events": []}', "On. Done."),
        (200, b"<html>", APOLOGY),
        (200, b"[]", APOLOGY),
        (200, b'{"responses": [{"text": "On."}], "events": [{"event": "slot"}]}', APOLOGY),
        (302, b"", APOLOGY),
        (400, b"Bad request", APOLOGY),
    ],
)
def test_only_a_well_formed_answer_counts(bundle, says, status, body, said):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        assistant = Assistant(bundle, action_endpoint=f"http://127.0.0.1:{server.server_port}")
        assert says(assistant, "/switch_on") == said


@pytest.mark.parametrize(("between", "calls"), [((), 1), (("/stop",), 0), (("/deny",), 0)])
@pytest.mark.parametrize("first", ["", "action: utter_joke, "])
def test_a_stale_yes_never_reaches_the_server(build, robot_files, says, between, calls, first):
    domain, data = robot_files
    steps = f"intent: unlock, action: utter_sure, intent: affirm, {first}action: action_unlock"
    rules = data.partition("stories:")[0]
    rules += "- {rule: deny, steps: [intent: deny, action: utter_done]}"
    called = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            called.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        assistant = build(
            domain,
            f"{rules}\nstories: [{{story: unlock, steps: [{steps}]}}]",
            action_endpoint=f"http://127.0.0.1:{server.server_port}",
        )
        says(assistant, "/unlock", *between, "/affirm")
        server.shutdown()
    assert len(called) == calls


def test_an_endpoint_must_be_a_url(bundle):
    with pytest.raises(DunnockError, match="must be a URL"):
        Assistant(bundle, action_endpoint="my action server")
