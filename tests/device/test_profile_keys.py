"""Every key of a profile does something: two values of it give two different outcomes."""

import dataclasses
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from dunnock import Assistant
from dunnock.device.pack.target import Target
from dunnock.device.unit import drop_in
from dunnock.profile import Profile, board_file, load_profile, profile_text, shipped_profiles
from dunnock.speech.audio import resample
from dunnock.speech.loop import VoiceLoop
from dunnock.speech.recognizer import open_recognizer, recognizer_for
from dunnock.speech.synthesis import Espeak, open_synthesizer
from dunnock.system.published import is_downloaded

KEYS = {field.name for field in dataclasses.fields(Profile)}
RATE, BLOCK = 16_000, 1_000
COMMAND = "turn on the kitchen light"
ALWAYS = {"activation": "always"}
# key: another value, other settings, and what happens in the room
IN_THE_LOOP = {
    "activation": ("always", {}, [COMMAND, 1]),
    "wake_word": ("hey_mycroft", {}, [1.5, "Hey robot", 0.5]),
    "stop_words": (["kitchen"], {}, ["<moving>", COMMAND, 1]),
    "silence_seconds": (1.0, ALWAYS, [COMMAND, 1.5]),
    "pause_seconds": (2.0, {}, ["<button>", "turn on the", 2.5]),
    "answer_seconds": (1, {}, ["<button>", 1.5]),
    "longest_seconds": (2, ALWAYS, [f"{COMMAND} and then also the one in the bedroom", 1.5]),
    "echo_seconds": (5, ALWAYS, ["<speaking>", 0.3, "<quiet>", 0.5, COMMAND, 1]),
    "echo_cancelling": (True, {}, ["<speaking>", 1.5, "Hey robot", 0.5]),
}
IN_THE_UNIT = {"memory_limit_mib": 600, "watchdog_seconds": 45}
IN_THE_PACK = {"architecture": "arm64", "debian_release": "trixie"}
BUDGETS = {
    "start_budget_seconds": "start time",
    "turn_budget_ms": "turn time",
    "speech_budget_ms": "speech time",
    "memory_budget_mib": "memory",
}
IN_LISTEN = {"state", "rejected_kib", "action_seconds", "log_level", "log_speech", "vosk_model"}
IN_THE_ENGINES = {"moonshine", "synthesizer", "voice", "recognizer_threads", "synthesizer_threads"}
DEVICES = ("microphone", "speaker")


def test_no_key_goes_untested():
    tested = (IN_THE_LOOP, IN_THE_UNIT, IN_THE_PACK, BUDGETS, IN_LISTEN, IN_THE_ENGINES, DEVICES)
    assert set().union(*tested) == KEYS


@pytest.mark.parametrize("name", shipped_profiles())
def test_a_shipped_profile_is_complete_and_survives_being_written(name, tmp_path):
    assert set(tomllib.loads(board_file(f"{name}.toml").read_text())) == KEYS
    profile = dataclasses.replace(load_profile(name), microphone='a "USB" \\1 é\x7f\n')
    (tmp_path / "copy.toml").write_text(profile_text(profile))
    assert load_profile(tmp_path / "copy.toml") == profile


@pytest.fixture(scope="module")
def heard(require_program, unavailable):
    require_program("espeak-ng")
    if not is_downloaded("moonshine-base"):
        unavailable("needs: dunnock download")
    assistant, espeak = Assistant.load("home"), Espeak()

    @cache
    def speech(text):
        sound = espeak(text)
        return resample(sound.samples.astype(np.float32) / 32768, sound.rate)

    return SimpleNamespace(
        assistant=assistant, recognizer=open_recognizer(assistant), speech=speech
    )


def states_in_time(heard, profile, events):
    """Each change of the loop's state, with the block of audio that caused it."""
    voice = SimpleNamespace(speaking=False, say=lambda _: None, hush=lambda: None)
    changes, fed = [], []
    heard.assistant.end_conversation()
    loop = VoiceLoop(
        heard.assistant,
        profile,
        voice=voice,
        recognizer=heard.recognizer,
        on_state=lambda state: changes.append((len(fed), state)),
    )
    for event in events:
        if event == "<moving>":
            loop.moving = True
        elif event == "<button>":
            loop.push_to_talk()
        elif event in ("<speaking>", "<quiet>"):
            voice.speaking = event == "<speaking>"
        else:
            audio = heard.speech(event) if isinstance(event, str) else np.zeros(int(event * RATE))
            audio = np.pad(audio, (0, -len(audio) % BLOCK))
            audio = audio + np.random.default_rng(0).normal(0, 0.001, len(audio))
            for block in audio.reshape(-1, BLOCK):
                fed.append(block)
                loop.feed(block)
    return changes


@pytest.mark.parametrize("key", IN_THE_LOOP)
def test_a_key_changes_what_the_loop_does(key, heard):
    value, others, events = IN_THE_LOOP[key]
    usual = Profile(**others)
    changed = dataclasses.replace(usual, **{key: tuple(value) if key == "stop_words" else value})
    assert states_in_time(heard, usual, events) != states_in_time(heard, changed, events)


