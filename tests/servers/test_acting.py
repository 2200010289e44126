"""Urgent messages, tasks, and effects that have nowhere to go, on each protocol."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from wyoming.asr import Transcript
from wyoming.client import AsyncTcpClient

from dunnock import Assistant, Effect
from dunnock.hosting.announcements import MAX_ANNOUNCEMENTS
from dunnock.servers import feed, service

SENDER = "wyoming:ann"
CRY = "he isn't breathing"


def by_wyoming(server, text):
    async def exchange():
        async with AsyncTcpClient("127.0.0.1", server.wyoming_port, read_timeout=60) as client:
            await client.write_event(Transcript(text, {"conversation_id": "ann"}).event())
            return (await client.read_event()).data["text"]

    return asyncio.run(exchange())


def by_webhook(server, text):
    return " ".join(server.say(SENDER, text))


def by_turn(server, text):
    turn = server.post(f"/conversations/{SENDER}/turn", {"text": text}).json
    return " ".join(reply["text"] for reply in turn["replies"])


def effects(events, count):
    return [data["effect"]["name"] for _, data in islice(events, count)]


@pytest.fixture
def porter(serve, porter_folder):
    return lambda **options: serve(Assistant.load(porter_folder, **options))


@pytest.mark.parametrize("say", [by_webhook, by_turn, by_wyoming])
@pytest.mark.parametrize(
    ("text", "effect"), [("please stop", "stop"), ("halt", "stop"), (CRY, "call_staff")]
)
def test_an_urgent_message_overtakes_a_handler_that_blocks(serve, wait_until, say, text, effect):
    done, stopped = [], threading.Event()

    def drive(effect):
        done.append(effect.name)
        if effect.name == "stop":
            stopped.set()
        stopped.wait(90)

    mall = serve(Assistant.load("mall", on_effect=drive), recognizer=object, wyoming_port=0)
    with ThreadPoolExecutor() as pool:
        pool.submit(say, mall, "take me to Volt Village")
        wait_until(lambda: done)
        say(mall, text)
    assert done[:2] == ["guide", "stop"] and effect in done


@pytest.mark.parametrize("say", [by_webhook, by_wyoming])
def test_staff_are_called_only_if_something_can_call_them(serve, say):
    mall = serve(Assistant.load("mall"), recognizer=object, wyoming_port=0)
    with mall.events("?sender=bob"):
        assert "calling staff" not in (refusal := say(mall, CRY)) and refusal
    with mall.events() as events:
        assert "calling staff" in say(mall, CRY)
        assert effects(events, 1) == ["call_staff"]


def test_a_turn_record_is_a_receiver(porter):
    assert by_turn(porter(), "/emergency") == "I'm calling staff now."


def test_a_listener_that_stays_away_is_no_receiver(porter, monkeypatch, wait_until):
    monkeypatch.setattr(feed, "RETURN_SECONDS", 0)
    server = porter()
    with server.events():
        assert server.say("ann", "/emergency") == ["I'm calling staff now."]
    wait_until(lambda: server.say("ann", "/emergency") == ["Sorry, I couldn't do that."])


@pytest.mark.parametrize(("end", "reply"), [("done", "Here we are."), ("failed", "blocked.")])
def test_a_task_is_listed_until_its_end_is_reported(porter, end, reply):
    server = porter()
    with server.events("?sender=ann") as events:
        server.say("ann", '/carry{"room": "12"}')
        task = {"name": "carry", "data": {"room": "12"}, "owner": "ann", "state": "started"}
        assert task.items() <= server.get("/tasks").json[0].items()
        ended = server.post(f"/tasks/carry/{end}", {"entities": {"room": "12"}}).json
        assert (ended["sender"], ended["turn"]["parse"]["entities"][0]["value"]) == ("ann", "12")
        assert effects(events, 1) == ["carry"] and reply in next(events)[1]["reply"]["text"]
    assert [listed["state"] for listed in server.get("/tasks").json] == [end]
    assert server.post(f"/tasks/carry/{end}", {}).status == 404


def test_a_bystanders_stop_reaches_the_listener_of_whoever_set_the_robot_going(porter):
    server = porter()
    with server.events("?sender=ann") as events:
        server.say("ann", "/carry")
        server.say("bob", "please stop")
        assert effects(events, 2) == ["carry", "stop"]


def test_a_bystanders_stop_comes_after_the_effects_of_a_slow_turn(porter, gate):
    outputs = [Effect("carry"), Effect("wave")]
    server = porter(
        actions={"action_carry": lambda _: outputs},
        on_effect=lambda effect: gate() if effect.name == "wave" else None,
    )
    with ThreadPoolExecutor() as pool, server.events() as events:
        slow = pool.submit(server.say, "ann", "/carry")
        gate.await_arrivals()
        server.say("bob", "stop")
        gate.open()
        slow.result()
        server.say("cy", "/emergency")
        heard = list(iter(lambda: effects(events, 1)[0], "call_staff"))
    assert "carry" in heard and heard[-1] == "stop"


def test_a_stop_does_not_wait_for_a_flood_to_be_parsed(porter_folder):
    async def flood_and_stop():
        porter, parsed = Assistant.load(porter_folder), []
        shared, parse = service.Service(porter), porter.parse
        porter.parse = lambda text, spoken: parsed.append(text) or parse(text)
        flood = asyncio.gather(*(shared.respond(f"s{number}", "hi") for number in range(100)))
        while not parsed:
            await asyncio.sleep(0)
        assert len(parsed) < 50  # and the loop is free to take a stop
        await flood

    asyncio.run(flood_and_stop())


def test_timers_that_nobody_listens_for_do_not_pile_up(
    serve, porter_folder, monkeypatch, wait_until
):
    monkeypatch.setattr(service, "_MAX_WAITING_SENDERS", 3)
    porter = Assistant.load(porter_folder)
    for number in range(MAX_ANNOUNCEMENTS + 10):
        porter.respond('/set_timer{"seconds": 0}', f"s{number}")
    serve(porter)
    wait_until(lambda: len(porter.due_senders()) == 3)
    wait_until(lambda: len(porter.announcements.waiting) == MAX_ANNOUNCEMENTS)
