"""Runs a TFLite graph on whichever interpreter this platform has."""

import importlib.util
import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import numpy as np

from dunnock.errors import BundleError, DunnockError


@cache
def interpreter_class() -> Any:
    """LiteRT's interpreter, or tflite-runtime's where LiteRT has no wheel (32-bit ARM)."""
    if importlib.util.find_spec("ai_edge_litert"):
        return importlib.import_module("ai_edge_litert.interpreter").Interpreter
    if not importlib.util.find_spec("tflite_runtime"):
        raise DunnockError(
            "No TFLite interpreter is installed.", fix="Run: pip install ai-edge-litert"
        )
    if not np.__version__.startswith("1."):
        raise DunnockError(
            "tflite-runtime does not work with NumPy 2.", fix="Run: pip install 'numpy<2'"
        )
    return importlib.import_module("tflite_runtime.interpreter").Interpreter


def interpreter_name() -> str:
    """The interpreter's package and version, such as "ai-edge-litert 2.4.1"."""
    package = sys.modules[interpreter_class().__module__.partition(".")[0]]
    return f"{package.__name__.replace('_', '-')} {package.__version__}"


class Graph:
    """A graph with one output, whose inputs are named `input_0`, `input_1` and so on.

    Each combination of input shapes gets an interpreter of its own, because resizing costs many
    times more than running. Callers therefore pad to a few lengths. Safe to share among threads.
    """

    def __init__(self, content: bytes, name: str) -> None:
        self._content = content
        self._name = name
        self._prepared: dict[tuple[tuple[int, ...], ...], tuple[Any, list[int], int]] = {}
        self._lock = threading.Lock()
        # Opened now, so that an operator that this interpreter lacks is found at load.
        self._unused = self._open()

    def __call__(self, *inputs: np.ndarray) -> np.ndarray:
        """Run the graph and return a copy of its output."""
        shapes = tuple([array.shape for array in inputs])
        with self._lock:
            interpreter, indices, output = self._prepared.get(shapes) or self._prepare(shapes)
            try:
                for index, array in zip(indices, inputs, strict=True):
                    interpreter.set_tensor(index, array)
                interpreter.invoke()
                result = interpreter.get_tensor(output)
            except (RuntimeError, ValueError) as error:
                raise self._refusal("run", error) from error
        # Every comparison with NaN is false, so no threshold would reject such a score.
        if math.isnan(np.add.reduce(result, None)):
            raise BundleError(f"{self._name} is damaged: it gives no numbers. Train it again.")
        return result

    def _open(self) -> Any:
        with self._loading():
            return interpreter_class()(model_content=self._content, num_threads=1)

    def _prepare(self, shapes: tuple[tuple[int, ...], ...]) -> tuple[Any, list[int], int]:
        interpreter, self._unused = self._unused or self._open(), None
        # The first allocation prints a line about XNNPACK that has no off switch.
        first = _first_interpreter.acquire(blocking=False)
        with self._loading(), native_log_hidden() if first else nullcontext():
            details = sorted(interpreter.get_input_details(), key=lambda entry: entry["name"])
            indices = [entry["index"] for entry in details]
            for index, shape in zip(indices, shapes, strict=True):
                interpreter.resize_tensor_input(index, shape)
            interpreter.allocate_tensors()
            output = interpreter.get_output_details()[0]["index"]
        self._prepared[shapes] = interpreter, indices, output
        return self._prepared[shapes]

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (IndexError, RuntimeError, ValueError) as error:
            raise self._refusal("load", error) from error

    def _refusal(self, verb: str, error: Exception) -> BundleError:
        cause = " ".join(str(error).split())
        return BundleError(f"{interpreter_name()} cannot {verb} {self._name}: {cause}")


def misfit(name: str) -> BundleError:
    """For a graph whose output has another size than the rest of its bundle calls for."""
    return BundleError(f"{name} does not belong to the other parts of its bundle. Train again.")


_first_interpreter = threading.Lock()


@contextmanager
def native_log_hidden() -> Iterator[None]:
    """Discard what is written to standard error meanwhile, by C++ libraries too."""
    original = os.dup(2)
    try:
        with open(os.devnull, "wb") as null:  # noqa: PTH123
            os.dup2(null.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
