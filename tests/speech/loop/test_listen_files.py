import json
import os

import numpy as np
import pytest
import soundfile


@pytest.fixture
def record(tmp_path, espeak):
    def record(text):
        path, sound = tmp_path / f"{text}.wav", espeak(text)
        soundfile.write(path, sound.samples, sound.rate)
        return path

    return record


def test_recordings_are_turns_of_one_conversation(dunnock, robot, record, tmp_path):
    soundfile.write(tmp_path / "quiet.flac", np.zeros(8000), 8000)
    files = record("turn on the light"), record("the bedroom please"), tmp_path / "quiet.flac"
    # With no PATH there is no espeak-ng, which this form must not need.
    finished = dunnock("listen", robot, "--json", *files, env=os.environ | {"PATH": ""})
    asked, done, quiet = map(json.loads, finished.stdout.splitlines())
    assert asked["replies"][0]["text"] == "Which room?"
    assert done["effects"] == [{"name": "turn_on", "data": {"room": "bedroom"}}]
    assert (quiet["parse"]["intent"]["name"], quiet["effects"]) == ("nlu_fallback", [])


def test_people_see_the_transcript_and_a_bad_file_is_named(dunnock, robot, record, tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    finished = dunnock("listen", robot, record("turn on the kitchen light"), tmp_path / "notes.wav")
    for expected in ("kitchen light", "(light_on)", "turn_on", "Done."):
        assert expected in finished.stdout
    assert finished.returncode == 2 and "notes.wav" in finished.stderr
