"""Quantizes a graph's activations, to the ranges that sample inputs show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dunnock.bundle.graph import interpreter_class
from dunnock_training.quiet import silenced

Samples = Sequence[Sequence[np.ndarray]]
_LEFT_IN_FLOAT = ("ADD", "SUB", "MUL", "MEAN", "SUM", "REDUCE_MAX", "RSQRT", "SOFTMAX")
"""Norms, masks and residual sums span more than 8 bits can hold, and take little of the time."""


def calibrated(graph: bytes, samples: Samples) -> bytes:
    """A float32 graph with every matrix product in int8, its inputs and result included.

    The converter's own calibration takes one input shape only, so the ranges are found here.
    """
    from tensorflow.lite.python import schema_py_generated as schema
    from tensorflow.lite.python.convert import mlir_quantize
    from tensorflow.lite.tools import flatbuffer_utils

    model = flatbuffer_utils.read_model_from_bytearray(bytearray(graph))
    (main,) = model.subgraphs
    computed = {*main.inputs, *(index for step in main.operators for index in step.outputs)}
    floats = [i for i in computed if main.tensors[i].type == schema.TensorType.FLOAT32]
    extremes: dict[int, list[float]] = defaultdict(list)
    with silenced():
        for interpreter in _runs(graph, main.inputs, samples):
            for index in floats:
                values = interpreter.get_tensor(index)
                extremes[index] += values.min(), values.max()
        for index, seen in extremes.items():
            span = main.tensors[index].quantization = schema.QuantizationParametersT()
            span.min, span.max = [min(seen)], [max(seen)]
        return mlir_quantize(
            bytes(flatbuffer_utils.convert_object_to_bytearray(model)),
            disable_per_channel_for_dense_layers=True,
            denylisted_ops=list(_LEFT_IN_FLOAT),  # a tuple is silently ignored
        )


def _runs(graph: bytes, inputs: Sequence[int], samples: Samples) -> Iterator[Any]:
    """An interpreter that holds every tensor of one sample, for each sample."""
    interpreter = interpreter_class()(model_content=graph, experimental_preserve_all_tensors=True)
    for sample in sorted(samples, key=lambda arrays: len(arrays[0])):
        for index, array in zip(inputs, sample, strict=True):
            interpreter.resize_tensor_input(index, array.shape)
        interpreter.allocate_tensors()
        for index, array in zip(inputs, sample, strict=True):
            interpreter.set_tensor(index, array)
        interpreter.invoke()
        yield interpreter
