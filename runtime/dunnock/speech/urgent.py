"""Hears the calls that need no wake word: a stop, and a cry for help."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dunnock.language.words import keys_of
from dunnock.profile import Profile
from dunnock.speech.detect.echo import Echo
from dunnock.speech.detect.endpoint import Endpointer, Room, frames_in
from dunnock.speech.recognizer import Transcript
from dunnock.speech.turn_taking import TurnTaker

_INTERVAL = frames_in(1.0)
_ENDING = frames_in(0.8)
"""How long speech that was cut off is still followed, in case it was the start of a stop."""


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
        self._turns, self._room, self._echo, self._hush = turns, room, echo, hush
        self._words, self._own_stop_words = turns.assistant.words, profile.stop_words
        self._aftermath = frames_in(profile.answer_seconds)
        self._alert_until = -1
        self._cut_off: list[_CutOff] = []
        self._answering: str | None = None  # The kind of call whose turn or reply is under way.

    @property
    def is_alert(self) -> bool:
        """Whether all speech must be followed."""
        return self._hears_stops or self._hears_cries

    @property
    def _hears_stops(self) -> bool:
        return self._turns.assistant.moving or (self._echo.is_audible and self._echo.is_cancelled)

    @property
    def _hears_cries(self) -> bool:
        """The reason for a stop often comes just after it."""
        return self._turns.assistant.moving or self._room.now <= self._alert_until

    @property
    def decode_every(self) -> int | None:
        """How often a transcript is needed even if nobody pauses, in frames."""
        return _INTERVAL if self._hears_stops else None

    def is_stop(self, heard: Transcript) -> bool:
        keys = keys_of(heard.text)
        return self._words.has_stop(keys, self._own_stop_words) or self._words.is_plain_stop(keys)

    def act_on(self, hearing: Endpointer, *, is_over: bool, has_stopped: bool = False) -> bool:
        """Whether the speech so far was a call. An alarm is raised only for speech that is over."""
        heard = self._echo.removed_from(hearing)
        stops = self._hears_stops and not has_stopped and self.is_stop(heard)
        if stops:
            self._stop(hearing.heard.text)
        if stops and not is_over and self._turns.assistant.hears_calls:
            self._cut_off.append(_CutOff(hearing, self._alert_until, has_stopped=True))
        return (is_over and self._hears_cries and self._raises_alarm(heard)) or stops

    def hear_out(self, hearing: Endpointer) -> None:
        """Go on following speech that is no command any more, so that no call in it is lost."""
        if self.is_alert:
            ending = self._aftermath if self._turns.assistant.hears_calls else _ENDING
            frames = ending if hearing.frames else _ENDING
            self._cut_off.append(_CutOff(hearing, self._room.now + frames))

    def take(self, frame: np.ndarray) -> None:
        """Pass a frame to the speech that was cut off."""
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
                return
            if not is_over:
                self._cut_off.append(entry)

    def _stop(self, text: str) -> None:
        if self._turns.assistant.hears_calls:
            self._alert_until = self._room.now + self._aftermath
        # Were the robot to mishear its "Stopped." and answer that too, it would never end.
        is_repeat = self._answering == "stop"
        self._break_off("stop")
        self._turns.interrupt("stop", text, silently=is_repeat)

    def _raises_alarm(self, heard: Transcript) -> bool:
        assistant = self._turns.assistant
        if not (assistant.hears_calls and heard.text) or self._answering == "alarm":
            return False
        # A cry is seldom spoken clearly, so the assistant decides what a doubtful one is worth.
        parse = replace(assistant.parse(heard.text, spoken=True), supported=heard.supported)
        if (alarm := assistant.find_call(parse)) is None:
            return False
        self._alert_until = -1
        self._break_off("alarm")
        self._turns.interrupt(alarm, heard.text)
        return True

    def _break_off(self, kind: str) -> None:
        self._cut_off, self._answering = [], kind
        self._hush()
