import hashlib
import io
import json
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dunnock import Assistant
from dunnock.errors import AudioError
from dunnock.speech.download import download
from dunnock.speech.recognizer import open_recognizer, transcribe
from dunnock.speech.vosk.models import downloaded_model
from dunnock.system.published import MODELS, Model, RemoteFile, model_folder, pinned_folder

CONTENT = {"a.bin": b"first" * 1000, "b.bin": b"second"}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder from which a local server offers the model "sample", and Vosk's."""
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
    monkeypatch.setenv("DUNNOCK_VOSK_MIRROR", f"http://127.0.0.1:{server.server_port}/")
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


@pytest.mark.parametrize("name", MODELS)
def test_a_models_folder_changes_with_its_files(name):
    layout = "2" if name.startswith("moonshine") else ""  # Raise it when `graphs.prepare` changes.
    pins = "".join(file.sha256 for file in MODELS[name].files) + layout
    assert pinned_folder(name).name == f"{name}-{hashlib.sha256(pins.encode()).hexdigest()[:8]}"


def test_a_missing_model_names_the_command(served):
    with pytest.raises(AudioError, match="Run: dunnock download sample"):
        model_folder("sample")


def test_an_unknown_name_lists_the_models(served):
    with pytest.raises(AudioError, match="moonshine-tiny"):
        download(["whisper"])


def zipped(files, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


SMALL = zipped({"small/am/final.mdl": b"weights"})


def offer(served, archive, **changes):
    """List an archive as Vosk does, after models that must be passed over."""
    (served / "small.zip").write_bytes(archive)
    entry = {"lang": "ko", "name": "small", "obsolete": "false", "type": "small"}
    entry |= {"md5": hashlib.md5(archive).hexdigest(), "size": len(archive)} | changes
    others = [entry | {"name": "old", "obsolete": "true"}, entry | {"name": "big", "type": "big"}]
    (served / "model-list.json").write_text(json.dumps([*others, entry]))


def test_a_project_hears_with_the_model_downloaded_for_its_language(
    served, model_path, dunnock, say, tmp_path
):
    files = [path for path in model_path.rglob("*") if path.is_file()]
    offer(served, zipped({f"small/{f.relative_to(model_path)}": f.read_bytes() for f in files}))
    (project := tmp_path / "project/data").mkdir(parents=True)
    (project.parent / "config.yml").write_text("language: ko")
    (project.parent / "domain.yml").write_text("intents: [heat]")
    (project / "rules.yml").write_text(
        "rules: [{rule: a, steps: [{intent: heat}, {action: action_restart}]}]"
    )
    assert dunnock("train", project.parent).returncode == 0
    assert dunnock("download", "vosk-ko").stdout == f"{tmp_path}/models/vosk-ko\n"
    recognizer = open_recognizer(Assistant.load(project.parent))
    assert "너무" in transcribe(recognizer, say("이 가방은 너무 비싸요", "ko")).text


@pytest.mark.parametrize(
    ("listed", "name", "language"),
    [("en-us", "vosk-en", "en"), ("cn", "vosk-zh", "zh-CN"), ("pt", "vosk-pt-br", "pt_BR")],
)
def test_a_language_goes_by_its_usual_code(served, listed, name, language):
    offer(served, SMALL, lang=listed)
    assert download([name]) == [downloaded_model(language)]
    assert (downloaded_model(language) / "am/final.mdl").read_bytes() == b"weights"


@pytest.mark.parametrize(
    ("archive", "changes", "message"),
    [
        (SMALL, {"md5": "0" * 32}, "checksum"),
        (SMALL, {"lang": "cn"}, "no small model for 'ko'. It has: vosk-zh"),
        (SMALL, {"name": "../small"}, "no file name"),
        (SMALL, {"size": None}, "cannot be read"),
        (b"no archive", {}, "Cannot unpack"),
        (zipped({"../../final.mdl": b"astray"}), {}, "does not hold a Vosk model"),
        (zipped({"small/final.mdl": bytes(10**6)}, zipfile.ZIP_DEFLATED), {}, "far more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_vosk_download_leaves_nothing(served, tmp_path, archive, changes, message):
    offer(served, archive, **changes)
    with pytest.raises(AudioError, match=message):
        download(["vosk-ko"])
    assert not list((tmp_path / "models").iterdir())
