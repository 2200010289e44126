"""`dunnock serve home` over HTTP and Wyoming, in the server's CPU time. Linux only."""

import asyncio
import json
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection

from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStop
from wyoming.client import AsyncTcpClient

from benchmarks.scale.dialogue import story_project
from benchmarks.scale.frame import case, training_seconds
from benchmarks.scale.voice import speech, wav
from benchmarks.server import Server, conversation, load, serving


def _per_call(server: Server, call: Callable[[], object], at_least: float = 0.5) -> float:
    call()
    calls, began = 0, server.cpu_seconds()
    while (spent := server.cpu_seconds() - began) < at_least:
        call()
        calls += 1
    return spent / calls


def _request_seconds(method: str, path: str, body: object) -> float:
    is_audio = isinstance(body, bytes)
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Content-Type": "audio/wav" if is_audio else "application/json"}
    with serving() as server, closing(HTTPConnection("127.0.0.1", server.port)) as connection:

        def send() -> None:
            connection.request(method, path, content, headers)
            response = connection.getresponse()
            answer = response.read()
            assert response.status == 200, answer

        return _per_call(server, send)


@case("HTTP: dunnock serve, until ready", 200, "stories")
def start(size: int) -> float:
    training_seconds(story_project(size))
    with serving(story_project(size)) as server:
        return server.cpu_seconds()


@case("HTTP: a turn", 100, "senders at once")
def turn(size: int) -> float:
    with serving() as server:
        figures = asyncio.run(load(server, size, 1.0))
    assert not figures["wrong_or_crossed_replies"]
    return figures["server_cpu_ms_per_turn"] / 1000


@case("HTTP: /model/parse", 10, "words")
def parse(size: int) -> float:
    text = "could you please turn on the light in the kitchen " * (size // 10)
    return _request_seconds("POST", "/model/parse", {"text": text})


@case("HTTP: replacing a catalog", 1_000, "values")
def catalog(size: int) -> float:
    return _request_seconds("PUT", "/catalogs/device", [f"gadget {n}" for n in range(size)])


@case("HTTP: replacing a tracker", 100, "events")
def events(size: int) -> float:
    slots = [{"event": "slot", "name": "requested_slot", "value": None}] * size
    return _request_seconds("PUT", "/conversations/one/tracker/events", slots)


@case("HTTP: a spoken turn", 2, "seconds of speech")
def spoken_turn(size: int) -> float:
    return _request_seconds("POST", "/conversations/one/turn", wav(speech(size)))


@case("Wyoming: a turn on a new connection", 10, "senders at once")
def wyoming_turn(size: int) -> float:
    async def converse(port: int, number: int) -> None:
        for text, _ in conversation(number):
            async with AsyncTcpClient("127.0.0.1", port) as client:
                await client.write_event(Transcript(text, {"conversation_id": number + 1}).event())
                answer = await client.read_event()
                assert answer and answer.type == "handled", answer

    async def everyone(port: int) -> None:
        await asyncio.gather(*(converse(port, number) for number in range(size)))

    with serving(wyoming=True) as server:
        seconds = _per_call(server, lambda: asyncio.run(everyone(server.wyoming_port)))
    return seconds / size / len(conversation(0))


@case("Wyoming: speech-to-text", 2, "seconds of speech")
def wyoming_speech(size: int) -> float:
    audio = speech(size).tobytes()

    async def transcribe(port: int) -> None:
        async with AsyncTcpClient("127.0.0.1", port) as client:
            for at in range(0, len(audio), 2048):
                await client.write_event(AudioChunk(16_000, 2, 1, audio[at : at + 2048]).event())
            await client.write_event(AudioStop().event())
            answer = await client.read_event()
            assert answer and answer.type == "transcript", answer

    with serving(wyoming=True) as server:
        return _per_call(server, lambda: asyncio.run(transcribe(server.wyoming_port)))
