"""Probes of the speech engines, for the doctor and the self-test. They need no sound card."""

import importlib.util
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from dunnock.assistant import Assistant
from dunnock.bundle.archive import Bundle
from dunnock.device.diagnose.checks import Check, Skipped, verdict
from dunnock.errors import AudioError
from dunnock.profile import Profile
from dunnock.records import FALLBACK_INTENT
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.biasing.phrases import PART, Phrases
from dunnock.speech.detect.wake import WakeWord, checked_phrase, is_network, open_wake_word
from dunnock.speech.recognizer import Recognizer, Transcript, parse_transcript, recognizer_for
from dunnock.speech.synthesis import Synthesizer, open_synthesizer
from dunnock.speech.vad import FRAME, SileroDetector, open_detector
from dunnock.speech.vosk.engine import VoskRecognizer
from dunnock.system.published import is_downloaded

# A synthetic voice is misheard now and then, which is no fault of the machine or the assistant.
_MOST_SENTENCES, _TO_UNDERSTAND = 8, 2
_CANDIDATES, _COMMAND_WORDS = 50, 6
_AUDIBLE = 0.01


class EngineProbes:
    """Each probe may use the engines that earlier ones opened. All stay open, as in the service.

    A profile's engines are required. Without a profile, one that is not installed is skipped.
    """

    def __init__(self, assistant: Callable[[], Assistant], profile: Profile | None) -> None:
        self.hearing_ms: list[float] = []
        """For each spoken command, the time from the end of its audio to its transcript."""
        self._assistant = assistant
        self._is_required, self._profile = profile is not None, profile or Profile()
        self._synthesizer: Synthesizer | None = None
        self._recognizer: Recognizer | None = None
        self._wake_word: WakeWord | None = None

    def synthesis(self) -> Check:
        """Open the synthesizer, and require some sound from it."""
        language, profile = self._assistant().bundle.manifest.language, self._profile
        is_required = self._is_required and profile.synthesizer != "none"
        if not is_required:  # the round trip needs a voice, even if the robot uses none
            profile = replace(profile, synthesizer="espeak-ng", voice="")
            if not shutil.which("espeak-ng"):
                raise Skipped("espeak-ng is not installed.")
        try:
            speak = self._synthesizer = open_synthesizer(profile, language)
        except AudioError as error:  # such as a language that it has no voice for
            if is_required:
                raise
            raise Skipped(str(error)) from error
        is_audible = bool(speak and np.abs(speak("1, 2, 3").floats).max(initial=0) > _AUDIBLE)
        outcome = "speaks" if is_audible else "gives only silence"
        return verdict(is_audible, f"{profile.synthesizer} {outcome}.")

    def speech_model(self) -> Check:
        """Open the recognizer and the voice activity detector, and transcribe some noise."""
        recognizer, engine = self._open_recognizer()
        _hear(recognizer, np.random.default_rng(0).normal(0, 0.05, SAMPLE_RATE // 2))
        detector = "Silero" if isinstance(open_detector(), SileroDetector) else "pitch"
        return verdict(True, f"{engine} loads and runs; speech is found by {detector}.")

    def round_trip(self) -> Check:
        """Say commands, hear them, take their turns, and say the replies."""
        if (speak := self._synthesizer) is None:
            raise Skipped(f"{self.speech_model().message} There is no voice to say a command.")
        assistant, (recognizer, engine) = self._assistant(), self._open_recognizer()
        understood, details = 0, []
        for sentence, intent in islice(_commands(assistant), _MOST_SENTENCES):
            heard, milliseconds = _hear(recognizer, speak(sentence).floats)
            self.hearing_ms.append(milliseconds)
            turn = assistant.respond(parse_transcript(assistant, heard))
            assistant.end_conversation()
            if replies := [reply.text for reply in turn.replies if reply.text.strip()]:
                speak(replies[0])
            details.append(f'Said "{sentence}", heard "{heard.text}": {turn.parse.intent.name}.')
            understood += turn.parse.intent.name == intent
            if understood == _TO_UNDERSTAND:
                break
        if not details:
            raise Skipped("The bundle has no sentences to say.")
        message = f"{engine} understood {understood} of {len(details)} spoken commands."
        return verdict(understood >= min(_TO_UNDERSTAND, len(details)), message, details)

    def wake_word(self) -> Check:
        """Open the wake word's detector, which a second of silence must not wake."""
        self._assistant()
        name = self._profile.wake_word
        if not self._is_required or self._profile.activation != "wake_word":
            raise Skipped("No profile asks for a wake word.")
        if self._recognizer is None and not is_network(name):
            checked_phrase(name)
            raise Skipped("The speech model, which listens for the phrase, did not load.")
        detector = self._wake_word = open_wake_word(name, self._recognizer)
        is_woken = any(map(detector, np.zeros((SAMPLE_RATE // FRAME, FRAME), np.float32)))
        outcome = "wakes on silence" if is_woken else "loads and runs"
        return verdict(not is_woken, f"The detector of '{name}' {outcome}.")

    def _open_recognizer(self) -> tuple[Recognizer, str]:
        """The recognizer, and its name for messages."""
        assistant, size = self._assistant(), self._profile.moonshine
        if not self._is_required:
            if assistant.bundle.manifest.language != "en":
                raise Skipped("Hearing this language is tested only with a profile.")
            if not importlib.util.find_spec("onnxruntime"):
                raise Skipped("Moonshine's engine, from the 'voice' extra, is not installed.")
            if not is_downloaded(f"moonshine-{size}"):
                raise Skipped("Moonshine's model is not here. Run: dunnock download")
        recognizer = self._recognizer = recognizer_for(assistant, self._profile)
        if isinstance(recognizer, VoskRecognizer):
            return recognizer, f"Vosk ({recognizer.folder.name})"
        return recognizer, f"Moonshine {size}"


def _hear(recognizer: Recognizer, samples: np.ndarray) -> tuple[Transcript, float]:
    """The transcript, and the milliseconds that it took once all the audio was in."""
    utterance = recognizer.begin()
    utterance.feed(np.pad(samples, SAMPLE_RATE // 4).astype(np.float32))
    started = time.perf_counter()
    heard = utterance.finish()
    return heard, (time.perf_counter() - started) * 1000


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
