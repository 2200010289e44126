"""One assistant, shared by every connection of every protocol. Call it from the event loop."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from itertools import count
from typing import Any, TypeVar

from dunnock.assistant import Assistant
from dunnock.records import STOP_EFFECT, Parse, Task, Turn
from dunnock.servers.feed import Feed
from dunnock.servers.hearing import Hearing
from dunnock.servers.limits import REQUESTS_PER_SECOND, Places, RateLimit, RequestError
from dunnock.servers.threads import Threads
from dunnock.servers.trace import Trace
from dunnock.speech.recognizer import Recognizer, Transcript, parse_transcript
from dunnock.system.logs import log_failure

T = TypeVar("T")
_MAX_REQUESTS = 1024
_MAX_REQUESTS_PER_SENDER = 256
_MAX_UPLOADS = 16
_MAX_WAITING_SENDERS = 256
_TICK_SECONDS = 0.1
_log = logging.getLogger(__name__)


class _Lane:
    """One sender's requests. They wait here, in order of arrival, without holding a thread."""

    def __init__(self) -> None:
        self.reading = asyncio.Lock()
        """Held to parse a message, which must not wait for a turn: it may be a stop."""
        self.lock = asyncio.Lock()
        self.places = Places(_MAX_REQUESTS_PER_SENDER, "requests for one sender")
        self.users = 0
        self.arrivals = count(1)
        self.last_urgent = 0
        """Messages that arrived before this one are dropped."""


