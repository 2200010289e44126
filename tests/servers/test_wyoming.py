"""The client here is the one that Home Assistant uses."""

import asyncio
import ipaddress
import json
import socket

import numpy as np
import pytest
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.info import Describe, Info

from dunnock import Assistant
from dunnock.errors import AudioError
from dunnock.servers.wyoming_api import is_admitted
from dunnock.speech.audio import read_audio, resample


def ask(server, *events):
    async def exchange():
        async with AsyncTcpClient("127.0.0.1", server.wyoming_port, read_timeout=60) as client:
            for event in events:
                await client.write_event(event if isinstance(event, Event) else event.event())
            return await client.read_event()

    return asyncio.run(exchange())


def tell(server, conversation, text):
    return ask(server, Transcript(text, {"conversation_id": conversation, "device_id": "hall"}))


def spoken(samples, rate=16_000, channels=1):
    audio = (np.repeat(samples, channels) * 32767).astype("<i2").tobytes()
    shape = rate, 2, channels
    chunks = [AudioChunk(*shape, audio[at : at + 2048]) for at in range(0, len(audio), 2048)]
    return Transcribe(language="en"), AudioStart(*shape), *chunks, AudioStop()


def test_it_describes_both_services_and_drops_unknown_events(home, recording):
    info = Info.from_event(ask(home, Event("dance"), Describe()))
    assert info.asr[0].models[0].languages == info.handle[0].models[0].languages == ["en"]
    assert info.handle[0].installed and info.handle[0].supports_home_control
    assert info.satellite is None


def test_with_no_speech_model_only_conversation_is_offered(serve, cafe_assistant):
    def missing():
        raise AudioError("Run: dunnock download")

    cafe = serve(cafe_assistant(), recognizer=missing, wyoming_port=0)
    info = Info.from_event(ask(cafe, Describe()))
    assert (len(info.asr), len(info.handle)) == (0, 1)
    assert ask(cafe, *spoken(np.zeros(1600))).data["text"] == "Run: dunnock download"


@pytest.mark.parametrize(("rate", "channels"), [(16_000, 1), (48_000, 2)])
def test_speech_to_text(home, recording, rate, channels):
    samples = resample(read_audio(recording), 16_000, rate)
    heard = Transcript.from_event(ask(home, *spoken(samples, rate, channels)))
    assert "kitchen" in heard.text.lower()


def test_silence_and_no_audio_give_no_text(home, recording):
    for samples in (np.zeros(16_000), np.zeros(0)):
        assert Transcript.from_event(ask(home, *spoken(samples))).text == ""


def test_a_conversation_goes_on_across_connections_and_stays_apart(home):
    with home.events("?sender=wyoming:one") as events:
        asked = tell(home, "one", "set a timer")
        assert (asked.type, asked.data["text"][-1]) == ("handled", "?")
        tell(home, "two", "five minutes")
        assert tell(home, "one", "ten minutes").type == "handled"
        assert next(events)[1]["effect"]["data"]["seconds"] == 600


def test_a_satellite_keeps_listening_only_after_a_question(home):
    assert tell(home, "four", "set a timer").data["continue_conversation"] is True
    assert tell(home, "four", "never mind").data.get("continue_conversation") is not True
    assert tell(home, "four", "what time is it").data["continue_conversation"] is False


def test_actions_learn_which_satellite_spoke(serve):
    seen = []
    actions = {"action_tell_time": lambda context: seen.append(context.metadata)}
    mall = serve(Assistant.load("mall", actions=actions), recognizer=object, wyoming_port=0)
    origin = {"device_id": "3f9c", "satellite_id": "assist_satellite.hall", "room": "Hall"}
    ask(mall, Transcript("what time is it", {"conversation_id": "one", **origin}))
    assert seen == [origin]


def test_nonsense_is_not_handled(home):
    answer = tell(home, "three", "qwzx plmf")
    assert answer.type == "not-handled"
    assert answer.data["text"]


def test_a_transcript_cannot_name_its_intent(serve, cafe_assistant):
    cafe = serve(cafe_assistant(), recognizer=object, wyoming_port=0)
    assert tell(cafe, "one", "/greet").type == "not-handled"


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ([Event("transcript", {"text": 3})], "'text'"),
        ([Event("transcript", {"text": "hi", "context": "x"})], "'context'"),
        ([AudioChunk(0, 2, 1, b"00")], "'rate'"),
        ([AudioChunk(16_000, 2, 1, b"00"), AudioChunk(8_000, 2, 1, b"00")], "changed"),
        ([AudioChunk(16_000, 2, 1, bytes(2**20))] * 7, "larger"),
    ],
)
def test_a_bad_event_gets_an_error(home, events, cause):
    error = ask(home, *events)
    assert error.type == "error"
    assert cause in error.data["text"]


def raw(server, data):
    with socket.create_connection(("127.0.0.1", server.wyoming_port), 60) as connection:
        connection.sendall(data.encode())
        return connection.makefile().read()


def test_an_event_that_claims_a_gigabyte_is_refused_unread(home):
    assert "larger" in raw(home, '{"type": "audio-chunk", "payload_length": 1000000000}\n')
    assert "not a Wyoming event" in raw(home, "[1]\n")


def test_a_browsers_request_takes_no_turn(home):
    event = {"type": "transcript", "data": {"text": "hello", "context": {"conversation_id": "web"}}}
    assert raw(home, f"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n{json.dumps(event)}\n") == ""
    assert home.get("/conversations/wyoming:web/story").status == 404


def test_only_loopback_and_allowed_addresses_are_admitted():
    allowed = [ipaddress.ip_network("192.0.2.0/28")]
    addresses = ["127.0.0.1", "::1", "192.0.2.5", "192.0.2.16", "2001:db8::1"]
    assert [is_admitted(a, allowed) for a in addresses] == [True, True, True, False, False]
