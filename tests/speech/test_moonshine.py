"""Synthetic speech through the real network."""

import dataclasses
import json

import numpy as np
import pytest
import soundfile

from dunnock import Assistant
from dunnock.errors import AudioError
from dunnock.evaluation.recordings import score_recordings
from dunnock.evaluation.scenes import SCENES, mix_noise
from dunnock.records import Frame, Intent, Parse
from dunnock.schema.labelled import Recording
from dunnock.speech.audio import read_audio
from dunnock.speech.biasing.spelling import fold
from dunnock.speech.moonshine.engine import MoonshineRecognizer
from dunnock.speech.recognizer import (
    Transcript,
    open_recognizer,
    parse_recording,
    parse_transcript,
    transcribe,
)
from dunnock.system.published import model_folder


@pytest.fixture(scope="module")
def home():
    return Assistant.load("home")


@pytest.fixture(scope="module")
def recognizer(moonshine, home):
    return open_recognizer(home)


@pytest.fixture(scope="module")
def narrow(moonshine, book):
    """Biased as hard as can be: by a few sentences, each many times."""
    sentences = ["unlock the door", "wait fifteen minutes", "take me to |shop|"] * 50
    made = book(sentences, shop=["the bakery"])

    def parse(text):
        """As credulous as can be: any of the project's verbs makes a command."""
        verbs = sorted({"unlock", "wait", "take"} & {*fold(text).split()})
        frames = tuple(Frame(" ".join(fold(text).split()), False, 0, len(text), ()) for _ in verbs)
        return Parse(text, Intent(verbs[0] if verbs else "nlu_fallback", 1.0), frames=frames)

    made.recognizer = MoonshineRecognizer(made.phrasebook, parse)
    return made


def words(transcript):
    return " ".join(fold(transcript.text).split())


@pytest.mark.parametrize("loudness", [1, 0.05])
def test_a_command_is_understood(home, recognizer, say, loudness):
    parse = parse_recording(home, recognizer, say("turn on the kitchen light") * loudness)
    assert parse.intent.name == "turn_on"
    assert [entity.value for entity in parse.entities] == ["kitchen"]


def test_a_sentence_that_the_project_never_saw_is_written_as_said(recognizer, say):
    sentence = "my brother is coming to visit next week"
    assert words(transcribe(recognizer, say(sentence))) == sentence


@pytest.mark.parametrize("negation", ["don't", "do not", "never"])
def test_biasing_never_drops_a_negation(narrow, say, negation):
    transcript = transcribe(narrow.recognizer, say(f"{negation} unlock the door"))
    assert not transcript.supported or {"dont", "not", "never"} & {*words(transcript).split()}


@pytest.mark.parametrize(("said", "digits"), [("fifty", 50), ("sixteen", 16), ("fifteen", 15)])
def test_biasing_keeps_the_number_that_was_said(narrow, say, said, digits):
    transcript = transcribe(narrow.recognizer, say(f"wait {said} minutes"))
    assert words(transcript) in (f"wait {said} minutes", f"wait {digits} minutes")


@pytest.mark.parametrize("said", ["what is the weather like", "look at the floor", "lock the door"])
def test_other_speech_does_not_become_a_command(narrow, say, said):
    transcript = transcribe(narrow.recognizer, say(said))
    assert not transcript.supported or not {"unlock", "wait", "take"} & {*words(transcript).split()}


def test_a_new_catalog_value_is_heard_at_once(narrow, say):
    speech = say("take me to Brightwick Toyz")
    assert "brightwick toyz" not in words(transcribe(narrow.recognizer, speech))
    narrow.catalogs.set_values("shop", ["Brightwick Toyz", "the bakery"])
    transcript = transcribe(narrow.recognizer, speech)
    assert (words(transcript), transcript.supported) == ("take me to brightwick toyz", True)


def test_peeking_does_not_change_the_result(recognizer, say):
    speech = say("turn on the kitchen light")
    whole, streamed = recognizer.begin(), recognizer.begin()
    whole.feed(speech)
    assert streamed.peek() == Transcript()
    for block in np.array_split(speech, 3):
        streamed.feed(block)
        peeked = streamed.peek()
    assert streamed.finish() == peeked == whole.finish()


@pytest.mark.parametrize(
    "samples",
    [np.zeros(0), np.ones(5), np.zeros(16000), np.random.default_rng(0).normal(0, 0.1, 32000)],
)
def test_silence_and_hiss_are_not_commands(home, recognizer, samples):
    parse = parse_recording(home, recognizer, samples.astype(np.float32))
    assert (parse.text, parse.intent.name) == ("", "nlu_fallback")


def test_endless_speech_is_no_command(recognizer, say):
    speech = np.tile(say("turn on the kitchen light"), 16)
    with pytest.raises(AudioError, match="more than 30 seconds of speech"):
        transcribe(recognizer, speech)
    utterance = recognizer.begin()
    utterance.feed(speech)
    assert utterance.finish() == Transcript()


def test_an_unsupported_transcript_does_nothing(home):
    parse = parse_transcript(home, Transcript("turn on the kitchen light", supported=False))
    assert (parse.intent.name, parse.entities, parse.frames) == ("nlu_fallback", (), ())
    assert parse.text == "turn on the kitchen light"
    assert not home.respond(parse, "passer-by").effects


