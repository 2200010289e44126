"""The installed folder, and the command that changes it."""

import gc
import json
import os
import pwd
import shutil
import site
import stat
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dunnock import Assistant, DunnockError
from dunnock.cli.main import main
from dunnock.device import layout
from dunnock.device.release import Release
from dunnock.device.update import roll_back, update

QUICK = ("--skip", "speech")


@pytest.fixture
def version(installed, says):
    return lambda: says(Assistant.load(installed), "/version")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def releases(installed):
    return sorted(path.name for path in (installed / "releases").iterdir())


def test_install_update_and_roll_back_while_chat_runs(dunnock, make, installed, wait_until):
    def ask(message):
        print(message, file=chat.stdin, flush=True)
        return chat.stdout.readline().strip()

    assert dunnock("update", installed, make("one"), *QUICK).stdout == "Installed release 1.\n"
    command = [sys.executable, "-m", "dunnock", "chat", installed]
    with subprocess.Popen(
        command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as chat:
        assert ask('/book{"room": "attic"}') == "For how many?"
        assert ask('/inform{"people": 2}') == "Booked the attic."
        new = make("two")
        assert dunnock("update", installed, new, *QUICK).stdout == "Installed release 2.\n"
        wait_until(lambda: ask("/version") == "two")
        assert "installed already" in dunnock("update", installed, new).stdout
        assert dunnock("update", installed, "--rollback").stdout == "Rolled back to release 1.\n"
        wait_until(lambda: ask("/version") == "one")
    lines = dunnock("update", installed).stdout.splitlines()
    assert [line.split()[:3] for line in lines] == [
        ["current", "release", "1:"],
        ["previous", "release", "2:"],
    ]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("import os; os.abort()", "ended with status -6"),
        ("def broken(:", "actions.py:"),
        ("no code", "--skip actions"),
    ],
)
def test_a_failed_self_test_changes_nothing(dunnock, make, install, installed, fault, cause):
    install(make("one"))
    before, new = contents(installed), make("two", code=fault)
    if fault == "no code":
        (new / "actions.py").unlink()
    finished = dunnock("update", installed, new, *QUICK, cwd=installed.parent)
    assert (finished.returncode, contents(installed)) == (1, before)
    assert cause in finished.stderr and "scrap" not in finished.stderr


@pytest.fixture
def open_folder():
    """Any user can get into it and run Dunnock with its `python`, wherever this one is."""
    python = Path(f"/usr/bin/python3.{sys.version_info.minor}")
    if os.geteuid() or not python.exists():
        pytest.skip(f"needs root and {python}")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
        (packages,) = folder.glob("lib/*/site-packages")
        lines = (f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
        (packages / "ours.pth").write_text("".join(lines))
        yield folder


def test_root_tests_as_the_account_that_will_serve(make, open_folder):
    def update(code):
        command = [open_folder / "bin/python", "-m", "dunnock", "update", open_folder / "robot"]
        command += [make("one", code=code), *QUICK]
        return subprocess.run(command, capture_output=True, text=True)

    (open_folder / "robot").mkdir()
    shutil.chown(open_folder / "robot", "nobody")
    (token := open_folder / "token").touch(0o600)
    refused = update(f"open({str(token)!r})")
    if "cannot run Dunnock" in refused.stderr:
        pytest.skip("other users cannot read this checkout")
    assert refused.returncode == 1 and "PermissionError" in refused.stderr
    uid = pwd.getpwnam("nobody").pw_uid
    done = update(f"import os\nassert os.getresuid() == {(uid,) * 3} and 0 not in os.getgroups()")
    assert done.stdout == "Installed release 1.\n", done.stderr


def test_the_services_folder_takes_nothing_that_its_engines_cannot_serve(
    make, installed, tmp_path, monkeypatch, capsys, can_speak
):
    (profile := tmp_path / "profile.toml").write_text("memory_budget_mib = 1")
    monkeypatch.setattr(layout, "ASSISTANT", installed)
    monkeypatch.setattr(layout, "PROFILE", profile)
    assert main(["update", str(installed), str(make("one"))]) == 0
    assert main(["update", str(installed), str(make("two", "german"))]) == 1
    assert "Hearing the language 'de' needs a Vosk model" in capsys.readouterr().err


def test_an_unknown_user_is_named(dunnock, make, installed):
    finished = dunnock("update", installed, make("one"), "--user", "no-such-user")
    assert (finished.returncode, finished.stderr) == (2, "There is no user 'no-such-user'.\n")


def test_a_bundle_alone_keeps_the_actions(make, install, installed, version):
    install(make("one"))
    install(make("two", "no form") / "assistant.bundle")
    assert (version(), Assistant.load(installed).domain.forms) == ("one", {})


def test_only_what_the_robot_needs_is_copied(make, install, installed, tmp_path):
    project = make("one")
    for name in (
        ".git/HEAD",
        "env/pyvenv.cfg",
        "assistant.checkpoint",
        "s/rejected.jsonl",
        "a.state",
    ):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).touch()
    (tmp_path / "map.csv").write_text("hall")
    (project / "the map é.csv").symlink_to(tmp_path / "map.csv")
    (project / "secret.txt").touch(0o600)
    os.mkfifo(project / "pipe")
    before = os.umask(0o077)
    try:
        install(project)
    finally:
        os.umask(before)
    folder = installed / "releases/1"
    modes = {name: stat.S_IMODE((folder / name).lstat().st_mode) for name in contents(folder)}
    public = "actions.py assistant.bundle assistant.sha256 config.yml data/all.yml domain.yml"
    assert {name: mode for name, mode in modes.items() if not name.endswith(".pyc")} == {
        **dict.fromkeys([*public.split(), "the map é.csv"], 0o644),
        "secret.txt": 0o640,
    }
    subprocess.run(["sha256sum", "--check", "--quiet", "assistant.sha256"], cwd=folder, check=True)


