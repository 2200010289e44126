"""The training loop of every network: AdamW, with a warm-up and a linear decay."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from dunnock_training.quiet import tf
from dunnock_training.run import Run

Batch = tuple[np.ndarray, ...]
_BETA_1, _BETA_2 = 0.9, 0.98
_DECAY_EVERY = 16
"""Decaying every weight at every step would take a tenth of the time."""


def fit(
    network: tf.Module,
    loss: Callable[..., tf.Tensor],
    batches: Iterable[Batch],
    *,
    steps: int,
    learning_rate: float,
    weight_decay: float,
    run: Run,
    name: str,
    pretrained: Sequence[tf.Variable] = (),
    pretrained_rate: float = 1.0,
) -> None:
    """Minimize `loss(*batch)` over the first `steps` batches.

    The learning rate of the `pretrained` weights is multiplied by `pretrained_rate`.
    """
    tf.random.set_seed(run.seed)
    weights = network.trainable_variables
    moments = [[tf.Variable(tf.zeros_like(weight)) for _ in range(2)] for weight in weights]
    shares = {id(weight): pretrained_rate for weight in pretrained}
    remaining = iter(batches)
    first = next(remaining)
    arrays = [tf.TensorSpec([None] * array.ndim, array.dtype) for array in first]

    def update(schedule: tf.Tensor, *batch: tf.Tensor) -> None:
        step, rate = tf.unstack(schedule)
        gradients = tf.gradients(loss(*batch), weights)
        with tf.control_dependencies([g for g in gradients if isinstance(g, tf.Tensor)]):
            for weight, gradient, (mean, square) in zip(weights, gradients, moments, strict=True):
                if gradient is None:
                    continue
                tf.raw_ops.ResourceApplyAdam(
                    var=weight.handle,
                    m=mean.handle,
                    v=square.handle,
                    beta1_power=_BETA_1**step,
                    beta2_power=_BETA_2**step,
                    lr=rate * shares.get(id(weight), 1.0),
                    beta1=_BETA_1,
                    beta2=_BETA_2,
                    epsilon=1e-7,
                    grad=tf.convert_to_tensor(gradient),
                )

    graph = tf.function(update, autograph=False).get_concrete_function(tf.TensorSpec([2]), *arrays)
    numbered = enumerate(islice(chain([first], remaining), steps), start=1)
    for step, batch in run.progress(numbered, name, steps):
        rate = learning_rate * min(step / (0.05 * steps + 1), 1.02 - step / steps)
        graph(tf.constant([step, rate], tf.float32), *map(tf.constant, batch))
        if step % _DECAY_EVERY == 0:
            for weight in weights:
                if weight.shape.rank > 1:
                    own_rate = rate * shares.get(id(weight), 1.0)
                    weight.assign(weight * (1 - _DECAY_EVERY * own_rate * weight_decay))


def similar_length_batches(
    lengths: Sequence[int], batch_size: int, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """One epoch of example indices, in shuffled batches that need little padding."""
    # The noise mixes neighbouring lengths, so that a batch is not all one kind of example.
    order = np.argsort(np.asarray(lengths) * random.uniform(0.85, 1.15, len(lengths)))
    batches = np.array_split(order, -(-len(order) // batch_size))
    return (batches[index] for index in random.permutation(len(batches)))
