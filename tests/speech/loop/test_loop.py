"""The loop with real models and synthesized speech, in audio time."""

import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from dunnock import Assistant, Confirm, Effect, Remind
from dunnock.errors import AudioError
from dunnock.profile import Profile
from dunnock.records import Reason
from dunnock.speech.audio import resample
from dunnock.speech.loop import VoiceLoop
from dunnock.speech.recognizer import transcribe
from dunnock.speech.synthesis import Espeak

from .scenes import RATE, Scene, silence


def test_a_command_after_the_wake_word_is_obeyed_and_answered(scene):
    room = scene()
    room.wake_and_hear("turn on the kitchen light", 3)
    assert (room.done, room.said) == (["turn_on kitchen"], ["Done."])
    assert room.states == ["listening", "thinking", "speaking", "idle"]


def test_the_command_may_follow_the_wake_word_at_once(scene):
    room = scene()
    room.hear(1.5, "Hey robot, turn on the kitchen light", 2)
    assert room.done == ["turn_on kitchen"]


@pytest.mark.parametrize("phrase", ["hey porter", "Okay, Marvin", "alexa", "robot 5", "hey R2"])
def test_any_typed_phrase_or_a_built_in_word_wakes_it_and_no_other(scene, phrase):
    room = scene(wake_word=phrase)
    room.hear(1.5, "Hey robot, turn on the bedroom light", 2)
    room.hear(f"{phrase}, turn on the kitchen light", 2)
    assert room.done == ["turn_on kitchen"]
    assert room.turns[0].parse.text.lower().startswith("turn on")


def test_a_negation_in_one_breath_with_the_phrase_is_not_lost(scene):
    room = scene()
    room.hear(1.5, "Hey robot don't turn on the kitchen light", 3)
    assert len(room.turns) == 1 and room.done == []


def test_a_phrase_said_to_a_listening_robot_does_not_double_the_command(scene):
    room = scene()
    room.wake_and_hear(0.5, "Hey robot, start the timer", 4)
    assert room.said == ["Started."]


def test_beside_another_recognizer_the_phrase_must_be_said_alone(robot, recognizer, speech):
    room = Scene(robot, SimpleNamespace(begin=recognizer.begin), speech)
    room.hear(1.5, "Hey robot don't", 0.35, "turn on the kitchen light", 3)
    assert room.turns == []
    room.wake_and_hear("turn on the kitchen light", 2)
    assert room.done == ["turn_on kitchen"]


def test_commands_without_the_wake_word_are_not_even_decoded(scene, recognizer, monkeypatch):
    room = scene()
    monkeypatch.setattr(recognizer, "begin", lambda *_: pytest.fail("speech was decoded"))
    room.hear("turn on the kitchen light", 2, "stop", 2)
    assert room.turns == room.states == []


def test_listening_ends_when_nothing_follows_the_wake_word(scene):
    room = scene()
    room.wake_and_hear(7, "turn on the kitchen light", 2)
    assert (room.turns, room.states) == ([], ["listening", "idle"])


def test_the_reply_comes_after_the_silence_wait_with_the_decoding_already_done(
    scene, recognizer, monkeypatch
):
    room, last_fed, peeks = scene(), [], []
    begin = recognizer.begin

    def watched(*arguments, **options):
        real = begin(*arguments, **options)
        return SimpleNamespace(
            feed=lambda samples: (last_fed.append(room.seconds), real.feed(samples)),
            peek=lambda: (peeks.append(room.seconds), real.peek())[1],
            finish=real.finish,
        )

    monkeypatch.setattr(recognizer, "begin", watched)
    room.wake_and_hear("turn on the kitchen light")
    end = room.seconds
    room.hear(2)
    assert room.turn_times[0] - end == pytest.approx(0.33, abs=0.1)
    assert last_fed[-1] <= peeks[-1] < room.turn_times[0] - 0.1


