"""What ROS and MQTT share: messages in, turns in order, and replies and state out."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from dunnock.assistant import DEFAULT_SENDER, Assistant
from dunnock.errors import DunnockError
from dunnock.language.words import Kind, keys_of
from dunnock.links.delivery import RECEIPT_SECONDS, Channel, Delivery, Receipt
from dunnock.records import Parse, Reply, Task, Turn
from dunnock.servers.fields import decode, field, plain
from dunnock.servers.limits import MAX_JSON_BYTES, RequestError, checked_name
from dunnock.servers.service import Entities, Service
from dunnock.speech.attention import Visits
from dunnock.system.logs import log_failure

if TYPE_CHECKING:
    from dunnock.speech.loop import VoiceLoop

INPUTS = ("text", "event", "result", "stop")
_MAX_WAITING = 1024
_TICK_SECONDS = 0.1
_RETRY_SECONDS = 1.0
_log = logging.getLogger(__name__)


class Link:
    """An assistant behind a channel. Any thread may call it, and no call waits for a turn."""

    def __init__(self, assistant: Assistant, open_channel: Callable[["Link"], Channel]) -> None:
        self.assistant = assistant
        self.voice: VoiceLoop | None = None
        self._visits = Visits(DEFAULT_SENDER)
        self._loop = asyncio.new_event_loop()
        self._service = Service(assistant)
        self._service.feed.close()  # effects go out by `Delivery`, so it would only fill up
        self._waiting: set[object] = set()
        self._shown: object = None
        self._showing = threading.Lock()
        self.channel = open_channel(self)
        self.delivery = Delivery(assistant, self.channel)

    @property
    def sender(self) -> str:
        """The conversation of whoever is in front of the robot, for messages that name none."""
        return (self.voice or self._visits).sender

    @contextmanager
    def running(self, report_alive: Callable[[], object], seconds: float) -> Iterator[None]:
        """Serve for the length of the block. Feeds a watchdog every so many `seconds`, unless 0."""
        ended = threading.Event()
        threading.Thread(target=self._loop.run_forever, name="dunnock-link", daemon=True).start()
        duties = [
            asyncio.run_coroutine_threadsafe(duty, self._loop)
            for duty in (
                self._service.ring_timers(self._is_ready_for),
                self._service.prove_alive(report_alive, seconds),
            )
        ]
        with self.channel.running():
            threading.Thread(target=self._keep_up, args=[ended], daemon=True).start()
            try:
                yield
            finally:
                ended.set()
                for duty in duties:
                    duty.cancel()

    def receive(self, topic: str, payload: bytes) -> None:
        """Take a message from one of the `INPUTS`. A bad one is logged, and changes nothing."""
        with _logging_faults(topic):
            if topic == "stop":
                self._stop(self.sender, "stop")
                return
            _check_size(len(payload))
            is_plain = topic == "text" and not payload.lstrip().startswith(b"{")
            fields = {"text": _as_text(payload)} if is_plain else decode(payload)
            entities = field(fields, "entities", dict, required=False)
            sender = checked_name(fields.get("sender", self.sender), "sender")
            if topic == "text":
                self.hear(field(fields, "text", str), sender)
            elif topic == "event":
                intent = checked_name(field(fields, "intent", str), "intent")
                self.trigger(intent, entities, sender)
            else:
                self._take_result(fields, entities)

    def hear(self, text: str, sender: str, *, is_transcript: bool = False) -> None:
        """Take a turn. A transcript may be of talk nearby that was not meant for the robot."""
        with _logging_faults("text"):
            _check_size(len(text))
            if self._waiting and (stop := self._as_stop(text, is_transcript)):
                self._stop(sender, stop)
            elif text.strip():
                respond = partial(self._service.respond, is_open_microphone=is_transcript)
                self._start("text", sender, respond(sender, text, spoken=is_transcript))

    def trigger(self, intent: str, entities: Entities, sender: str) -> None:
        self._start("event", sender, self._service.trigger(sender, intent, entities))

    def end_task(self, task: Task, has_failed: bool, entities: Entities = None) -> None:
        """Nothing happens if the task has ended or been replaced when this report's turn comes."""
        self._start("result", task.owner, self._service.end_task(task, has_failed, entities))

    def note_presence(self, is_anyone_present: bool) -> None:
        """Once everybody has left, the next person gets a conversation of their own."""
        if self.voice:
            (self.voice.person_arrived if is_anyone_present else self.voice.person_left)()
        elif not is_anyone_present:
            self._visits.end()

    def publish_replies(self, sender: str, turn: Turn) -> None:
        for reply in turn.replies:
            self._publish_reply(sender, reply)

    def show_state(self, *, again: bool = False) -> None:
        """Publish what the robot is doing, if that has changed."""
        with self._showing:
            is_listening = self.voice and self.channel.is_active
            state = {
                "voice": self.voice.state if self.voice and is_listening else "off",
                "moving": self.assistant.moving,
                "tasks": [
                    {"name": task.name, "data": task.data, "id": self.delivery.id_of(task)}
                    for task in self.assistant.tasks
                    if task.is_running
                ],
            }
            if again or state != self._shown:
                self._shown = state
                self.channel.publish("state", state)

    def _take_result(self, fields: dict[str, Any], entities: Entities) -> None:
        name, number = field(fields, "task", str), field(fields, "id", int, required=False)
        if (state := field(fields, "state", str)) not in ("done", "failed"):
            raise RequestError("The field 'state' must be 'done' or 'failed'.")
        task = self.delivery.latest(name)
        if not (task and task.is_running and number in (None, self.delivery.id_of(task))):
            raise RequestError("That task is not running.")
        self.end_task(task, state == "failed", entities)

    def _as_stop(self, text: str, is_transcript: bool) -> Parse | None:
        """The parse of a stop, made on the caller's thread so that it queues behind no other."""
        segments = self.assistant.words.segments(keys_of(text))
        if not any(kind & (Kind.STOP | Kind.LONE_STOP) for kind, _ in segments):
            return None
        parse = self.assistant.parse(text, spoken=is_transcript)
        return parse if self.assistant.is_urgent(parse) else None

    def _stop(self, sender: str, message: Parse | str) -> None:
        """There is one robot, so the unfinished turns of every other sender are ended too."""

        async def stop() -> Turn:
            service = self._service
            others = [service.interrupt(other) for other in service.busy_senders if other != sender]
            return (await asyncio.gather(service.interrupt(sender, message), *others))[0]

        self._start("stop", sender, stop())

    def _start(self, topic: str, sender: str, turning: Coroutine[Any, Any, Turn | None]) -> None:
        """Run a turn on the event loop, and then publish or speak its replies."""

        async def run() -> None:
            with _logging_faults(topic):
                if (turn := await turning) and self.voice and self._is_spoken_to(sender):
                    self.voice.announce(turn)  # its replies are published as they are spoken
                elif turn:
                    self.publish_replies(sender, turn)

        if topic in ("text", "event") and len(self._waiting) >= _MAX_WAITING:
            _log.warning("Ignored a message on '%s': %d are waiting.", topic, _MAX_WAITING)
            turning.close()
            return
        self._waiting.add(started := asyncio.run_coroutine_threadsafe(run(), self._loop))
        started.add_done_callback(self._waiting.discard)

    def _is_spoken_to(self, sender: str) -> bool:
        """Whether the voice loop says a sender's replies, and rings its timers."""
        return self.voice is not None and self._visits.include(sender)

    def _is_ready_for(self, sender: str) -> bool:
        return self.channel.is_attended and not self._is_spoken_to(sender)

    def _publish_reply(self, sender: str, reply: Reply) -> Receipt:
        return self.channel.publish("reply", {"sender": sender, **plain(reply)})

    def _keep_up(self, ended: threading.Event) -> None:
        """Publish the state and the timers' replies, and repeat a stop that nobody has had."""
        retry_at, is_heard = 0.0, True
        while not ended.wait(_TICK_SECONDS):
            self.show_state()
            if is_retry := time.monotonic() >= retry_at:
                retry_at = time.monotonic() + _RETRY_SECONDS
                self.delivery.repeat_stop()
            if is_heard or is_retry:
                is_heard = self._announce()

    def _announce(self) -> bool:
        """Publish what timers have said. False if some of it must wait for a listener."""
        announcements = self.assistant.announcements
        with suppress(TimeoutError):
            for sender, _, reply, _ in announcements.waiting:
                if self._is_ready_for(sender):
                    if not self._publish_reply(sender, reply).result(RECEIPT_SECONDS):
                        return False
                    announcements.mark_heard([(sender, reply)])
            return True
        return False


@contextmanager
def _logging_faults(topic: str) -> Iterator[None]:
    try:
        yield
    except DunnockError as error:
        _log.warning("Ignored a message on '%s'. %s", topic, error)
    except Exception as error:
        log_failure(_log, error, "A message on '%s' failed.", topic)


def _check_size(size: int) -> None:
    if size > MAX_JSON_BYTES:
        raise RequestError(f"It is larger than {MAX_JSON_BYTES >> 10} KiB.")


def _as_text(payload: bytes) -> str:
    try:
        return payload.decode()
    except UnicodeDecodeError:
        raise RequestError("It is not UTF-8.") from None
