"""Hyperparameters: the same for every project."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from dunnock_training.fitting import Batch, fit
from dunnock_training.quiet import tf
from dunnock_training.run import Run


class BatchStream(Protocol):
    """Endless batches, of which `per_epoch` cover the examples once."""

    @property
    def per_epoch(self) -> int: ...

    def __iter__(self) -> Iterator[Batch]: ...


@dataclass(frozen=True, slots=True)
class Recipe:
    """DIET's, chosen on folds 1 and 2 of the NLU benchmark and on samples of its training data."""

    table_width: int = 80
    table_scale: float = 0.1
    label_width: int = 64
    batch_size: int = 64
    epochs: int = 25
    min_steps: int = 500
    """A small project needs many more epochs than a large one."""
    learning_rate: float = 0.004
    weight_decay: float = 0.05
    dropout: float = 0.2
    feature_dropout: float = 0.3
    word_dropout: float = 0.12
    """The share of words that are hidden, and that the masked-token loss asks for."""
    identity_dropout: float = 1.0
    """A word seen n times counts as unknown with the chance this / (this + n)."""
    pattern_dropout: float = 0.3
    value_swap: float = 0.5
    """The chance that an entity gets another value of its kind."""
    new_names: float = 0.3
    """The most often that this value is made up, which matters where few values are known."""
    label_smoothing: float = 0.1
    mask_weight: float = 0.5
    intent_noise: float = 0.1

    def fit(
        self, network: tf.Module, batches: BatchStream, most_epochs: int | None, run: Run, name: str
    ) -> None:
        """Train a network, for no longer than the project's own limit."""
        steps = max(self.min_steps, self.epochs * batches.per_epoch)
        fit(
            network,
            network.loss,
            batches,
            steps=min(steps, most_epochs * batches.per_epoch) if most_epochs else steps,
            learning_rate=self.learning_rate,
            weight_decay=self.weight_decay,
            run=run,
            name=name,
        )
