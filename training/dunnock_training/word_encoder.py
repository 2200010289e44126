"""A sentence encoder in ONNX form, used at training time to embed each word by itself."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from dunnock.errors import DunnockError, MissingExtraError

# Tried where a model's own repository gives no ONNX file.
_ONNX_EXPORTS = {"sentence-transformers/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2"}
_FILES = ("onnx/model.onnx", "tokenizer.json")
_FEATURE = "Distilling word vectors from an encoder"
_BATCH = 256
_MAX_PIECES = 32


class WordEncoder:
    """Gives the mean of an encoder's outputs over a word's pieces, at unit length."""

    def __init__(self, model: Path, tokenizer: Path) -> None:
        self._model, self._tokenizer = model, tokenizer

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        """From `tokenizer.json` and either `model.onnx` or `onnx/model.onnx`."""
        models = [path for path in (folder / "model.onnx", folder / _FILES[0]) if path.is_file()]
        if not models or not (folder / _FILES[1]).is_file():
            raise DunnockError(
                f"{folder}: an encoder's folder needs tokenizer.json and model.onnx."
            )
        return cls(models[0], folder / _FILES[1])

    @classmethod
    def from_hub(cls, name: str) -> Self:
        """From Hugging Face's cache on this computer, or else downloaded into it."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            from huggingface_hub import hf_hub_download
        except ImportError:
            raise MissingExtraError(_FEATURE, "train") from None
        cause = ""
        for offline in (True, False):
            for repository in filter(None, (name, _ONNX_EXPORTS.get(name))):
                try:
                    paths = [
                        hf_hub_download(repository, file, local_files_only=offline)
                        for file in _FILES
                    ]
                    return cls(*map(Path, paths))
                except Exception as error:  # the client raises its HTTP library's errors too
                    cause = str(error).partition("\n")[0]
        raise DunnockError(
            f"Cannot get {' and '.join(_FILES)} of {name!r} from Hugging Face: {cause}"
        )

    def digest(self) -> str:
        """Changes whenever the encoder does."""
        digests = []
        for path in (self._model, self._tokenizer):
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        return " ".join(digests)

    @property
    def whole_words(self) -> list[str]:
        """The pieces that start a word, in the vocabulary's order."""
        try:
            model = json.loads(self._tokenizer.read_text(encoding="utf-8"))["model"]
            vocabulary = model["vocab"]
        except (ValueError, KeyError, TypeError) as error:
            raise DunnockError(f"{self._tokenizer}: not a tokenizer file: {error}") from None
        if isinstance(vocabulary, dict):
            pieces = sorted(vocabulary, key=vocabulary.__getitem__)
        else:
            pieces = [piece for piece, _ in vocabulary]
        if prefix := model.get("continuing_subword_prefix"):  # WordPiece marks the other pieces
            return [piece for piece in pieces if not piece.startswith(prefix)]
        return [piece[1:] for piece in pieces if piece.startswith(("▁", "Ġ"))]

    @cached_property
    def _engines(self) -> tuple[Any, Any]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            import tokenizers
        except ImportError:
            raise MissingExtraError(_FEATURE, "train") from None
        options = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(self._tokenizer))
            tokenizer.padding = None
            session = onnxruntime.InferenceSession(self._model, options, ["CPUExecutionProvider"])
            return tokenizer.compile(), session
        except Exception as error:  # neither library's errors have a common base
            raise DunnockError(f"{self._model}: the encoder cannot be opened: {error}") from None

    def embed(self, words: Sequence[str]) -> np.ndarray:
        """float32 [words, width]."""
        tokenizer, session = self._engines
        pieces = [list(tokenizer.encode(word).ids)[:_MAX_PIECES] for word in words]
        by_length = defaultdict(list)  # so that no batch needs padding
        for row, ids in enumerate(pieces):
            by_length[len(ids)].append(row)
        vectors: dict[int, np.ndarray] = {}
        for rows in by_length.values():
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                means = self._run(session, np.array([pieces[row] for row in batch], np.int64))
                vectors.update(zip(batch, means, strict=True))
        table = np.stack([vectors[row] for row in range(len(words))])
        return table / np.linalg.norm(table, axis=1, keepdims=True)

    def _run(self, session: Any, ids: np.ndarray) -> np.ndarray:
        known = {
            "input_ids": ids,  # [words, pieces]
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        names = [node.name for node in session.get_inputs()]
        if not known.keys() >= set(names):
            raise DunnockError(f"{self._model}: not a text encoder; its inputs are {names}.")
        states = session.run(None, {name: known[name] for name in names})[0]
        return states.mean(axis=1) if states.ndim == 3 else states  # [words, width]
