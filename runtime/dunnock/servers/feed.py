"""The effects of every turn, and the replies that nobody is waiting for, as they happen."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from typing import NamedTuple

from dunnock.hosting.announcements import Announcement
from dunnock.records import STOP_EFFECT, Effect, Reply
from dunnock.servers.limits import RequestError

REPLAY_SECONDS = 30.0
"""An older effect is not delivered: the robot would be acting on a request long forgotten."""
RETURN_SECONDS = 5.0
"""How long a listener that has dropped is expected back."""
_KEPT_ITEMS = 4096
_QUIET_SECONDS = 1.0


class Item(NamedTuple):
    number: int
    time: float
    sender: str
    record: Effect | Reply
    lasts: bool = False
    """Whether it is worth delivering however late, as a stop and a timer's reply are."""
    is_for_all: bool = False


class Listener(NamedTuple):
    sender: str | None
    """None for one that follows every sender."""
    is_connected: Callable[[], bool]

    def follows(self, sender: str) -> bool:
        return self.sender in (None, sender)


class Feed:
    """One short log that each listener reads at its own pace, so that none delays a turn."""

    def __init__(self, follows_crash: bool = False) -> None:
        self._items: deque[Item] = deque(maxlen=_KEPT_ITEMS)
        # Numbers go on rising across restarts, so a returning listener's place stays meaningful.
        self._latest = time.time_ns() // 1000
        self._news = asyncio.Event()
        self._is_closed = False
        self._listeners: list[Listener] = []
        self._expected_until: dict[str | None, float] = {}
        self.stop_all()  # for the listeners of the last run, which may have missed its end
        self._crash_stop = self._latest if follows_crash else None

    def publish(
        self,
        sender: str,
        records: Iterable[Effect | Reply],
        *,
        lasts: bool = False,
        stops_all: bool = False,
    ) -> None:
        """With `stops_all`, a stop goes to every listener, whichever sender it follows."""
        if self._is_closed:  # the stop must be the last that the robot hears
            return
        for record in records:
            is_stop = isinstance(record, Effect) and record.name == STOP_EFFECT
            self._latest += 1
            marks = lasts or is_stop, stops_all and is_stop
            self._items.append(Item(self._latest, time.monotonic(), sender, record, *marks))
            self._news.set()
            self._news.clear()

    def stop_all(self, sender: str = "") -> None:
        self.publish(sender, [Effect(STOP_EFFECT)], stops_all=True)

    def close(self) -> None:
        """Stop the robot, and end each listener once it has read everything."""
        self.stop_all()
        self._is_closed = True
        self._news.set()

    def place(self, last_read: str | None, field: str) -> int:
        """The number after which a listener goes on. `field` is where it said what it last read."""
        if not last_read:  # a new listener gets nothing old but the stop that follows a crash
            return self._latest - (self._latest == self._crash_stop)
        try:
            number = int(last_read)
        except ValueError:
            raise RequestError(f"{field} must be the id of an event.") from None
        # A number that is yet to come is from a run whose clock was ahead.
        return number if number <= self._latest else 0

    def has_listener(self, sender: str) -> bool:
        """Whether one that follows the sender is connected at this moment."""
        return any(one.follows(sender) and one.is_connected() for one in self._listeners)

    def reaches(self, sender: str) -> bool:
        """Whether the sender has a listener, counting one that may be about to reconnect."""
        return any(listener.follows(sender) for listener in self._listeners) or any(
            self._expected_until.get(name, 0) > time.monotonic() for name in (None, sender)
        )

    @contextmanager
    def attended_by(self, listener: Listener) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)
            now, expected = time.monotonic(), self._expected_until
            self._expected_until = {name: until for name, until in expected.items() if until > now}
            self._expected_until[listener.sender] = now + RETURN_SECONDS

    async def follow(
        self, listener: Listener, after: int, unheard: Iterable[Announcement]
    ) -> AsyncIterator[list[Item]]:
        """Batches of a listener's items numbered above `after`. A quiet spell gives an empty one.

        The first batch holds the `unheard` replies of timers, except those that will follow anyway.
        """
        coming = [(item.sender, item.record) for item in self._since(after, listener)]
        yield [
            Item(after, 0, sender, reply, lasts=True)
            for sender, _, reply, _ in unheard
            if listener.follows(sender) and (sender, reply) not in coming
        ]
        while listener.is_connected() and (after < self._latest or not self._is_closed):
            if after == self._latest:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_QUIET_SECONDS):
                        await self._news.wait()
            is_quiet = after == self._latest
            batch, after = self._since(after, listener), self._latest
            if batch or is_quiet:
                yield batch

    def _since(self, number: int, listener: Listener) -> list[Item]:
        stale = time.monotonic() - REPLAY_SECONDS
        return [
            item
            for item in takewhile(lambda item: item.number > number, reversed(self._items))
            if (item.lasts or item.time > stale)
            and (item.is_for_all or listener.follows(item.sender))
        ][::-1]
