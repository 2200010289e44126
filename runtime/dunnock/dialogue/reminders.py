"""Reminders that are yet to fire. They outlive sessions, so a timer is never lost to one."""

import threading
from bisect import insort
from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from dunnock.dialogue.events import CancelReminders, Remind

MAX_REMINDERS_PER_SENDER = 100


class Scheduled(NamedTuple):
    """A reminder, whose it is and when it is due."""

    due: float
    sender: str
    reminder: Remind


class Reminders:
    """Every conversation's reminders, soonest first. Safe to share among threads."""

    def __init__(self) -> None:
        self._queue: list[Scheduled] = []
        self._counts: Counter[str] = Counter()
        self._lock = threading.RLock()

    def count(self, sender: str) -> int:
        """How many a sender has."""
        return self._counts.get(sender, 0)

    def due_senders(self, now: float) -> list[str]:
        """Who has a reminder that is due."""
        with self._lock:
            due = takewhile(lambda entry: entry.due <= now, self._queue)
            return list(dict.fromkeys(entry.sender for entry in due))

    def add(self, sender: str, reminder: Remind, now: float) -> None:
        """Schedule a reminder, in place of the sender's last one of the same name."""
        with self._lock:
            if reminder.name is not None:
                self.cancel(sender, CancelReminders(reminder.name))
            entry = Scheduled(now + reminder.seconds, sender, reminder)
            insort(self._queue, entry, key=lambda entry: entry.due)
            self._counts[sender] += 1

    def cancel(self, sender: str, wanted: CancelReminders) -> None:
        """Drop the sender's reminders that match."""
        self._drop(
            sender,
            lambda reminder: (
                wanted.name in (None, reminder.name)
                and wanted.intent in (None, reminder.intent)
                and (not wanted.entities or wanted.entities == reminder.entities)
            ),
        )

    def note_message(self, sender: str) -> None:
        """Drop the reminders that were only to fire if the user stayed silent."""
        if sender in self._counts:
            self._drop(sender, lambda reminder: reminder.cancel_on_message)

    def next_due(self) -> float | None:
        """When the soonest is due."""
        with self._lock:
            return self._queue[0].due if self._queue else None

    def take_due(self, now: float, sender: str | None) -> list[Scheduled]:
        """Remove and return the due reminders, of one sender or of all."""
        with self._lock:
            if not self._queue or self._queue[0].due > now:
                return []
            return self._take(lambda entry: entry.due <= now and sender in (None, entry.sender))

    def _drop(self, sender: str, matches: Callable[[Remind], bool]) -> None:
        with self._lock:
            if sender in self._counts:
                self._take(lambda entry: entry.sender == sender and matches(entry.reminder))

    def _take(self, matches: Callable[[Scheduled], bool]) -> list[Scheduled]:
        taken = list(filter(matches, self._queue))
        if taken:
            self._queue = [entry for entry in self._queue if not matches(entry)]
            self._counts -= Counter(entry.sender for entry in taken)
        return taken