def test_the_same_profile_gives_the_same_states_so_a_difference_means_something(heard):
    first, second = (states_in_time(heard, Profile(**ALWAYS), [COMMAND, 1.5]) for _ in range(2))
    assert first == second != []


@pytest.mark.parametrize("key", IN_THE_UNIT)
def test_a_key_changes_the_unit(key):
    assert f"={IN_THE_UNIT[key]}" in drop_in(Profile(state="/data", **{key: IN_THE_UNIT[key]}))


@pytest.mark.parametrize("key", IN_THE_PACK)
def test_a_key_changes_the_wheels_that_are_packed(key):
    usual, changed = Target.of(Profile()), Target.of(Profile(**{key: IN_THE_PACK[key]}))
    assert usual.platform_tags != changed.platform_tags


def test_each_budget_fails_its_check(heard, dunnock, tmp_path):
    (tmp_path / "tight.toml").write_text(
        "".join(f"{key} = {1 if key.endswith('mib') else 0.001}\n" for key in BUDGETS)
    )
    finished = dunnock(
        "selftest", "home", "--profile", tmp_path / "tight.toml", "--skip=stories", "--json"
    )
    checks = json.loads(finished.stdout)["checks"]
    assert {c["name"] for c in checks if c["status"] == "failed"} == set(BUDGETS.values())


def test_the_engine_keys_choose_the_voice(heard):
    assert open_synthesizer(Profile(synthesizer="none"), "en") is None
    usual, scottish = (open_synthesizer(Profile(voice=v), "en") for v in ("", "en-gb-scotland"))
    assert not np.array_equal(usual(COMMAND).samples, scottish(COMMAND).samples)


@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="counts threads in /proc")
@pytest.mark.parametrize("key", ["recognizer_threads", "synthesizer_threads"])
def test_a_thread_key_starts_that_many_threads(key, heard, unavailable):
    if key == "synthesizer_threads" and not (
        importlib.util.find_spec("piper") and is_downloaded("piper-ljspeech")
    ):
        unavailable("needs the piper extra and: dunnock download piper-ljspeech")
    profile = Profile(synthesizer="piper", activation="always", **{key: 4})
    before = set(os.listdir("/proc/self/task"))  # noqa: PTH208
    if key == "recognizer_threads":
        engine = VoiceLoop(heard.assistant, profile)
    else:
        engine = open_synthesizer(profile, "en")
    assert engine and len(set(os.listdir("/proc/self/task")) - before) == 3  # noqa: PTH208


@pytest.mark.parametrize("key", DEVICES)
def test_a_device_key_chooses_the_device(key, room, dunnock, tmp_path):
    (tmp_path / "p.toml").write_text(f'{key} = "Gramophone"')
    refused = dunnock("listen", "home", "--profile", tmp_path / "p.toml", env=room.environment)
    assert f"No {key} matches 'Gramophone'" in refused.stderr


def test_listen_obeys_its_keys(heard, checkout, tmp_path):
    import soundfile

    project, recordings = tmp_path / "robot", []
    project.mkdir()
    (project / "assistant.bundle").symlink_to(checkout / "models/home/assistant.bundle")
    (action,) = heard.assistant.respond(COMMAND).actions[:1]
    (project / "actions.py").write_text(
        "import logging, time\nfrom dunnock import action\n\n"
        f"@action({action!r})\ndef slow(context):\n"
        "    logging.getLogger(__name__).debug('A detail.')\n    time.sleep(0.5)\n"
    )
    for text in (COMMAND, "my cousin likes the old timer"):
        recordings.append(tmp_path / f"{len(recordings)}.wav")
        soundfile.write(recordings[-1], heard.speech(text), RATE)

    def journal(settings):
        (tmp_path / "p.toml").write_text(settings)
        with tempfile.TemporaryFile("w+") as log:
            status = os.fstat(log.fileno())
            command = [sys.executable, "-m", "dunnock", "listen", project, *recordings]
            subprocess.run(
                [*command, "--profile", tmp_path / "p.toml"],
                stdout=log,
                stderr=log,
                env=os.environ | {"JOURNAL_STREAM": f"{status.st_dev}:{status.st_ino}"},
            )
            log.seek(0)
            return log.read()

    usual = journal("")
    changed = journal(
        'state = "kept"\nrejected_kib = 4\naction_seconds = 0.1\n'
        'log_level = "debug"\nlog_speech = true'
    )
    for sign in ("A detail.", "kitchen light", "0.1 s"):
        assert sign in changed and sign not in usual
    assert "timer" in (tmp_path / "kept/rejected.jsonl").read_text()
    assert "is not a Vosk model" in journal('vosk_model = "kept"')


def test_the_profile_chooses_the_size_of_moonshine(heard):
    sizes = (recognizer_for(heard.assistant, Profile(moonshine=size)) for size in ("tiny", "base"))
    assert [recognizer.network.embedding.shape[1] for recognizer in sizes] == [288, 416]
