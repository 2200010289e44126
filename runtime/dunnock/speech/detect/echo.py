"""When the microphone may be hearing the robot itself, and which words it would hear."""

import math

from dunnock.language.words import keys_of
from dunnock.speech.detect.endpoint import Endpointer, Room, frames_in
from dunnock.speech.detect.vad import MARGIN
from dunnock.speech.recognizer import Transcript

_MEMORY = frames_in(1.0)
"""Speech that overlapped a reply may be decoded this long after it."""
_STEM = 4
"""Words are compared by their first letters, because "stopped" is easily heard as "stop"."""


class Echo:
    """The robot's own voice in the room, from the start of a reply until it has died away."""

    def __init__(self, room: Room, lingers_seconds: float, is_cancelled: bool) -> None:
        self.is_cancelled = is_cancelled
        """Whether it is taken out of the audio, so that any words heard over it are a person's."""
        self._room = room
        self._lingers = frames_in(lingers_seconds)
        self._until: float = -math.inf
        self._leaked_at: float = -math.inf
        self._said = ""
        self._talked_over = False  # The wake word cut a reply short, and it is dying away.

    @property
    def is_audible(self) -> bool:
        return self._room.now <= self._until

    @property
    def has_just_ended(self) -> bool:
        return self._room.now == self._until + 1

    def begin(self, text: str = "") -> bool:
        """Note that the robot speaks. True unless it was speaking already."""
        if self._room.now > self._until + _MEMORY:
            self._said = ""
        if text:
            self._said += f" {text}"
        was_silent, self._until, self._talked_over = self._until != math.inf, math.inf, False
        return was_silent

    def follow(self, is_speaking: bool, frames: int) -> bool:
        """Keep up with the voice before a block of so many frames. True if a reply has begun."""
        self._talked_over &= is_speaking
        if is_speaking and not self._talked_over:
            return self.begin()
        if self._until == math.inf:
            # Playback ended at an unknown point of this block, so none of it is trusted.
            self._until = self._room.now + frames + self._lingers
        return False

    def count_frame(self) -> None:
        if self.is_audible and not self.is_cancelled:
            self._leaked_at = self._room.now

    def talk_over(self) -> None:
        """Trust the microphone from this frame on, although a hushed reply may still sound."""
        self._talked_over = self.is_audible
        self._until = min(self._until, self._room.now - 1)

    def is_saying(self, phrase: str) -> bool:
        """Whether the reply that is audible would sound the phrase, even inside a word."""
        return self.is_audible and " ".join(keys_of(phrase)) in " ".join(keys_of(self._said))

    def removed_from(self, hearing: Endpointer) -> Transcript:
        """What has been heard, less whatever the robot may have said. The rest is then doubtful."""
        heard = hearing.heard
        if self._room.now - hearing.frames - MARGIN > self._leaked_at:
            return heard
        if not heard.supported:
            return Transcript()  # It may be the robot's own "shop", misheard.
        own = {word[:_STEM] for word in keys_of(self._said)}
        rest = [word for word in keys_of(heard.text) if word[:_STEM] not in own]
        return Transcript(" ".join(rest), supported=False)
