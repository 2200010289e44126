"""The effects of every turn, and the replies that nobody is waiting for, as they happen."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from dunnock.records import Effect, Reply

REPLAY_SECONDS = 30.0
"""An older effect is not delivered: the robot would be acting on a request long forgotten."""
_KEPT_ITEMS = 4096
_QUIET_SECONDS = 5.0


class Item(NamedTuple):
    number: int
    time: float
    sender: str
    record: Effect | Reply


class Feed:
    """One short log that each listener reads at its own pace, so that none delays a turn."""

    def __init__(self) -> None:
        self._items: deque[Item] = deque(maxlen=_KEPT_ITEMS)
        # Numbers go on rising across restarts, so a returning listener's place stays meaningful.
        self.latest = time.time_ns() // 1000
        self._news = asyncio.Event()
        self._is_closed = False

    def publish(self, sender: str, records: tuple[Effect | Reply, ...]) -> None:
        for record in records:
            self.latest += 1
            self._items.append(Item(self.latest, time.monotonic(), sender, record))
            self._news.set()
            self._news.clear()

    def close(self) -> None:
        """End each listener, once it has read everything."""
        self._is_closed = True
        self._news.set()

    async def follow(self, after: int) -> AsyncIterator[list[Item]]:
        """Batches of the items numbered above `after`. A quiet spell gives an empty batch."""
        after = min(after, self.latest)
        while after < self.latest or not self._is_closed:
            if after == self.latest:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_QUIET_SECONDS):
                        await self._news.wait()
            batch, after = self._since(after), self.latest
            yield batch

    def _since(self, number: int) -> list[Item]:
        stale = time.monotonic() - REPLAY_SECONDS
        newest_first = reversed(self._items)
        return list(takewhile(lambda i: i.number > number and i.time > stale, newest_first))[::-1]
