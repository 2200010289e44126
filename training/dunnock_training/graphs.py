"""TensorFlow functions to TFLite graphs, in any quantization."""

from collections.abc import Callable, Sequence

import numpy as np

from dunnock.bundle.archive import Parts
from dunnock_training.quiet import silenced, tf

FROZEN_SUFFIX = ".pb"
"""A checkpoint has each TFLite graph again as TensorFlow's own, under this longer name."""
Samples = Sequence[Sequence[np.ndarray]]


def graph_parts(
    name: str, function: Callable[..., tf.Tensor], inputs: Sequence[tf.TensorSpec]
) -> Parts:
    """`function` with its weights fixed: as a float32 TFLite graph, and as one to convert later."""
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    named = [tf.TensorSpec(spec.shape, spec.dtype, f"input_{i}") for i, spec in enumerate(inputs)]
    with silenced():
        concrete = tf.function(function, autograph=False).get_concrete_function(*named)
        constant = convert_variables_to_constants_v2(concrete, lower_control_flow=False)
    frozen = constant.graph.as_graph_def().SerializeToString()
    return {name: convert(frozen, "float32"), name + FROZEN_SUFFIX: frozen}


def convert(frozen: bytes, precision: str, samples: Samples = ()) -> bytes:
    """A graph of built-in operators, whose weights are `float32`, `float16` or `int8`.

    With `samples` of its inputs to calibrate on, the activations are int8 too.
    """
    with silenced():
        converter = tf.lite.TFLiteConverter.from_concrete_functions([_thawed(frozen)])
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if precision != "float32":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            # Per-channel weights need a FULLY_CONNECTED that tflite-runtime 2.14 does not have.
            converter._experimental_disable_per_channel_quantization_for_dense_layers = True
        if precision == "float16":
            converter.target_spec.supported_types = [tf.float16]
        if not samples:
            return converter.convert()
        converter.representative_dataset = lambda: map(list, samples)
        converter._experimental_calibrate_only = True
        return _with_int8_activations(converter.convert())


def _thawed(frozen: bytes) -> tf.types.experimental.ConcreteFunction:
    definition = tf.compat.v1.GraphDef.FromString(frozen)
    whole = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(definition, name=""), [])
    inputs = sorted(f"{node.name}:0" for node in definition.node if node.op == "Placeholder")
    find = whole.graph.get_tensor_by_name
    return whole.prune(list(map(find, inputs)), find("Identity:0"))


def _with_int8_activations(calibrated: bytes) -> bytes:
    from tensorflow.lite.python.convert import mlir_quantize

    return mlir_quantize(calibrated, disable_per_channel_for_dense_layers=True)
