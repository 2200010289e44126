"""Finds where an utterance begins and ends, and has it decoded by the time that it ends."""

from collections import deque
from collections.abc import Callable

import numpy as np

from dunnock.speech.detect.room import Room
from dunnock.speech.detect.silence import EndingSilence
from dunnock.speech.transcript import Transcript, Utterance
from dunnock.speech.vad import (
    MARGIN,
    NEAR_ROOM,
    SHORTEST_SPEECH,
    extend_run,
    frames_in,
    open_detector,
)

_DECODE_AFTER = frames_in(0.16)
"""The pause at which decoding starts, in case it turns out to be the last."""
_UNBROKEN = frames_in(4.5)
"""Speech that goes on this long without a pause may be babble, so its transcript is watched."""
_UNCHANGED = frames_in(1.5)
_SYLLABLE = 4
# A ratio of power. Voices are the crowd's if they are both near the room's level and well below
# the loudest syllables of the utterance.
_BELOW_SPEAKER = 4.0


class Endpointer:
    """Follows one utterance, from the wait for speech to its end. Time is counted in frames.

    It ends at the first of these:
    - silence, of the length that `EndingSilence` gives for the transcript;
    - a pause after sound that held no words;
    - a pause in which only a crowd is talking;
    - unbroken sound that adds nothing to the transcript;
    - the profile's `longest_seconds`.
    """

    def __init__(
        self, begin: Callable[[], Utterance], silence: EndingSilence, sender: str, room: Room
    ) -> None:
        self.frames = 0
        """How long ago speech began. Zero until it does."""
        self.spoken = 0
        """How many of those frames were speech."""
        self.heard = Transcript()
        """The latest transcript, which is final once `add` has returned True."""
        self.has_new_transcript = False
        """Whether the last frame changed `heard`."""
        self._begin, self._silence, self._sender, self._room = begin, silence, sender, room
        self._wait = silence.long
        self._detector = open_detector()
        self._utterance: Utterance | None = None
        self._held: list[np.ndarray] = []
        self._syllable: deque[float] = deque(maxlen=_SYLLABLE)
        self._background = self._loudest = 0.0
        self._run = 0
        self._since_voice = self._since_speaker = 0  # Any voice, and one that is not the crowd's.
        self._decoded_at = self._changed_at = self._paused_at = 0

    def add(self, frame: np.ndarray, *, decode_every: int | None = None) -> bool:
        """Take the next frame, and tell whether the utterance is over.

        `decode_every` keeps `heard` fresh, every so many frames, even when nobody pauses.
        """
        self.has_new_transcript = False
        self._run = extend_run(self._run, self._detector(frame))
        self._syllable.append(float(frame @ frame))
        self._held.append(frame)
        if self._utterance is None:
            del self._held[: -MARGIN - SHORTEST_SPEECH]
            if self._run < SHORTEST_SPEECH:
                return False
            self._utterance, self._background = self._begin(), self._room.background()
        self._count()
        # What follows a pause is held back, so that the early decode stays valid.
        paused = self._since_voice == _DECODE_AFTER
        if paused or self._since_speaker <= _DECODE_AFTER:
            self._utterance.feed(np.concatenate(self._held))
            self._held.clear()
        if self._since_voice >= _DECODE_AFTER:
            self._paused_at = self.frames
        unbroken = self.frames - self._paused_at >= _UNBROKEN
        interval = decode_every or (_UNCHANGED if unbroken else self._silence.longest_utterance)
        if paused or (not self._held and self.frames - self._decoded_at >= interval):
            self._decode(self._utterance)
        if self._is_over(unbroken):
            self.heard = self._utterance.finish()
            return True
        return False

    def _count(self) -> None:
        self.frames += 1
        self._since_voice += 1
        self._since_speaker += 1
        if self._run < 2:  # One frame alone is a click, which should not restart the wait.
            return
        self.spoken += 1
        self._since_voice = 0
        power = sum(self._syllable) / _SYLLABLE
        self._loudest = max(self._loudest, power)
        if power > min(self._background * NEAR_ROOM, self._loudest / _BELOW_SPEAKER):
            self._since_speaker = 0

    def _decode(self, utterance: Utterance) -> None:
        before, self.heard = self.heard, utterance.peek()
        self.has_new_transcript = self.heard is not before
        self._wait = self._silence.after(self.heard, self._sender) if self.heard.text else 0
        self._decoded_at = self.frames
        if self.heard.text != before.text or not self._changed_at:
            self._changed_at = self.frames

    def _is_over(self, unbroken: bool) -> bool:
        return (
            (self._since_voice >= max(self._wait, _DECODE_AFTER) and not self._run)
            or self._since_speaker >= self._silence.long
            or (unbroken and self._decoded_at - self._changed_at >= _UNCHANGED)
            or self.frames >= self._silence.longest_utterance
        )
