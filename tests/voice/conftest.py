import shutil
from pathlib import Path

import numpy as np
import pytest

from dunnock.published import is_downloaded
from dunnock.speech.audio import resample
from dunnock.speech.synthesis import Espeak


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
