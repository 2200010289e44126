"""The self-test's checks of speech. Sound goes from engine to engine, with no sound card."""

import importlib.util
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from dunnock.assistant import Assistant
from dunnock.bundle.archive import Bundle
from dunnock.device.diagnose.checks import Check, Skipped, verdict
from dunnock.errors import AudioError
from dunnock.profile import Profile
from dunnock.records import FALLBACK_INTENT
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.biasing.phrases import PART, Phrases
from dunnock.speech.recognizer import Recognizer, Transcript, parse_transcript, recognizer_for
from dunnock.speech.synthesis import open_synthesizer
from dunnock.speech.vosk.engine import VoskRecognizer

if TYPE_CHECKING:
    from dunnock.speech.synthesis import Synthesizer

# A synthetic voice is misheard now and then, which is no fault of the machine or the assistant.
_MOST_SENTENCES, _TO_UNDERSTAND = 8, 2
_CANDIDATES, _COMMAND_WORDS = 50, 6
_AUDIBLE = 0.01


class SpeechChecks:
    """Without a profile, an engine that is not installed is skipped."""

    def __init__(self, assistant: Callable[[], Assistant], profile: Profile | None) -> None:
        self.hearing_ms: list[float] = []
        self._assistant = assistant
        self._is_required, self._profile = profile is not None, profile or Profile()
        self._synthesizer: Synthesizer | None = None
        self._recognizer: Recognizer | None = None
        self._wake_word: object = None  # kept, like the others, for the memory to count it

    def synthesis(self) -> Check:
        assistant, profile = self._assistant(), self._profile
        is_required = self._is_required and profile.synthesizer != "none"
        if not is_required:  # a robot with a voice of its own can still have its hearing tested
            profile = replace(profile, synthesizer="espeak-ng", voice="")
            if not shutil.which("espeak-ng"):
                raise Skipped("espeak-ng is not installed.")
        try:
            self._synthesizer = open_synthesizer(profile, assistant.bundle.manifest.language)
        except AudioError as error:  # such as a language that it has no voice for
            if is_required:
                raise
            raise Skipped(str(error)) from error
        samples = self._spoken("1, 2, 3")
        is_audible = bool(len(samples) and np.abs(samples).max() > _AUDIBLE)
        outcome = "speaks" if is_audible else "gives only silence"
        return verdict(is_audible, f"{profile.synthesizer} {outcome}.")

    def round_trip(self) -> Check:
        """Say commands, hear them, take their turns, and say the replies."""
        assistant = self._assistant()
        recognizer = self._recognizer = self._open_recognizer(assistant)
        engine = "Vosk" if isinstance(recognizer, VoskRecognizer) else "Moonshine"
        if self._synthesizer is None:
            self._hear(recognizer, np.random.default_rng(0).normal(0, 0.01, SAMPLE_RATE))
            self.hearing_ms.clear()
            raise Skipped(f"{engine} loads and runs, but there is no voice to say a command.")
        understood, details = 0, []
        for sentence, intent in islice(_commands(assistant), _MOST_SENTENCES):
            heard = self._hear(recognizer, self._spoken(sentence))
            turn = assistant.respond(parse_transcript(assistant, heard))
            assistant.end_conversation()
            for text in [reply.text for reply in turn.replies if reply.text.strip()][:1]:
                self._spoken(text)
            details.append(f'Said "{sentence}", heard "{heard.text}": {turn.parse.intent.name}.')
            understood += turn.parse.intent.name == intent
            if understood == _TO_UNDERSTAND:
                break
        if not details:
            raise Skipped("The bundle has no sentences to say.")
        message = f"{engine} understood {understood} of {len(details)} spoken commands."
        return verdict(understood >= min(_TO_UNDERSTAND, len(details)), message, details)

    def wake_word(self) -> Check:
        from dunnock.speech.detect.vad import FRAME
        from dunnock.speech.detect.wake import is_network, open_wake_word

        self._assistant()
        if not self._is_required or self._profile.activation != "wake_word":
            raise Skipped("No profile asks for a wake word.")
        if self._recognizer is None and not is_network(self._profile.wake_word):
            raise Skipped("The speech model, which listens for the phrase, did not load.")
        detector = self._wake_word = open_wake_word(self._profile.wake_word, self._recognizer)
        is_woken = any(map(detector, np.zeros((SAMPLE_RATE // FRAME, FRAME), np.float32)))
        outcome = "wakes on silence" if is_woken else "loads and runs"
        return verdict(not is_woken, f"The detector of '{self._profile.wake_word}' {outcome}.")

    def _open_recognizer(self, assistant: Assistant) -> Recognizer:
        from dunnock.system.published import is_downloaded

        if not self._is_required:
            if assistant.bundle.manifest.language != "en":
                raise Skipped("Hearing this language is tested only with a profile.")
            if not importlib.util.find_spec("onnxruntime"):
                raise Skipped("Moonshine's engine, from the 'voice' extra, is not installed.")
            if not is_downloaded(f"moonshine-{self._profile.moonshine}"):
                raise Skipped("Moonshine's model is not here. Run: dunnock download")
        return recognizer_for(assistant, self._profile)

    def _spoken(self, text: str) -> np.ndarray:
        if self._synthesizer is None:
            raise Skipped("There is no synthesizer.")
        return self._synthesizer(text).floats

    def _hear(self, recognizer: Recognizer, samples: np.ndarray) -> Transcript:
        utterance = recognizer.begin()
        utterance.feed(np.pad(samples, SAMPLE_RATE // 4).astype(np.float32))
        started = time.perf_counter()
        heard = utterance.finish()
        self.hearing_ms.append((time.perf_counter() - started) * 1000)
        return heard


def example_sentences(bundle: Bundle) -> list[str]:
    """Some fifty different training sentences, each entity filled with its usual value."""
    phrases = bundle.record(PART, Phrases)
    usual = {entity: Counter(counts).most_common(1) for entity, counts in phrases.values.items()}
    sentences = (
        "".join(usual[part][0][0] if index % 2 else part for index, part in enumerate(parts))
        for parts in phrases.sentences[:: len(phrases.sentences) // _CANDIDATES + 1]
    )
    return list(dict.fromkeys(sentences))


def _commands(assistant: Assistant) -> Iterator[tuple[str, str]]:
    """Examples of a command's length that are understood when typed, with their intents."""
    sentences = example_sentences(assistant.bundle)
    for sentence in sorted(sentences, key=lambda text: abs(len(text.split()) - _COMMAND_WORDS)):
        if (intent := assistant.parse(sentence, spoken=True).intent.name) != FALLBACK_INTENT:
            yield sentence, intent
