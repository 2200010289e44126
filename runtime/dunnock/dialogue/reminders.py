"""Reminders that are yet to fire. They outlive sessions, so a timer is never lost to one."""

import logging
import math
import threading
from bisect import insort
from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from operator import attrgetter
from typing import Any, NamedTuple

from dunnock.clock import Clock, boot_id, clock_is_set
from dunnock.dialogue.actions.api import Refused
from dunnock.dialogue.events import CancelReminders, Remind
from dunnock.state import State, StateError

MAX_REMINDERS_PER_SENDER = 100
_STATE_NAME = "reminders"
_JUMP_SECONDS = 1.0
_DUE = attrgetter("due")
_log = logging.getLogger(__name__)


class Scheduled(NamedTuple):
    """A reminder, whose it is, and when it is due by the monotonic clock.

    A timer has a deadline `by_elapsed`, and an alarm one `by_clock`, the time of day. A timer that
    has been through a reboot has both, and the earlier counts.
    """

    due: float
    sender: str
    reminder: Remind
    by_elapsed: float | None
    by_clock: float | None


Change = tuple[list[Scheduled], list[Scheduled]]
"""The entries that were dropped, and those that were added."""


class Reminders:
    """Every conversation's reminders, soonest first. Safe to share among threads.

    The time of day may jump, so each `now` is a reading of the clock's `elapsed`.
    """

    def __init__(self, state: State, clock: Clock) -> None:
        self._state, self._clock, self._elapsed = state, clock, clock.elapsed
        self._offset = clock.offset()
        self._boot = boot_id() if state.folder and not clock.is_callers else None
        self._queue: list[Scheduled] = []
        self._firing: list[Scheduled] = []
        self._counts: Counter[str] = Counter()
        self._lock = threading.RLock()

    def count(self, sender: str) -> int:
        """How many a sender has."""
        return self._counts.get(sender, 0)

    def pending(self, sender: str, now: float) -> tuple[tuple[float, Remind], ...]:
        """A sender's reminders, each after the seconds that it has left."""
        if sender not in self._counts:
            return ()
        with self._lock:
            self._follow_clock()
            return tuple(
                (max(e.due - now, 0), e.reminder) for e in self._queue if e.sender == sender
            )

    def due_senders(self, now: float) -> list[str]:
        """Who has a reminder that is due."""
        with self._lock:
            self._follow_clock()
            due = takewhile(lambda entry: entry.due <= now, self._queue)
            return list(dict.fromkeys(entry.sender for entry in due))

    def add(self, sender: str, reminder: Remind, now: float) -> Change:
        """Schedule a reminder, in place of the sender's last one of the same name.

        Raises Refused, and changes nothing, if it is to be kept and cannot be written.
        """
        with self._lock:
            self._follow_clock()
            due = now + reminder.seconds
            deadlines = (None, due + self._offset) if reminder.by_clock else (due, None)
            named = reminder.name is not None and sender in self._counts
            replaced = [
                entry
                for entry in (self._queue if named else ())
                if entry.sender == sender and entry.reminder.name == reminder.name
            ]
            return self._change(replaced, [Scheduled(due, sender, reminder, *deadlines)])

    def cancel(self, sender: str, wanted: CancelReminders) -> Change:
        """Drop the sender's reminders that match. Raises Refused as `add` does."""
        return self._drop(
            sender,
            lambda reminder: (
                wanted.name in (None, reminder.name)
                and wanted.intent in (None, reminder.intent)
                and (not wanted.entities or wanted.entities == reminder.entities)
            ),
        )

    def undo(self, change: Change) -> None:
        """Take back an `add` or a `cancel`, because the effect that went with it was refused."""
        dropped, added = change
        with self._lock:
            still_set = [e for e in self._queue if any(e.reminder is a.reminder for a in added)]
            self._change(still_set, dropped, writes=False)
            if any(entry.reminder.keep for entry in dropped + added):
                self._save()

    def note_message(self, sender: str) -> None:
        """Drop the reminders that were only to fire if the user stayed silent."""
        if sender in self._counts:
            self._drop(sender, lambda reminder: reminder.cancel_on_message)

    def next_due(self) -> float | None:
        """When the soonest is due."""
        with self._lock:
            self._follow_clock()
            return self._queue[0].due if self._queue else None

    def take_due(self, now: float, sender: str | None) -> list[Scheduled]:
        """Remove and return the due reminders, of one sender or of all.

        They stay on the disk until `finish`, so that a crash before they are heard loses none.
        """
        with self._lock:
            self._follow_clock()
            due = takewhile(lambda entry: entry.due <= now, self._queue)
            taken = [entry for entry in due if sender in (None, entry.sender)]
            self._change(taken, [], writes=False)
            self._firing += taken
            return taken

    def finish(self, taken: list[Scheduled]) -> None:
        """Let what `take_due` gave leave the disk too."""
        with self._lock:
            done = set(map(id, taken))
            self._firing = [entry for entry in self._firing if id(entry) not in done]
            if any(entry.reminder.keep for entry in taken):
                self._save()

    def _save(self) -> None:
        """Bring the disk up to date. No reply depends on it, so a failure is only logged."""
        with self._lock:
            try:
                self._write(self._queue)
            except StateError as error:
                _log.error("%s", error)

    def restore(self) -> None:
        """Take up the reminders that an earlier run kept."""
        if (stored := self._state.get(_STATE_NAME)) is None:
            return
        try:
            entries = [
                Scheduled(
                    0, row["sender"], Remind(**row["reminder"]), *self._deadlines(stored, row)
                )
                for row in stored["reminders"]
            ]
            self._change([], list(map(self._timed, entries)), writes=False)
        except (KeyError, TypeError) as error:
            raise StateError(
                f"The stored '{_STATE_NAME}' in {self._state.folder} are no list of reminders. "
                "Move that file away to start without it."
            ) from error

    def keep_only(self, is_intent: Callable[[str], bool]) -> None:
        """Drop the reminders whose intent the domain lacks."""
        with self._lock:
            gone = [entry for entry in self._queue if not is_intent(entry.reminder.intent)]
            self._change(gone, [], writes=False)
        for intent in sorted({entry.reminder.intent for entry in gone}):
            _log.warning("Dropped a reminder: the domain has no intent '%s'.", intent)

    def _deadlines(
        self, stored: dict[str, Any], row: dict[str, Any]
    ) -> tuple[float | None, float | None]:
        by_elapsed, by_clock = row["by_elapsed"], row["by_clock"]
        if by_elapsed is None or (self._boot and self._boot == stored["boot"]):
            return by_elapsed, by_clock
        # After a reboot, only the time of day can tell how long the power was off. Until it is
        # right, the timer goes on from where it was written down: late, but never lost.
        left, now = by_elapsed - stored["elapsed"], self._clock()
        if stored.get("is_trusted", clock_is_set(stored["clock"])):
            by_clock = by_clock or stored["clock"] + left
        elif not self._clock.is_trusted():
            left -= max(now - stored["clock"], 0)
        return self._elapsed() + left, by_clock

    def _follow_clock(self) -> None:
        """If the time of day has been set, move the alarms with it."""
        if abs((offset := self._clock.offset()) - self._offset) > _JUMP_SECONDS:
            self._offset = offset
            self._queue = sorted(map(self._timed, self._queue), key=_DUE)
            if any(entry.reminder.keep for entry in self._queue):
                self._save()

    def _timed(self, entry: Scheduled) -> Scheduled:
        by_elapsed = math.inf if entry.by_elapsed is None else entry.by_elapsed
        by_clock = math.inf if entry.by_clock is None else entry.by_clock - self._offset
        return entry._replace(due=min(by_elapsed, by_clock))

    def _drop(self, sender: str, matches: Callable[[Remind], bool]) -> Change:
        with self._lock:
            own = (e for e in self._queue if e.sender == sender) if sender in self._counts else ()
            return self._change([entry for entry in own if matches(entry.reminder)], [])

    def _change(self, gone: list[Scheduled], new: list[Scheduled], writes: bool = True) -> Change:
        if not gone and not new:
            return gone, new
        dropped = set(map(id, gone))
        queue = [e for e in self._queue if id(e) not in dropped] if gone else self._queue.copy()
        for entry in new:
            insort(queue, entry, key=_DUE)
        if writes and any(entry.reminder.keep for entry in gone + new):
            try:
                self._write(queue)
            except StateError as error:
                _log.error("%s", error)
                raise Refused from error
        self._queue = queue
        self._counts.update(entry.sender for entry in new)
        if gone:
            self._counts -= Counter(entry.sender for entry in gone)
        return gone, new

    def _write(self, queue: list[Scheduled]) -> None:
        if self._state.folder:
            rows = [
                {
                    "sender": entry.sender,
                    "reminder": entry.reminder._asdict(),
                    "by_elapsed": entry.by_elapsed,
                    "by_clock": entry.by_clock,
                }
                for entry in (*self._firing, *queue)
                if entry.reminder.keep
            ]
            moment = {"boot": self._boot, "clock": self._clock(), "elapsed": self._elapsed()}
            moment["is_trusted"] = self._clock.is_trusted()
            self._state.set(_STATE_NAME, {**moment, "reminders": rows})
