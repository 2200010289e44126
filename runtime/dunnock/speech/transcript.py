"""The interface of a speech-to-text engine. Samples are mono float32 at 16 kHz throughout."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dunnock.speech.audio import SAMPLE_RATE

MAX_UTTERANCE_SECONDS = 30
"""Longer speech is no command: its transcript is empty."""


@dataclass(frozen=True, slots=True)
class Transcript:
    """What was heard. Text that the sound does not support must not be acted on."""

    text: str = ""
    supported: bool = False
    is_worth_asking: bool = False
    """The sound does not support the text, but it is likely enough to ask "Did you mean…?"."""
    chance_of_end: float = 0.0
    """How often the project's sentences end after such words. Zero if the engine cannot tell."""


class Utterance:
    """One stretch of speech, as it arrives.

    Both functions get all the blocks so far: `decode` when a transcript is wanted, and `stream`
    after each new block, for an engine that works ahead.
    """

    def __init__(
        self,
        decode: Callable[[list[np.ndarray]], Transcript],
        stream: Callable[[list[np.ndarray]], None] = lambda blocks: None,
    ) -> None:
        self._decode, self._stream = decode, stream
        self._blocks: list[np.ndarray] = []
        self._samples_left = MAX_UTTERANCE_SECONDS * SAMPLE_RATE
        self._transcript: Transcript | None = Transcript()

    def feed(self, samples: np.ndarray) -> None:
        """Add the next samples."""
        self._samples_left -= len(samples)
        if self._samples_left < 0:
            self._blocks, self._transcript = [], Transcript()
        elif len(samples):
            self._blocks.append(samples.copy())  # the caller may reuse its buffer
            self._transcript = None
            self._stream(self._blocks)

    def peek(self) -> Transcript:
        """The transcript so far. More may be fed afterwards."""
        if self._transcript is None:
            self._transcript = self._decode(self._blocks)
        return self._transcript

    def finish(self) -> Transcript:
        """The final transcript. It is free if nothing was fed since `peek`."""
        return self.peek()


class Recognizer(Protocol):
    """An engine, biased towards one assistant's sentences and catalogs. One thread at a time."""

    def begin(self, expected: Collection[str] = ()) -> Utterance:
        """Start an utterance. `expected` names the entities that an open form has asked for."""

    def unheard_words(self) -> list[str]:
        """The words of the project and its catalogs that this engine can never produce."""
