"""What the microphone hears: its frames, the background level, and the robot's own echo."""

import math
from collections import deque

import numpy as np

from dunnock.errors import AudioError
from dunnock.language.words import keys_of
from dunnock.profile import Profile
from dunnock.speech.audio import LEAST_OFFSET, Resampler
from dunnock.speech.detect.canceller import open_canceller
from dunnock.speech.transcript import Transcript
from dunnock.speech.vad import FRAME, MARGIN, frames_in
from dunnock.speech.voice import Voice

_OFFSET_FRAMES = 64
"""A microphone's DC offset is averaged over about so many frames."""
_NEAR_DAMAGE = frames_in(0.3)
_REPLY_MEMORY = frames_in(1.0)
"""Speech that overlapped a reply may be decoded this long after it."""
_STEM = 4
"""Words are compared by their first letters, because "stopped" is easily heard as "stop"."""


class Room:
    """Follows one microphone. Times are frame numbers: this is the voice loop's clock."""

    def __init__(self, profile: Profile) -> None:
        self.now = 0
        self.damaged_until = -1
        """Speech that began by this frame may have a hole in it."""
        self.is_echo_cancelled = profile.echo_cancelling
        """Whether the robot's voice is removed well enough that words over it are a person's."""
        self._canceller = None if profile.echo_cancelling else open_canceller()
        self._is_cancelling = False  # Whether the canceller is told what the voice plays.
        self._frames: deque[np.ndarray] = deque(maxlen=frames_in(1.0))
        self._powers: deque[float] = deque(maxlen=frames_in(8.0))
        self._lingers = frames_in(profile.echo_seconds)
        self._echo_until = -math.inf  # Infinite while a reply plays.
        self._leaked_at = -math.inf  # The last frame with echo that was not cancelled.
        self._said = ""
        self._talked_over = False  # The wake word cut a reply short, and it is dying away.

    @property
    def has_echo(self) -> bool:
        """From the start of a reply until it has died away."""
        return self.now <= self._echo_until

    @property
    def is_drowned(self) -> bool:
        """Whether there is echo that nothing even tries to cancel."""
        return self.has_echo and not (self.is_echo_cancelled or self._is_cancelling)

    def begin_block(self, frames: int, voice: Voice | None, damaged: bool) -> bool:
        """Catch up with the voice before a block of so many frames. True if a reply has begun."""
        end = self.now + frames + (len(self._canceller.held) if self._canceller else 0)
        if damaged:
            self.damaged_until = end + _NEAR_DAMAGE
        is_speaking = bool(voice and voice.speaking)
        self._talked_over &= is_speaking
        if is_speaking and not self._talked_over:
            return self.begin_reply()
        if self._echo_until == math.inf:
            # Playback ended at an unknown point of this block, so all of it counts as echo.
            self._echo_until = end + self._lingers
        return False

    def cancel_echo(self, frames: np.ndarray, voice: Voice | None, damaged: bool) -> np.ndarray:
        """The frames that are ready, without the robot's voice. Some may be held back a while."""
        if canceller := self._canceller:
            frames = canceller.clean(frames, [*getattr(voice, "take_sounds", list)()], damaged)
            self._is_cancelling = hasattr(voice, "take_sounds")
            self.is_echo_cancelled = self._is_cancelling and canceller.is_effective
        return frames

    def add(self, frame: np.ndarray) -> bool:
        """Move the clock on by a frame. True if it is the first after a reply's echo."""
        self.now += 1
        self._frames.append(frame)
        if not self.has_echo:
            self._powers.append(float(frame @ frame))
        elif not self.is_echo_cancelled:
            self._leaked_at = self.now
        return self.now == self._echo_until + 1

    def latest(self, count: int) -> list[np.ndarray]:
        return list(self._frames)[-count:]

    def background(self) -> float:
        """The power of a frame between people's words. Zero until there is enough to tell."""
        if len(self._powers) < frames_in(1.0):
            return 0.0
        return sorted(self._powers)[len(self._powers) // 4]

    def begin_reply(self, text: str = "") -> bool:
        """Note that the robot speaks. True unless it was speaking already."""
        if self.now > self._echo_until + _REPLY_MEMORY:
            self._said = ""
        if text:
            self._said += f" {text}"
        was_silent = self._echo_until != math.inf
        self._echo_until, self._talked_over = math.inf, False
        return was_silent

    def cut_reply(self) -> None:
        """Note that the voice has been hushed."""
        if self._canceller:
            self._canceller.cut()

    def talk_over(self) -> None:
        """Trust the microphone from this frame on, although a hushed reply may still sound."""
        self._talked_over = self.has_echo
        self._echo_until = min(self._echo_until, self.now - 1)

    def is_saying(self, phrase: str) -> bool:
        """Whether the reply that is audible holds the phrase, even inside a word."""
        return self.has_echo and " ".join(keys_of(phrase)) in " ".join(keys_of(self._said))

    def without_own_words(self, heard: Transcript, frames: int) -> Transcript:
        """A transcript of the last `frames`. If echo leaked in, only words not in the reply."""
        if self.now - frames - MARGIN > self._leaked_at:
            return heard
        if not heard.supported:
            return Transcript()  # A doubtful "stop" may be the robot's own "shop".
        own = {word[:_STEM] for word in keys_of(self._said)}
        rest = [word for word in keys_of(heard.text) if word[:_STEM] not in own]
        return Transcript(" ".join(rest), supported=False)


class Framer:
    """Cuts a mono stream, in blocks of any size and rate, into frames with no DC offset."""

    def __init__(self, rate: int) -> None:
        if not 8_000 <= rate <= 384_000:
            raise AudioError(f"The sample rate must be from 8000 to 384000 Hz, not {rate}.")
        self._resampler = Resampler(int(rate))
        self._left_over = np.zeros(0, np.float32)
        self._offset, self._averaged = 0.0, 0

    def split(self, audio: np.ndarray | bytes) -> np.ndarray:
        """The frames that this block completes, as (frames, FRAME) floats at 16 kHz."""
        samples = np.concatenate([self._left_over, self._resampler.process(_as_floats(audio))])
        whole = len(samples) - len(samples) % FRAME
        self._left_over = samples[whole:].copy()
        frames = samples[:whole].reshape(-1, FRAME)
        for frame, total in zip(frames, frames.sum(axis=1).tolist(), strict=True):
            self._averaged = min(self._averaged + 1, _OFFSET_FRAMES)
            self._offset += (total / FRAME - self._offset) / self._averaged
            if abs(self._offset) > LEAST_OFFSET:
                frame[:] -= self._offset
        return frames.clip(-1, 1)


def _as_floats(audio: np.ndarray | bytes) -> np.ndarray:
    if not isinstance(audio, np.ndarray):
        if len(audio) % 2:
            raise AudioError("Audio in bytes must be whole 16-bit samples.")
        audio = np.frombuffer(audio, "<i2")
    if audio.shape[1:] not in ((), (1,)):
        raise AudioError(f"Audio must be mono, not of shape {audio.shape}. Pass one channel.")
    if audio.dtype == np.int16:
        return audio.ravel().astype(np.float32) / 32768
    if audio.dtype.kind != "f":
        raise AudioError(f"Audio must be floats or 16-bit integers, not {audio.dtype}.")
    # One sample that is not a number would stay in the detectors' state for good.
    samples = audio.ravel().astype(np.float32).clip(-1, 1)
    samples[np.isnan(samples)] = 0
    return samples
