"""What training a project several times has shown. `dunnock_training.studies.runs` makes these."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FoldScore:
    """One training, scored on the sentences that it did not see."""

    trained_on: int
    tested_on: int
    intent_accuracy: float
    entity_f1: float | None
    """None if the fold has no entity, marked or found."""


@dataclass(frozen=True, slots=True)
class CrossValidation:
    """How the training sentences were split, and the scores of each fold."""

    seed: int
    folds: tuple[FoldScore, ...]
    untested_intents: tuple[str, ...]
    """These have a single distinct example, which is always trained on."""


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """Cross-validation with a share of each fold's training sentences."""

    share: float
    trained_on: int
    """The mean over the folds."""
    intent_accuracy: float
    entity_f1: float | None
    folds: tuple[FoldScore, ...]


@dataclass(frozen=True, slots=True)
class Difference:
    """One measure under two configurations."""

    measure: str
    first: float
    second: float
    margin: float | None
    """Half the 95% interval of `second - first`. Stories get an exact test instead."""
    is_beyond_noise: bool


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two configurations, trained and scored on the same data."""

    first: str
    second: str
    differences: tuple[Difference, ...]

    def verdict(self, difference: Difference) -> str:
        """What a difference allows one to say."""
        if not difference.is_beyond_noise:
            return "within noise"
        return f"{self.second if difference.second > difference.first else self.first} is better"
