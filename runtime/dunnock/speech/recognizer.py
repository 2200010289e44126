"""Speech-to-text behind one interface. Samples are mono float32 at 16 kHz throughout."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from dunnock.errors import AudioError
from dunnock.records import FALLBACK_INTENT, Intent, Parse, Reason
from dunnock.speech.audio import SAMPLE_RATE, read_audio, without_offset
from dunnock.speech.vosk_models import downloaded_model

if TYPE_CHECKING:
    from dunnock.assistant import Assistant

MAX_UTTERANCE_SECONDS = 30
"""Longer speech is no command: its transcript is empty."""


@dataclass(frozen=True, slots=True)
class Transcript:
    """What was heard. Text that the sound does not support must not be acted on."""

    text: str = ""
    supported: bool = False


class Utterance(Protocol):
    """One stretch of speech, as it arrives."""

    def feed(self, samples: np.ndarray) -> None:
        """Add the next samples."""

    def peek(self) -> Transcript:
        """The transcript so far. More may be fed afterwards."""

    def finish(self) -> Transcript:
        """The final transcript. It costs little if nothing was fed since `peek`."""


class Recognizer(Protocol):
    """An engine, steered by one assistant's sentences and catalogs. One thread at a time."""

    def begin(self, expected: Collection[str] = ()) -> Utterance:
        """Start an utterance. `expected` names the entities that an open form has asked for."""

    def unheard_words(self) -> list[str]:
        """The words of the project and its catalogs that this engine can never produce."""


def open_recognizer(
    assistant: "Assistant", vosk_model: str | Path | None = None, *, threads: int = 1
) -> Recognizer:
    """Vosk with the given model. Without one, Moonshine for English, which alone uses `threads`,
    and for any other language the Vosk model that was downloaded for it.
    """
    from dunnock.speech.phrases import Phrasebook

    language = assistant.bundle.manifest.language
    phrasebook = Phrasebook.of(assistant)
    if vosk_model is not None or language != "en":
        from dunnock.speech.vosk_engine import VoskRecognizer

        return VoskRecognizer(Path(vosk_model or downloaded_model(language)), phrasebook)
    from dunnock.speech.moonshine_engine import MoonshineRecognizer

    return MoonshineRecognizer(phrasebook, threads)


def transcribe(
    recognizer: Recognizer, recording: str | Path | np.ndarray, expected: Collection[str] = ()
) -> Transcript:
    """Hear a whole recording, given as a file or as samples. Silence gives an empty transcript."""
    from dunnock.speech.vad import trim_to_speech

    samples = (
        without_offset(recording) if isinstance(recording, np.ndarray) else read_audio(recording)
    )
    if (speech := trim_to_speech(samples)) is None:
        return Transcript()
    if len(speech) > MAX_UTTERANCE_SECONDS * SAMPLE_RATE:
        name = "The recording" if isinstance(recording, np.ndarray) else recording
        raise AudioError(
            f"{name} holds more than {MAX_UTTERANCE_SECONDS} seconds of speech. "
            "Cut it into one recording for each command."
        )
    utterance = recognizer.begin(expected)
    utterance.feed(speech)
    return utterance.finish()


def parse_transcript(assistant: "Assistant", transcript: Transcript) -> Parse:
    """What a transcript means: `nlu_fallback`, with no entities, unless the sound supports it."""
    parse = assistant.parse(transcript.text, spoken=True)
    if transcript.supported:
        return parse
    rejected = Intent(FALLBACK_INTENT, 1.0)
    return Parse(
        transcript.text, rejected, parse.intent_ranking, supported=False, reason=Reason.UNHEARD
    )


def parse_recording(
    assistant: "Assistant", recognizer: Recognizer, recording: str | Path | np.ndarray
) -> Parse:
    """What a recording means. The parse's text is the transcript."""
    return parse_transcript(assistant, transcribe(recognizer, recording))
