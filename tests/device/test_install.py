"""The installer's second half against a scratch root, and the unit that it writes."""

import dataclasses
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from dunnock.device import layout
from dunnock.device.install import Installer
from dunnock.device.layout import under
from dunnock.device.pack.folder import pack
from dunnock.device.tools import PackError
from dunnock.device.unit import drop_in
from dunnock.hosting.installation import Installation
from dunnock.profile import Profile, ProfileError, board_file, load_profile, shipped_profiles


class System:
    def __init__(self, root):
        self.root, self.notes = root, []
        (root / "etc").mkdir(parents=True)
        self.profile_file = under(root, layout.PROFILE)

    def install(self, packed, runtime="first"):
        (folder := under(self.root, layout.RUNTIMES) / runtime).mkdir(parents=True, exist_ok=True)
        Installer(self.notes.append, self.root).install(packed, folder, ["speech", "stories"])

    def edit(self, line):
        text = re.sub(rf"(?m)^{line.split()[0]} = .*", line, self.profile_file.read_text())
        self.profile_file.write_text(text)

    def files(self):
        found = (path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in found}

    @property
    def release(self):
        return Installation(under(self.root, layout.ASSISTANT)).read().current


@pytest.fixture
def system(tmp_path, require_program):
    if os.geteuid():
        pytest.skip("needs root, to give files to the service's group")
    require_program("systemd-sysusers")
    return System(tmp_path / "root")


@pytest.mark.parametrize("non_commercial", [False, True])
def test_a_pack_carries_each_licence_and_names_those_that_limit_it(
    non_commercial, make_pack, system, tmp_path, monkeypatch
):
    def gather(_, folder, *__):
        folder.mkdir()
        for name, field, text in (
            ("tflite_runtime", "License: Apache 2.0", ""),
            ("num2words", "License-Expression: LGPL-2.1", "its own text"),
            ("pymicro_wakeword", "License: Apache-2.0", "its own text"),
        ):
            with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
                wheel.writestr(f"{name}-1.dist-info/METADATA", f"Name: {name}\n{field}\n")
                wheel.writestr("COPYING" if text else "code.py", text)

    monkeypatch.setattr("dunnock.device.pack.folder.gather_wheels", gather)
    (moonshine := tmp_path / "moonshine-tiny-1").mkdir()
    monkeypatch.setattr("dunnock.device.pack.folder.download", lambda _: [moonshine])
    notes, packed, profile = [], tmp_path / "pack", Profile(vosk_model=str(tmp_path / "vosk"))
    pack("home", profile, packed, debs=False, non_commercial=non_commercial, report=notes.append)
    assert "num2words: LGPL" in notes[-1] and "espeak-ng: GPL" in notes[-1]
    assert (
        ("pymicro_wakeword" in notes[-1]) == any(packed.glob("wheels/pymicro*")) == non_commercial
    )
    system.install(packed)
    licences = under(system.root, layout.LICENCES)
    assert (licences / "num2words/COPYING").read_text() == "its own text"
    for part, words in (("tflite*", "Apache"), ("vosk-*", "Apache"), ("moonshine*", "Sensors")):
        assert words in next(licences.glob(f"{part}/LICENSE")).read_text()


def test_installing_again_changes_nothing_and_undoes_nothing(system, make_pack, dunnock):
    system.install(packed := make_pack())
    assert "dunnock:x:" in (system.root / "etc/passwd").read_text()
    (system.root / "etc/systemd/system/multi-user.target.wants/dunnock.service").unlink()
    system.edit('microphone = "USB"  # the left port')
    under(system.root, layout.STATE).mkdir()
    (under(system.root, layout.STATE) / "lists.state").write_text("milk")
    store = under(system.root, layout.ASSISTANT)
    assert dunnock("update", store, "mall", "--skip=speech", "--skip=stories").returncode == 0

    before = system.files()
    system.install(packed)
    assert system.files() == before
    assert not list(system.root.glob("etc/systemd/system/*.wants/*"))


