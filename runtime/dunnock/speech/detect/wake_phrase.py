"""A typed wake phrase: the recognizer is asked whether each burst of speech opens with it."""

import json
import math
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from dunnock.errors import AudioError
from dunnock.speech.audio import to_pcm
from dunnock.speech.biasing.spelling import fold
from dunnock.speech.detect.endpoint import frames_in
from dunnock.speech.detect.vad import open_detector
from dunnock.speech.moonshine.network import END, START, Moonshine
from dunnock.speech.vosk.engine import Decoders

_PAUSE, _LEAD_IN, _SHORTEST = frames_in(0.16), frames_in(0.2), frames_in(0.25)
_SYLLABLE, _LOOKING_BACK = 4, frames_in(1.0)
_MAY_BE_SPEECH = 0.2
"""At its usual threshold, the detector misses one word in twenty from across a room."""
_RISE = 4.0
"""A ratio of power. A voice so much louder than the last second's sound is a new speaker's."""


class Spotter(Protocol):
    """Looks for one phrase at the start of some audio."""

    seconds: float
    """How much audio it wants."""

    def __call__(self, samples: np.ndarray) -> Sequence[int] | None:
        """None if the phrase is not there. Otherwise its tokens, if the engine has any."""


class WakePhrase:
    """Follows one stream. A burst is judged at its first pause, or once it is long enough."""

    def __init__(self, spotter: Spotter, *, hears_on: bool = False) -> None:
        """Unless the recognizer `hears_on` from the phrase's tokens, a pause must follow it."""
        self._hears_on = hears_on
        self.lead_in: list[np.ndarray] = []
        """After a wake: the frames from the phrase's start on, which may hold a command too."""
        self.tokens: Sequence[int] = ()
        self._spotter, self._length = spotter, frames_in(spotter.seconds)
        self._detector = open_detector()
        self._frames: deque[np.ndarray] = deque(maxlen=self._length + _LEAD_IN)
        self._powers: deque[float] = deque(maxlen=_LOOKING_BACK)
        self._ages: list[int] = []  # Of the bursts that are still to be judged, in frames.
        self._quiet = _PAUSE

    def __call__(self, frame: np.ndarray) -> bool:
        self._frames.append(frame)
        self._powers.append(float(frame @ frame))
        is_voiced = self._detector(frame) >= _MAY_BE_SPEECH
        if is_voiced and (self._quiet >= _PAUSE or self._is_new_speaker()):
            self._ages.append(0)
        self._quiet = 0 if is_voiced else self._quiet + 1
        ages = [age + 1 for age in self._ages]
        # A pause may be the comma in "hey, robot", so a burst is judged again when it is older.
        goes_on = self._hears_on and self._quiet < _PAUSE
        due = [age for age in ages if self._quiet == _PAUSE or (goes_on and age == self._length)]
        self._ages = [age for age in ages if age < self._length]
        for age in due:
            if age - self._quiet >= _SHORTEST:
                self.lead_in = list(self._frames)[-age - _LEAD_IN :]
                if (tokens := self._spotter(np.concatenate(self.lead_in))) is not None:
                    self.tokens = tokens if self._hears_on else ()
                    return True
        return False

    def reset(self) -> None:
        self._ages = []

    def _is_new_speaker(self) -> bool:
        *before, power = self._powers
        is_apart = not self._ages or self._ages[-1] > 2 * _LEAD_IN
        return is_apart and power > _RISE * max(before[:-_SYLLABLE], default=math.inf)


class _Spelling(NamedTuple):
    score: float
    tokens: tuple[int, ...]
    letters: int
    """How many of the phrase's letters the tokens cover."""
    row: int


class MoonshineSpotter:
    """Forces the phrase through the decoder, in any case, punctuation and cutting into tokens."""

    _BEAM = 4
    _LEAST, _LEAST_PER_LETTER = -6.0, -0.3
    """Log-probabilities. A longer phrase is harder to say by chance, and to hear exactly."""

    def __init__(self, network: Moonshine, phrase: str, *, alone: bool = False) -> None:
        """If it must be said `alone`, only punctuation may follow it."""
        self._network, self._alone = network, alone
        letters = fold(phrase).replace(" ", "")
        if not (letters.isascii() and letters.isalnum()):
            raise AudioError(f"Moonshine hears English. Write '{phrase}' in Latin letters.")
        self.seconds = min(0.8 + 0.08 * len(letters), 3)
        self.least = self._LEAST + self._LEAST_PER_LETTER * len(letters)
        self._next: list[list[tuple[int, int]]] = [[] for _ in range(len(letters) + 1)]
        """For each place in the phrase: the tokens that fit there, and the place after each."""
        for token, piece in enumerate(network.pieces):
            spelt = piece.strip(" ,.!-").lower().replace("'", "")
            if piece.strip() and spelt in letters:
                for place in range(not spelt, len(letters) + alone):
                    if letters.startswith(spelt, place):
                        self._next[place].append((token, place + len(spelt)))
        # "Robot" must not go on as "robotics".
        self._ends_word = np.array([not piece[:1].isalnum() for piece in network.pieces])

    def __call__(self, samples: np.ndarray) -> Sequence[int] | None:
        score, tokens = self.score(samples)
        return tokens if score >= self.least else None

    def score(self, samples: np.ndarray) -> tuple[float, Sequence[int]]:
        """The log-probability of the phrase's spellings together, and the likeliest of them."""
        decoder, whole = self._network.hear(samples), []
        beam = [_Spelling(0.0, (START,), 0, 0)]
        while decoder and beam and len(beam[0].tokens) <= 2 * len(self._next):
            scores = decoder.step([old.row for old in beam], [old.tokens[-1] for old in beam])
            longer = []
            for row, old in enumerate(beam):
                steps = self._next[old.letters]
                if old.letters == len(self._next) - 1:
                    likeliest = scores[row].argmax()
                    steps = [step for step in steps if step[0] == likeliest]
                    if likeliest == END or not self._alone:
                        ending = np.exp(scores[row, self._ends_word]).sum()
                        whole.append((old.score + math.log(ending + 1e-30), old.tokens[1:]))
                longer += [
                    _Spelling(old.score + float(scores[row, t]), (*old.tokens, t), letters, row)
                    for t, letters in steps
                ]
            best = sorted(longer, reverse=True)[: self._BEAM]
            beam = [new for new in best if new.score > self.least - 1]
        if not whole:
            return -math.inf, ()
        return float(np.logaddexp.reduce([score for score, _ in whole])), max(whole)[1]


class VoskSpotter:
    """Any phrase in a Vosk model's lexicon, said on its own."""

    seconds = 2.5
    _LEAD = 3.0
    """In nats. A grammar of one phrase pays nothing for its words, so when the phrase is really
    said it tends to beat the free transcript."""

    def __init__(self, model: Any, phrase: str) -> None:
        self._model, self._phrase = model, phrase

    def __call__(self, samples: np.ndarray) -> Sequence[int] | None:
        decoders = Decoders(self._model, json.dumps([self._phrase], ensure_ascii=False))
        decoders.feed(to_pcm(samples).tobytes())
        (free, free_score), (steered, score) = decoders.results()
        is_said = f" {free}".endswith(f" {self._phrase}") or (
            steered == self._phrase and score >= free_score + self._LEAD
        )
        return () if is_said else None
