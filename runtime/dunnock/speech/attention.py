"""Whom the robot is listening to, and for how long speech counts as addressed to it."""

import os

from dunnock.records import REQUESTED_SLOT, Turn
from dunnock.speech.vad import frames_in

_VISIT = "-visit-"
_MOST_MISSES = 2
"""After so many answers in a row that were not understood, the wake word is needed again.
Otherwise a television could keep a form asking for ever."""


class Visits:
    """People who walk up one after another. Each has a conversation of their own."""

    def __init__(self, sender: str) -> None:
        self.sender = self._first_sender = sender
        self.is_person_present = False

    def begin(self) -> None:
        self.is_person_present = True

    def end(self) -> None:
        self.is_person_present = False
        # Random, because a counter would restart with each loop and reuse a stored conversation.
        self.sender = f"{self._first_sender}{_VISIT}{os.urandom(6).hex()}"

    def include(self, sender: str) -> bool:
        """Whether a conversation is this visitor's or an earlier one's, even before a restart."""
        return sender == self.sender or sender.partition(_VISIT)[0] == self._first_sender


class Invitation:
    """The time after the wake word, or after the robot's question, in which speech may begin."""

    def __init__(self, seconds: float) -> None:
        self.frames_left = 0
        """It is open while this is positive."""
        self.misses = 0
        self._length = frames_in(seconds)
        self._requested_slot: object = None

    def open(self) -> None:
        self.frames_left, self.misses = self._length, 0

    def close(self) -> None:
        self.frames_left = 0

    def note_answer(self, turn: Turn, *, was_clear: bool, was_awaited: bool) -> None:
        """An answer is a miss unless it was understood or moved a form to its next slot."""
        moved_on = was_awaited and turn.slots.get(REQUESTED_SLOT) != self._requested_slot
        self.misses = 0 if was_clear or moved_on else self.misses + 1

    def renew(self, turn: Turn | None, *, awaits_answer: bool) -> None:
        """Restart the time after a turn that asked something, or that spoke while it was open.

        `turn` is None for one that is no part of the present visitor's conversation.
        """
        if turn:
            self._requested_slot = turn.slots.get(REQUESTED_SLOT)
        if (awaits_answer or self.frames_left) and self.misses < _MOST_MISSES:
            self.frames_left = self._length
