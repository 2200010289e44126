"""Hears the calls that need no wake word while the robot moves: a stop, and a cry for help."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dunnock.profile import Profile
from dunnock.speech.echo import Echo
from dunnock.speech.endpoint import Endpointer, Room, frames_in
from dunnock.speech.recognizer import Transcript
from dunnock.speech.turn_taking import TurnTaker
from dunnock.speech.wording import calls_for_stop

_INTERVAL = frames_in(1.0)
_ENDING = frames_in(0.8)
"""How long speech that was cut off is still followed, in case it was the start of a stop."""
# Talk that can only be a call is heard in overlapping pieces, which keeps decoding quick.
_PIECE = frames_in(3.1)
_LONG_PIECE = frames_in(6.1)
"""For a cry for help, and for telling a stop from the robot's own, words need their neighbours."""


class _CutOff(NamedTuple):
    hearing: Endpointer
    last_frame: int
    has_stopped: bool = False


class UrgentCalls:
    """Reads the speech that the loop is following, and follows what the loop has dropped."""

    def __init__(
        self,
        turns: TurnTaker,
        profile: Profile,
        room: Room,
        echo: Echo,
        hush: Callable[[], None],
    ) -> None:
        self.is_moving = False
        self._turns, self._room, self._echo, self._hush = turns, room, echo, hush
        self._stop_words = profile.stop_words
        self._aftermath = frames_in(profile.answer_seconds)
        self._alert_until = -1
        self._cut_off: list[_CutOff] = []
        self._answering: str | None = None  # The kind of call whose turn or reply is under way.

    @property
    def is_alert(self) -> bool:
        """Whether all speech must be followed. The reason for a stop often comes just after it."""
        return self.is_moving or self._room.now <= self._alert_until

    @property
    def decode_every(self) -> int | None:
        """How often a transcript is needed even if nobody pauses, in frames."""
        return _INTERVAL if self.is_moving else None

    def fills_piece(self, hearing: Endpointer) -> bool:
        """Whether talk that is no command has gone on for long enough to start afresh."""
        if hearing.frames < _PIECE:
            return False
        needs_context = self._turns.assistant.find_alarm or self._echo.is_saying(self._stop_words)
        return hearing.frames >= _LONG_PIECE or not needs_context

    def is_stop(self, heard: Transcript) -> bool:
        return calls_for_stop(heard.text, self._stop_words)

    def act_on(self, hearing: Endpointer, *, is_over: bool, has_stopped: bool = False) -> bool:
        """Whether the speech so far was a call. An alarm is raised only for speech that is over."""
        heard = self._echo.removed_from(hearing)
        if stops := self.is_moving and not has_stopped and self.is_stop(heard):
            self._cut_off = []
            if self._turns.assistant.find_alarm:
                self._alert_until = self._room.now + self._aftermath
                self._cut_off += [] if is_over else [_CutOff(hearing, self._alert_until, True)]
            self._hush()
            # Were the robot to mishear its "Stopped." and answer that too, it would never end.
            is_repeat, self._answering = self._answering == "stop", "stop"
            self._turns.interrupt("stop", hearing.heard.text, silently=is_repeat)
        return (is_over and self._raises_alarm(heard)) or stops

    def hear_out(self, hearing: Endpointer) -> None:
        """Go on following speech that is no command any more, so that no call in it is lost."""
        if self.is_alert:
            ending = self._aftermath if self._turns.assistant.find_alarm else _ENDING
            frames = ending if hearing.frames else _ENDING
            self._cut_off.append(_CutOff(hearing, self._room.now + frames))

    def take(self, frame: np.ndarray) -> bool:
        """Pass a frame to the speech that was cut off. True if that turned out to be a call."""
        if not (self._echo.is_audible or self._turns.is_thinking):
            self._answering = None
        followed, self._cut_off = self._cut_off if self.is_alert else [], []
        for entry in followed:
            hearing, before = entry.hearing, entry.hearing.heard
            is_last = self._room.now >= entry.last_frame
            has_ended = hearing.add(frame, decode_every=1 if is_last else self.decode_every)
            is_over = has_ended or is_last
            is_news = is_over or hearing.heard is not before
            if is_news and self.act_on(hearing, is_over=is_over, has_stopped=entry.has_stopped):
                return True
            if not is_over:
                self._cut_off.append(entry)
        return False

    def _raises_alarm(self, heard: Transcript) -> bool:
        assistant = self._turns.assistant
        if not (assistant.find_alarm and heard.supported) or self._answering == "alarm":
            return False
        if (alarm := assistant.find_alarm(assistant.parse(heard.text, spoken=True))) is None:
            return False
        self._cut_off, self._alert_until, self._answering = [], -1, "alarm"
        self._hush()
        self._turns.interrupt(alarm, heard.text)
        return True
