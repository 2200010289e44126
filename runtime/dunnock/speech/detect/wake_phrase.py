"""A typed wake phrase: the recognizer is asked whether each burst of speech opens with it."""

import json
import math
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dunnock.errors import AudioError
from dunnock.speech.audio import to_pcm
from dunnock.speech.biasing.spelling import fold, spelled_out
from dunnock.speech.moonshine.network import END, START, Moonshine
from dunnock.speech.vad import frames_in, open_detector
from dunnock.speech.vosk.engine import Decoders

_PAUSE, _LEAD_IN, _SHORTEST = frames_in(0.16), frames_in(0.2), frames_in(0.25)
_SYLLABLE, _LOOKING_BACK = 4, frames_in(1.0)
_MAY_BE_SPEECH = 0.2
"""At its usual threshold, the detector misses one word in twenty from across a room."""
_RISE = 4.0
"""A ratio of power. A voice so much louder than the last second's sound is a new speaker's."""


class WakePhrase:
    """Follows one stream. A burst is judged at its first pause, or once it is long enough."""

    def __init__(self, spotter: "MoonshineSpotter | VoskSpotter") -> None:
        self.lead_in: list[np.ndarray] = []
        """After a wake: the frames from the phrase's start on, which may hold a command too."""
        self.tokens: Sequence[int] = ()
        """The phrase as Moonshine heard it, to decode the command after. Empty if said alone."""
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
        goes_on = not self._spotter.alone and self._quiet < _PAUSE
        due = [age for age in ages if self._quiet == _PAUSE or (goes_on and age == self._length)]
        self._ages = [age for age in ages if age < self._length]
        for age in due:
            if age - self._quiet >= _SHORTEST:
                self.lead_in = list(self._frames)[-age - _LEAD_IN :]
                if (tokens := self._spotter(np.concatenate(self.lead_in))) is not None:
                    self.tokens = () if self._spotter.alone else tokens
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
    letters: str
    """The start of the phrase that the tokens cover."""
    row: int


class MoonshineSpotter:
    """Forces the phrase through the decoder, in any case, punctuation and cutting into tokens."""

    _BEAM = 4
    _LEAST, _LEAST_PER_LETTER = -6.0, -0.3
    """Log-probabilities. A longer phrase is harder to say by chance, and to hear exactly."""

    def __init__(self, network: Moonshine, phrase: str, *, alone: bool = False) -> None:
        """If it must be said `alone`, only punctuation may follow it."""
        self._network, self.alone = network, alone
        # Moonshine may write "robot 5" as "robot five".
        self._forms = {fold(text).replace(" ", "") for text in (phrase, spelled_out(phrase, "en"))}
        if not all(form.isascii() and form.isalnum() for form in self._forms):
            raise AudioError(f"Moonshine hears English. Write '{phrase}' in Latin letters.")
        self._length = max(map(len, self._forms))
        self.seconds = min(0.8 + 0.08 * self._length, 3)
        """How much audio it wants."""
        self._least = self._LEAST + self._LEAST_PER_LETTER * self._length
        starts = {form[:end] for form in self._forms for end in range(len(form) + 1)}
        self._next: dict[str, list[tuple[int, str]]] = {start: [] for start in starts}
        """For each start of the phrase: the tokens that may follow, and where each leads."""
        for token, piece in enumerate(network.pieces):
            spelt = piece.strip(" ,.!-").lower().replace("'", "")
            if piece.strip() and any(spelt in form for form in self._forms):
                for start in starts if spelt else starts - {""}:
                    if start + spelt in starts and (alone or start not in self._forms):
                        self._next[start].append((token, start + spelt))
        # "Robot" must not go on as "robotics".
        self._ends_word = np.array([not piece[:1].isalnum() for piece in network.pieces])

    def __call__(self, samples: np.ndarray) -> Sequence[int] | None:
        """The likeliest tokens of the phrase, or None if the audio does not open with it."""
        decoder, whole = self._network.hear(samples), []
        beam = [_Spelling(0.0, (START,), "", 0)]
        while decoder and beam and len(beam[0].tokens) <= 2 * (self._length + 1):
            scores = decoder.step([old.row for old in beam], [old.tokens[-1] for old in beam])
            longer = []
            for row, old in enumerate(beam):
                steps = self._next[old.letters]
                if old.letters in self._forms:
                    likeliest = scores[row].argmax()
                    steps = [step for step in steps if step[0] == likeliest]
                    if likeliest == END or not self.alone:
                        ending = np.exp(scores[row, self._ends_word]).sum()
                        whole.append((old.score + math.log(ending + 1e-30), old.tokens[1:]))
                longer += [
                    _Spelling(old.score + float(scores[row, t]), (*old.tokens, t), letters, row)
                    for t, letters in steps
                ]
            best = sorted(longer, reverse=True)[: self._BEAM]
            beam = [new for new in best if new.score > self._least - 1]
        # All the ways to write the phrase add up.
        is_said = whole and np.logaddexp.reduce([score for score, _ in whole]) >= self._least
        return max(whole)[1] if is_said else None


class VoskSpotter:
    """Any phrase in a Vosk model's lexicon, said on its own."""

    seconds, alone = 2.5, True
    _LEAD = 3.0
    """In nats. A grammar of one phrase pays nothing for its words, so when the phrase is really
    said it tends to beat the free transcript."""

    def __init__(self, model: Any, phrase: str) -> None:
        self._model, self._phrase = model, phrase

    def __call__(self, samples: np.ndarray) -> Sequence[int] | None:
        """No tokens if the phrase was said, and None if not."""
        decoders = Decoders(self._model, json.dumps([self._phrase], ensure_ascii=False))
        decoders.feed(to_pcm(samples).tobytes())
        (free, free_score), (biased, score) = decoders.results()
        is_said = f" {free}".endswith(f" {self._phrase}") or (
            biased == self._phrase and score >= free_score + self._LEAD
        )
        return () if is_said else None
