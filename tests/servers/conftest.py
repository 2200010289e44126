import asyncio
import http.client
import json
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

import pytest

from dunnock import Assistant
from dunnock.project.reader import read_project
from dunnock.servers.running import Settings, serving
from dunnock.servers.service import Service
from dunnock.speech.recognizer import open_recognizer
from dunnock.system.published import is_downloaded

PATIENCE = 60
"""Seconds after which a test that hangs gives up."""


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    """Talks to one server, with the standard library's HTTP."""

    def __init__(self, url, wyoming_url=None):
        self.url = url
        self.port = int(url.rpartition(":")[2])
        self.wyoming_port = wyoming_url and int(wyoming_url.rpartition(":")[2])

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def send(self, method, path, body=None, **headers):
        headers = {"Content_Type": "application/json", **headers}
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = self.connect()
        try:
            named = {key.replace("_", "-"): value for key, value in headers.items() if value}
            connection.request(method, path, content, named)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def get(self, path, **headers):
        return self.send("GET", path, **headers)

    def post(self, path, body, **headers):
        return self.send("POST", path, body, **headers)

    def say(self, sender, message):
        answer = self.post("/webhooks/rest/webhook", {"sender": sender, "message": message})
        assert answer.status == 200, answer.text
        return [message.get("text") for message in answer.json]

    def slots(self, sender):
        return self.get(f"/conversations/{sender}/tracker").json["slots"]

    @contextmanager
    def events(self, query="", headers=None):
        """Gives an iterator over the feed: (id, data) for each event."""
        connection = self.connect()
        connection.request("GET", f"/events{query}", headers=headers or {})
        response = connection.getresponse()
        assert response.headers["Content-Type"] == "text/event-stream"

        def read():
            for line in response:
                key, _, value = line.decode().strip().partition(": ")
                if key == "id":
                    number = value
                elif key == "data":
                    yield number, json.loads(value)

        try:
            yield read()
        finally:
            connection.close()


@contextmanager
def running(assistant, recognizer=None, rate_limit=5000, port=0, **settings):
    started = SimpleQueue()
    recognizer = recognizer or partial(open_recognizer, assistant)

    async def main():
        stop = asyncio.Event()
        service = Service(assistant, recognizer, rate_limit)
        async with serving(service, Settings(port=port, **settings)) as addresses:
            loop = asyncio.get_running_loop()
            started.put((addresses, partial(loop.call_soon_threadsafe, stop.set)))
            await stop.wait()

    thread = threading.Thread(target=asyncio.run, args=[main()], daemon=True)
    thread.start()
    addresses, stop = started.get(timeout=PATIENCE)
    try:
        yield Client(*addresses)
    finally:
        stop()
        thread.join(PATIENCE)


@pytest.fixture
def serve():
    """Starts a server in this process, on a free loopback port."""
    with ExitStack() as stack:
        yield lambda assistant, **options: stack.enter_context(running(assistant, **options))


@pytest.fixture(scope="session")
def serving_briefly():
    """As `serve`, for the length of a `with` block."""
    return running


@pytest.fixture(scope="session")
def client_for():
    return Client


@pytest.fixture(scope="session")
def started():
    """Runs `dunnock serve`. Gives the process and the lines that it printed up to being ready."""

    @contextmanager
    def start(*arguments, prefix=()):
        command = [*prefix, sys.executable, "-m", "dunnock", "serve", "--port", 0, *arguments]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
            try:
                lines = []
                while not lines or not lines[-1].startswith("Ready"):
                    lines.append(process.stderr.readline())
                    assert lines[-1], lines
                yield process, lines
            finally:
                process.kill()

    return start


def trained(name, tmp_path_factory):
    """A project of rules alone, which is sent messages such as `/greet`."""
    from dunnock_training.train import train

    folder = shutil.copytree(Path(__file__).with_name(name), tmp_path_factory.mktemp("p") / name)
    train(read_project(folder)).write(folder / "assistant.bundle")
    return folder


@pytest.fixture(scope="session")
def cafe_folder(tmp_path_factory):
    return trained("cafe", tmp_path_factory)


@pytest.fixture(scope="session")
def porter_folder(tmp_path_factory):
    """Has a task, an urgent intent and a timer that is kept."""
    return trained("porter", tmp_path_factory)


class Gate:
    """Holds whoever passes through until the test opens it."""

    def __init__(self):
        self._arrivals = threading.Semaphore(0)
        self._open = threading.Event()

    def __call__(self, *_):
        self._arrivals.release()
        self._open.wait(PATIENCE)

    def await_arrivals(self, count=1):
        assert all(self._arrivals.acquire(timeout=PATIENCE) for _ in range(count))

    def open(self):
        self._open.set()


@pytest.fixture
def gate():
    gate = Gate()
    yield gate
    gate.open()


@pytest.fixture
def cafe_assistant(cafe_folder):
    return partial(Assistant.load, cafe_folder, action_seconds=PATIENCE, on_effect=lambda _: None)


@pytest.fixture
def cafe(serve, cafe_assistant):
    return serve(cafe_assistant())


@pytest.fixture(scope="session")
def home():
    """The shipped assistant, served once for all tests."""
    with running(Assistant.load("home"), wyoming_port=0) as client:
        yield client


@pytest.fixture(scope="session")
def recording(checkout, unavailable):
    """A file that says "turn on the kitchen light"."""
    if not is_downloaded("moonshine-base"):
        unavailable("needs the speech model: dunnock download")
    return checkout / "models/home/tests/kitchen_light.wav"
