"""The shapes here are those of Rasa 3.6's server.py and channels/rest.py."""

import json

import pytest
import yaml

WEBHOOK = "/webhooks/rest/webhook"


def kinds(tracker):
    return [event["event"] for event in tracker["events"]]


def test_each_paragraph_and_attachment_is_a_message(cafe):
    assert cafe.post(WEBHOOK, {"sender": "ann", "message": "/greet"}).json == [
        {"recipient_id": "ann", "text": "Hello."},
        {"recipient_id": "ann", "text": "What can I get you?"},
    ]
    buttons = [{"title": "Tea", "payload": '/order{"drink": "tea"}'}]
    assert cafe.post(WEBHOOK, {"sender": 7, "message": "/menu"}).json == [
        {"recipient_id": "7", "text": "We have these.", "buttons": buttons},
        {"recipient_id": "7", "custom": {"screen": "menu"}},
        {"recipient_id": "7", "image": "menu.png"},
    ]


def test_a_streamed_answer_is_json_lines(cafe):
    answer = cafe.post(f"{WEBHOOK}?stream=true", {"sender": "ann", "message": "/greet"})
    lines = [json.loads(line)["text"] for line in answer.text.splitlines()]
    assert lines == ["Hello.", "What can I get you?"]


def test_clients_with_no_name_share_no_conversation(cafe):
    cafe.post(WEBHOOK, {"message": '/order{"drink": "tea"}'})
    (reply,) = cafe.post(WEBHOOK, {"message": "/order"}).json
    assert reply["text"] == "Which drink?"


def test_metadata_and_channel_reach_actions(serve, cafe_assistant):
    echo = {"action_fetch": lambda context: f"{context.channel} {context.metadata['floor']}"}
    body = {"message": "/fetch", "metadata": {"floor": 2}, "input_channel": "kiosk"}
    assert serve(cafe_assistant(actions=echo)).post(WEBHOOK, body).json[0]["text"] == "kiosk 2"


def test_parse_takes_a_bare_curl_request(home):
    form = "application/x-www-form-urlencoded"
    parse = home.post("/model/parse", {"text": "turn on the kitchen light"}, Content_Type=form).json
    assert parse["intent"] == parse["intent_ranking"][0]
    assert parse["intent"]["name"] == parse["frames"][0]["intent"] == "turn_on"
    room = {"entity": "room", "start": 12, "end": 19, "value": "kitchen"}
    assert any(room.items() <= entity.items() for entity in parse["entities"])


def test_parse_says_why_a_command_is_held_back(home):
    parse = home.post("/model/parse", {"text": "lock the door at six"}).json
    assert (parse["intent"]["name"], parse["reason"]) == ("nlu_fallback", "later")
    (frame,) = parse["doubted"]
    assert (frame["intent"], frame["doubts"][0]["text"]) == ("lock", "at six")


def test_the_tracker_shows_slots_form_and_events(cafe):
    cafe.say("hall/ä 1", '/order{"drink": "tea"}')
    tracker = cafe.get("/conversations/hall/%C3%A4%201/tracker").json
    assert tracker["sender_id"] == "hall/ä 1"
    assert tracker["slots"]["drink"] == "tea"
    assert tracker["active_loop"]["name"] == "order_form"
    assert tracker["latest_message"]["intent"]["name"] == "order"
    assert tracker["latest_action_name"] == "action_listen"
    assert {"user", "action", "slot", "active_loop", "bot"} <= set(kinds(tracker))


def test_looking_at_an_unknown_sender_starts_no_conversation(cafe):
    assert cafe.slots("nobody")["drink"] is None
    assert cafe.get("/status").json["conversations"] == 0
    assert cafe.get("/conversations/nobody/story").status == 404


def test_include_events(cafe):
    for message in ("/greet", "/restart", "/menu", "gibberish"):
        cafe.say("ann", message)

    def said(verbosity):
        events = cafe.get(f"/conversations/ann/tracker?include_events={verbosity}").json["events"]
        return events and [event["text"] for event in events if event["event"] == "user"]

    assert said("ALL") == ["/greet", "/restart", "/menu", "gibberish"]
    assert said("after_restart") == ["/menu", "gibberish"]
    assert said("APPLIED") == ["/menu"]
    assert said("NONE") is None
    assert cafe.get("/conversations/ann/tracker?include_events=some").status == 400


def test_events_set_slots_before_the_first_message(cafe):
    path = "/conversations/ann/tracker/events"
    tracker = cafe.post(path, {"event": "slot", "name": "table", "value": "six"}).json
    assert tracker["slots"]["table"] == "six"
    assert cafe.say("ann", '/order{"drink": "tea"}') == ["One tea for six."]
    slots = cafe.send("PUT", path, [{"event": "slot", "name": "drink", "value": "ale"}]).json[
        "slots"
    ]
    assert (slots["drink"], slots["table"]) == ("ale", None)


@pytest.mark.parametrize(
    "bad",
    [
        {"event": "slot", "name": "tabel", "value": 1},
        {"event": "slot"},
        {"event": "active_loop", "name": "no_form"},
        {"event": "reminder", "intent": "timer_done", "date_time": "soon"},
        {"event": "reminder", "intent": "unknown", "date_time": "2030-01-01T00:00:00"},
        {"event": "user", "parse_data": 3},
        "slot",
    ],
)
def test_one_bad_event_changes_nothing(cafe, bad):
    good = {"event": "slot", "name": "table", "value": "six"}
    assert cafe.post("/conversations/ann/tracker/events", [good, bad]).status == 400
    assert cafe.slots("ann")["table"] is None


@pytest.mark.parametrize("entities", [{"drink": "tea"}, [{"entity": "drink", "value": "tea"}]])
def test_trigger_intent(cafe, entities):
    body = {"name": "order", "entities": entities}
    answer = cafe.post("/conversations/ann/trigger_intent?output_channel=latest", body).json
    assert answer["messages"] == [{"recipient_id": "ann", "text": "Where shall I bring the tea?"}]
    assert answer["tracker"]["latest_message"]["text"] == "EXTERNAL: order"


def test_errors_have_rasas_shape(cafe):
    answer = cafe.post("/conversations/ann/trigger_intent", {"name": "dance"})
    assert answer.status == answer.json["code"] == 404
    assert (answer.json["status"], answer.json["reason"]) == ("failure", "NotFound")
    assert "dance" in answer.json["message"]
    assert cafe.post("/model/train", {}).json["code"] == 404
    assert cafe.get(WEBHOOK).headers["Allow"] == "POST"


def test_health_status_version_and_domain(cafe):
    assert cafe.get("/webhooks/rest/").json == {"status": "ok"}
    assert cafe.get("/status").json["model_file"] == "assistant.bundle"
    assert cafe.get("/version").json["version"].startswith("3.")
    domain = cafe.get("/domain").json
    assert "order_form" in domain["forms"]
    assert yaml.safe_load(cafe.get("/domain", Accept="application/x-yaml").text) == domain
