"""Hyperparameters: the same for every project."""

import math
from collections.abc import Iterator, Sequence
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
    """DIET's defaults, tuned on folds 1 and 2 of the NLU benchmark and its training data."""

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
    """The highest chance that the new value is a made-up name. It applies to short value lists."""
    similar_names: float = 0.0
    """The highest chance that a word of the new value is replaced by one of similar meaning."""
    label_smoothing: float = 0.1
    mask_weight: float = 0.5
    intent_noise: float = 0.1
    pretrained_rate: float = 1.0
    """The factor on the learning rate of pre-trained weights."""

    def fit(
        self,
        network: tf.Module,
        batches: BatchStream,
        most_epochs: int | None,
        run: Run,
        name: str,
        pretrained: Sequence[tf.Variable] = (),
    ) -> None:
        """Train a network. The project's `most_epochs` can shorten that, but only to a floor."""
        steps = max(self.min_steps, self.epochs * batches.per_epoch)
        if most_epochs:
            fewest = max(self.min_steps // 2, steps // 4)
            steps = min(steps, max(most_epochs * batches.per_epoch, fewest))
        fit(
            network,
            network.loss,
            batches,
            steps=steps,
            learning_rate=self.learning_rate,
            weight_decay=self.weight_decay,
            run=run,
            name=name,
            pretrained=pretrained,
            pretrained_rate=self.pretrained_rate,
        )


def fine_tuning(examples_per_label: float) -> Recipe:
    """For pre-trained DIET. The more examples there are, the further its weights may move."""
    plenty = math.log10(min(max(examples_per_label, 10), 100) / 10)  # from 0 to 1
    return Recipe(
        epochs=14,
        min_steps=250,
        dropout=0.15,
        word_dropout=0.06 + 0.06 * plenty,
        new_names=0.15,
        similar_names=0.5,
        pretrained_rate=0.14 + 0.26 * plenty,
    )
