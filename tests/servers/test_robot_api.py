import io
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest
import soundfile

from dunnock import Assistant, Effect, SetSlot
from dunnock.errors import AudioError
from dunnock.project.reader import read_project
from dunnock.speech.recognizer import open_recognizer
from dunnock.system import threads

ORDER = '/order{"drink": "tea", "table": "six"}'


def effects(events, count):
    return [data["effect"]["name"] for _, data in islice(events, count)]


def test_a_turn_record_holds_effects_and_slots(cafe):
    turn = cafe.post("/conversations/ann/turn", {"text": ORDER}).json
    assert turn.keys() == {"parse", "actions", "replies", "effects", "slots"}
    assert turn["effects"] == [{"name": "serve", "data": {"drink": "tea", "table": "six"}}]
    assert cafe.send("DELETE", "/conversations/ann/tracker").status == 204
    assert cafe.slots("ann")["drink"] is None


def test_a_slot_that_is_not_json_loses_no_turn(serve, cafe_assistant):
    cafe = serve(cafe_assistant(actions={"action_fetch": lambda _: SetSlot("drink", {1})}))
    assert cafe.post("/conversations/ann/turn", {"text": "/fetch"}).json["slots"]["drink"] == "{1}"


def test_the_feed_has_effects_and_timer_replies(cafe):
    with cafe.events() as everything, cafe.events("?sender=bob") as only_bob:
        cafe.say("ann", ORDER)
        cafe.say("bob", '/set_timer{"seconds": 0.05}')
        (_, served), (_, rung) = islice(everything, 2)
        assert (served["sender"], served["effect"]["name"]) == ("ann", "serve")
        assert (rung["sender"], rung["reply"]["text"]) == ("bob", "Time is up.")
        assert next(only_bob)[1] == rung


def test_only_a_returning_listener_gets_what_it_missed(serve, cafe_assistant):
    cafe = serve(cafe_assistant(on_effect=None))
    with cafe.events() as events:
        cafe.say("ann", ORDER)
        place, _ = next(events)
    cafe.say("ann", "/fetch")
    with cafe.events(headers={"Last-Event-ID": place}) as events:
        assert effects(events, 2) == ["leave", "return"]
    with cafe.events() as events:
        cafe.say("bob", ORDER)
        assert effects(events, 1) == ["serve"]


def test_200_senders_at_once_keep_their_own_replies_and_slots(cafe):
    def converse(number):
        sender, drink, table = f"s{number}", f"drink {number}", f"table {number}"
        asked = cafe.say(sender, f'/order{{"drink": "{drink}"}}')
        assert asked == [f"Where shall I bring the {drink}?"]
        assert cafe.say(sender, f'/inform{{"table": "{table}"}}') == [f"One {drink} for {table}."]
        assert {"drink": drink, "table": table}.items() <= cafe.slots(sender).items()

    with cafe.events() as events, ThreadPoolExecutor(200) as pool:
        list(pool.map(converse, range(200)))
        served = {(e["sender"], e["effect"]["data"]["table"]) for _, e in islice(events, 200)}
    assert served == {(f"s{number}", f"table {number}") for number in range(200)}


def test_slow_actions_hold_up_no_other_sender_or_timer(serve, cafe_assistant, gate):
    cafe = serve(cafe_assistant(actions={"action_fetch": gate}))
    with ThreadPoolExecutor(100) as pool, cafe.events("?sender=ann") as events:
        stuck = [pool.submit(cafe.say, f"s{number}", "/fetch") for number in range(100)]
        gate.await_arrivals(100)
        cafe.say("ann", '/set_timer{"seconds": 0}')
        assert next(events)[1]["reply"]["text"] == "Time is up."
        assert not any(turn.done() for turn in stuck)
        gate.open()


@pytest.mark.parametrize(("path", "body"), [("stop", {}), ("turn", {"text": "Stop!"})])
def test_stop_overtakes_a_slow_turn_and_comes_last(serve, cafe_assistant, gate, path, body):
    slow = {"action_fetch": lambda _: gate() or Effect("return")}
    cafe = serve(cafe_assistant(actions=slow))
    with ThreadPoolExecutor() as pool, cafe.events() as events:
        stuck = pool.submit(cafe.say, "ann", "/fetch")
        gate.await_arrivals()
        stopped = cafe.post(f"/conversations/ann/{path}", body).json
        assert stopped["effects"] == [{"name": "stop", "data": {}}]
        assert stuck.result() == []
        gate.open()
        cafe.say("ann", ORDER)
        assert effects(events, 3) == ["leave", "stop", "serve"]


