"""TensorFlow functions to TFLite graphs, in any quantization."""

from collections.abc import Callable, Sequence

from dunnock.bundle.archive import Parts
from dunnock_training.checkpoint import FROZEN_SUFFIX
from dunnock_training.quiet import silenced, tf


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


def convert(frozen: bytes, precision: str) -> bytes:
    """A graph of built-in operators, whose weights are `float32`, `float16` or `int8`."""
    with silenced():
        converter = tf.lite.TFLiteConverter.from_concrete_functions([_thawed(frozen)])
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if precision != "float32":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            # Per-channel weights need a FULLY_CONNECTED that tflite-runtime 2.14 does not have.
            converter._experimental_disable_per_channel_quantization_for_dense_layers = True
        if precision == "float16":
            converter.target_spec.supported_types = [tf.float16]
        return converter.convert()


def _thawed(frozen: bytes) -> tf.types.experimental.ConcreteFunction:
    definition = tf.compat.v1.GraphDef.FromString(frozen)
    whole = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(definition, name=""), [])
    inputs = sorted(f"{node.name}:0" for node in definition.node if node.op == "Placeholder")
    find = whole.graph.get_tensor_by_name
    return whole.prune(list(map(find, inputs)), find("Identity:0"))
