"""Whole conversations with the real bundle and actions, typed and spoken."""

import doctest
import subprocess
from pathlib import Path

import pytest

from dunnock.speech.recognizer import open_recognizer, parse_recording
from dunnock.system.published import is_downloaded

_, *BLOCKS = Path(__file__).with_name("conversations.txt").read_text().split("\n\n")
CONVERSATIONS = {title: turns for title, *turns in (block.split("\n> ") for block in BLOCKS)}
SPOKEN = [
    "with no room it asks, each time",
    "it, and the bedroom too",
    "two commands",
    "small talk before the yes",
    "a timer",
]


def play(home, turns, hear=str):
    for turn in turns:
        message, _, expected = turn.strip().partition("\n")
        if message.startswith("+"):
            effects, reply = [], " ".join(home.wait(int(message)))
        else:
            effects, reply = home.say(hear(message)), home.reply
            assert reply, message
        outcome = "".join(f"[{effect}] " for effect in effects) + reply
        assert len(effects) == expected.count("["), (message, outcome)
        is_same = doctest.OutputChecker().check_output(expected, outcome, doctest.ELLIPSIS)
        assert is_same, (message, outcome)


@pytest.mark.parametrize("title", CONVERSATIONS)
def test_typed(home, title):
    play(home, CONVERSATIONS[title])


@pytest.mark.parametrize("title", SPOKEN)
def test_spoken(home, title, require_program, unavailable, tmp_path):
    if not is_downloaded("moonshine-base"):
        unavailable("needs the speech model: dunnock download")
    recognizer, path = open_recognizer(home.assistant), tmp_path / "said.wav"

    def hear(text):
        command = [require_program("espeak-ng"), "-v", "en-us", "-s", "140", "-w", path, text]
        subprocess.run(command, check=True)
        return parse_recording(home.assistant, recognizer, path)

    play(home, CONVERSATIONS[title], hear)
