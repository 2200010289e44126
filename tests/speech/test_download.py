import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dunnock.errors import AudioError
from dunnock.published import MODELS, Model, RemoteFile, model_folder
from dunnock.speech.download import download

CONTENT = {"a.bin": b"first" * 1000, "b.bin": b"second"}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder from which a local server offers the model "sample"."""
    folder = tmp_path / "served"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    files = []
    for name, content in CONTENT.items():
        (folder / name).write_bytes(content)
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        files.append(RemoteFile(url, hashlib.sha256(content).hexdigest(), len(content)))
    monkeypatch.setitem(MODELS, "sample", Model(tuple(files), by_default=False))
    monkeypatch.setenv("DUNNOCK_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield folder
    server.shutdown()
    server.server_close()


def test_a_model_is_fetched_once(served):
    reports = []
    (folder,) = download(["sample"], lambda *report: reports.append(report))
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == CONTENT
    assert reports[-1] == ("b.bin", 6, 6)
    (served / "a.bin").unlink()
    assert download(["sample"]) == [model_folder("sample")] == [folder]


@pytest.mark.parametrize("content", [b"sec", b"SECOND", b"second and more", None])
def test_a_failed_download_leaves_nothing_and_can_be_repeated(served, tmp_path, content):
    (served / "b.bin").unlink()
    if content:
        (served / "b.bin").write_bytes(content)
    with pytest.raises(AudioError, match="checksum" if content else "404"):
        download(["sample"])
    assert not list((tmp_path / "models").iterdir())
    (served / "b.bin").write_bytes(CONTENT["b.bin"])
    assert download(["sample"])[0].is_dir()


def test_a_missing_model_names_the_command(served):
    with pytest.raises(AudioError, match="Run: dunnock download sample"):
        model_folder("sample")


def test_an_unknown_name_lists_the_models(served):
    with pytest.raises(AudioError, match="moonshine-tiny"):
        download(["whisper"])