def test_an_installation_may_lie_inside_its_project(make):
    project = make("one")
    assert [update(project / "out", project, lambda _: None) for _ in range(2)] == [1, None]


def test_a_copy_that_was_damaged_on_the_way_is_refused(make, install, tmp_path):
    Release(project := make("one"), project / "assistant.bundle").copy_to(tmp_path / "packed")
    (tmp_path / "packed/actions.py").write_text("")
    with pytest.raises(DunnockError, match=r"actions\.py has changed"):
        install(tmp_path / "packed")


def test_a_loop_of_links_is_refused(make, install):
    project = make("one")
    (project / "data/again").symlink_to(project)
    with pytest.raises(DunnockError, match="leads back"):
        install(project)


def test_a_folder_of_the_users_is_left_alone(dunnock, make):
    project = make("one")
    before = contents(project)
    for target in (project, project / "domain.yml"):
        finished = dunnock("update", target, "home")
        assert (finished.returncode, contents(project)) == (2, before)
        assert "left alone" in finished.stderr


def test_tidying_spares_what_is_in_use_changed_or_foreign(make, install, installed):
    for name in ("one", "two"):
        install(make(name))
    (installed / "releases/1/.notes").write_text("mine")
    (installed / "releases/backup").mkdir()
    (installed / "releases/.dunnock-scrap-killed/data").mkdir(parents=True)
    robot = Assistant.load(installed)
    for name in ("three", "four", "five"):
        install(make(name))
    assert releases(installed) == ["1", "2", "4", "5", "backup"]
    del robot
    gc.collect()
    install(make("six"))
    assert releases(installed) == ["1", "5", "6", "backup"]


def test_two_updates_at_once(make, install, installed, version):
    testing, may_end = threading.Event(), threading.Event()
    install(make("one"))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(
            update, installed, make("two"), lambda _: testing.set() or may_end.wait(90)
        )
        assert testing.wait(90)
        for second in (lambda: install(make("three")), lambda: roll_back(installed)):
            with pytest.raises(DunnockError, match="Another update"):
                second()
        assert version() == "one"
        may_end.set()
    assert (first.result(), version()) == (2, "two")


def test_a_rotten_release_gives_way_to_the_previous_one(make, install, installed, version, caplog):
    install(make("one"))
    with pytest.raises(DunnockError, match="no previous release"):
        roll_back(installed)
    install(second := make("two"))
    (installed / "releases/2/assistant.bundle").write_bytes(b"\0" * 100)
    assert version() == "one"
    assert "Starting with the previous release" in caplog.text
    assert (install(second), version()) == (3, "two")
    assert (roll_back(installed), version()) == (1, "one")
    (installed / "releases/3/actions.py").write_text("")
    with pytest.raises(DunnockError, match="has changed"):
        roll_back(installed)


def test_the_file_that_names_the_releases(make, install, installed, version):
    install(make("one"))
    install(make("two"))
    pointer = installed / "dunnock-releases.json"
    assert json.loads(pointer.read_text()) == {"format_version": 1, "current": 2, "previous": 1}
    for damaged in ("", "[]", '{"format_version": 1, "current": "../x", "previous": 1}'):
        pointer.write_text(damaged)
        assert version() == "two"
    pointer.write_text('{"format_version": 2}')
    with pytest.raises(DunnockError, match="Upgrade Dunnock"):
        version()


def test_all_is_on_the_disk_before_the_swap(make, install, installed, monkeypatch):
    """A kill loses nothing that was written. A power cut loses all that was not synced."""
    synced, real_sync = [], os.fsync

    def fsync(descriptor):
        pointer = json.loads((installed / "dunnock-releases.json").read_text())
        synced.append((pointer["current"], os.fstat(descriptor).st_ino))
        real_sync(descriptor)

    install(make("one"))
    new = make("two")
    monkeypatch.setattr(os, "fsync", fsync)
    install(new)
    folder = installed / "releases/2"
    needed = [*folder.rglob("*"), folder, folder.parent, installed / "dunnock-releases.json"]
    assert {(1, path.stat().st_ino) for path in needed} <= set(synced)
    assert (2, installed.stat().st_ino) in synced
