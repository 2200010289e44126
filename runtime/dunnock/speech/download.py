"""Speech models: pinned, checksummed and fetched only by `download` and `pack`."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from dunnock.durable import sync
from dunnock.errors import AudioError, MissingExtraError

_HUB = "https://huggingface.co"
_TIMEOUT_SECONDS = 120

Progress = Callable[[str, int, int], None]
"""Called with a file's name, the bytes received so far and its size."""


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """One file at an address whose content never changes."""

    url: str
    sha256: str
    size: int

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True, slots=True)
class Model:
    """Files that belong together."""

    files: tuple[RemoteFile, ...]
    by_default: bool = True
    """Whether `download` fetches it when no names are given."""
    prepare: Callable[[Path], None] | None = None
    """Converts the verified files, in their folder, before the model is installed."""


def _prepare_moonshine(folder: Path) -> None:
    try:
        from dunnock.speech.moonshine_graphs import prepare
    except ImportError as error:
        raise MissingExtraError("Preparing Moonshine", "voice") from error

    prepare(folder)


_MOONSHINE = (
    f"{_HUB}/onnx-community/moonshine-tiny-ONNX/resolve/a6da1241cd305dcd64eab1edbd615f2bb9aabb95"
)
_LJSPEECH = (
    f"{_HUB}/rhasspy/piper-voices/resolve/787e2bde51f316fdd6727dbe37b765f37c766413"
    "/en/en_US/ljspeech/medium/en_US-ljspeech-medium"
)
MODELS = {
    "moonshine-tiny": Model(
        (
            RemoteFile(
                f"{_MOONSHINE}/onnx/encoder_model_quantized.onnx",
                "c6fc4b7bc5af75c0591fd157a1f3829b533d18e9769a888fd95a62e470dd4f4a",
                7_937_661,
            ),
            RemoteFile(
                f"{_MOONSHINE}/onnx/decoder_model_merged_quantized.onnx",
                "eed87831c3a6103534aae7d47a5d485025c659a1323901513961c39fe8a1a367",
                20_243_286,
            ),
            RemoteFile(
                f"{_MOONSHINE}/tokenizer.json",
                "7b913404bdd039af4756783218af4440bc07fb7d6d8258d677e34f95b3ec416f",
                3_761_754,
            ),
        ),
        prepare=_prepare_moonshine,
    ),
    "piper-ljspeech": Model(
        (
            RemoteFile(
                f"{_LJSPEECH}.onnx",
                "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
                63_531_379,
            ),
            RemoteFile(
                f"{_LJSPEECH}.onnx.json",
                "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
                4_972,
            ),
        ),
        by_default=False,
    ),
}


def models_folder() -> Path:
    """`$DUNNOCK_MODELS`, or else `dunnock` in the user's cache folder."""
    if chosen := os.environ.get("DUNNOCK_MODELS"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dunnock"


def _folder(name: str) -> Path:
    # The name follows the pins, so a release that pins other files never reads the old ones.
    pins = "".join(file.sha256 for file in MODELS[name].files)
    return models_folder() / f"{name}-{hashlib.sha256(pins.encode()).hexdigest()[:8]}"


def is_downloaded(name: str) -> bool:
    return _folder(name).is_dir()


def model_folder(name: str) -> Path:
    """Where a downloaded model's files are. Raises AudioError, naming the command, if nowhere."""
    if not is_downloaded(name):
        command = "dunnock download" if MODELS[name].by_default else f"dunnock download {name}"
        raise AudioError(f"The model {name} is not in {models_folder()}. Run: {command}")
    return _folder(name)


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
    return [_folder(name) for name in names]


def _install(name: str, progress: Progress | None) -> None:
    model = MODELS[name]
    try:
        models_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=models_folder()) as scratch:
            draft = Path(scratch, name)
            draft.mkdir()
            for file in model.files:
                _fetch(file, draft / file.name, progress)
            if model.prepare:
                model.prepare(draft)
            for path in draft.iterdir():
                sync(path)
            draft.rename(_folder(name))
    except OSError as error:
        if not is_downloaded(name):  # otherwise another download finished first
            raise AudioError(f"Cannot download {name} to {models_folder()}: {error}.") from error


def _fetch(file: RemoteFile, path: Path, progress: Progress | None) -> None:
    import http.client
    import urllib.request

    url = file.url.replace(_HUB, (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/"), 1)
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
