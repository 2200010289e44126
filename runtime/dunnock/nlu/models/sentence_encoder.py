"""`LanguageModelFeaturizer`: a sentence encoder in ONNX form."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.errors import DunnockError, MissingExtraError
from dunnock.system.published import MODELS, model_folder, models_folder

_FILES = ("model_quantized.onnx", "model.onnx", "onnx/model_quantized.onnx", "onnx/model.onnx")
_MAX_PIECES = 128
_SAME_ENCODER = 0.9
"""A cosine. An int8 encoder rounds differently on each kind of processor."""
WEIGHTS_PART, SAMPLE_PART = "nlu/sentence_weights.npy", "nlu/sentence_sample.npy"
SAMPLE = "please turn on the light"
"""A bundle holds this text's vector, by which it knows the encoder that it was trained with."""


def encoder_folder(name: str) -> Path:
    """Where a published encoder is, or one that the user has put beside those."""
    return model_folder(name) if name in MODELS else models_folder() / name


def encoder_file(folder: Path) -> Path:
    """The network in an encoder's folder. Raises DunnockError if the folder is not complete."""
    model = next((folder / name for name in _FILES if (folder / name).is_file()), None)
    if not model or not (folder / "tokenizer.json").is_file():
        raise DunnockError(f"{folder}: an encoder's folder needs tokenizer.json and model.onnx.")
    return model


class SentenceEncoder:
    """Gives the mean of an encoder's outputs, at unit length."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            import tokenizers
        except ImportError:
            raise MissingExtraError("LanguageModelFeaturizer", "dense") from None
        model = encoder_file(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.padding = None
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._inputs = [node.name for node in self._session.get_inputs()]
            self.width = len(self("a"))
        except Exception as error:  # neither library's errors have a common base
            raise DunnockError(f"{model}: this text encoder cannot be run: {error}") from None

    def __call__(self, text: str) -> np.ndarray:
        """float32 [width]."""
        mean = self.states(np.array([self.pieces(text)[:_MAX_PIECES]]))[0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def pieces(self, text: str) -> list[int]:
        """The encoder's own tokens, with its marks for the start and the end."""
        return list(self._tokenizer.encode(text).ids)

    def states(self, pieces: np.ndarray) -> np.ndarray:
        """From [batch, length] without padding: [batch, length, width]."""
        ids = pieces.astype(np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        return self._session.run(None, {name: known[name] for name in self._inputs})[0]


def dense_scores(bundle: Bundle, name: str, labels: int) -> Callable[[Sequence[str]], np.ndarray]:
    """A function from token keys to what their vector adds to each label's margin."""
    encoder = SentenceEncoder(folder := encoder_folder(name))
    expected = bundle.array(SAMPLE_PART, (None,))
    if len(expected) != encoder.width or encoder(SAMPLE) @ expected < _SAME_ENCODER:
        raise DunnockError(f"{bundle.name} was trained with another encoder than {folder}.")
    weights = bundle.array(WEIGHTS_PART, (encoder.width, labels))
    return lambda keys: encoder(" ".join(keys)) @ weights
