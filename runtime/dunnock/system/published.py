"""The published models that Dunnock can use, their checksums, and their local folders."""

import os
from dataclasses import dataclass
from pathlib import Path

from dunnock.errors import AudioError

HUB = "https://huggingface.co"
SENTENCE_ENCODER = "all-MiniLM-L6-v2"


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """One file at an address whose content never changes."""

    url: str
    sha256: str
    size: int


@dataclass(frozen=True, slots=True)
class Model:
    """Files that belong together."""

    files: tuple[RemoteFile, ...]
    version: str = ""
    """Ends the folder's name, so a release with other files never reads the old ones. It is a hash
    of the checksums, written out because hashlib would load OpenSSL, 4 MiB, to find a model."""
    by_default: bool = True
    """Whether `download` fetches it when no names are given."""


_TINY = f"{HUB}/onnx-community/moonshine-tiny-ONNX/resolve/a6da1241cd305dcd64eab1edbd615f2bb9aabb95"
_BASE = f"{HUB}/onnx-community/moonshine-base-ONNX/resolve/b1e9b6aae3c3c7298f10c3798393fdf38e8fbbad"
_TOKENIZER = "7b913404bdd039af4756783218af4440bc07fb7d6d8258d677e34f95b3ec416f", 3_761_754
_LJSPEECH = (
    f"{HUB}/rhasspy/piper-voices/resolve/787e2bde51f316fdd6727dbe37b765f37c766413"
    "/en/en_US/ljspeech/medium/en_US-ljspeech-medium"
)
_MINILM = f"{HUB}/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9"
MODELS = {
    "moonshine-base": Model(
        (
            RemoteFile(
                f"{_BASE}/onnx/encoder_model_quantized.onnx",
                "1dd9ab0a7f987113d30affcba5a068d11c8f90fa0223caa3e491ade431ad9751",
                20_513_063,
            ),
            RemoteFile(
                f"{_BASE}/onnx/decoder_model_merged_quantized.onnx",
                "cc9f3cd6698a369c6008b41aa60aa3fb3322e7f03c9bdf19d8e6b7200afca4f3",
                42_498_870,
            ),
            RemoteFile(f"{_BASE}/tokenizer.json", *_TOKENIZER),
        ),
        version="51caeb67",
    ),
    "moonshine-tiny": Model(
        (
            RemoteFile(
                f"{_TINY}/onnx/encoder_model_quantized.onnx",
                "c6fc4b7bc5af75c0591fd157a1f3829b533d18e9769a888fd95a62e470dd4f4a",
                7_937_661,
            ),
            RemoteFile(
                f"{_TINY}/onnx/decoder_model_merged_quantized.onnx",
                "eed87831c3a6103534aae7d47a5d485025c659a1323901513961c39fe8a1a367",
                20_243_286,
            ),
            RemoteFile(f"{_TINY}/tokenizer.json", *_TOKENIZER),
        ),
        version="fe312707",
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
        version="9e8b5592",
        by_default=False,
    ),
    SENTENCE_ENCODER: Model(
        (
            RemoteFile(
                f"{_MINILM}/onnx/model_quantized.onnx",
                "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
                22_972_370,
            ),
            RemoteFile(
                f"{_MINILM}/tokenizer.json",
                "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
                711_661,
            ),
        ),
        version="302b999b",
        by_default=False,
    ),
}


def models_folder() -> Path:
    """`$DUNNOCK_MODELS`, or else `dunnock` in the user's cache folder."""
    if chosen := os.environ.get("DUNNOCK_MODELS"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dunnock"


def pinned_folder(name: str) -> Path:
    """Where a model is, or will be once it is downloaded."""
    return models_folder() / f"{name}-{MODELS[name].version}"


def is_downloaded(name: str) -> bool:
    return pinned_folder(name).is_dir()


def model_folder(name: str) -> Path:
    """Where a downloaded model's files are. Raises AudioError, naming the command, if nowhere."""
    if not is_downloaded(name):
        command = "dunnock download" if MODELS[name].by_default else f"dunnock download {name}"
        raise AudioError(f"The model {name} is not in {models_folder()}.", fix=f"Run: {command}")
    return pinned_folder(name)
