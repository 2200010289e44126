"""The live conversations, each with its own lock. Idle ones are forgotten."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple

from dunnock.dialogue.commands import Command
from dunnock.dialogue.questions import Question
from dunnock.dialogue.tracking.tracker import Tracker
from dunnock.records import REQUESTED_SLOT

MAX_CONVERSATIONS = 2_000
IDLE_SECONDS = 24 * 3600.0
_HOLD_SECONDS = 0.25
"""The longest that a turn is held back for the sake of `between_turns`."""
_HANDLER_SECONDS = 0.05
"""How long a stop waits for an effect handler to return by itself."""
_RETRY_SECONDS = 0.5
_POLL_SECONDS = 0.002


class Waiting(NamedTuple):
    """Commands that follow one which asked a question."""

    commands: tuple[Command, ...]
    said_at: float
    asked_at: float


class Expiring(NamedTuple):
    """Something that is remembered for a while."""

    value: Any = None
    lapses_at: float = -1.0

    def get(self, now: float, default: Any) -> Any:
        return self.value if now <= self.lapses_at else default


class Conversation:
    """One sender's tracker, and what the engine remembers beside it."""

    def __init__(self, sender: str, tracker: Tracker) -> None:
        self.sender = sender
        self.tracker = tracker
        self.lock = threading.RLock()
        self.last_message: float | None = None
        """When the last message came. None until a session has started."""
        self.forget_talk()
        self.is_busy = False
        self.interruptions = 0
        """A turn gives up when this differs from what it was on the turn's arrival."""
        self.running_call: Future[Any] | None = None
        """The custom action that its turn is waiting for."""
        self.stop_handler: Callable[[], None] | None = None
        """Set while its turn waits for an effect handler. It sends that handler a `stop`."""
        self.last_used = 0.0
        self.open_turns = 0
        """How many turns are running or waiting."""

    def forget_talk(self) -> None:
        """Forget what the next message could refer to. The tracker knows nothing of these."""
        self.question: Question | None = None
        self.waiting: Waiting | None = None
        self.last_replies = self.focus = Expiring()

    def open_question(self, now: float) -> Question | None:
        """The question, unless it has lapsed or the values that it named have changed."""
        question = self.question
        is_open = question and now <= question.lapses_at and question.slots == self.tracker.slots
        return question if is_open else None

    def awaits_answer(self, now: float) -> bool:
        """Whether the robot has asked something. A form's question does not lapse."""
        tracker, question = self.tracker, self.open_question(now)
        is_asking = tracker.form and tracker.slots.get(REQUESTED_SLOT)
        return bool(is_asking or (question and question.reply))

    def interrupt(self) -> None:
        """Make the running turn and the waiting ones give up. Needs no lock."""
        self.interruptions += 1
        if call := self.running_call:
            call.cancel()

    def overtake(self) -> None:
        """End the running turn and those waiting behind it, ahead of an urgent one.

        A thread cannot be killed, so a handler that blocks, perhaps until the robot arrives, is
        sent the effect `stop` from this thread. The urgent turn follows once it has returned.
        """
        self.interrupt()
        while not self.lock.acquire(timeout=_HANDLER_SECONDS):
            if stop := self.stop_handler:
                stop()
                return
        self.lock.release()


class Conversations:
    """Holds at most `limit` conversations, none idle for longer than `idle_seconds`."""

    def __init__(
        self,
        new_tracker: Callable[[], Tracker],
        count_reminders: Callable[[str], int],
        limit: int,
        idle_seconds: float,
    ) -> None:
        self.new_tracker = new_tracker
        self.idle_seconds = idle_seconds
        self._count_reminders = count_reminders
        self._limit = limit
        self._by_last_use: OrderedDict[str, Conversation] = OrderedDict()
        self._lock = threading.RLock()
        self._checked_out = 0
        self._hold: threading.Event | None = None

    def __len__(self) -> int:
        return len(self._by_last_use)

    def find(self, sender: str) -> Conversation | None:
        """A conversation to look at, which does not count as using it."""
        return self._by_last_use.get(sender)

    def all(self) -> list[Conversation]:
        """Every conversation, to look at."""
        with self._lock:
            return list(self._by_last_use.values())

    def check_out(self, sender: str, now: float) -> Conversation:
        """The sender's conversation, new if need be. It stays until `check_in`."""
        with self._lock:
            self._evict(now, room=int(sender not in self._by_last_use))
            conversation = self._by_last_use.get(sender)
            if conversation is None:
                conversation = self._by_last_use[sender] = Conversation(sender, self.new_tracker())
            self._by_last_use.move_to_end(sender)
            conversation.last_used = now
            conversation.open_turns += 1
            self._checked_out += 1
            return conversation

    def check_in(self, conversation: Conversation) -> None:
        """Undo one `check_out`."""
        with self._lock:
            conversation.open_turns -= 1
            self._checked_out -= 1

    def give_way(self) -> None:
        """After `check_out` and before the turn, let a waiting `between_turns` go first."""
        if hold := self._hold:
            with self._lock:
                self._checked_out -= 1
            try:
                hold.wait(_HOLD_SECONDS)
            finally:
                with self._lock:
                    self._checked_out += 1

    def wait_for_turns(self, seconds: float) -> None:
        """Return when no turn is running, or after so long."""
        deadline = time.monotonic() + seconds
        while self._checked_out and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    @contextmanager
    def between_turns(self, patience: float) -> Iterator[None]:
        """Run a brief block when no turn is running or, after `patience` seconds, regardless.

        Under load such a moment never comes by itself, so new turns are held back. But one slow
        action must not stall every sender, so they are let go again and again.
        """
        deadline = time.monotonic() + patience
        while True:
            self._hold = hold = threading.Event()
            try:
                until = time.monotonic() + _HOLD_SECONDS
                while (now := time.monotonic()) < until:
                    with self._lock:
                        if not self._checked_out or now > deadline:
                            yield
                            return
                    time.sleep(_POLL_SECONDS)
            finally:
                self._hold = None
                hold.set()
            time.sleep(_RETRY_SECONDS)

    def forget(self, sender: str) -> Conversation | None:
        """Drop a conversation, so that the sender's next message starts afresh."""
        with self._lock:
            return self._by_last_use.pop(sender, None)

    def _evict(self, now: float, room: int) -> None:
        for _ in range(len(self._by_last_use)):
            oldest = next(iter(self._by_last_use.values()))
            is_full = len(self._by_last_use) + room > self._limit
            if not is_full and now - oldest.last_used <= self.idle_seconds:
                return
            if oldest.open_turns or (not is_full and self._count_reminders(oldest.sender)):
                oldest.last_used = now
                self._by_last_use.move_to_end(oldest.sender)
            else:
                del self._by_last_use[oldest.sender]
