"""Recordings as the recognizers take them: mono float32 samples at 16 kHz."""

from pathlib import Path

import numpy as np

from dunnock.errors import AudioError, MissingExtraError

SAMPLE_RATE = 16_000
MAX_RECORDING_SECONDS = 60
"""One recording is one turn. Longer files are refused before they are decoded."""
_RATES = range(4_000, 768_001)
_BLOCK_FRAMES = 2**15


def read_audio(path: str | Path, *, max_seconds: float = MAX_RECORDING_SECONDS) -> np.ndarray:
    """Read a WAV, FLAC, Ogg, MP3 or AIFF file of any rate and channel count.

    Raises AudioError for a file that is missing, damaged, not audio or too long.
    """
    try:
        import soundfile
    except (ImportError, OSError) as error:
        raise MissingExtraError("Reading recordings (with libsndfile)", "voice") from error
    try:
        # libsndfile opens by descriptor so that it judges the content, never the file's name.
        with (
            Path(path).open("rb") as file,
            soundfile.SoundFile(file.fileno(), closefd=False) as sound,
        ):
            rate = sound.samplerate
            if rate not in _RATES:
                raise AudioError(f"{path} has a sample rate of {rate} Hz, which cannot be speech.")
            blocks, frames = [np.zeros((0, sound.channels), np.float32)], 0
            # The header's length is not trusted: a recorder that wrote to a pipe leaves it wrong.
            while len(block := sound.read(_BLOCK_FRAMES, "float32", always_2d=True)):
                blocks.append(block)
                frames += len(block)
                if frames > max_seconds * rate:
                    raise AudioError(
                        f"{path} is longer than {max_seconds:g} seconds. "
                        "Cut it into one recording for each command."
                    )
    except OSError as error:
        raise AudioError(f"Cannot read {path}: {error.strerror or error}.") from error
    except soundfile.LibsndfileError as error:
        raise AudioError(
            f"{path} is damaged or is not WAV, FLAC, Ogg, MP3 or AIFF audio: {error.error_string}"
        ) from error
    channels = np.concatenate(blocks)
    if not np.isfinite(channels).all():
        raise AudioError(f"{path} is damaged: some of its samples are not numbers.")
    return resample(_mono(channels), rate)


def _mono(channels: np.ndarray) -> np.ndarray:
    """(frames, channels) -> (frames,). A channel wired in reverse must not cancel the others."""
    likeness = channels.T @ channels
    with_loudest = likeness[likeness.diagonal().argmax()]
    weights = np.where(with_loudest < 0, -1, 1) * (likeness.diagonal() > 0)
    return channels @ (weights / max(1, np.count_nonzero(weights))).astype(np.float32)


def resample(samples: np.ndarray, rate: int, new_rate: int = SAMPLE_RATE) -> np.ndarray:
    """A whole mono recording at another rate. What the new rate cannot hold is filtered out."""
    if rate == new_rate or not len(samples):
        return samples
    # NumPy alone does this, because no resampling library has wheels for 32-bit ARM. Padding to
    # whole seconds makes the ratio exact, and keeps the end from ringing into the start.
    seconds = len(samples) // rate + 2
    spectrum = np.fft.rfft(samples, seconds * rate)[: seconds * min(rate, new_rate) // 2]
    edge = len(spectrum) // 20
    spectrum[-edge:] *= np.cos(np.linspace(0, np.pi / 2, edge)) ** 2
    resampled = np.fft.irfft(spectrum, seconds * new_rate) * (new_rate / rate)
    return resampled[: len(samples) * new_rate // rate].astype(np.float32)
