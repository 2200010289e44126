"""Speech detection and wake words."""

import importlib.util
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from dunnock.errors import AudioError
from dunnock.language.words import keys_of, words_of
from dunnock.speech import vad
from dunnock.speech.audio import resample
from dunnock.speech.detect.room import Framer
from dunnock.speech.detect.wake import open_wake_word

RATE = 16_000


def hiss(seconds, level=0.003):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE)).astype(np.float32)


@pytest.fixture(params=["silero", "without onnxruntime"])
def either_detector(request, monkeypatch):
    if request.param == "silero":
        assert isinstance(vad.open_detector(), vad.SileroDetector)
    else:
        monkeypatch.setattr(vad, "_silero_session", lambda: None)


@pytest.mark.parametrize("text", ["stop", "turn on the kitchen light"])
@pytest.mark.parametrize("margin", [0, 2])
def test_trimming_keeps_all_the_speech_and_little_else(either_detector, speech, text, margin):
    spoken = speech(text)
    trimmed = vad.trim_to_speech(np.concatenate([hiss(margin), spoken, hiss(margin)]))
    assert trimmed @ trimmed >= 0.999 * (spoken @ spoken)
    assert len(trimmed) < len(spoken) + 0.8 * RATE


def test_silence_noise_and_clicks_hold_no_speech(either_detector):
    clicks = hiss(3)
    clicks[::9000] = 0.9
    for audio in (hiss(0), hiss(0.01), np.zeros(RATE, np.float32), hiss(3, 0.1), clicks):
        assert vad.trim_to_speech(audio) is None


def wakes(wake_word, audio):
    frames = Framer(RATE).split(np.concatenate([hiss(2), audio, hiss(1)]))
    return any(map(wake_word, frames))


def test_only_the_wake_word_wakes(speech):
    wake_word = open_wake_word("Alexa")
    assert wakes(wake_word, speech("Alexa"))
    wake_word.reset()
    assert not wakes(wake_word, speech("turn on the electric heater next to the sofa"))


@pytest.fixture
def own_model(tmp_path):
    models = Path(importlib.util.find_spec("pymicro_wakeword").origin).parent / "models"
    shutil.copy(models / "alexa.tflite", tmp_path / "mine.tflite")
    settings = {"probability_cutoff": 0.9, "sliding_window_size": 5}
    (tmp_path / "mine.json").write_text(json.dumps({"model": "mine.tflite", "micro": settings}))
    return tmp_path / "mine.json"


def test_a_users_own_model_is_used(own_model, speech):
    assert wakes(open_wake_word(str(own_model)), speech("Alexa"))


def test_a_version_1_manifest_takes_features_half_as_often(own_model, espeak):
    """The network is of version 2, so it knows the word only if that is said at half the speed."""
    settings = {"probability_cutoff": 0.9, "sliding_window_average_size": 5}
    own_model.write_text(json.dumps({"version": 1, "model": "mine.tflite", "micro": settings}))
    sound = espeak("Alexa")
    word = resample(sound.samples / np.float32(32768), sound.rate)
    slowly = np.pad(word, (0, -len(word) % 320)).reshape(-1, 320).repeat(2, axis=0).ravel()
    assert wakes(open_wake_word(str(own_model)), np.concatenate([hiss(2), slowly]))
    assert not wakes(open_wake_word(str(own_model)), np.concatenate([hiss(2), word]))


@pytest.mark.parametrize(
    ("file", "content"),
    [("mine.tflite", "damaged"), ("mine.json", "{}"), ("mine.json", "[1]"), ("mine.json", "{")],
)
def test_a_damaged_model_is_refused(own_model, file, content):
    own_model.with_name(file).write_text(content)
    with pytest.raises(AudioError, match=r"mine\.json"):
        open_wake_word(str(own_model))


@pytest.mark.parametrize("name", ["", "?!", "models/robo.tflite", "hey robot " * 9])
def test_what_is_no_phrase_is_refused_with_the_choices(name):
    with pytest.raises(AudioError, match=r"Give a phrase.*okay_nabu"):
        open_wake_word(name)


@pytest.mark.parametrize(
    ("phrase", "is_short"),
    [("robot", True), ("hey Jane", True), ("computer", False), ("hey R2", False)],
)
def test_a_short_phrase_gets_a_warning(robot, caplog, phrase, is_short):
    open_wake_word(phrase)
    assert ("too short to be safe" in caplog.text) == is_short


def test_a_phrase_is_found_without_a_moonshine_recognizer_if_a_pause_follows(robot, speech):
    wake_word, pause = open_wake_word("hey porter"), np.zeros(8000, np.float32)
    assert wakes(wake_word, np.concatenate([pause, speech("hey porter"), pause]))
    wake_word.reset()
    # Another engine would get only the end of this, without its "don't".
    in_one_breath = speech("hey porter don't open the door to the garden for the cat")
    assert not wakes(wake_word, np.concatenate([pause, in_one_breath, pause]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Stop!", True),
        ("no no, stop", True),
        ("hold on please", True),
        ("don't stop, oh, stop", True),
        ("Don’t stop.", False),
        ("do not stop", False),
        ("a stopwatch", False),
        ("", False),
    ],
)
def test_calls_for_stop(text, expected):
    assert words_of("en").has_stop(keys_of(text), ["hold on"]) is expected
