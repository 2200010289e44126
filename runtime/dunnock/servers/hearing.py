"""Recordings to transcripts. The speech model loads when it is first needed."""

import io
from collections.abc import Callable, Collection
from contextlib import nullcontext
from http import HTTPStatus

from dunnock.errors import AudioError, DunnockError, MissingExtraError
from dunnock.servers.limits import RequestError
from dunnock.servers.trace import Trace
from dunnock.speech.audio import read_audio
from dunnock.speech.recognizer import Recognizer, Transcript, transcribe


class Hearing:
    """Holds the one recognizer. Its methods block, and take one caller at a time."""

    def __init__(self, open_recognizer: Callable[[], Recognizer]) -> None:
        self._open = open_recognizer
        self._recognizer: Recognizer | None = None

    def load(self) -> Recognizer:
        """The recognizer. Raises RequestError, with the remedy, if this machine has none."""
        try:
            self._recognizer = self._recognizer or self._open()
        except DunnockError as error:
            raise RequestError(str(error), HTTPStatus.NOT_IMPLEMENTED) from error
        return self._recognizer

    def transcribe(self, file: bytes, expected: Collection[str], trace: Trace | None) -> Transcript:
        """Hear the contents of an audio file, with a bias towards the `expected` entities."""
        try:
            samples = read_audio(io.BytesIO(file))
        except AudioError as error:
            raise RequestError(str(error)) from error
        except MissingExtraError as error:
            raise RequestError(str(error), HTTPStatus.NOT_IMPLEMENTED) from error
        recognizer = self.load()
        with trace.stage("speech") if trace else nullcontext():
            return transcribe(recognizer, samples, expected)
