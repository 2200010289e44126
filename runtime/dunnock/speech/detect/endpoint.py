"""Finds where an utterance begins and ends, and has it decoded by the time that it ends."""

from collections import deque
from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from dunnock.profile import Profile
from dunnock.speech.detect.vad import (
    FRAME_SECONDS,
    MARGIN,
    NEAR_ROOM,
    SHORTEST_SPEECH,
    SPEECH_BEGINS,
    SPEECH_CONTINUES,
    open_detector,
)
from dunnock.speech.recognizer import Transcript, Utterance


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


_DECODE_AFTER = frames_in(0.16)
"""The pause at which decoding starts, in case it turns out to be the last."""
_DETECTOR_LAG = 1
"""Frames of silence that pass before the detector notices."""
_UNBROKEN = frames_in(4.5)
"""Speech that goes on this long without a pause may be babble, so its transcript is watched."""
_UNCHANGED = frames_in(1.5)
_SHORT_WAIT = 0.6
"""As a share of the usual one."""
_SYLLABLE = 4
# A ratio of power. Voices are the crowd's if they are both near the room's level and well below
# the loudest syllables of the utterance.
_BELOW_SPEAKER = 4.0


class Wait(Enum):
    """How long a silence ends the turn."""

    SHORT = auto()
    USUAL = auto()
    LONG = auto()


class Room:
    """The latest audio, and how loud the room has been."""

    def __init__(self) -> None:
        self.now = 0
        """How many frames have been added. This is the voice loop's clock."""
        self._frames: deque[np.ndarray] = deque(maxlen=frames_in(1.0))
        self._powers: deque[float] = deque(maxlen=frames_in(8.0))

    def add(self, frame: np.ndarray) -> None:
        self.now += 1
        self._frames.append(frame)

    def measure(self, frame: np.ndarray) -> None:
        """Count a frame towards the background. The robot's own voice is no part of that."""
        self._powers.append(float(frame @ frame))

    def latest(self, count: int) -> list[np.ndarray]:
        return list(self._frames)[-count:]

    def background(self) -> float:
        """The power of a frame between people's words. Zero until there is enough to tell."""
        if len(self._powers) < frames_in(1.0):
            return 0.0
        return sorted(self._powers)[len(self._powers) // 4]


class Endpointer:
    """Follows one utterance, from the wait for speech to its end. Time is counted in frames.

    It ends at the first of these:
    - silence, of the length that `wait_after` gives for the transcript;
    - a pause after sound that held no words;
    - a pause in which only a crowd is talking;
    - unbroken sound that adds nothing to the transcript;
    - the profile's `longest_seconds`.
    """

    def __init__(
        self,
        begin: Callable[[], Utterance],
        wait_after: Callable[[Transcript], Wait],
        profile: Profile,
        room: Room,
    ) -> None:
        self.frames = 0
        """How long ago speech began. Zero until it does."""
        self.spoken = 0
        """How many of those frames were speech."""
        self.heard = Transcript()
        """The latest transcript, which is final once `add` has returned True."""
        self._begin, self._wait_after, self._room = begin, wait_after, room
        usual = frames_in(profile.silence_seconds) - _DETECTOR_LAG
        short = frames_in(profile.silence_seconds * _SHORT_WAIT) - _DETECTOR_LAG
        self._wait = self._pause = max(frames_in(profile.pause_seconds), usual)
        self._waits = {Wait.SHORT: short, Wait.USUAL: usual, Wait.LONG: self._pause}
        self._longest = frames_in(profile.longest_seconds)
        self._detector = open_detector()
        self._utterance: Utterance | None = None
        self._held: list[np.ndarray] = []
        self._syllable: deque[float] = deque(maxlen=_SYLLABLE)
        self._background = self._loudest = 0.0
        self._run = 0
        self._since_voice = self._since_speaker = 0
        self._decoded_at = self._changed_at = self._paused_at = 0

    def add(self, frame: np.ndarray, *, decode_every: int | None = None) -> bool:
        """Take the next frame, and tell whether the utterance is over.

        `decode_every` keeps `heard` fresh, every so many frames, even when nobody pauses.
        """
        voiced = self._detector(frame) >= (SPEECH_CONTINUES if self._run else SPEECH_BEGINS)
        self._run = self._run + 1 if voiced else 0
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
        interval = decode_every or (_UNCHANGED if unbroken else self._longest)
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
        self._wait = self._waits[self._wait_after(self.heard)] if self.heard.text else 0
        self._decoded_at = self.frames
        if self.heard.text != before.text or not self._changed_at:
            self._changed_at = self.frames

    def _is_over(self, unbroken: bool) -> bool:
        return (
            (self._since_voice >= max(self._wait, _DECODE_AFTER) and not self._run)
            or self._since_speaker >= self._pause
            or (unbroken and self._decoded_at - self._changed_at >= _UNCHANGED)
            or self.frames >= self._longest
        )