def test_a_long_text_that_is_slow_to_parse_holds_up_no_stop(serve, cafe_assistant, gate):
    assistant = cafe_assistant()
    parse = assistant.parse
    assistant.parse = lambda text, spoken: (len(text) > 200 and gate()) or parse(text)
    cafe = serve(assistant)
    with ThreadPoolExecutor() as pool, cafe.events() as events:
        slow = pool.submit(cafe.say, "ann", ORDER.replace("tea", "tea" * 100))
        gate.await_arrivals()
        cafe.post("/conversations/ann/stop", {})
        assert effects(events, 1) == ["stop"] and not slow.done()
        gate.open()
        assert slow.result() == []


def test_a_pipeline_component_that_blocks_holds_up_no_stop(
    serve, cafe_folder, tmp_path, gate, monkeypatch
):
    from dunnock_training.train import train

    folder = shutil.copytree(cafe_folder, tmp_path / "cafe")
    with (folder / "config.yml").open("a") as config:
        config.write("pipeline:\n  - name: slow.Slow\n")
    (folder / "slow.py").write_text("class Slow:\n    process = lambda _, p: gate() or p\n")
    train(read_project(folder)).write(folder / "assistant.bundle")
    cafe = serve(Assistant.load(folder))
    monkeypatch.setattr(sys.modules["dunnock_component_slow"], "gate", gate, raising=False)
    with ThreadPoolExecutor() as pool, cafe.events() as events:
        slow = pool.submit(cafe.say, "ann", "hi")
        gate.await_arrivals()
        cafe.post("/conversations/ann/stop", {})
        assert effects(events, 1) == ["stop"] and not slow.done()
        gate.open()


def test_a_turn_waits_when_the_system_allows_no_more_threads(cafe, monkeypatch):
    def refuse_once(*_):
        monkeypatch.undo()
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threads, "start", refuse_once)
    assert cafe.say("ann", "/greet")[0] == "Hello."


def test_a_new_catalog_value_is_understood_at_once(serve):
    home = serve(Assistant.load("home"))
    values = ["kitchen", {"value": "orangery", "aliases": ["glass room"]}]
    assert home.send("PUT", "/catalogs/room", values).json == {"entity": "room", "values": 2}
    parse = home.post("/model/parse", {"text": "turn on the light in the glass room"}).json
    assert "orangery" in [entity["value"] for entity in parse["entities"]]

    refused = home.send("PUT", "/catalogs/room", {"values": ["attic", 3]})
    assert (refused.status, "value 2" in refused.json["message"]) == (400, True)
    assert home.send("PUT", "/catalogs/rom", []).status == 404
    assert home.get("/catalogs").json["room"] == ["kitchen", "orangery", "glass room"]


def test_a_recording_takes_a_turn(home, recording):
    audio = recording.read_bytes()
    turn = home.post("/conversations/heard/turn", audio, Content_Type="audio/wav").json
    assert "kitchen" in turn["parse"]["text"].lower()
    assert [effect["name"] for effect in turn["effects"]] == ["turn_on"]
    parse = home.post("/model/parse", audio, Content_Type="application/octet-stream").json
    assert parse["intent"]["name"] == "turn_on"


def silence(seconds, rate=16_000, channels=1):
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", rate, channels, format="FLAC") as sound:
        for _ in range(seconds):
            sound.write(np.zeros((rate, channels), np.int16))
    return file.getvalue()


def test_silence_does_nothing_and_bad_audio_is_refused(home, recording):
    def hear(audio):
        return home.post("/conversations/quiet/turn", audio, Content_Type="audio/flac")

    turn = hear(silence(1)).json
    assert (turn["parse"]["text"], turn["effects"]) == ("", [])
    assert "not WAV" in hear(b"some text").json["message"]
    assert "longer than" in hear(silence(90)).json["message"]
    assert hear(silence(10, 384_000, 8)).status == 400


def test_a_slow_recording_holds_up_no_typed_turn(serve, gate, recording):
    assistant = Assistant.load("home")
    home = serve(assistant, recognizer=lambda: gate() or open_recognizer(assistant))
    with ThreadPoolExecutor() as pool:
        path, audio = "/conversations/ann/turn", recording.read_bytes()
        heard = pool.submit(home.post, path, audio, Content_Type="audio/wav")
        gate.await_arrivals()
        assert home.say("bob", "hello")
        # Ann thinks better of it before her recording has been heard.
        home.post("/conversations/ann/stop", {})
        gate.open()
        turn = heard.result().json
    assert (turn["parse"]["intent"]["name"], turn["effects"]) == ("turn_on", [])


def test_with_no_speech_model_the_remedy_is_given(serve, cafe_assistant):
    def missing():
        raise AudioError("Run: dunnock download")

    cafe = serve(cafe_assistant(), recognizer=missing)
    answer = cafe.post("/model/parse", silence(1), Content_Type="audio/flac")
    assert (answer.status, answer.json["message"]) == (501, "Run: dunnock download")
