"""Takes the robot's own voice out of the microphone's audio, with SpeexDSP's adaptive filter.

The filter needs what was played, in step with what is heard. Sound cards do not say exactly when
a sound begins, so the start of each is looked for in the microphone's audio.
"""

import ctypes
import weakref
from collections.abc import Sequence
from functools import cache

import numpy as np

from dunnock.speech.audio import SAMPLE_RATE, to_pcm
from dunnock.speech.synthesis import Sound
from dunnock.speech.vad import FRAME, frames_in

_STEP, _FILTER = FRAME // 2, 4096
"""In samples: what Speex takes at a time, and how much of the room's response it learns."""
_SET_SAMPLING_RATE = 24  # From speex_echo.h.
_OPENING = frames_in(0.35) * FRAME
"""How many samples at the start of a sound are looked for."""
_HELD = _OPENING // FRAME + 2
_PATIENCE = frames_in(3.0)
"""How long a sound is looked for. With headphones, it never comes."""
_OVERDUE = frames_in(1.0)
_DISTINCT = 10.0
"""How far a match must stand out from chance, in standard deviations."""
_FINER = 8
"""Sounds are placed to this fraction of a sample, so that what the filter learned still fits."""
_LEAD = 96
"""The filter gets each sound this many samples early, since it cannot look ahead."""
_REMNANT, _MUFFLED = 0.05, 0.03
"""Output below the first share of the echo's power is residual echo. It is scaled by the second,
because a recognizer makes words of it however faint it is."""
_WORD_ENDING = frames_in(0.16)
"""Faint frames just after a louder sound are not muffled: they may be the end of "stop"."""
_RINGING = 0.6
"""The share of the echo's power that is taken to last into the next frame."""
_SOUNDING = FRAME * 1e-4  # -40 dBFS.
_JUDGED_OVER = frames_in(2.0)


def open_canceller() -> "Canceller | None":
    """None where the library, Debian's libspeexdsp1, is not installed."""
    return Canceller(library) if (library := _library()) else None


