import shutil
from pathlib import Path

import numpy as np
import pytest

from dunnock import Assistant
from dunnock.speech.audio import resample
from dunnock.speech.detect.canceller import open_canceller
from dunnock.speech.recognizer import open_recognizer
from dunnock.speech.synthesis import Espeak
from dunnock.system.published import is_downloaded

from .scenes import CancellingScene, Scene


@pytest.fixture(scope="session")
def espeak(require_program):
    require_program("espeak-ng")
    return Espeak()


@pytest.fixture(scope="session")
def speech(espeak):
    """Text as 16 kHz float samples."""

    def speak(text):
        sound = espeak(text)
        return resample(sound.samples.astype(np.float32) / 32768, sound.rate)

    return speak


@pytest.fixture(scope="session")
def robot(tmp_path_factory, dunnock, unavailable):
    """The folder of a small trained assistant with a form, a timer and a guide."""
    if not is_downloaded("moonshine-base"):
        unavailable("needs: dunnock download")
    folder = tmp_path_factory.mktemp("voice") / "robot"
    shutil.copytree(Path(__file__).parent / "robot", folder)
    trained = dunnock("train", folder)
    assert trained.returncode == 0, trained.stderr
    return folder


@pytest.fixture(scope="module")
def recognizer(robot):
    return open_recognizer(Assistant.load(robot))


@pytest.fixture
def scene(robot, recognizer, speech):
    return lambda **settings: Scene(robot, recognizer, speech, **settings)


@pytest.fixture
def cancelling(robot, recognizer, speech, unavailable):
    """A room whose echo the loop has learned, from a reply that must not have stopped it."""
    if not open_canceller():
        unavailable("needs the package libspeexdsp1")
    room = CancellingScene(robot, recognizer, speech)
    room.begin_reply(
        "Please stop me if you like, or say Hey robot, and we will stop at the next shop."
    )
    room.hear(6.5)
    assert room.done == [] and room.states == ["speaking", "idle"]
    return room
