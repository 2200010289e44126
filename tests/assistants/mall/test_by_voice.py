"""Conversations in synthesized speech, through the real recognizer."""

from types import SimpleNamespace

import numpy as np
import pytest

from dunnock.profile import Profile
from dunnock.speech.audio import resample
from dunnock.speech.loop import VoiceLoop
from dunnock.speech.recognizer import open_recognizer, parse_recording
from dunnock.speech.synthesis import Espeak
from dunnock.speech.voice import SynthesizedVoice
from dunnock.system.published import is_downloaded


@pytest.fixture
def aloud(require_program, unavailable):
    """Gives a function that speaks to a visit."""
    require_program("espeak-ng")
    if not is_downloaded("moonshine-base"):
        unavailable("needs: dunnock download")

    def listen_to(visit):
        recognizer, espeak = open_recognizer(visit.assistant), Espeak()

        def say(text):
            sound = espeak(text)
            samples = resample(sound.samples.astype(np.float32) / 32768, sound.rate)
            return visit.say(parse_recording(visit.assistant, recognizer, np.pad(samples, 3200)))

        return say

    return listen_to


def test_finding_guiding_and_stopping(visit, aloud):
    say = aloud(visit)
    assert say("I need a charger") == []
    assert "Pocket Signal" in visit.reply
    assert say("Is there another shop?") == []
    assert say("Take me there") == ["guide Volt Village"]
    assert say("Please stop") == ["stop"]


def test_cries_for_help(visit, aloud):
    say = aloud(visit)
    assert say("I can't find my son") == ["call_staff lost_child"]
    assert say("He isn't breathing") == ["call_staff emergency"]
    assert "calling staff" in visit.reply


def test_a_new_shop_and_product_are_heard(open_visit, folder, add_row, aloud):
    add_row("directory.csv", "Blue Heron,aquarium shop,goldfish,the west court")
    visit = open_visit(folder)
    say = aloud(visit)
    assert say("Where can I buy goldfish?") == []
    assert "try Blue Heron" in visit.reply
    assert say("Take me to Blue Heron") == ["guide Blue Heron"]


@pytest.mark.parametrize(
    ("overheard", "effects"),
    [
        (["Stop"], ["stop"]),
        (["Hang on a moment"], ["stop"]),
        (["Help"], ["call_staff", "stop"]),
        (["I can't find my son"], ["call_staff", "stop"]),
        (["Stop", "He isn't breathing"], ["stop", "call_staff"]),
        (["Can you help me carry this", "I need a charger"], []),
    ],
)
def test_a_stop_or_a_cry_for_help_needs_no_wake_word_on_the_way(visit, aloud, overheard, effects):
    visit.say("take me to Volt Village")
    turns, espeak = [], Espeak("en-gb+f2")
    loop = VoiceLoop(visit.assistant, Profile(activation="push_to_talk"), on_turn=turns.append)
    for sound in map(espeak, overheard):
        samples = resample(sound.samples.astype(np.float32) / 32768, sound.rate)
        loop.feed(np.pad(samples, (8000, 24000)))
    assert [effect.name for turn in turns for effect in turn.effects] == effects
    assert loop.moving == (not effects)


@pytest.mark.parametrize("scrap", ["I'm stopped.", "I've been.", "I think.", "help me find a shop"])
def test_scraps_of_talk_on_the_way_call_nobody(visit, scrap):
    assert visit.assistant.find_call(visit.assistant.parse(scrap, spoken=True)) is None


def test_asking_for_slower_speech_slows_the_voice(visit, aloud, wait_until):
    lengths = []
    speaker = SimpleNamespace(play=lambda sound, _: lengths.append(len(sound.samples)))
    voice = SynthesizedVoice(Espeak(), speaker)
    loop = VoiceLoop(visit.assistant, Profile(activation="push_to_talk"), voice=voice)
    for message in ("where am I", "speak slower"):
        loop.announce(visit.assistant.respond(message))
        loop.feed(np.zeros(1600, np.float32))
        wait_until(lambda: not voice.speaking)
    voice.close()
    usual, slow = lengths
    assert slow > 1.2 * usual
