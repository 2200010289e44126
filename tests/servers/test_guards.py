import json
import random
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from dunnock.servers.limits import RateLimit, RequestError

WEBHOOK = "/webhooks/rest/webhook"
GREETING = {"sender": "ann", "message": "/greet"}
TOKEN = "0123456789abcdef"
SITE = "http://localhost:3000"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://shop.example"}, 403),
        ({"Origin": SITE}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "cross-site"}, 403),
        ({"Sec_Fetch_Site": "same-site"}, 403),
        ({"Host": "shop.example", "Origin": "http://shop.example"}, 403),
        ({"Host": "127.0.0.1.shop.example"}, 403),
        ({"Content_Type": "text/plain"}, 415),
        ({"Content_Type": "application/x-www-form-urlencoded"}, 415),
        ({"Content_Type": None}, 415),
        ({"Content_Encoding": "gzip"}, 415),
    ],
)
def test_what_another_page_could_send_is_refused(cafe, headers, status):
    for path in (WEBHOOK, "/conversations/ann/turn"):
        answer = cafe.post(path, GREETING | {"text": "/greet"}, **headers)
        assert answer.status == status
        assert "Access-Control-Allow-Origin" not in answer.headers
    assert cafe.get("/status").json["conversations"] == 0


def test_its_own_page_and_allowed_sites_get_in(serve, cafe_assistant):
    cafe = serve(cafe_assistant(), origins=(SITE,))
    assert cafe.post(WEBHOOK, GREETING, Origin=cafe.url).status == 200
    assert (
        cafe.post(WEBHOOK, GREETING, Host="localhost:1", Origin="http://localhost:1").status == 200
    )
    assert cafe.post(WEBHOOK, GREETING, Host="[::1]:5005").status == 200
    for answer in (cafe.send("OPTIONS", WEBHOOK, Origin=SITE), cafe.post(WEBHOOK, {}, Origin=SITE)):
        assert answer.headers["Access-Control-Allow-Origin"] == SITE
    assert cafe.send("OPTIONS", WEBHOOK, Origin="http://localhost:3001").status == 403


def test_a_token_guards_everything_but_the_page(serve, cafe_assistant):
    cafe = serve(cafe_assistant(), token=TOKEN)
    for path in ("/status", "/domain", "/events", "/catalogs", "/inspector/assistant", "/nothing"):
        assert cafe.get(path).json["reason"] == "NotAuthenticated"
    assert cafe.post(WEBHOOK, GREETING, Authorization="Bearer wröng").status == 401
    assert cafe.post(f"{WEBHOOK}?token={TOKEN}", GREETING).status == 200
    bearer = {"Authorization": f"Bearer {TOKEN}", "Host": "robot.local"}
    assert cafe.post(WEBHOOK, GREETING, **bearer).status == 200
    assert "frame-ancestors 'none'" in cafe.get("/").headers["Content-Security-Policy"]


def test_wrong_tokens_and_requests_are_rationed(serve, cafe_assistant):
    guarded = serve(cafe_assistant(), token=TOKEN)
    assert any(guarded.get("/status?token=wrong").status == 429 for _ in range(500))
    rationed = serve(cafe_assistant(), rate_limit=2)
    answers = (rationed.get("/status") for _ in range(500))
    assert next(a for a in answers if a.status == 429).headers["Retry-After"] == "1"


def test_a_ration_is_per_address_and_refills():
    now = [0.0]
    limit = RateLimit(2, "requests", lambda: now[0])
    for address in ("a", "a", "b"):
        limit.spend(address)
    with pytest.raises(RequestError, match="2 requests a second"):
        limit.spend("a")
    now[0] += 0.5
    limit.spend("a")


def test_one_senders_flood_is_refused_and_others_go_on(serve, cafe_assistant, gate):
    cafe = serve(cafe_assistant(actions={"action_fetch": gate}))
    with ThreadPoolExecutor(257) as pool:
        body = {"sender": "ann", "message": "/fetch"}
        flood = [pool.submit(cafe.post, WEBHOOK, body) for _ in range(257)]
        assert next(as_completed(flood)).result().status == 429
        assert cafe.say("bob", "/greet")
        assert cafe.post("/conversations/ann/stop", {}).status == 200
    assert [turn.result().json for turn in flood].count([]) == 256


def test_a_large_body_is_refused_before_it_is_sent(cafe):
    for path, kind in [(WEBHOOK, "application/json"), ("/conversations/ann/turn", "audio/wav")]:
        assert cafe.post(path, b"", Content_Type=kind, Content_Length=str(2**30)).status == 413
    connection = cafe.connect()
    chunks = (b" " * 2**12 for _ in range(20))
    connection.request("POST", WEBHOOK, chunks, {"Content-Type": "application/json"})
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"message": "caf\xe9"}', "UTF-8"),
        (b'{"message": "\\ud83d"}', "UTF-8"),
        (b'{"message": "hi", "metadata": {"n": NaN}}', "not valid JSON"),
        (b"[" * 50_000, "nested"),
        (b'{"message": "hi", "metadata": {"n": ' + b"[" * 40 + b"]" * 40 + b"}}", "nested"),
        (b"[]", "object"),
        (b'{"sender": "ann"}', "'message'"),
        (b'{"message": "hi", "sender": ["ann"]}', "'sender'"),
        (json.dumps({"message": "hi", "sender": "a" * 300}).encode(), "256"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_gets_its_cause(cafe, body, cause):
    answer = cafe.post(WEBHOOK, body)
    assert answer.status == 400
    assert cause in answer.json["message"]


def test_a_byte_order_mark_is_harmless(cafe):
    assert cafe.post(WEBHOOK, json.dumps(GREETING).encode("utf-8-sig")).json[0]["text"] == "Hello."


def test_no_json_causes_a_server_error_or_spoils_a_conversation(cafe):
    rng = random.Random(0)
    words = ["slot", "user", "action", "bot", "reminder", "followup", "active_loop", "rewind"]
    words += ["order", "order_form", "drink", "/order", "", "2030-01-01", None, 1, -1.5, True]
    keys = ["event", "name", "value", "text", "message", "entities", "entity", "intent", "events"]
    keys += ["parse_data", "data", "metadata", "values", "start", "end", "date_time", "buttons"]

    def value(depth):
        kind = rng.randrange(4) if depth else 0
        if kind < 2:
            return rng.choice(words)
        return [value(depth - 1) for _ in range(2)] if kind == 2 else fields(depth - 1)

    def fields(depth):
        return {key: value(depth) for key in rng.sample(keys, 12)}

    ends = ["turn", "trigger_intent", *["tracker/events"] * 4]
    paths = [WEBHOOK, "/model/parse", "/inspector/story", "/inspector/example"]
    paths += [f"/conversations/ann/{end}" for end in ends]
    for _ in range(500):
        path, body = rng.choice(paths), fields(2)
        assert cafe.post(path, body).status in (200, 400, 404), (path, body)
    assert cafe.get("/conversations/ann/tracker").status == 200
    assert cafe.get("/conversations/ann/story").status in (200, 400)
