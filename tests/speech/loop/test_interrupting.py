"""Stopping the robot while it moves, speaks or thinks."""

import threading
from dataclasses import replace

import pytest

from dunnock import Effect, Remind
from dunnock.records import Reply

from .scenes import BLOCK, RATE, CancellingScene


def test_a_stop_in_one_breath_with_the_phrase_counts_once(scene):
    room = scene()
    room.loop.moving = True
    room.hear(1.5, "Hey robot, stop", 3)
    assert room.done == ["stop"]


@pytest.mark.parametrize(("cancelling", "done"), [(True, ["turn_on kitchen"]), (False, [])])
def test_the_wake_word_interrupts_only_with_echo_cancelling(scene, cancelling, done):
    room = scene(echo=0.02, echo_cancelling=cancelling)
    room.wake_and_hear("show me the way", 1, "Hey robot", 0.5)
    assert room.speaking != cancelling
    room.hear("turn on the kitchen light", 2)
    assert room.done == ["guide", *done]


def test_while_moving_only_stop_is_heard_without_the_wake_word(scene):
    room = scene()
    room.loop.moving = True
    room.hear("turn on the kitchen light", 2, "do not stop", 2)
    assert room.turns == []
    room.hear("please stop", 0.4)
    assert room.done == ["stop"] and "stop" in room.turns[0].parse.text.lower()


def test_a_warning_stops_a_moving_robot_that_has_no_urgent_intent(scene):
    room = scene()
    room.hear("be careful", 2)
    assert room.turns == []
    room.loop.moving = True
    room.hear("be careful", 2)
    assert room.done == ["stop"]


def test_stop_passes_ahead_of_a_form(scene):
    room = scene()
    room.wake_and_hear("turn on the light", 3)
    room.loop.moving = True
    room.hear("stop", 2)
    assert room.done == ["stop"]
    assert not room.assistant.awaits_answer() and room.loop.state == "idle"


def test_stop_cuts_a_reply_short(scene):
    room = scene(echo=0.05)
    room.loop.moving = True
    room.wake_and_hear("show me the way", 1, "please stop", 1.2)
    assert room.done == ["guide", "stop"] and not room.speaking


class SlowGuide:
    """An action that blocks until it is released."""

    def __init__(self):
        self.began, self.release = threading.Event(), threading.Event()

    def __call__(self, context):
        self.began.set()
        self.release.wait(30)
        return [Effect("guide"), "Follow me."]


@pytest.mark.parametrize("cause", ["command", "timer", "earlier visitor's timer"])
def test_stop_ends_a_turn_whose_action_blocks(scene, cause):
    guide = SlowGuide()
    actions = {"action_guide": guide, "action_start_timer": lambda _: Remind("guide", 1)}
    room = scene(actions=actions, activation="push_to_talk")
    room.loop.moving = True
    if cause == "command":
        room.loop.push_to_talk()
        room.hear("show me the way")
    else:
        room.assistant.trigger("start_timer")
    if "visitor" in cause:
        room.loop.person_arrived()
        room.loop.person_left()
    room.hear(1.5)
    assert guide.began.is_set() and room.turns == [] and room.loop.state == "thinking"
    room.hear("please stop", 0.6)
    assert room.intents == ["guide", "stop"]
    guide.release.set()
    room.hear(2)
    assert (set(room.done), room.said, room.loop.state) == ({"stop"}, [], "idle")


@pytest.mark.parametrize("accepts", [True, False])
def test_stop_reaches_a_handler_that_blocks_until_it_is_stopped(scene, accepts):
    outputs = [Effect("guide"), Effect("wave"), "Follow me."]
    room = scene(actions={"action_guide": lambda _: outputs}, activation="push_to_talk")
    stopped, was_stopped = threading.Event(), []

    def drive(effect):
        if effect.name == "guide":
            room.loop.moving = True
            was_stopped.append(stopped.wait(30))
            return accepts
        stopped.set()
        return True

    room.assistant.add_effect_handler(drive)
    room.loop.push_to_talk()
    room.hear("show me the way", 1, "please stop", 2)
    assert was_stopped == [True] and room.said == []
    assert room.done[-1] == "stop" and sorted(room.done) == ["guide"] * accepts + ["stop", "stop"]


