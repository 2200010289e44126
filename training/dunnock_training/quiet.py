"""TensorFlow, imported with its logging silenced. Take `tf` from here."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from dunnock.bundle.graph import native_log_hidden

__all__ = ["silenced", "tf"]


@contextmanager
def silenced() -> Iterator[None]:
    """Hide what TensorFlow's Python and C++ code print. Exceptions still pass."""
    with native_log_hidden(), warnings.catch_warnings(action="ignore"):
        yield


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
with silenced():
    import tensorflow as tf

tf.get_logger().setLevel(logging.ERROR)
logging.getLogger("absl").setLevel(logging.ERROR)
# These networks are too small to gain from more threads, and with one thread sums are always
# added in the same order, so a seed fixes the result.
tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.threading.set_inter_op_parallelism_threads(1)
tf.config.set_visible_devices([], "GPU")
