"""Whom the robot is listening to, and for how long speech is taken to be meant for it."""

import secrets

from dunnock.records import REQUESTED_SLOT, Turn
from dunnock.speech.detect.endpoint import frames_in

_VISIT = "-visit-"
_MOST_MISSES = 2
"""Answers in a row that were not understood, after which a question no longer opens the ear."""


class Visits:
    """People who walk up one after another. Each has a conversation of their own."""

    def __init__(self, sender: str) -> None:
        self.sender = self._first_sender = sender
        self.is_person_present = False

    def begin(self) -> None:
        self.is_person_present = True

    def end(self) -> None:
        self.is_person_present = False
        # A count would start again with each loop, and give someone another's conversation.
        self.sender = f"{self._first_sender}{_VISIT}{secrets.token_hex(6)}"

    def include(self, sender: str) -> bool:
        """Whether a conversation is this visitor's or an earlier one's, even before a restart."""
        return sender == self.sender or sender.partition(_VISIT)[0] == self._first_sender


class Invitation:
    """The time after the wake word or a question in which speech may begin."""

    def __init__(self, seconds: float) -> None:
        self._length = frames_in(seconds)
        self._frames_left = 0
        self._misses = 0
        self._requested_slot: object = None

    @property
    def is_open(self) -> bool:
        return self._frames_left > 0

    def open(self) -> None:
        self._frames_left, self._misses = self._length, 0

    def close(self) -> None:
        self._frames_left = 0

    def count_frame(self) -> None:
        self._frames_left = max(self._frames_left - 1, 0)

    def note_answer(self, turn: Turn, *, was_clear: bool, was_awaited: bool) -> None:
        """An answer is a miss unless it was understood or moved a form on."""
        moved_on = was_awaited and turn.slots.get(REQUESTED_SLOT) != self._requested_slot
        self._misses = 0 if was_clear or moved_on else self._misses + 1

    def forgive_misses(self) -> None:
        self._misses = 0

    def renew(self, turn: Turn | None, *, asks: bool) -> None:
        """Give the full time again after a turn that asked something, or that used the time up.

        `turn` is None for one that is no part of the present visitor's conversation.
        """
        if turn:
            self._requested_slot = turn.slots.get(REQUESTED_SLOT)
        # Without the limit, a television could keep a form asking for ever.
        if (asks or self.is_open) and self._misses < _MOST_MISSES:
            self._frames_left = self._length
