"""Fetches published models and verifies them, for `download` and `pack` only."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from dunnock.durable import sync
from dunnock.errors import AudioError, MissingExtraError
from dunnock.published import HUB, MODELS, RemoteFile, is_downloaded, models_folder, pinned_folder

_TIMEOUT_SECONDS = 120

Progress = Callable[[str, int, int], None]
"""Called with a file's name, the bytes received so far and its size."""


def download(names: Iterable[str] = (), progress: Progress | None = None) -> list[Path]:
    """Fetch the named models, or the default ones, unless they are there. Returns their folders.

    A model's folder appears whole or not at all.
    """
    names = list(names) or [name for name, model in MODELS.items() if model.by_default]
    for name in names:
        if name not in MODELS:
            raise AudioError(f"There is no model '{name}'. The models are: {', '.join(MODELS)}.")
    for name in names:
        if not is_downloaded(name):
            _install(name, progress)
    return [pinned_folder(name) for name in names]


def _install(name: str, progress: Progress | None) -> None:
    try:
        models_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=models_folder()) as scratch:
            draft = Path(scratch, name)
            draft.mkdir()
            for file in MODELS[name].files:
                _fetch(file, draft / file.name, progress)
            if name == "moonshine-tiny":
                _prepare_moonshine(draft)
            for path in draft.iterdir():
                sync(path)
            draft.rename(pinned_folder(name))
    except OSError as error:
        if not is_downloaded(name):  # otherwise another download finished first
            raise AudioError(f"Cannot download {name} to {models_folder()}: {error}.") from error


def _fetch(file: RemoteFile, path: Path, progress: Progress | None) -> None:
    import http.client
    import urllib.request

    url = file.url.replace(HUB, (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/"), 1)
    digest, received = hashlib.sha256(), 0
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as reply, path.open("wb") as out:
            while received <= file.size and (chunk := reply.read(2**18)):
                out.write(chunk)
                digest.update(chunk)
                received += len(chunk)
                if progress:
                    progress(file.name, received, file.size)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise AudioError(f"Cannot download {url}: {error}.") from error
    if digest.hexdigest() != file.sha256:
        raise AudioError(f"{url} arrived cut short or changed: its checksum is wrong. Try again.")


def _prepare_moonshine(folder: Path) -> None:
    try:
        from dunnock.speech.moonshine_graphs import prepare
    except ImportError as error:
        raise MissingExtraError("Preparing Moonshine", "voice") from error

    prepare(folder)