def test_a_yes_gets_the_whole_silence_in_which_to_go_on(scene):
    room = scene(actions={"action_guide": lambda _: Confirm("Shall we go?", [Effect("go")])})
    room.loop.announce(room.assistant.respond("show me the way"))
    room.hear(1.5, "yes", 0.4, "but not now", 3)
    assert len(room.turns) == 2 and room.done == []


@pytest.mark.parametrize("break_off", ["um", "no, I mean"])
def test_a_filler_or_a_correction_holds_the_turn_open(scene, break_off):
    room = scene()
    room.wake_and_hear(f"turn on the light in the bedroom, {break_off}", 0.9)
    assert room.turns == []


@pytest.mark.parametrize(
    "parts",
    [("turn on the light", 0.3, "in the kitchen"), ("turn on the light in the", 1, "kitchen")],
)
def test_a_pause_inside_a_command_does_not_end_it(scene, parts):
    room = scene()
    room.wake_and_hear(*parts, 2)
    assert (room.intents, room.done) == (["light_on"], ["turn_on kitchen"])


def test_steady_babble_does_not_hold_the_turn_open(scene):
    talk = "we walked along the river until evening and my brother bought several old maps "
    voices = [Espeak(name)(talk * 4) for name in ("en-gb+m3", "en-us+f2", "en-gb-scotland")]
    tracks = [resample(voice.samples / np.float32(32768), voice.rate) for voice in voices]
    room = scene()
    room.background = 0.1 * sum(track[i * 9000 :][: 10 * RATE] for i, track in enumerate(tracks))
    room.hear(3)
    room.loop.push_to_talk()
    room.hear(0.3, "turn on the kitchen light")
    end = room.seconds
    room.hear(3)
    assert room.done == ["turn_on kitchen"]
    assert room.turn_times[0] - end < 2


def test_endless_talk_is_cut_off(scene):
    room = scene(longest_seconds=3)
    room.loop.push_to_talk()
    room.hear(
        "my cousin sells boats and my uncle grows apples and nobody ever asks them why at all"
    )
    assert room.intents == ["nlu_fallback"] and room.turn_times[0] < 3.5


def test_an_answer_needs_no_wake_word(scene):
    room = scene()
    room.wake_and_hear("turn on the light", 3, "the bedroom please", 3)
    assert (room.said, room.done) == (["Which room?", "Done."], ["turn_on bedroom"])
    assert room.loop.state == "idle"


@pytest.mark.parametrize("word", ["yes", "no", "stop"])
def test_one_short_word_is_a_turn_but_a_scrap_of_it_is_not(scene, speech, word):
    room = scene(activation="push_to_talk")
    room.loop.push_to_talk()
    room.hear(0.5, speech(word)[1500:2900], 2)
    assert room.turns == []
    room.hear(word, 2)
    assert len(room.turns) == 1


def test_the_wait_for_an_answer_is_limited(scene):
    room = scene()
    room.wake_and_hear("turn on the light", 9, "the bedroom please", 2)
    assert (room.intents, room.loop.state) == (["light_on"], "idle")


def test_chatter_cannot_keep_a_form_asking(scene):
    room = scene()
    room.wake_and_hear("turn on the light", 3)
    room.hear(*["my cousin sells boats", 4] * 4)
    assert room.intents == ["light_on", "nlu_fallback", "nlu_fallback"]


@pytest.mark.parametrize(
    "settings", [{}, {"late": 1.0}, {"activation": "always"}, {"echo_cancelling": True}], ids=str
)
def test_it_never_answers_its_own_voice(scene, settings):
    room = scene(**settings)
    room.loop.push_to_talk()
    room.hear("what is your name", 8)
    assert room.intents == ["ask_name"] and "Hey robot" in room.said[0]


def test_audio_that_queued_up_during_a_reply_is_dropped(scene):
    room = scene(activation="always")
    room.hear("what is your name", 1)
    backlog, room.playing = room.playing, silence(0)
    room.loop.feed(np.concatenate([backlog, silence(1)]))
    room.hear(2)
    assert room.intents == ["ask_name"]


