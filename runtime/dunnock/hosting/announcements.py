"""What timers have said, and nobody has heard yet."""

import logging
import threading
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

from dunnock.records import Reply
from dunnock.state import State, StateError

MAX_ANNOUNCEMENTS = 256
_LISTS = ("buttons", "elements", "quick_replies")
_STATE_NAME = "dunnock_announcements"
_log = logging.getLogger(__name__)


class Announcement(NamedTuple):
    sender: str
    intent: str
    reply: Reply
    keep: bool
    """Whether it is stored, as its reminder was."""


class Announcements:
    """Holds each one until `mark_heard`. Safe to share among threads."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._lock = threading.Lock()
        self.waiting: tuple[Announcement, ...] = ()
        """Oldest first."""
        for sender, intent, fields in state.get(_STATE_NAME, ()):
            lists = {key: tuple(fields.get(key, ())) for key in _LISTS}
            reply = Reply(**fields | lists)
            self.waiting += (Announcement(sender, intent, reply, keep=True),)

    def add(self, new: Iterable[Announcement]) -> None:
        with self._lock:
            waiting = [*self.waiting, *new]
            if len(waiting) > MAX_ANNOUNCEMENTS:
                _log.warning("Too many timers have rung unheard. The oldest are forgotten.")
            self._replace(waiting[-MAX_ANNOUNCEMENTS:])

    def mark_heard(self, heard: Iterable[tuple[str, Reply]]) -> None:
        """Forget one announcement for each sender and reply, if there is one."""
        with self._lock:
            waiting = list(self.waiting)
            for pair in heard:
                if found := next((one for one in waiting if (one.sender, one.reply) == pair), None):
                    waiting.remove(found)
            self._replace(waiting)

    def forget(self, sender: str) -> None:
        self.mark_heard([(sender, one.reply) for one in self.waiting if one.sender == sender])

    def _replace(self, waiting: list[Announcement]) -> None:
        before, after = ([one for one in some if one.keep] for some in (self.waiting, waiting))
        self.waiting = tuple(waiting)
        if self._state.folder and after != before:
            try:
                self._state.set(_STATE_NAME, [(a.sender, a.intent, asdict(a.reply)) for a in after])
            except StateError as error:  # the timer has rung, whatever the disk does
                _log.error("%s", error)
