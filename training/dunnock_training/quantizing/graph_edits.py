"""Ways to round a converted graph's weights that the converter does not offer."""

from typing import Any

import numpy as np

import dunnock_training.quiet  # noqa: F401  # it must be the first to import TensorFlow

# isort: split
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

_FEWEST_WEIGHTS = 1024
_PER_CHANNEL_VERSION = 5


def coarsened(graph: bytes, step: int) -> bytes:
    """An int8 graph with each weight rounded to a multiple of `step`, which compresses better."""
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(graph))
    for tensor in (tensor for subgraph in model.subgraphs for tensor in subgraph.tensors):
        buffer = model.buffers[tensor.buffer]
        if tensor.type == schema.TensorType.INT8 and buffer.data is not None:
            weights = np.rint(np.frombuffer(buffer.data, np.int8) / step) * step
            buffer.data = weights.clip(-127, 127).astype(np.int8).view(np.uint8)
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def stored_as_int8(graph: bytes) -> bytes:
    """A float32 graph whose matrices are stored in int8, with a scale a row, and widened at load.

    The first and the last, which embed the states and the actions, cause most of the rounding
    error, and are stored in float16. Computing in float32 costs a network this small little time.
    """
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(graph))
    widen = schema.OperatorCodeT()
    widen.builtinCode = widen.deprecatedBuiltinCode = schema.BuiltinOperator.DEQUANTIZE
    widen.version = _PER_CHANNEL_VERSION
    model.operatorCodes.append(widen)
    floats = [buffer.data for buffer in model.buffers]  # tensors may share a buffer
    for subgraph in model.subgraphs:
        matrices = [
            step.inputs[1]
            for step in subgraph.operators
            if flatbuffer_utils.opcode_to_name(model, step.opcodeIndex) == "FULLY_CONNECTED"
        ]
        for index in sorted(set(matrices)):
            matrix = subgraph.tensors[index]
            if floats[matrix.buffer] is None or np.prod(matrix.shape) < _FEWEST_WEIGHTS:
                continue
            weights = np.frombuffer(floats[matrix.buffer], np.float32).reshape(matrix.shape)
            is_end = index in (matrices[0], matrices[-1])
            stored, values = _in_float16(weights) if is_end else _in_int8(weights)
            stored.name, stored.shape = matrix.name + b"_stored", matrix.shape
            stored.buffer = matrix.buffer
            model.buffers[stored.buffer].data = values.view(np.uint8).ravel()
            subgraph.tensors.append(stored)
            matrix.buffer = 0  # the empty one: this tensor is now computed
            step = schema.OperatorT()
            step.opcodeIndex = len(model.operatorCodes) - 1
            step.inputs, step.outputs = [len(subgraph.tensors) - 1], [index]
            subgraph.operators.insert(0, step)
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def _in_float16(weights: np.ndarray) -> tuple[Any, np.ndarray]:
    tensor = schema.TensorT()
    tensor.type = schema.TensorType.FLOAT16
    return tensor, weights.astype(np.float16)


def _in_int8(weights: np.ndarray) -> tuple[Any, np.ndarray]:
    scales = np.abs(weights).max(axis=1, initial=1e-9) / np.float32(127)  # [outputs]
    tensor = schema.TensorT()
    tensor.type, tensor.quantization = schema.TensorType.INT8, schema.QuantizationParametersT()
    tensor.quantization.scale, tensor.quantization.zeroPoint = scales, np.zeros(len(scales), int)
    return tensor, np.rint(weights / scales[:, None]).astype(np.int8)
