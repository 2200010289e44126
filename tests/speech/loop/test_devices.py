"""Real sounddevice streams, on a private PulseAudio server whose microphone hears its speaker.

Every step waits for what the program says or does, never for a length of time.
"""

import json
import runpy
import signal
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

RATE = 16_000
LOST = "Audio was lost"


@pytest.fixture(scope="module")
def rig(checkout, require_program):
    for program in ("pulseaudio", "pactl", "paplay", "parec"):
        require_program(program)
    return runpy.run_path(str(checkout / "benchmarks/voice_loop/virtual_room.py"))


@pytest.fixture
def room(rig):
    # pytest's own folders can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder, rig["VirtualRoom"](Path(folder)) as room:
        yield room


@pytest.fixture
def say(room, speech):
    def say(listener, *parts, until="idle"):
        """Say something, and return the turns that it caused once the loop's state is `until`."""
        turns, notes = len(listener.turns), len(listener.notes)
        gap = np.zeros(RATE // 2, np.float32)
        room.speak(np.concatenate([sound for part in parts for sound in (gap, speech(part))]))
        assert listener.wait_for("speaking", notes), listener.notes
        assert listener.wait_for(until, listener.notes.index("speaking", notes)), listener.notes
        return [json.loads(line) for line in listener.turns[turns:]]

    return say


@pytest.fixture
def patient(tmp_path):
    """A profile that leaves a busy machine time to answer, and to deliver the echo."""
    path = tmp_path / "patient.toml"
    path.write_text(
        'microphone = "MICROPHONE"\nspeaker = "robot_speaker"\n'
        "answer_seconds = 60\necho_seconds = 0.6\n"
    )
    return path


def again_if_audio_was_lost(rig, room, arguments, conversation):
    """A starved machine loses audio, and the loop then rightly refuses the command."""
    for attempts_left in (2, 1, 0):
        with rig["Listener"](room, *arguments) as listener:
            assert listener.wait_for("Ready")
            try:
                return conversation(listener)
            except AssertionError:
                if not (attempts_left and any(LOST in note for note in listener.notes)):
                    raise
    return None


def test_a_spoken_conversation(rig, room, robot, patient, say, speech, wait_until):
    def loud(samples):
        return np.count_nonzero(np.abs(samples) > 0.02)

    def conversation(listener):
        with room.recording() as heard:
            (turn,) = say(listener, "Hey robot", "turn on the light", until="listening")
            assert turn["replies"][0]["text"] == "Which room?"
            everything = sum(
                map(loud, map(speech, ["Hey robot", "turn on the light", "Which room?"]))
            )
            wait_until(lambda: loud(heard()) > 0.97 * everything)  # The question was audible.
        (turn,) = say(listener, "the bedroom please")
        assert turn["effects"] == [{"name": "turn_on", "data": {"room": "bedroom"}}]
        (turn,) = say(listener, "Hey robot", "what is your name")
        assert "Hey robot, take me to the kitchen" in turn["replies"][0]["text"]
        (turn,) = say(listener, "Hey robot", "turn on the kitchen light")
        assert turn["effects"] == [{"name": "turn_on", "data": {"room": "kitchen"}}]
        assert len(listener.turns) == 4  # It heard its own reply, and did not answer it.
        listener.process.send_signal(signal.SIGINT)
        assert listener.process.wait(60) == 130
        assert not any("Traceback" in note for note in listener.notes)

    again_if_audio_was_lost(rig, room, [robot, "--profile", patient], conversation)


def test_push_to_talk_after_the_devices_are_unplugged_and_return(rig, room, robot, patient, say):
    def conversation(listener):
        room.unplug()
        assert listener.wait_for("The microphone is gone")
        room.plug_in()
        assert listener.wait_for("The microphone is back")
        print(file=listener.process.stdin, flush=True)
        assert listener.wait_for("listening")
        (turn,) = say(listener, "turn on the kitchen light")
        assert turn["replies"][0]["text"] == "Done."
        assert not any("not spoken" in note for note in listener.notes)
        listener.process.stdin.close()
        assert listener.process.wait(60) == 0

    arguments = [robot, "--profile", patient, "--activation", "push_to_talk"]
    again_if_audio_was_lost(rig, room, arguments, conversation)


def in_room(room, script):
    """PortAudio reads its environment once, so each use needs a process of its own."""
    prelude = "import threading, time, numpy as np\nfrom dunnock.speech.devices import *\n"
    finished = room.run(sys.executable, "-c", prelude + script, check=False)
    assert finished.returncode == 0, finished.stderr.decode()
    return json.loads(finished.stdout)


def test_devices_that_take_only_48_khz_are_resampled_both_ways(room):
    pitch = in_room(
        room,
        """
import sounddevice
check = sounddevice._get_stream_parameters
def only_48_khz(*arguments):
    if arguments[-1] != 48_000:
        raise sounddevice.PortAudioError("Invalid sample rate")
    return check(*arguments)
sounddevice._get_stream_parameters = only_48_khz
card = SoundCard()
tone = 9000 * np.sin(2 * np.pi * 1000 * np.arange(22_050) / 22_050)
card.play(Sound(tone.astype(np.int16), 22_050), threading.Event())
heard = card.read()
while np.count_nonzero(np.abs(heard) > 0.05) < 8000:
    heard = np.concatenate([heard, card.read()])
print(np.abs(np.fft.rfft(heard)).argmax() * 16_000 / len(heard))
""",
    )
    assert pitch == pytest.approx(1000, abs=20)


def test_the_microphone_is_read_while_a_speaker_that_failed_plays_again(room):
    heard = in_room(
        room,
        """
card = SoundCard()
def gone(*_):
    raise AudioError("unplugged")
card._play, playing = gone, threading.Event()
with suppress(AudioError):
    card.play(None, threading.Event())
card._play = lambda *_: (playing.set(), threading.Event().wait())
threading.Thread(target=card.play, args=[None, None], daemon=True).start()
playing.wait()
print(int(any(len(card.read()) for _ in range(40))))
card.close()
""",
    )
    assert heard


def test_a_stalled_reader_loses_audio_that_is_counted_and_the_queue_stays_bounded(room):
    queued, later = in_room(
        room,
        """
card = SoundCard(queue_seconds=0.32)
while card.overruns < 8:
    time.sleep(0.02)
queued = len(card.read())
while not len(later := card.read()):
    pass
print([queued, len(later)])
""",
    )
    assert 0 < queued <= 0.4 * RATE and later > 0


def test_devices_are_listed_and_a_wrong_name_shows_the_choices(room, robot, dunnock):
    listed = dunnock("listen", "--list-devices", env=room.environment)
    assert listed.returncode == 0 and "robot_microphone: microphone" in listed.stdout
    for name, message in (("webcam", "No microphone matches"), ("robot", "More than one")):
        refused = dunnock("listen", robot, "--microphone", name, env=room.environment)
        assert refused.returncode == 2
        assert message in refused.stderr and "'robot_microphone'" in refused.stderr
