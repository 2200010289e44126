"""Recordings as the recognizers take them: mono float32 samples at 16 kHz."""

import io
import math
import os
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np

from dunnock.errors import AudioError, MissingExtraError

SAMPLE_RATE = 16_000
MAX_RECORDING_SECONDS = 60
"""One recording is one turn. The rest of a longer file is never read."""
LEAST_OFFSET = 1e-3
"""Speech has a small mean of its own. Taking that away would only put it into the silences."""
_MAX_SAMPLES = 12_000_000
"""Over all channels, which bounds memory. Above 96 kHz stereo, it shortens the limit."""
_LOUDEST = 1e6
_RATES = range(4_000, 768_001)
_BLOCK_FRAMES = 2**13
_PASSBAND, _ZERO_CROSSINGS, _KAISER_BETA, _MAX_PHASES = 0.94, 16, 7.0, 1024


def read_audio(source: str | Path | BinaryIO, *, first_seconds: float | None = None) -> np.ndarray:
    """Read a WAV, FLAC, Ogg, MP3 or AIFF file of any rate and channel count, or just its start.

    Raises AudioError for a file that is missing, damaged, not audio or too long.
    """
    name = source if isinstance(source, str | Path) else "The recording"
    try:
        with ExitStack() as stack:
            file = source
            if isinstance(file, str | Path):
                file = stack.enter_context(Path(file).open("rb"))
            # By descriptor, a file is judged by its content and never by its name.
            opened = file if file is source else os.dup(file.fileno())
            channels, rate = _decode(opened, name, first_seconds)
            if not len(channels) and file.seekable():
                channels, rate = _decode(_with_open_end(file), name, first_seconds)
    except OSError as error:
        raise AudioError(f"Cannot read {name}: {error.strerror or error}.") from error
    if not (np.abs(channels) < _LOUDEST).all():
        raise AudioError(f"{name} is damaged: some of its samples are not usable numbers.")
    return resample(_mono(without_offset(channels)), rate)


def _decode(
    file: BinaryIO | int, name: str | Path, first_seconds: float | None
) -> tuple[np.ndarray, int]:
    """Samples of the shape (frames, channels), and their rate."""
    try:
        import soundfile
    except (ImportError, OSError) as error:
        raise MissingExtraError("Reading recordings (with libsndfile)", "voice") from error
    try:
        with soundfile.SoundFile(file) as sound:
            if (rate := sound.samplerate) not in _RATES:
                raise AudioError(f"{name} has a sample rate of {rate} Hz, which cannot be speech.")
            # The header's length is not trusted: a recorder that wrote to a pipe leaves it wrong.
            seconds = min(
                first_seconds or MAX_RECORDING_SECONDS, _MAX_SAMPLES / sound.channels / rate
            )
            most = int(seconds * rate)
            # In one call: soundfile seeks after each, which makes the MP3 decoder drop frames.
            channels = sound.read(most + 1, "float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise AudioError(
            f"{name} is damaged or is not WAV, FLAC, Ogg, MP3 or AIFF audio: {error.error_string}"
        ) from error
    if len(channels) > most and first_seconds is None:
        raise AudioError(
            f"{name} is longer than {seconds:.3g} seconds. "
            "Cut it into one recording for each command."
        )
    return channels[:most], rate


def _with_open_end(file: BinaryIO) -> BinaryIO:
    """A recorder that streams, or is killed, leaves a WAV's length at zero before all its sound."""
    file.seek(0)
    content = file.read(5 * _MAX_SAMPLES)  # enough to tell that 32-bit samples are too many
    return io.BytesIO(content.replace(b"data\0\0\0\0", b"data\xff\xff\xff\xff", 1))


def without_offset(samples: np.ndarray) -> np.ndarray:
    """Less the constant that some microphones add to each channel, which can dwarf quiet speech."""
    offset = samples.sum(axis=0, dtype=float) / max(len(samples), 1)
    return (samples - offset * (abs(offset) > LEAST_OFFSET)).astype(np.float32)


def to_pcm(samples: np.ndarray) -> np.ndarray:
    """Floats as 16-bit integers."""
    return (samples.clip(-1, 1) * 32767).astype(np.int16)


def _mono(channels: np.ndarray) -> np.ndarray:
    """(frames, channels) -> (frames,). A channel wired in reverse must not cancel the others."""
    likeness = channels.T @ channels
    with_loudest = likeness[likeness.diagonal().argmax()]
    weights = np.where(with_loudest * (with_loudest[0] or 1) < 0, -1, 1) * (likeness.diagonal() > 0)
    return channels @ (weights / max(1, np.count_nonzero(weights))).astype(np.float32)


class Resampler:
    """Changes the rate of a mono stream, block by block, with a windowed-sinc filter.

    It is NumPy alone, because no resampling library has wheels for 32-bit ARM.
    """

    def __init__(self, rate: int, new_rate: int = SAMPLE_RATE) -> None:
        self._rate, self._new_rate = rate, new_rate
        cutoff = _PASSBAND * min(1, new_rate / rate)
        self.delay = math.ceil(_ZERO_CROSSINGS / cutoff)
        """How many input samples must follow a moment before its output can be computed."""
        phases = min(new_rate // math.gcd(rate, new_rate), _MAX_PHASES)
        # (phases, taps): how far each input sample lies from the output sample
        distance = np.arange(1 - self.delay, self.delay + 1) - np.arange(phases)[:, None] / phases
        window = np.i0(_KAISER_BETA * np.sqrt(1 - (distance / self.delay) ** 2))
        filters = np.sinc(cutoff * distance) * window
        self._filters = (filters / filters.sum(axis=1, keepdims=True)).astype(np.float32)
        self._held = np.zeros(self.delay - 1, np.float32)
        self._next = 0  # where the next output falls in `_held`, in 1/new_rate of a sample

    def process(self, samples: np.ndarray) -> np.ndarray:
        """The output that these samples complete. The sizes of the blocks do not affect it."""
        if self._rate == self._new_rate:
            return samples
        held = self._held = np.concatenate([self._held, samples], dtype=np.float32)
        phases, taps = self._filters.shape
        end = (len(held) - taps + 1) * self._new_rate
        if end <= self._next:
            return held[:0]
        times = np.arange(self._next, end, self._rate, dtype=np.int64)
        starts, fractions = np.divmod(times, self._new_rate)
        windows = np.lib.stride_tricks.sliding_window_view(held, taps)[starts]
        used, self._next = divmod(int(times[-1]) + self._rate, self._new_rate)
        self._held = held[used:]
        return np.einsum("st,st->s", windows, self._filters[fractions * phases // self._new_rate])


def resample(samples: np.ndarray, rate: int, new_rate: int = SAMPLE_RATE) -> np.ndarray:
    """A whole mono recording at another rate."""
    if rate == new_rate:
        return samples
    resampler = Resampler(rate, new_rate)
    padded = np.pad(samples, (0, resampler.delay))
    blocks = np.split(padded, range(_BLOCK_FRAMES, len(padded), _BLOCK_FRAMES))
    return np.concatenate([resampler.process(block) for block in blocks])
