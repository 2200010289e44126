"""Speech-to-text behind one interface. Samples are mono float32 at 16 kHz throughout."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from dunnock.errors import AudioError
from dunnock.language.words import Kind, keys_of
from dunnock.profile import Profile
from dunnock.records import FALLBACK_INTENT, Doubt, Frame, Intent, Parse, Reason
from dunnock.speech.audio import SAMPLE_RATE, read_audio, without_offset
from dunnock.speech.vosk.models import downloaded_model

if TYPE_CHECKING:
    from dunnock.assistant import Assistant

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
    assistant: "Assistant",
    vosk_model: str | Path | None = None,
    *,
    moonshine: str = Profile().moonshine,
    threads: int = 1,
) -> Recognizer:
    """Vosk with the given model. Without one, English has Moonshine "base" or "tiny", which alone
    uses `threads`, and any other language has the Vosk model that was downloaded for it.
    """
    from dunnock.speech.biasing.phrases import Phrasebook

    language = assistant.bundle.manifest.language
    phrasebook = Phrasebook.of(assistant)
    if vosk_model is not None or language != "en":
        from dunnock.speech.vosk.engine import VoskRecognizer

        return VoskRecognizer(Path(vosk_model or downloaded_model(language)), phrasebook)
    from dunnock.speech.moonshine.engine import MoonshineRecognizer

    parse = partial(assistant.parse, spoken=True)
    return MoonshineRecognizer(phrasebook, parse, moonshine, threads)


def recognizer_for(assistant: "Assistant", profile: Profile) -> Recognizer:
    """The engine that a profile asks for."""
    model, threads = profile.vosk_model or None, profile.recognizer_threads
    return open_recognizer(assistant, model, moonshine=profile.moonshine, threads=threads)


def transcribe(
    recognizer: Recognizer, recording: str | Path | np.ndarray, expected: Collection[str] = ()
) -> Transcript:
    """Hear a whole recording, given as a file or as samples. Silence gives an empty transcript."""
    from dunnock.speech.detect.vad import trim_to_speech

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
    """What a transcript means: `nlu_fallback`, with no entities, unless the sound supports it.

    The commands of one that is worth asking about are `doubted`.
    """
    parse = assistant.parse(transcript.text, spoken=True)
    if transcript.supported:
        return parse
    rejected = Parse(parse.text, Intent(FALLBACK_INTENT, 1.0), parse.intent_ranking)
    kinds = assistant.words.kinds(keys_of(parse.text))
    # Rather than ask about an answer, the robot puts its question again.
    is_answer = Kind.OTHER not in kinds or kinds & (Kind.YES | Kind.GO_AHEAD | Kind.NO)
    doubted = tuple(
        _misheard(frame, parse.text)
        for frame in parse.frames
        if transcript.is_worth_asking and not (is_answer or frame.negated)
    )
    reason = Reason.MISHEARD if doubted else Reason.UNHEARD
    return replace(rejected, supported=False, doubted=doubted, reason=reason)


def _misheard(frame: Frame, text: str) -> Frame:
    doubt = Doubt(Reason.MISHEARD, frame.start, frame.end, text[frame.start : frame.end])
    return replace(frame, doubts=(doubt,))


def parse_recording(
    assistant: "Assistant", recognizer: Recognizer, recording: str | Path | np.ndarray
) -> Parse:
    """What a recording means. The parse's text is the transcript."""
    return parse_transcript(assistant, transcribe(recognizer, recording))
