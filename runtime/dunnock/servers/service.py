"""One assistant, shared by every connection of every protocol. Call it from the event loop.

A turn runs on a thread, since an action may block. It waits for that in its sender's `_Lane`,
where it holds no thread. An urgent message, such as a stop, does not wait.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from itertools import count
from typing import Any, TypeVar

from dunnock.assistant import Assistant
from dunnock.records import STOP_EFFECT, Parse, Reply, Task, Turn
from dunnock.servers.feed import Feed, Item, Listener
from dunnock.servers.hearing import Hearing
from dunnock.servers.limits import REQUESTS_PER_SECOND, Places, RateLimit, RequestError
from dunnock.servers.trace import Trace
from dunnock.speech import recognizer
from dunnock.speech.recognizer import Recognizer, Transcript
from dunnock.system import threads
from dunnock.system.logs import log_failure

T = TypeVar("T")
Entities = dict[str, Any] | None
_MAX_REQUESTS = 1024
_MAX_REQUESTS_PER_SENDER = 256
_MAX_UPLOADS = 16
_MAX_WAITING_SENDERS = 256
_SHORT_CHARACTERS = 100
"""The longest text to parse on the event loop. The worst of them take a few milliseconds."""
_PARSES_PER_ROUND = 8
"""A batch keeps the model in the processor's caches, but a stop must wait for it."""
_TICK_SECONDS = 0.1
_log = logging.getLogger(__name__)


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Call a function that may block, without holding up the event loop."""
    while True:
        try:
            started = threads.start(function, *arguments)
        except RuntimeError:  # the system allows no more threads, as a 32-bit one soon does
            await asyncio.sleep(_TICK_SECONDS)
        else:
            return await asyncio.wrap_future(started)


class _Lane:
    """One sender's requests. Both locks let them through in order of arrival."""

    def __init__(self) -> None:
        self.parsing = asyncio.Lock()
        """Separate from `acting`, since a message must be parsed to see whether it is a stop."""
        self.acting = asyncio.Lock()
        self.places = Places(_MAX_REQUESTS_PER_SENDER, "requests for one sender")
        self.open_turns = 0
        self.arrivals = count(1)
        self.last_urgent = 0
        """The arrival number of the latest urgent message. Earlier messages are dropped."""


