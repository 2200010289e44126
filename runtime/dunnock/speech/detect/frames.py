"""A robot's audio, in blocks of any size and rate, as the frames that the detectors take."""

import numpy as np

from dunnock.errors import AudioError
from dunnock.speech.audio import LEAST_OFFSET, Resampler
from dunnock.speech.detect.vad import FRAME

_OFFSET_FRAMES = 64
"""The constant that a microphone adds is averaged over about so many frames."""


class Framer:
    """Follows one mono stream."""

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
        for frame in frames:
            self._averaged = min(self._averaged + 1, _OFFSET_FRAMES)
            self._offset += (float(frame.sum()) / FRAME - self._offset) / self._averaged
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
