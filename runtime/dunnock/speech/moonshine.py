"""Moonshine tiny (Useful Sensors, arXiv:2410.15608) in onnxruntime: audio to token scores."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dunnock.errors import AudioError, MissingExtraError
from dunnock.speech.sessions import open_session

LAYERS, HEADS, HEAD_SIZE = 6, 8, 36
START, END = 1, 2
PROPOSALS = 48
"""How many of the likeliest next tokens each step lists."""
_FIRST_TEXT_TOKEN, _VOCABULARY = 259, 32_768
_AUDIO = [f"audio_{kind}{layer}" for layer in range(LAYERS) for kind in ("keys", "values")]
_PAST = [name.replace("audio", "past") for name in _AUDIO]


class Moonshine:
    """The network, from a folder that `moonshine_graphs.prepare` has converted."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        try:
            self._step = open_session(folder / "step.onnx")
            # The decoder's steps are too small to share among threads.
            self._encoder = open_session(folder / "encoder_model_quantized.onnx", threads)
            self._audio = open_session(folder / "audio.onnx")
            pieces = json.loads((folder / "pieces.json").read_bytes())
        except ImportError as error:
            raise MissingExtraError(
                "Moonshine (on 32-bit boards, give a Vosk model instead)", "voice"
            ) from error
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise AudioError(
                f"The speech model is damaged ({error}). Delete {folder} and run: dunnock download"
            ) from error
        self.pieces: list[str] = [piece.replace("▁", " ") for piece in pieces]
        """Each token's text. Markers and single bytes, which English never needs, have none."""
        self.pieces[:_FIRST_TEXT_TOKEN] = [""] * _FIRST_TEXT_TOKEN
        self.pieces += [""] * (_VOCABULARY - len(pieces))

    def encode(self, samples: np.ndarray) -> np.ndarray:
        """(samples,) -> (frames, width)."""
        return self._encoder.run(None, {"input_values": samples[None]})[0][0]

    def decoder(self, states: np.ndarray) -> "Decoder":
        """Start decoding what `encode` returned."""
        return Decoder(self._step, self._audio.run(_AUDIO, {"states": states}))


class Decoder:
    """Extends several hypotheses about one recording, a token at a time."""

    def __init__(self, step: Any, audio: list[np.ndarray]) -> None:
        self._step = step
        self._inputs = dict(zip(_AUDIO, audio, strict=True))
        self._inputs |= dict.fromkeys(_PAST, np.zeros((1, HEADS, 0, HEAD_SIZE), np.float32))

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Row i becomes the last step's row `parents[i]`, followed by `tokens[i]`.

        Returns the next token's log-probabilities (rows, vocabulary), and the likeliest tokens
        (rows, PROPOSALS), best first.
        """
        inputs = self._inputs
        inputs["parents"] = np.array(parents, np.int64)
        inputs["tokens"] = np.array(tokens, np.int64)
        inputs["position"] = np.array([inputs[_PAST[0]].shape[2]], np.int64)
        log_probabilities, best, *cache = self._step.run(None, inputs)
        inputs.update(zip(_PAST, cache, strict=True))
        return log_probabilities, best
