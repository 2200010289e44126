import queue
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dunnock.errors import AudioError
from dunnock.profile import Profile
from dunnock.speech.synthesis import Espeak, open_synthesizer, sentences
from dunnock.speech.voice import SynthesizedVoice
from dunnock.system.published import is_downloaded


def seconds(sound):
    return len(sound.samples) / sound.rate


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Done. Anything else?", ["Done.", "Anything else?"]),
        ("It is 21.5 degrees at 6 p.m. today.", ["It is 21.5 degrees at 6 p.m. today."]),
        ("Ask Dr. Jones at St. Mary's.", ["Ask Dr. Jones at St. Mary's."]),
        ("milk\neggs", ["milk", "eggs"]),
        ("好的。灯开了。", ["好的。", "灯开了。"]),
        (" ... ", []),
    ],
)
def test_replies_are_split_into_sentences(text, expected):
    assert sentences(text) == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["a", "Word", " ", ". ", "\n", "?", "x" * 450, "so on " * 70])))
def test_splitting_keeps_every_letter_and_bounds_each_part(pieces):
    text = "".join(pieces)
    parts = sentences(text)
    assert list(filter(str.isalpha, "".join(parts))) == list(filter(str.isalpha, text))
    assert all(len(part) <= 300 for part in parts)


def test_options_in_a_reply_are_read_aloud(espeak, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert seconds(espeak("-w out.wav")) > 0.5
    assert seconds(espeak("--version")) > 0.3
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "plain"),
    [("say [[h@loU]]", "say ((h@loU))"), ("\x0180S slow\0 down", " 80S slow  down")],
)
def test_phonemes_and_commands_in_a_reply_are_only_text(espeak, text, plain):
    assert np.array_equal(espeak(text).samples, espeak(plain).samples)


def test_ssml_in_a_reply_is_only_text(espeak):
    assert seconds(espeak('one <break time="20s"/> two')) < 8


def test_an_unknown_voice_fails_at_the_start(espeak):
    with pytest.raises(AudioError, match="qqq"):
        Espeak("qqq")


def test_piper_speaks_and_reads_phoneme_brackets_as_text():
    pytest.importorskip("piper")
    if not is_downloaded("piper-ljspeech"):
        pytest.skip("needs: dunnock download piper-ljspeech")
    piper = open_synthesizer(Profile(synthesizer="piper"), "en")
    assert 0.5 < seconds(piper("The light is on.")) < 3
    # As phonemes, three digits would be next to no sound.
    assert seconds(piper("[[777]]")) > 1


def test_a_missing_piper_voice_is_named(tmp_path):
    pytest.importorskip("piper")
    with pytest.raises(AudioError, match=r"nobody\.onnx"):
        open_synthesizer(Profile(synthesizer="piper", voice=str(tmp_path / "nobody.onnx")), "en")


class HeldSpeaker:
    """Plays each sound for as long as the test likes."""

    def __init__(self):
        self.started = queue.Queue()
        self.finish = threading.Semaphore(0)

    def play(self, sound, interrupted):
        self.started.put(sound)
        while not (interrupted.is_set() or self.finish.acquire(timeout=0.01)):
            pass


@pytest.fixture
def rig(espeak):
    made, speaker = queue.Queue(), HeldSpeaker()

    def synthesize(sentence):
        made.put(sentence)
        return espeak(sentence)

    voice = SynthesizedVoice(synthesize, speaker, fixed=["Hello. Welcome."])
    assert made.get(timeout=60) == "Hello."
    yield voice, speaker, made
    voice.close()


def test_a_fixed_reply_is_ready_and_later_sentences_are_made_during_playback(rig, wait_until):
    voice, speaker, made = rig
    voice.say("Hello. Two. Three.")
    assert voice.speaking
    speaker.started.get(timeout=60)
    assert made.get(timeout=60) == "Two."
    assert voice.speaking and made.empty()
    speaker.finish.release(3)
    wait_until(lambda: not voice.speaking)
    assert speaker.started.qsize() == 2


def test_hush_drops_waiting_replies_but_not_later_ones(rig, espeak):
    voice, speaker, _ = rig
    voice.say("One. Two.")
    voice.say("Three.")
    speaker.started.get(timeout=60)
    voice.hush()
    voice.say("Stopping.")
    assert np.array_equal(speaker.started.get(timeout=60).samples, espeak("Stopping.").samples)
