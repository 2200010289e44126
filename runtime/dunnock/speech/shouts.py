"""Picks out a voice raised above the robot's own.

A recognizer that is given a whole reply with one word called over it mostly loses the word.
"""

from collections import deque

import numpy as np

from dunnock.speech.endpoint import Room, frames_in

_ABOVE_ECHO = 4.0
"""A ratio of power, to the loudest tenth of the robot's frames."""
_LEAST_KNOWN = frames_in(1.5)
_BEFORE, _AFTER = frames_in(0.13), frames_in(0.1)
"""Enough for the soft ends of "stop". With more, the robot's own words get in."""
_PADDING = 3000
_GAP = frames_in(0.35)
_SHORTEST, _LONGEST = 3, frames_in(4.0)


class Shouts:
    """Learns how loud the replies are at the microphone, and cuts out what is much louder."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._powers: deque[float] = deque(maxlen=frames_in(15.0))
        self._frames: list[np.ndarray] = []
        self._threshold = 0.0
        self._loud = self._gap = 0

    @property
    def is_open(self) -> bool:
        return bool(self._frames)

    def learn(self, frame: np.ndarray) -> None:
        """Take a frame of a reply."""
        self._powers.append(float(frame @ frame))

    def add(self, frame: np.ndarray) -> np.ndarray | None:
        """The samples of a shout, if this frame ends one."""
        power = float(frame @ frame)
        if not self._frames:
            if len(self._powers) >= _LEAST_KNOWN:
                self._threshold = _ABOVE_ECHO * sorted(self._powers)[len(self._powers) * 9 // 10]
                if power > self._threshold:
                    self._frames, self._loud, self._gap = self._room.latest(_BEFORE + 1), 1, 0
            return None
        self._frames.append(frame)
        self._loud += power > self._threshold
        self._gap = 0 if power > self._threshold else self._gap + 1
        if self._gap < _GAP and len(self._frames) < _LONGEST:
            return None
        frames, self._frames = self._frames[: len(self._frames) - self._gap + _AFTER], []
        return np.pad(np.concatenate(frames), _PADDING) if self._loud >= _SHORTEST else None

    def drop(self) -> None:
        """Forget the shout under way."""
        self._frames = []
