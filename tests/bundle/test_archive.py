import json
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest

from dunnock.bundle import archive
from dunnock.bundle.archive import Bundle
from dunnock.errors import BundleError


@dataclass(frozen=True)
class Labels:
    names: tuple[str, ...]
    threshold: float | None = None


LABELS = Labels(("grüß", "打开"), 0.25)
TABLE = np.arange(600, dtype=np.int8).reshape(20, 30)


def make(**changes):
    parts = {"labels.json": LABELS, "table.npy": TABLE, "net.tflite": b"not a graph", **changes}
    return Bundle.pack(parts, fingerprint="abc", language="en", quantization="int8", seed=7)


@pytest.fixture
def path(tmp_path):
    make().write(tmp_path / "a.bundle")
    return tmp_path / "a.bundle"


def rewrite(path, name, edit):
    with zipfile.ZipFile(path) as old:
        files = {entry: old.read(entry) for entry in old.namelist()}
    files[name] = edit(files[name])
    with zipfile.ZipFile(path, "w") as new:
        for entry, content in files.items():
            new.writestr(entry, content)


def test_parts_come_back_as_they_were_written(path):
    bundle = Bundle.open(path)
    assert bundle.record("labels.json", Labels) == LABELS
    assert np.array_equal(bundle.array("table.npy"), TABLE)
    assert (bundle.manifest.fingerprint, bundle.manifest.seed) == ("abc", 7)


def test_equal_contents_give_equal_files(path, tmp_path):
    make().write(tmp_path / "b.bundle")
    assert (tmp_path / "b.bundle").read_bytes() == path.read_bytes()


def test_every_truncation_is_refused(path):
    content = path.read_bytes()
    for length in range(0, len(content), 7):
        path.write_bytes(content[:length])
        with pytest.raises(BundleError, match="cut short"):
            Bundle.open(path)


def test_an_edited_part_fails_its_checksum(path):
    rewrite(path, "labels.json", lambda content: content.replace(b"0.25", b"0.75"))
    with pytest.raises(BundleError, match=r"labels\.json does not match its checksum"):
        Bundle.open(path)


def test_a_newer_format_asks_for_an_upgrade(path):
    newer = json.dumps({"format_version": archive.FORMAT_VERSION + 1, "novelty": True})
    rewrite(path, "manifest.json", lambda _: newer)
    with pytest.raises(BundleError, match="Upgrade Dunnock"):
        Bundle.open(path)


def test_a_pickled_array_is_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object), allow_pickle=True)
    bundle = make(**{"objects.bin": (tmp_path / "objects.npy").read_bytes()})
    with pytest.raises(BundleError, match="damaged"):
        bundle.array("objects.bin")


def test_a_graph_that_the_interpreter_refuses_is_named(path):
    with pytest.raises(BundleError, match=r"cannot load net\.tflite"):
        Bundle.open(path).graph("net.tflite")(np.zeros(1, np.float32))


def test_a_full_disk_leaves_the_old_bundle_and_no_draft(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(BundleError, match="No space left"):
        make(**{"labels.json": Labels(("new",))}).write(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_device_is_refused_unread():
    with pytest.raises(BundleError, match="not a file"):
        Bundle.open("/dev/null")


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    before = path.read_bytes()
    monkeypatch.setattr(archive.os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        make(**{"net.tflite": b"new"}).write(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]