def test_a_timer_speaks_when_it_fires(scene):
    room = scene()
    room.wake_and_hear("start the timer", 24)
    assert room.said == ["Started.", "The timer has finished."]
    assert room.turn_times[1] - room.turn_times[0] == pytest.approx(20, abs=0.4)


def test_a_timer_waits_for_a_command_to_end(scene):
    room = scene()
    room.wake_and_hear("start the timer", 19.5)
    room.loop.push_to_talk()
    room.hear("turn on the light in the kitchen", 3)
    assert room.said == ["Started.", "Done.", "The timer has finished."]


def test_a_timer_that_an_exit_cuts_off_speaks_at_the_next_start(scene, tmp_path):
    actions = {"action_start_timer": lambda _: Remind("timer_done", 0, keep=True)}
    first = scene(actions=actions, state=tmp_path)
    first.assistant.trigger("start_timer")
    first.hear(0.5)
    assert first.speaking
    first.assistant.close()
    for expected in (["The timer has finished."], []):
        later = scene(state=tmp_path)
        later.hear(3)
        assert later.said == expected


@pytest.mark.parametrize(
    ("answer", "done"), [("yeah", ["guide"]), ("sure", ["guide"]), ("nope", []), ("never mind", [])]
)
def test_short_answers_that_no_example_has_are_understood(scene, answer, done):
    asks = {"action_guide": lambda _: Confirm("Now?", [Effect("guide")])}
    room = scene(actions=asks, activation="push_to_talk")
    room.loop.announce(room.assistant.respond("show me the way"))
    room.hear(1.5, answer, 1)
    assert len(room.turns) == 2 and "Sorry." not in room.said
    assert room.done == done and not room.assistant.awaits_answer()


def test_say_that_again_repeats_the_reply(scene):
    room = scene(activation="push_to_talk")
    room.assistant.respond("start the timer")
    room.loop.push_to_talk()
    room.hear(0.3, "say that again", 2)
    assert room.said == ["Started."]


@pytest.mark.parametrize(
    ("options", "reply"),
    [
        ({"on_turn": id}, "Done"),
        ({}, "Sorry"),
        ({"on_turn": id, "delivers_effects": False}, "Sorry"),
    ],
)
def test_an_effect_that_goes_nowhere_is_refused(robot, recognizer, speech, options, reply):
    replies, profile = [], Profile(activation="always")
    loop = VoiceLoop(
        Assistant.load(robot), profile, recognizer=recognizer, on_reply=replies.append, **options
    )
    loop.feed(np.concatenate([speech("turn on the kitchen light"), silence(1)]))
    assert [said.text[: len(reply)] for said in replies] == [reply]


def test_a_turns_exception_comes_out_of_feed_once(scene):
    room = scene(activation="always")
    room.assistant.add_effect_handler(lambda _: sys.exit())
    with pytest.raises(SystemExit):
        room.hear("show me the way", 2)
    room.hear("start the timer", 2)
    assert room.said == ["Started."]


def test_a_person_who_is_here_needs_no_wake_word_and_leaves_nothing_behind(scene):
    room = scene()
    room.loop.person_arrived()
    room.hear("my cousin sells boats", 2, "start the timer", 3, "turn on the light", 3)
    assert room.intents == ["start_timer", "light_on"]
    room.loop.person_left()
    room.hear("the kitchen", 2)
    room.loop.person_arrived()
    room.hear("the bedroom please", 15)
    assert room.done == [] and "The timer has finished." in room.said


def test_a_command_with_a_hole_in_it_is_not_obeyed(scene):
    room = scene()
    room.wake_and_hear(0.1)
    room.hear(0.1, damaged=True)
    room.hear("turn on the kitchen light", 2)
    assert (room.done, room.said) == ([], ["Sorry."])
    assert room.turns[0].parse.reason is Reason.UNHEARD


def test_a_refused_effect_is_not_called_done(scene):
    room = scene()
    room.assistant.add_effect_handler(lambda effect: False)
    room.wake_and_hear("turn on the kitchen light", 2)
    assert room.said and "Done." not in room.said


