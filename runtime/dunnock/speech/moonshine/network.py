"""Moonshine (Useful Sensors, arXiv:2410.15608) in onnxruntime: audio to token scores."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dunnock.errors import AudioError, MissingExtraError
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.sessions import open_session

HEADS = 8
START, END = 1, 2
_SHORTEST_SAMPLES = SAMPLE_RATE // 10
_SILENCE, _PEAK = 1e-4, 0.5


class Moonshine:
    """Tiny or base, from a folder that `graphs.prepare` has converted."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        try:
            # The decoder's steps are too small to share among threads.
            self.step = open_session(folder / "step.onnx")
            self._encoder = open_session(folder / "encoder.onnx", threads)
            self.embedding = np.asarray(np.load(folder / "embedding.npy", mmap_mode="r"))
            """(tokens, width). Only the rows of tokens that turn up are read from the disk."""
            pieces = json.loads((folder / "pieces.json").read_bytes())
        except ImportError as error:
            raise MissingExtraError(
                "Moonshine (on 32-bit boards, give a Vosk model instead)", "voice"
            ) from error
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise AudioError(
                f"The speech model is damaged ({error}).",
                fix=f"Delete {folder} and run: dunnock download",
            ) from error
        self.pieces = ["", "", "", *(piece.replace("▁", " ") for piece in pieces[END + 1 :])]
        """Each token's text. The markers have none."""
        self._audio_names = [output.name for output in self._encoder.get_outputs()]

    def hear(self, samples: np.ndarray) -> "Decoder | None":
        """Encode a recording, ready to be decoded. None if it is silent or a mere click."""
        if len(samples) < _SHORTEST_SAMPLES or not _SILENCE < (peak := np.abs(samples).max()) < 1e6:
            return None
        scaled = (samples * (_PEAK / peak)).astype(np.float32)
        audio = self._encoder.run(None, {"samples": scaled[None, None]})
        return Decoder(self, dict(zip(self._audio_names, audio, strict=True)))


class Decoder:
    """Extends several hypotheses about one recording, a token at a time."""

    def __init__(self, network: Moonshine, audio: dict[str, np.ndarray]) -> None:
        self._network = network
        self._past = [name.replace("audio", "past") for name in audio]
        no_tokens = audio["audio_keys0"][:, :, :0]  # (1, heads, 0, size)
        self._inputs = audio | dict.fromkeys(self._past, no_tokens)

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> np.ndarray:
        """Row i becomes the last step's row `parents[i]`, followed by `tokens[i]`.

        Returns the next token's log-probabilities, as (rows, tokens).
        """
        inputs = self._inputs
        inputs["parents"] = np.array(parents, np.int64)
        inputs["embedded"] = self._network.embedding[tokens, None]
        inputs["position"] = np.array([inputs[self._past[0]].shape[2]], np.int64)
        log_probabilities, *cache = self._network.step.run(None, inputs)
        inputs.update(zip(self._past, cache, strict=True))
        return log_probabilities[:, 0]
