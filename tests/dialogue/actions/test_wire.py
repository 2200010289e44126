"""The JSON that Rasa 3.6.21 gives its actions and clients, where Dunnock once differed."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dunnock import Assistant
from dunnock.servers.http.rasa_api import rasa_messages

NO_DATA = dict.fromkeys(("elements", "quick_replies", "buttons", "attachment", "image", "custom"))


def events(assistant, kind):
    return [event for event in assistant.tracker()["events"] if event["event"] == kind]


def test_the_session_and_each_message_keep_their_own_metadata(robot, clock):
    assistant, metadata = robot(), {"seat": 1}
    assistant.respond("/greet", metadata=metadata, channel="kiosk")
    metadata["seat"] = 2
    assistant.respond("/joke", metadata=metadata)
    tracker = assistant.tracker()
    assert tracker["slots"]["session_started_metadata"] == {"seat": 1}
    assert tracker["latest_message"]["metadata"] == {"seat": 2}
    assert "session_started_metadata" not in assistant.respond("/greet").slots
    assert [(e["metadata"], e["input_channel"]) for e in events(assistant, "user")] == [
        ({"seat": 1}, "kiosk"),
        ({"seat": 2}, None),
        ({}, None),
    ]
    clock.now += 3700
    assistant.respond("/greet", metadata={"seat": 3})
    assert assistant.tracker()["slots"]["session_started_metadata"] == {"seat": 3}


def test_a_bot_event_names_its_response_and_has_every_key(robot):
    (assistant := robot()).respond("/faq/hours")
    (said,) = events(assistant, "bot")
    assert (said["data"], said["metadata"]) == (NO_DATA, {"utter_action": "utter_faq/hours"})


def test_the_response_selector_has_its_responses_and_ranking(build, robot_files):
    domain, data = robot_files
    examples = {"faq/hours": "when do you open", "faq/name": "who are you", "greet": "hello"}
    nlu = [{"intent": intent, "examples": f"- {text}"} for intent, text in examples.items()]
    config = "{pipeline: [name: LogisticRegressionClassifier], policies: [name: RulePolicy]}"
    assistant = build(domain, f"{data}nlu: {json.dumps(nlu)}", config)
    assistant.respond("when do you open")
    selector = assistant.tracker()["latest_message"]["response_selector"]
    assert (selector["all_retrieval_intents"], selector["faq"]) == (["faq"], selector["default"])
    response, ranking = selector["faq"]["response"], selector["faq"]["ranking"]
    assert response["responses"] == [{"text": "Nine to five."}]
    assert [entry["intent_response_key"] for entry in ranking] == ["faq/hours", "faq/name"]
    assert response["confidence"] == ranking[0]["confidence"]
    assert sum(entry["confidence"] for entry in ranking) == pytest.approx(1)


def test_an_actions_elements_and_quick_replies_reach_the_client(robot_bundle):
    choices, cards = [{"title": "Yes", "payload": "/affirm"}], [{"title": "Tea", "subtitle": "Hot"}]
    responses = [{"response": "utter_sure", "quick_replies": choices}, {"elements": cards}]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"responses": responses}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        assistant = Assistant(
            robot_bundle, action_endpoint=f"http://127.0.0.1:{server.server_port}"
        )
        turn = assistant.respond("/halt")
    assert [event["data"] for event in events(assistant, "bot")] == [
        NO_DATA | {"quick_replies": choices},
        NO_DATA | {"elements": cards},
    ]
    assert json.loads(json.dumps(list(rasa_messages("ann", turn.replies)))) == [
        {"recipient_id": "ann", "text": "Are you sure?", "buttons": choices},
        {"recipient_id": "ann", "text": "Tea : Hot"},
    ]
