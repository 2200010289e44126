"""The live conversations, each with its own lock. Idle ones are forgotten."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING

from dunnock.dialogue.tracker import Tracker
from dunnock.dialogue.workers import Job

if TYPE_CHECKING:
    from dunnock.dialogue.agenda import Waiting
    from dunnock.dialogue.questions import Question

MAX_CONVERSATIONS = 2_000
IDLE_SECONDS = 24 * 3600.0


class Conversation:
    """One sender's tracker, and what the engine remembers beside it."""

    def __init__(self, sender: str, tracker: Tracker) -> None:
        self.sender = sender
        self.tracker = tracker
        self.lock = threading.RLock()
        self.last_message: float | None = None
        """When the last message came. None until a session has started."""
        self.question: Question | None = None
        """What the engine has asked of its own accord. The tracker knows nothing of it."""
        self.waiting: Waiting | None = None
        self.ended_with_question = False
        self.last_question = ""
        self.only_asked = False
        """Whether the last command ended with a question and caused no effect."""
        self.is_busy = False
        self.interruptions = 0
        """A turn gives up when this differs from what it was on the turn's arrival."""
        self.job: Job | None = None
        self.last_used = 0.0
        self.users = 0

    def interrupt(self) -> None:
        """Make the running turn and the waiting ones give up. Needs no lock."""
        self.interruptions += 1
        if job := self.job:
            job.abandon()


class Conversations:
    """Holds at most `limit` conversations, none idle for longer than `idle_seconds`."""

    def __init__(
        self,
        new_tracker: Callable[[], Tracker],
        count_reminders: Callable[[str], int],
        limit: int,
        idle_seconds: float,
    ) -> None:
        self._new_tracker = new_tracker
        self._count_reminders = count_reminders
        self._limit = limit
        self._idle_seconds = idle_seconds
        self._by_last_use: OrderedDict[str, Conversation] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._by_last_use)

    def find(self, sender: str) -> Conversation | None:
        """A conversation to look at, which does not count as using it."""
        return self._by_last_use.get(sender)

    def check_out(self, sender: str, now: float) -> Conversation:
        """The sender's conversation, new if need be. It stays until `check_in`."""
        with self._lock:
            self._evict(now, room=int(sender not in self._by_last_use))
            conversation = self._by_last_use.get(sender)
            if conversation is None:
                conversation = self._by_last_use[sender] = Conversation(sender, self._new_tracker())
            self._by_last_use.move_to_end(sender)
            conversation.last_used = now
            conversation.users += 1
            return conversation

    def check_in(self, conversation: Conversation) -> None:
        """Undo one `check_out`."""
        with self._lock:
            conversation.users -= 1

    def forget(self, sender: str) -> Conversation | None:
        """Drop a conversation, so that the sender's next message starts afresh."""
        with self._lock:
            return self._by_last_use.pop(sender, None)

    def _evict(self, now: float, room: int) -> None:
        for _ in range(len(self._by_last_use)):
            oldest = next(iter(self._by_last_use.values()))
            is_full = len(self._by_last_use) + room > self._limit
            if not is_full and now - oldest.last_used <= self._idle_seconds:
                return
            if oldest.users or (not is_full and self._count_reminders(oldest.sender)):
                oldest.last_used = now
                self._by_last_use.move_to_end(oldest.sender)
            else:
                del self._by_last_use[oldest.sender]
