"""A microphone and a speaker, through sounddevice, that may be unplugged and come back."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from dunnock.errors import AudioError, MissingExtraError
from dunnock.speech.audio import SAMPLE_RATE, Resampler, resample
from dunnock.speech.synthesis import Sound

_log = logging.getLogger(__name__)

_BLOCK_SECONDS = 0.064
"""Waking up costs more than the wake word does. Half this size takes half as much CPU again."""
_SILENT_SECONDS = 3.0
"""A microphone that delivers nothing for this long is taken to be gone."""
_RETRY_SECONDS = 1.0
_OUTPUT_LATENCY = 0.1


def list_devices() -> list[str]:
    """A line for each audio device."""
    lines = []
    for device in _sounddevice().query_devices():
        uses = {"microphone": "max_input_channels", "speaker": "max_output_channels"}
        lines.append(f"{device['name']}: {', '.join(use for use in uses if device[uses[use]])}")
    return lines


class SoundCard:
    """Both directions in one object, because finding a returned device restarts all of PortAudio.

    Devices are named by any part of their name. None means that it is not needed.
    Raises AudioError for a device that is absent at the start. Later absences are waited out.
    """

    def __init__(
        self, microphone: str | None = "", speaker: str | None = "", *, queue_seconds: float = 10.0
    ) -> None:
        self.overruns = 0
        """Blocks of audio lost because the machine or the reader did not keep up."""
        self.gaps = 0
        """Grows whenever audio goes missing, through an overrun or an absent microphone."""
        self._sd = _sounddevice()
        self._names = {"input": microphone or "", "output": speaker or ""}
        self._blocks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._most_blocks = round(queue_seconds / _BLOCK_SECONDS)
        self._playing = threading.Lock()
        self._speaker_failed = False
        self._retry_at = 0.0
        self._empty_seconds = 0.0
        self._stream: Any = None
        if speaker is not None:
            self._find("output")
        if microphone is not None:
            self._open_microphone()

    @property
    def connected(self) -> bool:
        """Whether the microphone is there."""
        return self._stream is not None

    @property
    def speaker_name(self) -> str:
        return self._find("output")["name"]

    def read(self) -> np.ndarray:
        """All the audio since the last call, as 16 kHz float samples. Waits for at least a block.

        While the microphone is absent this gives silence at the pace of real time.
        """
        if self._stream is None:
            return self._await_microphone()
        if self._speaker_failed and not self._playing.locked():
            self._reconnect()
            return np.zeros(0, np.float32)
        try:
            blocks = [self._blocks.get(timeout=0.25)]
        except queue.Empty:
            self._empty_seconds += 0.25
            if self._empty_seconds >= _SILENT_SECONDS or not self._is_active():
                _log.warning("The microphone is gone. Waiting for it to come back.")
                self.close()
            return np.zeros(0, np.float32)
        self._empty_seconds = 0.0
        blocks += [self._blocks.get() for _ in range(self._blocks.qsize())]
        return self._resampler.process(np.frombuffer(b"".join(blocks), np.float32))

    def play(self, sound: Sound, interrupted: threading.Event) -> None:
        """Play a sound to its end, unless interrupted. Raises AudioError if the speaker is gone."""
        with self._playing:
            try:
                self._play(sound, interrupted)
            except (self._sd.PortAudioError, AudioError) as error:
                self._speaker_failed = True
                raise AudioError(f"The speaker failed: {error}") from error

    def close(self) -> None:
        """Release the microphone."""
        stream, self._stream = self._stream, None
        self.gaps += 1
        if stream is not None:
            stream.close(ignore_errors=True)

    def _play(self, sound: Sound, interrupted: threading.Event) -> None:
        stream = self._open(
            "output",
            sound.rate,
            lambda **device: self._sd.OutputStream(latency=_OUTPUT_LATENCY, **device),
        )
        try:
            rate = round(stream.samplerate)
            samples = resample(sound.samples.astype(np.float32) / 32768, sound.rate, rate)
            # On ALSA, PortAudio's stop discards what is buffered. Once a buffer's worth of silence
            # has been accepted after the speech, the speech has been played, however late.
            samples = np.pad(samples.clip(-1, 1), (0, round((stream.latency + 0.05) * rate)))
            stream.start()
            for start in range(0, len(samples), rate // 20):
                if interrupted.is_set():
                    break
                stream.write(samples[start : start + rate // 20])
        finally:
            stream.close(ignore_errors=True)

    def _open_microphone(self) -> None:
        def create(samplerate: int, **device: Any) -> Any:
            return self._sd.RawInputStream(
                samplerate, round(samplerate * _BLOCK_SECONDS), callback=self._queue_block, **device
            )

        stream = self._open("input", SAMPLE_RATE, create)
        self._resampler = Resampler(round(stream.samplerate))
        self._blocks = queue.SimpleQueue()
        self._empty_seconds = 0.0
        try:
            stream.start()
        except self._sd.PortAudioError as error:
            stream.close(ignore_errors=True)
            raise AudioError(f"Cannot start the microphone: {error}") from error
        self._stream = stream

    def _queue_block(self, block: Any, _frames: int, _time: Any, status: Any) -> None:
        # This runs on PortAudio's thread, and must never wait.
        full = self._blocks.qsize() >= self._most_blocks
        if full or status.input_overflow:
            self.overruns += 1
            self.gaps += 1
        if not full:
            self._blocks.put(bytes(block))

    def _is_active(self) -> bool:
        with suppress(self._sd.PortAudioError):
            return self._stream.active
        return False

    def _await_microphone(self) -> np.ndarray:
        if time.monotonic() >= self._retry_at:
            self._reconnect()
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            if self.connected:
                _log.warning("The microphone is back.")
                return np.zeros(0, np.float32)
        time.sleep(0.25)
        return np.zeros(SAMPLE_RATE // 4, np.float32)

    def _reconnect(self) -> None:
        if not self._playing.acquire(blocking=False):
            return
        try:
            self.close()
            self._speaker_failed = False
            # PortAudio lists devices only when it starts. sounddevice has no public call for this.
            with suppress(self._sd.PortAudioError):
                self._sd._terminate()
            with suppress(self._sd.PortAudioError, AudioError):
                self._sd._initialize()
                self._open_microphone()
        finally:
            self._playing.release()

    def _open(self, kind: str, best_rate: int, create: Callable[..., Any]) -> Any:
        """A mono stream at the first rate that the device accepts."""
        device = self._find(kind)
        for rate in dict.fromkeys([best_rate, round(device["default_samplerate"]), 48_000, 44_100]):
            try:
                return create(samplerate=rate, device=device["index"], channels=1, dtype="float32")
            except self._sd.PortAudioError as error:
                cause = error
        raise AudioError(f"Cannot open the audio device '{device['name']}': {cause}")

    def _find(self, kind: str) -> dict[str, Any]:
        name, role = self._names[kind], "microphone" if kind == "input" else "speaker"
        if not name and kind == "output" and self._names["input"]:
            # A speakerphone can cancel only the echo of what it plays itself.
            with suppress(AudioError):
                own = self._find("input")
                # ALSA's plug-ins claim both directions, whether or not they can play.
                if own["max_output_channels"] and "(hw:" in own["name"]:
                    return own
        if not name:
            with suppress(self._sd.PortAudioError, ValueError):
                return self._sd.query_devices(kind=kind)
        devices = [entry for entry in self._sd.query_devices() if entry[f"max_{kind}_channels"]]
        partial = [entry for entry in devices if name and name.lower() in entry["name"].lower()]
        matches = [entry for entry in partial if entry["name"].lower() == name.lower()] or partial
        # One device may be listed once for each host API, under the same name.
        if len({entry["name"] for entry in matches}) == 1:
            return matches[0]
        choices = ", ".join(repr(entry["name"]) for entry in matches or devices)
        if matches:
            raise AudioError(f"More than one {role} matches '{name}': {choices}.")
        fault = f"No {role} matches '{name}'." if name else f"There is no default {role}."
        raise AudioError(fault, fix=(f"Choose from {choices}." if choices else "Plug one in."))


def _sounddevice() -> Any:
    try:
        import sounddevice
    except ImportError as error:
        raise MissingExtraError("Using a microphone", "voice") from error
    except OSError as error:
        raise AudioError(
            "Using a microphone needs PortAudio.", fix="Run: sudo apt install libportaudio2"
        ) from error
    return sounddevice
