"""Vosk with a real Korean model, the only one that a package index offers."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from dunnock.errors import AudioError
from dunnock.speech.recognizer import Transcript, transcribe
from dunnock.speech.vosk.engine import VoskRecognizer
from dunnock.speech.vosk.grammar import VoskGrammar

PLAY, DEGREES = "음악 틀어 주세요", "온도 이십사 도"
SENTENCES = ["|thing| 틀어 주세요", "온도 24 도", "문 열어 주세요", "오늘 날씨 알려 주세요"]


@pytest.fixture(scope="module")
def korean(model_path, book):
    made = book(SENTENCES, "ko", thing=["음악", "Zyxora"])
    made.recognizer = VoskRecognizer(model_path, made.phrasebook)
    return made


def hear(recognizer, *blocks):
    utterance = recognizer.begin()
    for block in blocks:
        utterance.feed(block)
    return utterance.finish()


def test_a_number_written_in_digits_is_heard(korean, say):
    assert transcribe(korean.recognizer, say(DEGREES, "ko")) == Transcript(DEGREES, True)


def test_streaming_survives_a_peek_and_a_change_of_catalog(korean, say):
    first, *rest = np.array_split(say(DEGREES, "ko"), 5)
    utterance = korean.recognizer.begin()
    utterance.feed(first)
    utterance.peek()
    utterance.feed(rest[0])
    korean.catalogs.set_values("thing", ["음악", "Zyxora", "라디오"])
    korean.recognizer.begin(["thing"]).feed(first)  # and this one is abandoned
    for block in rest[1:]:
        utterance.feed(block)
    assert utterance.peek() == utterance.finish() == Transcript(DEGREES, True)


def test_other_speech_is_not_forced_into_the_grammar(korean, say):
    heard = hear(korean.recognizer, say("이 가방은 너무 비싸요", "ko")).text.split()
    assert "너무" in heard
    assert not {"주세요", "온도"} & set(heard)


def test_words_outside_the_lexicon_are_reported(korean):
    assert korean.recognizer.unheard_words() == ["Zyxora"]


@pytest.mark.parametrize("length", [0, 10, 8000, 31 * 16000])
def test_silence_gives_nothing(korean, length):
    assert hear(korean.recognizer, np.zeros(length, np.float32)) == Transcript()


def test_a_folder_that_is_no_model_is_named(tmp_path, book):
    phrasebook = book(SENTENCES, thing=[]).phrasebook
    with pytest.raises(AudioError, match="is not a Vosk model"):
        VoskRecognizer(tmp_path, phrasebook)
    (tmp_path / "final.mdl").write_bytes(b"cut short")
    with pytest.raises(AudioError, match="damaged"):
        VoskRecognizer(tmp_path, phrasebook)


def test_the_grammar_is_spelled_as_the_lexicon_is(book):
    lexicon = {"[unk]", "go", "to", "bakery", "Paris", "l'hôtel", "what's", "dim", "percent"}
    lexicon |= {"twenty", "four", "fifty", "stop", "打开", "灯"}
    made = book(
        ["Go to |place|!", "What’s Zyxora?", "dim to 24%", "打开灯"],
        place=["Bakery", "paris", "L'Hôtel", 'x"y'],
    )
    grammar = VoskGrammar(made.phrasebook, lexicon.__contains__)
    lines = grammar.lines()
    assert {"go to bakery", "go to Paris", "go to l'hôtel", "打开 灯", "stop", "[unk]"} <= {*lines}
    assert {"dim to twenty four percent", "dim to fifty percent", "what's"} <= {*lines}
    assert set(" ".join(lines).split()) <= lexicon
    assert grammar.unheard_words() == ["Zyxora", "x", "y"]
    assert grammar.lines(["place"]).count("bakery") > lines.count("bakery")


def test_a_model_for_another_language_is_refused(model_path):
    """This runs apart, with onnxruntime out of reach, as on a 32-bit board."""
    script = f"""
import sys
sys.modules["onnxruntime"] = sys.modules["onnx"] = None
from dunnock.cli.main import main
sys.exit(main(["listen", "home", "--vosk-model", {str(model_path)!r}]))
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert finished.returncode == 2
    assert "Give a model for its language, 'en'" in finished.stderr


def test_speech_heard_in_another_script_is_not_forced_into_a_command(model_path, book, say):
    """The Korean lexicon has every word of these sentences."""
    commands = ["turn on the light", "lock the door", "give me the time"]
    recognizer = VoskRecognizer(model_path, book(commands).phrasebook)
    for text in ("turn off the tv", "unlock the front door", "what time is it"):
        heard = hear(recognizer, say(text))
        assert heard.text and not heard.supported


@pytest.mark.slow
def test_memory_stays_flat_through_minutes_of_noisy_speech(korean, say):
    def resident_mib():
        return int(Path("/proc/self/statm").read_text().split()[1]) / 256

    random, speech = np.random.default_rng(0), np.tile(say(PLAY, "ko"), 2)
    sizes = []
    for _ in range(60):
        hear(korean.recognizer, speech + random.normal(0, 0.02, len(speech)).astype("f4"))
        sizes.append(resident_mib())
    assert max(sizes[30:]) < max(sizes[:30]) + 40
