"""The default recognizer: Moonshine, biased towards the project and checked by its NLU."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from dunnock.records import Parse
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.biasing.phrases import Phrasebook
from dunnock.speech.biasing.scorer import BiasModel
from dunnock.speech.moonshine.choosing import CandidateTranscript, candidates_of, choose, is_yes
from dunnock.speech.moonshine.network import Moonshine
from dunnock.speech.moonshine.search import Search
from dunnock.speech.transcript import Transcript, Utterance
from dunnock.speech.vad import trim_to_speech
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
        self._bias_towards(phrasebook)

    def _bias_towards(self, phrasebook: Phrasebook) -> None:
        # A word that has a token to itself is a common one.
        common = [piece[1:] for piece in self.network.pieces if piece.startswith(" ")]
        self._phrasebook, self._bias = phrasebook, BiasModel(phrasebook, common)

    def begin(self, expected: Collection[str] = (), given: Sequence[int] = ()) -> Utterance:
        """`given` are the tokens of a wake phrase with which the audio is known to open."""
        if successor := self._phrasebook.successor():
            self._bias_towards(successor)
        self._bias.follow_catalogs()  # now, while the person is still talking
        wanted = tuple(expected)
        return Utterance(lambda blocks: self.decode(np.concatenate(blocks), wanted, given))

    def unheard_words(self) -> list[str]:
        """None: Moonshine spells words from pieces."""
        return []

    def decode(
        self, samples: np.ndarray, expected: Collection[str] = (), given: Sequence[int] = ()
    ) -> Transcript:
        """The transcript of one whole utterance."""
        candidates: list[CandidateTranscript] = []
        for found in self.passes(samples, expected, given):
            if not (found[0].ending.text or found[0].evidence["shortfall"] > _LETTERS_OF_A_WORD):
                return Transcript()  # Nothing follows the wake phrase.
            candidates += found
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

    def passes(
        self, samples: np.ndarray, expected: Collection[str] = (), given: Sequence[int] = ()
    ) -> Iterator[list[CandidateTranscript]]:
        """Candidates from two passes: over the speech alone, then over all the audio.

        In noise, Moonshine's slips depend much on where the audio starts and ends.
        """
        speech = trim_to_speech(samples, _TIGHT_MARGIN)
        seconds = len(samples if speech is None else speech) / SAMPLE_RATE
        seconds = max(seconds - _SECONDS_PER_GIVEN * len(given), 0)
        for audio in (speech, np.pad(samples, SAMPLE_RATE // 8)):
            if audio is not None and (decoder := self.network.hear(audio)):
                search = Search(decoder, self.network.pieces, self._bias)
                endings = search.run(self._bias.start(expected), seconds, given)
                yield candidates_of(endings, seconds, self._parse)
