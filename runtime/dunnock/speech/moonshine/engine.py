"""The default recognizer: Moonshine, steered by the project and checked by its NLU."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from dunnock.records import Parse
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.biasing.phrases import Phrasebook
from dunnock.speech.biasing.scorer import Steering
from dunnock.speech.detect.vad import trim_to_speech
from dunnock.speech.moonshine.choosing import Candidate, candidates_of, choose, is_yes
from dunnock.speech.moonshine.network import Moonshine
from dunnock.speech.moonshine.search import Search
from dunnock.speech.recognizer import MAX_UTTERANCE_SECONDS, Transcript, Utterance
from dunnock.system.published import model_folder

SURE, WORTH_ASKING = 0.5, 0.25
"""Probabilities of a meaning, from which the robot acts, and from which it asks."""
SETTLED = 0.7
"""Below this probability, the audio is heard a second time, and a yes does not count."""
_TIGHT_MARGIN = 4
"""In frames. The more noise comes before the speech, the likelier Moonshine is to give up."""
_SECONDS_PER_GIVEN, _LETTERS_OF_A_WORD = 0.3, 5
_OLD_HYPHEN = re.compile(r"\b([Tt]o)-(?=(?:day|night|morrow)\b)")  # learned from old books


class MoonshineRecognizer:
    """Hears English. It decodes whole utterances, so `peek` does all the work."""

    def __init__(
        self,
        phrasebook: Phrasebook,
        parse: Callable[[str], Parse],
        size: str = "base",
        threads: int = 1,
    ) -> None:
        self.network = Moonshine(model_folder(f"moonshine-{size}"), threads)
        self._parse, self._size = parse, size
        self._steer(phrasebook)

    def _steer(self, phrasebook: Phrasebook) -> None:
        # A word that has a token to itself is a common one.
        common = [piece[1:] for piece in self.network.pieces if piece.startswith(" ")]
        self._phrasebook, self._steering = phrasebook, Steering(phrasebook, common)

    def begin(self, expected: Collection[str] = (), given: Sequence[int] = ()) -> Utterance:
        """`given` are the tokens of a wake phrase with which the audio is known to open."""
        if successor := self._phrasebook.successor():
            self._steer(successor)
        self._steering.follow_catalogs()  # now, while the person is still talking
        wanted = tuple(expected)
        return _Utterance(lambda samples: self.decode(samples, wanted, given))

    def unheard_words(self) -> list[str]:
        """None: Moonshine spells words from pieces."""
        return []

    def decode(
        self, samples: np.ndarray, expected: Collection[str] = (), given: Sequence[int] = ()
    ) -> Transcript:
        """The transcript of one whole utterance."""
        candidates: list[Candidate] = []
        for look in self.looks(samples, expected, given):
            if not (look[0].ending.text or look[0].evidence["shortfall"] > _LETTERS_OF_A_WORD):
                return Transcript()  # Nothing follows the wake phrase.
            candidates += look
            best, probability = choose(candidates, self._size)
            if probability >= SETTLED:
                break
        if not (candidates and best.ending.text):
            return Transcript()
        if probability < WORTH_ASKING:
            return Transcript(candidates[0].ending.text)
        text = _OLD_HYPHEN.sub(r"\1", best.ending.text)
        if probability < (SETTLED if is_yes(best.meaning) else SURE):
            return Transcript(text, is_worth_asking=best.meaning is not None)
        return Transcript(text, True, chance_of_end=best.ending.chance_of_end)

    def looks(
        self, samples: np.ndarray, expected: Collection[str] = (), given: Sequence[int] = ()
    ) -> Iterator[list[Candidate]]:
        """Candidates for the speech alone, and then for all the audio.

        In noise, Moonshine's slips depend much on where the audio starts and ends.
        """
        speech = trim_to_speech(samples, _TIGHT_MARGIN)
        seconds = len(samples if speech is None else speech) / SAMPLE_RATE
        seconds = max(seconds - _SECONDS_PER_GIVEN * len(given), 0)
        for audio in (speech, np.pad(samples, SAMPLE_RATE // 8)):
            if audio is not None and (decoder := self.network.hear(audio)):
                search = Search(decoder, self.network.pieces, self._steering)
                endings = search.run(self._steering.start(expected), seconds, given)
                yield candidates_of(endings, seconds, self._parse)


class _Utterance:
    def __init__(self, decode: Callable[[np.ndarray], Transcript]) -> None:
        self._decode = decode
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
            self._transcript = self._decode(np.concatenate(self._blocks))
        return self._transcript

    def finish(self) -> Transcript:
        return self.peek()
