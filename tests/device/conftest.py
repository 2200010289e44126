import runpy
import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def room(checkout, require_program):
    """A private PulseAudio server, with the devices robot_microphone and robot_speaker."""
    for program in ("pulseaudio", "pactl", "paplay"):
        require_program(program)
    rig = runpy.run_path(str(checkout / "benchmarks/voice_loop/virtual_room.py"))
    # pytest's own folders can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder, rig["VirtualRoom"](Path(folder)) as room:
        yield room


@pytest.fixture
def without_wheels(monkeypatch):
    """Lets `pack` work with no package index. Wheels have tests of their own."""
    monkeypatch.setattr(
        "dunnock.device.pack.folder.gather_wheels", lambda _, folder, *__: folder.mkdir()
    )
