import pytest

from dunnock.device.pack.folder import pack
from dunnock.profile import Profile

from ..hosted_assistants import can_speak, copy_of, install, installed, make, room, running, says  # noqa: F401


@pytest.fixture
def without_wheels(monkeypatch):
    """Lets `pack` work with no package index. Wheels have tests of their own."""
    monkeypatch.setattr(
        "dunnock.device.pack.folder.gather_wheels", lambda _, folder, *__: folder.mkdir()
    )


@pytest.fixture
def make_pack(tmp_path, without_wheels):
    """With a Vosk model in name only, so that no model need be downloaded or copied."""
    (tmp_path / "vosk/am").mkdir(parents=True)
    (tmp_path / "vosk/am/final.mdl").write_text("model")

    def packed(assistant="home", output=tmp_path / "pack", **settings):
        pack(assistant, Profile(vosk_model=str(tmp_path / "vosk"), **settings), output, debs=False)
        return output

    return packed
