"""Hears the calls that need no wake word: a stop, and a cry for help."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dunnock.language.words import keys_of
from dunnock.profile import Profile
from dunnock.records import Parse
from dunnock.speech.detect.endpoint import Endpointer
from dunnock.speech.detect.room import Room
from dunnock.speech.transcript import Transcript
from dunnock.speech.turn_taking import TurnTaker
from dunnock.speech.vad import frames_in

_INTERVAL = frames_in(1.0)
_ENDING = frames_in(0.8)
"""How long speech that was cut off is still followed, in case it was the start of a stop."""


class _CutOff(NamedTuple):
    """Speech that is no command any more, because a reply or a stop came in the middle of it."""

    hearing: Endpointer
    last_frame: int
    has_stopped: bool = False


class UrgentCalls:
    """Looks for calls in the speech that the loop follows, and in speech that it has dropped."""

    def __init__(
        self, turns: TurnTaker, profile: Profile, room: Room, hush: Callable[[], None]
    ) -> None:
        self._turns, self._assistant, self._room, self._hush = turns, turns.assistant, room, hush
        self._stop_words, self._aftermath = profile.stop_words, frames_in(profile.answer_seconds)
        self._alert_until = -1
        self._cut_off: list[_CutOff] = []
        self._answering: str | None = None  # The kind of call whose turn or reply is under way.

    @property
    def is_alert(self) -> bool:
        """Whether all speech must be followed."""
        return self._hears_stops or self._hears_cries

    @property
    def _hears_stops(self) -> bool:
        return self._assistant.moving or (self._room.has_echo and self._room.is_echo_cancelled)

    @property
    def _hears_cries(self) -> bool:
        """Also for a while after a stop, as in "Stop! ... He has fallen!"."""
        return self._assistant.moving or self._room.now <= self._alert_until

    @property
    def decode_every(self) -> int | None:
        """How often a transcript is needed even if nobody pauses, in frames."""
        return _INTERVAL if self._hears_stops else None

    def is_stop(self, heard: Transcript) -> bool:
        words, keys = self._assistant.words, keys_of(heard.text)
        return words.has_stop(keys, self._stop_words) or words.is_plain_stop(keys)

    def act_on(self, hearing: Endpointer, *, is_over: bool, has_stopped: bool = False) -> bool:
        """Act if the speech so far is a call, and say so. A cry must be over; a stop need not."""
        if not (is_over or hearing.has_new_transcript):
            return False
        heard = self._room.without_own_words(hearing.heard, hearing.frames)
        stops = self._hears_stops and not has_stopped and self.is_stop(heard)
        if stops:
            if self._assistant.hears_calls:
                self._alert_until = self._room.now + self._aftermath
            self._interrupt("stop", "stop", hearing.heard.text)
            if self._assistant.hears_calls and not is_over:
                self._cut_off.append(_CutOff(hearing, self._alert_until, has_stopped=True))
        may_be_call = self._hears_cries and (self._assistant.hears_calls or not stops)
        return (is_over and may_be_call and self._raises_alarm(heard)) or stops

    def hear_out(self, hearing: Endpointer) -> None:
        """Go on following speech that the loop has dropped, so that no call in it is lost."""
        if self.is_alert:
            may_be_cry = self._assistant.hears_calls and hearing.frames
            frames = self._aftermath if may_be_cry else _ENDING
            self._cut_off.append(_CutOff(hearing, self._room.now + frames))

    def take(self, frame: np.ndarray) -> None:
        """Pass a frame to the speech that was cut off."""
        if not (self._room.has_echo or self._turns.running):
            self._answering = None
        followed, self._cut_off = self._cut_off, []
        for entry in followed if followed and self.is_alert else ():
            is_last = self._room.now >= entry.last_frame
            has_ended = entry.hearing.add(frame, decode_every=1 if is_last else self.decode_every)
            is_over = has_ended or is_last
            if self.act_on(entry.hearing, is_over=is_over, has_stopped=entry.has_stopped):
                return
            if not is_over:
                self._cut_off.append(entry)

    def _raises_alarm(self, heard: Transcript) -> bool:
        """Interrupt with a cry for help, or with a warning such as "hang on"."""
        if not heard.text or self._answering == "alarm":
            return False
        # A cry is seldom spoken clearly, so the assistant decides what a doubtful one is worth.
        parse = replace(self._assistant.parse(heard.text, spoken=True), supported=heard.supported)
        if (alarm := self._assistant.find_call(parse)) is None:
            return False
        self._alert_until = -1
        self._interrupt("alarm", alarm, heard.text)
        return True

    def _interrupt(self, kind: str, call: Parse | str, text: str) -> None:
        # A second stop gets no reply, or the robot could go on answering its own "Stopped."
        is_repeat = self._answering == kind
        self._cut_off, self._answering = [], kind
        self._hush()
        self._turns.interrupt(call, text, silently=is_repeat)