def test_a_second_stop_is_heard_while_a_handler_ignores_the_first(scene):
    room, release = scene(activation="push_to_talk"), threading.Event()
    room.assistant.add_effect_handler(lambda effect: effect.name == "stop" or release.wait(30))
    room.loop.moving = True
    room.loop.push_to_talk()
    room.hear("show me the way", 1, "stop", 1, "please stop", 1)
    assert room.done == ["stop", "stop"]
    release.set()
    room.hear(1)
    assert room.intents == ["guide", "stop", "stop"] and room.done[-1] == "stop"


@pytest.mark.parametrize(("delay", "moving"), [(0.3, True), (1.5, False)])
def test_stop_is_heard_over_a_loud_reply_that_contains_it(cancelling, delay, moving):
    room = cancelling
    room.loop.moving = moving
    room.begin_reply("Please stop me if you would like a rest on the way to the second floor.")
    room.hear(delay)
    assert room.done == []
    room.hear("please stop", 1)
    assert room.done == ["stop"] and not room.speaking


def test_the_wake_word_cuts_a_loud_reply_short(cancelling):
    room = cancelling
    room.begin_reply("The bakery is on the second floor, and it is open until six this evening.")
    room.hear(1, "Hey robot, turn on the kitchen light", 2)
    assert (room.done, room.said[-1]) == (["turn_on kitchen"], "Done.")


def test_a_cancelled_echo_stops_nothing_even_when_audio_is_lost(cancelling):
    room = cancelling
    room.loop.moving = True
    room.begin_reply("Please stop. Please stop. Please stop. Please stop.")
    room.hear(1.5)
    room.playing = room.playing[5 * BLOCK :]
    room.hear(0.05, damaged=True)
    room.hear(4)
    assert room.done == []


def test_a_reply_that_the_microphone_never_hears_does_not_deafen_it(cancelling):
    room = cancelling
    room.echo, room.loop.moving = 0, True
    room.begin_reply("Follow me to the second floor.")
    room.hear(0.2, "please stop", 1)
    assert room.done == ["stop"]


def test_without_the_library_its_own_words_do_not_stop_it(robot, recognizer, speech, monkeypatch):
    monkeypatch.setattr("dunnock.speech.detect.canceller._library", lambda: None)
    room = CancellingScene(robot, recognizer, speech)
    room.loop.moving = True
    room.begin_reply("Stop. Say Hey robot, or stop me.")
    room.hear(4)
    assert room.done == [] and room.states == ["speaking", "idle"]


def test_a_slow_turn_that_nobody_stops_is_answered(scene):
    guide = SlowGuide()
    room = scene(actions={"action_guide": guide}, activation="always")
    room.loop.moving = True
    room.hear("show me the way", 1, "start the timer", 1)
    guide.release.set()
    room.hear(3)
    assert (room.intents, room.done, room.said) == (["guide"], ["guide"], ["Follow me."])


def test_a_slow_turn_takes_no_audio_time_while_the_robot_is_still(scene):
    def slow(_):
        threading.Event().wait(0.6)
        return "Follow me."

    rooms = [scene(actions={"action_guide": guide}) for guide in (slow, lambda _: "Follow me.")]
    for room in rooms:
        room.wake_and_hear("show me the way", 2)
    assert rooms[0].said == ["Follow me."] and rooms[0].turn_times == rooms[1].turn_times


def test_the_robots_own_words_do_not_stop_it(scene):
    room = scene()
    room.loop.moving = True
    room.wake_and_hear("show me the way", 6)
    room.loop.announce(replace(room.turns[0], replies=(Reply("Please stop me if you like."),)))
    room.hear(4)
    assert room.done == ["guide"] and len(room.said) == 2


@pytest.mark.parametrize("delay", [0, 0.1])
def test_a_stop_called_just_as_a_reply_ends_is_heard_once(scene, delay):
    room = scene(echo=0.05, activation="push_to_talk")
    room.loop.moving = True
    room.loop.announce(room.assistant.trigger("timer_done"))
    room.hear(0.1)
    room.hear(len(room.playing) / RATE + delay, "stop", 2)
    assert room.done == ["stop"]


def test_a_stop_is_not_lost_to_a_reply_that_begins_over_it(scene, speech):
    room, call = scene(echo=0.05, activation="push_to_talk"), speech("stop")
    room.loop.moving = True
    room.hear(1, call[: 4 * BLOCK])
    room.loop.announce(room.assistant.trigger("timer_done"))
    room.hear(call[4 * BLOCK :], 3)
    assert room.done == ["stop"]
