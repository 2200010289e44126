"""One assistant, shared by every connection of every protocol. Call it from the event loop."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, TypeVar

from dunnock.assistant import Assistant
from dunnock.logs import log_failure
from dunnock.records import Parse, Turn
from dunnock.servers.feed import Feed
from dunnock.servers.hearing import Hearing
from dunnock.servers.limits import REQUESTS_PER_SECOND, Places, RateLimit, RequestError
from dunnock.servers.threads import Threads
from dunnock.servers.trace import Trace
from dunnock.speech.recognizer import Recognizer, Transcript, parse_transcript

T = TypeVar("T")
STOP = "stop"
_MAX_REQUESTS = 1024
_MAX_REQUESTS_PER_SENDER = 256
_MAX_UPLOADS = 16
_TICK_SECONDS = 0.1
_log = logging.getLogger(__name__)


class _Lane:
    """One sender's requests. They wait here, in order of arrival, without holding a thread."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.places = Places(_MAX_REQUESTS_PER_SENDER, "requests for one sender")
        self.users = 0
        self.stops = 0


class Service:
    """Orders each sender's turns, keeps senders from waiting on each other, and rings timers."""

    def __init__(
        self,
        assistant: Assistant,
        open_recognizer: Callable[[], Recognizer],
        rate_limit: int = REQUESTS_PER_SECOND,
    ) -> None:
        self.assistant = assistant
        self.threads = Threads()
        self.hearing = Hearing(open_recognizer, self.threads)
        self.feed = Feed()
        self.rate = RateLimit(rate_limit, "requests")
        self.uploads = Places(_MAX_UPLOADS, "recordings and catalogs")
        self._requests = Places(_MAX_REQUESTS, "requests")
        self._lanes: dict[str, _Lane] = {}
        self._ringing: dict[str, asyncio.Task[None]] = {}
        self._is_closing = False

    async def parse(self, message: str | bytes) -> Parse:
        """What a text or a recording means."""
        with self._requests.take():
            if isinstance(message, str):
                return await self.threads.compute(self.assistant.parse, message)
            heard = await self.hearing.transcribe(message, ())
            return await self.threads.compute(parse_transcript, self.assistant, heard)

    async def transcribe(
        self, recording: bytes, sender: str, trace: Trace | None = None
    ) -> Transcript:
        """Hear a recording, leaning towards an answer to the sender's open question."""
        expected = self.assistant.expected_entities(sender)
        return await self.hearing.transcribe(recording, expected, trace)

    async def respond(
        self,
        sender: str,
        message: str | bytes,
        *,
        spoken: bool = False,
        channel: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        trace: Trace | None = None,
    ) -> Turn:
        """Take a turn for a text or a recording. The one word "stop" overtakes unfinished turns."""
        assistant = trace or self.assistant
        with self._lane(sender) as lane:
            stops = lane.stops
            if isinstance(message, str):
                text, is_supported = message, True
            else:
                heard = await self.transcribe(message, sender, trace)
                text, is_supported, spoken = heard.text, heard.supported, True
            if lane.users > 1 and text.strip(" /.!").casefold() == STOP:
                return await self.interrupt(sender)

            def understand() -> Parse:
                if is_supported:
                    return assistant.parse(text, spoken=spoken)
                return parse_transcript(self.assistant, heard)

            def take(parse: Parse) -> Turn:
                if lane.stops != stops:
                    return Turn(parse, (), (), (), {})
                return assistant.respond(parse, sender, channel=channel, metadata=metadata)

            with self._admitted(lane):
                async with lane.lock:
                    turn = await self.threads.run(take, await self.threads.compute(understand))
                    self.feed.publish(sender, turn.effects)
                    return turn

    async def trigger(self, sender: str, intent: str, entities: Mapping[str, Any] | None) -> Turn:
        """Take a turn for something that no one said. Its replies go to the feed too."""
        turn = await self.in_order(sender, self.assistant.trigger, intent, entities, sender)
        self.feed.publish(sender, (*turn.effects, *turn.replies))
        return turn

    async def interrupt(self, sender: str) -> Turn:
        """Stop, ahead of the sender's other turns, however many there are."""
        with self._lane(sender) as lane:
            lane.stops += 1
            stopping = self.threads.run(self.assistant.interrupt, STOP, sender)
            # The feed must have the overtaken turn's effects first, or the robot would move again.
            async with lane.lock:
                turn = await stopping
                self.feed.publish(sender, turn.effects)
                return turn

    async def in_order(self, sender: str, function: Callable[..., T], *arguments: Any) -> T:
        """Call a function between two of the sender's turns."""
        with self._lane(sender) as lane, self._admitted(lane):
            async with lane.lock:
                return await self.threads.run(function, *arguments)

    async def ring_timers(self) -> None:
        """Fire each reminder as it falls due, until cancelled."""
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            for sender in self.assistant.due_senders():
                if sender not in self._ringing and not self._is_closing:
                    self._ringing[sender] = asyncio.create_task(self._ring(sender))

    async def prove_alive(self, report: Callable[[], object], seconds: float) -> None:
        """Report at this interval, if any, as long as a message gets to the model and back."""
        while seconds:
            await self.threads.compute(self.assistant.parse, "are you there")
            report()
            await asyncio.sleep(seconds)

    async def close(self, seconds: float) -> None:
        """Refuse new turns, give those under way some time to finish, and end the feed."""
        self._is_closing = True
        for _ in range(round(seconds / _TICK_SECONDS)):
            if not self._lanes:
                break
            await asyncio.sleep(_TICK_SECONDS)
        self.feed.close()

    async def _ring(self, sender: str) -> None:
        try:
            with self._lane(sender) as lane:
                async with lane.lock:
                    for _, turn in await self.threads.run(self.assistant.fire_reminders, sender):
                        self.feed.publish(sender, (*turn.effects, *turn.replies))
        except Exception as error:
            log_failure(_log, error, "A reminder failed.")
        finally:
            del self._ringing[sender]

    @contextmanager
    def _lane(self, sender: str) -> Iterator[_Lane]:
        lane = self._lanes.get(sender) or self._lanes.setdefault(sender, _Lane())
        lane.users += 1
        try:
            yield lane
        finally:
            lane.users -= 1
            if not lane.users:
                del self._lanes[sender]

    @contextmanager
    def _admitted(self, lane: _Lane) -> Iterator[None]:
        if self._is_closing:
            raise RequestError("The server is shutting down.", HTTPStatus.SERVICE_UNAVAILABLE)
        with self._requests.take(), lane.places.take():
            yield
