"""TensorFlow functions to TFLite graphs, and float tables to quantized ones."""

from collections.abc import Callable, Sequence

import numpy as np

from dunnock_training.quiet import silenced, tf


def export_graph(
    network: tf.Module,
    function: Callable[..., tf.Tensor],
    inputs: Sequence[tf.TensorSpec],
    quantization: str,
) -> bytes:
    """Convert `function`, with built-in operators only, to what `dunnock.bundle.graph` runs."""
    named = [tf.TensorSpec(spec.shape, spec.dtype, f"input_{i}") for i, spec in enumerate(inputs)]
    with silenced():
        concrete = tf.function(function, autograph=False).get_concrete_function(*named)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], network)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if quantization == "int8":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            # Per-channel weights need a FULLY_CONNECTED that tflite-runtime 2.14 does not have.
            converter._experimental_disable_per_channel_quantization_for_dense_layers = True
        return converter.convert()


def quantize_rows(
    table: np.ndarray, quantization: str, levels: int = 127
) -> tuple[np.ndarray, np.ndarray]:
    """A table [rows, width] as stored values and one float32 scale per row."""
    if quantization == "float32":
        return table.astype(np.float32), np.ones(len(table), np.float32)
    scales = (np.abs(table).max(axis=1, initial=1e-9) / levels).astype(np.float32)
    return np.rint(table / scales[:, None]).astype(np.int8), scales