class Canceller:
    """Follows one microphone. It learns the room during replies, and costs nothing between them."""

    def __init__(self, speex: ctypes.CDLL) -> None:
        self._speex = speex
        self._state = ctypes.c_void_p(speex.speex_echo_state_init(_STEP, _FILTER))
        weakref.finalize(self, speex.speex_echo_state_destroy, self._state)
        rate = ctypes.byref(ctypes.c_int(SAMPLE_RATE))
        speex.speex_echo_ctl(self._state, _SET_SAMPLING_RATE, rate)
        self._awaited: list[tuple[np.ndarray, int]] = []  # Sounds not found yet, and their ages.
        self.held = np.zeros((0, FRAME), np.float32)
        """The latest frames, while a sound that has not been found yet may have begun in them."""
        self._played = np.zeros(0, np.float32)  # From the first held frame on.
        self._hushed = self._played  # The same, for a reply that was cut short.
        self._echo_powers = np.zeros(2)
        self._faint_frames = 0
        self._success = 0.0  # The share of the latest sounding frames that left only a remnant.

    @property
    def is_effective(self) -> bool:
        """Whether it has learned the room, so that any words it lets through are a person's."""
        return self._success > 0.5 and all(age < _OVERDUE for _, age in self._awaited)

    def clean(self, frames: np.ndarray, sounds: Sequence[Sound], damaged: bool) -> np.ndarray:
        """The frames that are ready, given the next ones and the sounds that have just begun."""
        if not (sounds or self._awaited or len(self.held) or len(self._played)):
            return frames
        if damaged and len(self._played):  # What is heard is out of step with it from here on.
            self._success = 0.0
        heard = np.concatenate([self.held, frames])
        awaited = [(samples, age + len(frames)) for samples, age in self._awaited]
        self._awaited = []
        for samples, age in awaited + [(sound.floats, 0) for sound in sounds]:
            if len(frames) and (start := _start_of(samples, heard.ravel())) is not None:
                self._place(samples, start - _LEAD)
            elif age > _PATIENCE:
                self._success = 0.0
            else:
                self._awaited.append((samples, age))
        ready = max(len(heard) - _HELD, 0) if self._awaited else len(heard)
        self.held = heard[ready:].copy()
        for frame in heard[:ready]:
            if len(self._played):
                self._cancel(frame)
        return heard[:ready]

    def cut(self) -> None:
        """The speaker has been silenced. Its sound ends somewhere in the audio still to come."""
        self._awaited = []
        if self._played.any():
            self._hushed, self._played = self._played, np.zeros_like(self._played)

    def _place(self, samples: np.ndarray, start: float) -> None:
        whole, taps = int(start // 1), np.arange(-16, 17)
        shifted = np.convolve(samples, np.sinc(taps - start % 1) * np.hanning(len(taps)))[16:]
        # The silence after it keeps the filter running until the room has stopped ringing.
        placed = np.pad(shifted, (max(whole, 0), _FILTER))[max(-whole, 0) :]
        self._played = np.pad(self._played, (0, max(len(placed) - len(self._played), 0)))
        self._played[: len(placed)] += placed

    def _cancel(self, frame: np.ndarray) -> None:
        played = np.zeros(FRAME, np.float32)
        for track in (self._played, self._hushed):
            played[: len(track)] += track[:FRAME]
        self._played, self._hushed = self._played[FRAME:], self._hushed[FRAME:]
        result = np.zeros(FRAME, np.int16)
        steps = [pcm.reshape(-1, _STEP) for pcm in (to_pcm(frame), to_pcm(played), result)]
        for step in zip(*steps, strict=True):
            self._speex.speex_echo_cancellation(self._state, *(part.ctypes for part in step))
        left = result / np.float32(32768)
        self._echo_powers = np.maximum(_powers(frame - left), self._echo_powers * _RINGING)
        is_faint, is_treble_faint = _powers(left) < self._echo_powers * _REMNANT
        self._faint_frames = self._faint_frames + 1 if is_faint and is_treble_faint else 0
        if is_sounding := played @ played > _SOUNDING:
            self._success += (is_faint - self._success) / _JUDGED_OVER
        # Subtracting a sound that is not there, as after lost audio, would add it instead.
        if left @ left < frame @ frame:
            frame[:] = left * _MUFFLED if self._faint_frames > _WORD_ENDING else left
        elif is_sounding:
            self._hushed = self._hushed[:0]


def _powers(frame: np.ndarray) -> np.ndarray:
    """Of the whole, and of the treble, where a soft "s" stands out from a loud vowel."""
    treble = np.diff(frame)
    return np.array([frame @ frame, treble @ treble])


def _start_of(sound: np.ndarray, heard: np.ndarray) -> float | None:
    """Where in `heard` the sound begins, in samples, if all its opening is there.

    This is cross-correlation by phase alone (GCC-PHAT), whose peak stays sharp in a room.
    """
    if len(heard) < _OPENING:
        return None
    opening = sound[:_OPENING] * np.hanning(min(len(sound), _OPENING)) ** 0.25
    size = 2 ** (len(heard) + _OPENING).bit_length()
    cross = np.fft.rfft(heard, size) * np.fft.rfft(opening, size).conj()
    cross /= np.abs(cross) + 1e-9
    match = np.abs(np.fft.irfft(cross))
    chance = match[: len(heard)].std()
    if match.argmax() > len(heard) - _OPENING or match.max() <= _DISTINCT * chance:
        return None
    return float(np.abs(np.fft.irfft(cross, _FINER * size)).argmax()) / _FINER


@cache
def _library() -> ctypes.CDLL | None:
    try:
        speex = ctypes.CDLL("libspeexdsp.so.1")
    except OSError:
        return None
    speex.speex_echo_state_init.restype = ctypes.c_void_p
    return speex