def test_a_newer_pack_brings_its_changes_and_keeps_the_boards(system, make_pack):
    system.install(make_pack())
    system.edit('microphone = "USB"')
    system.edit("echo_seconds = 0.6")
    edited = system.profile_file.read_text()
    system.install(make_pack("mall", echo_seconds=1, memory_limit_mib=700), "second")

    profile = load_profile(system.profile_file)
    assert (profile.microphone, profile.echo_seconds, profile.memory_limit_mib) == ("USB", 0.6, 700)
    assert any("Keeping this board's echo_seconds" in note for note in system.notes)
    assert system.profile_file.with_suffix(".old").read_text() == edited
    assert "MemoryMax=700M" in under(system.root, layout.DROP_IN).read_text()
    assert (system.release, under(system.root, layout.VENV).resolve().name) == (2, "second")

    system.edit('state = "/data/my state"')
    Installer(system.notes.append, system.root).apply_profile()
    assert 'ReadWritePaths="/data/my state"' in under(system.root, layout.DROP_IN).read_text()
    assert (system.root / "data/my state").stat().st_uid != 0


def test_a_pack_whose_assistant_fails_leaves_the_old_one_in_use(
    system, make_pack, checkout, tmp_path, monkeypatch
):
    system.install(make_pack())
    # From here on, it is as if the service ran though it is disabled.
    commands, answers = [], {"is-active": "active", "is-enabled": "disabled"}
    monkeypatch.setattr("dunnock.device.install.ask_systemd", lambda asked, _: answers[asked])
    monkeypatch.setattr(
        "dunnock.device.install.run_tool", lambda *command, **_: commands.append(command)
    )
    (tmp_path / "broken").mkdir()
    shutil.copy(checkout / "models/home/assistant.bundle", tmp_path / "broken")
    (tmp_path / "broken/actions.py").write_text("import a_package_that_was_not_packed")
    before = system.files()
    with pytest.raises(PackError, match="does not work here"):
        system.install(make_pack(tmp_path / "broken", memory_limit_mib=700), "second")
    assert system.files() == before
    assert under(system.root, layout.VENV).resolve().name == "first"
    system.install(make_pack())
    verbs = [command[1] for command in commands if command[0] == "systemctl"]
    assert verbs == ["stop", "start", "stop", "daemon-reload", "restart"]


def test_the_command_sends_a_pack_to_its_installer(dunnock, tmp_path):
    refused = dunnock("install", tmp_path)
    assert refused.returncode == 2 and "install.sh" in refused.stderr


@pytest.mark.parametrize("name", shipped_profiles())
def test_the_unit_passes_systemds_checks_with_each_profile(name, tmp_path, require_program):
    analyze = require_program("systemd-analyze")
    profile = dataclasses.replace(load_profile(name), vosk_model="", state="/data/100% state")
    unit = board_file(layout.SERVICE).read_text()
    # verify wants the program to exist.
    unit = unit.replace(f"{layout.VENV}/bin/dunnock", sys.executable) + drop_in(profile)
    (path := tmp_path / layout.SERVICE).write_text(unit)
    verified = subprocess.run([analyze, "verify", "--man=no", path], capture_output=True, text=True)
    assert verified.returncode == 0 and layout.SERVICE not in verified.stderr, verified.stderr
    # The exposure is from 0 to 100.
    exposure = [analyze, "security", "--offline=true", "--threshold=20", path]
    assert subprocess.run(exposure, capture_output=True).returncode == 0


def test_the_unit_and_the_installer_agree_with_the_layout():
    unit = board_file(layout.SERVICE).read_text().splitlines()
    start = (
        f"ExecStart={layout.VENV}/bin/dunnock listen {layout.ASSISTANT} --profile {layout.PROFILE}"
    )
    state = f"StateDirectory={layout.STATE.relative_to('/var/lib')}"
    assert {start, state, f"Environment=DUNNOCK_MODELS={layout.MODELS}"} <= set(unit)
    assert f"venv={layout.RUNTIMES}/" in board_file("install.sh").read_text()


@pytest.mark.parametrize(
    "settings",
    [
        {"state": ""},
        {"state": "/home/pi/s"},
        {"vosk_model": "/opt/../root/m"},
        {"state": "/data/a\nUser=root"},
    ],
)
def test_a_path_that_a_service_cannot_use_is_refused(settings):
    with pytest.raises(ProfileError, match=next(iter(settings))):
        drop_in(Profile(**{"state": str(layout.STATE)} | settings))
