"""The robot's voice: replies are synthesized and played sentence by sentence, in the background."""

import logging
import threading
from collections import OrderedDict, deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from dunnock.errors import AudioError
from dunnock.speech.synthesis import Sound, Synthesizer, sentences
from dunnock.system.logs import log_failure

_log = logging.getLogger(__name__)

_CACHE_BYTES = 4 * 2**20  # About a minute and a half of speech.
_SENTENCES_AHEAD = 2


class Voice(Protocol):
    """What the voice loop speaks through. A robot with its own text-to-speech provides one.

    To have its echo cancelled, a voice also has `take_sounds`, as `SynthesizedVoice` does.
    To follow the slot `speech_speed`, it has `set_speed`.
    """

    @property
    def speaking(self) -> bool:
        """True from `say` until the last of the sound has left the loudspeaker."""

    def say(self, text: str) -> None:
        """Speak after whatever is already being said. Returns at once."""

    def hush(self) -> None:
        """Stop speaking, and drop what was still to be said."""


class Speaker(Protocol):
    """Somewhere to play sound."""

    def play(self, sound: Sound, interrupted: threading.Event) -> None:
        """Return when the sound has been heard to its end, or soon after `interrupted` is set."""


class SynthesizedVoice:
    """A synthesizer and a speaker. Sentences said lately, and `fixed` replies, are kept ready."""

    def __init__(
        self, synthesizer: Synthesizer, speaker: Speaker, fixed: Iterable[str] = ()
    ) -> None:
        self._synthesizer = synthesizer
        self._speaker = speaker
        self._cache: OrderedDict[tuple[str, float], Sound] = OrderedDict()
        self._speed = 1.0
        self._cached_bytes = 0
        self._synthesis = ThreadPoolExecutor(1, "dunnock-synthesis")
        self._playback = ThreadPoolExecutor(1, "dunnock-playback")
        self._last_reply: Future[None] | None = None
        self._interrupted = threading.Event()
        self._begun: deque[Sound] = deque(maxlen=8)  # Bounded, in case nobody takes them.
        # Only a reply's first sentence is waited for. The rest are made while it plays.
        self._unprepared = [first for text in fixed for first in sentences(text)[:1]][::-1]
        self._synthesis.submit(self._prepare)

    @property
    def speaking(self) -> bool:
        return self._last_reply is not None and not self._last_reply.done()

    def say(self, text: str) -> None:
        self._last_reply = self._playback.submit(self._speak, text, self._speed, self._interrupted)

    def set_speed(self, speed: object) -> None:
        """Say what follows at 0.5 to 2 times the usual speed. Anything but a number means 1."""
        self._speed = min(2.0, max(0.5, speed)) if isinstance(speed, int | float) else 1.0

    def hush(self) -> None:
        interrupted, self._interrupted = self._interrupted, threading.Event()
        interrupted.set()

    def take_sounds(self) -> list[Sound]:
        """The sounds that have gone to the speaker since the last call."""
        return [self._begun.popleft() for _ in range(len(self._begun))]

    def close(self) -> None:
        self.hush()
        self._playback.shutdown()
        self._synthesis.shutdown(cancel_futures=True)

    def _speak(self, text: str, speed: float, interrupted: threading.Event) -> None:
        waiting = sentences(text)[::-1]
        coming: list[Future[Sound]] = []
        try:
            while (waiting or coming) and not interrupted.is_set():
                while waiting and len(coming) < _SENTENCES_AHEAD:
                    coming.append(self._synthesis.submit(self._sound, waiting.pop(), speed))
                self._begun.append(sentence := coming.pop(0).result())
                self._speaker.play(sentence, interrupted)
        except AudioError as error:
            _log.warning("A reply was not spoken. %s", error)
        except Exception as error:
            log_failure(_log, error, "A reply was not spoken.")
        for sound in coming:
            sound.cancel()

    def _prepare(self) -> None:
        """Synthesize one fixed sentence, then queue up again behind any that are needed now."""
        if self._unprepared and self._cached_bytes < _CACHE_BYTES * 3 // 4:
            self._sound(self._unprepared.pop())
            self._synthesis.submit(self._prepare)

    def _sound(self, sentence: str, speed: float = 1.0) -> Sound:
        if (key := (sentence, speed)) in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        # A robot's own synthesizer need not take a speed, unless its project sets one.
        sound = self._synthesizer(sentence) if speed == 1 else self._synthesizer(sentence, speed)
        self._cache[key] = sound
        self._cached_bytes += sound.samples.nbytes
        while self._cached_bytes > _CACHE_BYTES:
            self._cached_bytes -= self._cache.popitem(last=False)[1].samples.nbytes
        return sound