class Service:
    """Orders each sender's turns, keeps senders from waiting on each other, and rings timers."""

    def __init__(
        self,
        assistant: Assistant,
        open_recognizer: Callable[[], Recognizer] | None = None,
        rate_limit: int = REQUESTS_PER_SECOND,
        follows_crash: bool = False,
    ) -> None:
        self.assistant = assistant
        self.hearing = Hearing(open_recognizer or partial(recognizer.open_recognizer, assistant))
        self.feed = Feed(follows_crash)
        self.rate = RateLimit(rate_limit, "requests")
        self.uploads = Places(_MAX_UPLOADS, "recordings and catalogs")
        self._requests = Places(_MAX_REQUESTS, "requests")
        self._parsing_on_loop = asyncio.Semaphore(_PARSES_PER_ROUND)
        self._transcribing = asyncio.Lock()
        self._lanes: dict[str, _Lane] = {}
        self._ringing: dict[str, asyncio.Task[None]] = {}
        self._halts = 0
        self._is_closing = False

    @property
    def busy_senders(self) -> list[str]:
        """Those with a turn under way or waiting."""
        return list(self._lanes)

    async def transcribe(
        self, recording: bytes, sender: str | None = None, trace: Trace | None = None
    ) -> Transcript:
        """Hear a recording, with a bias towards answers to the sender's open question."""
        expected = self.assistant.expected_entities(sender) if sender is not None else ()
        async with self._transcribing:
            return await in_thread(self.hearing.transcribe, recording, expected, trace)

    async def parse(self, message: str | bytes) -> Parse:
        """What a text or a recording means."""
        with self._requests.take():
            said = message if isinstance(message, str) else await self.transcribe(message)
            return await self._understand(said)

    async def respond(
        self,
        sender: str,
        message: str | bytes | Transcript,
        *,
        spoken: bool = False,
        trace: Trace | None = None,
        delivers_effects: bool = True,
        is_open_microphone: bool = False,
        has_left: Callable[[], bool] = lambda: False,
        **options: Any,
    ) -> Turn:
        """Take a turn for a text or a recording. `options` go to `Assistant.respond`.

        Unless the caller `delivers_effects`, they need a handler or a listener on the feed.
        What an open microphone hears counts as overheard, unless a question awaits its answer.
        If the client `has_left` before the turn begins, only an urgent message is acted on.
        """

        def take() -> Turn:
            if arrival < lane.last_urgent and not overtakes:
                return Turn(parse, (), (), (), {})
            return (trace or self.assistant).respond(
                parse,
                sender,
                overheard=is_open_microphone and not self.assistant.awaits_answer(sender),
                delivers_effects=delivers_effects or self.feed.reaches(sender),
                **options,
            )

        with self._lane(sender) as lane:
            arrival = next(lane.arrivals)
            if isinstance(message, bytes):
                message = await self.transcribe(message, sender, trace)
            async with lane.parsing:
                parse = await self._understand(message, spoken, trace)
            can_overtake = lane.open_turns > 1 or self.assistant.moving
            if overtakes := can_overtake and self.assistant.is_urgent(parse):
                return await self._overtake(sender, lane, arrival, take)
            with self._admitted(lane):
                async with lane.acting:
                    # While the robot moves, even "never mind" may stop it, so nothing is dropped.
                    is_stale = has_left() and not self.assistant.moving
                    if is_stale and not self.assistant.is_urgent(parse):
                        _log.info("Dropped a message: its client left before the turn began.")
                        raise RequestError("The connection was closed before the turn began.")
                    publish = self._publisher()
                    publish(sender, turn := await in_thread(take))
                    return turn

    async def trigger(self, sender: str, intent: str, entities: Entities) -> Turn:
        """Take a turn for something that no one said. Its replies go to the feed too."""
        publish = self._publisher(with_replies=True)
        turn = await self.in_order(sender, self.assistant.trigger, intent, entities, sender)
        publish(sender, turn)
        return turn

    async def end_task(self, task: Task, has_failed: bool, entities: Entities) -> Turn | None:
        """Report the end of a task. The turn that tells its owner, if any, goes to the feed."""

        def end() -> tuple[str, Turn] | None:
            if not any(task is latest for latest in self.assistant.tasks):
                return None  # an earlier turn in the lane has replaced the task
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
            async with lane.parsing:  # behind the messages that are still being parsed
                pass
            async with lane.acting:
                return await in_thread(function, *arguments)

    async def follow(self, listener: Listener, after: int) -> AsyncIterator[list[Item]]:
        """The feed's batches. A timer's reply is kept until the caller has sent its batch."""
        announcements = self.assistant.announcements
        async for batch in self.feed.follow(listener, after, announcements.waiting):
            yield batch
            heard = [(i.sender, i.record) for i in batch if i.lasts and isinstance(i.record, Reply)]
            if heard:
                await in_thread(announcements.mark_heard, heard)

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
        """Feed a watchdog at this interval, if any, as long as a thread can parse a message."""
        while seconds:
            await in_thread(self.assistant.parse, "are you there")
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

    async def _understand(
        self, said: str | Transcript, spoken: bool = False, trace: Trace | None = None
    ) -> Parse:
        """Parse a short text on the loop, which saves a thread switch, and all else on a thread."""
        if isinstance(said, str):
            parse = partial(self.assistant.parse, said, spoken=spoken)
        else:
            parse = partial(recognizer.parse_transcript, self.assistant, said)
        if trace:
            parse = partial(trace.understand, parse)
        if isinstance(said, str) and len(said) <= _SHORT_CHARACTERS:
            # Yielding limits the parses in each round of the loop, so no stop waits for a flood.
            # It also lets the loop notice a client that has already closed its connection.
            async with self._parsing_on_loop:
                await asyncio.sleep(0)
                if not self.assistant.has_components:
                    return parse()
        return await in_thread(parse)

    async def _overtake(
        self, sender: str, lane: _Lane, arrival: int, take: Callable[[], Turn]
    ) -> Turn:
        lane.last_urgent = max(lane.last_urgent, arrival)
        publish, taking = self._publisher(), asyncio.create_task(in_thread(take))
        # The feed must have the overtaken turn's effects first, or the robot would move again.
        async with lane.acting:
            publish(sender, turn := await taking)
            return turn

    async def _ring(self, sender: str) -> None:
        fire = partial(self.assistant.fire_reminders, sender, until_heard=True)
        try:
            with self._lane(sender) as lane:
                async with lane.acting:
                    fire = partial(fire, delivers_effects=self.feed.reaches(sender))
                    publish = self._publisher(with_replies=True, is_timer=True)
                    for _, turn in await in_thread(fire):
                        publish(sender, turn)
        except Exception as error:
            log_failure(_log, error, "A reminder failed.")
        finally:
            del self._ringing[sender]

    def _publisher(
        self, *, with_replies: bool = False, is_timer: bool = False
    ) -> Callable[[str, Turn], None]:
        """The function that sends a turn to the feed. Ask for it before the turn begins.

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
        lane.open_turns += 1
        try:
            yield lane
        finally:
            lane.open_turns -= 1
            if not lane.open_turns:
                del self._lanes[sender]

    @contextmanager
    def _admitted(self, lane: _Lane) -> Iterator[None]:
        if self._is_closing:
            raise RequestError("The server is shutting down.", HTTPStatus.SERVICE_UNAVAILABLE)
        with self._requests.take(), lane.places.take():
            yield
