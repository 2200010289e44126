"""A running `dunnock` command, a mosquitto on loopback, and a robot that speaks MQTT."""

import getpass
import json
import queue
import socket
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion

PATIENCE = 60
"""In seconds. It only keeps a failure from hanging."""


def wait_until(condition: Callable[[], object], describe: Callable[[], object] = str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(describe())
        time.sleep(0.02)


class Command:
    """It runs for the length of a `with` block."""

    def __init__(self, *arguments: object, **options: Any) -> None:
        command = [sys.executable, "-m", "dunnock", *map(str, arguments)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        self.log: list[str] = []
        threading.Thread(target=self.log.extend, args=[self.process.stderr], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, failure: BaseException | None, _: object) -> None:
        self.process.terminate()
        self.process.wait(PATIENCE)
        if "Traceback" in (log := "".join(self.log)):
            raise RuntimeError(log)
        if failure:
            failure.add_note(log)

    def wait_for(self, words: str, times: int = 1) -> None:
        wait_until(lambda: "".join(self.log).count(words) >= times, lambda: "".join(self.log))


class Peer:
    """The robot's end of the topics. What arrives is queued by topic."""

    def __init__(self) -> None:
        self.inbox: dict[str, queue.SimpleQueue[Any]] = defaultdict(queue.SimpleQueue)
        for topic in ("effect", "reply", "state", "status"):  # before two threads race to make one
            self.inbox[topic]

    def publish(self, topic: str, payload: Any) -> None:
        raise NotImplementedError

    def send(self, topic: str, **fields: Any) -> None:
        self.publish(topic, json.dumps(fields))

    def next(self, topic: str, where: Callable[[Any], object] = lambda _: True) -> Any:
        """The next message that fits. Those before it are dropped."""
        deadline = time.monotonic() + PATIENCE
        while not where(message := self.inbox[topic].get(timeout=PATIENCE)):
            if time.monotonic() > deadline:
                raise TimeoutError(message)
        return message

    def reply(self) -> str:
        return self.next("reply")["text"]

    def ask(self, text: str, sender: str = "default") -> str:
        self.send("text", text=text, sender=sender)
        return self.reply()


class Mosquitto:
    def __init__(self, folder: Path, *settings: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.folder, self._file = folder, folder / "mosquitto.conf"
        lines = [f"user {getpass.getuser()}", "set_tcp_nodelay true"]
        lines += [f"listener {self.port} 127.0.0.1", *(settings or ["allow_anonymous true"])]
        self._file.write_text("\n".join(lines) + "\n")

    def __enter__(self) -> Self:
        self.process = subprocess.Popen(["mosquitto", "-c", self._file], stderr=subprocess.DEVNULL)
        wait_until(self._is_up)
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def _is_up(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class MqttPeer(Peer):
    def __init__(self, broker: Mosquitto, topics: str = "effect reply state status") -> None:
        super().__init__()
        self.client = client = Client(
            CallbackAPIVersion.VERSION2, protocol=MQTTv5, reconnect_on_failure=False
        )
        self._port, self._topics = broker.port, topics.split()
        client.on_message = self._take

    def __enter__(self) -> Self:
        subscribed = threading.Event()
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.connect("127.0.0.1", self._port)
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.subscribe([(f"dunnock/{topic}", 0) for topic in self._topics])
        self.client.loop_start()
        wait_until(subscribed.is_set)
        return self

    def __exit__(self, *_: object) -> None:
        self.client.disconnect()
        self.client.loop_stop()

    def publish(self, topic: str, payload: Any, retain: bool = False) -> None:
        self.client.publish(f"dunnock/{topic}", payload, retain=retain)

    def _take(self, _client: Client, _data: Any, message: Any) -> None:
        topic, text = message.topic.removeprefix("dunnock/"), message.payload.decode()
        self.inbox[topic].put(text if topic == "status" else json.loads(text))
