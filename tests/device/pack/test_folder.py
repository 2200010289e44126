"""What goes into a pack, and what is refused on the workstation."""

import dataclasses
import json
import os
import subprocess

import pytest

from dunnock.bundle.archive import Bundle
from dunnock.device import layout
from dunnock.device.pack.folder import pack
from dunnock.device.tools import PackError
from dunnock.errors import DunnockError
from dunnock.hosting.locating import locate
from dunnock.nlu.model import MODEL_PART, NluModel
from dunnock.profile import Profile, load_profile, shipped_profiles


def test_a_pack_holds_the_profiles_own_models_and_names_their_places_on_the_board(
    make_pack, tmp_path, require_program
):
    for name in ("my.onnx", "my.onnx.json", "robo.tflite"):
        (tmp_path / name).write_text(name)
    (tmp_path / "robo.json").write_text(json.dumps({"model": "robo.tflite"}))
    packed = make_pack(
        synthesizer="piper",
        voice=str(tmp_path / "my.onnx"),
        wake_word=str(tmp_path / "robo.json"),
        state="/home/me/state",
    )
    profile = load_profile(packed / "profile.toml")
    network = profile.wake_word.replace(".json", ".tflite")
    for path in (f"{profile.vosk_model}/am/final.mdl", f"{profile.voice}.json", network):
        assert (packed / "models" / os.path.relpath(path, layout.MODELS)).is_file()
    assert profile.state == str(layout.STATE)
    check = [require_program("sha256sum"), "--check", "--strict", "--quiet", "SHA256SUMS"]
    subprocess.run(check, cwd=packed, check=True)


def test_a_pack_holds_the_sentence_encoder_and_its_extra(make_pack, tmp_path, monkeypatch):
    home = Bundle.open(locate("home")[0])
    model = home.record(MODEL_PART, NluModel)
    config = dataclasses.replace(model.config, sentence_encoder="own")
    dense = home.changed({MODEL_PART: dataclasses.replace(model, config=config)}, "int8")
    dense.write(bundle := tmp_path / "dense.bundle")
    monkeypatch.setenv("DUNNOCK_MODELS", str(tmp_path))
    with pytest.raises(DunnockError, match=r"own: an encoder's folder needs"):
        make_pack(bundle)
    with pytest.raises(PackError, match="does not run on 32-bit ARM"):
        make_pack(bundle, architecture="armhf")

    (tmp_path / "own").mkdir()
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / "own" / name).write_text(name)
    extras = []
    monkeypatch.setattr(
        "dunnock.device.pack.folder.gather_wheels", lambda *args: extras.extend(args[2])
    )
    assert (make_pack(bundle) / "models/own/model.onnx").read_text() == "model.onnx"
    assert "dense" in extras


def test_no_shipped_profile_packs_piper():
    assert {load_profile(name).synthesizer for name in shipped_profiles()} == {"espeak-ng"}


def test_a_pack_replaces_an_earlier_one_and_nothing_else(make_pack, tmp_path):
    first = (make_pack() / "SHA256SUMS").read_text()
    assert (make_pack() / "SHA256SUMS").read_text() == first
    (tmp_path / "pack/notes.txt").write_text("mine")
    for output, message in ((tmp_path / "pack", "delete notes.txt"), (tmp_path, "is not a pack")):
        with pytest.raises(PackError, match=message):
            make_pack(output=output)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"architecture": "armhf"}, "needs a Vosk model"),
        ({"vosk_model": "nowhere"}, "is not a Vosk model"),
        ({"wake_word": "robot.tflite"}, "is not a wake word"),
        ({"wake_word": "alexa"}, "Give --non-commercial"),
        ({"activation": "push_to_talk"}, "no keyboard"),
    ],
)
def test_what_would_fail_on_the_board_is_refused_on_the_workstation(
    settings, message, tmp_path, monkeypatch
):
    monkeypatch.setenv("DUNNOCK_MODELS", str(tmp_path))
    with pytest.raises(DunnockError, match=message):
        pack("home", Profile(**settings), tmp_path / "pack", debs=False)
    assert list(tmp_path.iterdir()) == []