@pytest.mark.parametrize(("rate", "size"), [(48_000, 480), (44_100, 10**6), (8_000, 333)])
def test_a_stream_may_have_any_rate_and_block_size(robot, recognizer, speech, rate, size):
    replies = []
    profile = Profile(activation="always")
    loop = VoiceLoop(
        Assistant.load(robot, on_effect=id),
        profile,
        rate=rate,
        recognizer=recognizer,
        on_reply=replies.append,
    )
    audio = resample(np.concatenate([speech("turn on the kitchen light"), silence(1)]), RATE, rate)
    integers = (audio * 30_000).astype("<i2")
    for start in range(0, len(integers), size):
        loop.feed(integers[start : start + size].tobytes())
    assert [reply.text for reply in replies] == ["Done."]


def test_quiet_speech_is_heard_on_top_of_a_constant_offset(scene, recognizer, speech):
    command = 0.02 * speech("turn on the kitchen light")
    heard = transcribe(recognizer, np.pad(command, 8000) + 0.4)
    assert heard.supported and "turn on the kitchen light" in heard.text.lower()
    room = scene(activation="always")
    room.background = room.background / 10 + 0.4
    room.hear(1, command, 2)
    assert room.done == ["turn_on kitchen"]


def test_bad_audio_is_refused_or_survived(scene):
    room = scene()
    for audio in (np.zeros((512, 2)), np.zeros(512, np.int32), b"odd"):
        with pytest.raises(AudioError):
            room.loop.feed(audio)
    room.wake_and_hear(np.full(900, np.nan), 0.5, "turn on the kitchen light", 2)
    assert room.done == ["turn_on kitchen"]


def test_a_visitors_timer_speaks_in_the_next_loop_and_their_talk_is_not_inherited(
    scene, recognizer
):
    room, replies = scene(activation="push_to_talk"), []
    later = VoiceLoop(
        room.assistant, room.loop.profile, recognizer=recognizer, on_reply=replies.append
    )
    for loop in (room.loop, later):
        loop.person_arrived()
        loop.person_left()
        loop.feed(silence(0.1))
    assert later.sender != room.loop.sender
    room.assistant.trigger("start_timer", sender=room.loop.sender)
    room.assistant.trigger("start_timer", sender="someone on the network")
    room.seconds += 21
    later.feed(silence(1))
    assert [reply.text for reply in replies] == ["The timer has finished."]


def test_a_silent_event_does_not_open_the_ear_for_an_old_question(scene):
    room = scene(activation="push_to_talk")
    question = room.assistant.respond("/light_on")
    room.loop.announce(replace(question, replies=()))
    room.hear(0.5)
    assert room.loop.state == "idle"


def test_rejected_words_that_fill_a_form_keep_the_ear_open(tmp_path, dunnock, recognizer, speech):
    names = ["first", "second", "third"]
    domain = {
        "intents": ["survey"],
        "forms": {"survey_form": {"required_slots": names}},
        "responses": {f"utter_ask_{name}": [{"text": "And?"}] for name in names},
        "slots": {},
    }
    for name in names:
        asked = {"active_loop": "survey_form", "requested_slot": name}
        mapping = {"type": "from_text", "conditions": [asked]}
        domain["slots"][name] = {"type": "any", "mappings": [mapping]}
    steps = [{"intent": "survey"}, {"action": "survey_form"}, {"active_loop": "survey_form"}]
    (tmp_path / "data").mkdir()
    (tmp_path / "domain.yml").write_text(json.dumps(domain))
    (tmp_path / "data/rules.yml").write_text(json.dumps({"rules": [{"rule": "a", "steps": steps}]}))
    assert dunnock("train", tmp_path).returncode == 0
    room = Scene(tmp_path, recognizer, speech, activation="push_to_talk")
    room.loop.announce(room.assistant.trigger("survey"))
    room.hear(2, *["turn on the light", 3.5] * 3)
    assert room.intents[1:] == ["nlu_fallback"] * 3 and room.turns[2].slots["second"]
