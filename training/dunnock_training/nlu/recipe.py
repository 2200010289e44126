"""DIET's hyperparameters: the same for every project."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Recipe:
    """Chosen on folds 1 and 2 of the NLU benchmark and the dev sets of the other benchmarks."""

    table_width: int = 64
    label_width: int = 64
    batch_size: int = 64
    epochs: int = 25
    min_steps: int = 500
    learning_rate: float = 0.004
    weight_decay: float = 0.05
    dropout: float = 0.15
    feature_dropout: float = 0.3
    word_dropout: float = 0.06
    identity_dropout: float = 1.0
    pattern_dropout: float = 0.3
    value_swap: float = 0.25
    new_names: float = 0.0
    label_smoothing: float = 0.1
    entity_weight: float = 1.0
    mask_weight: float = 0.0
    intent_noise: float = 0.1
    miss_cost: float = 0.0
    table_scale: float = 0.1
    conv: int = 1
    after: int = 0
