"""The default recognizer: Moonshine tiny, steered by the project and checked against itself."""

import re
from collections.abc import Collection

import numpy as np

from dunnock.published import model_folder
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.moonshine import Moonshine
from dunnock.speech.phrases import Phrasebook
from dunnock.speech.recognizer import MAX_UTTERANCE_SECONDS, Transcript, Utterance
from dunnock.speech.search import Candidate, Search
from dunnock.speech.spelling import fold, reverses
from dunnock.speech.steering import Steering

_SHORTEST_SAMPLES = SAMPLE_RATE // 10
_OLD_HYPHEN = re.compile(r"\b([Tt]o)-(?=(?:day|night|morrow)\b)")  # learned from old books
_SILENCE = 1e-4
_PEAK = 0.5
_TOKENS_PER_SECOND, _SPARE_TOKENS = 8, 8
_GAP, _GAP_PER_TOKEN = 3.0, 1.1
"""In nats: how much less likely than the unsteered transcript Moonshine may find the steered."""
_LOOSE_GAP, _GAP_PER_FIT = 6.0, 2.0
"""A wide gap is believed only if it led to a sentence that fits the project well."""
_CLEARLY_BETTER = 2.0
"""By so much, the steered transcript wins on sound alone, and the unsteered one is a slip."""
_DOUBT, _DOUBT_PER_TOKEN = 5.0, 1.1
"""In nats: how unlikely Moonshine may find a transcript outright."""
_SECOND_LOOK_PER_TOKEN, _SECOND_LOOK_PADDING = 0.55, SAMPLE_RATE // 4


class MoonshineRecognizer:
    """Hears English. It decodes whole utterances, so `peek` does all the work."""

    def __init__(self, phrasebook: Phrasebook, threads: int = 1) -> None:
        self._network = Moonshine(model_folder("moonshine-tiny"), threads)
        self._steer(phrasebook)

    def _steer(self, phrasebook: Phrasebook) -> None:
        # A word that has a token to itself is a common one.
        common = [piece[1:] for piece in self._network.pieces if piece.startswith(" ")]
        self._phrasebook, self._steering = phrasebook, Steering(phrasebook, common)

    def begin(self, expected: Collection[str] = ()) -> Utterance:
        if successor := self._phrasebook.successor():
            self._steer(successor)
        self._steering.follow_catalogs()  # now, while the person is still talking
        return _Utterance(self, tuple(expected))

    def unheard_words(self) -> list[str]:
        """None: Moonshine spells words from pieces."""
        return []

    def decode(self, samples: np.ndarray, expected: Collection[str] = ()) -> Transcript:
        """The transcript of one whole utterance."""
        if len(samples) < _SHORTEST_SAMPLES or not _SILENCE < (peak := np.abs(samples).max()) < 1e6:
            return Transcript()
        samples = (samples * (_PEAK / peak)).astype(np.float32)
        steered, plain = self._search(samples, expected)
        if not (steered and _is_supported(steered, plain)):
            return Transcript(plain.text)
        if -steered.acoustic > _SECOND_LOOK_PER_TOKEN * steered.tokens:
            # In noise, Moonshine's slips depend much on where the audio starts and ends.
            second, plain = self._search(np.pad(samples, _SECOND_LOOK_PADDING), expected)
            if second and second.acoustic > steered.acoustic and _is_supported(second, plain):
                steered = second
        return Transcript(_OLD_HYPHEN.sub(r"\1", steered.text), supported=True)

    def _search(
        self, samples: np.ndarray, expected: Collection[str]
    ) -> tuple[Candidate | None, Candidate]:
        network = self._network
        search = Search(network.decoder(network.encode(samples)), network.pieces, self._steering)
        max_tokens = len(samples) * _TOKENS_PER_SECOND // SAMPLE_RATE + _SPARE_TOKENS
        return search.run(self._steering.start(expected), max_tokens)


def _is_supported(steered: Candidate, plain: Candidate) -> bool:
    gap = plain.acoustic - steered.acoustic
    fit = max(0.0, steered.score - steered.acoustic)
    return (
        bool(fold(steered.text).strip())
        and gap <= min(_GAP + _GAP_PER_TOKEN * steered.tokens, _LOOSE_GAP + _GAP_PER_FIT * fit)
        and -steered.acoustic <= _DOUBT + _DOUBT_PER_TOKEN * steered.tokens
        and (gap < -_CLEARLY_BETTER or not reverses(plain.text, steered.text))
    )


class _Utterance:
    def __init__(self, recognizer: MoonshineRecognizer, expected: tuple[str, ...]) -> None:
        self._recognizer, self._expected = recognizer, expected
        self._blocks: list[np.ndarray] = []
        self._room = MAX_UTTERANCE_SECONDS * SAMPLE_RATE
        self._transcript: Transcript | None = Transcript()

    def feed(self, samples: np.ndarray) -> None:
        self._room -= len(samples)
        if self._room < 0:
            self._blocks, self._transcript = [], Transcript()
        elif len(samples):
            self._blocks.append(samples.copy())  # the caller may reuse its buffer
            self._transcript = None

    def peek(self) -> Transcript:
        if self._transcript is None:
            self._transcript = self._recognizer.decode(np.concatenate(self._blocks), self._expected)
        return self._transcript

    def finish(self) -> Transcript:
        return self.peek()