def test_a_middling_transcript_is_asked_about_and_a_yes_carries_it_out():
    home, heard = Assistant.load("home"), Transcript("Turn on the kitchen light.", False, True)
    asked = home.respond(parse := parse_transcript(home, heard))
    assert (parse.intent.name, parse.frames, parse.reason) == ("nlu_fallback", (), "misheard")
    assert not asked.effects
    assert [reply.text for reply in asked.replies] == ['Did you mean "Turn on the kitchen light"?']
    assert [effect.name for effect in home.respond("yes").effects] == ["turn_on"]
    home.respond(parse_transcript(home, Transcript("Turn off the kitchen light.", False, True)))
    assert not home.respond("no").effects and not home.respond("yes").effects


def test_a_middling_transcript_can_be_corrected():
    home = Assistant.load("home")
    home.respond(parse_transcript(home, Transcript("Turn on the kitchen light.", False, True)))
    effects = [*home.respond("no, the bedroom").effects, *home.respond("yes").effects]
    assert [effect.data["room"] for effect in effects] == ["bedroom"]


def test_a_middling_transcript_answers_no_question_and_disturbs_no_passer_by():
    home = Assistant.load("home")
    home.respond("unlock the front door")
    again = home.respond(parse_transcript(home, Transcript("Yes.", False, True)))
    assert not again.effects and "unlock" in again.replies[-1].text.lower()
    command = parse_transcript(home, Transcript("Turn on the kitchen light.", False, True))
    assert not home.respond(command, "passer-by", overheard=True).replies


def test_tiny_hears_too(moonshine, home, say):
    parse = parse_recording(
        home, open_recognizer(home, moonshine="tiny"), say("lock the front door")
    )
    assert parse.intent.name == "lock"


@pytest.mark.parametrize("scene", ["living room", "mall"])
def test_a_command_is_understood_across_a_room(home, recognizer, scene):
    random = np.random.default_rng(0)
    speech = read_audio(home.folder / "tests/kitchen_light.wav")
    sound = SCENES[scene].of(speech, random.normal(size=80_000), random)
    assert parse_recording(home, recognizer, np.pad(sound, 16_000)).intent.name == "turn_on"


def test_spoken_tests_list_the_misheard_words(moonshine, dunnock, tmp_path):
    examples = "    - please turn on the light in the kitchen\n    - switch on the Xhwrzq light\n"
    (tests := tmp_path / "said.yml").write_text(
        f"nlu:\n- intent: turn_on\n  examples: |\n{examples}"
    )
    finished = dunnock("test", "home", tests, "--spoken", "--json", "--min-spoken", "100%")
    spoken = json.loads(finished.stdout)["spoken"]
    assert [scene["scene"] for scene in spoken["scenes"]] == ["quiet", "living room", "mall"]
    assert spoken["scenes"][0]["as_typed"] == 1 and finished.returncode == 1
    assert "xhwrzq" in spoken["misheard"][0]["said"]


def test_another_language_needs_vosk(tmp_path, monkeypatch):
    monkeypatch.setenv("DUNNOCK_MODELS", str(tmp_path))
    german = Assistant.load("home")
    german.bundle.manifest = dataclasses.replace(german.bundle.manifest, language="de")
    with pytest.raises(AudioError, match="dunnock download vosk-de"):
        open_recognizer(german)


def test_a_damaged_model_says_what_to_do(moonshine, home, tmp_path, monkeypatch):
    folder = tmp_path / model_folder("moonshine-base").name
    folder.mkdir()
    (folder / "step.onnx").write_bytes(b"cut short")
    monkeypatch.setenv("DUNNOCK_MODELS", str(tmp_path))
    with pytest.raises(AudioError, match=r"(?s)damaged.*dunnock download"):
        open_recognizer(home)


def test_recordings_are_scored_by_intent_and_slots(home, recognizer, say, tmp_path):
    path, hiss = tmp_path / "on.wav", tmp_path / "hiss.wav"
    soundfile.write(path, say("turn on the kitchen light"), 16000)
    soundfile.write(hiss, np.random.default_rng(0).normal(0, 0.1, 8000), 16000)
    labels = [("turn_on", "Kitchen"), ("turn_on", "office"), ("turn_off", "kitchen")]
    recordings = [Recording(path, intent, {"room": room}) for intent, room in labels]
    scores = score_recordings(home, recognizer, recordings, noise=hiss, snr_db=40)
    assert (scores.passed, scores.total, scores.intent_accuracy) == (1, 3, 2 / 3)
    assert "expected room 'office', got 'kitchen'" in str(scores.failures[0])
    assert "expected turn_off" in json.dumps(dataclasses.asdict(scores))
    assert not score_recordings(home, recognizer, recordings, noise=hiss, snr_db=-30).passed


def test_noise_is_scaled_by_the_loudest_frames():
    speech = np.zeros(8192, np.float32)
    speech[:2048] = 0.2
    mixture = mix_noise(speech, np.ones(100, np.float32), 20, np.random.default_rng(0))
    assert mixture.max() == pytest.approx(0.5)
    assert (mixture[0] - mixture[-1]) / mixture[-1] == pytest.approx(10)
