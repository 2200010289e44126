"""Fetches published models and verifies them, for `download` and `pack` only."""

import hashlib
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from dunnock.errors import AudioError, MissingExtraError
from dunnock.speech.vosk import models as vosk_models
from dunnock.system.durable import sync
from dunnock.system.published import HUB, MODELS, models_folder, pinned_folder

_TIMEOUT_SECONDS = 120
_LIST_BYTES = 2**22
_MOST_EXPANSION = 20
"""A model's files are a few times the size of their archive. Far more would only fill the disk."""

Progress = Callable[[str, int, int], None]
"""Called with a file's name, the bytes received so far and its size."""


def download(names: Iterable[str] = (), progress: Progress | None = None) -> list[Path]:
    """Fetch the named models, or the default ones, unless they are there. Returns their folders.

    "vosk-de" names Vosk's small model for German. A model's folder appears whole or not at all.
    """
    names = list(names) or [name for name, model in MODELS.items() if model.by_default]
    folders = [_folder_of(name) for name in names]
    for name, folder in zip(names, folders, strict=True):
        if not folder.is_dir():
            _install(name, folder, progress)
    return folders


def _folder_of(name: str) -> Path:
    if name in MODELS:
        return pinned_folder(name)
    if vosk_models.language_in(name):
        return models_folder() / name
    raise AudioError(
        f"There is no model '{name}'. The models are: {', '.join(MODELS)}, "
        "and Vosk's by language, such as vosk-de."
    )


def _install(name: str, folder: Path, progress: Progress | None) -> None:
    try:
        models_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=models_folder()) as scratch:
            (draft := Path(scratch, name)).mkdir()
            if language := vosk_models.language_in(name):
                draft = _fetch_vosk(language, draft, progress)
            else:
                _fetch_pinned(name, draft, progress)
            for path in draft.rglob("*"):
                sync(path)
            draft.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # otherwise another download finished first
            raise AudioError(f"Cannot download {name} to {models_folder()}: {error}.") from error


def _fetch_pinned(name: str, folder: Path, progress: Progress | None) -> None:
    for file in MODELS[name].files:
        url = file.url.replace(HUB, (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/"), 1)
        _fetch(url, folder, file.size, ("sha256", file.sha256), progress)
    if name.startswith("moonshine"):
        try:
            from dunnock.speech.moonshine.graphs import prepare
        except ImportError as error:
            raise MissingExtraError("Preparing Moonshine", "voice") from error
        prepare(folder)


def _fetch_vosk(language: str, scratch: Path, progress: Progress | None) -> Path:
    """Returns the model's folder, inside `scratch`."""
    site = (os.environ.get("DUNNOCK_VOSK_MIRROR") or vosk_models.SITE).rstrip("/")
    model_list = b"".join(_chunks(f"{site}/model-list.json", _LIST_BYTES))
    name, md5, size = vosk_models.choose_model(model_list, language)
    url = f"{site}/{name}.zip"
    path = _fetch(url, scratch, size, ("md5", md5), progress)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(file.file_size for file in archive.infolist()) > _MOST_EXPANSION * size:
                raise AudioError(f"{url} would unpack to far more than a model's size.")
            archive.extractall(scratch)  # This makes no links, and drops ".." and a leading "/".
    except (EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise AudioError(f"Cannot unpack {url}: {error}.") from error
    if not any((scratch / name).rglob("final.mdl")):
        raise AudioError(f"{url} does not hold a Vosk model in a folder of its own name.")
    return scratch / name


def _fetch(
    url: str, folder: Path, size: int, checksum: tuple[str, str], progress: Progress | None
) -> Path:
    """`checksum` is an algorithm's name and the digest that it must give."""
    path, digest = folder / url.rpartition("/")[2], hashlib.new(checksum[0])
    with path.open("wb") as file:
        for chunk in _chunks(url, size):
            file.write(chunk)
            digest.update(chunk)
            if progress:
                progress(path.name, file.tell(), size)
    if digest.hexdigest() != checksum[1]:
        raise AudioError(f"{url} arrived cut short or changed: its checksum is wrong. Try again.")
    return path


def _chunks(url: str, most_bytes: int) -> Iterator[bytes]:
    """The content, up to the first chunk that takes it beyond `most_bytes`."""
    import http.client
    import urllib.request

    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
            while most_bytes >= 0 and (chunk := reply.read(2**18)):
                most_bytes -= len(chunk)
                yield chunk
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise AudioError(f"Cannot download {url}: {error}.") from error
