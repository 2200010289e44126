"""Whatever stops an assistant from loading, `check` finds, trained or not."""

import shutil

import pytest

from dunnock import Assistant
from dunnock.cli.main import main


@pytest.fixture
def copy(checkout, tmp_path):
    def make(name, is_trained):
        folder = shutil.copytree(checkout / "models" / name, tmp_path / name)
        if not is_trained:
            (folder / "assistant.bundle").unlink()
        return folder

    return make


def errors(folder, capsys):
    assert main(["check", str(folder)]) == 1
    return [line for line in capsys.readouterr().out.splitlines() if ": error: " in line]


@pytest.mark.parametrize(
    ("name", "is_trained", "file", "old", "new"),
    [
        ("mall", True, "directory.csv", "big clock", "big clokc"),
        ("mall", False, "answers.csv", "\n", "\n,an answer to nothing\n"),
        ("home", False, "house.yml", "kind: light", "kind: ligth"),
        ("home", False, "actions/home.py", "    _fill_catalogs()", "    _fill_catalog()"),
    ],
)
def test_the_file_and_line_are_named(copy, capsys, name, is_trained, file, old, new):
    path = (folder := copy(name, is_trained)) / file
    before, _, after = path.read_text().partition(old)
    path.write_text(before + new + after)
    line = (before + new.rstrip()).count("\n") + 1
    (error,) = errors(folder, capsys)
    assert error.startswith(f"{path}:{line}: error: ") and "ProjectError" not in error


@pytest.mark.parametrize("line", ["???", "attic" + "|loft" * 200_000], ids=["unsayable", "long"])
def test_a_bad_catalog_is_named_once(copy, capsys, line):
    ((folder := copy("home", False)) / "catalogs").mkdir()
    (folder / "catalogs/room.txt").write_text(f"hall\n{line}\n")
    (error,) = errors(folder, capsys)
    assert "room.txt:2: error: " in error


def test_a_package_that_is_not_installed_is_named_with_the_fix(copy, capsys):
    ((folder := copy("home", False)) / "actions/db.py").write_text("\nimport an_absent_package\n")
    (error,) = errors(folder, capsys)
    assert "db.py:2: error: No module named 'an_absent_package'. Install" in error


def test_a_damaged_bundle_is_an_error(copy, capsys):
    ((folder := copy("home", False)) / "assistant.bundle").write_bytes(b"PK")
    assert "assistant.bundle" in errors(folder, capsys)[0]


def test_the_mall_loads_from_excels_plain_csv(copy):
    path = (folder := copy("mall", True)) / "directory.csv"
    path.write_bytes(path.read_text("utf-8-sig").encode("cp1252"))
    assert Assistant.load(folder).catalogs.values() == Assistant.load("mall").catalogs.values()


def test_what_setup_prints_or_starts_does_not_disturb_it(copy, dunnock):
    ((folder := copy("home", True)) / "actions/eager.py").write_text(
        "import threading, dunnock\n"
        "def setup(assistant):\n"
        "    print('noise')\n"
        "    threading.Thread(target=threading.Event().wait).start()\n"
    )
    finished = dunnock("check", folder)
    assert (finished.returncode, finished.stdout) == (0, "") and "noise" in finished.stderr
