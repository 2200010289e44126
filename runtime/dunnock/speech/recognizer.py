"""Opens a speech-to-text engine, and turns recordings and transcripts into parses."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from dunnock.assistant import Assistant
from dunnock.errors import AudioError
from dunnock.language.words import Kind, keys_of
from dunnock.profile import Profile
from dunnock.records import FALLBACK_INTENT, Doubt, Frame, Intent, Parse, Reason
from dunnock.speech.audio import SAMPLE_RATE, read_audio, without_offset
from dunnock.speech.biasing.phrases import Phrasebook
from dunnock.speech.moonshine.engine import MoonshineRecognizer
from dunnock.speech.transcript import MAX_UTTERANCE_SECONDS
from dunnock.speech.transcript import Recognizer as Recognizer
from dunnock.speech.transcript import Transcript as Transcript
from dunnock.speech.vad import trim_to_speech
from dunnock.speech.vosk.engine import VoskRecognizer
from dunnock.speech.vosk.models import downloaded_model


def open_recognizer(
    assistant: Assistant,
    vosk_model: str | Path | None = None,
    *,
    moonshine: str = Profile().moonshine,
    threads: int = 1,
) -> Recognizer:
    """Moonshine "base" or "tiny" for English, and the downloaded Vosk model for other languages.

    `vosk_model` chooses Vosk in any language. Only Moonshine uses `threads`.
    """
    language = assistant.bundle.manifest.language
    phrasebook = Phrasebook.of(assistant)
    if vosk_model is not None or language != "en":
        return VoskRecognizer(Path(vosk_model or downloaded_model(language)), phrasebook)
    return MoonshineRecognizer(
        phrasebook, partial(assistant.parse, spoken=True), moonshine, threads
    )


def recognizer_for(assistant: Assistant, profile: Profile) -> Recognizer:
    """The engine that a profile asks for."""
    model, threads = profile.vosk_model or None, profile.recognizer_threads
    return open_recognizer(assistant, model, moonshine=profile.moonshine, threads=threads)


def transcribe(
    recognizer: Recognizer, recording: str | Path | np.ndarray, expected: Collection[str] = ()
) -> Transcript:
    """Hear a whole recording, given as a file or as samples. Silence gives an empty transcript."""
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


def parse_transcript(assistant: Assistant, transcript: Transcript) -> Parse:
    """What a transcript means: `nlu_fallback`, with no entities, unless the sound supports it.

    The commands of one that is worth asking about are `doubted`.
    """
    parse = assistant.parse(transcript.text, spoken=True)
    if transcript.supported:
        return parse
    rejected = Parse(parse.text, Intent(FALLBACK_INTENT, 1.0), parse.intent_ranking)
    kinds = assistant.words.kinds(keys_of(parse.text))
    # The robot never asks "Did you mean yes?". It repeats its own question instead.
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
    assistant: Assistant, recognizer: Recognizer, recording: str | Path | np.ndarray
) -> Parse:
    """What a recording means. The parse's text is the transcript."""
    return parse_transcript(assistant, transcribe(recognizer, recording))
