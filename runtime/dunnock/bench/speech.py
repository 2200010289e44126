"""Times speech-to-text, which on a robot takes longer than all other stages together."""

import time
from collections.abc import Sequence
from itertools import cycle, islice

from dunnock.bench.records import Latency
from dunnock.schema.labelled import Recording
from dunnock.speech.audio import read_audio
from dunnock.speech.recognizer import Recognizer, transcribe

_SAMPLES = 10


def time_speech(recognizer: Recognizer, recordings: Sequence[Recording]) -> Latency:
    """From the samples of a whole recording to its transcript."""
    sounds = [read_audio(recording.audio) for recording in recordings[:_SAMPLES]]
    transcribe(recognizer, sounds[0])  # the first one loads the model
    seconds = []
    for sound in islice(cycle(sounds), _SAMPLES):
        began = time.perf_counter()
        transcribe(recognizer, sound)
        seconds.append(time.perf_counter() - began)
    return Latency.of(seconds)