class Service:
    """Orders each sender's turns, keeps senders from waiting on each other, and rings timers."""

    def __init__(
        self,
        assistant: Assistant,
        open_recognizer: Callable[[], Recognizer],
        rate_limit: int = REQUESTS_PER_SECOND,
        follows_crash: bool = False,
    ) -> None:
        self.assistant = assistant
        self.threads = Threads()
        self.hearing = Hearing(open_recognizer, self.threads)
        self.feed = Feed(follows_crash)
        self.rate = RateLimit(rate_limit, "requests")
        self.uploads = Places(_MAX_UPLOADS, "recordings and catalogs")
        self._requests = Places(_MAX_REQUESTS, "requests")
        self._lanes: dict[str, _Lane] = {}
        self._ringing: dict[str, asyncio.Task[None]] = {}
        self._halts = 0
        self._is_closing = False

    @property
    def busy_senders(self) -> list[str]:
        """Those with a turn under way or waiting."""
        return list(self._lanes)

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
        answers_with_effects: bool = True,
        is_open_microphone: bool = False,
    ) -> Turn:
        """Take a turn for a text or a recording. An urgent one overtakes unfinished turns.

        What an open microphone hears is only overheard, unless a question awaits its answer.
        """
        assistant = trace or self.assistant
        with self._lane(sender) as lane:
            arrival = next(lane.arrivals)
            if isinstance(message, str):
                text, is_supported = message, True
            else:
                heard = await self.transcribe(message, sender, trace)
                text, is_supported, spoken = heard.text, heard.supported, True

            def understand() -> Parse:
                if is_supported:
                    return assistant.parse(text, spoken=spoken)
                return parse_transcript(self.assistant, heard)

            def take() -> Turn:
                if arrival < lane.last_urgent and not is_urgent:
                    return Turn(parse, (), (), (), {})
                delivers = answers_with_effects or self.feed.reaches(sender)
                overheard = is_open_microphone and not self.assistant.awaits_answer(sender)
                return assistant.respond(
                    parse,
                    sender,
                    channel=channel,
                    metadata=metadata,
                    overheard=overheard,
                    delivers_effects=delivers,
                )

            async with lane.reading:
                parse = await self.threads.compute(understand)
            can_overtake = lane.users > 1 or self.assistant.moving
            if is_urgent := can_overtake and self.assistant.is_urgent(parse):
                return await self._overtake(sender, lane, arrival, take)
            with self._admitted(lane):
                async with lane.lock:
                    publish = self._publisher()
                    publish(sender, turn := await self.threads.run(take))
                    return turn

    async def trigger(self, sender: str, intent: str, entities: Mapping[str, Any] | None) -> Turn:
        """Take a turn for something that no one said. Its replies go to the feed too."""
        publish = self._publisher(with_replies=True)
        turn = await self.in_order(sender, self.assistant.trigger, intent, entities, sender)
        publish(sender, turn)
        return turn

    async def end_task(
        self, task: Task, has_failed: bool, entities: Mapping[str, Any] | None
    ) -> Turn | None:
        """Report the end of a task. The turn that tells its owner, if any, goes to the feed."""

        def end() -> tuple[str, Turn] | None:
            if not any(task is latest for latest in self.assistant.tasks):
                return None  # a turn that came first has replaced it
            return self.assistant.end_task(task.name, failed=has_failed, entities=entities)

        publish = self._publisher(with_replies=True)
        if ended := await self.in_order(task.owner, end):
            publish(*ended)
        return ended[1] if ended else None

    async def interrupt(self, sender: str, message: Parse | str = "stop") -> Turn:
        """Stop, ahead of the sender's other turns, however many there are."""
        with self._lane(sender) as lane:
            stop = partial(self.assistant.interrupt, message, sender)
            return await self._overtake(sender, lane, next(lane.arrivals), stop)

    async def in_order(self, sender: str, function: Callable[..., T], *arguments: Any) -> T:
        """Call a function between two of the sender's turns."""
        with self._lane(sender) as lane, self._admitted(lane):
            async with lane.reading:  # behind the messages that are still being parsed
                pass
            async with lane.lock:
                return await self.threads.run(function, *arguments)

    async def ring_timers(self, is_ready_for: Callable[[str], bool] = lambda _: True) -> None:
        """Fire each reminder as it falls due, until cancelled.

        One whose effects nothing could receive waits for a listener, unless too many do.
        """
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            for place, sender in enumerate(reversed(self.assistant.due_senders())):
                is_received = self.assistant.has_effect_handler or self.feed.has_listener(sender)
                is_received &= is_ready_for(sender)
                may_wait = self._is_closing or (place < _MAX_WAITING_SENDERS and not is_received)
                if sender not in self._ringing and not may_wait:
                    self._ringing[sender] = asyncio.create_task(self._ring(sender))

    async def prove_alive(self, report: Callable[[], object], seconds: float) -> None:
        """Report at this interval, if any, as long as a message gets to the model and back."""
        while seconds:
            await self.threads.compute(self.assistant.parse, "are you there")
            report()
            await asyncio.sleep(seconds)

    async def close(self, seconds: float) -> None:
        """Refuse new turns, and end the feed once those under way end, or at once if moving."""
        self._is_closing = True
        for _ in range(round(seconds / _TICK_SECONDS)):
            if self.assistant.moving or not self._lanes:
                break
            await asyncio.sleep(_TICK_SECONDS)
        self.feed.close()

    async def _overtake(
        self, sender: str, lane: _Lane, arrival: int, take: Callable[[], Turn]
    ) -> Turn:
        lane.last_urgent = max(lane.last_urgent, arrival)
        publish, taking = self._publisher(), self.threads.run(take)
        # The feed must have the overtaken turn's effects first, or the robot would move again.
        async with lane.lock:
            publish(sender, turn := await taking)
            return turn

    async def _ring(self, sender: str) -> None:
        fire = partial(self.assistant.fire_reminders, sender, until_heard=True)
        try:
            with self._lane(sender) as lane:
                async with lane.lock:
                    fire = partial(fire, delivers_effects=self.feed.reaches(sender))
                    publish = self._publisher(with_replies=True, is_timer=True)
                    for _, turn in await self.threads.run(fire):
                        publish(sender, turn)
        except Exception as error:
            log_failure(_log, error, "A reminder failed.")
        finally:
            del self._ringing[sender]

    def _publisher(
        self, *, with_replies: bool = False, is_timer: bool = False
    ) -> Callable[[str, Turn], None]:
        """What sends a turn to the feed. Ask for it before the turn begins.

        There is one robot, so a stop that halts it goes to the listeners of every sender.
        """
        was_moving, halts = self.assistant.moving, self._halts

        def publish(sender: str, turn: Turn) -> None:
            self.feed.publish(sender, turn.effects, stops_all=was_moving)
            if with_replies:
                self.feed.publish(sender, turn.replies, lasts=is_timer)
            if was_moving and any(effect.name == STOP_EFFECT for effect in turn.effects):
                self._halts += 1
            elif halts != self._halts and turn.effects and not self.assistant.moving:
                # Another sender's stop came after these effects, but reached the feed before them.
                self.feed.stop_all(sender)

        return publish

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
